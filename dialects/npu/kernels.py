"""The forms that `npu-legalize` gives products, searches, gathers and scatters, for a chip that has them."""

from itertools import repeat

from xdsl.dialects.builtin import TensorType
from xdsl.irdl import operand_def, prop_def, result_def

from ...hardware.boxes import CHANNELS, COLUMNS, ROWS, WHOLE_AXIS, AxisMap, BoxMap
from ...hardware.geometry import POINT, Window
from ...hardware.operations import Element
from ...hardware.output import PLAIN, Output
from ..constraints import constraint, mismatch, outside
from ..tensors import element_of, format_shape, shape_of, tensor_type
from .compound import Product, ProductAttr
from .definition import npu_op_definition
from .ops import TiledOp, activation, integer_tensors, scale_range, zero_point_range

_IMAGE_RANK = 4
_BATCH = AxisMap(ROWS - 1)
_WHOLE = (_BATCH, WHOLE_AXIS, WHOLE_AXIS, WHOLE_AXIS)


@constraint(
    "The operands are 1x1xMxK and 1x1xNxK, both of 8 bits or both of 16, and the result is 1x1xMxN.", blocking=True
)
def dot_operands(op: "DotOp") -> str | None:
    first, second, result = map(shape_of, (op.first, op.second, op.res))
    if fault := outside("a rank", map(len, (first, second, result)), _IMAGE_RANK, _IMAGE_RANK):
        return fault
    *_, rows, columns = result
    expected = [(1, 1, rows, first[-1]), (1, 1, columns, first[-1]), (1, 1, rows, columns)]
    return (
        mismatch("shapes of", list(map(format_shape, expected)), list(map(format_shape, (first, second, result))))
        or outside("a width", element_of(op.first).bits, 8, 16)
        or mismatch("a second width of", element_of(op.first).bits, element_of(op.second).bits)
    )


@npu_op_definition
class DotOp(TiledOp[Product]):
    """For each pixel of the first operand and each of the second, the sum of the products of their channels."""

    name = "npu.dot"
    first = operand_def(TensorType)
    second = operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(ProductAttr, prop_name="parameters")
    RECORD = ProductAttr
    CONSTRAINTS = (integer_tensors, dot_operands, zero_point_range, scale_range, activation)

    @property
    def zero_points(self) -> tuple[int, ...]:
        return self.parameters.zero_points

    def operand_maps(self) -> tuple[BoxMap, ...]:
        return (_BATCH, WHOLE_AXIS, AxisMap(COLUMNS), WHOLE_AXIS), (_BATCH, WHOLE_AXIS, AxisMap(CHANNELS), WHOLE_AXIS)


@constraint("The source is NHWC, of 8 or 16 bits. The result is i32, with a width of 1.")
def row_search(op: "RowArgMaxOp") -> str | None:
    shape = shape_of(op.source)
    if fault := mismatch("a rank of", _IMAGE_RANK, len(shape)):
        return fault
    batch, height, _, depth = shape
    return (
        outside("a width", element_of(op.source).bits, 8, 16)
        or mismatch("a result of", format_shape((batch, height, 1, depth)), format_shape(shape_of(op.res)))
        or mismatch("the type", Element.I32, element_of(op.res))
    )


@npu_op_definition
class RowArgMaxOp(TiledOp[tuple[()]]):
    """For each row and channel, the column of the first largest value."""

    name = "npu.row_argmax"
    source = operand_def(TensorType)
    res = result_def(TensorType)
    CONSTRAINTS = (integer_tensors, row_search)

    @property
    def output(self) -> Output:
        return PLAIN

    @property
    def zero_points(self) -> tuple[int, ...]:
        return (0,)

    @property
    def window(self) -> Window:
        return Window((1, shape_of(self.source)[COLUMNS]))

    def operand_maps(self) -> tuple[BoxMap, ...]:
        return ((_BATCH, AxisMap(ROWS), WHOLE_AXIS, AxisMap(CHANNELS)),)


@constraint(
    "The source is 1xNxKxC, the indices are 1x1xNxW of i32, and the rows that they name are 1xNxWxC.", blocking=True
)
def row_operands(op: "TakeRowsOp | PutRowsOp") -> str | None:
    if fault := outside("a rank", (len(shape_of(each)) for each in op.operands), _IMAGE_RANK, _IMAGE_RANK):
        return fault
    _, planes, extent, depth = shape_of(op.source)
    count = shape_of(op.indices)[-1]
    source = tensor_type((1, planes, extent, depth), element_of(op.source))
    rows = tensor_type((1, planes, count, depth), element_of(op.source))
    indices = tensor_type((1, 1, planes, count), Element.I32)
    expected = (source, indices, rows) if isinstance(op, TakeRowsOp) else (source, indices, rows, source)
    faults = map(mismatch, repeat("the type"), expected, (*op.operand_types, op.res.type))
    return next(filter(None, faults), None)


class MovesRows(TiledOp[tuple[()]]):
    @property
    def output(self) -> Output:
        return PLAIN

    @property
    def zero_points(self) -> tuple[int, ...]:
        return (0,) * len(self.operands)

    @property
    def window(self) -> Window:
        return POINT


@npu_op_definition
class TakeRowsOp(MovesRows):
    """In each of N planes, row `i` of the result is row `indices[i]` of the source."""

    name = "npu.take_rows"
    source = operand_def(TensorType)
    indices = operand_def(TensorType)
    res = result_def(TensorType)
    CONSTRAINTS = (integer_tensors, row_operands)

    def operand_maps(self) -> tuple[BoxMap, ...]:
        return _WHOLE, _WHOLE


@npu_op_definition
class PutRowsOp(MovesRows):
    """A copy of the source in which, in each of N planes, row `indices[i]` is row `i` of the updates."""

    name = "npu.put_rows"
    source = operand_def(TensorType)
    indices = operand_def(TensorType)
    updates = operand_def(TensorType)
    res = result_def(TensorType)
    CONSTRAINTS = TakeRowsOp.CONSTRAINTS

    def operand_maps(self) -> tuple[BoxMap, ...]:
        return (_BATCH, AxisMap(ROWS), AxisMap(COLUMNS), AxisMap(CHANNELS)), _WHOLE, _WHOLE
