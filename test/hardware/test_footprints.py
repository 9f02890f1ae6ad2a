"""Footprints against sets of byte addresses."""

import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

from xdsl_npu.hardware.feature_maps import FeatureMap, Layout, Span, Tiles
from xdsl_npu.hardware.footprints import Footprint
from xdsl_npu.hardware.operations import Element


def bytes_in(feature_map, box):
    stride_y, stride_x, stride_c = feature_map.strides
    size, addresses = feature_map.element.size, set()
    for y, x, channel in itertools.product(*(range(*axis) for axis in box)):
        base = feature_map.base
        if feature_map.tiles is not None:
            height0, height1, width0, bases = feature_map.tiles
            is_right = x >= width0
            top_rows = height1 if is_right else height0
            is_below = y >= top_rows
            base = (base, *bases)[2 * is_below + is_right]
            y, x = y - is_below * top_rows, x - is_right * width0
        if feature_map.layout is Layout.NHWC:
            start, length = base + y * stride_y + x * stride_x + channel * size, size
        else:
            start, length = base + y * stride_y + x * 16 * size + channel // 16 * stride_c, 16 * size
        addresses.update(range(start, start + length))
    return addresses


def random_footprint(random):
    between = random.randint
    if between(0, 3) == 0:
        span = Span(1, between(0, 500), random.choice([0, 1, between(1, 100)]))
        return Footprint.of_span(span), set(range(span.base, span.base + span.length))
    shape = (between(1, 4), between(1, 4), random.choice([1, 2, 5, 17, 33]))
    tiles = Tiles(between(1, 4), between(1, 4), between(1, 4), tuple(between(0, 500) for _ in range(3)))
    feature_map = FeatureMap(
        1,
        between(0, 500),
        shape,
        random.choice(list(Element)),
        (between(-200, 200), between(-40, 40), between(0, 200)),
        random.choice(list(Layout)),
        tiles=random.choice([None, tiles]),
    )
    box = random.choice([None, tuple(tuple(sorted(random.sample(range(n + 1), 2))) for n in shape)])
    return Footprint.of_map(feature_map, box), bytes_in(feature_map, box or [(0, n) for n in shape])


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.randoms(use_true_random=True))
def test_bounds_and_overlaps(random):
    cases = [random_footprint(random) for _ in range(8)]
    for footprint, addresses in cases:
        if addresses:
            assert (footprint.start, footprint.stop) == (min(addresses), max(addresses) + 1)
    for (first, first_bytes), (second, second_bytes) in itertools.permutations(cases, 2):
        assert first.overlaps(second) == bool(first_bytes & second_bytes)


def test_an_empty_span_overlaps_nothing():
    around_zero = Footprint.of_map(FeatureMap(1, 0, (2, 1, 4), Element.I8, (-8, 4, 1)))
    assert not around_zero.overlaps(Footprint.of_span(Span(1, 0, 0)))


def test_regions_are_apart():
    assert not Footprint.of_span(Span(0, 0, 16)).overlaps(Footprint.of_span(Span(1, 0, 16)))
