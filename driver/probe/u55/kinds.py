"""One program for each kind of command that we emit and Vela was never seen to.

A kind is a function that writes its commands, and returns the right output from NumPy alone. To add one, name it in
`KINDS`, give it a row in docs/probe.md, and say in test/driver/test_probe.py how to recognise its command.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ....hardware.arithmetic import Array
from ....hardware.geometry import Shape
from ....hardware.operations import Element, Function, Rounding, Scale
from ....hardware.systems import ARENA_REGION
from ....hardware.u55 import plain_codes
from ....hardware.u55.commands import Dma, DmaWait
from ..answers import convolved, divided, stored
from ..builder import SHAPE, rotated
from .builder import U55Builder

_LONG_EXTENT = 8300
_HALF = 1 << 30
"""With a shift of 31, this multiplier halves. Only with larger shifts do the two ways of rounding differ."""
_TABLE_FRACTION_BITS = 7
_PRODUCT_PIXELS = 12
_PRODUCT_DEPTH = 32
_PRODUCT_SHIFT = 10
_ZERO_POINT_16 = -12345
_ARITHMETIC = {
    Function.ADD: np.add,
    Function.SUB: np.subtract,
    Function.MUL: np.multiply,
    Function.MIN: np.minimum,
    Function.MAX: np.maximum,
}


def _zero_stride_pool(build: U55Builder) -> Array:
    pixel = build.values((1, 1, SHAPE[2]))
    repeated = build.input(pixel)._replace(shape=SHAPE, strides=(0, 0, 1))
    build.copy(repeated, build.output(SHAPE))
    return stored(np.broadcast_to(pixel, SHAPE))


def _zero_stride_elementwise(build: U55Builder) -> Array:
    height, width, depth = SHAPE
    row = build.small((1, width, depth))
    column = build.small((height, 1, depth))
    rows = build.input(row)._replace(shape=SHAPE, strides=(0, depth, 1))
    columns = build.input(column)._replace(shape=SHAPE, strides=(depth, 0, 1))
    build.elementwise(Function.ADD, rows, columns, build.output(SHAPE))
    return stored(row + column)


def _conv_overlapping_pixels(build: U55Builder) -> Array:
    height, width, depth = SHAPE
    step = 3
    length = (width - 1) * step + depth
    rows = build.values((height, 1, length))
    source = build.input(rows)._replace(shape=SHAPE, strides=(length, step, 1))
    layer = build.layer((8, 2, 1, depth), shift=10)
    expected = convolved(sliding_window_view(rows[:, 0], depth, 1)[:, ::step], layer, Function.CONV)
    build.convolve(Function.CONV, source, layer, build.output(expected.shape))
    return stored(expected)


def _conv_swapped_strides(build: U55Builder) -> Array:
    height, width, depth = SHAPE
    values = build.values(SHAPE)
    source = build.input(values)._replace(shape=(width, height, depth), strides=(depth, width * depth, 1))
    layer = build.layer((8, 2, 3, depth), shift=11)
    expected = convolved(values.swapaxes(0, 1), layer, Function.CONV)
    build.convolve(Function.CONV, source, layer, build.output(expected.shape))
    return stored(expected)


def _shl_swapped(build: U55Builder) -> Array:
    shape = (3, 5, 8)
    amounts = build.random(shape, 0, 20)
    values = build.random((1, 1, shape[2]), -999, 999)
    first = build.input(amounts, Element.I32)
    second = build.input(values, Element.I32)
    build.elementwise(Function.SHL, first, second, build.output(shape, Element.I32), swapped=True)
    return stored(values << amounts, Element.I32)


def _extreme_32_bit(function: Function, build: U55Builder) -> Array:
    shape = (3, 5, 8)
    first = build.values(shape, Element.I32)
    second = build.values(shape, Element.I32)
    # In the first row, only the lowest bits tell the two apart.
    second[0] = first[0] ^ build.random(shape[1:], 1, 255)
    operands = [build.input(values, Element.I32) for values in (first, second)]
    build.elementwise(function, operands[0], operands[1], build.output(shape, Element.I32))
    return stored(_ARITHMETIC[function](first, second), Element.I32)


def _natural_rounding(function: Function, build: U55Builder) -> Array:
    first = build.random(SHAPE, -22, 22)
    second = build.random(SHAPE, -22, 22)
    quarter = Scale(_HALF, 32)
    build.elementwise(
        function,
        build.input(first),
        build.input(second),
        build.output(SHAPE),
        scale=quarter,
        rounding=Rounding.NATURAL,
    )
    return stored(divided(_ARITHMETIC[function](first, second), 2))


def _natural_rounding_32_bit(build: U55Builder) -> Array:
    shape = (3, 5, 8)
    first = build.values(shape, Element.I32)
    second = build.values(shape, Element.I32)
    operands = [build.input(values, Element.I32) for values in (first, second)]
    result = build.output(shape, Element.I32)
    scale = Scale(1, 32)
    build.elementwise(Function.MUL, operands[0], operands[1], result, scale=scale, rounding=Rounding.NATURAL)
    return stored(divided(first * second, scale.shift), Element.I32)


def _two_tiles_elementwise_input(build: U55Builder) -> Array:
    first = build.small()
    second = build.small()
    first_buffer = rotated(build.input(np.roll(first, 2, 0)), 2)
    second_buffer = rotated(build.input(np.roll(second, 3, 0)), 3)
    build.elementwise(Function.ADD, first_buffer, second_buffer, build.output(SHAPE))
    return stored(first + second)


def _two_tiles_elementwise_output(build: U55Builder) -> Array:
    first = build.small()
    second = build.small()
    build.elementwise(Function.ADD, build.input(first), build.input(second), rotated(build.output(SHAPE), 2))
    return stored(np.roll(first + second, 2, 0))


def _two_tiles_depthwise_output(build: U55Builder) -> Array:
    height, width, depth = SHAPE
    values = build.values((height + 2, width + 2, depth))
    layer = build.layer((depth, 3, 3, 1), shift=9)
    build.convolve(Function.DEPTHWISE, build.input(values), layer, rotated(build.output(SHAPE), 2))
    return stored(np.roll(convolved(values, layer, Function.DEPTHWISE), 2, 0))


def _table_after(function: Function, limit: int, build: U55Builder) -> Array:
    first = build.random(SHAPE, -limit, limit)
    second = build.random(SHAPE, -limit, limit)
    table = build.random((256,), Element.I8.min, Element.I8.max)
    build.elementwise(function, build.input(first), build.input(second), build.output(SHAPE), table=table)
    index = np.clip(_ARITHMETIC[function](first, second) - Element.I8.min, 0, 255)
    return stored(table[index])


def _table_32_bit_after_sub(build: U55Builder) -> Array:
    shape = (3, 5, 8)
    first = build.small(shape)
    second = build.small(shape)
    table = build.random((256,), Element.I32.min, Element.I32.max)
    build.elementwise(
        Function.SUB, build.input(first), build.input(second), build.output(shape, Element.I32), table=table
    )
    return stored(table[first - second - Element.I8.min], Element.I32)


def _table_16_bit_after_sub(build: U55Builder) -> Array:
    shape = (3, 5, 20)
    first = build.random(shape, -15000, 15000)
    second = build.random(shape, -15000, 15000)
    bases = build.random((512,), -30000, 30000)
    slopes = build.random((512,), -999, 999)
    operands = [build.input(values, Element.I16) for values in (first, second)]
    table = np.stack([bases, slopes], 1)
    build.elementwise(Function.SUB, operands[0], operands[1], build.output(shape, Element.I16), table=table)
    index, fraction = np.divmod(first - second - Element.I16.min, 1 << _TABLE_FRACTION_BITS)
    return stored(bases[index] + divided(slopes[index] * fraction, _TABLE_FRACTION_BITS), Element.I16)


def _zero_point_16_bit_depthwise(build: U55Builder) -> Array:
    values = build.values(SHAPE)
    source = build.input(values)
    layer = build.layer((SHAPE[2], 2, 2, 1), shift=1)
    expected = convolved(values, layer, Function.DEPTHWISE) + _ZERO_POINT_16
    result = build.output(expected.shape, Element.I16)._replace(zero_point=_ZERO_POINT_16)
    build.convolve(Function.DEPTHWISE, source, layer, result)
    return stored(expected, Element.I16)


def _zero_point_16_bit_sub(build: U55Builder) -> Array:
    shape = (3, 5, 20)
    first = build.random(shape, -15000, 15000)
    second = build.random(shape, -15000, 15000)
    operands = [build.input(values, Element.I16) for values in (first, second)]
    result = build.output(shape, Element.I16)._replace(zero_point=_ZERO_POINT_16)
    build.elementwise(Function.SUB, operands[0], operands[1], result)
    return stored(first - second + _ZERO_POINT_16, Element.I16)


def _dma_wait_1(build: U55Builder) -> Array:
    """Each kernel reads the last bytes of a long transfer, which it would overtake if the wait let it."""
    shape = (64, 4, 16)
    row_shape = (1, *shape[1:])
    values = stored(build.values(shape))
    source = build.constant(values.tobytes())
    result = build.output((2, *row_shape[1:]))
    row_bytes = math.prod(row_shape)
    buffers = [build.space(shape), build.space(shape)]
    build.commands += [Dma(source, buffer.base, ARENA_REGION) for buffer in buffers]
    for number, (buffer, still_running) in enumerate(zip(buffers, (1, 0), strict=True)):
        build.commands.append(DmaWait(still_running))
        last_row = buffer._replace(base=buffer.base + source.length - row_bytes, shape=row_shape)
        build.copy(last_row, result._replace(base=result.base + number * row_bytes, shape=row_shape))
    return values[[-1, -1]]


def _written_weights(build: U55Builder) -> Array:
    """One micro-block of channels for each core, with two terms for each weight."""
    cores = build.accelerator.cores
    channels = build.accelerator.micro_block[2]
    pixels = build.values((1, _PRODUCT_PIXELS, _PRODUCT_DEPTH))
    most = 2 * plain_codes.LARGEST_WEIGHT
    weights = build.random((channels * cores, _PRODUCT_DEPTH), -most, most)
    terms = np.stack(plain_codes.terms_of(weights))
    ordered = terms.reshape(len(terms), channels, cores, -1, plain_codes.GROUP).transpose(2, 0, 3, 1, 4)
    count = ordered[0].size
    blank = plain_codes.header(count) + bytes(count - 1) + plain_codes.trailer(count)
    source = build.input(pixels)
    codes = build.input(ordered.reshape(1, cores, count), Element.U8)
    streams = build.input(np.tile(np.frombuffer(blank, np.uint8), (1, cores, 1)), Element.U8)
    for skipped, place, length in ((0, plain_codes.FIRST_CODE, 1), (1, plain_codes.HEADER_BYTES, count - 1)):
        part = codes._replace(base=codes.base + skipped, shape=(1, cores, length))
        build.copy(part, streams._replace(base=streams.base + place, shape=part.shape))
    repeated = source._replace(shape=(len(terms), *source.shape[1:]), strides=(0, *source.strides[1:]))
    expected = divided(pixels @ weights.T, _PRODUCT_SHIFT)
    build.convolve_by_streams(repeated, streams, _PRODUCT_SHIFT, build.output(expected.shape))
    return stored(expected)


def _long_axis(shape: Shape, build: U55Builder) -> Array:
    values = build.values(shape)
    build.copy(build.input(values), build.output(shape))
    return stored(values)


class Kind(NamedTuple):
    write: Callable[[U55Builder], Array]
    needs_u65: bool = False


KINDS = {
    "zero_stride_pool": Kind(_zero_stride_pool),
    "zero_stride_elementwise": Kind(_zero_stride_elementwise),
    "conv_overlapping_pixels": Kind(_conv_overlapping_pixels),
    "conv_swapped_strides": Kind(_conv_swapped_strides),
    "shl_swapped": Kind(_shl_swapped),
    "min_32_bit": Kind(partial(_extreme_32_bit, Function.MIN)),
    "max_32_bit": Kind(partial(_extreme_32_bit, Function.MAX)),
    "natural_rounding_add": Kind(partial(_natural_rounding, Function.ADD)),
    "natural_rounding_sub": Kind(partial(_natural_rounding, Function.SUB)),
    "natural_rounding_mul": Kind(partial(_natural_rounding, Function.MUL)),
    "natural_rounding_mul_32_bit": Kind(_natural_rounding_32_bit),
    "two_tiles_elementwise_input": Kind(_two_tiles_elementwise_input),
    "two_tiles_elementwise_output": Kind(_two_tiles_elementwise_output),
    "two_tiles_depthwise_output": Kind(_two_tiles_depthwise_output),
    "table_after_mul": Kind(partial(_table_after, Function.MUL, 13)),
    "table_after_sub": Kind(partial(_table_after, Function.SUB, 80)),
    "table_16_bit_after_sub": Kind(_table_16_bit_after_sub),
    "table_32_bit_after_sub": Kind(_table_32_bit_after_sub),
    "zero_point_16_bit_depthwise": Kind(_zero_point_16_bit_depthwise),
    "zero_point_16_bit_sub": Kind(_zero_point_16_bit_sub),
    "written_weights": Kind(_written_weights),
    "dma_wait_1": Kind(_dma_wait_1, needs_u65=True),
    "tall_map": Kind(partial(_long_axis, (_LONG_EXTENT, 1, 1))),
    "wide_map": Kind(partial(_long_axis, (1, _LONG_EXTENT, 1))),
}
