"""Convolutions whose weights are known only when the model runs."""

import math
from collections.abc import Callable
from functools import partial, reduce

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import bytes_of, element_of, shape_of
from ...dialects.tfl import windows as tfl
from ...dialects.tfl.rules import I16, I32
from ...hardware.geometry import ceil_div
from ...hardware.operations import Function, Scale
from ...hardware.output import FITTING, Output
from ..composites import wide
from ..composites.integers import converted
from ..composites.matmul import SWAPPED
from ..growth import expect_kernels
from .lowering import stored, zero_point_of

Product = Callable[[SSAValue], SSAValue]
"""From a matrix with a row for each window, to its results."""
_POSITION_AXES = 3
"""The batch, the rows and the columns of the result."""
_SMALL_BAND_BYTES = 1 << 15
_BIAS_UNIT = 1 << 14
_SHORT_SUM = 496
"""So many products of 16 bits and 8 fit 32 bits. They are also whole bricks of channels."""


def _patches(build: NpuBuilder, op: tfl.ConvolutionOp) -> tuple[SSAValue, Strided]:
    """The padded input, and where it has the rows, the columns and the channels of each result's window."""
    window, size = op.geometry()
    before = (0, *window.pad_before, 0)
    after = (0, *window.pad_after, 0)
    padded = build.pad(stored(build, op.input), before, after, zero_point_of(op.input))
    batch, _, _, depth = shape_of(padded)
    image, row, column, channel = Strided.dense(shape_of(padded)).strides
    down, across = window.stride
    tap_down, tap_across = window.dilation
    strides = (image, down * row, across * column, tap_down * row, tap_across * column, channel)
    return padded, Strided((batch, *size, *window.size, depth), strides)


def _bands(padded: SSAValue, patches: Strided) -> list[Strided]:
    """Runs of results whose windows, once they are copied side by side, take about as much memory as the input."""
    axis = next((axis for axis in range(_POSITION_AXES) if patches.shape[axis] > 1), 0)
    extent = patches.shape[axis]
    count = ceil_div(patches.size * element_of(padded).size, max(bytes_of(padded), _SMALL_BAND_BYTES))
    length = ceil_div(extent, count)
    return [patches.sliced(axis, start, min(length, extent - start)) for start in range(0, extent, length)]


def _product_with_bias(build: NpuBuilder, columns: SSAValue, output: Output) -> Product | None:
    """Of an i16 input. If there is one scale, two more terms add the bias, and the product needs nothing after it."""
    table = output.channel_rows(shape_of(columns)[-1])
    high, low = np.divmod(table[:, 0], _BIAS_UNIT)
    if (table[:, 1:] != table[0, 1:]).any() or np.abs(high).max() > I16.max:
        return None
    digits = build.constant(np.stack([high, low], 1)[None], I16)
    weights = build.concatenate([converted(build, build.transpose(columns, SWAPPED), I16), digits], 2)
    _, multiplier, shift = table[0].tolist()
    scaling = output._replace(scale=Scale(multiplier, shift), channels=None)

    def product(rows: SSAValue) -> SSAValue:
        units = build.broadcast(build.constant(np.array([[[_BIAS_UNIT, 1]]]), I16), (*shape_of(rows)[:2], 2))
        return build.matmul(build.concatenate([rows, units], 2), build.transpose(weights, SWAPPED), output=scaling)

    return product


def _product_in_parts(build: NpuBuilder, columns: SSAValue, output: Output, rows: SSAValue) -> SSAValue:
    """Of an i16 input, whose sums pass 32 bits. They are put together from shorter ones."""
    _, depth, channels = shape_of(columns)
    lows: list[SSAValue] = []
    highs: list[SSAValue] = []
    for start in range(0, depth, _SHORT_SUM):
        count = min(_SHORT_SUM, depth - start)
        sums = build.matmul(build.slice(rows, 2, start, count), build.slice(columns, 1, start, count), element=I32)
        high, low = wide.split(build, sums, wide.HALF_BITS)
        lows.append(low)
        highs.append(high)
    add = partial(build.elementwise, Function.ADD)
    biases, multipliers, shifts = output.channel_rows(channels).T
    total = wide.plus(build, wide.Wide(reduce(add, lows), reduce(add, highs)), biases)
    unbiased = output._replace(channels=Output.pack_channels(0, multipliers, shifts, channels))
    return wide.rescale(build, total, unbiased, I16)


def _product_with(build: NpuBuilder, op: tfl.Conv2DOp, columns: SSAValue, output: Output) -> Product:
    if tfl.largest_variable_sum(op) > I32.max:
        return _product_with_bias(build, columns, output) or partial(_product_in_parts, build, columns, output)
    zero_points = (zero_point_of(op.input), zero_point_of(op.weights))
    return lambda rows: build.matmul(rows, columns, zero_points, output)


def convolution(build: NpuBuilder, op: tfl.Conv2DOp, output: Output) -> SSAValue:
    """For each group of channels, a matrix with a row for each window, times the weights."""
    padded, patches = _patches(build, op)
    weights = build.reshape(stored(build, op.weights), (1, op.channels, -1))
    _, _, _, depth = shape_of(op.weights)
    _, _, terms = shape_of(weights)
    count = op.channels * depth // shape_of(padded)[-1]
    groups: list[SSAValue] = []
    for start in range(0, op.channels, count):
        columns = build.transpose(build.slice(weights, 1, start, count), SWAPPED)
        product = _product_with(build, op, columns, output.for_channels(start, start + count))
        bands = _bands(padded, patches.sliced(len(patches.shape) - 1, start // count * depth, depth))
        expect_kernels(len(bands) * (op.channels // count))
        parts = [product(build.reshape(build.view(padded, band), (1, -1, terms))) for band in bands]
        groups.append(build.concatenate(parts, 1))
    return build.concatenate(groups, 2)


def depthwise(build: NpuBuilder, op: tfl.DepthwiseConv2DOp, output: Output) -> SSAValue:
    """The sum of a product for each tap."""
    padded, patches = _patches(build, op)
    batch, height, width, *window, depth = patches.shape
    image, down, across, tap_down, tap_across, _ = patches.strides
    weights = converted(build, stored(build, op.weights), element_of(padded))
    # An input channel is broadcast along its own run of output channels.
    channels = (depth,) if op.channels == depth else (depth, op.channels // depth)
    weights = build.reshape(weights, (*window, *channels))
    zero_points = (zero_point_of(op.input), zero_point_of(op.weights))
    expect_kernels(2 * math.prod(window))
    total: SSAValue | None = None
    for row, column in np.ndindex(*window):
        tap = Strided((batch, height, width, depth), (image, down, across, 1), row * tap_down + column * tap_across)
        inputs = build.reshape(build.view(padded, tap), (*tap.shape, *[1] * (len(channels) - 1)))
        factors = build.reshape(build.slice(build.slice(weights, 0, row, 1), 1, column, 1), channels)
        term = build.elementwise(Function.MUL, inputs, factors, FITTING, I32, zero_points)
        total = term if total is None else build.elementwise(Function.ADD, total, term, FITTING)
    assert total is not None
    return build.requantize(build.reshape(total, shape_of(op.result)), output, element_of(op.result))
