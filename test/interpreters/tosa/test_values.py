"""Values worked out from the specification, and each REQUIRE."""

import numpy as np
import pytest
from xdsl.ir import Block

from xdsl_npu.dialects.tensors import tensor_type
from xdsl_npu.dialects.tosa.ops import OPS
from xdsl_npu.dialects.tosa.types import ShapeType, element_type, numpy_dtype
from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.interpreters.tosa import RequireError, evaluate
from xdsl_npu.interpreters.tosa.operators import KERNELS

MIN, MAX, NAN, INF = -(2**31), 2**31 - 1, np.nan, np.inf


def run(name, result, *operands, shape=None, **attrs):
    """Operands are (type, values). The result has the first one's shape unless `shape` is given."""
    arrays = [np.array(values).astype(numpy_dtype(type)) for type, values in operands]
    types = [
        ShapeType(array.size) if type == "shape" else tensor_type(array.shape, element_type(type))
        for (type, _), array in zip(operands, arrays, strict=True)
    ]
    shape = shape or arrays[0].shape
    op = OPS[name].build(Block(arg_types=types).args, [tensor_type(shape, element_type(result))], **attrs)
    (output,) = evaluate(op, arrays)
    assert (output.dtype, output.shape) == (numpy_dtype(result), shape)
    return output.astype(np.float64).ravel()


def same(actual, expected):
    np.testing.assert_array_equal(actual, np.array(expected, np.float64), strict=True)


def rescale(values, multiplier, shift, source="i32", result="i32", zero_points=(0, 0), **attrs):
    flags = {"per_channel": False, "input_unsigned": False, "output_unsigned": False}
    attrs = {"scale32": True, "rounding_mode": "SINGLE_ROUND"} | flags | attrs
    scale = ("i32" if attrs["scale32"] else "i16", [multiplier]), ("i8", [shift])
    zeros = (source, [zero_points[0]]), (result, [zero_points[1]])
    return run("rescale", result, (source, values), *scale, *zeros, **attrs)


def convolve(name, **attrs):
    one, zero = ("i8", [[[[1]]]]), ("i8", [0])
    return run(name, "i32", one, one, ("i32", [MAX]), zero, zero, stride=(1, 1), acc_type="i32", **attrs)


def scatter(indices):
    return run("scatter", "i8", ("i8", [[[1], [2], [3]]]), ("i32", [indices]), ("i8", [[[8], [9]]]))


def matmul(value, depth):
    operands = ("i8", np.full((1, 1, depth), value)), ("i8", np.full((1, depth, 1), value)), ("i8", [0]), ("i8", [0])
    return run("matmul", "i32", *operands, shape=(1, 1, 1))


def test_every_operator_has_a_kernel_or_belongs_to_the_graph():
    missing = {name for name, op in OPS.items() if op not in KERNELS}
    assert missing == {"custom", "cond_if", "while_loop", "yield", "variable", "variable_read", "variable_write"}


BROKEN = [
    (lambda: run("add", "i32", ("i32", [0, MAX]), ("i32", [1])), r"tosa.add: .* sum = 2147483648, .* = 1 at \[1\]"),
    (lambda: run("sub", "i32", ("i32", [MIN]), ("i32", [1])), "difference = -2147483649"),
    (lambda: run("abs", "i32", ("i32", [MIN])), "magnitude = 2147483648"),
    (lambda: run("negate", "i32", ("i32", [MIN]), ("i32", [0]), ("i32", [0])), "negation = 2147483648"),
    (lambda: run("negate", "i16", ("i16", [1]), ("i16", [3]), ("i16", [0])), "zero_point = 3"),
    (lambda: run("mul", "i32", ("i32", [MAX]), ("i32", [4]), ("i8", [1])), "product = 4294967294"),
    (lambda: run("mul", "i32", ("i32", [1]), ("i32", [1]), ("i8", [64])), r"\[0, 63\], got shift = 64"),
    (lambda: run("mul", "i32", ("i8", [1]), ("i8", [1]), ("i8", [1])), r"\[0, 0\], got shift = 1"),
    (lambda: run("intdiv", "i32", ("i32", [7]), ("i32", [0])), "must not be zero, got input1 = 7"),
    (lambda: run("intdiv", "i32", ("i32", [MIN]), ("i32", [-1])), "quotient = 2147483648"),
    (lambda: run("arithmetic_right_shift", "i8", ("i8", [1]), ("i8", [8]), round=False), r"\[0, 7\]"),
    (lambda: run("logical_left_shift", "i16", ("i16", [1]), ("i16", [-1])), r"\[0, 15\], got shift = -1"),
    (lambda: run("logical_right_shift", "i32", ("i32", [1]), ("i32", [32])), r"\[0, 31\]"),
    (lambda: run("table", "i32", ("i16", [-32768]), ("i16", [-32768] + [0] * 512)), "slope = 32768"),
    (lambda: run("reduce_sum", "i32", ("i32", [MAX, 1, -5]), shape=(1,), axis=0), "partial sum = 2147483648"),
    (lambda: run("gather", "i8", ("i8", [[[1], [2]]]), ("i32", [[0, -1]])), "index = -1"),
    (lambda: scatter([0, 3]), r"\[0, 2\], got index = 3"),
    (lambda: scatter([1, 1]), "must not repeat within a batch, got index = 1"),
    (lambda: rescale([1], -1, 30), "multiplier = -1"),
    (lambda: rescale([1], 1, 1), r"\[2, 62\], got shift = 1"),
    (lambda: rescale([1], 1, 63, scale32=False), "shift = 63"),
    (lambda: rescale([512], 1, 10), "value = 512, shift = 10"),
    (lambda: rescale([2**40], 1, 2, "i48", scale32=False), "scaled value = 274877906944"),
    (lambda: rescale([MAX], 4, 2, result="i8", zero_points=(0, 1), scale32=False), "result = 2147483648"),
    (lambda: rescale([1], 1, 30, "i16", "i8", (5, 0), input_unsigned=True), "0 or 32768"),
    (lambda: convolve("conv2d", pad=(0,) * 4, dilation=(1, 1)), "accumulator = 2147483648"),
    (lambda: convolve("depthwise_conv2d", pad=(0,) * 4, dilation=(1, 1)), "accumulator = 2147483648"),
    (lambda: convolve("transpose_conv2d", out_pad=(0,) * 4), "accumulator = 2147483648"),
    (lambda: matmul(-128, 2**17), "accumulator = 2147483648"),
]


@pytest.mark.parametrize(("action", "message"), BROKEN)
def test_a_broken_require_is_reported_with_its_values(action, message):
    with pytest.raises(RequireError, match=message):
        action()


def test_integer_corners():
    same(run("mul", "i32", ("i32", [MIN, MAX]), ("i32", [MIN]), ("i8", [63])), [1, 0])
    same(run("mul", "i32", ("i32", [MAX]), ("i32", [2]), ("i8", [0])), [-2])
    same(run("intdiv", "i32", ("i32", [-7, 7, -7]), ("i32", [2, -2, -2])), [-3, -3, 3])
    same(run("arithmetic_right_shift", "i8", ("i8", [-3, 3, 127]), ("i8", [1, 0, 7]), round=True), [-1, 3, 1])
    same(run("logical_right_shift", "i8", ("i8", [-1, -1]), ("i8", [0, 1])), [-1, 127])
    same(run("clz", "i32", ("i32", [0, 1, MAX, -1])), [32, 31, 1, 0])
    same(scatter([2, 0]), [9, 2, 8])


def test_rescale_rounding_and_unsigned_types():
    same(rescale([1, -3], 2**30, 32), [0, -1])
    same(rescale([1, -2], 2**30, 32, rounding_mode="DOUBLE_ROUND"), [1, -1])
    same(rescale([1, -2], 2**30, 32, rounding_mode="INEXACT_ROUND"), [0, 0])
    same(rescale([-1, 0], 2**30, 30, "i8", "i8", (-128, 0), input_unsigned=True), [127, -128])
    same(rescale([-300, 0, 300], 2**30, 30, "i16", "i8", (0, -128), output_unsigned=True), [0, -128, -1])


@pytest.mark.parametrize(("mode", "clamped", "largest", "place"), [("PROPAGATE", NAN, NAN, 0), ("IGNORE", -1, -INF, 1)])
def test_nan_modes(mode, clamped, largest, place):
    values = ("f32", [NAN, -INF])
    same(run("clamp", "f32", values, min_val=-1, max_val=1, nan_mode=mode), [clamped, -1])
    same(run("reduce_max", "f32", values, shape=(1,), axis=0, nan_mode=mode), [largest])
    same(run("argmax", "i32", ("f32", [values[1]]), shape=(1,), axis=1, nan_mode=mode), [place])


def test_casts():
    same(run("cast", "i8", ("f32", [0.5, 1.5, -2.5, INF, -1e9])), [0, 2, -2, 127, -128])
    same(run("cast", "i32", ("f32", [3e9, -3e9])), [MAX, MIN])
    same(run("cast", "i8", ("i32", [257, 128])), [1, -128])
    same(run("cast", "f8E4M3FN", ("f32", [17, 19, 448, 1000])), [16, 20, 448, NAN])
    same(run("cast", "f8E5M2", ("f16", [9, 11, 65504])), [8, 12, INF])


@pytest.mark.parametrize("fp8", ["f8E4M3FN", "f8E5M2"])
def test_fp8_arithmetic(fp8):
    zero, image = (fp8, [0]), (fp8, [[[[1.5], [-3]]]])
    same(run("matmul", "f16", (fp8, [[[1.5, 3]]]), (fp8, [[[7], [0.25]]]), zero, zero, shape=(1, 1, 1)), [11.25])
    window = {"shape": (1, 1, 1, 1), "kernel": (1, 2), "pad": (0, 0, 0, 0), "stride": (1, 1)}
    same(run("avg_pool2d", fp8, image, zero, zero, acc_type="f16", **window), [-0.75])
    same(run("max_pool2d", fp8, image, **window), [1.5])
    same(run("pad", fp8, (fp8, [2]), ("shape", [1, 0]), (fp8, [0.5]), shape=(2,)), [0.5, 2])


def resize(source, result, mode):
    """Doubles the width of [8, 16] with half-pixel centres."""
    geometry = ("shape", [2, 2, 4, 2]), ("shape", [0, -1]), ("shape", [0, 1])
    return run("resize", result, (source, [[[[8], [16]]]]), *geometry, shape=(1, 1, 4, 1), mode=mode)


@pytest.mark.parametrize("type", ["i8", "i16", "f16", "bf16", "f32"])
def test_resize(type):
    same(resize(type, type, "NEAREST_NEIGHBOR"), [8, 8, 16, 16])
    wide = {"i8": "i32", "i16": "i48"}.get(type)
    same(resize(type, wide or type, "BILINEAR"), np.array([8, 10, 14, 16]) * (8 if wide else 1))


def test_nearest_resize_rounds_a_half_up_and_a_negative_border_crops():
    geometry = ("shape", [1, 1, 2, 1]), ("shape", [0, 0]), ("shape", [0, -1])
    image = ("i8", [[[[1], [2], [3]]]])
    same(run("resize", "i8", image, *geometry, shape=(1, 1, 4, 1), mode="NEAREST_NEIGHBOR"), [1, 2, 2, 3])


def test_custom_is_refused_by_name():
    with pytest.raises(NpuError, match="custom operator 'blur' of domain 'acme'"):
        run("custom", "i8", ("i8", [1]), operator_name="blur", domain_name="acme", implementation_attrs="")


def test_padding_is_not_multiplied_by_an_infinite_weight():
    zero, window = ("f32", [0]), {"pad": (0, 0, 1, 0), "stride": (1, 1), "dilation": (1, 1), "acc_type": "f32"}
    same(run("conv2d", "f32", ("f32", [[[[2]]]]), ("f32", [[[[INF], [3]]]]), zero, zero, zero, **window), [6])
