"""Sums, maxima and minima along an axis, at any width. The axis is left with the extent 1."""

import math
from collections.abc import Sequence
from itertools import groupby

from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.ops import PoolKind
from ...dialects.tensors import element_of, shape_of, size_of
from ...hardware.geometry import MAX_TAPS, SUB_KERNEL, ceil_div
from ...hardware.operations import Element, Function
from ...hardware.output import PLAIN, Output
from ...hardware.systems import BURST_BYTES
from ..optimize.narrowing import widened
from .ranges import Range, range_of

_LONGEST_NARROW_TREE = 4
"""Up to here, halving takes fewer kernels than a pool between two reflections."""
_KERNEL_CYCLES = 200
_BURST_CYCLES = 8
_POOL_LANES = 8
_BYTES_IN_I16 = 128
"""This many 8-bit values, less their zero point, add up within 16 bits."""
_SHORTEST_CHANNEL_SUM = 9


def _around(build: NpuBuilder, value: SSAValue, axis: int) -> SSAValue:
    """As three axes, with the given one in the middle."""
    shape = shape_of(value)
    return build.reshape(value, (math.prod(shape[:axis]), shape[axis], -1))


def _in_runs(build: NpuBuilder, value: SSAValue, axes: Sequence[int]) -> tuple[SSAValue, list[int]]:
    """Merge neighbouring axes that are all reduced or all kept. Gives the reduced ones too."""
    long_axes = [(axis in axes, extent) for axis, extent in enumerate(shape_of(value)) if extent > 1]
    runs = [(key, math.prod(extent for _, extent in run)) for key, run in groupby(long_axes, lambda axis: axis[0])]
    return build.reshape(value, [extent for _, extent in runs]), [axis for axis, run in enumerate(runs) if run[0]]


def _is_image_window(value: SSAValue, axes: Sequence[int]) -> bool:
    """Whether one pool covers the axes, on the tensor as it is and with its lanes in use."""
    shape = shape_of(value)
    is_image = len(shape) == 4 and shape[0] == 1 and shape[3] > 1 and set(axes) <= {1, 2}
    return is_image and math.prod(shape[axis] for axis in axes) <= MAX_TAPS


def _halving(build: NpuBuilder, function: Function, value: SSAValue, axis: int) -> SSAValue:
    """Combine the two halves of the axis until one element is left."""
    shape = shape_of(value)
    value = build.reshape(value, (math.prod(shape[:axis]), shape[axis], -1) if shape[axis + 1 :] else (-1, shape[axis]))
    odd_ones: list[SSAValue] = []
    while (extent := shape_of(value)[1]) > 1:
        # The halves of an odd extent share an element, unless it would count twice.
        half = extent // 2 if function is Function.ADD else (extent + 1) // 2
        if 2 * half < extent:
            odd_ones.append(build.slice(value, 1, half, 1))
        value = build.elementwise(function, build.slice(value, 1, 0, half), build.slice(value, 1, extent - half, half))
    for odd_one in odd_ones:
        value = build.elementwise(function, value, odd_one)
    return build.reshape(value, (*shape[:axis], 1, *shape[axis + 1 :]))


def _halved(build: NpuBuilder, function: Function, value: SSAValue, axis: int) -> SSAValue:
    """One step towards a maximum or minimum. The halves of an odd extent share an element."""
    shape = shape_of(value)
    rows = _around(build, value, axis)
    half = ceil_div(shape[axis], 2)
    inner = shape_of(rows)[2]
    rows = build.reshape(rows, (-1, shape[axis] * inner))
    halves = (build.slice(rows, 1, start * inner, half * inner) for start in (0, shape[axis] - half))
    return build.reshape(
        build.elementwise(function, next(halves), next(halves)), (*shape[:axis], half, *shape[axis + 1 :])
    )


def sum_along(build: NpuBuilder, value: SSAValue, axis: int) -> SSAValue:
    """Of 32-bit values whose running sum fits 32 bits."""
    shape = shape_of(value)
    extent = shape[axis]
    inner = math.prod(shape[axis + 1 :])
    if extent == 1:
        return value
    if inner > 1 and extent < MAX_TAPS // 2 and (narrow := widened(value)) and narrow.is_unscaled:
        return build.reduce(PoolKind.SUM, narrow.source, [axis], element=Element.I32, zero_point=narrow.zero_point)
    # Halving needs no transposition. But it adds in another order, so it serves only where no order can overflow.
    if inner > 1 and range_of(value).times(Range(1, extent)).fits(Element.I32):
        return _halving(build, Function.ADD, value, axis)
    if inner > 1:
        value = build.transpose(build.reshape(value, (-1, extent, inner)), (0, 2, 1))
    else:
        value = build.reshape(value, shape[: axis + 1])
    return build.reshape(build.reduce_sum(value), (*shape[:axis], 1, *shape[axis + 1 :]))


def _narrow_sum(build: NpuBuilder, value: SSAValue, output: Output, element: Element, zero_point: int) -> SSAValue:
    """Along the middle one of three axes."""
    outer, extent, inner = shape_of(value)
    if inner == 1 and _SHORTEST_CHANNEL_SUM <= extent <= MAX_TAPS:
        return build.reduce_sum(build.reshape(value, (outer, extent)), output, element, zero_point)
    if extent > MAX_TAPS:
        rest = extent % _BYTES_IN_I16
        groups = [build.reshape(build.slice(value, 1, rest, extent - rest), (outer, _BYTES_IN_I16, -1))]
        groups += [build.slice(value, 1, 0, rest)] if rest else []
        partial = [build.reduce(PoolKind.SUM, group, [1], PLAIN, Element.I16, zero_point) for group in groups]
        value = build.concatenate([build.reshape(sums, (outer, -1, inner)) for sums in partial], 1)
        return _narrow_sum(build, value, output, element, 0)
    return build.reduce(PoolKind.SUM, value, [1], output, element, zero_point)


def scaled_sum(
    build: NpuBuilder,
    value: SSAValue,
    axes: Sequence[int],
    output: Output,
    zero_point: int,
    element: Element | None = None,
) -> SSAValue:
    """Of up to 2^23 8-bit or 2^16 16-bit values, in any shape, and by default in their type."""
    element = element or element_of(value)
    if _is_image_window(value, axes):
        return build.reduce(PoolKind.SUM, value, axes, output, element, zero_point)
    runs, reduced = _in_runs(build, value, axes)
    if not reduced:
        return build.requantize(value, output, element, zero_point)
    if reduced == [0, 2]:
        # One copy brings the two together.
        shape = shape_of(runs)
        runs = build.transpose(build.reshape(runs, (*shape[:2], -1)), (1, 0, 2))
        runs = build.reshape(runs, (shape[1], shape[0] * shape[2], -1))
        reduced = [1]
    if len(reduced) == 1:
        return _narrow_sum(build, _around(build, runs, reduced[0]), output, element, zero_point)
    first = max(reduced, key=lambda axis: shape_of(runs)[axis])
    total = _narrow_sum(build, _around(build, runs, first), PLAIN, Element.I32, zero_point)
    total = build.reshape(total, [1 if axis == first else extent for axis, extent in enumerate(shape_of(runs))])
    for axis in reduced:
        total = _halving(build, Function.ADD, total, axis)
    return build.requantize(total, output, element)


def _pool_cycles(outer: int, taps: int, channels: int, element: Element) -> float:
    """Roughly, for a maximum down to one column: the taps of two rows at a time, or the bursts that fetch them."""
    steps = taps + (max(4 - taps % SUB_KERNEL, 0) if taps % SUB_KERNEL else 0)
    comparing = ceil_div(channels, _POOL_LANES) * ceil_div(outer, 2) * steps * element.size
    bursts = outer * ceil_div(taps, SUB_KERNEL) * ceil_div(min(taps, SUB_KERNEL) * channels * element.size, BURST_BYTES)
    return _KERNEL_CYCLES + max(comparing, bursts * _BURST_CYCLES)


def pooled_along(build: NpuBuilder, kind: PoolKind, value: SSAValue, axis: int) -> SSAValue:
    """A maximum or a minimum.

    With few channels a pool leaves lanes idle. Then a first pool takes a factor of the axis as channels.
    """
    shape = shape_of(value)
    element = element_of(value)
    outer = math.prod(shape[:axis])
    extent = shape[axis]
    inner = math.prod(shape[axis + 1 :])

    def cycles(left: int) -> float:
        first = _pool_cycles(outer, extent // left, left * inner, element)
        return first + (_pool_cycles(outer, left, inner, element) if left > 1 else 0)

    factors = [factor for factor in range(1, math.isqrt(extent) + 1) if extent % factor == 0]
    left = min([*factors, *(extent // factor for factor in factors[1:])], key=cycles) if inner < _POOL_LANES else 1
    if extent // left > MAX_TAPS or (left == 1 and inner == 1 and extent > 32 and cycles(1) > 4 * _KERNEL_CYCLES):
        function = Function.MAX if kind is PoolKind.MAX else Function.MIN
        return pooled_along(build, kind, _halved(build, function, value, axis), axis)
    if left == 1:
        return build.reduce(kind, value, [axis])
    partial = build.reduce(kind, build.reshape(value, (outer, -1, left * inner)), [1])
    return pooled_along(build, kind, build.reshape(partial, (*shape[:axis], left, *shape[axis + 1 :])), axis)


def maximum_along(build: NpuBuilder, value: SSAValue, axis: int) -> SSAValue:
    if element_of(value).bits == 32 or shape_of(value)[axis] == 1:
        return _halving(build, Function.MAX, value, axis)
    return pooled_along(build, PoolKind.MAX, value, axis)


def maximum_over(build: NpuBuilder, value: SSAValue, axes: Sequence[int]) -> SSAValue:
    """Of narrow values, in any shape."""
    if _is_image_window(value, axes):
        return build.reduce(PoolKind.MAX, value, axes)
    value, reduced = _in_runs(build, value, axes)
    for axis in reduced:
        value = build.reduce_along(PoolKind.MAX, value, axis)
    return value


def reflected(build: NpuBuilder, value: SSAValue) -> SSAValue:
    """Reflecting the type's range reverses the order, and cannot saturate."""
    element = element_of(value)
    return build.elementwise(Function.SUB, element.min + element.max, value)


def minimum_along(build: NpuBuilder, value: SSAValue, axis: int) -> SSAValue:
    if element_of(value).bits == 32 or shape_of(value)[axis] <= _LONGEST_NARROW_TREE:
        return _halving(build, Function.MIN, value, axis)
    return reflected(build, maximum_along(build, reflected(build, value), axis))


def minimum_over(build: NpuBuilder, value: SSAValue, axes: Sequence[int]) -> SSAValue:
    """Of narrow values, in any shape."""
    value, reduced = _in_runs(build, value, axes)
    for axis in reduced:
        # While much is left, and in long runs, halving is cheaper than reflecting.
        while shape_of(value)[axis] > 1 and size_of(value) > 2 * _KERNEL_CYCLES:
            if math.prod(shape_of(value)[axis:]) < BURST_BYTES // 2:
                break
            value = _halved(build, Function.MIN, value, axis)
        value = build.reduce_along(PoolKind.MIN, value, axis)
    return value
