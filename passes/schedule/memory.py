"""The scheduler's model of memory.

A buffer takes `Buffer.size` bytes. Each of its rows is live from its first write to its last read, and a node may
replace an input that `in_place_source` names. `lifetimes.py` applies these rules to every step of a tiling. Here they
are in closed form, for one group of nodes, so that fusion can compare thousands of groups.
"""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ...dialects.tile.storage import ALIGNMENT, Space
from ...hardware.geometry import round_up
from .graph import Buffers, Graph, Node, Operand, Tensor
from .stripes import Demand, Pace, Stripes, writes_whole_rows


def _has_same_addresses(source: Operand, output: Operand, buffers: Buffers) -> bool:
    """Whether the two would be the same bytes, and all of the source's, if their buffers started at one address."""
    old = buffers[source.tensor]
    new = buffers[output.tensor]
    access = source.access
    return (
        access.element.size == output.access.element.size
        and access._replace(element=output.access.element) == output.access
        and 0 not in access.strides
        and math.prod(access.shape) * access.element.size == math.prod(old.shape) * old.element_bytes
        and (old.layout, old.space, old.size) == (new.layout, new.space, new.size)
        and (old.shape == new.shape or not old.in_bricks)
        and old.holds is None
        and not old.space.is_apart
        and new.holds is None
    )


def in_place_source(node: Node, buffers: Buffers) -> Tensor | None:
    """An input that dies here and that the node may overwrite element for element."""
    target = node.output.tensor
    if not node.model.replaceable_inputs or not target.first == target.last_write == node.number:
        return None
    replaceable = node.replaceable_inputs
    for source in replaceable:
        tensor = source.tensor
        readers = (operand for operand in node.inputs if operand.tensor is tensor)
        is_replaced = (each in replaceable and _has_same_addresses(each, node.output, buffers) for each in readers)
        if tensor.last == node.number and all(is_replaced):
            return tensor
    return None


class StripedMemory(NamedTuple):
    size: int
    overlaps: bool
    """Whether that counts on an output taking over the rows that an input has given up."""


class MemoryModel:
    """The live bytes in one space."""

    def __init__(self, graph: Graph, buffers: Buffers, space: Space, overlap_rows: bool) -> None:
        self._buffers = buffers
        self._overlap_rows = overlap_rows
        self._sizes = {tensor: buffers[tensor].size for tensor in graph.tensors if buffers[tensor].space is space}
        self._row_bytes = {tensor: buffers[tensor].row_bytes for tensor in self._sizes}
        count = len(graph.nodes)
        born = [0] * (count + 2)
        dead = [0] * (count + 2)
        for tensor, size in self._sizes.items():
            born[tensor.first + 1] += size
            dead[min(max(tensor.last, 0), count) + 1] += size
        self._born = born[1:]
        self.live_before = list(accumulate(gained - lost for gained, lost in zip(born, dead, strict=True)))
        """The bytes that are live as each node starts. A group takes no less than is live at either of its ends."""
        sources = {node.number: in_place_source(node, buffers) for node in graph.kernels}
        self._replaced = {number: source for number, source in sources.items() if source in self._sizes}

    def whole(self, number: int) -> int:
        """While one node runs whole."""
        source = self._replaced.get(number)
        return self.live_before[number] + self._born[number] - (self._sizes[source] if source else 0)

    def sliced(self, nodes: Sequence[Node], depth: int) -> int:
        inner = [node.output.tensor for node in nodes[:-1] if node.output.tensor in self._sizes]
        slices = sum(self._buffers[tensor].as_slice(depth).size for tensor in inner)
        return self.live_before[nodes[0].number] + self._born[nodes[-1].number] + slices

    def striped(self, stripes: Stripes) -> StripedMemory:
        first = stripes.first
        lasting = self.live_before[first]
        passing = [0] * len(stripes.nodes)
        outputs: list[tuple[Tensor, Pace]] = []
        for node, pace in zip(stripes.nodes, stripes.paces, strict=True):
            tensor = node.output.tensor
            if tensor.first != node.number or tensor not in self._sizes:
                continue
            demand = stripes.demands.get(tensor)
            rows = stripes.ring_rows(tensor)
            if rows is None or demand is None:
                lasting += self._sizes[tensor]
                if writes_whole_rows(node) and tensor.last_write == node.number:
                    outputs.append((tensor, pace))
                continue
            size = round_up(rows * self._row_bytes[tensor], ALIGNMENT)
            if demand.has_halo:
                lasting += size
                continue
            # Without a halo the rows are dead between ticks, so such buffers can share memory.
            for user in range(node.number, tensor.last + 1):
                passing[user - first] += size
        overlap = self._overlap_saving(stripes, outputs) if self._overlap_rows else 0
        in_place = self._in_place_saving(stripes)
        return StripedMemory(lasting + max(passing) - max(overlap, in_place), overlap > in_place)

    def _in_place_saving(self, stripes: Stripes) -> int:
        source = self._replaced.get(stripes.last)
        if source is None or source.first >= stripes.first:
            return 0
        demand = stripes.demands[source]
        pace = stripes.paces[-1]
        return self._sizes[source] if demand and demand.low >= pace.lead - pace.rate else 0

    def _overlap_saving(self, stripes: Stripes, outputs: list[tuple[Tensor, Pace]]) -> int:
        first = stripes.first
        last = stripes.last
        saving = 0
        for source, demand in stripes.demands.items():
            if demand is None or source.last_write >= first or source.last > last or source not in self._sizes:
                continue
            for target, pace in outputs:
                apart = self._sizes[source] + self._sizes[target]
                saving = max(saving, apart - self._overlapped_span(source, demand, target, pace))
        return saving

    def _overlapped_span(self, source: Tensor, demand: Demand, target: Tensor, pace: Pace) -> int:
        """The bytes that an input and an output need together when the output grows into the input's dead rows."""
        is_read_first = demand.last_reader < target.first
        low = demand.low + demand.rate if is_read_first else demand.low
        first, last = pace.ticks(target.height)
        first_death = -low // demand.rate
        span = max(self._sizes[source], self._sizes[target])
        # Both sizes are linear between these ticks.
        for tick in (first, first_death, first_death + 1, last - 1, last):
            if first <= tick <= last:
                dead = min(max(demand.rate * tick + low, 0), source.height) * self._row_bytes[source]
                made = pace.rows_after(tick, target.height) * self._row_bytes[target]
                span = max(span, made + self._sizes[source] - dead)
        return round_up(span, ALIGNMENT) + ALIGNMENT
