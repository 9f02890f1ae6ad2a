"""Comparisons, and operators on booleans."""

from typing import ClassVar

import numpy as np
from xdsl.ir import SSAValue

from ..constraints import constraint
from ..quant import optional_quantisation_of, quantisation_of
from ..tensors import Dims, dtype_of, optional_element_of, shape_of
from . import rules
from .accessors import Operand, Option
from .inference import ShapedOp, has_elements, static_shapes
from .open_shapes import common_shape
from .reductions import reduced_axes, reduced_shape
from .rules import BOOL, I8, I16, I32, U8


class PairOp(ShapedOp):
    """A function of one element of each of two operands. If these do not broadcast, that is left to the runtime."""

    lhs = Operand(0)
    rhs = Operand(1)

    @property
    def sources(self) -> tuple[SSAValue, ...]:
        return self.lhs, self.rhs

    def derive_shapes(self) -> list[Dims]:
        return [common_shape(shape_of(self.lhs), shape_of(self.rhs))]


def _compared_types(*allowed: str) -> rules.Rule:
    def check(op: "ComparisonOp") -> str | None:
        if rules.storage_name(op.lhs) not in allowed:
            return f"operand 0 is {rules.type_name(op.lhs)}, not {rules.one_of(allowed)}"
        if dtype_of(op.rhs) != dtype_of(op.lhs):
            return f"operand 1 is {rules.type_name(op.rhs)}, but operand 0 is {rules.type_name(op.lhs)}"
        return None if rules.is_boolean(op.result) else f"the result is {rules.type_name(op.result)}, not {BOOL}"

    sentence = f"The operands share one type of {', '.join(allowed)}, and the result is {BOOL}."
    return rules.Rule("TensorType", sentence, check, blocking=True)


@constraint(
    "Where the reference rescales the operands, each has one positive scale below 1 and a zero point within its "
    "type, which is 0 at 16 bits. With other scales the reference aborts, or depends on the processor."
)
def compared_scales(op: "ComparisonOp") -> str | None:
    if not op.rescales:
        return None
    for operand in op.sources:
        if fault := rules.quantisation_fault(op, operand):
            return fault
        if fault := rules.ratio_fault(f"the scale of {rules.role_of(op, operand)}", quantisation_of(operand).scale, 1):
            return fault
    return rules.symmetric_int16.check(op)


class ComparisonOp(PairOp):
    FUNCTION: ClassVar[np.ufunc]
    SUPPORT = (_compared_types(I8, U8, I16, I32), has_elements, static_shapes, compared_scales)

    @property
    def rescales(self) -> bool:
        """Whether the reference compares real values, in steps of 1/256, and not the stored integers."""
        return optional_element_of(self.lhs) in (I8, U8)


class GreaterOp(ComparisonOp):
    """`lhs > rhs`. As in the reference kernel, 8-bit operands count in steps of 1/256, and wider ones as stored."""

    name = "tfl.greater"
    FUNCTION = np.greater


class GreaterEqualOp(ComparisonOp):
    """`lhs >= rhs`, compared as GREATER does."""

    name = "tfl.greater_equal"
    FUNCTION = np.greater_equal


class LessOp(ComparisonOp):
    """`lhs < rhs`, compared as GREATER does."""

    name = "tfl.less"
    FUNCTION = np.less


class LessEqualOp(ComparisonOp):
    """`lhs <= rhs`, compared as GREATER does."""

    name = "tfl.less_equal"
    FUNCTION = np.less_equal


class EqualityOp(ComparisonOp):
    SUPPORT = (_compared_types(BOOL, I8, U8, I16, I32), has_elements, static_shapes, compared_scales)


class EqualOp(EqualityOp):
    """`lhs == rhs`. As in the reference kernel, quantised operands of 8 or 16 bits count in steps of 1/256."""

    name = "tfl.equal"
    FUNCTION = np.equal

    @property
    def rescales(self) -> bool:
        is_quantised = any(map(optional_quantisation_of, self.sources))
        return super().rescales or (optional_element_of(self.lhs) is I16 and is_quantised)


class NotEqualOp(EqualityOp):
    """`lhs != rhs`, compared as EQUAL does. The reference kernel has no form for plain i16."""

    name = "tfl.not_equal"
    FUNCTION = np.not_equal

    @property
    def rescales(self) -> bool:
        return optional_element_of(self.lhs) in (I8, U8, I16)


class LogicalAndOp(PairOp):
    """Whether both `lhs` and `rhs` hold."""

    name = "tfl.logical_and"
    SUPPORT = (rules.types(BOOL, operands=None), has_elements, static_shapes)


class LogicalOrOp(PairOp):
    """Whether `lhs` or `rhs` holds."""

    name = "tfl.logical_or"
    SUPPORT = LogicalAndOp.SUPPORT


class LogicalNotOp(ShapedOp):
    """The opposite of `input`."""

    name = "tfl.logical_not"
    SUPPORT = LogicalAndOp.SUPPORT

    def derive_shapes(self) -> list[Dims]:
        return [shape_of(self.input)]


class QuantifierOp(ShapedOp):
    """One boolean for all those along some axes."""

    reduction_indices = Operand(1)
    keep_dims = Option[bool]()
    OPTIONS = "ReducerOptions"
    SUPPORT = (rules.types(BOOL), has_elements, static_shapes)

    @property
    def axes(self) -> list[int]:
        return reduced_axes(self.input, self.reduction_indices)

    def derive_shapes(self) -> list[Dims]:
        return [reduced_shape(self.input, self.reduction_indices, self.keep_dims)]


class ReduceAllOp(QuantifierOp):
    """Whether all values along the given axes hold."""

    name = "tfl.reduce_all"


class ReduceAnyOp(QuantifierOp):
    """Whether any value along the given axes holds."""

    name = "tfl.reduce_any"


OPS = (
    *(EqualOp, NotEqualOp, GreaterOp, GreaterEqualOp, LessOp, LessEqualOp),
    *(LogicalAndOp, LogicalOrOp, LogicalNotOp, ReduceAllOp, ReduceAnyOp),
)
