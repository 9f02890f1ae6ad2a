"""A function as the runtime sees it: the inputs and outputs of its programs, and its tensors in the arena."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import SSAValue

from ...dialects.functions import return_of
from ...dialects.tensors import bytes_of
from ...dialects.tile.storage import ALIGNMENT, Space
from .emission import Emitted
from .graph import CpuNode, Graph, Node
from .separate_regions import SeparateAreas


class Edges(NamedTuple):
    """One program's."""

    nodes: Sequence[Node | CpuNode]
    inputs: Sequence[SSAValue]
    outputs: Sequence[SSAValue]

    def is_one_to_one(self, graph: Graph) -> bool:
        """Whether its only input and only output are regions 3 and 4 by their places among its operands."""
        tensors = {tensor for node in self.nodes for tensor in node.tensors}
        apart = {tensor for tensor in tensors if graph.buffers[tensor].space.is_apart}
        listed = {graph.tensor_of[value] for value in (*self.inputs, *self.outputs)}
        has_state = any(tensor.is_state for tensor in apart)
        return len(self.inputs) == len(self.outputs) == 1 and apart == listed and not has_state


def _edges_of_whole(graph: Graph) -> Edges:
    states = [tensor.origin for tensor in graph.tensors if tensor.is_state and tensor.origin is not None]
    arguments = [argument for argument in graph.function.args if argument in graph.tensor_of]
    return Edges(graph.nodes, [*arguments, *states], list(dict.fromkeys(return_of(graph.function).operands)))


def edges_of(graph: Graph) -> list[Edges]:
    if graph.is_linked:
        return [_edges_of_whole(graph)]
    runs = graph.runs
    run_of = {node.number: index for index, nodes in enumerate(runs) for node in nodes}
    outputs: dict[int, list[SSAValue]] = defaultdict(list)
    for value, tensor in graph.tensor_of.items():
        if value is not tensor.origin:
            outputs[run_of.get(tensor.last_write, 0)].append(value)
    edges: list[Edges] = []
    for index, nodes in enumerate(runs):
        origins = dict.fromkeys(operand.tensor.origin for node in nodes for operand in node.operands)
        edges.append(Edges(nodes, [value for value in origins if value is not None], outputs[index]))
    return edges


def exposes_state(graph: Graph) -> bool:
    """TFLite Micro lends the scratch memory to CPU kernels after the last operator that takes it, state and all.

    A last program that only stops prevents that.
    """
    has_state = any(tensor.is_state for tensor in graph.tensors)
    return has_state and isinstance(graph.nodes[-1], CpuNode) and not graph.is_linked


class ArenaLayout:
    """A function's part of the arena. `offsets` has each value that the CPU sees."""

    def __init__(self, graph: Graph, emitted: Emitted, alignment: int) -> None:
        visible = {tensor: emitted.buffers[tensor] for tensor in graph.tensors if tensor.is_visible}
        starts = {tensor: buffer.offset or 0 for tensor, buffer in visible.items() if buffer.space is Space.ARENA}
        scratch = max(emitted.scratch_sizes[Space.ARENA], ALIGNMENT)
        padded_ends = [start + visible[tensor].size for tensor, start in starts.items()]
        self.areas = SeparateAreas(graph, max([scratch, *padded_ends]), alignment)
        starts |= self.areas.offsets
        self.offsets = {value: starts[tensor] for value, tensor in graph.tensor_of.items()}
        ends = [offset + bytes_of(value) for value, offset in self.offsets.items()]
        ends += [starts[room] + room.shape[2] for room in graph.rooms.values()]
        if self.areas.offsets and not all(edges.is_one_to_one(graph) for edges in edges_of(graph)):
            ends.append(self.areas.end)
        self.size = max([scratch, *ends])
