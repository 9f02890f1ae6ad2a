"""How all functions of a model share one arena.

- A function that one operator calls works in a *room*: a part of its caller's arena that is free during that call.
- The signatures take turns in the same bytes, unless the first keeps state there.
- Any other function has bytes of its own, after those.
"""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import cast

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ...dialects.effects import is_variable
from ...dialects.functions import functions_of
from ...dialects.npu.control import control_ops
from ...dialects.tfl.control import callers_of, entry_points
from ...dialects.tile import ops as tile
from ...dialects.tile.schedule import end_of
from ...hardware.errors import NpuError
from ...hardware.geometry import round_up


def _function_of(op: Operation) -> FuncOp:
    return cast(FuncOp, op.parent_op())


def _keeps_state(function: FuncOp) -> bool:
    return any(isinstance(op, tile.BindOp) and is_variable(op.tensor) for op in function.body.ops)


class Subgraphs:
    def __init__(self, module: ModuleOp) -> None:
        self._functions = functions_of(module)
        self._callers: dict[FuncOp, list[Operation]] = {key: [*calls] for key, calls in callers_of(module).items()}
        for op in control_ops(module):
            for callee in op.callees:
                self._callers[callee].append(op)
        self._entries = entry_points(module)

    def callees_first(self) -> list[FuncOp]:
        """The first function comes last, so that it can have what the others leave."""
        sorter = TopologicalSorter[FuncOp]()
        sorter.add(*self._functions)
        for callee, calls in self._callers.items():
            for call in calls:
                sorter.add(_function_of(call), callee)
        try:
            return list(sorter.static_order())
        except CycleError:
            raise NpuError("the model's subgraphs call each other in a cycle, or call the first") from None

    def tiled(self) -> list[FuncOp]:
        """The functions that are in the tile dialect, callees first."""
        return list(filter(end_of, self.callees_first())) if any(map(end_of, self._functions)) else []

    def only_call(self, function: FuncOp) -> Operation | None:
        calls = self._callers[function]
        return calls[0] if len(calls) == 1 and function not in self._entries else None

    def host_of(self, function: FuncOp) -> FuncOp | None:
        """The function that may give this one a room."""
        call = self.only_call(function)
        return call and _function_of(call)

    def takes_turns(self, function: FuncOp) -> bool:
        first = self._functions[0]
        return function is first or not (self._callers[function] or _keeps_state(first))

    def bases(self, arenas: Mapping[FuncOp, int], alignment: int) -> dict[FuncOp, int]:
        """Where each function's part of the arena starts, given their sizes with callees first."""
        bases: dict[FuncOp, int] = {}
        end = max((arena for function, arena in arenas.items() if self.takes_turns(function)), default=0)
        for function in reversed(list(arenas)):
            call = self.only_call(function)
            if call is not None and isinstance(call.prev_op, tile.RoomOp):
                room = tile.buffer_of(call.prev_op.buffer)
                if arenas[function] > room.size:
                    raise NpuError(
                        f"function '{function.sym_name.data}' needs {arenas[function]:,} bytes, "
                        f"and its caller has a tile.room of {room.size:,}"
                    )
                bases[function] = bases[_function_of(call)] + (room.offset or 0)
            elif self.takes_turns(function):
                bases[function] = 0
            else:
                bases[function] = round_up(end, alignment)
                end = bases[function] + arenas[function]
        return bases
