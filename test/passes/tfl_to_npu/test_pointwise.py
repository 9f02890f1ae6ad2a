"""Pointwise operators against the reference, on every value and under random quantisations."""

import numpy as np
import pytest

from support.compiling import assert_exact, compiled_module, load
from support.judges import run_litert
from support.models import ModelBuilder
from xdsl_npu.backends.files import write_module
from xdsl_npu.dialects import tfl
from xdsl_npu.interpreters.runner import Runner

I8, U8, I16, I32 = np.int8, np.uint8, np.int16, np.int32
ROUNDS = 6
UNARY = {
    **dict.fromkeys(("RELU", "RELU6", "TANH", "LOGISTIC", "GELU"), (I8, U8, I16)),
    **dict.fromkeys(("RELU_N1_TO_1", "RELU_0_TO_1", "HARD_SWISH"), (I8, U8)),
    **dict.fromkeys(("ABS", "NEG", "EXP", "LOG", "RSQRT", "SQRT"), (I8, I16)),
    "ELU": (I8,),
}
OPTIONS = {"ADD": "AddOptions", "SUB": "SubOptions", "MUL": "MulOptions"}


def every_value(dtype):
    return np.arange(np.iinfo(dtype).min, np.iinfo(dtype).max + 1).astype(dtype)


class Cases(ModelBuilder):
    """Many operators in one model, each with its own input data."""

    def __init__(self, seed=0):
        super().__init__(seed)
        self.data, self.results = [], []

    def fed(self, tensor, data):
        self.graph.inputs.append(tensor)
        self.data.append(np.ascontiguousarray(data))
        return tensor

    def random_input(self, data, span=4.0):
        return self.fed(self.feature_map(data.shape, data.dtype, span * 2 ** self.random.uniform(-2, 1)), data)

    def case(self, *arguments, **fields):
        self.results.append(self.operator(*arguments, **fields))

    def check(self):
        model = self.finish(*self.results)
        compiled = compiled_module(model)
        assert [op.code for op in compiled.walk() if isinstance(op, tfl.OperatorOp)] == []
        actual = Runner(load(write_module(compiled, "tflite"))).run(self.data)
        for result, expected in zip(actual, run_litert(model, self.data), strict=True):
            np.testing.assert_array_equal(result, expected)


@pytest.mark.parametrize(("builtin", "dtype"), [(name, dtype) for name, types in UNARY.items() for dtype in types])
def test_unary(builtin, dtype):
    build, values = Cases(1), every_value(dtype)
    for number in range(ROUNDS):
        source = build.random_input(values)
        if builtin in ("SQRT", "RSQRT"):
            build.data[-1] = np.maximum(values, build.quantisation(source)[1]).astype(dtype)
        result = build.feature_map(values.shape, dtype) if number else build.like(source)
        if builtin == "LOGISTIC" or (builtin, dtype) == ("TANH", I16):
            result = build.tensor(values.shape, dtype, *((2**-15, 0) if dtype == I16 else (2**-8, values[0])))
        options = {"options": "GeluOptions", "approximate": number % 2} if builtin == "GELU" else {}
        build.case(builtin, [source], result, **options)
    build.check()


@pytest.mark.parametrize("builtin", ["TANH", "LOGISTIC"])
def test_curves_at_special_scales(builtin):
    build, values = Cases(), every_value(I16)
    for scale in (2**-13, 2**-12, 2**-11, 2**-12 * 1.0005, 2**-11 * 0.9995, 1e-12, 5.3):
        source = build.fed(build.tensor(values.shape, I16, scale), values)
        build.case(builtin, [source], build.tensor(values.shape, I16, 2**-15))
    build.check()


@pytest.mark.parametrize("dtype", [I8, U8, I16])
def test_leaky_relu(dtype):
    build, values = Cases(2), every_value(dtype)
    for alpha in (0.0, 0.01, 0.2, 0.7, 1.5, -0.25):
        source = build.random_input(values)
        for result in (build.like(source), build.feature_map(values.shape, dtype)):
            build.case("LEAKY_RELU", [source], result, "LeakyReluOptions", alpha=alpha)
    build.check()


def pairs(build, dtype):
    if np.dtype(dtype).itemsize == 1:
        return np.meshgrid(every_value(dtype), every_value(dtype))
    limits = np.iinfo(dtype)
    values = build.random.integers(limits.min, limits.max + 1, (2, 256, 256)).astype(dtype)
    values[:, :4, :4] = np.meshgrid(*[[limits.min, -1, 0, limits.max]] * 2)
    return values


@pytest.mark.parametrize(
    ("builtin", "dtype"),
    [(name, dtype) for name in (*OPTIONS, "MINIMUM", "MAXIMUM") for dtype in (I8, U8, I16)]
    + [("SQUARED_DIFFERENCE", I8)],
)
def test_binary(builtin, dtype):
    build = Cases(3)
    for number in range(ROUNDS):
        left, right = pairs(build, dtype)
        first = build.random_input(left)
        second = build.random_input(right) if number else build.fed(build.like(first), right)
        fields = {"fusedActivationFunction": max(number % 6 - 2, 0)} if builtin in OPTIONS else {}
        build.case(builtin, [first, second], build.feature_map(left.shape, dtype, 8.0), OPTIONS.get(builtin), **fields)
    build.check()


@pytest.mark.parametrize("builtin", [*OPTIONS, "SQUARED_DIFFERENCE", "PRELU", "RELU", "LEAKY_RELU", "ABS"])
def test_ratios_that_are_ties_only_in_float32(builtin):
    """Decimal scales tell a multiplier worked out in float32 from the reference's, which is in double."""
    build = Cases()
    data = pairs(build, I8)[0][:1] if builtin in ("RELU", "LEAKY_RELU", "ABS") else None
    operand_data = pairs(build, I8) if data is None else [data]
    fields = {"options": "LeakyReluOptions", "alpha": 0.1} if builtin == "LEAKY_RELU" else {}
    for *scales, scale in ((0.3, 0.1, 0.2), (0.7, 0.1, 0.28), (0.09, 0.3, 0.06), (0.35, 0.05, 0.1), (0.1, 0.9, 0.6)):
        operands = [
            build.fed(build.tensor(part.shape, I8, s), part) for part, s in zip(operand_data, scales, strict=False)
        ]
        result = build.tensor(operand_data[0].shape, I8, scale)
        build.case(builtin, operands, result, **(fields or {"options": OPTIONS.get(builtin)}))
    build.check()


@pytest.mark.parametrize("builtin", ["ADD", "SUB"])
def test_power_of_two_sums(builtin):
    build = Cases(4)
    for shifts, is_power_of_two in (((0, 0), True), ((1, 0), True), ((0, 3), True), ((0, 15), True), ((0, 1), False)):
        data = pairs(build, I16)[:, :16]
        operands = [
            build.fed(build.tensor(part.shape, I16, 2.0 ** (-10 - shift)), part)
            for part, shift in zip(data, shifts, strict=True)
        ]
        result = build.tensor(data[0].shape, I16, 2**-10)
        build.case(builtin, operands, result, OPTIONS[builtin], potScaleInt16=is_power_of_two)
    build.check()


@pytest.mark.parametrize("builtin", [*OPTIONS, "MINIMUM", "MAXIMUM", "NEG"])
def test_int32(builtin):
    build = Cases(5)
    data = pairs(build, I32)[: 1 if builtin == "NEG" else 2, :8]
    operands = [build.fed(build.tensor(part.shape, I32), part) for part in data]
    build.case(builtin, operands, build.like(operands[0]), OPTIONS.get(builtin))
    if builtin in OPTIONS:
        small = [build.fed(build.tensor(part.shape, I32), part >> 28) for part in data]
        build.case(builtin, small, build.like(small[0]), OPTIONS[builtin], fusedActivationFunction=3)
    build.check()


@pytest.mark.parametrize("dtype", [I8, U8, I16])
def test_prelu(dtype):
    build, values = Cases(6), every_value(dtype)[:: 17 if dtype == I16 else 1]
    data, alpha_type, zero = np.repeat(values[None, :, None], 8, 2), *((U8, 128) if dtype == U8 else (I8, 0))
    for low, high in ((0, 0.2), (-0.5, 0.9), (1.1, 1.9), (-1.9, 1.9), (0.3, 0.3)):
        source = build.random_input(data)
        slopes = (build.random.uniform(low, high, 8) / 0.015).round() + zero
        for result in (build.like(source), build.feature_map(data.shape, dtype)):
            build.case("PRELU", [source, build.constant(slopes, alpha_type, 0.015, zero)], result)
    computed = build.random_input(every_value(alpha_type)[::32])
    build.case("PRELU", [source, computed], build.feature_map(data.shape, dtype))
    build.check()


@pytest.mark.parametrize("dtype", [I8, U8])
def test_quantize_by_ratios_with_ties(dtype):
    build, values = Cases(), every_value(dtype)
    source = build.fed(build.tensor([256], dtype, 0.3, values[131]), values)
    for ratio in (0.5, 0.25, 0.3):
        build.case("QUANTIZE", [source], build.tensor([256], dtype, 0.3 / ratio, values[120]))
    build.check()


def test_quantize_to_and_from_int32():
    build = Cases(7)
    narrow = build.fed(build.tensor([65536], I16, 0.25, 3), every_value(I16))
    wide = build.fed(build.tensor([8, 256], I32, 1e-7), pairs(build, I32)[0, :8])
    for scale in (0.25, 0.013, 0.7):
        build.case("QUANTIZE", [narrow], build.tensor([65536], I32, scale))
        for dtype in (I8, I16):
            build.case("QUANTIZE", [wide], build.tensor([8, 256], dtype, scale, -5))
    build.check()


@pytest.mark.parametrize(("dtype", "target"), [(I8, I8), (I8, U8), (U8, I8), (I8, I16), (I16, I8)])
def test_max_pool_then_quantize(dtype, target):
    build = ModelBuilder(8)
    assert_exact(build.finish(build.quantize(build.pool("MAX_POOL_2D", build.input([1, 8, 8, 16], dtype)), target)))
