"""Convolutions whose weights are an input."""

import numpy as np
import pytest

from support.models import RELU, VALID
from support.u85_operators import FedModel, with_computed_weights

slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("dtype", "shape", "depth", "window"),
    [
        (np.int8, (1, 7, 9, 5), 6, {"stride": (2, 1), "activation": RELU}),
        (np.int8, (1, 7, 9, 5), 10, {"depthwise": True, "size": (2, 3), "dilation": (2, 1)}),
        pytest.param(np.uint8, (3, 6, 6, 4), 3, {"size": (2, 3), "dilation": (2, 2), "padding": VALID}, marks=slow),
        pytest.param(np.uint8, (2, 6, 6, 4), 4, {"depthwise": True, "stride": (2, 4)}, marks=slow),
        pytest.param(np.int8, (1, 24, 24, 16), 8, {}, marks=slow, id="in bands"),
        pytest.param(np.int8, (1, 5, 5, 8), 1, {"size": (5, 5), "padding": VALID}, marks=slow),
        pytest.param(np.int16, (1, 5, 4, 8), 9, {"size": (1, 1)}, marks=slow),
        pytest.param(np.int16, (1, 3, 4, 120), 5, {}, marks=slow, id="past 32 bits"),
        pytest.param(np.int16, (1, 5, 4, 8), 8, {"depthwise": True}, marks=slow),
    ],
)
def test_convolution(dtype, shape, depth, window):
    build = FedModel()
    source = build.noise(shape, dtype, 2 / np.iinfo(dtype).max, 0 if dtype is np.int16 else 21)
    (result,) = build.assert_on_npu(with_computed_weights(build, build.conv(source, depth, **window)))
    assert len(np.unique(result)) > min(result.size // 4, 20)


@slow
def test_groups():
    build = FedModel()
    source = build.noise((1, 5, 5, 6), np.int8, 0.02, -4)
    operands = [source, *build.weights_and_bias(source, (9, 3, 3, 2))]
    result = build.operator("CONV_2D", operands, build.feature_map((1, 5, 5, 9)), "Conv2DOptions", strideH=1, strideW=1)
    build.assert_on_npu(with_computed_weights(build, result))


@slow
@pytest.mark.parametrize(
    ("scales", "biases"),
    [([1e-3, 3e-4], [1 << 33, -(1 << 34)]), ([1e-3], [1 << 33, 5]), ([1e-3], [(1 << 29) - 1, -123_456_789])],
)
def test_the_largest_sums(scales, biases):
    build = FedModel()
    source = build.fed(np.int16([-32768, 32767]).repeat(1000).reshape(1, 1, 2, 1000), 1e-4)
    weights = build.fed(np.int8([-128, 127]).repeat(1000).reshape(2, 1, 1, 1000), scales)
    bias = build.constant(biases, np.int64, np.multiply(scales, 1e-4))
    result = build.tensor((1, 1, 2, 2), np.int16, 0.05)
    build.assert_on_npu(
        build.operator("CONV_2D", [source, weights, bias], result, "Conv2DOptions", strideH=1, strideW=1)
    )
