"""The rules for an exact lowering that many ops have in their `SUPPORT`. They are for ops that verify."""

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ...constraints import Constraint
from ...remarks import remark_of
from ...tensors import is_tensor
from ..base import TosaOp, constant_value
from ..types import type_name
from .arguments import first


def tensor_types(*allowed: str, of: tuple[str, ...] | None = None) -> Constraint[TosaOp]:
    """The results, and the operands named in `of` (all tensors by default), have one of some types."""

    def check(op: TosaOp) -> str | None:
        operands = filter(is_tensor, op.operands) if of is None else map(op.argument, of)
        names = map(type_name, (*operands, *op.results))
        return first(f"a tensor is {name}" for name in names if name not in allowed)

    return Constraint("TensorType", f"Tensors are {', '.join(allowed)}.", check, blocking=True)


INTEGER_TENSORS = tensor_types("i1", "i8", "i16", "i32")
NARROW_TENSORS = tensor_types("i8", "i16")


def constants(*names: str) -> Constraint[TosaOp]:
    def check(op: TosaOp) -> str | None:
        return first(f"{name} is not a constant" for name in names if constant_value(op.argument(name)) is None)

    return Constraint("ConstantOperand", f"These operands are constants: {', '.join(names)}.", check, blocking=True)


def is_candidate(op: Operation) -> bool:
    """Control flow is not lowered, nor is an op that has a remark already, for a broken REQUIRE."""
    return isinstance(op.parent_op(), FuncOp) and remark_of(op) is None
