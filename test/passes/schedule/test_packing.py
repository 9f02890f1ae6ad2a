"""Packing keeps live bytes apart, and finds the offsets that there are."""

import random
from itertools import combinations, product

import numpy as np
import pytest

from xdsl_npu.hardware.packed import Packed
from xdsl_npu.passes.schedule.packing import Extent, live_totals, pack
from xdsl_npu.passes.schedule.stacking import Pair, Pieces, stacked


def random_extent(chance, steps):
    size = 16 * chance.randint(1, 8)
    first, last = sorted(chance.choices(range(steps), k=2))
    extent = Extent(size, first, last, chance.choice([16, 16, 64]))
    if chance.random() < 0.9:
        return extent
    bounds = [sorted(chance.choices(range(0, size + 1, 16), k=2)) for _ in range(first, last + 1)]
    return extent._replace(profile=Packed.of(np.array(bounds).T))


@pytest.mark.parametrize(("count", "seed"), [*((12, seed) for seed in range(8)), (240, 0)])
def test_live_bytes_never_meet(count, seed):
    """So many as 240 are a crowd, whose pairs are not listed."""
    chance = random.Random(seed)
    extents = tuple(random_extent(chance, 10) for _ in range(count))
    offsets, size = pack(extents)
    owners = np.zeros((10, size), int)
    for extent, offset in zip(extents, offsets, strict=True):
        assert offset % extent.alignment == 0 <= offset <= size - extent.size
        starts, stops = extent.live_bytes(extent.first, extent.last)
        for step, (start, stop) in enumerate(zip(starts, stops, strict=True), extent.first):
            owners[step, offset + start : offset + stop] += 1
    assert owners.max() == 1
    assert size <= 1.25 * live_totals(extents).max()


@pytest.mark.parametrize("seed", range(20))
def test_stacking_finds_the_lowest_ceiling_that_there_is(seed):
    chance = random.Random(seed)
    sizes = [chance.randint(1, 3) for _ in range(4)]
    pairs = [
        Pair(one, other, chance.randint(1, sizes[one]), chance.randint(1, sizes[other]))
        for one, other in combinations(range(4), 2)
        if chance.random() < 0.8
    ]
    pieces = Pieces(sizes, [1] * 4, pairs)

    def is_clear(offsets):
        return all(pair.collision(offsets) <= 0 for pair in pairs)

    lowest = min(map(pieces.top, filter(is_clear, product(range(sum(sizes) - min(sizes) + 1), repeat=4))))
    found = stacked(pieces, lowest, 10_000)
    assert is_clear(found)
    assert pieces.top(found) == lowest
    assert stacked(pieces, lowest - 1, 10_000) is None
