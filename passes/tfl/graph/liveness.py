"""Which operators a graph needs."""

from collections.abc import Iterable

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation, OpResult
from xdsl.transforms.dead_code_elimination import would_be_trivially_dead

from ....dialects import tfl
from ....dialects.functions import main_function
from ....dialects.tfl.builtins import Builtin
from ....hardware.errors import NpuError


def source_function(module: ModuleOp, job: str) -> FuncOp:
    function = main_function(module)
    for op in function.body.ops:
        if op.dialect_name() not in ("tfl", "func"):
            raise NpuError(f"only a TFLite model that is not yet compiled can be {job}, and this one has {op.name}")
    return function


def has_effects(op: Operation) -> bool:
    return not would_be_trivially_dead(op)


def add_producers(needed: set[Operation], roots: Iterable[Operation]) -> list[Operation]:
    """Add the roots and all that they read. Returns what is new."""
    added = [op for op in roots if op not in needed]
    needed.update(added)
    for op in added:
        for operand in op.operands:
            if isinstance(operand, OpResult) and operand.op not in needed:
                needed.add(operand.op)
                added.append(operand.op)
    return added


def unused_ops(function: FuncOp) -> list[Operation]:
    needed: set[Operation] = set()
    add_producers(needed, filter(has_effects, function.body.ops))
    return [op for op in function.body.ops if op not in needed]


def _states_of(op: Operation) -> list[object]:
    """Several handles with the same options are one resource."""
    states: list[object] = []
    for owner in (operand.owner for operand in op.operands):
        if isinstance(owner, tfl.VariableOp):
            states.append(owner)
        elif isinstance(owner, tfl.GenericOp) and owner.code in (Builtin.VAR_HANDLE, Builtin.HASHTABLE):
            states += [owner.parameters.options, "initialisers"]
    return states


def ops_beyond_outputs(function: FuncOp) -> list[Operation]:
    """The ops that neither feed the outputs nor write state that those depend on."""
    writers: dict[object, list[Operation]] = {}
    for op in function.body.ops:
        if isinstance(op, tfl.OperatorOp) and op.code == Builtin.CALL_ONCE:
            writers.setdefault("initialisers", []).append(op)
        elif isinstance(op, tfl.OperatorOp) and has_effects(op):
            for state in _states_of(op):
                if state != "initialisers":
                    writers.setdefault(state, []).append(op)
    needed: set[Operation] = set()
    roots: list[Operation] = [op for op in function.body.ops if isinstance(op, ReturnOp)]
    while roots:
        states = [state for op in add_producers(needed, roots) for state in _states_of(op)]
        roots = list(dict.fromkeys(writer for state in states for writer in writers.pop(state, ())))
    return [op for op in function.body.ops if op not in needed]


def erase_all(ops: list[Operation]) -> None:
    """Erase ops that only each other use."""
    for op in ops:
        op.operands = ()
    for op in ops:
        op.detach()
        op.erase()
