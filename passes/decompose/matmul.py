"""`npu.matmul` on a chip that lacks it. The first operand is BxMxK, and the second BxKxN."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.constraints import constraint, outside
from ...dialects.lowering_limits import MAX_PRODUCT_DEPTH
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.compound import I48, MatMulOp, is_wide_tensor
from ...dialects.npu.ops import PoolKind, RequantizeOp
from ...dialects.npu.strided import Strided
from ...dialects.tensors import Dims, element_of, shape_of, size_of
from ...hardware.geometry import OUTPUT_GROUP, ceil_div
from ...hardware.operations import Element, Function, OperandScales, Scale
from ...hardware.output import FITTING, PLAIN, Output
from ..chip import Chip
from ..composites import wide
from ..composites.integers import converted
from ..composites.matmul import SWAPPED, joined_bytes, with_dense_rows
from ..composites.wide import HALF_BITS, Wide
from ..growth import expect_kernels, repeating
from ..rewriting import Pattern, only_producer
from .decomposition import Decomposition
from .multipliers import MAX_UNSIGNED_BYTE_DEPTH, Factor, Multiplier, product_by_bytes

_MAX_BYTE_DEPTH = 511
"""The longest K for which the sums of products of 16 bits and 8 stay within 32 bits."""
_FEWEST_TILE_PRODUCTS = 1 << 9
_MOST_TILE_PRODUCTS = 1 << 14
"""The products in memory at once are about as many as the operands have elements, within these bounds."""
_SUM_PRODUCTS = 2
"""A sum takes the memory of so many 16-bit products."""
_KERNELS_PER_TILE = 2
"""At the least, a tile is its products and their sums."""
_WIDE_RESULTS = 512
_KERNELS_PER_WIDE_PART = 12
"""At the least, for its products and their long multiplication."""
_UNSIGNED_OFFSET = 128
_BATCH = 0
_COLUMNS = 2
_DEPTH = 3
"""The axes of the products."""


def _tile_shape(shape: Dims, depth: int, depth_last: bool, is_wide: bool) -> tuple[list[int], list[int]]:
    """A tile's extent along each axis of the result, and the order in which its kernels have the products' axes."""
    batch, rows, columns = shape
    products = min(max((rows + columns) * depth * batch, _FEWEST_TILE_PRODUCTS), _MOST_TILE_PRODUCTS)
    # A kernel has two axes besides K. It takes one whole, and as much of the other as fits.
    looped, cut, whole = sorted(range(len(shape)), key=lambda axis: (axis == _COLUMNS and not depth_last, shape[axis]))
    line = shape[whole] * (depth if is_wide else depth + _SUM_PRODUCTS)
    steps = [1] * len(shape)
    if is_wide and line > products // 2:
        steps[whole] = ceil_div(shape[whole], ceil_div(line, products // 2))
    else:
        steps[whole] = shape[whole]
        steps[cut] = max(products // line, 1)
    order = [looped, *sorted((cut, whole)), _DEPTH] if depth_last else [looped, cut, _DEPTH, whole]
    return steps, order


def _tiles(
    build: NpuBuilder, first: SSAValue, second: SSAValue, depth_last: bool, is_wide: bool = False
) -> Iterator[tuple[SSAValue, SSAValue, Strided]]:
    """Pairs of factors that broadcast to a bounded count of products, and where their sums belong.

    The factors' last two axes are K and N, or with `depth_last` their last is K. Wide products have 32 bits.
    """
    batch, rows, depth = shape_of(first)
    _, _, columns = shape_of(second)
    shape = (batch, rows, columns)
    first = build.reshape(with_dense_rows(build, first), (batch, rows, 1, depth))
    if depth_last:
        second = with_dense_rows(build, build.transpose(second, SWAPPED))
    else:
        second = build.transpose(with_dense_rows(build, second), SWAPPED)
    second = build.reshape(second, (batch, 1, columns, depth))
    steps, order = _tile_shape(shape, depth, depth_last, is_wide)
    origins = [range(0, extent, steps[axis]) for axis, extent in enumerate(shape)]
    expect_kernels(_KERNELS_PER_TILE * math.prod(map(len, origins)))
    for starts in product(*origins):
        factors = [first, second]
        place = Strided.dense(shape)
        for axis, start in enumerate(starts):
            count = min(steps[axis], shape[axis] - start)
            factors = [build.slice(v, axis, start, count) if shape_of(v)[axis] > 1 else v for v in factors]
            place = place.sliced(axis, start, count)
        left, right = (build.transpose(factor, order) for factor in factors)
        yield left, right, place


def _matmul_8_bit(
    build: NpuBuilder,
    first: SSAValue,
    second: SSAValue,
    zero_points: tuple[int, int],
    output: Output,
    element: Element,
) -> SSAValue:
    """The product of two i8 activations. A narrow result is finished tile by tile, so it is never held in 32 bits.

    With one zero point subtracted a product fits 16 bits, which halves the traffic. The other is applied to the sums.
    """
    batch, rows, depth = shape_of(first)
    _, _, columns = shape_of(second)
    # Summing along a row is faster than along the channels, unless there are too few channels to fill the lanes.
    depth_last = columns < min(OUTPUT_GROUP, depth)
    first_zero, second_zero = zero_points
    inner = (first_zero, 0) if second_zero == 0 else (0, second_zero)

    @cache
    def excess() -> SSAValue:
        totals = build.reduce(PoolKind.SUM, second, [1], PLAIN, Element.I32, second_zero)
        return build.elementwise(Function.MUL, totals, first_zero, FITTING)

    def finished(sums: SSAValue, place: Strided) -> SSAValue:
        matrix = place.offset // (rows * columns)
        column = place.offset % columns
        if 0 not in zero_points:
            share = build.slice(build.slice(excess(), 0, matrix, place.shape[_BATCH]), 2, column, place.shape[_COLUMNS])
            sums = build.elementwise(Function.SUB, sums, share)
        if output == PLAIN and element is Element.I32:
            return sums
        return build.requantize(sums, output.for_channels(column, column + place.shape[_COLUMNS]), element)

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
    columns = with_dense_rows(build, build.transpose(second, SWAPPED))
    upper = build.requantize(columns, Output(Scale(1, 8)))
    lower = build.elementwise(Function.SUB, columns, upper, operand_scales=OperandScales(0, Scale(), 1 << 8))
    with repeating(2):
        low, middle = (_short_sums(build, first, build.transpose(part, SWAPPED)) for part in (lower, upper))
    return joined_bytes(build, low, middle)


def _matmul_16_bit(build: NpuBuilder, first: SSAValue, second: SSAValue) -> Wide:
    """The product of two i16 activations. In long sums the upper and the lower halves of the products go apart."""
    if shape_of(first)[2] <= _MAX_BYTE_DEPTH:
        return _matmul_by_bytes(build, first, second)
    shape = (*shape_of(first)[:2], shape_of(second)[2])
    lows: list[tuple[SSAValue, Strided]] = []
    highs: list[tuple[SSAValue, Strided]] = []
    for left, right, place in _tiles(build, first, second, depth_last=True):
        whole = build.elementwise(Function.MUL, left, right, element=Element.I32)
        high = build.elementwise(Function.MUL, left, right, Output(Scale(1, HALF_BITS)), Element.I32)
        low = build.elementwise(Function.SUB, whole, build.elementwise(Function.MUL, high, 1 << HALF_BITS))
        for parts, half in ((lows, low), (highs, high)):
            parts.append((build.reshape(build.reduce_sum(half), place.shape), place))
    return Wide(build.assemble(shape, lows), build.assemble(shape, highs))


def _has_short_sums(op: MatMulOp) -> bool:
    """Whether the biased sums of an i16 operand times the other stay within 32 bits."""
    _, depth, columns = shape_of(op.second)
    largest_bias = int(np.abs(op.output.channel_rows(columns)[:, 0]).max())
    return depth * Element.I16.min * element_of(op.second).min + largest_bias <= Element.I32.max


def _wide_product(build: NpuBuilder, first: SSAValue, second: SSAValue, output: Output, element: Element) -> SSAValue:
    """The wide sums take 16 bytes for each result, so only a part of one matrix has them at a time."""
    batch, rows, _ = shape_of(first)
    _, _, columns = shape_of(second)
    biases, multipliers, shifts = output.channel_rows(columns).T
    narrowing = output._replace(channels=Output.pack_channels(0, multipliers, shifts, columns))
    step = rows if rows * columns <= _WIDE_RESULTS else ceil_div(rows, 2)
    starts = range(0, rows, step)
    parts: list[SSAValue] = []
    with repeating(batch * len(starts)):
        expect_kernels(_KERNELS_PER_WIDE_PART)
        for matrix, start in product(range(batch), starts):
            left = build.slice(build.slice(first, 0, matrix, 1), 1, start, min(step, rows - start))
            right = build.slice(second, 0, matrix, 1)
            total = wide.plus(build, _matmul_16_bit(build, left, right), biases)
            parts.append(wide.rescale(build, total, narrowing, element))
    return build.reshape(build.concatenate(parts, 1), (batch, rows, columns))


@constraint(f"A decomposed product sums at most {MAX_PRODUCT_DEPTH} terms.")
def summed_terms(op: MatMulOp) -> str | None:
    return outside("a depth", shape_of(op.first)[-1], 1, MAX_PRODUCT_DEPTH)


@constraint("A decomposed product of 16 bits has zero points of 0.")
def symmetric_factors(op: MatMulOp) -> str | None:
    is_offset = element_of(op.first) is Element.I16 and any(op.zero_points)
    return f"the zero points are {list(op.zero_points)}" if is_offset else None


@constraint(f"If a decomposed product's sums can pass 32 bits, {wide.SCALE_RULE}.")
def wide_scale(op: MatMulOp) -> str | None:
    if element_of(op.first) is not Element.I16 or _has_short_sums(op):
        return None
    return wide.scale_fault(op.output)


class NarrowProduct(Pattern[RequantizeOp]):
    """The rescale of an 8-bit product's sums joins it, so that they are never all held in 32 bits."""

    ROOTS = (RequantizeOp,)

    def rewrite(self, op: RequantizeOp, build: NpuBuilder) -> SSAValue | None:
        sums = only_producer(op.source, MatMulOp)
        if sums is None or sums.output != PLAIN or element_of(sums.first).bits != 8:
            return None
        if element_of(op.source) is not Element.I32 or element_of(op.res).bits == 32:
            return None
        return build.before(sums).matmul(sums.first, sums.second, sums.zero_points, op.output, element_of(op.res))


class DecomposeMatMul(Decomposition[MatMulOp]):
    """The chip's own way with its multipliers, or else broadcast products and their sums, a tile at a time."""

    ROOTS = (MatMulOp,)
    SUPPORT = (summed_terms, symmetric_factors, wide_scale)

    def __init__(self, chip: Chip, multiplier: Multiplier | None) -> None:
        super().__init__(chip)
        self._multiplier = multiplier

    def _by_multiplier(self, op: MatMulOp, build: NpuBuilder, multiplier: Multiplier) -> SSAValue | None:
        """None where elementwise products are faster."""
        first_zero, second_zero = op.zero_points
        first = Factor(op.first, first_zero)
        depth = shape_of(op.first)[2]
        alternative = multiplier.elementwise_cycles(size_of(op.res) * depth)
        if element_of(op.second).bits == 8:
            second = Factor(op.second, second_zero)
            is_faster = multiplier.cycles(op.first, second) < alternative
            fits = element_of(op.first).bits == 8 or _has_short_sums(op)
            if not (is_faster and fits):
                return None
            return multiplier.product(build, first, second, op.output, element_of(op.res))
        if depth > MAX_UNSIGNED_BYTE_DEPTH or not (is_wide_tensor(op.res) or wide.scale_fault(op.output) is None):
            return None
        # Either way there is a product for each byte of the second factor.
        if multiplier.cycles(op.first, Factor(op.second)) >= alternative:
            return None
        return product_by_bytes(build, op, multiplier)

    def decompose(self, op: MatMulOp, build: NpuBuilder) -> SSAValue:
        if self._multiplier and (product := self._by_multiplier(op, build, self._multiplier)):
            return product
        first = op.first
        second = op.second
        if is_wide_tensor(op.res):
            return build.bitcast(wide.as_words(build, _matmul_16_bit(build, first, second)), shape_of(op.res), I48)
        element = element_of(op.res)
        first_zero, second_zero = op.zero_points
        if element_of(first) is Element.U8:
            first = build.requantize(first, element=Element.I8, zero_point=_UNSIGNED_OFFSET)
            second = build.requantize(second, element=Element.I8, zero_point=_UNSIGNED_OFFSET)
            first_zero -= _UNSIGNED_OFFSET
            second_zero -= _UNSIGNED_OFFSET
        if element_of(first) is Element.I8:
            return _matmul_8_bit(build, first, second, (first_zero, second_zero), op.output, element)
        second = converted(build, second, Element.I16)
        if _has_short_sums(op):
            return build.requantize(_short_sums(build, first, second), op.output, element)
        return _wide_product(build, first, second, op.output, element)
