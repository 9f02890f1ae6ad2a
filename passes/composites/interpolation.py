"""Bilinear interpolation that is rounded to the nearest value, with ties away from zero."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import element_of, shape_of
from ...hardware.arithmetic import MAX_WEIGHT
from ...hardware.geometry import Window
from ...hardware.operations import Element, Function, OperandScales, Scale
from ...hardware.output import Output
from .gather import Run
from .resize import Taps, growth_order, weighted_gather
from .wide import split

_MAX_SUM = 1 << 29
_FEW_PHASES = 9
_ELEMENTS_PER_PHASE = 64
"""With fewer, starting the kernels costs more than the 32-bit passes that they save."""
_FEW_PIXELS = 256
"""A kernel on fewer spends longer on fetching weights than a depthwise convolution gains over an addition."""
_LOW_BITS = 8


class _Phase(NamedTuple):
    """Along one axis, evenly spaced outputs that put the same weights on evenly spaced inputs."""

    run: Run
    period: int
    weights: tuple[int, ...]


def _phases(taps: Taps) -> list[_Phase]:
    groups: dict[tuple[int, ...], list[tuple[int, int]]] = {}
    for position, (first, weights) in enumerate(zip(taps.first.tolist(), taps.weights.tolist(), strict=True)):
        key = tuple(weight // math.gcd(*weights) for weight in weights if weight)
        groups.setdefault(key, []).append((position, first))
    phases: list[_Phase] = []
    for weights, members in groups.items():
        start = 0
        while start < len(members):
            stop = start + 1
            period, step = _gap(members, stop) if stop < len(members) else (1, 1)
            while stop < len(members) and _gap(members, stop) == (period, step):
                stop += 1
            phases.append(_Phase(Run(members[start][0], stop - start, members[start][1], step), period, weights))
            start = stop
    return phases


def _gap(members: list[tuple[int, int]], index: int) -> tuple[int, int]:
    return members[index][0] - members[index - 1][0], members[index][1] - members[index - 1][1]


def _reciprocal(denominator: int) -> Scale:
    """Rounding it up sends ties away from zero. It is exact for sums up to 2**29, or 2**28 unless a power of two."""
    shift = 29 + denominator.bit_length()
    return Scale((1 << shift) // denominator + 1, shift)


def _divided(build: NpuBuilder, total: SSAValue, denominator: int, element: Element) -> SSAValue:
    multiplier, shift = _reciprocal(denominator)
    return build.elementwise(Function.MUL, total, multiplier, Output(Scale(1, shift)), element)


def _phase_values(build: NpuBuilder, source: SSAValue, rows: _Phase, columns: _Phase) -> SSAValue:
    element, kernel = element_of(source), np.outer(rows.weights, columns.weights)
    denominator = int(kernel.sum())
    output = Output(_reciprocal(denominator))

    def under(tap: int) -> SSAValue:
        read = source
        for axis, (run, _, weights) in enumerate((rows, columns), 1):
            read = build.slice(read, axis, run.start + tap * (len(weights) - 1), run.length, run.step)
        return read

    if kernel.size == 1:
        return under(0)
    if kernel.size == 2 and (element.bits == 16 or rows.run.length * columns.run.length < _FEW_PIXELS):
        scales = OperandScales(0, Scale(int(kernel.flat[0]), 0), int(kernel.flat[1]))
        return build.elementwise(Function.ADD, under(0), under(1), output, operand_scales=scales)
    strides: list[int] = []
    for axis, (run, _, weights) in enumerate((rows, columns), 1):
        if len(weights) == 1:
            source = build.slice(source, axis, run.start, run.length, run.step)
        else:
            source = build.slice(source, axis, run.start, (run.length - 1) * run.step + 2)
        strides.append(1 if len(weights) == 1 else run.step)
    weights = np.tile(kernel[None, :, :, None], (shape_of(source)[3], 1, 1, 1))
    window = Window(stride=(strides[0], strides[1]))
    if element.bits == 8:
        return build.conv2d(source, weights, window, output, depthwise=True)
    # 40-bit accumulators take only 16-bit multipliers, which are too coarse to tell ties from their neighbours.
    total = build.conv2d(source, weights, window, element=Element.I32, depthwise=True)
    return _divided(build, total, denominator, element)


def _by_axes(build: NpuBuilder, source: SSAValue, rows: Taps, columns: Taps, denominator: int) -> SSAValue:
    element, tables = element_of(source), {1: rows, 2: columns}
    first, second = growth_order(source, len(rows.first), len(columns.first))
    if element.bits == 8:
        source = build.requantize(source, element=Element.I16)
    partial = weighted_gather(build, source, first, tables[first])
    if denominator * max(element.max, -element.min) <= _MAX_SUM:
        return _divided(build, weighted_gather(build, partial, second, tables[second]), denominator, element)
    # The sum would pass 32 bits. Its low bits shrink to one, which says whether any was set, so a tie stays a tie.
    high, low = split(build, partial, _LOW_BITS)
    high = weighted_gather(build, high, second, tables[second]._replace(weights=2 * tables[second].weights))
    low = weighted_gather(build, low, second, tables[second])
    half, shift = 1 << _LOW_BITS - 1, Output(Scale(1, _LOW_BITS))
    for offset in (-half, half - 1):
        high = build.elementwise(Function.ADD, high, build.elementwise(Function.ADD, low, offset, shift))
    return _divided(build, high, denominator >> _LOW_BITS - 1, element)


def interpolate(build: NpuBuilder, source: SSAValue, rows: Taps, columns: Taps) -> SSAValue:
    """The weighted mean of 2x2 taps, all within the source, of which the first has some weight.

    Along an axis all weights have one total, of at most 2**14. For i16 it is a power of two, of at most 2**10.
    """
    batch, _, _, depth = shape_of(source)
    shape = (batch, len(rows.first), len(columns.first), depth)
    row_phases, column_phases = _phases(rows), _phases(columns)
    denominator = int(rows.weights[0].sum()) * int(columns.weights[0].sum())
    largest = [max(max(phase.weights) for phase in phases) for phases in (row_phases, column_phases)]
    count = len(row_phases) * len(column_phases)
    is_regular = count == 1 or batch * count <= _FEW_PHASES or count * _ELEMENTS_PER_PHASE <= math.prod(shape[1:])
    repeats = all(
        len(phases) <= 3 or 2 * len(phases) <= extent
        for phases, extent in zip((row_phases, column_phases), shape[1:3], strict=True)
    )
    if math.prod(largest) > MAX_WEIGHT or not is_regular or not repeats:
        return _by_axes(build, source, rows, columns, denominator)
    parts: list[tuple[SSAValue, Strided]] = []
    for phases in product(row_phases, column_phases):
        place = Strided.dense(shape)
        for axis, (run, period, _) in enumerate(phases, 1):
            place = place.sliced(axis, run.position, run.length, period)
        parts.append((_phase_values(build, source, *phases), place))
    return parts[0][0] if len(parts) == 1 else build.assemble(shape, parts)
