"""Under each product of scales, the compiled model, the reference and a runtime agree."""

import numpy as np
import pytest

from support.compiling import load
from support.data import DATA, needs_data
from support.judges import run_litert, run_tflite_micro, run_vela
from support.lstm import lstm_model
from support.models import VALID, ModelBuilder, pack, unpack
from xdsl_npu.dialects.ethosu.memory import programs_of
from xdsl_npu.driver.api import NpuError, compile_model, make_target, run_model, verify_model
from xdsl_npu.driver.sampling import random_inputs
from xdsl_npu.interpreters.tflite_micro import multiply_32
from xdsl_npu.tools import npu_compile, npu_run

WIDE_SCALES = (0.00011532556527527049, 0.00012175634765299037 * 256, 0.0013911627465859056)
"""Of the input, the weights and the result: the two products give different 16-bit multipliers."""


def wide_layer(builtin, scales=WIDE_SCALES, channels=None):
    build = ModelBuilder(6)
    source = build.tensor([40, 8], np.int16, scales[0])
    build.graph.inputs.append(source)
    weight_scales = scales[1] if channels is None else [scales[1]] * channels
    weights = build.constant(build.random.integers(-127, 128, (8, 8)), np.int8, weight_scales)
    result = build.tensor([40, 8], np.int16, scales[2], name="logits")
    options = "BatchMatMulOptions" if builtin == "BATCH_MATMUL" else "FullyConnectedOptions"
    return build.finish(build.operator(builtin, [source, weights], result, options))


def wide_lstm():
    model = unpack(lstm_model(np.int16, batch=8, units=16))
    graph = model.subgraphs[0]
    source, _, _, cell_weights = (graph.tensors[index] for index in graph.operators[0].inputs[:4])
    source.quantization.scale = [0.0001533024915261194]
    cell_weights.quantization.scale = [0.007062832359224558]
    return pack(model)


def compiled(model, product, **options):
    return compile_model(model, make_target("ethos-u55-128", scale_product=product), **options)


def inputs_of(model):
    return random_inputs(load(model).body.block.first_op.args, np.random.default_rng(0))


def outputs_of(model, product, inputs):
    """The compiled model's output, once it is known to run on the NPU and to equal the reference's."""
    result = compiled(model, product)
    assert programs_of(load(result.data))
    assert not result.summary.cpu_operators
    (actual,) = run_model(result.data, inputs)
    np.testing.assert_array_equal(actual, run_model(model, inputs, scale_product=product)[0])
    return actual


@pytest.mark.parametrize(
    "model", [wide_layer("FULLY_CONNECTED"), wide_layer("BATCH_MATMUL"), wide_lstm()], ids=["dense", "matmul", "lstm"]
)
def test_a_wide_layer_follows_the_flag_and_gets_a_remark(model):
    inputs = inputs_of(model)
    assert (outputs_of(model, "double", inputs) != outputs_of(model, "float32", inputs)).any()
    for product, other in (("double", "float32"), ("float32", "double")):
        (remark,) = compiled(model, product).remarks
        assert remark.startswith("operator 0 (")
        assert f"--scale-product {other}" in remark


def test_double_is_tflite_micros_lstm():
    model = wide_lstm()
    inputs = inputs_of(model)
    np.testing.assert_array_equal(outputs_of(model, "double", inputs), run_tflite_micro(model, inputs)[0])


def assert_float32_equals_vela(model):
    inputs = inputs_of(model)
    (expected,) = run_model(run_vela(model, "ethos-u55-128"), inputs)
    np.testing.assert_array_equal(outputs_of(model, "float32", inputs), expected)


def test_float32_equals_vela():
    assert_float32_equals_vela(wide_layer("FULLY_CONNECTED"))


@needs_data
def test_float32_equals_vela_on_the_reported_case():
    assert_float32_equals_vela((DATA / "cases/fc_int16_product.tflite").read_bytes())


def test_a_multiplier_for_each_channel_is_always_a_double_product():
    model = wide_layer("FULLY_CONNECTED", channels=8)
    inputs = inputs_of(model)
    np.testing.assert_array_equal(outputs_of(model, "float32", inputs), run_tflite_micro(model, inputs)[0])
    assert compiled(model, "float32").remarks == []


def test_a_multiplier_that_stays_the_same_gets_no_remark():
    assert compiled(wide_layer("FULLY_CONNECTED", (0.0001, 0.03, 0.001)), "double").remarks == []


NARROW_SCALES = (0.001115, 0.001669, 0.5)
NARROW_BIAS = 27002427
"""The sums from here on pass a step of the result, at another place under each product."""


def narrow_layer(builtin, dtype):
    """Its sums are the bias plus the input."""
    build = ModelBuilder()
    shape = [1, 16, 16, 1]
    source = build.tensor(shape, dtype, NARROW_SCALES[0], np.iinfo(dtype).min)
    build.graph.inputs.append(source)
    weights = build.constant(np.ones([1, 1] if builtin == "FULLY_CONNECTED" else [1] * 4), dtype, NARROW_SCALES[1])
    bias = build.constant([NARROW_BIAS], np.int32, NARROW_SCALES[0] * NARROW_SCALES[1])
    result = build.tensor([256, 1] if builtin == "FULLY_CONNECTED" else shape, dtype, NARROW_SCALES[2])
    window = {"padding": VALID, "strideH": 1, "strideW": 1}
    operands, options, fields = {
        "CONV_2D": ([source, weights, bias], "Conv2DOptions", window),
        "DEPTHWISE_CONV_2D": ([source, weights, bias], "DepthwiseConv2DOptions", window | {"depthMultiplier": 1}),
        "TRANSPOSE_CONV": ([build.constant(shape), weights, source, bias], "TransposeConvOptions", window),
        "FULLY_CONNECTED": ([source, weights, bias], "FullyConnectedOptions", {}),
    }[builtin]
    return build.finish(build.operator(builtin, operands, result, options, **fields))


@pytest.mark.parametrize(
    ("builtin", "dtype", "is_rounded"),
    [
        *((builtin, np.uint8, True) for builtin in ("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV")),
        *((builtin, np.int8, False) for builtin in ("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV")),
        ("FULLY_CONNECTED", np.int8, True),
        ("FULLY_CONNECTED", np.uint8, False),
    ],
)
def test_which_narrow_layers_round_the_product(builtin, dtype, is_rounded):
    model = narrow_layer(builtin, dtype)
    inputs = [(np.arange(256) + np.iinfo(dtype).min).astype(dtype).reshape(1, 16, 16, 1)]
    judge = run_tflite_micro if (builtin, dtype) == ("FULLY_CONNECTED", np.int8) else run_litert
    (expected,) = judge(model, inputs)
    np.testing.assert_array_equal(outputs_of(model, "double", inputs), expected)
    if is_rounded:
        source, weights, result = np.float32(NARROW_SCALES)
        rounded = multiply_32(np.arange(256) + NARROW_BIAS, float(source * weights) / float(result))
        assert (rounded != expected.ravel()).any()
        expected = rounded.reshape(expected.shape)
    np.testing.assert_array_equal(outputs_of(model, "float32", inputs), expected)


def test_verify_model_takes_the_product_or_finds_it_in_ir():
    model = wide_layer("FULLY_CONNECTED")
    data = compiled(model, "float32").data
    assert verify_model(data, model, scale_product="float32") == []
    assert verify_model(data, model) != []
    assert verify_model(compiled(model, "float32", format="mlir").data, model) == []
    with pytest.raises(NpuError, match="'double' or 'float32', got 'half'"):
        verify_model(data, model, scale_product="half")


@pytest.mark.parametrize("placement", [[], ["--ignore-ops", "BATCH_MATMUL"]], ids=["npu", "cpu"])
def test_the_command_lines_verify_under_float32(tmp_path, monkeypatch, capsys, placement):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.tflite").write_bytes(wide_layer("BATCH_MATMUL"))
    flag = ["--scale-product", "float32"]
    assert npu_compile.main(["model.tflite", "-o", "x.tflite", "--verify", *flag, *placement]) == 0
    assert ("at tensor 'logits': its multiplier depends" in capsys.readouterr().err) == (not placement)
    assert npu_run.main(["x.tflite", "--compare", "model.tflite", *flag]) == 0
    assert npu_run.main(["x.tflite", "--compare", "model.tflite"]) == (0 if placement else 1)
