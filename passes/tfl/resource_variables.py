"""Finding a model's resource variables: who reads and assigns each, and its first value."""

from dataclasses import dataclass, field

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ...dialects import tfl
from ...dialects.functions import functions_of, main_function
from ...dialects.tensors import shape_of
from ...dialects.tfl.base import constant_value
from ...dialects.tfl.builtins import Builtin
from ...dialects.tfl.control import callees_of, callers_of, calls_in
from ...hardware.arithmetic import Array
from .constants import evaluate, is_on_constants
from .keeping import is_kept

Name = tuple[str, str]
"""The container and the shared name."""


ASSIGNED = 1
"""The operand of ASSIGN_VARIABLE that holds the value. The first is the handle."""


def assigned_value(assign: tfl.OperatorOp) -> SSAValue:
    return assign.operands[ASSIGNED]


@dataclass
class ResourceVariable:
    name: str
    accesses: list[tfl.OperatorOp] = field(default_factory=list[tfl.OperatorOp])
    """The first function's READ_VARIABLE and ASSIGN_VARIABLE operators, in order."""
    initialisers: list[tfl.OperatorOp] = field(default_factory=list[tfl.OperatorOp])
    """The ASSIGN_VARIABLE operators that run once, before those."""
    is_private: bool = True
    """Whether nothing else uses it."""

    @property
    def reads(self) -> list[tfl.OperatorOp]:
        return [op for op in self.accesses if op.code == Builtin.READ_VARIABLE]

    @property
    def values(self) -> list[SSAValue]:
        """What is read and what is assigned."""
        return [op.result if op.results else assigned_value(op) for op in self.accesses]

    def first_value(self) -> Array | None:
        if not self.initialisers:
            return None
        value = assigned_value(self.initialisers[-1])
        maker = value.owner
        # A converter may store the value in another type, and convert it there.
        if isinstance(maker, tfl.OperatorOp) and len(maker.results) == 1 and is_on_constants(maker):
            results = evaluate(maker)
            return results[0].reshape(shape_of(value)) if results else None
        return constant_value(value)


def has_code(op: object, code: Builtin) -> bool:
    return isinstance(op, tfl.OperatorOp) and op.code == code


def _is_access(op: Operation, index: int) -> bool:
    counts = (len(op.operands), len(op.results))
    is_read = has_code(op, Builtin.READ_VARIABLE) and counts == (1, 1)
    return index == 0 and (is_read or (has_code(op, Builtin.ASSIGN_VARIABLE) and counts == (2, 0)))


def initialising_calls(module: ModuleOp) -> dict[FuncOp, tfl.OperatorOp]:
    """The functions that only a CALL_ONCE runs, before the first function touches any variable."""
    functions = functions_of(module)
    callers = callers_of(module)
    calls = set(calls_in(main_function(module)))
    found: dict[FuncOp, tfl.OperatorOp] = {}
    for op in main_function(module).body.ops:
        if isinstance(op, tfl.OperatorOp) and op.code == Builtin.CALL_ONCE and op in calls:
            (callee,) = callees_of(op, functions).values()
            if len(callers[callee]) == 1:
                found[callee] = op
        elif op in calls or _is_access(op, 0):
            break
    return found


def resource_variables(module: ModuleOp) -> list[ResourceVariable]:
    main = main_function(module)
    initialising = initialising_calls(module)
    variables: dict[Name, ResourceVariable] = {}
    handles: dict[SSAValue, ResourceVariable] = {}
    for function in functions_of(module):
        for op in function.body.ops:
            if isinstance(op, tfl.OperatorOp) and op.code == Builtin.VAR_HANDLE and len(op.results) == 1:
                options = dict(op.parameters.options.fields) if op.parameters.options else {}
                name = (options.get("container") or "", options.get("shared_name") or "")
                handles[op.result] = variables.setdefault(name, ResourceVariable(name[1]))
                handles[op.result].is_private &= not is_kept(op)
            for index, variable in (
                (index, handles[value]) for index, value in enumerate(op.operands) if value in handles
            ):
                if not (isinstance(op, tfl.OperatorOp) and _is_access(op, index)) or is_kept(op):
                    variable.is_private = False
                elif function is main:
                    variable.accesses.append(op)
                elif function in initialising and not op.results:
                    variable.initialisers.append(op)
                else:
                    variable.is_private = False
    return list(variables.values())
