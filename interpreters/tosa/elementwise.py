"""Unary, binary and ternary elementwise operators, comparisons and activations."""

import math
from collections.abc import Callable

import numpy as np

from ...dialects.tosa import ops as tosa
from .errors import require, require_within
from .numerics import (
    Array,
    Kernel,
    Kernels,
    checked,
    is_integer,
    maximum_of,
    minimum_of,
    result_bits,
    saturate,
    scalar,
    widen,
    zero_point,
)

_MAX_PRODUCT_SHIFT = 63
_TABLE_STEP = 128
"""The i16 inputs from one entry of a table to the next."""


def _plain(function: Callable[..., Array]) -> Kernel:
    def kernel(_: tosa.TosaOp, *operands: Array) -> Array:
        return function(*map(widen, operands))

    return kernel


def _add(op: tosa.TosaOp, a: Array, b: Array) -> Array:
    return checked(op, "sum", widen(a) + widen(b), input1=a, input2=b)


def _sub(op: tosa.TosaOp, a: Array, b: Array) -> Array:
    return checked(op, "difference", widen(a) - widen(b), input1=a, input2=b)


def _mul(op: tosa.TosaOp, a: Array, b: Array, shift: Array) -> Array:
    product = widen(a) * widen(b)
    amount = scalar(shift)
    require_within(op, "shift", amount, 0, _MAX_PRODUCT_SHIFT if a.dtype == np.int32 else 0)
    if amount == 0:
        return product  # an i32 product wraps
    # Two steps, as adding the rounding term first could overflow 64 bits.
    return checked(op, "product", ((product >> (amount - 1)) + 1) >> 1, input1=a, input2=b, shift=amount)


def _intdiv(op: tosa.TosaOp, a: Array, b: Array) -> Array:
    a = widen(a)
    b = widen(b)
    require(op, b != 0, "the divisor must not be zero", input1=a, input2=b)
    return checked(op, "quotient", (a - np.fmod(a, b)) // b, input1=a, input2=b)


def _shift_amount(op: tosa.TosaOp, amount: Array) -> Array:
    require_within(op, "shift", widen(amount), 0, result_bits(op) - 1)
    return widen(amount)


def _arithmetic_right_shift(op: tosa.ArithmeticRightShiftOp, value: Array, amount: Array) -> Array:
    doubled = (2 * widen(value)) >> _shift_amount(op, amount)
    return (doubled + op.round) >> 1


def _logical_left_shift(op: tosa.TosaOp, value: Array, amount: Array) -> Array:
    return widen(value) << _shift_amount(op, amount)


def _logical_right_shift(op: tosa.TosaOp, value: Array, amount: Array) -> Array:
    return (widen(value) % (1 << result_bits(op))) >> _shift_amount(op, amount)


def _maximum(op: tosa.MaximumOp, a: Array, b: Array) -> Array:
    return maximum_of(op.nan_mode)(widen(a), widen(b))


def _minimum(op: tosa.MinimumOp, a: Array, b: Array) -> Array:
    return minimum_of(op.nan_mode)(widen(a), widen(b))


def _clamp(op: tosa.ClampOp, value: Array) -> Array:
    return minimum_of(op.nan_mode)(maximum_of(op.nan_mode)(widen(value), op.min_val), op.max_val)


def _table(op: tosa.TosaOp, value: Array, table: Array) -> Array:
    if value.dtype == np.int8:
        return table[widen(value) - np.iinfo(np.int8).min]
    index, fraction = np.divmod(widen(value) - np.iinfo(np.int16).min, _TABLE_STEP)
    entries = widen(table)
    slope = checked(op, "slope", entries[index + 1] - entries[index], 16, input=value)
    return entries[index] * _TABLE_STEP + slope * fraction


def _abs(op: tosa.TosaOp, value: Array) -> Array:
    return checked(op, "magnitude", np.abs(widen(value)), input=value)


def _negate(op: tosa.TosaOp, value: Array, input_zp: Array, output_zp: Array) -> Array:
    before = zero_point(op, input_zp)
    after = zero_point(op, output_zp)
    if not is_integer(value):
        return -widen(value)
    return saturate(op, checked(op, "negation", before - widen(value), 32, input=value) + after)


def _clz(value: Array) -> Array:
    return 32 - np.frexp(value % (1 << 32))[1]


def _rsqrt(value: Array) -> Array:
    return 1 / np.sqrt(value)


def _sigmoid(value: Array) -> Array:
    return 1 / (1 + np.exp(-value))


def _select(_: tosa.TosaOp, condition: Array, if_true: Array, if_false: Array) -> Array:
    return np.where(condition, if_true, if_false)


KERNELS: Kernels = {
    tosa.AbsOp: _abs,
    tosa.AddOp: _add,
    tosa.ArithmeticRightShiftOp: _arithmetic_right_shift,
    tosa.BitwiseAndOp: _plain(np.bitwise_and),
    tosa.BitwiseNotOp: _plain(np.invert),
    tosa.BitwiseOrOp: _plain(np.bitwise_or),
    tosa.BitwiseXorOp: _plain(np.bitwise_xor),
    tosa.CeilOp: _plain(np.ceil),
    tosa.ClampOp: _clamp,
    tosa.ClzOp: _plain(_clz),
    tosa.CosOp: _plain(np.cos),
    tosa.EqualOp: _plain(np.equal),
    tosa.ErfOp: _plain(np.vectorize(math.erf, otypes=[np.float64])),
    tosa.ExpOp: _plain(np.exp),
    tosa.FloorOp: _plain(np.floor),
    tosa.GreaterOp: _plain(np.greater),
    tosa.GreaterEqualOp: _plain(np.greater_equal),
    tosa.IntDivOp: _intdiv,
    tosa.LogOp: _plain(np.log),
    tosa.LogicalAndOp: _plain(np.logical_and),
    tosa.LogicalLeftShiftOp: _logical_left_shift,
    tosa.LogicalNotOp: _plain(np.logical_not),
    tosa.LogicalOrOp: _plain(np.logical_or),
    tosa.LogicalRightShiftOp: _logical_right_shift,
    tosa.LogicalXorOp: _plain(np.logical_xor),
    tosa.MaximumOp: _maximum,
    tosa.MinimumOp: _minimum,
    tosa.MulOp: _mul,
    tosa.NegateOp: _negate,
    tosa.PowOp: _plain(np.power),
    tosa.ReciprocalOp: _plain(np.reciprocal),
    tosa.RsqrtOp: _plain(_rsqrt),
    tosa.SelectOp: _select,
    tosa.SigmoidOp: _plain(_sigmoid),
    tosa.SinOp: _plain(np.sin),
    tosa.SubOp: _sub,
    tosa.TableOp: _table,
    tosa.TanhOp: _plain(np.tanh),
}
