"""A window of a large stride as several of a small one, each of which takes every few inputs."""

import math
from typing import NamedTuple

from .geometry import MAX_STRIDE, Interval, Window, ceil_div


class Phase(NamedTuple):
    """Some taps along one axis. Its stride and dilation count in steps of the input."""

    taps: range
    step: int
    stride: int
    dilation: int
    first: int
    """The input position of its first tap for output 0."""


class Reading(NamedTuple):
    """What a phase reads for some outputs, in its steps."""

    start: int
    """In positions of the input."""
    length: int
    pad_before: int
    pad_after: int


def phases_of(window: Window, axis: int) -> list[Phase]:
    stride = window.stride[axis]
    dilation = window.dilation[axis]
    kept = next(factor for factor in range(MAX_STRIDE, 0, -1) if stride % factor == 0)
    step = stride // kept
    period = step // math.gcd(step, dilation)
    size = window.size[axis]
    if period >= size:
        # Each phase has one tap, and need not read the inputs between its outputs.
        return [
            Phase(range(tap, tap + 1), stride, 1, 1, tap * dilation - window.pad_before[axis]) for tap in range(size)
        ]
    return [
        Phase(range(tap, size, period), step, kept, dilation * period // step, tap * dilation - window.pad_before[axis])
        for tap in range(period)
    ]


def phase_count(window: Window) -> int:
    return len(phases_of(window, 0)) * len(phases_of(window, 1))


def reading(phase: Phase, outputs: Interval, extent: int) -> Reading:
    """The length is below 1 if the outputs meet only padding."""
    first = phase.first + outputs[0] * phase.stride * phase.step
    needed = (outputs[1] - outputs[0] - 1) * phase.stride + (len(phase.taps) - 1) * phase.dilation + 1
    before = ceil_div(max(-first, 0), phase.step)
    start = first + before * phase.step
    length = min(needed - before, ceil_div(extent - start, phase.step))
    return Reading(start, length, before, needed - before - length)
