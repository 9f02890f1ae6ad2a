"""Scheduling all functions of a model into one arena, with one set of constants.

- A function that one operator calls works in a part of its caller's arena that is free during that call.
- The signatures take turns in the same bytes, unless the first keeps state there.
- Any other function has bytes of its own, after those.
"""

from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ...dialects.effects import is_mutable
from ...dialects.functions import functions_of
from ...dialects.npu.target import Target
from ...dialects.tfl.control import callers_of, entry_points
from ...hardware.errors import NpuError
from ...hardware.geometry import round_up
from ...hardware.payload import Framing
from ...hardware.systems import CACHE_REGION
from ..legalize.addressing import is_npu_work
from .budget import Budget, Others
from .graph import ALIGNMENT, Graph, build_graph
from .io_regions import set_apart
from .placement import Schedule
from .programs import arena_bytes, write_programs
from .streams import ConstantPool

Chooser = Callable[[FuncOp, Graph, Budget, ConstantPool], Schedule]
"""Makes a function's schedule, given the constants of the functions before it."""


class _Scheduled(NamedTuple):
    graph: Graph
    schedule: Schedule
    arena: int


def _graph_of(function: FuncOp, target: Target, room_sizes: dict[Operation, int]) -> Graph:
    alignment = target.cpu_alignment
    if alignment < ALIGNMENT or alignment.bit_count() != 1:
        raise NpuError(f"the CPU tensor alignment is {alignment}; it must be a power of two, and at least {ALIGNMENT}")
    graph = build_graph(function, room_sizes)
    for tensor in (*graph.tensor_of.values(), *graph.rooms.values()):
        tensor.alignment = alignment
    if target.framing is Framing.SEPARATE_IO:
        set_apart(graph)
    return graph


def _keeps_state(function: FuncOp) -> bool:
    variables = (result for op in function.body.ops for result in op.results if is_mutable(result))
    return any(is_npu_work(use.operation) for variable in variables for use in variable.uses)


class ModelSchedule:
    """A schedule for each function that has NPU work, or calls one that has."""

    def __init__(self, module: ModuleOp, target: Target, container_bytes: int, choose: Chooser) -> None:
        self._target = target
        self._functions = functions_of(module)
        self._callers = callers_of(module)
        self._entries = entry_points(module)
        self._has_state = _keeps_state(self._functions[0])
        self._scheduled: dict[FuncOp, _Scheduled] = {}
        self._constants = ConstantPool()
        self._others = Others(container_bytes)
        self._room_sizes: dict[Operation, int] = {}
        for function in self._callees_first():
            graph = _graph_of(function, target, self._room_sizes)
            if graph.has_kernels or graph.rooms:
                budget = Budget(graph, target, self._others)
                self._add(function, graph, choose(function, graph, budget, self._constants), budget)

    def __bool__(self) -> bool:
        return bool(self._scheduled)

    def _callees_first(self) -> list[FuncOp]:
        """The first function comes last, so that it can have what the others leave."""
        sorter = TopologicalSorter[FuncOp]()
        sorter.add(self._functions[0], *self._functions[1:])
        for callee, calls in self._callers.items():
            for call in calls:
                sorter.add(_function_of(call), callee)
        try:
            return list(sorter.static_order())
        except CycleError:
            raise NpuError("the model's subgraphs call each other in a cycle, or call the first") from None

    def _only_call(self, function: FuncOp) -> Operation | None:
        calls = self._callers[function]
        return calls[0] if len(calls) == 1 and function not in self._entries else None

    def _takes_turns(self, function: FuncOp) -> bool:
        return function is self._functions[0] or not (self._callers[function] or self._has_state)

    def _add(self, function: FuncOp, graph: Graph, schedule: Schedule, budget: Budget) -> None:
        arena = arena_bytes(graph, schedule, self._target.cpu_alignment)
        self._scheduled[function] = _Scheduled(graph, schedule, arena)
        self._constants = schedule.constants
        if function is self._functions[0]:
            return
        others = self._others._replace(
            stored=self._others.stored + budget.command_bytes(schedule),
            cache_at_least=max(self._others.cache_at_least, schedule.scratch_sizes.get(CACHE_REGION, 0)),
        )
        if call := self._only_call(function):
            self._room_sizes[call] = max(self._room_sizes.get(call, 0), arena)
        elif self._takes_turns(function):
            others = others._replace(arena_at_least=max(others.arena_at_least, arena))
        else:
            others = others._replace(arena_beside=others.arena_beside + round_up(arena, self._target.cpu_alignment))
        self._others = others

    def _bases(self) -> dict[FuncOp, int]:
        bases: dict[FuncOp, int] = {}
        end = max(
            (entry.arena for function, entry in self._scheduled.items() if self._takes_turns(function)), default=0
        )
        for function, entry in reversed(self._scheduled.items()):
            if call := self._only_call(function):
                caller = self._scheduled[_function_of(call)]
                _, offset = caller.schedule.addresses[caller.graph.rooms[call]]
                bases[function] = bases[_function_of(call)] + offset
            elif self._takes_turns(function):
                bases[function] = 0
            else:
                bases[function] = round_up(end, self._target.cpu_alignment)
                end = bases[function] + entry.arena
        return bases

    def write(self) -> None:
        constant_data = self._constants.finish()
        for function, base in self._bases().items():
            graph, schedule, _ = self._scheduled[function]
            write_programs(function, graph, schedule, self._target, constant_data, base)


def _function_of(op: Operation) -> FuncOp:
    function = op.parent_op()
    assert isinstance(function, FuncOp)
    return function
