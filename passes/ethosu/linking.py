"""One program for a function whose branches and loops the NPU takes itself.

Each function has been scheduled alone, a callee in its call's room. Copies pass the arguments and the results.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count, groupby
from typing import NamedTuple

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ...dialects.functions import return_of
from ...dialects.npu.control import AnyControl, IfOp, WhileOp
from ...dialects.tensors import bytes_of
from ...dialects.tile.storage import REGIONS, Space
from ...hardware.architecture import Architecture, Command
from ...hardware.feature_maps import Span
from ..schedule.emission import Emitted, Program
from ..schedule.graph import Graph, Node, Tensor
from ..schedule.separate_regions import with_separate_addresses


class Part(NamedTuple):
    """A function whose commands address the arena from `base` on."""

    graph: Graph
    emitted: Emitted
    base: int


class _Places:
    def __init__(self, part: Part) -> None:
        self.graph = part.graph
        self._buffers = with_separate_addresses(part.graph, part.emitted.buffers)
        self._base = part.base

    def start_of(self, tensor: Tensor, length: int) -> Span:
        buffer = self._buffers[tensor]
        base = self._base if buffer.space is Space.ARENA else 0
        return Span(REGIONS[buffer.space], base + (buffer.offset or 0), length)

    def of(self, values: Iterable[SSAValue]) -> list[Span]:
        return [self.start_of(self.graph.tensor_of[value], bytes_of(value)) for value in values]


class _Linker:
    def __init__(self, parts: Mapping[FuncOp, Part], architecture: Architecture) -> None:
        self._parts = parts
        self._places = {function: _Places(part) for function, part in parts.items()}
        self._architecture = architecture
        self._labels = count()
        self.commands: list[Command] = []
        self.ops: list[Operation | None] = []

    def _add(self, commands: Sequence[Command], op: Operation) -> None:
        self.commands += commands
        self.ops += [op] * len(commands)

    def _copy(self, sources: Sequence[Span], targets: Sequence[Span], op: Operation) -> None:
        for source, target in zip(sources, targets, strict=True):
            self._add(self._architecture.copy(source, target), op)

    def add_function(self, function: FuncOp) -> None:
        graph, emitted, _ = self._parts[function]
        programs = iter(emitted.programs)
        places = self._places[function]
        for is_kernel, nodes in groupby(graph.nodes, lambda node: isinstance(node, Node)):
            if is_kernel:
                program = next(programs)
                self.commands += program.commands
                self.ops += program.ops
                continue
            for op in (node.op for node in nodes):
                if isinstance(op, IfOp):
                    self._add_if(op, places)
                elif isinstance(op, WhileOp):
                    self._add_while(op, places)

    def _add_call(self, op: AnyControl, function: FuncOp, arguments: Sequence[Span]) -> list[Span]:
        """Returns where the function leaves its results."""
        places = self._places[function]
        used = [number for number, argument in enumerate(function.args) if _is_read(argument, places.graph)]
        self._copy([arguments[number] for number in used], places.of(function.args[number] for number in used), op)
        self.add_function(function)
        return places.of(return_of(function).operands)

    def _add_if(self, op: IfOp, places: _Places) -> None:
        architecture = self._architecture
        then, otherwise = op.callees
        flag, *arguments = places.of(op.operands)
        results = places.of(op.results)
        taken = next(self._labels)
        end = next(self._labels)
        self._add(architecture.branch_if(flag, places.start_of(places.graph.rooms[op], 1), taken), op)
        self._copy(self._add_call(op, otherwise, arguments), results, op)
        self._add([architecture.branch(end), architecture.label(taken)], op)
        self._copy(self._add_call(op, then, arguments), results, op)
        self._add([architecture.label(end)], op)

    def _add_while(self, op: WhileOp, places: _Places) -> None:
        """The results hold the carried values. The test comes last, so that each round takes one branch."""
        architecture = self._architecture
        condition, body = op.callees
        operands = places.of(op.operands)
        results = places.of(op.results)
        arguments = [*results, *operands[len(results) :]]
        again = next(self._labels)
        test = next(self._labels)
        self._copy(operands[: len(results)], results, op)
        self._add([architecture.branch(test), architecture.label(again)], op)
        self._copy(self._add_call(op, body, arguments), results, op)
        self._add([architecture.label(test)], op)
        (flag,) = self._add_call(op, condition, arguments)
        self._add(architecture.branch_if(flag, flag, again), op)


def _is_read(argument: SSAValue, graph: Graph) -> bool:
    return graph.tensor_of[argument].last >= 0


def linked(main: FuncOp, parts: Mapping[FuncOp, Part], architecture: Architecture) -> Emitted:
    """What the main function emitted, with the commands and the scratch memory of all that it calls."""
    linker = _Linker(parts, architecture)
    linker.add_function(main)
    graph, emitted, _ = parts[main]
    sizes = {
        space: max(part.emitted.scratch_sizes[space] for part in parts.values()) for space in emitted.scratch_sizes
    }
    in_arena = (buffer for tensor in graph.tensors if (buffer := emitted.buffers[tensor]).space is Space.ARENA)
    sizes[Space.ARENA] = max(sizes[Space.ARENA], *((buffer.offset or 0) + buffer.size for buffer in in_arena))
    return emitted._replace(programs=[Program(linker.commands, linker.ops)], scratch_sizes=sizes)
