"""Long multiplication in digits of 12 bits: slow, but exact for any scale, and nothing in it nears 32 bits."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...hardware.arithmetic import Array
from ...hardware.geometry import round_up
from ...hardware.operations import Element, Function, Rounding
from ..composites.integers import product

I32 = Element.I32
_DIGIT_BITS = 12
_BASE = 1 << _DIGIT_BITS
_FIRST_ROUNDING_BITS = 31


class Term(NamedTuple):
    """An i32 tensor times a number of any size."""

    value: SSAValue
    factor: int = 1


def clamped(build: NpuBuilder, value: SSAValue, low: int, high: int) -> SSAValue:
    return build.elementwise(Function.MIN, build.elementwise(Function.MAX, value, low), high)


def split_digit(build: NpuBuilder, value: SSAValue) -> list[Term]:
    """The lowest digit, which is signed, and the rest."""
    apply = build.elementwise
    spare = I32.bits - _DIGIT_BITS
    lowest = apply(Function.SHR, apply(Function.SHL, value, spare), spare)
    return [Term(lowest), Term(apply(Function.SHR, value, _DIGIT_BITS), _BASE)]


def _in_digits(build: NpuBuilder, term: Term) -> list[Term]:
    low, rest = split_digit(build, term.value)
    upper = [Term(value, factor * rest.factor) for value, factor in split_digit(build, rest.value)]
    return [Term(value, factor * term.factor) for value, factor in (low, *upper)]


def _digit_of(numbers: Array, position: int) -> Array:
    """It has the sign of its number."""
    return (np.sign(numbers) * (np.abs(numbers) >> position & _BASE - 1)).astype(np.int64)


def _appended(build: NpuBuilder, upper: SSAValue, digit: SSAValue) -> SSAValue:
    """`upper` followed by one more unsigned digit, saturated."""
    apply = build.elementwise
    kept = clamped(build, upper, I32.min >> _DIGIT_BITS, I32.max >> _DIGIT_BITS)
    excess = clamped(build, apply(Function.SUB, upper, kept), -1, 1)
    digit = clamped(build, apply(Function.ADD, digit, product(build, excess, _BASE)), 0, _BASE - 1)
    return apply(Function.ADD, product(build, kept, _BASE), digit)


def _floored_sum(
    build: NpuBuilder, products: Sequence[tuple[SSAValue, Array]], constant: Array, shift: int
) -> SSAValue:
    """The sum of a constant and of digits times numbers, shifted right by whole digits, and saturated."""
    apply = build.elementwise
    largest = max(int(np.abs(numbers).max()) for numbers in (constant, *(numbers for _, numbers in products)))
    carries: list[SSAValue] = []
    kept: list[SSAValue] = []
    for position in range(0, max(largest.bit_length(), shift, 1), _DIGIT_BITS):
        column = carries[-1:]
        for value, numbers in products:
            digit = _digit_of(numbers, position)
            # The first column has every term, and so the whole shape.
            if digit.any() or not position:
                column.append(product(build, value, build.constant(digit, I32)))
        if (digit := _digit_of(constant, position)).any():
            column.append(build.constant(digit, I32))
        total = reduce(lambda first, second: apply(Function.ADD, first, second), column)
        carries.append(apply(Function.SHR, apply(Function.SUB, total, _BASE // 2), _DIGIT_BITS))
        if position >= shift:
            kept.append(apply(Function.SUB, total, product(build, carries[-1], _BASE)))
    return reduce(lambda upper, digit: _appended(build, upper, digit), reversed(kept), carries[-1])


def long_rescale(
    build: NpuBuilder, terms: Sequence[Term], bias: Array, multipliers: Array, shifts: Array, rounding: Rounding
) -> SSAValue:
    """The sum of the terms and a bias, scaled as an output stage does, and saturated to i32. The arrays broadcast."""
    bias, multipliers, shifts = (numbers.astype(object) for numbers in (bias, multipliers, shifts))
    digits = [digit for term in terms for digit in _in_digits(build, term)]
    common_shift = round_up(int(shifts.max()), _DIGIT_BITS)
    gains: Array = 1 << common_shift - shifts
    products = [(value, factor * multipliers * gains) for value, factor in digits]
    nudge: Array = (1 << shifts) >> 1
    if rounding is Rounding.DOUBLE and shifts.max() > _FIRST_ROUNDING_BITS:
        total = _floored_sum(build, [(value, np.array([factor], object)) for value, factor in digits], bias, 0)
        second = np.where(shifts > _FIRST_ROUNDING_BITS, 1 << _FIRST_ROUNDING_BITS - 1, 0).astype(object)
        # The second nudge changes its sign with the total.
        nudge = nudge + second
        products.append((clamped(build, total, -1, 0), 2 * second * gains))
    return _floored_sum(build, products, (bias * multipliers + nudge) * gains, common_shift)
