"""A layer whose sums come close to wrapping is exact on the NPU. One that can wrap does so as the reference does."""

import re

import numpy as np
import pytest

from support.compiling import assert_exact, compiled_module, load
from support.data import DATA, needs_data
from support.models import RELU, VALID, ModelBuilder
from xdsl_npu.dialects.remarks import remarks_in
from xdsl_npu.dialects.tfl.windows import FullyConnectedOp, sum_overflow
from xdsl_npu.interpreters.runner import Runner

DEPTH = 2
WEIGHT = 100
LAYERS = [
    (kind, dtype, bias_type)
    for kind in ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV")
    for dtype, bias_type in ((np.int8, np.int32), (np.uint8, np.int32), (np.int16, np.int32), (np.int16, np.int64))
    if (kind, dtype, bias_type) != ("DEPTHWISE_CONV_2D", np.int16, np.int32)
]


def layer(kind, dtype, bias_type, factor, bias):
    """Each result is the sum of two products with WEIGHT, and the bias."""
    build = ModelBuilder()
    middle = 128 if dtype == np.uint8 else 0
    fields = {"strideH": 1, "strideW": 1, "padding": VALID}
    declared = {"quantizedBiasType": 2} if (dtype, bias_type) == (np.int16, np.int32) else {}
    source_shape, weight_shape, result_shape, options, fields = {
        "CONV_2D": ((1, 1, 1, DEPTH), (1, 1, 1, DEPTH), (1, 1, 1, 1), "Conv2DOptions", fields | declared),
        "DEPTHWISE_CONV_2D": ((1, 1, DEPTH, 1), (1, 1, DEPTH, 1), (1, 1, 1, 1), "DepthwiseConv2DOptions", fields),
        "FULLY_CONNECTED": ((1, DEPTH), (1, DEPTH), (1, 1), "FullyConnectedOptions", declared),
        # Each of the two taps makes results of its own.
        "TRANSPOSE_CONV": (
            (1, 8, 8, DEPTH),
            (1, 1, 2, DEPTH),
            (1, 8, 16, 1),
            "TransposeConvOptions",
            fields | declared | {"strideW": 2},
        ),
    }[kind]
    source = build.tensor(source_shape, dtype, 1.0, middle)
    build.graph.inputs.append(source)
    weights = build.constant(np.full(weight_shape, WEIGHT + middle), np.uint8 if middle else np.int8, factor, middle)
    inputs = [build.constant(result_shape), weights, source] if kind == "TRANSPOSE_CONV" else [source, weights]
    inputs.append(build.constant([bias], bias_type, factor))
    return build.finish(build.operator(kind, inputs, build.tensor(result_shape, dtype, 1.0, middle), options, **fields))


def assert_exact_at_the_extremes(model, dtype):
    compiled = compiled_module(model)
    assert "stays on the CPU" not in " ".join(remarks_in(compiled))
    reference = Runner(load(model))
    for value in (np.iinfo(dtype).min, np.iinfo(dtype).max):
        inputs = [np.full(reference.inputs[0].type.get_shape(), value, dtype)]
        np.testing.assert_array_equal(Runner(compiled).run(inputs)[0], reference.run(inputs)[0])


def broken_rules(model):
    return re.findall(r"stays on the CPU: (\w+)", " ".join(remarks_in(compiled_module(model))))


@pytest.mark.parametrize(("kind", "dtype", "bias_type"), LAYERS)
@pytest.mark.parametrize(("factor", "rule"), [(1.7e-8, "AccumulatorRange"), (2.0, "ScaledSumRange")])
def test_the_bound_on_a_bias_is_exact(kind, dtype, bias_type, factor, rule):
    half = 1 << np.iinfo(dtype).bits - 1
    limit = {
        (np.int32, "AccumulatorRange"): 1 << 31,
        (np.int32, "ScaledSumRange"): 1 << 29,
        (np.int64, "AccumulatorRange"): 1 << 39,
        (np.int64, "ScaledSumRange"): 1 << 30,
    }[bias_type, rule]
    highest = limit - 1 - DEPTH * WEIGHT * (half - 1)
    lowest = -limit + DEPTH * WEIGHT * half
    for bias, step in ((highest, 1), (lowest, -1)):
        assert_exact_at_the_extremes(layer(kind, dtype, bias_type, factor, bias), dtype)
        beyond = layer(kind, dtype, bias_type, factor, bias + step)
        if (rule, bias_type) == ("AccumulatorRange", np.int32) and (kind, dtype) != ("FULLY_CONNECTED", np.uint8):
            assert_exact_at_the_extremes(beyond, dtype)
        else:
            assert broken_rules(beyond) == [rule]


@pytest.mark.parametrize("kind", ["CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV"])
@pytest.mark.parametrize("bias", [-(2**31), 2**31 - 1])
def test_a_dead_channel_may_have_a_saturated_bias(kind, bias):
    assert_exact_at_the_extremes(layer(kind, np.int8, np.int32, 1e-12, bias), np.int8)


@pytest.mark.parametrize(("activation", "can_wrap"), [(RELU, False), (0, True)])
def test_a_relu_before_the_layer_narrows_its_sums(activation, can_wrap):
    build = ModelBuilder()
    hidden = build.conv(build.input([1, 1, 1, 2], np.int16), 600, (1, 1), activation=activation)
    weights = build.constant([[127, -127] * 300], np.int8, 1e-3)
    bias = build.constant([0], np.int32, 1e-3 * build.quantisation(hidden)[0])
    result = build.feature_map([1, 1], np.int16, 64.0)
    model = build.finish(build.operator("FULLY_CONNECTED", [hidden, weights, bias], result, "FullyConnectedOptions"))
    (last,) = (op for op in load(model).walk() if isinstance(op, FullyConnectedOp))
    assert bool(sum_overflow(last)) == can_wrap
    assert broken_rules(model) == []
    assert_exact(model)


@needs_data
def test_a_converters_saturated_bias():
    model = (DATA / "cases" / "saturated_bias.tflite").read_bytes()
    assert broken_rules(model) == []
    assert_exact(model)
