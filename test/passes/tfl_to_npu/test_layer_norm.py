"""The operators of Keras's layer normalisation, in which a mean of rounding noise has a tiny scale."""

import numpy as np
import pytest
from xdsl.context import Context

from support.compiling import assert_exact, load, target
from support.data import DATA, needs_data
from support.judges import run_litert, run_tflite_micro
from support.models import RELU, ModelBuilder
from support.on_npu import assert_matches, operators_in, random_values
from xdsl_npu.driver.compiler import compile_module
from xdsl_npu.driver.verification import differences
from xdsl_npu.passes.tfl_to_npu.idle_operands import DropIdleOperandsPass

I8, U8, I16 = np.int8, np.uint8, np.int16


@pytest.mark.parametrize(("builtin", "dtype"), [("MEAN", I8), ("MEAN", I16), ("SUM", U8)])
@pytest.mark.parametrize(("shape", "axes"), [((40, 24), [1]), ((1, 5, 6, 20), [1, 2]), ((3, 4, 5, 6), [0, 2])])
def test_any_ratio_of_scales(builtin, dtype, shape, axes):
    build = ModelBuilder()
    source = build.input(shape, dtype)
    scale, zero_point = build.quantisation(source)
    kept = [extent for axis, extent in enumerate(shape) if axis not in axes]
    results = [
        build.operator(builtin, [source, build.constant(axes)], build.tensor(kept, dtype, scale / ratio, zero_point))
        for ratio in (200.3, 70_001.0, 2.1e6, 1.1e8, 2.1e9)
    ]
    # Half of the sums are so small that they neither wrap nor saturate.
    values = random_values(shape, dtype)
    is_small = np.expand_dims(build.random.random(kept) < 0.5, axes)
    values = np.where(is_small, zero_point + build.random.integers(-1, 2, shape), values).astype(dtype)
    assert_matches(build.finish(*results), [values], run_litert)


@pytest.mark.parametrize("scales", [(1e-4, 1e-4), (3e-6, 7e-5)])
@pytest.mark.parametrize("factor", [1e-6, 2.9e-5, 1.2e-4, 0.3, 1.0, 777.0])
def test_int16_squared_difference(scales, factor):
    build = ModelBuilder()
    build.graph.inputs += [build.tensor([40, 50], I16, scales[0]), build.tensor([40, 1], I16, scales[1])]
    result = build.tensor([40, 50], I16, 4 * max(scales) ** 2 / factor)
    first = random_values([40, 50], I16) >> np.arange(50, dtype=I16) % 16
    second = random_values([40, 1], I16, 1) >> np.arange(40, dtype=I16)[:, None] % 16
    first[:, :2] = second[:2, 0] = (-32768, 32767)
    model = build.finish(build.operator("SQUARED_DIFFERENCE", [0, 1], result))
    assert_matches(model, [first, second], run_tflite_micro)


def variance_less_a_square(dtype, square_scale):
    build = ModelBuilder()
    source = build.input([1, 8, 1], dtype)
    real = build.operator("DEQUANTIZE", [source], build.tensor([1, 8, 1], np.float32))
    square = build.operator("SQUARE", [real], build.tensor([1, 8, 1], np.float32))
    term = build.operator("QUANTIZE", [square], build.tensor([1, 8, 1], dtype, square_scale))
    result = build.like(source)
    return build.finish(build.operator("SUB", [source, term], result, "SubOptions", fusedActivationFunction=RELU))


def without_idle_operands(model):
    module = load(model)
    DropIdleOperandsPass().apply(Context(), module)
    module.verify()
    return module


@pytest.mark.parametrize(("dtype", "scale"), [(I16, 1.5e-20), (I8, 7.8e-9)])
def test_an_operand_that_changes_no_result_is_dropped(dtype, scale):
    model = variance_less_a_square(dtype, scale)
    module = without_idle_operands(model)
    assert operators_in(module) == ["SUB"]
    assert list(differences(load(model), module)) == []


def test_an_operand_that_tips_a_rounding_stays():
    build = ModelBuilder()
    build.graph.inputs += [build.tensor([8], I8, 0.5), build.tensor([8], I8, 1e-5)]
    term = build.operator("ABS", [1], build.like(1))
    model = build.finish(build.operator("ADD", [0, term], build.tensor([8], I8, 1.0), "AddOptions"))
    assert operators_in(without_idle_operands(model)) == ["ABS", "ADD"]


@needs_data
@pytest.mark.parametrize("name", ["layer_norm", "int16_squared_difference"])
def test_reported_models(name):
    assert operators_in(assert_exact((DATA / "cases" / f"{name}.tflite").read_bytes())) == []


@needs_data
def test_the_reported_16_bit_model():
    model = (DATA / "cases" / "layer_norm_16x8.tflite").read_bytes()
    module = without_idle_operands(model)
    compile_module(module, target())
    assert operators_in(module) == []
    assert list(differences(load(model), module, strict=True)) == []
