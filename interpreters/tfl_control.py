"""The TFLite operators that reach beyond their operands: control flow and resource variables."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from xdsl.dialects.func import FuncOp

from ..dialects import tfl
from ..dialects.constraints import mismatch, place_of
from ..dialects.npu.ops import initial_state
from ..dialects.tfl.builtins import Builtin
from ..dialects.tfl.tables import Table
from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError

MAX_CALLS = 20_000
MAX_DEPTH = 32
OPTIONS: dict[str, str] = {
    Builtin.CALL_ONCE: "CallOnceOptions",
    Builtin.IF: "IfOptions",
    Builtin.WHILE: "WhileOptions",
    Builtin.STABLEHLO_COMPOSITE: "StableHLOCompositeOptions",
    Builtin.VAR_HANDLE: "VarHandleOptions",
    Builtin.READ_VARIABLE: "ReadVariableOptions",
    Builtin.ASSIGN_VARIABLE: "AssignVariableOptions",
}
"""The operators that `ControlState` runs, with their options."""


def _option(op: tfl.OperatorOp, key: str) -> Any:
    options = op.parameters.options
    kind = OPTIONS[op.code]
    return (options if options and options.kind == kind else Table(kind)).get(key)


def _single(op: tfl.OperatorOp, what: str, arrays: Sequence[Array]) -> int:
    if len(arrays) != 1 or arrays[0].size != 1:
        raise NpuError(f"{place_of(op)}: its {what} is not a single value")
    return int(np.ravel(arrays[0])[0])


class ControlState:
    """What lasts from one inference to the next: resource variables, and which initialisers have run."""

    def __init__(self, functions: Sequence[FuncOp], call: Callable[[FuncOp, Sequence[Array]], list[Array]]) -> None:
        self._functions = functions
        self._run_function = call
        self._handles: dict[tuple[str, str], int] = {}
        self._resources: dict[int, Array] = {}
        self._initialised: set[int] = set()
        self._calls = self._depth = 0

    def start_inference(self) -> None:
        self._calls = self._depth = 0

    def run(self, op: tfl.OperatorOp, operands: Sequence[Array | None]) -> list[Array]:
        results = self._results(op, [array for array in operands if array is not None])
        if fault := mismatch("a result count of", len(op.results), len(results)):
            raise NpuError(f"{place_of(op)}: {fault}")
        return results

    def _results(self, op: tfl.OperatorOp, operands: list[Array]) -> list[Array]:
        match op.code:
            case Builtin.IF:
                branch = "then" if _single(op, "condition", operands[:1]) else "else"
                return self._call(op, f"{branch}_subgraph_index", operands[1:])
            case Builtin.WHILE:
                while _single(op, "condition", self._call(op, "cond_subgraph_index", operands)):
                    operands = self._call(op, "body_subgraph_index", operands)
                return operands
            case Builtin.STABLEHLO_COMPOSITE:
                return self._call(op, "decomposition_subgraph_index", operands)
            case Builtin.CALL_ONCE:
                if (index := _option(op, "init_subgraph_index")) not in self._initialised:
                    self._call(op, "init_subgraph_index", [])
                    self._initialised.add(index)
                return []
            case Builtin.VAR_HANDLE:
                name = (_option(op, "container") or "", _option(op, "shared_name") or "")
                return [np.array(self._handles.setdefault(name, len(self._handles)), np.int32)]
            case Builtin.READ_VARIABLE:
                stored = self._resources.get(_single(op, "handle", operands))
                return [initial_state(result) for result in op.results] if stored is None else [stored]
            case _:
                self._resources[_single(op, "handle", operands[:-1])] = operands[-1]
                return []

    def _call(self, op: tfl.OperatorOp, option: str, arguments: list[Array]) -> list[Array]:
        index: int = _option(op, option)
        if not 0 <= index < len(self._functions):
            raise NpuError(f"{place_of(op)}: it names subgraph {index}, and there are only {len(self._functions)}")
        if fault := mismatch("an argument count of", len(self._functions[index].args), len(arguments)):
            raise NpuError(f"{place_of(op)}: subgraph {index}: {fault}")
        self._calls += 1
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise NpuError(f"{place_of(op)}: subgraphs nest more than {MAX_DEPTH} deep")
        if self._calls > MAX_CALLS:
            raise NpuError(f"{place_of(op)}: one inference calls subgraphs more than {MAX_CALLS} times")
        results = self._run_function(self._functions[index], arguments)
        self._depth -= 1
        return results
