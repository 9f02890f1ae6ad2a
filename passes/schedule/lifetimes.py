"""Which bytes of each buffer are live at each step."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from ...hardware.arithmetic import Array
from ...hardware.geometry import round_up
from ..legalize.addressing import is_npu_work
from .channel_slices import slice_bytes
from .fusion import in_place_source
from .graph import ALIGNMENT, CpuNode, Graph, Node, Tensor
from .steps import Sequence

_Use = tuple[int, int, int]
"""A step, and the rows of a tensor that it touches."""


@dataclass(eq=False)
class Buffer:
    """Memory for one tensor, for several that take each other's place, or for weights."""

    size: int
    first: int
    last: int
    tensors: list[Tensor] = field(default_factory=list[Tensor])
    profile: tuple[Array, Array] | None = None
    """The start and stop of the live bytes at each step from `first`, if they are not always all of them."""
    offset: int = 0

    def live_bytes(self, first: int, last: int) -> tuple[Array, Array]:
        if self.profile is None:
            return np.zeros(last - first + 1, np.int64), np.full(last - first + 1, self.size)
        steps = slice(first - self.first, last - self.first + 1)
        return self.profile[0][steps], self.profile[1][steps]


class _RowLives:
    """The step at which each row of a tensor is written, and the last at which it is read."""

    def __init__(self, tensor: Tensor, uses: list[_Use], node_count: int, step_count: int) -> None:
        height = tensor.shape[0] if tensor.has_rows else 1
        self.born, self.dead = np.full(height, step_count), np.zeros(height, np.int64)
        for step, start, stop in uses[::-1]:
            self.born[start:stop] = step
        for step, start, stop in uses:
            self.dead[start:stop] = step
        if tensor.first < 0:
            self.born[:] = 0
        if tensor.last >= node_count:
            self.dead[:] = step_count - 1

    def keep_until(self, step: int) -> None:
        np.maximum(self.dead, step, out=self.dead)


def _uses(sequence: Sequence) -> dict[Tensor, list[_Use]]:
    uses: dict[Tensor, list[_Use]] = defaultdict(list)
    for number, step in enumerate(sequence.steps):
        node = step.node
        if isinstance(node, CpuNode):
            for tensor in node.tensors:
                uses[tensor].append((number, 0, tensor.shape[0]))
            continue
        touched = [(operand, node.input_rows(operand, step.rows)) for operand in node.inputs]
        for operand, (start, stop) in (*touched, (node.output, step.rows)):
            top = operand.first_row
            uses[operand.tensor].append(
                (number, top + start, top + stop) if operand.tensor.has_rows else (number, 0, 1)
            )
    return uses


def _buffer(tensors: list[Tensor], born: Array, dead: Array, sequence: Sequence) -> Buffer:
    tensor, first, last = tensors[0], int(born.min()), int(dead.max())
    if tensor in sequence.sliced:
        return Buffer(slice_bytes(tensor, sequence.sliced[tensor]), first, last, tensors)
    ring_rows = sequence.rolling.get(tensor)
    size = tensor.size if ring_rows is None else round_up(ring_rows * tensor.row_bytes, ALIGNMENT)
    if born.max() == first and dead.min() == last:
        return Buffer(size, first, last, tensors)
    steps = np.arange(first, last + 1)[:, None]
    live = (born <= steps) & (steps <= dead)
    is_used = live.any(1)
    if ring_rows is not None:
        return Buffer(size, first, last, tensors, (np.zeros(len(live), np.int64), is_used * size))
    start, stop = live.argmax(1) * tensor.row_bytes, (len(born) - live[:, ::-1].argmax(1)) * tensor.row_bytes
    return Buffer(
        size, first, last, tensors, (start // ALIGNMENT * ALIGNMENT, is_used * -(-stop // ALIGNMENT) * ALIGNMENT)
    )


def _handovers(sequence: Sequence) -> dict[Tensor, int]:
    """For each tensor from the CPU, the step just before the last program that reads it.

    NXP's delegate copies a program's inputs in whole when it starts, so no row may be given away before then.
    """
    handovers: dict[Tensor, int] = {}
    last_cpu_step = 0
    for number, step in enumerate(sequence.steps):
        if isinstance(step.node, CpuNode):
            last_cpu_step = number
            continue
        for operand in step.node.inputs:
            if not is_npu_work(operand.tensor.value.owner):
                handovers[operand.tensor] = last_cpu_step
    return handovers


def buffers_of(graph: Graph, sequence: Sequence, has_cache: bool) -> list[Buffer]:
    uses, step_count = _uses(sequence), max(len(sequence.steps), 1)
    lives = {tensor: _RowLives(tensor, uses[tensor], len(graph.nodes), step_count) for tensor in graph.tensors}
    for tensor, step in _handovers(sequence).items():
        lives[tensor].keep_until(step)
    sharing = {tensor: [tensor] for tensor in graph.tensors}
    for index, node in enumerate(graph.nodes):
        source = in_place_source(node, index) if isinstance(node, Node) else None
        if source is None or not isinstance(node, Node):
            continue
        target = node.output.tensor
        if any(tensor in sequence.rolling or tensor in sequence.sliced for tensor in (source, target)):
            continue
        if source.is_apart or target.is_apart:
            continue
        if has_cache and (source.is_visible or source.is_spilled) != (target.is_visible or target.is_spilled):
            continue
        old, new = lives[source], lives[target]
        if len(old.born) != len(new.born) or source.row_bytes != target.row_bytes:
            if old.dead.max() > new.born.min():
                continue
            old.born, old.dead, new.dead = (
                old.born.min(keepdims=True),
                old.dead.max(keepdims=True),
                new.dead.max(keepdims=True),
            )
            new.born = new.born.min(keepdims=True)
        if (old.dead <= new.born).all():
            new.born = old.born
            sharing[target] = [target, *sharing.pop(source)]
    return [_buffer(tensors, lives[key].born, lives[key].dead, sequence) for key, tensors in sharing.items()]
