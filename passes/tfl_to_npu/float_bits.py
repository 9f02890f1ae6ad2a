"""TFLite's QUANTIZE of floats to 8 bits, with integer kernels on their bit patterns.

A 16-bit table's index is a float's sign and exponent, and it interpolates along the mantissa. So it estimates the
result from the top half. The estimate is low by at most a few steps, and each round adds one if the float has reached
the next result's threshold. As an i32, a float's magnitude rises with the float, on either side of 0.
"""

from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...hardware.arithmetic import Array, look_up
from ...hardware.operations import Element, Function, OperandScales, Scale
from ...hardware.output import FITTING, Output
from ...hardware.packed import Packed
from ..tfl.float_tables import rounded_steps

I8, I16, I32 = Element.I8, Element.I16, Element.I32
_HALF_BITS = 16
_HALF_KEY = 1 << _HALF_BITS - 1
_MANTISSA_BITS = 23
_SEGMENTS = 512
_FRACTION_BITS = 5
"""Of an estimate, which counts steps of the result."""
_STEP = 1 << _FRACTION_BITS
_MARGIN = 1.5 / _STEP
"""The three roundings in the table, of its base, its slope and its result."""
_MOST_ROUNDS = 3
"""The floats of one key span less than two steps, and the margins less than one."""
_SATURATED_STEPS = 300
_WHOLE_STEPS = OperandScales(0, Scale(1, 0), _STEP)
_INFINITY = 0x7F800000
_SIGN = 1 << 31


def _floats(bits: Array) -> Array:
    return bits.astype(np.int32).view(np.float32)


def _steps(bits: Array, scale: float) -> Array:
    return rounded_steps(_floats(bits), scale).clip(-_SATURATED_STEPS, _SATURATED_STEPS).astype(np.int64)


def _least_with(steps: Array, scale: float) -> Array:
    """The bits of the least positive float that gives each of these."""
    low = np.zeros_like(steps)
    high = np.full_like(steps, _INFINITY)
    while (low < high).any():
        middle = (low + high) // 2
        is_reached = _steps(middle, scale) >= steps
        high = np.where(is_reached, middle, high)
        low = np.where(is_reached, low, middle + 1)
    return low


def _limits(scale: float, zero_point: int) -> Array:
    """For each i8 result, the largest magnitude of the bits of a float that does not give more."""
    steps = np.arange(I8.min, I8.max + 1) - zero_point
    return np.where(steps >= 0, _least_with(steps + 1, scale) - 1, _SIGN - _least_with(-steps, scale))


def _estimates(scale: float, zero_point: int, rounds: int) -> Array:
    """Pairs of base and slope. A positive float's estimate is from its key's least float, a negative one's greatest."""
    starts = (np.arange(_SEGMENTS) - _SEGMENTS // 2) << _MANTISSA_BITS
    magnitudes = np.minimum(starts % _SIGN, _INFINITY - 1)
    widths = np.minimum(_floats(magnitudes).astype(np.float64) / scale, _SATURATED_STEPS)
    # Keys are rounded, so their floats begin half a key lower.
    least = widths * (1 - _HALF_KEY / (1 << _MANTISSA_BITS))
    is_negative = starts < 0
    bases = np.where(is_negative, _MARGIN - rounds - least, least - _MARGIN) + zero_point
    slopes = np.where(is_negative, -widths, widths)
    return np.rint(np.stack([bases, slopes], 1) * _STEP).astype(np.int64)


class _Tables(NamedTuple):
    estimates: Array
    limits: Array
    rounds: int

    def results(self, bits: Array) -> Array:
        """What the kernels give."""
        keys = np.minimum((bits + _HALF_KEY) >> _HALF_BITS, I16.max)
        results = (look_up(keys, self.estimates, I16) + _STEP // 2) >> _FRACTION_BITS
        for _ in range(self.rounds):
            limits = self.limits[results.clip(I8.min, I8.max) - I8.min]
            results = results + (np.minimum(np.abs(bits), I32.max) > limits)
        return results.clip(I8.min, I8.max)


def _fewest_rounds(scale: float, zero_point: int) -> _Tables:
    """Results change only at the ends of keys and at the limits, so those floats stand for all."""
    limits = _limits(scale, zero_point)
    edges = np.concatenate([np.arange(_HALF_KEY, _INFINITY, 1 << _HALF_BITS), limits, _SIGN - limits])
    positive = np.concatenate([edges - 1, edges, edges + 1, [0, _INFINITY]]).clip(0, _INFINITY)
    samples = np.concatenate([positive, positive - _SIGN])
    expected = (_steps(samples, scale) + zero_point).clip(I8.min, I8.max)
    candidates = (
        _Tables(_estimates(scale, zero_point, rounds), limits, rounds) for rounds in range(1, _MOST_ROUNDS + 1)
    )
    return next(tables for tables in candidates if np.array_equal(tables.results(samples), expected))


def quantise_bits(build: NpuBuilder, bits: SSAValue, scale: float, zero_point: int, element: Element) -> SSAValue:
    offset = element.min - I8.min
    tables = _fewest_rounds(scale, zero_point - offset)
    keys = build.requantize(bits, Output(Scale(1, _HALF_BITS)), I16)
    estimate = build.look_up(keys, tables.estimates)
    # The bits of -0 have no magnitude in 32 bits.
    magnitudes = build.elementwise(Function.ABS, build.elementwise(Function.MAX, bits, -I32.max))
    to_steps = Scale(1, _FRACTION_BITS)
    for _ in range(tables.rounds):
        limits = build.requantize(estimate, Output(to_steps, table=Packed.of(tables.limits.astype(I32.dtype))), I32)
        is_beyond = build.elementwise(Function.SUB, magnitudes, limits, FITTING._replace(clamp=(0, 1)), I16)
        estimate = build.elementwise(Function.ADD, estimate, is_beyond, operand_scales=_WHOLE_STEPS)
    return build.requantize(estimate, Output(to_steps, zero_point=offset), element)
