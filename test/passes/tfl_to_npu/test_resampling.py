"""Resizes and transposed convolutions against the reference."""

import numpy as np
import pytest

from support.compiling import assert_exact, compiled_module, target
from support.models import NONE, RELU6, SAME, VALID, ModelBuilder
from xdsl_npu.driver.summary import summarise

PLAIN, CORNERS, CENTRES = {}, {"alignCorners": True}, {"halfPixelCenters": True}
each_type = pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16])


def resize(build, kind, source, size, alignment):
    batch, _, _, depth = build.shape(source)
    options = "ResizeBilinearOptions" if kind == "BILINEAR" else "ResizeNearestNeighborOptions"
    result = build.like(source, [batch, *size, depth])
    return build.operator(f"RESIZE_{kind}", [source, build.constant(size)], result, options, **alignment)


def transposed(build, source, depth, size, stride, padding, activation=NONE, has_bias=True, spare=0):
    """`spare` is how far the result's size is from the usual one, which a stride leaves open."""
    batch, *extents, source_depth = build.shape(source)
    extents = [
        n * step - spare % step if padding == SAME else (n - 1) * step + taps + spare % step
        for n, taps, step in zip(extents, size, stride, strict=True)
    ]
    shape = [batch, *extents, depth]
    weights, bias = build.weights_and_bias(source, (depth, *size, source_depth))
    inputs = [build.constant(shape), weights, source, *[bias] * has_bias]
    fields = {"strideH": stride[0], "strideW": stride[1], "padding": padding, "fusedActivationFunction": activation}
    result = build.feature_map(shape, build.dtype(source))
    return build.operator("TRANSPOSE_CONV", inputs, result, "TransposeConvOptions", **fields)


def assert_exact_on_npu(model):
    assert summarise(assert_exact(model), target().system).cpu_operators == []


@each_type
@pytest.mark.parametrize(
    ("shape", "size", "alignment"),
    [
        ([1, 5, 4, 9], (10, 8), CENTRES),
        ([2, 3, 4, 5], (6, 8), PLAIN),
        ([1, 5, 6, 16], (20, 24), CENTRES),
        ([1, 3, 3, 3], (33, 17), CORNERS),
        ([1, 4, 3, 4], (12, 15), CENTRES),
        ([1, 16, 20, 3], (4, 8), CENTRES),
        ([1, 1, 1, 7], (5, 6), PLAIN),
        ([1, 4, 5, 2], (1, 5), CORNERS),
    ],
)
def test_bilinear(dtype, shape, size, alignment):
    build = ModelBuilder(1)
    assert_exact_on_npu(build.finish(resize(build, "BILINEAR", build.input(shape, dtype), size, alignment)))


@pytest.mark.parametrize("dtype", [np.int8, np.int16])
@pytest.mark.parametrize("alignment", [PLAIN, CORNERS, CENTRES])
def test_bilinear_at_any_factor(dtype, alignment):
    build = ModelBuilder(2)
    source = build.input([1, 7, 5, 24], dtype)
    assert_exact_on_npu(build.finish(*(resize(build, "BILINEAR", source, s, alignment) for s in [(18, 12), (3, 14)])))


def test_a_large_bilinear_resize_needs_no_room_but_its_own():
    build = ModelBuilder(3)
    result = resize(build, "BILINEAR", build.input([1, 9, 9, 21], np.uint8), (65, 65), CORNERS)
    summary = summarise(compiled_module(build.finish(result), goal="size"), target().system)
    assert summary.cpu_operators == []
    assert summary.arena_bytes < 1.03 * 65 * 65 * 21


@pytest.mark.parametrize(
    ("dtype", "alignment"), [(np.int8, PLAIN), (np.uint8, CORNERS), (np.int16, CENTRES), (np.int8, CORNERS | CENTRES)]
)
def test_nearest(dtype, alignment):
    build = ModelBuilder(4)
    source = build.input([2, 6, 5, 3], dtype)
    sizes = [(12, 10), (11, 9), (23, 7), (2, 1)]
    assert_exact_on_npu(build.finish(*(resize(build, "NEAREST_NEIGHBOR", source, s, alignment) for s in sizes)))


@each_type
@pytest.mark.parametrize("padding", [SAME, VALID])
def test_transposed_convolution(dtype, padding):
    build = ModelBuilder(5)
    source = build.input([1, 3, 4, 5], dtype)
    results = [
        transposed(build, source, 1, (2, 2), (2, 2), padding),
        transposed(build, source, 3, (3, 6), (1, 3), padding, RELU6),
        transposed(build, source, 9, (5, 3), (3, 2), padding, has_bias=False, spare=1),
        transposed(build, source, 6, (1, 2), (2, 4), padding),
    ]
    assert_exact_on_npu(build.finish(*results))
