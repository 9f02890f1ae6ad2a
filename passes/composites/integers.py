"""Casts, wrapping sums and products, shifts, comparisons and selection. Booleans are i8 values of 0 and 1.

All are exact for every input. None lets a 32-bit ADD or SUB overflow, as the hardware's answer to that is unknown.
"""

from collections.abc import Sequence

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.ops import constant_value
from ...dialects.npu.strided import Strided
from ...dialects.tensors import element_of, shape_of, size_of
from ...hardware.arithmetic import Array
from ...hardware.operations import Element, Function, Scale
from ...hardware.output import FITTING, Output
from ...hardware.packed import Packed
from .ranges import range_of, uniform_value
from .wide import HALF_BITS, floor_shift

I8, I16, I32 = Element.I8, Element.I16, Element.I32
BYTE_VALUES = np.arange(-128, 128)
"""The inputs of an i8 table, in the order of its entries."""
_IS_ZERO = Output(table=Packed.of((BYTE_VALUES == 0).astype(np.int8)))


def converted(build: NpuBuilder, value: SSAValue, element: Element) -> SSAValue:
    """A cast that saturates."""
    return value if element_of(value) is element else build.requantize(value, element=element)


def _piece(build: NpuBuilder, value: SSAValue, element: Element, index: int) -> SSAValue:
    """Of each element, the narrower one at `index`, counted from the low end."""
    shape = shape_of(value)
    count = element_of(value).size // element.size
    pieces = build.bitcast(value, (size_of(value) * count,), element)
    return build.view(pieces, Strided(shape, tuple(count * stride for stride in Strided.dense(shape).strides), index))


def wrapped(build: NpuBuilder, value: SSAValue, element: Element) -> SSAValue:
    """A cast that keeps the low bits."""
    return converted(build, value, element) if range_of(value).fits(element) else _piece(build, value, element, 0)


def in_pieces(build: NpuBuilder, first: SSAValue, second: SSAValue, element: Element) -> tuple[SSAValue, SSAValue]:
    """Two operands of one rank with each element cut into narrower ones, in shapes that still broadcast."""
    count = element_of(first).size // element.size
    if count == 1:
        return first, second
    shapes = [shape_of(value) or (1,) for value in (first, second)]
    if shapes[0][-1] != shapes[1][-1]:
        shapes = [(*shape, 1) for shape in shapes]
    first, second = (
        build.bitcast(value, (*shape[:-1], shape[-1] * count), element)
        for value, shape in zip((first, second), shapes, strict=True)
    )
    return first, second


def joint_shape(first: SSAValue, second: SSAValue) -> tuple[int, ...]:
    return np.broadcast_shapes(shape_of(first), shape_of(second))


def product(build: NpuBuilder, first: SSAValue, second: SSAValue | int, shift: int = 0) -> SSAValue:
    """Of 32-bit values, shifted right with rounding. The result must fit."""
    return build.elementwise(Function.MUL, first, second, Output(Scale(1, shift), fits=True))


def saturated_product(build: NpuBuilder, first: SSAValue, second: SSAValue | int, shift: int = 0) -> SSAValue:
    """The same for a result that may not fit. Some chips take several kernels for it."""
    return build.elementwise(Function.MUL, first, second, Output(Scale(1, shift)))


def high_half(build: NpuBuilder, value: SSAValue) -> SSAValue:
    """It is rounded, and so goes with a low half that is signed."""
    return build.elementwise(Function.SHR, value, HALF_BITS)


def as_high_half(build: NpuBuilder, value: SSAValue) -> SSAValue:
    """Any bits above the low half are lost."""
    return build.elementwise(Function.SHL, value, HALF_BITS)


def low_half(build: NpuBuilder, value: SSAValue) -> SSAValue:
    return high_half(build, as_high_half(build, value))


def _joined(build: NpuBuilder, high: SSAValue, low: SSAValue, carry: SSAValue) -> SSAValue:
    """What `low` carries joins the high half. That leaves it 16 unsigned bits, so the last sum cannot overflow."""
    apply = build.elementwise
    rest = apply(Function.SUB, low, as_high_half(build, carry))
    return apply(Function.ADD, as_high_half(build, apply(Function.ADD, high, carry)), rest)


def wrapping_sum(build: NpuBuilder, function: Function, first: SSAValue, second: SSAValue) -> SSAValue:
    """The low 32 bits of an ADD or SUB. It goes by halves if it could overflow."""
    apply = build.elementwise
    if range_of(first).magnitude + range_of(second).magnitude <= I32.max:
        return apply(function, first, second)
    high = apply(function, high_half(build, first), high_half(build, second))
    low = apply(function, low_half(build, first), low_half(build, second))
    return _joined(build, high, low, floor_shift(build, low, HALF_BITS))


def wrapping_product(build: NpuBuilder, first: SSAValue, second: SSAValue) -> SSAValue:
    """The low 32 bits of a product. A MUL does not wrap, so it serves alone only if nothing can overflow."""
    apply = build.elementwise
    if range_of(first).times(range_of(second)).fits(I32):
        return apply(Function.MUL, first, second, FITTING, I32)
    for value, factor in ((first, uniform_value(second)), (second, uniform_value(first))):
        if factor is not None and factor > 0 and factor.bit_count() == 1:
            return build.broadcast(apply(Function.SHL, value, factor.bit_length() - 1), joint_shape(first, second))

    # Signed low halves keep the cross terms and the carry within 32 bits.
    first_high = high_half(build, first)
    second_high = high_half(build, second)
    first_low = low_half(build, first)
    second_low = low_half(build, second)
    cross = apply(Function.ADD, product(build, first_high, second_low), product(build, first_low, second_high))
    low = product(build, first_low, second_low)
    carry = high_half(build, apply(Function.SUB, low, 1 << HALF_BITS - 1))
    return _joined(build, cross, low, carry)


def wrapping_total(build: NpuBuilder, parts: Sequence[SSAValue], bias: Array) -> SSAValue:
    """The low 32 bits of the sum of parts, each at least 2^18 from overflowing, and of a bias for each channel."""
    apply = build.elementwise
    high_bias, low_bias = np.divmod(bias, 1 << HALF_BITS)
    low = build.constant(low_bias, I32)
    high = build.constant(high_bias, I32)
    for part in parts:
        total = apply(Function.ADD, part, low)
        carry = floor_shift(build, total, HALF_BITS)
        low = apply(Function.SUB, total, as_high_half(build, carry))
        high = apply(Function.ADD, carry, high)
    return apply(Function.ADD, as_high_half(build, high), low)


# Shifts. Each amount is less than the width of the value, and not negative.


def shift_left(build: NpuBuilder, value: SSAValue, amounts: SSAValue) -> SSAValue:
    element = element_of(value)
    if element is I8 and (amount := uniform_value(amounts)) is not None:
        return build.broadcast(build.look_up(value, BYTE_VALUES << amount), joint_shape(value, amounts))
    shifted = build.elementwise(Function.SHL, converted(build, value, I32), converted(build, amounts, I32))
    return wrapped(build, shifted, element)


def shift_right(build: NpuBuilder, value: SSAValue, amounts: SSAValue, rounds: bool = False) -> SSAValue:
    """Division by a power of two, which floors, or with `rounds` takes the nearest value and ties upward."""
    apply = build.elementwise
    element = element_of(value)
    # The hardware always rounds. Taking half a step off beforehand makes that a floor.
    if element.bits < 32 and (amount := uniform_value(amounts)) is not None:
        shifted = build.requantize(value, Output(Scale(1, amount)), zero_point=0 if rounds else (1 << amount) >> 1)
        return build.broadcast(shifted, joint_shape(value, amounts))
    known = constant_value(amounts)
    value = converted(build, value, I32)
    amounts = converted(build, amounts, I32)
    if not rounds:
        if known is None:
            minus_half = apply(Function.SHR, apply(Function.SHL, -1, amounts), 1)
        else:
            minus_half = build.constant(-((1 << known.astype(np.int64)) >> 1), I32)
        if range_of(value).low + max(range_of(minus_half).low, -(1 << 30)) < I32.min:
            # Within the lowest half step all values have one floor.
            value = apply(Function.MAX, value, apply(Function.SUB, I32.min, minus_half))
        value = apply(Function.ADD, value, minus_half)
    return apply(Function.SHR, value, amounts, element=element)


def shift_right_logically(build: NpuBuilder, value: SSAValue, amounts: SSAValue) -> SSAValue:
    apply = build.elementwise
    element = element_of(value)
    if range_of(value).low >= 0:
        return shift_right(build, value, amounts)
    if element.bits < 32:
        shifted = shift_right(build, build.bitcast(value, shape_of(value), Element.of(element.bits, False)), amounts)
        return build.bitcast(shifted, shape_of(shifted), element)
    # The sign's copies are worth -2^(32 - amount). Shifting -2 makes that without a shift by 32.
    sign = converted(build, apply(Function.MUL, value, 2, Output(clamp=(-2, 0)), I8), I32)
    copies = apply(Function.SHL, sign, apply(Function.SUB, 31, amounts))
    return apply(Function.SUB, shift_right(build, value, amounts), copies)


# Comparisons. A difference that saturates to 8 bits keeps its sign.


def can_subtract(first: SSAValue, second: SSAValue) -> bool:
    return range_of(first).minus(range_of(second)).fits(I32)


def _drawn_near(build: NpuBuilder, value: SSAValue, other: SSAValue) -> SSAValue:
    """`value`, moved to within 1 of `other`. It stays below, equal or above."""
    apply = build.elementwise
    below = apply(Function.SUB, apply(Function.MAX, other, I32.min + 1), 1)
    above = apply(Function.ADD, apply(Function.MIN, other, I32.max - 1), 1)
    return apply(Function.MIN, apply(Function.MAX, value, below), above)


def greater(build: NpuBuilder, first: SSAValue, second: SSAValue, or_equal: bool = False) -> SSAValue:
    is_far = not can_subtract(first, second)
    if is_far:
        # Most of the work is on the operand that stays, so that should be a constant or the smaller one.
        if min((first, second), key=lambda value: (constant_value(value) is None, size_of(value))) is first:
            second = _drawn_near(build, second, first)
        else:
            first = _drawn_near(build, first, second)
    output = Output(zero_point=int(or_equal), clamp=(0, 1), fits=is_far and or_equal)
    return build.elementwise(Function.SUB, first, second, output, I8)


def equal(build: NpuBuilder, first: SSAValue, second: SSAValue) -> SSAValue:
    if can_subtract(first, second):
        return build.elementwise(Function.SUB, first, second, _IS_ZERO, I8)
    # Each half gives a byte of difference, and two such bytes are one i16.
    differences = build.elementwise(Function.SUB, *in_pieces(build, first, second, I16), element=I8)
    return build.requantize(build.bitcast(differences, joint_shape(first, second), I16), _IS_ZERO, I8)


def is_nonzero(build: NpuBuilder, value: SSAValue) -> SSAValue:
    return build.requantize(value, Output(table=Packed.of((BYTE_VALUES != 0).astype(np.int8))), I8)


def select(build: NpuBuilder, condition: SSAValue, if_true: SSAValue, if_false: SSAValue) -> SSAValue:
    """The sum of two products, one of which is 0."""
    apply = build.elementwise
    element = element_of(if_true)
    if element.bits == 8:
        # A zero point of 1 turns the condition into minus its opposite, without a kernel.
        taken = apply(Function.MUL, if_true, condition, element=I16)
        negated = apply(Function.MUL, if_false, condition, element=I16, zero_points=(0, 1))
        return apply(Function.SUB, taken, negated, element=element)
    output = Output(fits=element is I32)
    taken = apply(Function.MUL, if_true, converted(build, condition, element), output)
    other = apply(Function.MUL, if_false, apply(Function.SUB, 1, condition, element=element), output)
    return apply(Function.ADD, taken, other)
