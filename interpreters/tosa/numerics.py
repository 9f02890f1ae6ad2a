"""The arithmetic that operators share. Integers are worked on as int64, floats as float64."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...dialects.tosa.attributes import NanMode
from ...dialects.tosa.ops import TosaOp
from ...dialects.tosa.types import dims_of, type_name
from .errors import require, require_within

Array = NDArray[Any]
# Takes the op and its operands; `evaluate` rounds or truncates what it returns to the result types.
Kernel = Callable[..., Array | tuple[Array, ...]]
Kernels = dict[type[TosaOp], Kernel]

_MIN_SHIFT = 2
_MAX_SHIFT = 62
_FIRST_ROUNDING_SHIFT = 31
"""DOUBLE_ROUND rounds here first, if the whole shift is longer."""


def is_integer(array: Array) -> bool:
    return array.dtype.kind in "iub"


def widen(array: Array) -> Array:
    return array.astype(np.int64 if is_integer(array) else np.float64)


def integers(array: Array) -> list[int]:
    return [int(value) for value in array.ravel()]


def scalar(array: Array) -> Array:
    return widen(array).reshape(())


def result_dims(op: TosaOp) -> tuple[int, ...]:
    return tuple(dims_of(op.result))


def result_bits(op: TosaOp) -> int:
    """The width of an integer result."""
    return int(type_name(op.result).lstrip("ui"))


def signed_range(bits: int) -> tuple[int, int]:
    return -(1 << bits - 1), (1 << bits - 1) - 1


def checked(op: TosaOp, name: str, value: Array, bits: int | None = None, /, **context: ArrayLike) -> Array:
    """`value`, which if it is an integer must fit `bits` (by default, the result type)."""
    if is_integer(value):
        require_within(op, name, value, *signed_range(bits or result_bits(op)), **context)
    return value


def saturate(op: TosaOp, value: Array) -> Array:
    return np.clip(value, *signed_range(result_bits(op)))


def zero_point(op: TosaOp, array: Array) -> Array:
    """The verifier checks constant zero points; this covers those that arrive at run time."""
    value = scalar(array)
    if array.dtype != np.int8:
        require(op, value == 0, "only i8 may have a zero point", zero_point=value)
    return value


def maximum_of(nan_mode: NanMode) -> np.ufunc:
    return np.fmax if nan_mode == "IGNORE" else np.maximum


def minimum_of(nan_mode: NanMode) -> np.ufunc:
    return np.fmin if nan_mode == "IGNORE" else np.minimum


def _require_scale(op: TosaOp, multiplier: Array, shift: Array) -> None:
    require(op, multiplier >= 0, "multiplier must not be negative", multiplier=multiplier)
    require_within(op, "shift", shift, _MIN_SHIFT, _MAX_SHIFT)


def apply_scale_32(op: TosaOp, value: Array, multiplier: Array, shift: Array, double_round: bool = False) -> Array:
    _require_scale(op, multiplier, shift)
    half = np.int64(1) << (shift - 1)
    require(op, (-half <= value) & (value < half), "value must fit in `shift` signed bits", value=value, shift=shift)
    product = value * multiplier + half
    if double_round:
        nudge = 1 << _FIRST_ROUNDING_SHIFT - 1
        product = product + np.where(value < 0, -nudge, nudge) * (shift > _FIRST_ROUNDING_SHIFT)
    return product >> shift


def apply_scale_16(op: TosaOp, value: Array, multiplier: Array, shift: Array) -> Array:
    _require_scale(op, multiplier, shift)
    scaled = (value * multiplier + (np.int64(1) << (shift - 1))) >> shift
    return checked(op, "scaled value", scaled, 32, value=value, multiplier=multiplier, shift=shift)
