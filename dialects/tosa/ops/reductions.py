"""The reductions and ARGMAX."""

from itertools import product

from xdsl.ir import SSAValue

from ...constraints import constraint, mismatch, outside
from ...lowering_limits import MAX_SEARCHED_EXTENT
from ...tensors import Dims
from ..accessors import Field, Operand
from ..attributes import NAN_MODE
from ..base import computing_traits
from ..rules.arguments import given, rank_of, result_differs, rule, shape
from ..rules.signatures import NOT_SCALAR, ranks, same_rank
from ..rules.support import INTEGER_TENSORS, tensor_types
from ..traits import FoldsToOperand
from ..type_tables import BOOLEANS, FLOAT_TYPES, FLOATS, FP8_TYPES, INTEGERS, Rows
from ..types import integer_bits, type_name
from .axes import AXIS_RULES, AxisOp, other_axes_kept


@rule("The result has one axis fewer than the input.")
def argmax_output_rank_mismatch(op: "ArgMaxOp") -> str | None:
    given(rank_of(op.input) > 0)
    return mismatch("a result of rank", rank_of(op.input) - 1, rank_of(op.result))


@rule("The result has the input's shape without the axis.")
def argmax_output_shape_mismatch(op: "ArgMaxOp") -> str | None:
    return result_differs(op, op.derive_shape())


@constraint(f"The axis has at most {MAX_SEARCHED_EXTENT} elements.")
def axis_extent(op: "ArgMaxOp") -> str | None:
    return outside("an extent", shape(op.input)[op.axis], 1, MAX_SEARCHED_EXTENT)


class ArgMaxOp(AxisOp):
    """The position of the first largest value along an axis, which the result lacks."""

    name = "tosa.argmax"
    input = Operand()
    nan_mode = Field(NAN_MODE, "PROPAGATE")
    TYPES = (
        Rows(product(("i8", *FLOAT_TYPES, *FP8_TYPES), ["i32"]), "output"),
        Rows([("i16", "i32")], "output", needs="int16"),
    )
    CONSTRAINTS = (ranks(input=NOT_SCALAR), *AXIS_RULES, argmax_output_rank_mismatch, argmax_output_shape_mismatch)
    SUPPORT = (tensor_types("i8", "i16", "i32"), axis_extent)

    def derive_shape(self) -> Dims:
        return self.shape_with()


@rule("The result has one element along the reduced axis.")
def shape_of_axis_not_one(op: "ReduceOp") -> str | None:
    dims = shape(op.result)
    given(0 <= op.axis < len(dims))
    return mismatch(f"axis {op.axis} of the result to be", 1, dims[op.axis])


class ReduceOp(AxisOp):
    """Makes one value of those along an axis, which the result keeps."""

    input = Operand()
    CONSTRAINTS = (
        ranks(input=NOT_SCALAR, output=NOT_SCALAR),
        *AXIS_RULES,
        same_rank,
        shape_of_axis_not_one,
        other_axes_kept,
    )
    traits = computing_traits(FoldsToOperand())

    def derive_shape(self) -> Dims:
        return self.shape_with(1)

    def unchanged_operand(self) -> SSAValue | None:
        """A single integer is its own reduction. A float may lose the sign of its zero."""
        return self.input if integer_bits(type_name(self.input)) else None


class ReduceAllOp(ReduceOp):
    """Whether all the values along an axis are true."""

    name = "tosa.reduce_all"
    TYPES = (BOOLEANS,)
    SUPPORT = (INTEGER_TENSORS,)


class ReduceAnyOp(ReduceOp):
    """Whether any value along an axis is true."""

    name = "tosa.reduce_any"
    TYPES = (BOOLEANS,)
    SUPPORT = (INTEGER_TENSORS,)


class ReduceMaxOp(ReduceOp):
    """The largest value along an axis."""

    name = "tosa.reduce_max"
    nan_mode = Field(NAN_MODE, "PROPAGATE")
    TYPES = (INTEGERS, FLOATS)
    SUPPORT = (INTEGER_TENSORS,)


class ReduceMinOp(ReduceOp):
    """The smallest value along an axis."""

    name = "tosa.reduce_min"
    nan_mode = Field(NAN_MODE, "PROPAGATE")
    TYPES = (INTEGERS, FLOATS)
    SUPPORT = (INTEGER_TENSORS,)


class ReduceProductOp(ReduceOp):
    """The product of the values along an axis."""

    name = "tosa.reduce_product"
    TYPES = (FLOATS,)


class ReduceSumOp(ReduceOp):
    """The sum of the values along an axis. No partial sum of integers may overflow."""

    name = "tosa.reduce_sum"
    TYPES = (Rows(["i32"]), FLOATS)
    SUPPORT = (INTEGER_TENSORS,)
