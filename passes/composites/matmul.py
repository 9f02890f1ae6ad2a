"""Batched matrix products. The first operand is BxMxK, the second BxKxN, and the result BxMxN."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.ops import PoolKind, ViewOp
from ...dialects.npu.strided import Strided
from ...dialects.tensors import element_of, shape_of
from ...hardware.arithmetic import Array
from ...hardware.geometry import OUTPUT_GROUP, ceil_div
from ...hardware.operations import Element, Function, OperandScales, Scale
from ...hardware.output import PLAIN, Output
from ..growth import expect_kernels, repeating
from . import wide
from .wide import Wide

MAX_DEPTH = 32767
"""The longest K for which the sums of two activations' products stay within 32 bits."""
_MAX_BYTE_DEPTH = 511
"""The same for products of 16 bits and 8."""
_TILE_PRODUCTS = (1 << 9, 1 << 14)
"""The products in memory at once are about as many as the operands have elements, within these bounds."""
_KERNELS_PER_TILE = 2
"""At the least, a tile is its products and their sums."""
_WIDE_RESULTS = 512
_KERNELS_PER_WIDE_PART = 12
"""At the least, for its products and their long multiplication."""
_SWAPPED = (0, 2, 1)


def matmul_by_constant(
    build: NpuBuilder, source: SSAValue, weights: Array, output: Output, element: Element, zero_point: int = 0
) -> SSAValue:
    """A 1x1 convolution for each matrix of the second operand, or one for all if they are equal."""
    batch, rows, depth = shape_of(source)
    if (weights == weights[0]).all():
        weights = weights[:1]
    expect_kernels(len(weights))
    images = build.reshape(source, (len(weights), 1, -1, depth))
    parts = [
        build.conv2d(
            build.slice(images, 0, index, 1),
            matrix.T[:, None, None],
            output=output,
            element=element,
            zero_point=zero_point,
        )
        for index, matrix in enumerate(weights)
    ]
    return build.reshape(build.concatenate(parts, 0), (batch, rows, -1))


def _with_dense_rows(build: NpuBuilder, value: SSAValue) -> SSAValue:
    """A transposed operand is copied once, and not for each tile."""
    if not isinstance(value.owner, ViewOp) or value.owner.parameters.strides[-1] == 1:
        return value
    return build.assemble(shape_of(value), [(value, Strided.dense(shape_of(value)))])


def _tiles(
    build: NpuBuilder, first: SSAValue, second: SSAValue, depth_last: bool, is_wide: bool = False
) -> Iterator[tuple[SSAValue, SSAValue, Strided]]:
    """Pairs of factors that broadcast to a bounded count of products, and where their sums belong.

    The factors' last two axes are K and N, or with `depth_last` their last is K. Wide products have 32 bits.
    """
    (batch, rows, depth), columns = shape_of(first), shape_of(second)[2]
    shape = (batch, rows, columns)
    first = build.reshape(_with_dense_rows(build, first), (batch, rows, 1, depth))
    if depth_last:
        second = _with_dense_rows(build, build.transpose(second, _SWAPPED))
    else:
        second = build.transpose(_with_dense_rows(build, second), _SWAPPED)
    second = build.reshape(second, (batch, 1, columns, depth))
    # A kernel has two axes besides K. It takes one whole, and as much of the other as fits.
    looped, cut, whole = sorted(range(3), key=lambda axis: (axis == 2 and not depth_last, shape[axis]))
    products = min(max((rows + columns) * depth * batch, _TILE_PRODUCTS[0]), _TILE_PRODUCTS[1])
    steps = {looped: 1, cut: max(products // (shape[whole] * depth), 1), whole: shape[whole]}
    if is_wide and shape[whole] * depth > products // 2:
        steps[cut], steps[whole] = 1, ceil_div(shape[whole], ceil_div(shape[whole] * depth, products // 2))
    order = [looped, *sorted((cut, whole)), 3] if depth_last else [looped, cut, 3, whole]
    origins = [range(0, extent, steps[axis]) for axis, extent in enumerate(shape)]
    expect_kernels(_KERNELS_PER_TILE * math.prod(map(len, origins)))
    for starts in product(*origins):
        factors, place = [first, second], Strided.dense(shape)
        for axis, start in enumerate(starts):
            count = min(steps[axis], shape[axis] - start)
            factors = [build.slice(v, axis, start, count) if shape_of(v)[axis] > 1 else v for v in factors]
            place = place.sliced(axis, start, count)
        yield build.transpose(factors[0], order), build.transpose(factors[1], order), place


def matmul_8_bit(
    build: NpuBuilder,
    first: SSAValue,
    second: SSAValue,
    zero_points: tuple[int, int],
    output: Output = PLAIN,
    element: Element = Element.I32,
) -> SSAValue:
    """The product of two i8 activations. A narrow result is finished tile by tile, so it is never held in 32 bits.

    With one zero point subtracted a product fits 16 bits, which halves the traffic. The other is applied to the sums.
    """
    (batch, rows, depth), columns = shape_of(first), shape_of(second)[2]
    # Summing along a row is faster than along the channels, unless there are too few channels to fill the lanes.
    depth_last = columns < min(OUTPUT_GROUP, depth)
    inner = (zero_points[0], 0) if zero_points[1] == 0 else (0, zero_points[1])

    @cache
    def excess() -> SSAValue:
        totals = build.reduce(PoolKind.SUM, second, [1], PLAIN, Element.I32, zero_points[1])
        return build.elementwise(Function.MUL, totals, zero_points[0])

    def finished(sums: SSAValue, place: Strided) -> SSAValue:
        matrix, column = place.offset // (rows * columns), place.offset % columns
        if 0 not in zero_points:
            share = build.slice(build.slice(excess(), 0, matrix, place.shape[0]), 2, column, place.shape[2])
            sums = build.elementwise(Function.SUB, sums, share)
        if output == PLAIN and element is Element.I32:
            return sums
        return build.requantize(sums, output.for_channels(column, column + place.shape[2]), element)

    parts: list[tuple[SSAValue, Strided]] = []
    for left, right, place in _tiles(build, first, second, depth_last):
        products = build.elementwise(Function.MUL, left, right, element=Element.I16, zero_points=inner)
        sums = (
            build.reduce_sum(products) if depth_last else build.reduce(PoolKind.SUM, products, [2], PLAIN, Element.I32)
        )
        sums = build.reshape(sums, place.shape)
        parts.append((sums if element is Element.I32 else finished(sums, place), place))
    total = build.assemble((batch, rows, columns), parts)
    return finished(total, Strided.dense(shape_of(total))) if element is Element.I32 else total


def _short_sums(build: NpuBuilder, first: SSAValue, second: SSAValue) -> SSAValue:
    """The product of two i16 activations whose sums fit 32 bits."""
    parts: list[tuple[SSAValue, Strided]] = []
    for left, right, place in _tiles(build, first, second, depth_last=True, is_wide=True):
        sums = build.reduce_sum(build.elementwise(Function.MUL, left, right, element=Element.I32))
        parts.append((build.reshape(sums, place.shape), place))
    return build.assemble((*shape_of(first)[:2], shape_of(second)[2]), parts)


def _matmul_by_bytes(build: NpuBuilder, first: SSAValue, second: SSAValue) -> Wide:
    """Cutting an operand into its bytes is far less work than cutting every product."""
    columns = _with_dense_rows(build, build.transpose(second, _SWAPPED))
    upper = build.requantize(columns, Output(Scale(1, 8)))
    lower = build.elementwise(Function.SUB, columns, upper, operand_scales=OperandScales(0, Scale(), 1 << 8))
    with repeating(2):
        low, middle = (_short_sums(build, first, build.transpose(part, _SWAPPED)) for part in (lower, upper))
    high, rest = wide.split(build, middle, 8)
    return Wide(build.elementwise(Function.ADD, low, build.elementwise(Function.MUL, rest, 1 << 8)), high)


def matmul_16_bit(build: NpuBuilder, first: SSAValue, second: SSAValue) -> Wide:
    """The product of two i16 activations. In long sums the upper and the lower halves of the products go apart."""
    if shape_of(first)[2] <= _MAX_BYTE_DEPTH:
        return _matmul_by_bytes(build, first, second)
    shape = (*shape_of(first)[:2], shape_of(second)[2])
    lows: list[tuple[SSAValue, Strided]] = []
    highs: list[tuple[SSAValue, Strided]] = []
    for left, right, place in _tiles(build, first, second, depth_last=True):
        whole = build.elementwise(Function.MUL, left, right, element=Element.I32)
        high = build.elementwise(Function.MUL, left, right, Output(Scale(1, 16)), Element.I32)
        low = build.elementwise(Function.SUB, whole, build.elementwise(Function.MUL, high, 1 << 16))
        for parts, half in ((lows, low), (highs, high)):
            parts.append((build.reshape(build.reduce_sum(half), place.shape), place))
    return Wide(build.assemble(shape, lows), build.assemble(shape, highs))


def has_short_sums(second: SSAValue, output: Output) -> bool:
    """Whether the biased sums of an i16 operand times this one stay within 32 bits."""
    _, depth, columns = shape_of(second)
    largest_bias = int(np.abs(output.channel_rows(columns)[:, 0]).max())
    return depth * Element.I16.min * element_of(second).min + largest_bias <= Element.I32.max


def scaled_matmul(
    build: NpuBuilder, first: SSAValue, second: SSAValue, zero_points: tuple[int, int], output: Output, element: Element
) -> SSAValue:
    """The product of two activations through an output stage.

    An i16 first operand goes with zero points of 0. If its biased sums can pass 32 bits, all channels have one
    15-bit multiplier and natural rounding.
    """
    columns = shape_of(second)[2]
    if element_of(first) is Element.U8:
        first, second = (build.requantize(value, element=Element.I8, zero_point=128) for value in (first, second))
        zero_points = zero_points[0] - 128, zero_points[1] - 128
    if element_of(first).bits == 8:
        return matmul_8_bit(build, first, second, zero_points, output, element)
    rows = output.channel_rows(columns)
    is_short = has_short_sums(second, output)
    if element_of(second).bits == 8:
        second = build.requantize(second, element=Element.I16)
    if is_short:
        return build.requantize(_short_sums(build, first, second), output, element)
    # The wide sums take 16 bytes for each result, so only a part of one matrix has them at a time.
    batch, height, _ = shape_of(first)
    step = height if height * columns <= _WIDE_RESULTS else ceil_div(height, 2)
    narrowing, parts = output._replace(scale=Scale(*rows[0, 1:].tolist()), channels=None), list[SSAValue]()
    starts = range(0, height, step)
    with repeating(batch * len(starts)):
        expect_kernels(_KERNELS_PER_WIDE_PART)
        for matrix, start in product(range(batch), starts):
            left = build.slice(build.slice(first, 0, matrix, 1), 1, start, min(step, height - start))
            total = wide.plus(build, matmul_16_bit(build, left, build.slice(second, 0, matrix, 1)), rows[:, 0])
            parts.append(wide.rescale(build, total, narrowing, element))
    return build.reshape(build.concatenate(parts, 1), (batch, height, columns))
