"""The forms that `npu-legalize` gives a product and a search, for a chip that has kernels for them."""

from xdsl.dialects.builtin import TensorType
from xdsl.irdl import operand_def, prop_def, result_def

from ...hardware.boxes import CHANNELS, COLUMNS, ROWS, WHOLE_AXIS, AxisMap, BoxMap
from ...hardware.geometry import Window
from ...hardware.operations import Element
from ...hardware.output import PLAIN, Output
from ..constraints import constraint, mismatch, outside
from ..tensors import element_of, format_shape, shape_of
from .compound import Product, ProductAttr
from .definition import npu_op_definition
from .ops import TiledOp, activation, integer_tensors, scale_range, zero_point_range

_IMAGE_RANK = 4
_BATCH = AxisMap(ROWS - 1)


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
