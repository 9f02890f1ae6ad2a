"""The frame around each TOSA lowering."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar

from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ...dialects.constraints import Constraint, constraint, violations
from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.remarks import remark_of, set_remark
from ...dialects.tensors import element_type_of, is_tensor, shape_of, tensor_type
from ...dialects.tosa.ops import TosaOp, constant_value
from ...dialects.tosa.types import type_name
from ...hardware.arithmetic import Array
from ...hardware.operations import Element
from ..rewriting import Pattern

OpT = TypeVar("OpT", bound=TosaOp)
Rule = Constraint[Any]
STORAGE = {
    "i1": Element.I8,
    "i4": Element.I8,
    "i8": Element.I8,
    "i16": Element.I16,
    "i32": Element.I32,
    "ui8": Element.U8,
    "ui16": Element.U16,
}
"""How the NPU holds each type. A boolean is 0 or 1."""


def types(*allowed: str, of: Sequence[str] | None = None) -> Rule:
    """The results, and the operands named in `of` (all tensors by default), have one of some types."""

    def check(op: TosaOp) -> str | None:
        operands = list(filter(is_tensor, op.operands)) if of is None else [op.operand(name) for name in of]
        names = (type_name(value) for value in (*operands, *op.results))
        return next((f"a tensor is {name}" for name in names if name not in allowed), None)

    return Constraint("TensorType", f"Tensors are {', '.join(allowed)}.", check, blocking=True)


INTEGERS = types("i1", "i8", "i16", "i32")


def constants(*names: str) -> Rule:
    def check(op: TosaOp) -> str | None:
        return next((f"{name} is not" for name in names if constant_value(op.operand(name)) is None), None)

    return Constraint("ConstantOperand", f"These operands are constants: {', '.join(names)}.", check, blocking=True)


@constraint("Tensors have static shapes and at least one element.", blocking=True)
def static_shapes(op: TosaOp) -> str | None:
    tensors = filter(is_tensor, (*op.operands, *op.results))
    return next((f"got {value.type}" for value in tensors if min(shape_of(value), default=1) < 1), None)


def constant(op: TosaOp, name: str) -> Array:
    """An operand that a `constants` rule has vouched for."""
    array = constant_value(op.operand(name))
    assert array is not None, f"a support rule should have required a constant {name}"
    return array


def scalar(op: TosaOp, name: str) -> int:
    """A constant operand of one element, such as a zero point."""
    return int(constant(op, name).ravel()[0])


def storage_of(value: SSAValue) -> Element:
    return STORAGE[type_name(value)]


def stored(build: NpuBuilder, value: SSAValue) -> SSAValue:
    """A TOSA tensor as an npu value."""
    element = storage_of(value)
    if (array := constant_value(value)) is not None:
        return build.constant(array, element)
    if isinstance(value.owner, npu.BitcastOp) and value.owner.input.type == tensor_type(shape_of(value), element):
        return value.owner.input
    return build.bitcast(value, shape_of(value), element)


def is_candidate(op: TosaOp) -> bool:
    """Control flow is not lowered, nor is an op that has a remark already, for a broken REQUIRE."""
    return isinstance(op.parent_op(), FuncOp) and remark_of(op) is None


class Lowering(Pattern[OpT]):
    """Replaces an op that keeps the rules in `SUPPORT`, and leaves a remark on one that does not.

    docs/tosa-operators.md quotes each lowering's docstring and rules.
    """

    SUPPORT: ClassVar[tuple[Rule, ...]] = (INTEGERS,)

    @abstractmethod
    def lower(self, op: OpT, build: NpuBuilder, /) -> SSAValue:
        """The result's bytes, in any shape and type."""

    def rewrite(self, op: OpT, build: NpuBuilder, /) -> SSAValue | None:
        if not is_candidate(op):
            return None
        if found := violations(op, (static_shapes, *self.SUPPORT)):
            set_remark(op, " ".join(map(str, found)))
            return None
        value, shape = self.lower(op, build), shape_of(op.results[0])
        if element_type_of(value) == element_type_of(op.results[0]):
            return build.reshape(value, shape)
        return build.bitcast(value, shape, element_type_of(op.results[0]))
