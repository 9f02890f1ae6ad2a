"""Programs that try where results go, where inputs come from, and which command comes next."""

import numpy as np

from ....hardware.arithmetic import Array
from ....hardware.geometry import Shape, Window
from ....hardware.operations import Element
from ....hardware.systems import ARENA_REGION
from ....hardware.u85.commands import (
    Branch,
    Dma,
    DmaSide,
    Indices,
    Label,
    Operation,
    ResizeAxis,
    Reversal,
    Rounding,
    Scaling,
    Transposition,
)
from ..answers import stored
from ..builder import SHAPE, rotated
from .builder import U85Builder, copy, kernel

_FRACTION_BITS = 16
"""A resize and an arg-max give their results this far to the left."""
_TURNS = 3
_ROWS = (2, 9, 7)
"""The planes, rows and bytes that a transfer moves. No row is aligned."""


def transposed_copy(transposition: Transposition, element: Element, build: U85Builder) -> Array:
    values = build.values(SHAPE, element)
    expected = values.transpose(transposition.axes)
    made = copy(build.input(values, element), build.output(expected.shape, element))
    build.add(made._replace(shape=SHAPE, transposition=transposition))
    return stored(expected, element)


def transposed_sum(transposition: Transposition, build: U85Builder) -> Array:
    first = build.small()
    second = build.small()
    expected = (first + second).transpose(transposition.axes)
    operands = [build.input(values) for values in (first, second)]
    made = kernel(Operation.ADD, operands[0], build.output(expected.shape), operands[1])
    build.add(made._replace(shape=SHAPE, transposition=transposition))
    return stored(expected)


def reversed_copy(reversal: Reversal, build: U85Builder) -> Array:
    values = build.values(SHAPE)
    build.add(copy(build.input(values), build.output(SHAPE))._replace(reversal=reversal))
    return stored(np.flip(values, Transposition.HWC.index(reversal)))


def two_tiles(build: U85Builder) -> Array:
    first = build.small()
    second = build.small()
    first_buffer = rotated(build.input(np.roll(first, 2, 0)), 2)
    second_buffer = rotated(build.input(np.roll(second, 3, 0)), 3)
    build.add(kernel(Operation.ADD, first_buffer, rotated(build.output(SHAPE), 1), second_buffer))
    return stored(np.roll(first + second, 1, 0))


def long_axis(shape: Shape, build: U85Builder) -> Array:
    values = build.values(shape)
    build.add(copy(build.input(values), build.output(shape)))
    return stored(values)


def _resize(build: U85Builder, operation: Operation, values: Array, axis: ResizeAxis, shape: Shape, shift: int) -> None:
    made = kernel(operation, build.input(values), build.output(shape))
    build.add(made._replace(resize=(axis, axis), scale=Scaling(1, _FRACTION_BITS + shift, Rounding.SYMMETRIC)))


def resize_nearest(build: U85Builder) -> Array:
    """By 3/2."""
    values = build.values((4, 6, SHAPE[2]))
    expected = values.repeat(3, 0).repeat(3, 1)[::2, ::2]
    _resize(build, Operation.NEAREST, values, ResizeAxis(6, 4, -3), expected.shape, shift=0)
    return stored(expected)


def resize_bilinear(build: U85Builder) -> Array:
    """By 2, with half-pixel centres, so the taps weigh 1 and 3."""
    values = build.values((3, 5, SHAPE[2]))
    doubled = np.pad(values.repeat(2, 0).repeat(2, 1), ((1, 1), (1, 1), (0, 0)), "edge")
    rows = doubled[:-2] + 2 * doubled[1:-1] + doubled[2:]
    sums = rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]
    _resize(build, Operation.BILINEAR, values, ResizeAxis(4, 2, -1), sums.shape, shift=4)
    return stored(np.sign(sums) * (np.abs(sums) + 8 >> 4))


def arg_max(build: U85Builder) -> Array:
    """Most maxima occur more than once, and the first counts."""
    height, _, depth = SHAPE
    width = 40
    values = build.random((height, width, depth), -9, 9)
    made = kernel(Operation.ARGMAX_X, build.input(values), build.output((height, 1, depth), Element.I32))
    build.add(made._replace(window=Window((1, width)), scale=Scaling(1, _FRACTION_BITS, Rounding.FLOOR)))
    return stored(values.argmax(1), Element.I32)


def indexed_transfer(is_gather: bool, build: U85Builder) -> Array:
    planes, rows, length = _ROWS
    values = build.values(_ROWS)
    order = build.random((planes, rows, 1), 0, 999).argsort(1)
    source = build.input(values)
    indices = Indices(ARENA_REGION, build.input(order, Element.I32).base, rows - 1)
    result = build.output(_ROWS)
    reading = DmaSide(ARENA_REGION, source.base, source.strides[:2], indexed=is_gather)
    writing = DmaSide(ARENA_REGION, result.base, result.strides[:2], indexed=not is_gather)
    build.add(Dma(reading, writing, length, (planes, rows), indices))
    return stored(np.take_along_axis(values, order if is_gather else order.argsort(1), 1))


def unaligned_transfer(build: U85Builder) -> Array:
    """Two transfers swap the unequal parts of a tensor."""
    values = build.values(_ROWS)
    source = build.input(values)
    result = build.output(_ROWS)
    moved = _ROWS[2]
    rest = values.size - moved
    for start, destination, length in ((0, moved, rest), (rest, 0, moved)):
        reading = DmaSide(ARENA_REGION, source.base + start)
        build.add(Dma(reading, DmaSide(ARENA_REGION, result.base + destination), length))
    return stored(np.roll(values, moved))


def branches(build: U85Builder) -> Array:
    """A loop adds 1 in each turn, and a jump then leaves out a kernel."""
    values = build.small()
    source = build.input(values)
    counter = build.input(np.full((1, 1, 1), _TURNS))
    result = build.output(SHAPE)
    build.add(
        copy(source, result),
        Label(0),
        kernel(Operation.ADD, result, result, 1),
        kernel(Operation.SUB, counter, counter, 1),
        Branch(0, conditional=True),
        Branch(1),
        copy(source, result),
        Label(1),
    )
    return stored(values + _TURNS)
