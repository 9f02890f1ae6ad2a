"""Which bytes of each buffer are live at each step of a tiling."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...dialects.tile.storage import ALIGNMENT, Buffer
from ...hardware.boxes import ROWS
from ...hardware.geometry import round_up
from ...hardware.packed import Packed
from .graph import CpuNode, Graph, Tensor
from .memory import in_place_source
from .packing import Extent
from .steps import Step, Tiling


class Lives(NamedTuple):
    """For each row of a tensor, the step that writes it and the last that reads it."""

    born: list[int]
    dead: list[int]

    def as_one_row(self) -> "Lives":
        return Lives([min(self.born)], [max(self.dead)])


class _Use(NamedTuple):
    step: int
    start: int
    """The first row that it touches."""
    stop: int


def _all_of(tensor: Tensor, step: int) -> _Use:
    return _Use(step, 0, tensor.height if tensor.has_rows else 1)


def _uses(steps: Sequence[Step | CpuNode]) -> dict[Tensor, list[_Use]]:
    uses: dict[Tensor, list[_Use]] = defaultdict(list)
    for number, step in enumerate(steps):
        if isinstance(step, CpuNode):
            for tensor in step.tensors:
                uses[tensor].append(_all_of(tensor, number))
            continue
        for operand in step.node.operands:
            if not operand.by_rows:
                uses[operand.tensor].append(_all_of(operand.tensor, number))
                continue
            start, stop = operand.box_map[ROWS].interval(step.box, operand.access.shape[0])
            top = operand.first_row
            uses[operand.tensor].append(_Use(number, top + start, top + stop))
    return uses


def _handovers(steps: Sequence[Step | CpuNode]) -> dict[Tensor, int]:
    """For each tensor from the CPU, the step just before the last program that reads it.

    NXP's delegate copies a program's inputs in whole when it starts, so no row may be given away before then.
    """
    handovers: dict[Tensor, int] = {}
    last_cpu_step = 0
    for number, step in enumerate(steps):
        if isinstance(step, CpuNode):
            last_cpu_step = number
            continue
        for operand in step.node.inputs:
            if operand.tensor.origin is not None:
                handovers[operand.tensor] = last_cpu_step
    return handovers


def lives_of(graph: Graph, steps: Sequence[Step | CpuNode]) -> dict[Tensor, Lives]:
    uses = _uses(steps)
    handovers = _handovers(steps)
    step_count = max(len(steps), 1)
    lives: dict[Tensor, Lives] = {}
    for tensor in graph.tensors:
        height = tensor.height if tensor.has_rows else 1
        born = [0 if tensor.first < 0 else step_count] * height
        for step, start, stop in reversed(uses[tensor]) if tensor.first >= 0 else ():
            born[start:stop] = [step] * (stop - start)
        earliest_death = step_count - 1 if tensor.last >= len(graph.nodes) else handovers.get(tensor, 0)
        dead = [earliest_death] * height
        for step, start, stop in uses[tensor]:
            dead[start:stop] = [max(step, earliest_death)] * (stop - start)
        lives[tensor] = Lives(born, dead)
    return lives


def extent_of(buffer: Buffer, lives: Lives) -> Extent:
    first = min(lives.born)
    last = max(lives.dead)
    whole = Extent(buffer.size, first, last, buffer.alignment)
    if max(lives.born) == first and min(lives.dead) == last:
        return whole
    starts = np.full(last - first + 1, whole.size)
    stops = np.zeros(last - first + 1, np.int64)
    row_bytes = buffer.row_bytes
    row = 0
    for (born, dead), rows in groupby(zip(lives.born, lives.dead, strict=True)):
        start = row * row_bytes // ALIGNMENT * ALIGNMENT
        row += len(list(rows))
        stop = round_up(row * row_bytes, ALIGNMENT)
        if buffer.holds is not None:
            # A ring's live rows may lie anywhere in it.
            start = 0
            stop = whole.size
        if born <= dead:
            steps = slice(born - first, dead - first + 1)
            np.minimum(starts[steps], start, out=starts[steps])
            stops[steps] = stop
    starts[stops == 0] = 0
    return whole._replace(profile=Packed.of(np.stack([starts, stops])))


def _taken_over(old: Lives, new: Lives, have_same_rows: bool) -> Lives | None:
    """The lives of two tensors in one place, if each row of the old one is dead when the new one's is written."""
    if not have_same_rows:
        old = old.as_one_row()
        new = new.as_one_row()
    is_free = all(dead <= born for dead, born in zip(old.dead, new.born, strict=True))
    return Lives(old.born, new.dead) if is_free else None


def shared_extents(graph: Graph, tiling: Tiling) -> dict[tuple[Tensor, ...], Extent]:
    """Memory for each tensor, or for several that replace each other. The last of those is named first."""
    buffers = tiling.buffers
    lives = lives_of(graph, tiling.steps)
    sharing: dict[Tensor, tuple[Tensor, ...]] = {tensor: (tensor,) for tensor in graph.tensors}
    for node in graph.kernels:
        target = node.output.tensor
        source = in_place_source(node, buffers)
        if source is None:
            continue
        has_same_height = len(lives[source].born) == len(lives[target].born)
        has_same_rows = has_same_height and buffers[source].row_bytes == buffers[target].row_bytes
        joined = _taken_over(lives[source], lives[target], has_same_rows)
        if joined is not None:
            lives[target] = joined
            sharing[target] += sharing.pop(source)
    extents: dict[tuple[Tensor, ...], Extent] = {}
    for target, tensors in sharing.items():
        alignment = max(buffers[tensor].alignment for tensor in tensors)
        extents[tensors] = extent_of(buffers[target], lives[target])._replace(alignment=alignment)
    return extents
