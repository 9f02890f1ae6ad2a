"""Convolutions, fully connected layers and pools against the reference."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from support.compiling import assert_exact, compiled_bytes, load
from support.judges import run_litert, run_tflite_micro
from support.models import NONE, RELU, RELU6, SAME, VALID, ModelBuilder
from xdsl_npu.interpreters.runner import Runner

RELU_N1_TO_1 = 2
ACTIVATIONS = (NONE, RELU, RELU_N1_TO_1, RELU6)
WINDOWS = (
    {"size": (1, 1)},
    {"size": (3, 3), "stride": (2, 2)},
    {"size": (2, 3), "stride": (1, 3), "padding": VALID},
    {"size": (3, 2), "dilation": (2, 1)},
)
each_type = pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16])


def last_operator(build):
    return build.graph.operators[-1]


def layer(build, kind, source):
    if kind == "fully_connected":
        return build.fully_connected(source, 6)
    return build.conv(source, 6, depthwise=kind == "depthwise")


@each_type
@pytest.mark.parametrize("depthwise", [False, True])
def test_convolution_windows_and_activations(dtype, depthwise):
    build = ModelBuilder(1)
    source = build.input([1, 7, 8, 5], dtype)
    results = [
        build.conv(source, 5 if depthwise else 7, activation=activation, depthwise=depthwise, **window)
        for window, activation in zip(WINDOWS, ACTIVATIONS, strict=True)
    ]
    assert_exact(build.finish(*results))


@each_type
@pytest.mark.parametrize(("depth", "multiplier"), [(1, 5), (3, 2)])
def test_depth_multiplier(dtype, depth, multiplier):
    build = ModelBuilder(2)
    assert_exact(build.finish(build.depthwise(build.input([2, 5, 4, depth], dtype), multiplier)))


@each_type
@pytest.mark.parametrize("groups", [2, 6])
def test_grouped_convolution(dtype, groups):
    build = ModelBuilder(3)
    source = build.input([1, 5, 5, 6], dtype)
    result = build.conv(source, 12)
    last_operator(build).inputs[1:] = build.weights_and_bias(source, (12, 3, 3, 6 // groups))
    assert_exact(build.finish(result))


@pytest.mark.parametrize("dtype", [np.int8, np.int16])
def test_convolution_with_one_weight_scale(dtype):
    build = ModelBuilder(4)
    source = build.input([1, 6, 6, 4], dtype)
    results = []
    for shape, axis in (((4, 3, 3, 4), 0), ((1, 3, 3, 4), 3)):
        results.append(build.conv(source, 4, depthwise=axis == 3))
        last_operator(build).inputs[1:] = build.weights_and_bias(source, shape, axis, per_channel=False)
    assert_exact(build.finish(*results))


@each_type
@pytest.mark.parametrize("kind", ["depthwise", "fully_connected"])
def test_without_bias(dtype, kind):
    build = ModelBuilder(5)
    result = layer(build, kind, build.input([1, 12, 12, 6], dtype))
    del last_operator(build).inputs[2]
    assert_exact(build.finish(result))


@pytest.mark.parametrize(("dtype", "bias_type"), [(np.int8, 0), (np.int16, 0), (np.int16, schema.TensorType.INT32)])
@pytest.mark.parametrize("kind", ["conv", "fully_connected"])
def test_without_bias_against_tflite_micro(dtype, bias_type, kind):
    """LiteRT refuses a convolution that has no bias."""
    build, limits = ModelBuilder(5), np.iinfo(dtype)
    result = layer(build, kind, build.input([1, 12, 12, 6], dtype))
    last_operator(build).inputs[2] = -1
    last_operator(build).builtinOptions.quantizedBiasType = bias_type
    model, inputs = (build.finish(result), [build.random.integers(limits.min, limits.max, (1, 12, 12, 6), dtype)])
    (actual,) = Runner(load(compiled_bytes(model))).run(inputs)
    np.testing.assert_array_equal(actual, run_tflite_micro(model, inputs)[0])


@pytest.mark.parametrize("kind", ["conv", "fully_connected"])
def test_int16_with_32_bit_bias(kind):
    build = ModelBuilder(6)
    result = layer(build, kind, build.input([1, 8, 8, 6], np.int16))
    scales = build.graph.tensors[last_operator(build).inputs[2]].quantization.scale
    last_operator(build).inputs[2] = build.constant(build.random.integers(-9999, 9999, 6), np.int32, scales)
    assert_exact(build.finish(result))


@each_type
@pytest.mark.parametrize("per_channel", [False, True])
def test_fully_connected(dtype, per_channel):
    build = ModelBuilder(7)
    results = []
    for shape, activation in zip(([1, 33], [50, 20], [2, 3, 9], [7]), ACTIVATIONS, strict=True):
        results.append(build.fully_connected(build.input(shape, dtype), 19, per_channel))
        last_operator(build).builtinOptions.fusedActivationFunction = activation
    assert_exact(build.finish(*results))


@pytest.mark.parametrize("factor", [0.5, 0.125, 0.3, 1.5, 0.0171])
def test_unsigned_fully_connected_rounds_once_and_away_from_zero(factor):
    build = ModelBuilder()
    build.graph.inputs.append(build.tensor([512, 1], np.uint8, 1.0, 128))
    weights = build.constant([[129], [131], [255]], np.uint8, factor, 128)
    inputs = [*build.graph.inputs, weights, build.constant([0, 1, -9], np.int32, factor)]
    result = build.tensor([512, 3], np.uint8, 1.0, 120)
    assert_exact(build.finish(build.operator("FULLY_CONNECTED", inputs, result, "FullyConnectedOptions")))


@each_type
@pytest.mark.parametrize("builtin", ["AVERAGE_POOL_2D", "MAX_POOL_2D"])
def test_pool(dtype, builtin):
    build = ModelBuilder(8)
    source = build.input([1, 9, 10, 5], dtype)
    windows = (((2, 2), (2, 2), VALID), ((3, 3), (1, 1), SAME), ((2, 4), (3, 2), SAME), ((9, 10), (9, 10), VALID))
    results = []
    for window, activation in zip(windows, ACTIVATIONS, strict=True):
        results.append(build.pool(builtin, source, *window))
        last_operator(build).builtinOptions.fusedActivationFunction = activation
    assert_exact(build.finish(*results))


def test_the_largest_padded_average_of_extreme_16_bit_values():
    build = ModelBuilder(9)
    model = build.finish(build.pool("AVERAGE_POOL_2D", build.input([1, 33, 65, 2], np.int16), (32, 64), (4, 4), SAME))
    values = (build.random.integers(0, 2, [1, 33, 65, 2]) + np.array([-32768, 32766])).astype(np.int16)
    np.testing.assert_array_equal(Runner(load(compiled_bytes(model))).run([values])[0], run_litert(model, [values])[0])


@pytest.mark.parametrize("depthwise", [False, True])
def test_channels_with_a_negative_scale(depthwise):
    build = ModelBuilder()
    result = build.conv(build.input([1, 9, 9, 8]), 8, depthwise=depthwise)
    for tensor in build.graph.operators[0].inputs[1:]:
        scales = build.graph.tensors[tensor].quantization.scale
        scales[::2] = [-scale for scale in scales[::2]]
    compiled = assert_exact(build.finish(result))
    assert [op.name for op in compiled.walk()].count("ethosu.program") == 1
