"""Reductions and searches against the reference."""

import numpy as np
import pytest

from support.compiling import assert_exact, target
from support.models import ModelBuilder
from xdsl_npu.driver.summary import summarise

eight_bits = pytest.mark.parametrize("dtype", [np.int8, np.uint8])
all_types = pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16])


def assert_on_npu(model, inferences=2):
    assert summarise(assert_exact(model, inferences=inferences), target().system).cpu_operators == []


def mean(build, source, axes, keep_dims, ratio=None):
    """With no ratio of scales, the result has the input's quantisation."""
    shape = np.zeros(build.shape(source)).sum(tuple(set(axes)), keepdims=keep_dims).shape
    scale, zero_point = build.quantisation(source)
    result = build.tensor(shape, build.dtype(source), scale / (ratio or 1), zero_point + 5 * bool(ratio))
    return build.operator("MEAN", [source, build.constant(axes)], result, "ReducerOptions", keepDims=keep_dims)


@eight_bits
@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        ([1, 7, 7, 40], [1, 2]),
        ([2, 4, 4, 9], [2, 1]),
        ([1, 5, 6, 7], [1]),
        ([1, 5, 6, 7], [-1]),
        ([3, 5, 6, 7], [0, 2]),
        ([2, 3, 4, 5], [0, 1, 2, 3]),
        ([1, 1, 6, 7], [1]),
        ([9, 30], [0, 0]),
        ([2, 3, 2, 5, 3], [1, 4]),
        ([1, 300, 3, 4], [1, 2]),
    ],
    ids=str,
)
def test_axes(dtype, shape, axes):
    build = ModelBuilder(1)
    source = build.input(shape, dtype)
    assert_exact(build.finish(mean(build, source, axes, True, 2.3), mean(build, source, axes, False)))


@eight_bits
def test_extreme_ratios(dtype):
    build = ModelBuilder(2)
    source = build.input([1, 3, 5, 200], dtype)
    ratios = (127.9, 1.0, 0.3, 1e-9, 1e-12)
    assert_exact(build.finish(*(mean(build, source, [1, 2], True, ratio) for ratio in ratios)))


def reduction(build, builtin, source, axes, keep_dims=False, ratio=None):
    shape = np.empty(build.shape(source), bool).any(tuple(axes), keepdims=keep_dims).shape
    scale, zero_point = build.quantisation(source)
    result = build.tensor(shape, build.dtype(source), scale / (ratio or 1), zero_point)
    return build.operator(builtin, [source, build.constant(axes)], result, "ReducerOptions", keepDims=keep_dims)


def search(build, builtin, source, axis, dtype):
    result = build.tensor(np.delete(build.shape(source), axis), dtype)
    options, code = builtin.title().replace("_", "") + "Options", build.graph.tensors[result].type
    return build.operator(builtin, [source, build.constant(axis)], result, options, outputType=code)


@all_types
@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        pytest.param([1, 6, 6, 14], [3], id="last axis without keep_dims"),
        pytest.param([1, 5, 7, 9], [1, 2], id="two axes"),
        pytest.param([1, 5, 7, 9], [1, 3], id="two axes apart"),
        pytest.param([3, 5, 7, 9], [1, 3], id="two axes apart in a batch"),
        pytest.param([3, 4, 3, 5, 2], [0, 2, 4], id="three axes apart"),
        pytest.param([4, 1, 3], [1], id="an axis of one"),
        pytest.param([3, 1009], [1], id="a prime"),
        pytest.param([2, 600, 3], [1], id="few channels"),
        pytest.param([30, 40], [0, 1], id="everything"),
    ],
)
def test_every_reduction(dtype, shape, axes):
    build = ModelBuilder(3)
    source = build.input(shape, dtype)
    ratios = {"MEAN": 2.7, "SUM": 0.13, "REDUCE_MAX": None, "REDUCE_MIN": None}
    results = [reduction(build, builtin, source, axes, False, ratio) for builtin, ratio in ratios.items()]
    assert_on_npu(build.finish(*results))


@all_types
@pytest.mark.parametrize("ratio", [0.25, 0.3, 1.0, 1.7])
def test_a_sum_rounds_twice(dtype, ratio):
    build = ModelBuilder(4)
    source = build.input([1, 40, 3, 20], dtype)
    assert_on_npu(build.finish(*(reduction(build, "SUM", source, [axis], True, ratio) for axis in (2, 3))))


@pytest.mark.parametrize(
    ("dtype", "shape"), [(np.int8, [1, 257, 257, 2]), (np.uint8, [1, 384, 256, 1]), (np.int16, [1, 256, 256, 1])]
)
def test_many_values(dtype, shape):
    build = ModelBuilder(5)
    source = build.input(shape, dtype)
    ratios = {"MEAN": 3.0, "REDUCE_MAX": None}
    results = [reduction(build, builtin, source, [1, 2], True, ratio) for builtin, ratio in ratios.items()]
    assert_on_npu(build.finish(*results), inferences=1)


@eight_bits
@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ([1, 45, 45, 21], 3),
        ([9, 255], -1),
        ([9, 256], 1),
        ([1, 700, 17], 1),
        ([5, 6, 7], 0),
        ([5, 6, 7], 1),
        ([4, 1], 1),
        ([10], 0),
        ([1, 20000], 1),
    ],
    ids=str,
)
def test_searches(dtype, shape, axis):
    build = ModelBuilder(6)
    source = build.input(shape, dtype)
    kinds = [("ARG_MAX", np.int64), ("ARG_MIN", np.int32)]
    if dtype == np.uint8:
        kinds = [("ARG_MAX", np.int32), ("ARG_MIN", np.int64)]
    assert_on_npu(build.finish(*(search(build, builtin, source, axis, result) for builtin, result in kinds)))
