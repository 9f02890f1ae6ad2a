"""Layers with 4-bit weights, 32-bit biases on 16-bit feature maps, sums that wrap, and scales that vanish."""

from itertools import product

import numpy as np
import pytest

from support.compiling import assert_exact, compiled_module
from support.data import DATA, needs_data
from support.judges import run_litert, run_tflite_micro
from support.models import NONE, RELU, RELU6, ModelBuilder, schema
from support.on_npu import assert_matches, operators_in, random_values
from xdsl_npu.dialects.remarks import remarks_in

I8, U8, I16, I32, I64 = np.int8, np.uint8, np.int16, np.int32, np.int64
CONV, DEPTHWISE, DENSE, TRANSPOSED = KINDS = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV")
OPTIONS = dict(zip(KINDS, ("Conv2D", "DepthwiseConv2D", "FullyConnected", "TransposeConv"), strict=True))
CHANNELS = 3
SCALES = (0.021, 0.033, 0.009)
DENORMAL = 1e-41
SIDE = 7


def weight_shape(kind, depth=CHANNELS):
    return {DEPTHWISE: (1, 3, 3, depth), DENSE: (CHANNELS, depth)}.get(kind, (CHANNELS, 3, 3, depth))


def layer(kind, dtype, bias_type, *, weights=None, scales=SCALES, bias=(100, -200, 300), int4=False, **changes):
    """`changes` may set the input's and the result's scale, the bias's, the input's depth and options."""
    build = ModelBuilder()
    if weights is None:
        weights = build.random.integers(-8, 8, weight_shape(kind))
    unit = 2.0 ** (1 - np.iinfo(dtype).bits)
    middle = 128 if dtype == U8 else 0
    zero_point = 0 if dtype == I16 else middle + 5
    source_scale = changes.pop("source", 3.1 * unit)
    source = build.tensor([1, SIDE, SIDE, changes.pop("depth", weights.shape[-1])], dtype, source_scale, zero_point)
    build.graph.inputs.append(source)
    kernel = build.constant(weights + middle, U8 if middle else I8, scales, middle, 3 if kind == DEPTHWISE else 0)
    if int4:
        build.pack_int4(kernel, weights)
    shape = [SIDE * SIDE, len(bias)] if kind == DENSE else [1, SIDE, SIDE, len(bias)]
    inputs = [build.constant(shape), kernel, source] if kind == TRANSPOSED else [source, kernel]
    inputs.append(build.constant(bias, bias_type, changes.pop("bias_scale", np.float32(scales) * source_scale)))
    result = build.tensor(shape, dtype, changes.pop("result", 4.3 * unit), zero_point)
    fields = changes if kind == DENSE else changes | {"strideH": 1, "strideW": 1}
    if kind == DEPTHWISE:
        fields["depthMultiplier"] = 1
    return build.finish(build.operator(kind, inputs, result, OPTIONS[kind] + "Options", **fields))


def image(dtype, depth=CHANNELS):
    return [random_values([1, SIDE, SIDE, depth], dtype)]


def usual_judge(kind, dtype=I8):
    return run_tflite_micro if kind == DENSE and dtype != U8 else run_litert


def judged_as(twin, judge):
    return lambda _, inputs: judge(twin, inputs)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("dtype", "bias_type"), [(I8, I32), (I16, I64)])
@pytest.mark.parametrize("scales", [SCALES, SCALES[:1]])
def test_an_odd_count_of_int4_weights(kind, dtype, bias_type, scales):
    judge = usual_judge(kind)
    if (kind, dtype, scales) == (DENSE, I8, SCALES):
        judge = run_litert
    elif kind == TRANSPOSED or (dtype == I16 and kind != CONV):
        judge = judged_as(layer(kind, dtype, bias_type, scales=scales), judge)
    assert_matches(layer(kind, dtype, bias_type, scales=scales, int4=True), image(dtype), judge)


def test_int4_channels_round_ties_as_litert_does():
    model = layer(DENSE, I8, I32, scales=(2**-3, 2**-4, 0), int4=True, source=0.5, result=0.5)
    assert_matches(model, image(I8), run_litert)


@pytest.mark.parametrize("kind", [CONV, DENSE, TRANSPOSED])
@pytest.mark.parametrize("declared", [0, schema.TensorType.INT32])
def test_a_32_bit_bias_at_16_bits(kind, declared):
    assert_matches(layer(kind, I16, I32, quantizedBiasType=declared), image(I16), usual_judge(kind))


def test_a_convolution_goes_by_the_type_of_its_bias():
    model = layer(CONV, I16, I32, quantizedBiasType=schema.TensorType.INT64)
    assert_matches(model, image(I16), run_tflite_micro)


def test_a_32_bit_depthwise_bias_is_widened():
    assert_matches(layer(DEPTHWISE, I16, I32), image(I16), judged_as(layer(DEPTHWISE, I16, I64), run_tflite_micro))


@pytest.mark.parametrize(
    ("kind", "depth", "groups"),
    [(CONV, 300, 1), (CONV, 90, 3), (DENSE, 2500, 1), (DENSE, 700, 1), (TRANSPOSED, 200, 1)],
)
def test_sums_that_wrap(kind, depth, groups):
    random = np.random.default_rng(depth)
    weights = random.integers(90, 128, weight_shape(kind, depth))
    weights[1] *= -1
    scales = (1.1e-5, 0.7e-5, 0.3e-5)
    model = layer(kind, I16, I32, weights=weights, scales=scales, bias=(2**31 - 1, 12345, -7), depth=depth * groups)
    # Every pixel has a level of its own, so that sums wrap not at all, once or several times, on either side.
    levels = np.linspace(-32000, 32000, SIDE * SIDE).reshape(1, SIDE, SIDE, 1)
    inputs = [(levels + random.integers(-700, 700, depth * groups)).astype(I16)]
    (result,) = assert_matches(model, inputs, usual_judge(kind))
    assert np.abs(np.diff(result.reshape(-1, CHANNELS).astype(int), axis=0)).max() > 10_000


VANISHING = {
    "a channel": {"scales": (0.02, 0, 0.03)},
    "a denormal channel": {"scales": (0.02, DENORMAL, 0.03), "fusedActivationFunction": RELU},
    "the weights": {"scales": (0,)},
    "the bias": {"bias_scale": [0] * CHANNELS},
    "the input": {"source": 0},
    "a denormal input": {"source": DENORMAL},
    "the weights and the result": {"scales": (0, 0, 0), "result": 0},
    "a denormal result": {"scales": (0,), "result": DENORMAL, "fusedActivationFunction": RELU},
}


@pytest.mark.parametrize(("kind", "case"), [*product((CONV, DENSE), VANISHING), *product(KINDS[1::2], ["a channel"])])
def test_scales_that_vanish(kind, case):
    assert_matches(layer(kind, I8, I32, **VANISHING[case]), image(I8), usual_judge(kind))


@pytest.mark.parametrize("kind", [CONV, DENSE])
@pytest.mark.parametrize(("dtype", "bias_type", "scales"), [(I16, I64, (0.02, 0, DENORMAL)), (U8, I32, (0,))])
def test_scales_that_vanish_in_other_types(kind, dtype, bias_type, scales):
    assert_matches(layer(kind, dtype, bias_type, scales=scales), image(dtype), usual_judge(kind, dtype))


@pytest.mark.parametrize(("kind", "result"), list(zip(KINDS, (0, DENORMAL, 0, 1e-12), strict=True)))
def test_a_layer_of_zeros_may_have_any_result_scale(kind, result):
    model = layer(kind, I8, I32, weights=np.zeros(weight_shape(kind), int), bias=(0, 0, 0), result=result)
    assert_matches(model, image(I8), usual_judge(kind))


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"result": 0, "fusedActivationFunction": NONE}, "Quantisation: in the result a scale is 0"),
        ({"result": DENORMAL}, "RescaleRange"),
        ({"result": 0, "scales": (0,), "fusedActivationFunction": RELU6}, "ActivationScale"),
    ],
)
def test_a_result_without_meaning_stays_on_the_cpu(changes, reason):
    assert reason in " ".join(remarks_in(compiled_module(layer(CONV, I8, I32, **changes))))


@pytest.mark.parametrize("builtin", ["ADD", "SUB", "MUL", "SQUARED_DIFFERENCE"])
@pytest.mark.parametrize("dtype", [I8, I16])
@pytest.mark.parametrize("scales", [(0, 0.03), (0.03, DENORMAL), (0, 0)])
def test_an_operand_whose_scale_vanishes(builtin, dtype, scales):
    """Sums abort on the scale 0 in both runtimes, so their judge is given a denormal one."""

    def model(first, second):
        build = ModelBuilder()
        build.graph.inputs.append(build.tensor([64], dtype, first))
        operands = [0, build.constant(random_values([64], dtype, 1), dtype, second)]
        options = builtin.title().replace("_", "") + "Options"
        return build.finish(build.operator(builtin, operands, build.tensor([64], dtype, 0.04), options))

    twin = model(*(scale if builtin == "MUL" else scale or DENORMAL for scale in scales))
    judge = run_tflite_micro if (builtin, dtype) == ("SQUARED_DIFFERENCE", I16) else run_litert
    assert_matches(model(*scales), [random_values([64], dtype)], judged_as(twin, judge))


@pytest.mark.parametrize("builtin", ["MEAN", "SUM", "REDUCE_MAX", "QUANTIZE", "MUL", "MAX_POOL_2D", "AVERAGE_POOL_2D"])
@pytest.mark.parametrize("scale", [0, DENORMAL])
def test_a_feature_map_whose_scale_vanishes(builtin, scale):
    build = ModelBuilder()
    source = build.tensor([1, SIDE, SIDE, CHANNELS], I8, scale, 3)
    build.graph.inputs.append(source)
    if "POOL" in builtin:
        result = build.pool(builtin, source)
    elif builtin == "MUL":
        result = build.operator(builtin, [source, build.constant([77], I8, 0.01)], build.like(source), "MulOptions")
    elif builtin == "QUANTIZE":
        result = build.operator(builtin, [source], build.like(source))
    else:
        result = build.like(source, [1, CHANNELS])
        build.operator(builtin, [source, build.constant([1, 2])], result, "ReducerOptions")
    assert_matches(build.finish(result), image(I8), run_litert)


@needs_data
@pytest.mark.parametrize("name", ["zero_channel_scale", "int16_transpose_conv_bias32", "int4_weights"])
def test_reported_models(name):
    assert operators_in(assert_exact((DATA / "cases" / f"{name}.tflite").read_bytes())) == []
