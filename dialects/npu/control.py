"""Branches and loops. What they run are functions of the module, so that every pass sees plain blocks."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from xdsl.dialects.builtin import ModuleOp, TensorType
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute
from xdsl.irdl import operand_def, prop_def, traits_def, var_operand_def, var_result_def
from xdsl.traits import SymbolTable

from ..constraints import constraint, mismatch
from ..effects import ReadsOperands
from ..functions import functions_of
from ..records import MANY, RecordAttr
from ..tensors import bytes_of, is_tensor
from .definition import CompoundOp, npu_op_definition

RecordT = TypeVar("RecordT", bound=tuple[str, str])
CALLEE = "npu.callee"
"""Marks a function that exists only for the branch or the loop that names it."""


class ControlOp(CompoundOp[RecordT]):
    """Its record names two functions."""

    traits = traits_def(ReadsOperands())

    @property
    def callees(self) -> list[FuncOp]:
        found = (SymbolTable.lookup_symbol(self, name) for name in self.parameters)
        return [function for function in found if isinstance(function, FuncOp)]


AnyControl = ControlOp[Any]


@constraint(
    "The operands and results have static shapes and elements. Both functions exist, with a body.", blocking=True
)
def control_form(op: AnyControl) -> str | None:
    for value in (*op.operands, *op.results):
        if not is_tensor(value) or bytes_of(value) <= 0:
            return f"got {value.type}"
    found = [function.sym_name.data for function in op.callees if function.get_return_op()]
    return next((f"there is no function {name!r}" for name in op.parameters if name not in found), None)


def _spelled(types: Sequence[Attribute]) -> str:
    return f"({', '.join(map(str, types))})"


def _signature_fault(function: FuncOp, inputs: Sequence[Attribute], outputs: Sequence[Attribute]) -> str | None:
    found = function.function_type
    return mismatch(
        f"'{function.sym_name.data}' to be",
        f"{_spelled(inputs)} -> {_spelled(outputs)}",
        f"{_spelled(found.inputs.data)} -> {_spelled(found.outputs.data)}",
    )


class Branches(NamedTuple):
    then: str
    """The function that runs if the condition is not 0."""
    otherwise: str
    """The one that runs if it is."""


class BranchesAttr(RecordAttr[Branches]):
    name = "npu.branches"


@constraint("The condition is one byte. Each function takes the other operands, and gives the results.")
def branch_signatures(op: "IfOp") -> str | None:
    faults = (_signature_fault(function, op.inputs.types, op.result_types) for function in op.callees)
    return mismatch("a condition's byte count of", 1, bytes_of(op.condition)) or next(filter(None, faults), None)


@npu_op_definition
class IfOp(ControlOp[Branches]):
    """The results of one of two functions."""

    name = "npu.if"
    condition = operand_def(TensorType)
    inputs = var_operand_def(TensorType)
    outputs = var_result_def(TensorType)
    record = prop_def(BranchesAttr, prop_name="parameters")
    RECORD = BranchesAttr
    OPERANDS = (1, MANY)
    CONSTRAINTS = (control_form, branch_signatures)


class Loop(NamedTuple):
    condition: str
    """The function that gives 0 when the loop is to end."""
    body: str
    """The one that gives the next values."""


class LoopAttr(RecordAttr[Loop]):
    name = "npu.loop"


@constraint("Both functions take the operands. The condition gives one byte, and the body the first of the operands.")
def loop_signatures(op: "WhileOp") -> str | None:
    condition, body = op.callees
    flags = condition.get_return_op()
    sizes = [bytes_of(flag) if is_tensor(flag) else 0 for flag in flags.operands] if flags else []
    return (
        mismatch("results of", _spelled(op.operand_types[: len(op.results)]), _spelled(op.result_types))
        or mismatch("the condition's results to have the byte counts", [1], sizes)
        or _signature_fault(condition, op.operand_types, condition.function_type.outputs.data)
        or _signature_fault(body, op.operand_types, op.result_types)
    )


@npu_op_definition
class WhileOp(ControlOp[Loop]):
    """Puts its first operands through the body for as long as the condition holds. The others stay as they are."""

    name = "npu.while"
    inputs = var_operand_def(TensorType)
    outputs = var_result_def(TensorType)
    record = prop_def(LoopAttr, prop_name="parameters")
    RECORD = LoopAttr
    CONSTRAINTS = (control_form, loop_signatures)


def control_ops(module: ModuleOp) -> Iterator[AnyControl]:
    functions = functions_of(module)
    for function in functions if len(functions) > 1 else ():
        yield from (op for op in function.body.ops if isinstance(op, IfOp | WhileOp))


def erase_unnamed_functions(module: ModuleOp) -> None:
    """Those that a branch or a loop had, which is gone."""
    while True:
        named = {name for op in control_ops(module) for name in op.parameters}
        callees = (function for function in functions_of(module) if CALLEE in function.attributes)
        unnamed = [function for function in callees if function.sym_name.data not in named]
        if not unnamed:
            return
        for function in unnamed:
            module.body.block.erase_op(function)
