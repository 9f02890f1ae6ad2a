"""The accelerator's integer arithmetic, on NumPy arrays of int64."""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .operations import Curve, Element, Rounding, Scale

Array = NDArray[Any]
MAX_SHIFT = 63
MAX_WEIGHT = 255


def quantise_scale(factor: float) -> Scale:
    """A positive real factor as a 31-bit multiplier and a right shift, the way TFLite rounds it."""
    multipliers, shifts = quantise_scales(np.array([factor]))
    return Scale(int(multipliers[0]), int(shifts[0]))


def quantise_scales(factors: Array) -> tuple[Array, Array]:
    mantissas, exponents = np.frexp(factors.astype(np.float64))
    multipliers = np.floor(mantissas * 2.0**31 + 0.5).astype(np.int64)
    carried = multipliers == 1 << 31
    multipliers = np.where(carried, 1 << 30, multipliers)
    shifts = 31 - exponents.astype(np.int64) - carried
    vanishes = shifts > 62
    return np.where(vanishes, 0, multipliers), np.where(vanishes, 31, shifts)


def average_scale(taps: int) -> Scale:
    """Division by `taps` that rounds ties away from zero, under natural rounding."""
    extra = (taps - 1).bit_length()
    return Scale(((1 << 31 + extra) + (1 << extra)) // taps, 31 + extra)


def apply_scale(values: Array, multiplier: Array | int, shift: Array | int, rounding: Rounding) -> Array:
    """Multiply exactly, shift right and round. Results beyond 62 bits saturate."""
    multipliers, shifts = np.asarray(multiplier, np.int64), np.asarray(shift, np.int64)
    largest = max(int(values.max(initial=0)), -int(values.min(initial=0)))
    largest *= multiplier if isinstance(multiplier, int) else int(multipliers.max())
    longest = shift if isinstance(shift, int) else int(shifts.max())
    overflows = largest >= 1 << 62 or longest > 62
    if overflows:
        values, multipliers, shifts = (np.atleast_1d(a).astype(object) for a in (values, multipliers, shifts))
    product: Array = values * multipliers
    if rounding is Rounding.TRUNCATE:
        result: Array = np.sign(product) * (np.abs(product) >> shifts)
    else:
        nudge: Array = (1 << shifts) >> 1
        if rounding is Rounding.DOUBLE and longest > 31:
            second = np.where(shifts > 31, 1 << 30, 0)
            nudge = np.where(product >= 0, nudge + second, nudge - second)
        result = (product + nudge) >> shifts
    return np.clip(result, -(1 << 62), 1 << 62).astype(np.int64) if overflows else result


def wrap(values: Array, element: Element) -> Array:
    return values.astype(element.dtype).astype(np.int64)


def count_leading_zeros(values: Array) -> Array:
    return 32 - np.frexp((values & 0xFFFFFFFF).astype(np.float64))[1].astype(np.int64)


def look_up(values: Array, table: Array, index_type: Element) -> Array:
    """Apply 256 entries to 8-bit values, or interpolate 16-bit ones in 512 pairs of base and slope."""
    position = values - index_type.min
    if index_type.bits == 8:
        return table[position].astype(np.int64)
    pairs = table.reshape(512, 2).astype(np.int64)[position >> 7]
    return pairs[..., 0] + ((pairs[..., 1] * (position & 127) + 64) >> 7)


def interpolate(values: Array, table: Array) -> Array:
    """i16 values in 512 pairs of base and slope, with all 7 bits of the fraction kept."""
    position = values - Element.I16.min
    pairs = table.astype(np.int64)[position >> 7]
    return (pairs[..., 0] << 7) + pairs[..., 1] * (position & 127)


@cache
def sigmoid_points() -> Array:
    def exact(position: float) -> float:
        return 65536 / (1 + math.exp(-position / 24))

    def sag(index: int) -> float:
        return (exact(index) + exact(index + 1)) / 2 - exact(index + 0.5)

    return np.array([round(exact(index) - sag(index) / 2) for index in range(255)] + [65535], np.int64)


def apply_curve(values: Array, curve: Curve) -> Array:
    """The built-in functions: the input unit is 1/0x3000 and the output is Q0.15."""
    points = sigmoid_points()
    bits = 8 if curve is Curve.TANH else 9
    index, fraction = np.abs(values) >> bits, np.abs(values) & (1 << bits) - 1
    inside = np.minimum(index, 254)
    level = (points[inside] << bits) + fraction * (points[inside + 1] - points[inside])
    if curve is Curve.TANH:
        level = np.where(index < 255, level, 0xFFFF << 8)
        return np.where(values >= 0, level - (1 << 23) + 128, (1 << 23) - level + 127) >> 8
    level = np.where(index < 255, level, 0x7FFF << 10)
    return np.where(values >= 0, level + 512, (1 << 25) - level + 511) >> 10
