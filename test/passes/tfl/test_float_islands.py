"""Float islands become tables that equal the reference on all 256 values."""

import numpy as np
import pytest
from xdsl.context import Context

from support.compiling import compiled_bytes, compiled_module, load, target
from support.judges import run_litert, run_tflite_micro
from support.models import ModelBuilder
from xdsl_npu.backends.files import write_module
from xdsl_npu.dialects import tfl
from xdsl_npu.dialects.functions import main_function
from xdsl_npu.dialects.tensors import size_of
from xdsl_npu.driver.compiler import compile_module
from xdsl_npu.interpreters.runner import Runner
from xdsl_npu.interpreters.tfl import OperatorRunner
from xdsl_npu.passes.tfl.float_islands import TabulateFloatsPass
from xdsl_npu.passes.tfl.float_tables import Evaluator
from xdsl_npu.passes.tfl.keeping import keep_on_cpu

SHAPE = [1, 4, 4, 16]


def apply(build, builtin, *operands):
    options = {"ADD": "AddOptions", "MUL": "MulOptions", "DIV": "DivOptions"}.get(builtin)
    return build.operator(builtin, list(operands), build.tensor(SHAPE, np.float32), options)


def operators_left(model, inputs):
    """Those beside the tables. The compiled model must also be exact."""
    module = load(model)
    TabulateFloatsPass().apply(Context(), module)
    module.verify()
    codes = [op.code for op in module.walk() if isinstance(op, tfl.OperatorOp) and op.code != "LOOK_UP"]
    compile_module(module, target())
    actual = Runner(load(write_module(module, "tflite"))).run(inputs)
    for result, expected in zip(actual, run_litert(model, inputs), strict=True):
        np.testing.assert_array_equal(result, expected)
    return codes


def every_byte(dtype):
    return np.arange(256).astype(dtype).reshape(SHAPE)


@pytest.mark.parametrize("result", [np.int8, np.uint8, np.int16])
@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_islands_become_tables(dtype, result):
    build = ModelBuilder(1)
    real = apply(build, "DEQUANTIZE", build.input(SHAPE, dtype))
    half = build.operator("DEQUANTIZE", [build.constant([0.5], np.float16)], build.tensor([1], np.float32))
    gated = apply(build, "MUL", real, apply(build, "LOGISTIC", apply(build, "ADD", real, half)))
    wave = apply(build, "DIV", apply(build, "COS", real), build.constant(0.3, np.float32))
    model = build.finish(*(build.quantize(value, result) for value in (real, gated, wave)))
    assert operators_left(model, [every_byte(dtype)]) == []


def test_a_float_output_keeps_its_operators():
    build = ModelBuilder(2)
    sine = apply(build, "SIN", apply(build, "DEQUANTIZE", build.input(SHAPE)))
    model = build.finish(sine, build.quantize(apply(build, "ABS", sine), np.int8))
    assert operators_left(model, [every_byte(np.int8)]) == ["DEQUANTIZE", "SIN"]


@pytest.mark.parametrize("second", ["another input", "a vector"])
def test_what_is_not_a_function_of_one_element_stays(second):
    build = ModelBuilder(3)
    real = apply(build, "DEQUANTIZE", build.input(SHAPE))
    if second == "another input":
        other = apply(build, "DEQUANTIZE", build.input(SHAPE))
    else:
        other = build.constant(np.arange(16) / 16, np.float32)
    model = build.finish(build.quantize(apply(build, "ADD", real, other), np.int8))
    assert operators_left(model, [every_byte(np.int8)] * len(build.graph.inputs))[-2:] == ["ADD", "QUANTIZE"]


def on_npu(build, source):
    """A tensor with the same stored values, that the NPU makes."""
    return build.operator("MAXIMUM", [source, source], build.like(source))


def floats(build, builtin, operands, shape, options=None, **fields):
    return build.operator(builtin, operands, build.tensor(shape, np.float32), options, **fields)


def dequantised(build, source):
    return floats(build, "DEQUANTIZE", [source], build.shape(source))


@pytest.mark.parametrize("accelerator", ["ethos-u55-32", "ethos-u65-256"])
@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_dequantize_gives_the_bits_of_both_runtimes(dtype, accelerator):
    build = ModelBuilder(4)
    source = build.input(SHAPE, dtype)
    model = build.finish(dequantised(build, build.reshape(source, [256])))
    compiled = compiled_bytes(model, accelerator)
    assert not any(isinstance(op, tfl.OperatorOp) for op in load(compiled).walk())
    (actual,) = Runner(load(compiled)).run([every_byte(dtype)])
    assert actual.dtype == np.float32
    for judge in (run_litert, run_tflite_micro):
        assert actual.tobytes() == judge(model, [every_byte(dtype)])[0].tobytes()


@pytest.mark.parametrize(("size", "left"), [(256, ["DEQUANTIZE"]), (4096, [])])
def test_a_table_alone_has_to_pay_for_its_hand_over(size, left):
    build = ModelBuilder(5)
    model = build.finish(dequantised(build, build.input([size])))
    assert operators_left(model, [np.arange(size).astype(np.int8)]) == left


@pytest.mark.parametrize(("builtin", "left"), [("NEG", []), ("SQUARE", []), ("LOGISTIC", ["LOGISTIC"])])
def test_a_float_result_is_a_table_if_no_library_decides_it(builtin, left):
    build = ModelBuilder(6)
    model = build.finish(apply(build, builtin, dequantised(build, on_npu(build, build.input(SHAPE)))))
    assert operators_left(model, [every_byte(np.int8)]) == ["MAXIMUM", *left]


def test_a_nan_is_left_to_the_board():
    build = ModelBuilder(6)
    model = build.finish(apply(build, "SQRT", dequantised(build, on_npu(build, build.input(SHAPE)))))
    assert operators_left(model, [every_byte(np.int8)]) == ["MAXIMUM", "SQRT"]


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_a_cast_starts_an_island(dtype):
    build = ModelBuilder(7)
    pixels = build.tensor(SHAPE, dtype)
    build.graph.inputs.append(pixels)
    real = apply(build, "CAST", pixels)
    scaled = apply(build, "MUL", real, build.constant(1 / 100, np.float32))
    # With a scale of 2, every odd pixel is a tie.
    halved = build.operator("QUANTIZE", [real], build.tensor(SHAPE, np.int8, 2.0, -5))
    assert operators_left(build.finish(halved, build.quantize(scaled, np.int8)), [every_byte(dtype)]) == []


@pytest.mark.parametrize(
    ("scale", "dtype", "zero_point", "is_exact"),
    [
        (2**-10, np.int16, 0, True),
        (2**-9, np.int16, 0, True),
        (2**-12, np.int16, 0, True),
        (0.25, np.int8, 7, True),
        (0.1234567, np.uint8, 100, True),
        (0.0012345, np.int16, 0, False),
        (0.002, np.int16, 0, False),
    ],
)
def test_16_bits_are_rescaled_if_that_is_exact_for_every_value(scale, dtype, zero_point, is_exact):
    build = ModelBuilder(8)
    source = build.tensor([256, 256], np.int16, 2**-10 if is_exact else 0.001, 0)
    build.graph.inputs.append(source)
    result = build.operator(
        "QUANTIZE", [dequantised(build, source)], build.tensor([256, 256], dtype, scale, zero_point)
    )
    every_value = np.arange(1 << 16).astype(np.int16).reshape(256, 256)
    left = operators_left(build.finish(result), [every_value])
    assert left == (["RESCALE"] if is_exact else [])


@pytest.mark.parametrize(
    ("builtin", "scales", "dtype", "zero_point", "left"),
    [
        ("SQUARE", (0.0003, 0.003), np.int16, 0, []),
        ("SIN", (0.0003, 0.008), np.uint8, 128, []),
        ("LOG", (0.0003, 0.0003), np.int16, 0, []),
        ("SIN", (1.0, 0.0001), np.int16, 0, ["DEQUANTIZE", "SIN", "QUANTIZE"]),
    ],
)
def test_islands_of_16_bits_become_tables_unless_they_look_like_noise(builtin, scales, dtype, zero_point, left):
    """Keras's layer normalisation in 16x8 has such a SQUARE."""
    build = ModelBuilder(8)
    source = build.tensor([256, 256], np.int16, scales[0], 0)
    build.graph.inputs.append(source)
    real = build.operator(builtin, [dequantised(build, source)], build.tensor([256, 256], np.float32))
    result = build.operator("QUANTIZE", [real], build.tensor([256, 256], dtype, scales[1], zero_point))
    every_value = np.arange(1 << 16).astype(np.int16).reshape(256, 256)
    assert operators_left(build.finish(result), [every_value]) == left


def assert_no_floats(model, inputs):
    assert not {"DEQUANTIZE", "QUANTIZE"} & set(operators_left(model, inputs))
    assert not any(isinstance(op, tfl.OperatorOp) for op in compiled_module(model).walk())


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16])
def test_movements_go_to_the_quantised_side(dtype):
    build = ModelBuilder(9)
    source = build.input(SHAPE, dtype)
    real = floats(build, "RESHAPE", [dequantised(build, source), build.constant([4, 4, 16])], [4, 4, 16])
    real = floats(build, "TRANSPOSE", [real, build.constant([1, 0, 2])], [4, 4, 16])
    real = floats(build, "REVERSE_V2", [real, build.constant([1])], [4, 4, 16])
    real = floats(build, "GATHER", [real, build.constant([3, 0])], [2, 4, 16], "GatherOptions")
    rows = [build.tensor([4, 16], np.float32) for _ in range(2)]
    build.operator("UNPACK", [real], rows, "UnpackOptions", num=2)
    real = floats(build, "PACK", rows[::-1], [4, 2, 16], "PackOptions", valuesCount=2, axis=1)
    real = floats(build, "SLICE", [real, build.constant([1, 0, 2]), build.constant([3, 2, 9])], [3, 2, 9])
    result = build.like(source, [3, 2, 9]) if dtype is np.int16 else build.feature_map([3, 2, 9])
    assert_no_floats(build.finish(build.operator("QUANTIZE", [real], result)), [every_byte(dtype)])


def test_parts_with_different_scales_are_quantised_before_they_are_joined():
    build = ModelBuilder(10)
    parts = [dequantised(build, build.input(SHAPE, dtype)) for dtype in (np.int8, np.uint8)]
    parts.append(build.constant(np.linspace(-3, 3, 256).reshape(SHAPE), np.float32))
    joined = floats(build, "CONCATENATION", parts, [3, 4, 4, 16], "ConcatenationOptions")
    halves = [build.tensor([3, 4, 4, 8], np.float32) for _ in range(2)]
    build.operator("SPLIT", [build.constant(3), joined], halves, "SplitOptions", numSplits=2)
    like = build.feature_map([3, 4, 4, 8])
    results = [
        build.operator("QUANTIZE", [half], result)
        for half, result in zip(halves, (like, build.like(like)), strict=True)
    ]
    assert_no_floats(build.finish(*results), [every_byte(np.int8), every_byte(np.uint8)])


def test_floats_are_made_last_and_the_largest_first():
    build = ModelBuilder(13)
    source = build.input([1, 16, 16, 8])
    small = dequantised(build, build.conv(source, 8))
    large = dequantised(build, build.conv(source, 64))
    module = load(build.finish(small, large))
    TabulateFloatsPass().apply(Context(), module)
    *_, first, second, _ = main_function(module).body.ops
    assert [size_of(first.result), size_of(second.result)] == [16 * 16 * 64, 16 * 16 * 8]


def test_what_the_user_keeps_on_the_cpu_stays():
    build = ModelBuilder(11)
    real = dequantised(build, on_npu(build, build.input(SHAPE)))
    module = load(build.finish(build.quantize(apply(build, "ABS", real), np.int8)))
    keep_on_cpu(module, ["ABS"])
    compile_module(module, target())
    assert [op.code for op in module.walk() if isinstance(op, tfl.OperatorOp)] == ["ABS", "QUANTIZE"]


def test_equal_islands_are_worked_out_once(monkeypatch):
    build = ModelBuilder(12)
    value = first = build.input(SHAPE)
    for _ in range(50):
        value = build.operator("QUANTIZE", [apply(build, "SIN", dequantised(build, value))], build.like(first))
    runs = []
    run = OperatorRunner.run
    monkeypatch.setattr(OperatorRunner, "run", lambda self, operands: runs.append(self) or run(self, operands))
    module = load(build.finish(value))
    TabulateFloatsPass().apply(Context(), module)
    assert [op.code for op in module.walk() if isinstance(op, tfl.OperatorOp)] == ["LOOK_UP"] * 50
    assert len(runs) == 1


@pytest.mark.parametrize("builtin", ["ROUND", "FLOOR", "CEIL", "ABS", "NEG", "SQUARE", "SQRT"])
def test_functions_that_ieee_754_fixes_have_the_reference_s_bits(builtin):
    build = ModelBuilder(4)
    model = build.finish(apply(build, builtin, build.input(SHAPE, np.float32)))
    reals = (every_byte(np.int8) / 4).astype(np.float32)
    reals = np.abs(reals) if builtin == "SQRT" else np.where(reals == 20, np.float32(-0.0), reals)
    (op,) = (op for op in load(model).walk() if isinstance(op, tfl.OperatorOp))
    (expected,) = run_litert(model, [reals])
    assert Evaluator().table(op, [reals.ravel()]).tobytes() == expected.tobytes()
