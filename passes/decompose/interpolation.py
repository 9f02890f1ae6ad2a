"""Bilinear interpolation that is rounded to the nearest value, with ties away from zero."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import Dims, element_of, shape_of
from ...hardware.arithmetic import MAX_WEIGHT
from ...hardware.geometry import Window
from ...hardware.operations import Element, Function, OperandScales, Scale
from ...hardware.output import Output
from ..composites.resize import HEIGHT, WIDTH, growth_order
from ..composites.wide import split
from .gather import Run
from .weighted_sums import Taps, weighted_gather

_SUM_BITS = 29
"""A reciprocal divides sums of this many bits exactly by a power of two, and those of one bit fewer by anything."""
LARGEST_DIVIDEND = 1 << _SUM_BITS - 1
_LARGEST_UNIT = 1 << 14
_LARGEST_BINARY_UNIT = 1 << 10
"""Up to here, units that are powers of two need no bound on the sums."""
_FEW_PHASES_ON_AN_AXIS = 3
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


class _Member(NamedTuple):
    """An output, and the first input that it reads."""

    position: int
    first: int


def _gap(members: list[_Member], index: int) -> tuple[int, int]:
    """How far a member is from the one before, in outputs and in inputs."""
    earlier, later = members[index - 1 : index + 1]
    return later.position - earlier.position, later.first - earlier.first


def _phases(taps: Taps) -> list[_Phase]:
    groups: dict[tuple[int, ...], list[_Member]] = {}
    for position, (first, weights) in enumerate(zip(taps.first.tolist(), taps.weights.tolist(), strict=True)):
        key = tuple(weight // math.gcd(*weights) for weight in weights if weight)
        groups.setdefault(key, []).append(_Member(position, first))
    phases: list[_Phase] = []
    for weights, members in groups.items():
        start = 0
        while start < len(members):
            stop = start + 1
            period, step = _gap(members, stop) if stop < len(members) else (1, 1)
            while stop < len(members) and _gap(members, stop) == (period, step):
                stop += 1
            run = Run(members[start].position, stop - start, members[start].first, step)
            phases.append(_Phase(run, period, weights))
            start = stop
    return phases


def _reciprocal(denominator: int) -> Scale:
    """Rounding it up sends ties away from zero."""
    shift = _SUM_BITS + denominator.bit_length()
    return Scale((1 << shift) // denominator + 1, shift)


def _largest_sum(element: Element, rows: Taps, columns: Taps) -> int:
    return rows.unit * columns.unit * max(element.max, -element.min)


def divided(build: NpuBuilder, total: SSAValue, denominator: int, element: Element) -> SSAValue:
    multiplier, shift = _reciprocal(denominator)
    return build.elementwise(Function.MUL, total, multiplier, Output(Scale(1, shift)), element)


def _phase_values(build: NpuBuilder, source: SSAValue, rows: _Phase, columns: _Phase) -> SSAValue:
    element = element_of(source)
    kernel = np.outer(rows.weights, columns.weights)
    denominator = int(kernel.sum())
    output = Output(_reciprocal(denominator))

    def under(tap: int) -> SSAValue:
        read = source
        for axis, (run, _, weights) in ((HEIGHT, rows), (WIDTH, columns)):
            read = build.slice(read, axis, run.start + tap * (len(weights) - 1), run.length, run.step)
        return read

    if kernel.size == 1:
        return under(0)
    if kernel.size == 2 and (element.bits == 16 or rows.run.length * columns.run.length < _FEW_PIXELS):
        scales = OperandScales(0, Scale(int(kernel.flat[0]), 0), int(kernel.flat[1]))
        return build.elementwise(Function.ADD, under(0), under(1), output, operand_scales=scales)
    strides: list[int] = []
    for axis, (run, _, weights) in ((HEIGHT, rows), (WIDTH, columns)):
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
    return divided(build, total, denominator, element)


def _by_axes(build: NpuBuilder, source: SSAValue, rows: Taps, columns: Taps) -> SSAValue:
    element = element_of(source)
    tables = {HEIGHT: rows, WIDTH: columns}
    denominator = rows.unit * columns.unit
    first, second = growth_order(source, rows.outputs, columns.outputs)
    if element.bits == 8:
        source = build.requantize(source, element=Element.I16)
    partial = weighted_gather(build, source, first, tables[first])
    taps = tables[second]
    if _largest_sum(element, rows, columns) <= 1 << _SUM_BITS:
        return divided(build, weighted_gather(build, partial, second, taps), denominator, element)
    # The sum would pass 32 bits. Its low bits shrink to one, which says whether any was set, so a tie stays a tie.
    high, low = split(build, partial, _LOW_BITS)
    high = weighted_gather(build, high, second, taps._replace(weights=2 * taps.weights))
    low = weighted_gather(build, low, second, taps)
    half = 1 << _LOW_BITS - 1
    for offset in (-half, half - 1):
        rounded = build.elementwise(Function.ADD, low, offset, Output(Scale(1, _LOW_BITS), fits=True))
        high = build.elementwise(Function.ADD, high, rounded)
    return divided(build, high, denominator >> _LOW_BITS - 1, element)


def _suits_phases(shape: Dims, rows: list[_Phase], columns: list[_Phase]) -> bool:
    """Whether a kernel for each pair of phases is possible, and better than going along each axis."""
    batch, height, width, depth = shape
    largest = math.prod(max(max(phase.weights) for phase in phases) for phases in (rows, columns))
    count = len(rows) * len(columns)
    is_regular = count == 1 or batch * count <= _FEW_PHASES or count * _ELEMENTS_PER_PHASE <= height * width * depth
    repeats = all(
        len(phases) <= _FEW_PHASES_ON_AN_AXIS or 2 * len(phases) <= extent
        for phases, extent in ((rows, height), (columns, width))
    )
    has_strides = all(phase.run.step > 0 for phase in (*rows, *columns) if len(phase.weights) > 1)
    return largest <= MAX_WEIGHT and has_strides and is_regular and repeats


def interpolation_fault(element: Element, rows: Taps, columns: Taps) -> str | None:
    """Why `interpolate` would not be exact."""
    units = (rows.unit, columns.unit)
    is_binary = all(unit.bit_count() == 1 and unit <= _LARGEST_BINARY_UNIT for unit in units)
    is_small = max(units) <= _LARGEST_UNIT and _largest_sum(element, rows, columns) <= LARGEST_DIVIDEND
    return None if is_binary or is_small else f"the totals are {rows.unit} and {columns.unit}, on values of {element}"


def interpolate(build: NpuBuilder, source: SSAValue, rows: Taps, columns: Taps) -> SSAValue:
    """The weighted mean of 2x2 taps, all within the source, of which the first has some weight."""
    batch, _, _, depth = shape_of(source)
    shape = (batch, rows.outputs, columns.outputs, depth)
    row_phases = _phases(rows)
    column_phases = _phases(columns)
    if not _suits_phases(shape, row_phases, column_phases):
        return _by_axes(build, source, rows, columns)
    parts: list[tuple[SSAValue, Strided]] = []
    for row_phase, column_phase in product(row_phases, column_phases):
        place = Strided.dense(shape)
        for axis, (run, period, _) in ((HEIGHT, row_phase), (WIDTH, column_phase)):
            place = place.sliced(axis, run.position, run.length, period)
        parts.append((_phase_values(build, source, row_phase, column_phase), place))
    return build.interleave(shape, parts)
