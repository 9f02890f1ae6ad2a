"""Operators that scale each row as a whole."""

from ..constraints import constraint, outside
from ..tensors import element_of, shape_of
from . import rules
from .base import FusedOp, OperatorOp, ShapeKeepingOp
from .rules import I8, U8

MAX_NORM_DEPTH = (1 << 29) // U8.max**2
_RESULT_STEPS = 128
"""Those in 1.0, which is half of the result's range."""


@constraint(f"The last axis has 1 to {MAX_NORM_DEPTH} values, so that the sum of squares is below 2^29.")
def norm_depth(op: OperatorOp) -> str | None:
    return outside("a depth", (shape_of(op.input) or (0,))[-1], 1, MAX_NORM_DEPTH)


@constraint("The result has the scale 1/128, the zero point in the middle of its type, and no fused activation.")
def norm_output(op: FusedOp) -> str | None:
    if fault := rules.result_quantisation_fault(op, 1 / _RESULT_STEPS, element_of(op.result).min + _RESULT_STEPS):
        return fault
    return None if op.activation == "NONE" else f"the fused activation is {op.activation}, not NONE"


class L2NormalizationOp(ShapeKeepingOp, FusedOp):
    """Each row along the last axis, divided by its Euclidean length."""

    name = "tfl.l2_normalization"
    OPTIONS = "L2NormOptions"
    CONSTRAINTS = (rules.same_shape,)
    SUPPORT = (*rules.feature_map_support(I8, U8), norm_depth, norm_output)


OPS = (L2NormalizationOp,)
