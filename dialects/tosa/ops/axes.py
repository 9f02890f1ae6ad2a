"""What the operators that work along one axis share."""

from ...constraints import mismatch
from ...tensors import Dims
from ..accessors import Field
from ..attributes import INT
from ..definition import DialectOp
from ..rules.arguments import below, first, given, rank_of, rule, shape


class AxisOp(DialectOp):
    axis = Field(INT)

    @property
    def valid_axis(self) -> int:
        given(0 <= self.axis < rank_of(self.input))
        return self.axis

    def shape_with(self, *extent: int) -> Dims:
        """The input's shape with another extent along the axis, or without that axis."""
        axis = self.valid_axis
        dims = shape(self.input)
        return (*dims[:axis], *extent, *dims[axis + 1 :])


@rule("The axis is not negative.")
def axis_smaller_zero(op: AxisOp) -> str | None:
    return below("an axis of", [op.axis], 0)


@rule("The axis is not larger than the input's rank.")
def axis_larger_rank(op: AxisOp) -> str | None:
    rank = rank_of(op.input)
    return f"expected an axis below {rank}, got {op.axis}" if op.axis > rank else None


@rule("The axis is not the input's rank, as axes count from 0.")
def axis_rank_equals_length(op: AxisOp) -> str | None:
    rank = rank_of(op.input)
    return f"expected an axis below {rank}, got {op.axis}" if op.axis == rank else None


AXIS_RULES = (axis_smaller_zero, axis_larger_rank, axis_rank_equals_length)


@rule("The result has the input's extents along the other axes.", "ResultShapeMismatch")
def other_axes_kept(op: AxisOp) -> str | None:
    expected = shape(op.input)
    actual = shape(op.result, len(expected))
    others = [axis for axis in range(len(expected)) if axis != op.valid_axis]
    return first(mismatch(f"axis {axis} of the result to be", expected[axis], actual[axis]) for axis in others)
