"""Separate regions: a program may have its inputs in region 3, its outputs in 4, and its state in 5."""

from ...dialects.tile.storage import ALIGNMENT, Space
from ...hardware.geometry import round_up
from .graph import Buffers, Graph, Tensor

_EDGE_SPACES = (Space.INPUT, Space.OUTPUT)


def _spaces_of(graph: Graph) -> list[Space]:
    """The regions for inputs and outputs come as a pair."""
    used = {graph.buffers[tensor].space for tensor in graph.tensor_of.values()}
    edges = () if used.isdisjoint(_EDGE_SPACES) else _EDGE_SPACES
    return [*edges, *used.intersection([Space.STATE])]


def _lay_out(graph: Graph, space: Space) -> tuple[dict[Tensor, int], int]:
    """Offsets for a space's tensors, one after another, and the bytes that they take."""
    offsets: dict[Tensor, int] = {}
    end = 0
    for tensor in dict.fromkeys(graph.tensor_of.values()):
        buffer = graph.buffers[tensor]
        if buffer.space is space:
            offsets[tensor] = round_up(end, buffer.alignment)
            end = offsets[tensor] + buffer.size
    return offsets, max(end, ALIGNMENT)


def with_separate_addresses(graph: Graph, buffers: Buffers) -> Buffers:
    """Each program has its own addresses. Several programs have one input and one output each, at offset 0."""
    is_alone = len(graph.runs) == 1 or graph.is_linked
    placed = dict(buffers)
    for space in _spaces_of(graph):
        offsets, _ = _lay_out(graph, space)
        for tensor, offset in offsets.items():
            placed[tensor] = buffers[tensor]._replace(offset=offset if is_alone else 0)
    return placed


class SeparateAreas:
    """Room in the arena, from `start` on, for each separate region in turn."""

    def __init__(self, graph: Graph, start: int, alignment: int) -> None:
        self.spans: dict[Space, tuple[int, int]] = {}
        self.offsets: dict[Tensor, int] = {}
        for space in _spaces_of(graph):
            offsets, size = _lay_out(graph, space)
            start = round_up(start, alignment)
            self.spans[space] = start, size
            self.offsets |= {tensor: start + offset for tensor, offset in offsets.items()}
            start += size
        self.end = start
