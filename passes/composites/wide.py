"""Integers of up to 48 bits, held in two 32-bit tensors."""

from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.constraints import outside
from ...dialects.lowering_limits import MAX_LOW as MAX_LOW
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import shape_of
from ...hardware.arithmetic import Array
from ...hardware.operations import Element, Function, Rounding, Scale
from ...hardware.output import FITTING, PLAIN, Output

HALF_BITS = 16
_MULTIPLIER_BITS = 15
SCALE_RULE = f"it has multipliers of {_MULTIPLIER_BITS} bits, natural rounding, and no curve or table"


class Wide(NamedTuple):
    """The value `low + high * 2**16`."""

    low: SSAValue
    high: SSAValue | None = None
    is_full: bool = False
    """Whether `high` may be as low as 32 bits go, which no sum of products is."""


def floor_shift(build: NpuBuilder, value: SSAValue, shift: int) -> SSAValue:
    """The hardware's shifts round to nearest, so half a step is taken off first."""
    return build.elementwise(Function.SUB, value, 1 << shift - 1, Output(Scale(1, shift), fits=True))


def split(build: NpuBuilder, value: SSAValue, shift: int) -> tuple[SSAValue, SSAValue]:
    """The quotient and the remainder of a division by `2**shift`."""
    quotient = floor_shift(build, value, shift)
    return quotient, build.elementwise(
        Function.SUB, value, build.elementwise(Function.MUL, quotient, 1 << shift, FITTING)
    )


def _plus(build: NpuBuilder, value: SSAValue, constants: Array) -> SSAValue:
    return build.elementwise(Function.ADD, value, build.constant(constants, Element.I32)) if constants.any() else value


def plus(build: NpuBuilder, value: Wide, bias: Array) -> Wide:
    """`bias` is per channel."""
    assert value.high is not None
    return Wide(_plus(build, value.low, bias & 0xFFFF), _plus(build, value.high, bias >> 16))


def as_words(build: NpuBuilder, value: Wide, bias: Array | None = None) -> SSAValue:
    """`value + bias` as little-endian 64-bit words: a tensor of i16 with a last axis of 4. `bias` is per channel."""
    shape = shape_of(value.low)
    bias = np.zeros(1, np.int64) if bias is None else bias
    low = _plus(build, value.low, bias & 0xFFFF)
    high = _plus(build, floor_shift(build, low, 16), bias >> 16)
    if value.high is not None:
        high = build.elementwise(Function.ADD, high, value.high)
    lower, upper = (build.bitcast(part, (*shape, 2), Element.I16) for part in (low, high))
    axis = len(shape)
    sign = build.requantize(build.slice(upper, axis, 1, 1), Output(clamp=(-1, 0)))
    return build.concatenate([build.slice(lower, axis, 0, 1), upper, sign], axis)


def from_words(build: NpuBuilder, words: SSAValue) -> Wide:
    """The reverse of `as_words`."""
    *shape, _ = shape_of(words)

    def word(number: int, element: Element) -> SSAValue:
        column = build.slice(build.bitcast(words, shape_of(words), element), len(shape), number, 1)
        return build.requantize(build.reshape(column, shape), PLAIN, Element.I32)

    top = build.elementwise(Function.MUL, word(2, Element.I16), 1 << HALF_BITS, FITTING)
    return Wide(word(0, Element.U16), build.elementwise(Function.ADD, top, word(1, Element.U16), FITTING), is_full=True)


def _long_product(
    build: NpuBuilder, value: Wide, multipliers: Array, shift: int, output: Output, element: Element
) -> SSAValue:
    """`value * multipliers >> shift`, rounded, through the rest of an output stage. `value.low` has 16 bits."""
    high = value.high
    assert high is not None

    def times(factor: SSAValue, by: Array = multipliers, shift: int = 0, fits: bool = True) -> SSAValue:
        constant = int(by[0]) if (by == by[0]).all() else build.constant(by, Element.I32)
        return build.elementwise(Function.MUL, factor, constant, Output(Scale(1, shift), fits=fits))

    def finish(first: SSAValue, second: SSAValue, shift: int = 0) -> SSAValue:
        return build.elementwise(
            Function.ADD, first, second, output._replace(scale=Scale(1, shift), fits=True), element
        )

    def quotient(dividend: SSAValue, shift: int) -> SSAValue:
        """One that is too high near the lowest value only makes the remainder negative."""
        if value.is_full:
            dividend = build.elementwise(Function.MAX, dividend, Element.I32.min + (1 << shift - 1))
        return floor_shift(build, dividend, shift)

    def product_plus(factor: SSAValue, by: Array, rest: SSAValue) -> SSAValue:
        if element.bits == 32:
            # The product alone may pass 32 bits where the total does not, so it is added in halves.
            half = quotient(factor, 1)
            rest = build.elementwise(Function.ADD, times(half, by), rest)
            factor = build.elementwise(Function.SUB, factor, half)
        return finish(times(factor, by, fits=element.bits == 32), rest)

    if shift <= 16:
        return product_plus(high, multipliers << 16 - shift, times(value.low, shift=shift))
    bits = min(shift - 16, 16)
    top = quotient(high, bits)
    middle = build.elementwise(Function.SUB, high, build.elementwise(Function.MUL, top, 1 << bits, FITTING))
    carry = floor_shift(build, times(value.low), 16)
    if shift <= 32:
        rest = build.elementwise(Function.ADD, times(middle), carry, Output(Scale(1, bits), fits=True))
        return product_plus(top, multipliers, rest)
    rest = floor_shift(build, build.elementwise(Function.ADD, times(middle), carry), 16)
    return finish(times(top), rest, shift - 32)


def scale_fault(output: Output) -> str | None:
    """What breaks `SCALE_RULE`, which `rescale` needs."""
    if output.rounding is not Rounding.NATURAL:
        return f"the rounding is {output.rounding}"
    if output.curve is not None or output.table is not None:
        return "the result comes from a curve or a table"
    return outside("a multiplier", int(output.channel_rows(1)[:, 1].max()), 0, (1 << _MULTIPLIER_BITS) - 1)


def rescale(build: NpuBuilder, value: Wide, output: Output, element: Element) -> SSAValue:
    """An output stage with 15-bit multipliers, natural rounding and no bias, by long multiplication."""
    _, multipliers, shifts = output.channel_rows(1).T
    output = output._replace(scale=Scale(), channels=None)
    high, low = split(build, value.low, 16)
    if value.high is not None:
        high = build.elementwise(Function.ADD, high, value.high)
    carried = Wide(low, high, value.is_full)
    distinct = sorted({int(shift) for shift in shifts})
    if len(distinct) == 1:
        return _long_product(build, carried, multipliers, distinct[0], output, element)
    # A kernel has one shift. Each product takes the channels with its own, and gives 0 for the others.
    total, *terms = (
        _long_product(build, carried, multipliers * (shifts == shift), shift, PLAIN, Element.I32) for shift in distinct
    )
    for term in terms[:-1]:
        total = build.elementwise(Function.ADD, total, term)
    return build.elementwise(Function.ADD, total, terms[-1], output, element)
