"""A product whose second factor is bytes that other ops have written in the chip's code for weights."""

import math
from typing import NamedTuple

from xdsl.dialects.builtin import TensorType
from xdsl.irdl import operand_def, prop_def, result_def

from ...hardware.boxes import COLUMNS, ROWS, WHOLE_AXIS, AxisMap, BoxMap
from ...hardware.geometry import Window, ceil_div
from ...hardware.operations import Element
from ...hardware.output import PLAIN, Output
from ..constraints import constraint, mismatch, outside
from ..records import RecordAttr
from ..tensors import element_of, format_shape, shape_of
from .definition import npu_op_definition
from .ops import ComputeOp, activation, integer_tensors, scale_range, zero_point_range
from .strided import Strided

_IMAGE_RANK = 4
_ORDER_RANK = 6


class Coding(NamedTuple):
    order: Strided
    """Where each code is in its stream. The axes are two for the channels, the rows, and three for the depth."""
    first: int
    """Where the very first code is instead."""
    channels: int
    """How many the result has. They take turns among the streams."""
    zero_point: int = 0
    """What is subtracted from each input."""
    output: Output = PLAIN
    """What follows the computation."""


class CodingAttr(RecordAttr[Coding]):
    name = "npu.coding"


@constraint(
    "The source is 1xTxMxK, of 8 or 16 bits, the codes are 1x1xSxL of ui8, and the result is 1x1xMxN.", blocking=True
)
def coded_operands(op: "CodedDotOp") -> str | None:
    source = shape_of(op.source)
    codes = shape_of(op.codes)
    if fault := outside("a rank", (len(source), len(codes)), _IMAGE_RANK, _IMAGE_RANK):
        return fault
    expected = (1, 1, source[2], op.parameters.channels)
    return (
        outside("a leading extent", (source[0], *codes[:2]), 1, 1)
        or outside("a width", element_of(op.source).bits, 8, 16)
        or mismatch("codes of", Element.U8, element_of(op.codes))
        or mismatch("a result of", format_shape(expected), format_shape(shape_of(op.res)))
    )


@constraint("The order has a code for each channel of a stream, each row and each input channel, within the stream.")
def coded_order(op: "CodedDotOp") -> str | None:
    order, first, channels, _, _ = op.parameters
    if fault := outside("a rank", (len(order.shape), len(order.strides)), _ORDER_RANK, _ORDER_RANK):
        return fault
    _, rows, _, depth = shape_of(op.source)
    *_, streams, length = shape_of(op.codes)
    return (
        outside("a channel count", ceil_div(channels, streams), 1, math.prod(order.shape[:2]))
        or mismatch("a row count of", rows, order.shape[2])
        or outside("a depth", depth, 1, math.prod(order.shape[3:]))
        or outside("a position", (*order.bounds, first), 0, length - 1)
    )


@npu_op_definition
class CodedDotOp(ComputeOp[Coding]):
    """For each column and channel, the sum over all rows and input channels of the source times a weight.

    A weight's code is twice its magnitude, plus one if it is negative.
    """

    name = "npu.coded_dot"
    source = operand_def(TensorType)
    codes = operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(CodingAttr, prop_name="parameters")
    RECORD = CodingAttr
    CONSTRAINTS = (integer_tensors, coded_operands, coded_order, zero_point_range, scale_range, activation)

    @property
    def zero_points(self) -> tuple[int, ...]:
        return self.parameters.zero_point, 0

    @property
    def window(self) -> Window:
        return Window((shape_of(self.source)[ROWS], 1))

    def operand_maps(self) -> tuple[BoxMap, ...]:
        batch = AxisMap(ROWS - 1)
        return (batch, WHOLE_AXIS, AxisMap(COLUMNS), WHOLE_AXIS), (batch, WHOLE_AXIS, WHOLE_AXIS, WHOLE_AXIS)
