"""Programs that try elementwise kernels, tables and chains."""

from collections.abc import Callable

import numpy as np

from ....hardware.arithmetic import Array, apply_curve
from ....hardware.operations import Curve, Element
from ....hardware.u85.commands import Operation, Scaling, Table
from ....hardware.u85.curves import curve_table
from ..answers import convolved, divided, stored
from ..builder import SHAPE
from .builder import U85Builder, copy, dividing, in_buffer, kernel

Answer = Callable[[Array, Array], Array]
_WORDS = (3, 5, 8)
"""The shape of 32-bit tensors, which keeps the file small."""
_CURVE_GAIN = 3
"""It takes 16-bit inputs beyond the end of the table of tanh."""


def _apply(build: U85Builder, operation: Operation, operands: list[Array], elements: tuple[Element, Element]) -> None:
    source, *others = (build.input(values, elements[0]) for values in operands)
    build.add(kernel(operation, source, build.output(source.shape, elements[1]), *others))


def comparison(operation: Operation, holds: Answer, element: Element, build: U85Builder) -> Array:
    first = build.random(_WORDS, element.min + 1, element.max - 1)
    second = build.values(_WORDS, element)
    second[:2] = first[:2] + build.random(first[:2].shape, -1, 1)
    _apply(build, operation, [first, second], (element, Element.I8))
    return stored(np.where(holds(first, second), -1, 0))


def logic(operation: Operation, answer: Answer, build: U85Builder) -> Array:
    first = build.values(SHAPE)
    second = build.values(SHAPE)
    _apply(build, operation, [first, second] if operation.is_binary else [first], (Element.I8, Element.I8))
    return stored(answer(first, second))


def logical_shift(build: U85Builder) -> Array:
    values = build.values(_WORDS, Element.I32)
    amounts = build.random(_WORDS, 0, 31)
    _apply(build, Operation.LSR, [values, amounts], (Element.I32, Element.I32))
    return (values.astype(Element.U32.dtype) >> amounts).astype(Element.I32.dtype)


def division(build: U85Builder) -> Array:
    dividends = build.values(_WORDS, Element.I32)
    divisors = build.values(_WORDS, Element.I32) >> build.random(_WORDS, 0, 28) | 1
    _apply(build, Operation.DIV, [dividends, divisors], (Element.I32, Element.I32))
    return stored((dividends - np.fmod(dividends, divisors)) // divisors, Element.I32)


def both_broadcast(build: U85Builder) -> Array:
    """Neither input has the rows of the result."""
    _, width, depth = SHAPE
    row = build.small((1, width, 1))
    pixel = build.small((1, 1, depth))
    source = build.input(row)
    second = build.input(pixel)
    build.add(kernel(Operation.ADD, source, build.output(SHAPE), second))
    return stored(np.broadcast_to(row + pixel, SHAPE))


def whole_input_scales(build: U85Builder) -> Array:
    first = build.values(SHAPE)
    second = build.values(SHAPE)
    operands = [build.input(values) for values in (first, second)]
    difference = kernel(Operation.SUB, operands[0], build.output(SHAPE), operands[1])
    build.add(difference._replace(ifm_scale=Scaling(3), ifm2_scale=Scaling(5), scale=dividing(3)))
    return stored(divided(3 * first - 5 * second, 3))


def curve(function: Curve, build: U85Builder) -> Array:
    values = build.values(SHAPE, Element.I16) >> build.random(SHAPE, 0, 4)
    scaled = copy(build.input(values, Element.I16), build.output(SHAPE, Element.I16))
    scaled = scaled._replace(scale=Scaling(_CURVE_GAIN))
    build.add(build.with_table(scaled, Table(function.value), curve_table(function)))
    return stored(apply_curve(_CURVE_GAIN * values, function), Element.I16)


def table_after_mul(table: Table, build: U85Builder) -> Array:
    first = build.random(_WORDS, -13, 13)
    second = build.random(_WORDS, -13, 13)
    entries = stored(build.values((1, 1, 256), table.output), table.output).ravel()
    operands = [build.input(values, Element.I32) for values in (first, second)]
    product = kernel(Operation.MUL, operands[0], build.output(_WORDS, table.output), operands[1])
    build.add(build.with_table(product, table, entries.tobytes()))
    return entries[stored(first * second).astype(np.int64) - Element.I8.min]


def chain_after_conv(build: U85Builder) -> Array:
    """A residual block, with a table on the convolution. The chain reads what the kernel before it wrote."""
    values = build.values(SHAPE)
    layer = build.layer((SHAPE[2], 1, 1, SHAPE[2]), shift=9)
    entries = stored(build.small((1, 1, 256))).ravel()
    source = build.input(values)
    result = build.output(SHAPE)
    copied = build.space(SHAPE)
    handed_on = in_buffer(0, SHAPE)
    head = build.with_table(build.convolution(copied, layer, handed_on), Table.I8, entries.tobytes())
    build.add(copy(source, copied), head, kernel(Operation.ADD, handed_on, result, copied))
    return stored(entries[stored(convolved(values, layer)).astype(np.int64) - Element.I8.min] + values)


def chain_of_four(build: U85Builder) -> Array:
    """It has 32-bit values, all three buffers, three inputs from memory, and a chained second input."""
    terms = [build.random(_WORDS, -(1 << 29), 1 << 29) for _ in range(3)]
    sources = [build.input(values, Element.I32) for values in terms]
    total, larger, smaller = (in_buffer(number, _WORDS, Element.I32) for number in range(3))
    limit = 1 << 29
    shift = 5
    build.add(
        kernel(Operation.ADD, sources[0], total, sources[1]),
        kernel(Operation.MAX, sources[2], larger, total),
        kernel(Operation.MIN, larger, smaller, limit),
        kernel(Operation.SHR, smaller, build.output(_WORDS, Element.I32), shift)._replace(scale=dividing(0)),
    )
    return stored(divided(np.clip(terms[0] + terms[1], terms[2], limit), shift), Element.I32)
