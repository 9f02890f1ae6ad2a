"""Plain integer operations and reductions. How they are best done differs from chip to chip."""

from enum import StrEnum
from typing import NamedTuple

from xdsl.dialects.builtin import TensorType
from xdsl.irdl import operand_def, prop_def, result_def, var_operand_def

from ...hardware.operations import Element
from ...hardware.packed import Packed
from ..constraints import constraint, mismatch, outside
from ..records import RecordAttr
from ..tensors import broadcast_shape, element_of, format_shape, shape_of
from .definition import CompoundOp, npu_op_definition
from .ops import PoolKind, integer_tensors

I8, I16, I32 = Element.I8, Element.I16, Element.I32


class IntegerKind(StrEnum):
    AND = "and"
    OR = "or"
    XOR = "xor"
    EQUAL = "equal"
    GREATER = "greater"
    GREATER_EQUAL = "greater_equal"
    SELECT = "select"
    MULTIPLY = "multiply"
    DIVIDE = "divide"
    SHIFT_LEFT = "shift_left"
    SHIFT_RIGHT = "shift_right"
    SHIFT_RIGHT_ROUNDED = "shift_right_rounded"
    SHIFT_RIGHT_LOGICAL = "shift_right_logical"
    TRUNCATE = "truncate"
    INTERPOLATE = "interpolate"

    @property
    def is_comparison(self) -> bool:
        return self in (IntegerKind.EQUAL, IntegerKind.GREATER, IntegerKind.GREATER_EQUAL)


class Integer(NamedTuple):
    kind: IntegerKind
    """A truth value is an i8 of 0 or 1. A product, a left shift and a truncation keep the low bits. A quotient is
    rounded toward zero, and must exist. The amount of a shift is less than the width, and not negative."""
    pairs: Packed | None = None
    """For `interpolate`, 512 pairs of base and slope. The result keeps all 7 bits of the fraction."""


class IntegerAttr(RecordAttr[Integer]):
    name = "npu.integer"


def _signatures(kind: IntegerKind) -> list[tuple[Element, ...]]:
    """The types of the operands and then of the result."""
    if kind.is_comparison:
        return [(I32, I32, I8)]
    match kind:
        case IntegerKind.SELECT:
            return [(I8, each, each, each) for each in (I8, I16, I32)]
        case IntegerKind.MULTIPLY | IntegerKind.DIVIDE:
            return [(I32, I32, I32)]
        case IntegerKind.TRUNCATE:
            return [(I16, I8), (I32, I8), (I32, I16)]
        case IntegerKind.INTERPOLATE:
            return [(I16, I32)]
        case _:
            return [(each, each, each) for each in (I8, I16, I32)]


@constraint(
    "Types are signed. A comparison takes i32 to i8, `multiply` and `divide` are of i32, `truncate` narrows, and "
    "`interpolate` takes i16 to i32. The others keep one type, after the i8 condition of `select`.",
    blocking=True,
)
def integer_types(op: "IntegerOp") -> str | None:
    kind = op.parameters.kind
    types = tuple(map(element_of, (*op.operands, op.res)))
    return None if types in _signatures(kind) else f"{kind} takes ({', '.join(types[:-1])}) to {types[-1]}"


@constraint("The operands have the result's rank, and broadcast to its shape.")
def integer_shapes(op: "IntegerOp") -> str | None:
    shapes = [shape_of(operand) for operand in op.operands]
    rank = len(shape_of(op.res))
    fault = outside("a rank", map(len, shapes), rank, rank)
    return fault or mismatch("a result of", broadcast_shape(*shapes), shape_of(op.res))


@constraint("`interpolate` alone has pairs: 512 of them, of i16.")
def interpolation_pairs(op: "IntegerOp") -> str | None:
    kind, pairs = op.parameters
    expected = (I16.dtype, (512, 2)) if kind is IntegerKind.INTERPOLATE else None
    return mismatch("pairs of", expected, pairs and pairs[:2])


@npu_op_definition
class IntegerOp(CompoundOp[Integer]):
    """A function of one element of each operand, as a processor has it. Axes of extent 1 broadcast."""

    name = "npu.integer"
    sources = var_operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(IntegerAttr, prop_name="parameters")
    RECORD = IntegerAttr
    CONSTRAINTS = (integer_tensors, integer_types, integer_shapes, interpolation_pairs)


class Reduction(NamedTuple):
    kind: PoolKind
    """A maximum, a minimum, or a sum of i32 values whose running total fits."""
    axis: int
    """The axis that is left with the extent 1."""


class ReductionAttr(RecordAttr[Reduction]):
    name = "npu.reduction"


@constraint("A reduction is a maximum, a minimum or a sum of i32. It keeps its type, and leaves its axis the extent 1.")
def reduction_form(op: "ReduceOp") -> str | None:
    kind, axis = op.parameters
    shape = shape_of(op.source)
    element = element_of(op.source)
    if element is Element.U32 or not (kind.is_extreme or (kind is PoolKind.SUM and element is I32)):
        return f"it is the {kind} of {element}"
    expected = (*shape[:axis], 1, *shape[axis + 1 :])
    return (
        outside("an axis", axis, 0, len(shape) - 1)
        or mismatch("the type", element, element_of(op.res))
        or mismatch("a result of", format_shape(expected), format_shape(shape_of(op.res)))
    )


@npu_op_definition
class ReduceOp(CompoundOp[Reduction]):
    """One value of all those along an axis."""

    name = "npu.reduce"
    source = operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(ReductionAttr, prop_name="parameters")
    RECORD = ReductionAttr
    CONSTRAINTS = (integer_tensors, reduction_form)
