"""What the tools say about a model that compiles, but not to what its author wants."""

import numpy as np
import pytest

from support.data import DATA, needs_data
from support.models import ModelBuilder
from xdsl_npu.tools import npu_compile, npu_opt


def float_layer(weight_type):
    """With weights in float32, in float16, or in int8 as dynamic-range quantisation leaves them."""
    build = ModelBuilder()
    values = build.random.integers(-127, 128, (8, 16))
    if weight_type is np.int8:
        weights = build.constant(values, np.int8, 1 / 128)
    else:
        weights = build.constant(values / 128, weight_type)
    if weight_type is np.float16:
        weights = build.operator("DEQUANTIZE", [weights], build.tensor([8, 16], np.float32))
    inputs = [build.input([1, 16], np.float32), weights, build.constant(np.zeros(8), np.float32)]
    result = build.tensor([1, 8], np.float32)
    return build.finish(build.operator("FULLY_CONNECTED", inputs, result, "FullyConnectedOptions"))


def assert_the_remedy_works(call, model, input_shape):
    assert "--quantize int8 and --calibration" in call(npu_compile, model).err
    np.save("samples.npy", np.random.default_rng(0).random((4, *input_shape), np.float32))
    outcome = call(npu_compile, model, "--quantize", "int8", "--calibration", "samples.npy", "--verify")
    assert outcome.status == 0
    assert "CPU operators  none" in outcome.out


@pytest.mark.parametrize("weight_type", [np.float32, np.float16, np.int8])
def test_a_float_model_is_told_of_quantize(call, model, weight_type):
    model.write_bytes(float_layer(weight_type))
    assert_the_remedy_works(call, model, [16])


@needs_data
def test_the_reported_dynamic_range_model(call, model):
    model.write_bytes((DATA / "cases" / "dynamic_range.tflite").read_bytes())
    assert_the_remedy_works(call, model, [8, 8, 1])


def with_a_select():
    build = ModelBuilder()
    features = build.conv(build.input([1, 4, 4, 4]), 4)
    build.graph.inputs.append(mask := build.tensor([1, 4, 4, 4], bool))
    return build.finish(build.operator("SELECT", [mask, features, features], build.like(features)))


WARNING = "warning: TFLite Micro has no kernel for SELECT"


@pytest.mark.parametrize(
    ("tool", "flags"),
    [
        (npu_compile, ["-o", "out.tflite"]),
        (npu_compile, ["-o", "out.c"]),
        (npu_compile, ["--json"]),
        (npu_opt, ["--compile", "-o", "out.tflite"]),
        (npu_opt, ["--compile"]),
    ],
)
def test_a_kernel_that_tflite_micro_lacks(call, model, tool, flags):
    model.write_bytes(with_a_select())
    outcome = call(tool, model, *flags)
    assert outcome.status == 0
    assert outcome.err.count(WARNING) == 1


def test_stored_ir_warns_when_it_is_written_as_a_model(call, model):
    model.write_bytes(with_a_select())
    assert WARNING not in call(npu_opt, model, "--lower-tfl", "-o", "lowered.mlir").err
    call(npu_opt, "lowered.mlir", "--compile", "-o", "compiled.mlir")
    assert WARNING in call(npu_opt, "compiled.mlir", "-o", "out.tflite").err


@needs_data
def test_the_reported_embedding(call, model):
    model.write_bytes((DATA / "cases" / "embedding.tflite").read_bytes())
    assert WARNING in call(npu_compile, model).err
