"""The product of matrices, and the search along an axis."""

from typing import NamedTuple

from xdsl.dialects.builtin import IntegerType, TensorType, i32, i64
from xdsl.ir import SSAValue
from xdsl.irdl import operand_def, prop_def, result_def

from ...hardware.operations import Element
from ...hardware.output import PLAIN, Output
from ..constraints import constraint, mismatch, outside
from ..records import RecordAttr
from ..tensors import element_of, element_type_of, format_shape, is_tensor, shape_of
from .definition import CompoundOp, npu_op_definition
from .ops import HasOutputStage, activation, is_integer_tensor, scale_range, zero_point_range

I48 = IntegerType(48)
_MATRIX_RANK = 3
NARROW = (Element.I8, Element.U8, Element.I16)
_FACTOR_TYPES = (
    (Element.I8, Element.I8),
    (Element.U8, Element.U8),
    (Element.I16, Element.I8),
    (Element.I16, Element.I16),
)


def is_wide_tensor(value: SSAValue) -> bool:
    return is_tensor(value) and element_type_of(value) == I48 and min(shape_of(value), default=1) > 0


@constraint("An i48 result has no zero points and no output stage. Any other keeps the rules of a computing op's.")
def sum_output(op: HasOutputStage) -> str | None:
    if not is_wide_tensor(op.result):
        return zero_point_range.check(op) or scale_range.check(op) or activation.check(op)
    if any(op.zero_points):
        return "the result is i48, and there is a zero point"
    return None if op.output == PLAIN else "the result is i48, and there is an output stage"


class Product(NamedTuple):
    zero_points: tuple[int, int] = (0, 0)
    """What is subtracted from each operand."""
    output: Output = PLAIN
    """What follows the sums. Its channels are the result's columns, and its scale must bring each within 32 bits."""


class ProductAttr(RecordAttr[Product]):
    name = "npu.product"


@constraint("Tensors have 8, 16 or 32 bits, but the product of two of i16 may be i48.", blocking=True)
def matrix_types(op: "MatMulOp") -> str | None:
    for operand in op.operands:
        if not is_integer_tensor(operand):
            return f"an operand is {operand.type}"
    is_wide_sum = is_wide_tensor(op.res) and element_of(op.second) is Element.I16
    return None if is_wide_sum or is_integer_tensor(op.res) else f"the result is {op.res.type}"


@constraint("The operands are BxMxK and BxKxN, and the result is BxMxN.", blocking=True)
def matrix_shapes(op: "MatMulOp") -> str | None:
    shapes = [shape_of(value) for value in (op.first, op.second, op.res)]
    if fault := outside("a rank", map(len, shapes), _MATRIX_RANK, _MATRIX_RANK):
        return fault
    first, second, result = shapes
    batch, rows, depth = first
    columns = second[-1]
    if fault := mismatch("a second operand of", format_shape((batch, depth, columns)), format_shape(second)):
        return fault
    return mismatch("a result of", format_shape((batch, rows, columns)), format_shape(result))


@constraint("The operands are both i8 or both ui8, or the first is i16 and the second i8 or i16.")
def factor_types(op: "MatMulOp") -> str | None:
    first = element_of(op.first)
    second = element_of(op.second)
    return None if (first, second) in _FACTOR_TYPES else f"the operands are {first} and {second}"


@npu_op_definition
class MatMulOp(CompoundOp[Product]):
    """For each of a batch of pairs of matrices, their product."""

    name = "npu.matmul"
    first = operand_def(TensorType)
    second = operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(ProductAttr, prop_name="parameters")
    RECORD = ProductAttr
    CONSTRAINTS = (matrix_types, matrix_shapes, factor_types, sum_output)

    @property
    def zero_points(self) -> tuple[int, int]:
        return self.parameters.zero_points

    @property
    def output(self) -> Output:
        return self.parameters.output


class Search(NamedTuple):
    axis: int
    """The axis to search along."""
    smallest: bool = False
    """Whether to find the smallest value, in place of the largest."""


class SearchAttr(RecordAttr[Search]):
    name = "npu.search"


@constraint("The source has 8 or 16 bits and at least one element, and the result is i32 or i64.", blocking=True)
def search_types(op: "ArgMaxOp") -> str | None:
    if not is_integer_tensor(op.source, NARROW):
        return f"the source is {op.source.type}"
    return None if is_tensor(op.res) and element_type_of(op.res) in (i32, i64) else f"the result is {op.res.type}"


@constraint("The result has the source's shape without the axis.")
def searched_shape(op: "ArgMaxOp") -> str | None:
    shape = shape_of(op.source)
    axis = op.parameters.axis
    if fault := outside("an axis", axis, 0, len(shape) - 1):
        return fault
    return mismatch("a result of", format_shape(shape[:axis] + shape[axis + 1 :]), format_shape(shape_of(op.res)))


@npu_op_definition
class ArgMaxOp(CompoundOp[Search]):
    """The position of the first largest value along an axis."""

    name = "npu.argmax"
    source = operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(SearchAttr, prop_name="parameters")
    RECORD = SearchAttr
    CONSTRAINTS = (search_types, searched_shape)
