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

from ...hardware.arithmetic import Array
from ...hardware.geometry import Shape
from ...hardware.operations import Element, Function, Rounding, Scale
from ...hardware.systems import ARENA_REGION
from ...hardware.u55.commands import Dma, DmaWait
from .builder import Layer, ProbeBuilder, rotated

_SHAPE: Shape = (5, 6, 20)
"""No extent is a multiple of the block's."""
_LONG_EXTENT = 8300
_HALF = 1 << 30
"""With a shift of 31, this multiplier halves. Only with larger shifts do the two ways of rounding differ."""
_TABLE_FRACTION_BITS = 7
_ZERO_POINT_16 = -12345
_ARITHMETIC = {
    Function.ADD: np.add,
    Function.SUB: np.subtract,
    Function.MUL: np.multiply,
    Function.MIN: np.minimum,
    Function.MAX: np.maximum,
}


def _divided(values: Array, shift: int) -> Array:
    """Ties round up, which is natural rounding."""
    return (values + (1 << shift - 1)) >> shift


def _stored(values: Array, element: Element = Element.I8) -> Array:
    return np.clip(values, element.min, element.max).astype(element.dtype)


def _small(build: ProbeBuilder, shape: Shape = _SHAPE) -> Array:
    """The sum or the difference of two fits 8 bits."""
    return build.random(shape, -63, 63)


def _layer(build: ProbeBuilder, shape: tuple[int, int, int, int], shift: int) -> Layer:
    return Layer(build.random(shape, -127, 127), build.random(shape[:1], -999, 999), shift)


def _convolved(values: Array, layer: Layer, function: Function) -> Array:
    _, height, width, _ = layer.weights.shape
    windows = sliding_window_view(sliding_window_view(values, height, 0), width, 1)
    if function is Function.CONV:
        sums = np.tensordot(windows, layer.weights, ((3, 4, 2), (1, 2, 3)))
    else:
        sums = (windows * layer.weights[..., 0]).sum((3, 4))
    return _divided(sums + layer.bias, layer.shift)


def _zero_stride_pool(build: ProbeBuilder) -> Array:
    pixel = build.values((1, 1, _SHAPE[2]))
    repeated = build.input(pixel)._replace(shape=_SHAPE, strides=(0, 0, 1))
    build.copy(repeated, build.output(_SHAPE))
    return _stored(np.broadcast_to(pixel, _SHAPE))


def _zero_stride_elementwise(build: ProbeBuilder) -> Array:
    height, width, depth = _SHAPE
    row = _small(build, (1, width, depth))
    column = _small(build, (height, 1, depth))
    rows = build.input(row)._replace(shape=_SHAPE, strides=(0, depth, 1))
    columns = build.input(column)._replace(shape=_SHAPE, strides=(depth, 0, 1))
    build.elementwise(Function.ADD, rows, columns, build.output(_SHAPE))
    return _stored(row + column)


def _conv_overlapping_pixels(build: ProbeBuilder) -> Array:
    height, width, depth = _SHAPE
    step = 3
    length = (width - 1) * step + depth
    rows = build.values((height, 1, length))
    source = build.input(rows)._replace(shape=_SHAPE, strides=(length, step, 1))
    layer = _layer(build, (8, 2, 1, depth), shift=10)
    expected = _convolved(sliding_window_view(rows[:, 0], depth, 1)[:, ::step], layer, Function.CONV)
    build.convolve(Function.CONV, source, layer, build.output(expected.shape))
    return _stored(expected)


def _conv_swapped_strides(build: ProbeBuilder) -> Array:
    height, width, depth = _SHAPE
    values = build.values(_SHAPE)
    source = build.input(values)._replace(shape=(width, height, depth), strides=(depth, width * depth, 1))
    layer = _layer(build, (8, 2, 3, depth), shift=11)
    expected = _convolved(values.swapaxes(0, 1), layer, Function.CONV)
    build.convolve(Function.CONV, source, layer, build.output(expected.shape))
    return _stored(expected)


def _shl_swapped(build: ProbeBuilder) -> Array:
    shape = (3, 5, 8)
    amounts = build.random(shape, 0, 20)
    values = build.random((1, 1, shape[2]), -999, 999)
    first = build.input(amounts, Element.I32)
    second = build.input(values, Element.I32)
    build.elementwise(Function.SHL, first, second, build.output(shape, Element.I32), swapped=True)
    return _stored(values << amounts, Element.I32)


def _extreme_32_bit(function: Function, build: ProbeBuilder) -> Array:
    shape = (3, 5, 8)
    first = build.values(shape, Element.I32)
    second = build.values(shape, Element.I32)
    # In the first row, only the lowest bits tell the two apart.
    second[0] = first[0] ^ build.random(shape[1:], 1, 255)
    operands = [build.input(values, Element.I32) for values in (first, second)]
    build.elementwise(function, operands[0], operands[1], build.output(shape, Element.I32))
    return _stored(_ARITHMETIC[function](first, second), Element.I32)


def _natural_rounding(function: Function, build: ProbeBuilder) -> Array:
    first = build.random(_SHAPE, -22, 22)
    second = build.random(_SHAPE, -22, 22)
    quarter = Scale(_HALF, 32)
    build.elementwise(
        function,
        build.input(first),
        build.input(second),
        build.output(_SHAPE),
        scale=quarter,
        rounding=Rounding.NATURAL,
    )
    return _stored(_divided(_ARITHMETIC[function](first, second), 2))


def _natural_rounding_32_bit(build: ProbeBuilder) -> Array:
    shape = (3, 5, 8)
    first = build.values(shape, Element.I32)
    second = build.values(shape, Element.I32)
    operands = [build.input(values, Element.I32) for values in (first, second)]
    result = build.output(shape, Element.I32)
    scale = Scale(1, 32)
    build.elementwise(Function.MUL, operands[0], operands[1], result, scale=scale, rounding=Rounding.NATURAL)
    return _stored(_divided(first * second, scale.shift), Element.I32)


def _two_tiles_elementwise_input(build: ProbeBuilder) -> Array:
    first = _small(build)
    second = _small(build)
    first_buffer = rotated(build.input(np.roll(first, 2, 0)), 2)
    second_buffer = rotated(build.input(np.roll(second, 3, 0)), 3)
    build.elementwise(Function.ADD, first_buffer, second_buffer, build.output(_SHAPE))
    return _stored(first + second)


def _two_tiles_elementwise_output(build: ProbeBuilder) -> Array:
    first = _small(build)
    second = _small(build)
    build.elementwise(Function.ADD, build.input(first), build.input(second), rotated(build.output(_SHAPE), 2))
    return _stored(np.roll(first + second, 2, 0))


def _two_tiles_depthwise_output(build: ProbeBuilder) -> Array:
    height, width, depth = _SHAPE
    values = build.values((height + 2, width + 2, depth))
    layer = _layer(build, (depth, 3, 3, 1), shift=9)
    build.convolve(Function.DEPTHWISE, build.input(values), layer, rotated(build.output(_SHAPE), 2))
    return _stored(np.roll(_convolved(values, layer, Function.DEPTHWISE), 2, 0))


def _table_after(function: Function, limit: int, build: ProbeBuilder) -> Array:
    first = build.random(_SHAPE, -limit, limit)
    second = build.random(_SHAPE, -limit, limit)
    table = build.random((256,), Element.I8.min, Element.I8.max)
    build.elementwise(function, build.input(first), build.input(second), build.output(_SHAPE), table=table)
    index = np.clip(_ARITHMETIC[function](first, second) - Element.I8.min, 0, 255)
    return _stored(table[index])


def _table_32_bit_after_sub(build: ProbeBuilder) -> Array:
    shape = (3, 5, 8)
    first = _small(build, shape)
    second = _small(build, shape)
    table = build.random((256,), Element.I32.min, Element.I32.max)
    build.elementwise(
        Function.SUB, build.input(first), build.input(second), build.output(shape, Element.I32), table=table
    )
    return _stored(table[first - second - Element.I8.min], Element.I32)


def _table_16_bit_after_sub(build: ProbeBuilder) -> Array:
    shape = (3, 5, 20)
    first = build.random(shape, -15000, 15000)
    second = build.random(shape, -15000, 15000)
    bases = build.random((512,), -30000, 30000)
    slopes = build.random((512,), -999, 999)
    operands = [build.input(values, Element.I16) for values in (first, second)]
    table = np.stack([bases, slopes], 1)
    build.elementwise(Function.SUB, operands[0], operands[1], build.output(shape, Element.I16), table=table)
    index, fraction = np.divmod(first - second - Element.I16.min, 1 << _TABLE_FRACTION_BITS)
    return _stored(bases[index] + _divided(slopes[index] * fraction, _TABLE_FRACTION_BITS), Element.I16)


def _zero_point_16_bit_depthwise(build: ProbeBuilder) -> Array:
    values = build.values(_SHAPE)
    source = build.input(values)
    layer = _layer(build, (_SHAPE[2], 2, 2, 1), shift=1)
    expected = _convolved(values, layer, Function.DEPTHWISE) + _ZERO_POINT_16
    result = build.output(expected.shape, Element.I16)._replace(zero_point=_ZERO_POINT_16)
    build.convolve(Function.DEPTHWISE, source, layer, result)
    return _stored(expected, Element.I16)


def _zero_point_16_bit_sub(build: ProbeBuilder) -> Array:
    shape = (3, 5, 20)
    first = build.random(shape, -15000, 15000)
    second = build.random(shape, -15000, 15000)
    operands = [build.input(values, Element.I16) for values in (first, second)]
    result = build.output(shape, Element.I16)._replace(zero_point=_ZERO_POINT_16)
    build.elementwise(Function.SUB, operands[0], operands[1], result)
    return _stored(first - second + _ZERO_POINT_16, Element.I16)


def _dma_wait_1(build: ProbeBuilder) -> Array:
    """Each kernel reads the last bytes of a long transfer, which it would overtake if the wait let it."""
    shape = (64, 4, 16)
    row_shape = (1, *shape[1:])
    values = _stored(build.values(shape))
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


def _long_axis(shape: Shape, build: ProbeBuilder) -> Array:
    values = build.values(shape)
    build.copy(build.input(values), build.output(shape))
    return _stored(values)


class Kind(NamedTuple):
    write: Callable[[ProbeBuilder], Array]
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
    "dma_wait_1": Kind(_dma_wait_1, needs_u65=True),
    "tall_map": Kind(partial(_long_axis, (_LONG_EXTENT, 1, 1))),
    "wide_map": Kind(partial(_long_axis, (1, _LONG_EXTENT, 1))),
}
