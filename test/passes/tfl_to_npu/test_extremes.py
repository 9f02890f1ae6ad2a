"""Operators whose factors, sums or windows are so large that a plain lowering would overflow."""

import numpy as np
import pytest

from support.judges import run_litert
from support.models import RELU, ModelBuilder
from support.on_npu import assert_matches, random_values


@pytest.mark.parametrize(("dtype", "least"), [(np.int8, 32768), (np.uint8, 32768), (np.int16, 1)])
def test_a_product_whose_shift_wraps(dtype, least):
    build = ModelBuilder()
    first, second = (build.input([16, 64], dtype) for _ in range(2))
    scale, zero_point = build.quantisation(first)
    results = [
        build.tensor([16, 64], dtype, scale * build.quantisation(second)[0] / factor, zero_point)
        for factor in (least * 0.99, least * 1.01, least * 33.3, 1e9)
    ]
    for number, result in enumerate(results):
        build.operator("MUL", [first, second], result, "MulOptions", fusedActivationFunction=RELU * (number % 2))
    inputs = [random_values([16, 64], dtype, seed) >> np.arange(16, dtype=dtype)[:, None] for seed in range(2)]
    assert_matches(build.finish(*results), inputs, run_litert)


@pytest.mark.parametrize(("axes", "kept"), [([2], [3, 50]), ([0, 1], [7]), ([0, 1, 2], [])])
def test_a_sum_of_int32_wraps(axes, kept):
    build = ModelBuilder()
    build.graph.inputs.append(build.tensor([3, 50, 7], np.int32))
    result = build.operator("SUM", [0, build.constant(axes)], build.tensor(kept, np.int32), "ReducerOptions")
    values = random_values([3, 50, 7], np.int32)
    values[0, :2] = [[-(2**31)], [2**31 - 1]]
    assert_matches(build.finish(result), [values], run_litert)


@pytest.mark.parametrize(("dtype", "side"), [(np.int8, 224), (np.uint8, 256)])
def test_the_average_of_a_whole_image(dtype, side):
    build = ModelBuilder()
    result = build.pool("AVERAGE_POOL_2D", build.input([1, side, side, 4], dtype), (side, side), (1, 1))
    # At each end of the type, a tie and the sum next to it.
    limits = np.iinfo(dtype)
    values = np.tile(np.array([limits.min, limits.min, limits.max, limits.max]), (1, side, side, 1))
    values[0, ::2] += [1, 1, -1, -1]
    values[0, 1, 0] += [0, 1, 0, -1]
    assert_matches(build.finish(result), [values.astype(dtype)], run_litert)


def test_a_softmax_whose_sum_would_overflow():
    build = ModelBuilder()
    result = build.softmax(build.input([5, 9000]), 4.0)
    logits = np.full([5, 9000], -128, np.int8)
    for row, peaks in enumerate((3, 200, 700, 5000, 9000)):
        logits[row, build.random.permutation(9000)[:peaks]] = 127
    (shares,) = assert_matches(build.finish(result), [logits])
    assert shares.max(1).tolist() == [-43, -127, -128, -128, -128]
