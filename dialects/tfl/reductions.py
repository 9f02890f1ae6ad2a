"""Operators that combine the values along some axes."""

import math

import numpy as np
from xdsl.ir import SSAValue

from ...hardware.arithmetic import quantise_scale
from ...hardware.operations import Scale
from ..constraints import constraint, mismatch, outside
from ..quant import quantisation_of
from ..tensors import Dims, dtype_of, element_of, optional_element_of, shape_of, size_of
from . import rules
from .accessors import Operand, Option
from .base import OperatorOp, ShapeKeepingOp, constant_value, integers_in, required_constant
from .open_shapes import require
from .rules import BOOL, I8, I16, I32, U8

MAX_SUMMED = {8: 1 << 23, 16: 1 << 16, 32: 1 << 15}
"""How many values of each width fit a 32-bit sum. Those of 32 bits are summed by halves."""
MAX_SOFTMAX_DEPTH = 65535
MAX_SUMMED_POWERS = 4095
"""How many exponentials of 8-bit values fit the reference's sum."""
MAX_SEARCHED = 1 << 20
_MULTIPLIER_BITS = 31
"""A scale with this shift is its multiplier as a fraction of 1."""
_MAX_MEAN_SHIFT = 62
_WIDE_SOFTMAX_STEPS = 1 << 15
_SOFTMAX_SCALE_TOLERANCE = 0.001
_LEAST_STEEPNESS = 2.0**-26
_MAX_WIDE_STEEPNESS = 4
_LOG_SOFTMAX_SCALE = 1 / 16
_MAX_LOG_SOFTMAX_STEEPNESS = 16


def reduced_shape(source: SSAValue, named_axes: SSAValue | None, keeps_axes: bool) -> Dims:
    """The source's shape, with the named axes made 1 or removed."""
    shape = shape_of(source)
    given = integers_in(named_axes, "axes") if shape else []
    require(outside("an axis", given, -len(shape), len(shape) - 1))
    axes = {axis % len(shape) for axis in given}
    return tuple(1 if axis in axes else extent for axis, extent in enumerate(shape) if keeps_axes or axis not in axes)


def reduced_axes(source: SSAValue, named_axes: SSAValue) -> list[int]:
    """In order, and none of them negative."""
    rank = len(shape_of(source))
    if not rank:
        return []
    return sorted({axis % rank for axis in required_constant(named_axes).ravel().tolist()})


class ReductionOp(OperatorOp):
    """One value for all those along some axes."""

    reduction_indices = Operand(1)

    @property
    def axes(self) -> list[int]:
        return reduced_axes(self.input, self.reduction_indices)

    @property
    def reduced_count(self) -> int:
        return math.prod(shape_of(self.input)[axis] for axis in self.axes)

    @property
    def scale_ratio(self) -> float:
        return rules.over_scale(quantisation_of(self.input).scale, self.result)

    def derive_shapes(self) -> list[Dims]:
        return [reduced_shape(self.input, self.reduction_indices, keeps_axes=False)]


class ReducerOp(ReductionOp):
    """A reduction that may keep its axes, with the extent 1."""

    keep_dims = Option[bool]()
    OPTIONS = "ReducerOptions"

    def derive_shapes(self) -> list[Dims]:
        return [reduced_shape(self.input, self.reduction_indices, self.keep_dims)]


@constraint(
    "The axes are integers within the input's rank, and the result holds what the other axes span.", blocking=True
)
def reduction_axes(op: ReductionOp) -> str | None:
    axes = constant_value(op.reduction_indices)
    shape = shape_of(op.input)
    if axes is None or not shape:
        return None
    if axes.dtype.kind != "i":
        return f"the axes are {axes.dtype}, not signed integers"
    if fault := outside("an axis", axes.ravel().tolist(), -len(shape), len(shape) - 1):
        return fault
    kept = [extent for axis, extent in enumerate(shape) if axis not in op.axes]
    return mismatch("a result size of", math.prod(kept), size_of(op.result))


_REDUCTION_FORM = (rules.not_empty, rules.symmetric_int16, rules.constant(ReductionOp.reduction_indices, "axes"))
_REDUCTION_SUPPORT = (rules.types(I8, U8, I16), rules.loosely_quantised(), *_REDUCTION_FORM)


class SummingOp(ReducerOp):
    CONSTRAINTS = (reduction_axes,)

    def sum_scale(self) -> Scale:
        """What the reference scales each sum by. For a factor of 1 or more it first shifts left, and may wrap."""
        return quantise_scale(self.scale_ratio)


def _summing_fault(op: SummingOp) -> str | None:
    if fault := outside("a count of summed values", op.reduced_count, 1, MAX_SUMMED[element_of(op.input).bits]):
        return fault
    if element_of(op.input) is I32:
        return None
    multiplier, shift = op.sum_scale()
    if shift < 0:
        return f"the reference shifts each sum left by {_MULTIPLIER_BITS - shift} bits, which is more than 31"
    zero_point = quantisation_of(op.result).zero_point
    if shift <= _MULTIPLIER_BITS and multiplier + zero_point > I32.max:
        return f"a scaled sum and the zero point can add up to {multiplier + zero_point}, which does not fit 32 bits"
    return None


_SUMMING_SENTENCE = (
    "is over at most 2^23 8-bit or 2^16 16-bit values. The reference shifts their sum left by at most 31 bits, "
    "beyond which its result depends on the processor."
)


@constraint(f"A mean {_SUMMING_SENTENCE}")
def mean_range(op: SummingOp) -> str | None:
    return _summing_fault(op)


class MeanOp(SummingOp):
    """The mean along the given axes."""

    name = "tfl.mean"
    SUPPORT = (*_REDUCTION_SUPPORT, mean_range)

    def sum_scale(self) -> Scale:
        """The division is folded into the multiplier, and truncated."""
        multiplier, shift = super().sum_scale()
        extra = min(self.reduced_count.bit_length() - 1, _MAX_MEAN_SHIFT - shift)
        return Scale((multiplier << extra) // self.reduced_count, shift + extra)


@constraint(f"A sum {_SUMMING_SENTENCE} One of i32 is over at most 2^15 values, and is not scaled.")
def sum_range(op: SummingOp) -> str | None:
    return _summing_fault(op)


class SumOp(SummingOp):
    """The sum along the given axes."""

    name = "tfl.sum"
    SUPPORT = (
        rules.types(I8, U8, I16, I32),
        rules.unless_32_bits(rules.loosely_quantised()),
        *_REDUCTION_FORM,
        sum_range,
    )


@constraint("The result of a maximum or minimum has the input's scale and zero point.")
def extreme_quantisation(op: ReductionOp) -> str | None:
    source = quantisation_of(op.input)
    return rules.result_quantisation_fault(op, source.scale, source.zero_point)


class ReduceMaxOp(ReducerOp):
    """The largest value along the given axes."""

    name = "tfl.reduce_max"
    CONSTRAINTS = (reduction_axes,)
    SUPPORT = (
        rules.types(BOOL, I8, U8, I16, I32),
        rules.unless_32_bits(rules.loosely_quantised()),
        *_REDUCTION_FORM,
        rules.unless_32_bits(extreme_quantisation),
    )


class ReduceMinOp(ReducerOp):
    """The smallest value along the given axes."""

    name = "tfl.reduce_min"
    CONSTRAINTS = ReduceMaxOp.CONSTRAINTS
    SUPPORT = ReduceMaxOp.SUPPORT


@constraint("A search is along one axis, and gives i32 or i64 positions.", blocking=True)
def search_form(op: ReductionOp) -> str | None:
    if dtype_of(op.result) not in (np.dtype(np.int32), np.dtype(np.int64)):
        return f"the result is {rules.type_name(op.result)}, not i32 or i64"
    if fault := mismatch("an axis count of", 1, size_of(op.reduction_indices)):
        return fault
    return None if shape_of(op.input) else "the input is a scalar, which has no axis"


@constraint("The searched tensor is i8 or ui8.", blocking=True)
def search_type(op: ReductionOp) -> str | None:
    if optional_element_of(op.input) in (I8, U8):
        return None
    return f"the searched tensor is {rules.type_name(op.input)}, not i8 or ui8"


@constraint("The searched axis has at most 2^20 values.")
def search_extent(op: ReductionOp) -> str | None:
    return outside("a count of searched values", op.reduced_count, 1, MAX_SEARCHED)


class ArgMaxOp(ReductionOp):
    """The position of the first largest value along an axis."""

    name = "tfl.arg_max"
    OPTIONS = "ArgMaxOptions"
    CONSTRAINTS = (search_form, reduction_axes)
    SUPPORT = (search_type, rules.not_empty, rules.constant(ReductionOp.reduction_indices, "axes"), search_extent)


class ArgMinOp(ReductionOp):
    """The position of the first smallest value along an axis."""

    name = "tfl.arg_min"
    OPTIONS = "ArgMinOptions"
    CONSTRAINTS = ArgMaxOp.CONSTRAINTS
    SUPPORT = ArgMaxOp.SUPPORT


@constraint("Beta is finite and not negative.")
def softmax_beta(op: "SoftmaxOp") -> str | None:
    beta = op.beta
    return None if 0 <= beta < math.inf else f"beta is {beta}, which is not finite and at least 0"


@constraint("The result has the input's type, or is i16.", blocking=True)
def softmax_types(op: OperatorOp) -> str | None:
    allowed = dict.fromkeys((element_of(op.input), I16))
    result = element_of(op.result)
    return None if result in allowed else f"the result is {result}, not {rules.one_of(allowed)}"


@constraint(
    f"The last axis has 1 to {MAX_SOFTMAX_DEPTH} values. For a logarithm, or from 8 bits to 16, it has at most "
    f"{MAX_SUMMED_POWERS}, so that the sum of exponentials fits."
)
def softmax_depth(op: OperatorOp) -> str | None:
    keeps_width = isinstance(op, SoftmaxOp) and element_of(op.input) is element_of(op.result)
    most = MAX_SOFTMAX_DEPTH if keeps_width else MAX_SUMMED_POWERS
    return outside("a depth", (shape_of(op.input) or (0,))[-1], 1, most)


@constraint(
    "From 8 bits, the result's type spans 0 to 1, and beta times the input scale exceeds 2^-26. "
    "From 16 bits, it spans -1 to 1, the input's zero point is 0, and that product is below 4."
)
def softmax_quantisation(op: "SoftmaxOp") -> str | None:
    source = quantisation_of(op.input)
    output = quantisation_of(op.result)
    element = element_of(op.result)
    steepness = op.beta * source.scale
    is_wide = element_of(op.input) is I16
    steps = _WIDE_SOFTMAX_STEPS if is_wide else 1 << element.bits
    zero_point = 0 if is_wide else element.min
    if abs(output.scale * steps - 1) > _SOFTMAX_SCALE_TOLERANCE or output.zero_point != zero_point:
        return rules.result_quantisation_fault(op, 1 / steps, zero_point)
    if is_wide and source.zero_point:
        return f"the input has the zero point {source.zero_point}, not 0"
    if is_wide:
        return rules.ratio_fault("beta times the input scale", steepness, _MAX_WIDE_STEEPNESS)
    if steepness > _LEAST_STEEPNESS:
        return None
    return f"beta times the input scale is {steepness:.6g}, which is not above 2^-26"


class SoftmaxOp(ShapeKeepingOp):
    """`exp(beta * input)`, divided by its sum along the last axis."""

    name = "tfl.softmax"
    beta = Option[float]()
    OPTIONS = "SoftmaxOptions"
    CONSTRAINTS = (rules.same_shape, softmax_beta)
    SUPPORT = (
        rules.types(I8, U8, I16, mixed=True),
        softmax_types,
        rules.quantised(),
        rules.not_empty,
        softmax_depth,
        softmax_quantisation,
    )


@constraint("The result has the scale 1/16 and the highest zero point. The input scale is between 2^-26 and 16.")
def log_softmax_quantisation(op: OperatorOp) -> str | None:
    if fault := rules.result_quantisation_fault(op, _LOG_SOFTMAX_SCALE, element_of(op.result).max):
        return fault
    scale = quantisation_of(op.input).scale
    if _LEAST_STEEPNESS < scale < _MAX_LOG_SOFTMAX_STEEPNESS:
        return None
    return f"the input has the scale {scale:.6g}, which is not between 2^-26 and 16"


class LogSoftmaxOp(ShapeKeepingOp):
    """The natural logarithm of a softmax along the last axis."""

    name = "tfl.log_softmax"
    OPTIONS = "LogSoftmaxOptions"
    CONSTRAINTS = (rules.same_shape,)
    SUPPORT = (*rules.feature_map_support(I8, U8), softmax_depth, log_softmax_quantisation)


OPS = (MeanOp, SumOp, ReduceMaxOp, ReduceMinOp, ArgMaxOp, ArgMinOp, SoftmaxOp, LogSoftmaxOp)
