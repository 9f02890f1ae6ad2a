"""Resizing NHWC images by tables that say which inputs each row and column reads."""

from itertools import product
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.ops import PoolKind
from ...dialects.npu.strided import Strided
from ...dialects.tensors import element_of, shape_of
from ...hardware.arithmetic import MAX_WEIGHT, Array
from ...hardware.geometry import Upscale, Window
from ...hardware.operations import Element, Function
from ...hardware.output import Output
from .gather import gather
from .wide import Wide, split

_MAX_PERIOD = 8


def _doubles(indices: Array) -> bool:
    """Whether the indices are a run of `0, 0, 1, 1, ...` that starts at its first or second entry."""
    return len(indices) > 2 and any(((np.arange(len(indices)) + skip) // 2 == indices).all() for skip in (0, 1))


def growth_order(source: SSAValue, rows: int, columns: int) -> tuple[int, int]:
    """The axis that grows least goes first, which keeps the tensor in between small."""
    _, height, width, _ = shape_of(source)
    return (1, 2) if rows * width < columns * height else (2, 1)


def resize_nearest(build: NpuBuilder, source: SSAValue, rows: Array, columns: Array) -> SSAValue:
    """Output `y, x` is input `rows[y], columns[x]`."""
    tables = {1: rows, 2: columns}
    if element_of(source).bits < 32 and _doubles(rows) and _doubles(columns):
        source = build.pool(PoolKind.SUM, source, Window(upscale=Upscale.NEAREST))
        for axis, indices in tables.items():
            source = build.slice(source, axis, int(indices[1]), len(indices))
        return source
    for axis in growth_order(source, len(rows), len(columns)):
        source = gather(build, source, axis, tables[axis])
    return source


class Taps(NamedTuple):
    """Along one axis, output `i` is `weights[i, 0] * input[first[i]] + weights[i, 1] * input[first[i] + 1]`.

    Positions beyond an edge read the edge.
    """

    first: Array
    weights: Array

    def period(self) -> tuple[int, int] | None:
        """After how many outputs the taps repeat, and how many inputs further on; if they soon do."""
        for period in range(1, min(_MAX_PERIOD + 1, len(self.first))):
            steps = self.first[period:] - self.first[:-period]
            if (steps == steps[0]).all() and steps[0] > 0 and (self.weights[period:] == self.weights[:-period]).all():
                return period, int(steps[0])
        return (1, 1) if len(self.first) == 1 else None


def _by_phases(
    build: NpuBuilder,
    source: SSAValue,
    taps: tuple[Taps, Taps],
    periods: list[tuple[int, int]],
    output: Output,
    element: Element,
) -> SSAValue:
    """Outputs with the same weights are one depthwise convolution of the input, whose edges are repeated."""
    batch, _, _, depth = shape_of(source)
    shape = (batch, len(taps[0].first), len(taps[1].first), depth)
    origins = [int(table.first.min()) for table in taps]
    for axis, (first, weights) in enumerate(taps):
        positions: Array = np.arange(origins[axis], int((first + (weights[:, 1] != 0)).max()) + 1)
        source = gather(build, source, 1 + axis, positions.clip(0, shape_of(source)[1 + axis] - 1))
    parts: list[tuple[SSAValue, Strided]] = []
    for phases in product(*(range(period) for period, _ in periods)):
        read, place = source, Strided.dense(shape)
        factors: list[Array] = []
        for axis, (phase, (period, step), (first, weights)) in enumerate(zip(phases, periods, taps, strict=True)):
            count, size = len(first[phase::period]), 1 + int(weights[phase, 1] != 0)
            read = build.slice(read, 1 + axis, int(first[phase]) - origins[axis], (count - 1) * step + size)
            place = place.sliced(1 + axis, phase, count, period)
            factors.append(weights[phase, :size])
        kernel = np.tile(np.outer(factors[0], factors[1])[None, :, :, None], (depth, 1, 1, 1))
        window = Window(stride=(periods[0][1], periods[1][1]))
        parts.append((build.conv2d(read, kernel, window, output, element, depthwise=True), place))
    return parts[0][0] if len(parts) == 1 else build.assemble(shape, parts)


def weighted_gather(build: NpuBuilder, source: SSAValue, axis: int, taps: Taps) -> SSAValue:
    shape = [-1 if index == axis else 1 for index in range(4)]
    terms = [
        build.elementwise(
            Function.MUL,
            gather(build, source, axis, (taps.first + tap).clip(0, shape_of(source)[axis] - 1)),
            build.constant(taps.weights[:, tap].reshape(shape), element_of(source)),
            element=Element.I32,
        )
        for tap in (0, 1)
        if tap == 0 or taps.weights[:, tap].any()
    ]
    return terms[0] if len(terms) == 1 else build.elementwise(Function.ADD, terms[0], terms[1])


def resize_weighted(
    build: NpuBuilder, source: SSAValue, rows: Taps, columns: Taps, output: Output, element: Element
) -> SSAValue:
    """The sums over the 2x2 taps, through an output stage. Weights lie in 0..32767, and sums must fit 32 bits."""
    periods = [period for period in (rows.period(), columns.period()) if period]
    if len(periods) == 2 and rows.weights.max() * columns.weights.max() <= MAX_WEIGHT:
        return _by_phases(build, source, (rows, columns), periods, output, element)
    if element_of(source) is not Element.I16:
        source = build.requantize(source, element=Element.I16 if element_of(source).bits == 8 else Element.I32)
    for axis in growth_order(source, len(rows.first), len(columns.first)):
        source = weighted_gather(build, source, axis, rows if axis == 1 else columns)
    return source if output == Output() and element is Element.I32 else build.requantize(source, output, element)


def resize_weighted_wide(build: NpuBuilder, source: SSAValue, rows: Taps, columns: Taps) -> Wide:
    """The same for an i16 source whose sums pass 32 bits. An output's weights along an axis add up to at most 2**14."""
    high, low = split(build, weighted_gather(build, source, 2, columns), 16)
    return Wide(weighted_gather(build, low, 1, rows), weighted_gather(build, high, 1, rows))
