"""Bilinear sums over NHWC images, by tables that say which inputs each row and column reads."""

from itertools import product
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import element_of, shape_of
from ...hardware.arithmetic import MAX_WEIGHT, Array
from ...hardware.geometry import Window
from ...hardware.operations import Element, Function
from ...hardware.output import FITTING, PLAIN, Output
from ..composites.resize import HEIGHT, WIDTH, growth_order
from ..composites.wide import HALF_BITS, Wide, split
from .gather import gather_by_copies

_MAX_PERIOD = 8


class _Period(NamedTuple):
    """After so many outputs the weights repeat, so many inputs further on."""

    outputs: int
    inputs: int


class Taps(NamedTuple):
    """Along one axis, output `i` is `weights[i, 0] * input[first[i]] + weights[i, 1] * input[first[i] + 1]`.

    Positions beyond an edge read the edge.
    """

    first: Array
    weights: Array

    @staticmethod
    def at(positions: Array, unit: int) -> "Taps":
        first, fractions = np.divmod(positions, unit)
        return Taps(first, np.stack((unit - fractions, fractions), 1))

    @property
    def outputs(self) -> int:
        return len(self.first)

    @property
    def unit(self) -> int:
        """The total of each output's weights."""
        return int(self.weights[0].sum())


def _period(taps: Taps) -> _Period | None:
    """None unless the taps soon repeat."""
    for period in range(1, min(_MAX_PERIOD + 1, taps.outputs)):
        steps = taps.first[period:] - taps.first[:-period]
        if (steps == steps[0]).all() and steps[0] > 0 and (taps.weights[period:] == taps.weights[:-period]).all():
            return _Period(period, int(steps[0]))
    return _Period(1, 1) if taps.outputs == 1 else None


def _with_edges(build: NpuBuilder, source: SSAValue, axis: int, taps: Taps) -> SSAValue:
    """The inputs from the first that a tap reads to the last, with the edges repeated."""
    last = taps.first + (taps.weights[:, 1] != 0)
    positions: Array = np.arange(int(taps.first.min()), int(last.max()) + 1)
    return gather_by_copies(build, source, axis, positions.clip(0, shape_of(source)[axis] - 1))


def _by_phases(
    build: NpuBuilder,
    source: SSAValue,
    tables: dict[int, Taps],
    periods: dict[int, _Period],
    output: Output,
    element: Element,
) -> SSAValue:
    """Outputs with the same weights are one depthwise convolution."""
    batch, _, _, depth = shape_of(source)
    shape = (batch, tables[HEIGHT].outputs, tables[WIDTH].outputs, depth)
    window = Window(stride=(periods[HEIGHT].inputs, periods[WIDTH].inputs))
    for axis, taps in tables.items():
        source = _with_edges(build, source, axis, taps)
    parts: list[tuple[SSAValue, Strided]] = []
    for phases in product(range(periods[HEIGHT].outputs), range(periods[WIDTH].outputs)):
        read = source
        place = Strided.dense(shape)
        factors: list[Array] = []
        for (axis, taps), phase in zip(tables.items(), phases, strict=True):
            period = periods[axis]
            count = len(taps.first[phase :: period.outputs])
            size = 2 if taps.weights[phase, 1] else 1
            start = int(taps.first[phase] - taps.first.min())
            read = build.slice(read, axis, start, (count - 1) * period.inputs + size)
            place = place.sliced(axis, phase, count, period.outputs)
            factors.append(taps.weights[phase, :size])
        kernel = np.tile(np.outer(factors[0], factors[1])[None, :, :, None], (depth, 1, 1, 1))
        parts.append((build.conv2d(read, kernel, window, output, element, depthwise=True), place))
    return build.interleave(shape, parts)


def weighted_gather(build: NpuBuilder, source: SSAValue, axis: int, taps: Taps) -> SSAValue:
    """The sums along one axis, in 32 bits."""
    shape = [-1 if index == axis else 1 for index in range(len(shape_of(source)))]

    def term(tap: int) -> SSAValue:
        values = gather_by_copies(build, source, axis, (taps.first + tap).clip(0, shape_of(source)[axis] - 1))
        weights = build.constant(taps.weights[:, tap].reshape(shape), element_of(source))
        return build.elementwise(Function.MUL, values, weights, FITTING, Element.I32)

    first = term(0)
    return build.elementwise(Function.ADD, first, term(1)) if taps.weights[:, 1].any() else first


def weighted_sums(
    build: NpuBuilder, source: SSAValue, rows: Taps, columns: Taps, output: Output, element: Element
) -> SSAValue:
    """The sums over the 2x2 taps, through an output stage. Weights lie in 0..32767, and sums must fit 32 bits."""
    tables = {HEIGHT: rows, WIDTH: columns}
    periods = {axis: period for axis, taps in tables.items() if (period := _period(taps))}
    if len(periods) == len(tables) and rows.weights.max() * columns.weights.max() <= MAX_WEIGHT:
        return _by_phases(build, source, tables, periods, output, element)
    if element_of(source) is not Element.I16:
        source = build.requantize(source, element=Element.I16)
    for axis in growth_order(source, rows.outputs, columns.outputs):
        source = weighted_gather(build, source, axis, tables[axis])
    return source if output == PLAIN and element is Element.I32 else build.requantize(source, output, element)


def wide_weighted_sums(build: NpuBuilder, source: SSAValue, rows: Taps, columns: Taps) -> Wide:
    """The same for an i16 source whose sums pass 32 bits. The units are at most 2**14."""
    high, low = split(build, weighted_gather(build, source, WIDTH, columns), HALF_BITS)
    return Wide(weighted_gather(build, low, HEIGHT, rows), weighted_gather(build, high, HEIGHT, rows))
