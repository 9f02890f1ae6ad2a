"""Functions of one tensor, element by element."""

import math
from typing import ClassVar

import numpy as np

from ...hardware.arithmetic import Array
from ..constraints import constraint, mismatch
from ..quant import quantisation_of
from ..tensors import element_of
from . import rules
from .accessors import Option
from .base import OperatorOp, ShapeKeepingOp, operator_traits
from .elementwise import MAX_REQUANTISE_RATIO, exponent_of, requantise_range, scale_ratio
from .rules import I8, I16, I32, U8
from .sampled import knots, real_levels, rounded, single, single_scale
from .traits import Pointwise

_MAX_TABLE_STEPS = 1 << 30
_MAX_SEGMENT_CHANGE = 1 << 15
_HARD_SWISH_SCALES = (2.0**-20, 2.0**20)
_HARD_SWISH_RATIOS = (2.0**-8, 128.0)
_CURVE_EXPONENT = -15
"""The result of the i16 TANH and LOGISTIC has this power of two as its scale."""
_MAX_CURVE_STEP = 1 << 16
_LOGISTIC_SCALE = 1 / 256
_GELU_CUBIC = 0.044715
CURVE_UNITS = 0x3000
"""The steps in 1.0 at the input of the i16 TANH and LOGISTIC."""
_RESCALING = (rules.symmetric_int16, requantise_range)


class UnaryOp(ShapeKeepingOp):
    CONSTRAINTS = (rules.same_shape,)


class ClampOp(UnaryOp):
    """The input, limited to a `RANGE` of real values."""

    RANGE: ClassVar[tuple[float, float | None]]
    SUPPORT = (*rules.feature_map_support(), *_RESCALING)
    traits = operator_traits(Pointwise(is_portable=True))


class ReluOp(ClampOp):
    """`max(input, 0)`."""

    name = "tfl.relu"
    RANGE = (0.0, None)


class Relu6Op(ClampOp):
    """`input`, limited to 0..6."""

    name = "tfl.relu6"
    RANGE = (0.0, 6.0)


class ReluN1To1Op(ClampOp):
    """`input`, limited to -1..1."""

    name = "tfl.relu_n1_to_1"
    RANGE = (-1.0, 1.0)
    SUPPORT = (*rules.feature_map_support(I8, U8), requantise_range)


class Relu0To1Op(ClampOp):
    """`input`, limited to 0..1."""

    name = "tfl.relu_0_to_1"
    RANGE = (0.0, 1.0)
    SUPPORT = ReluN1To1Op.SUPPORT


@constraint("The magnitude of alpha, times the input scale, is below 32768 times the output scale.")
def alpha_range(op: "LeakyReluOp") -> str | None:
    ratio = abs(op.alpha) * scale_ratio(op)
    return rules.ratio_fault(
        "alpha's magnitude times the input scale, over the output scale,", ratio, MAX_REQUANTISE_RATIO
    )


class LeakyReluOp(UnaryOp):
    """`input` where it is not negative, and `alpha * input` elsewhere."""

    name = "tfl.leaky_relu"
    alpha = Option[float]()
    OPTIONS = "LeakyReluOptions"
    SUPPORT = (*rules.feature_map_support(), *_RESCALING, alpha_range)
    traits = operator_traits(Pointwise(is_portable=True))


class AbsOp(UnaryOp):
    """The magnitude of `input`. For i32 it is that of the stored integers, of which the lowest stays as it is."""

    name = "tfl.abs"
    SUPPORT = (
        rules.types(I8, I16, I32),
        rules.unless_32_bits(rules.quantised()),
        rules.not_empty,
        rules.symmetric_int16,
        rules.unless_32_bits(requantise_range),
    )
    traits = operator_traits(Pointwise(is_portable=True))


class NegOp(UnaryOp):
    """`-input`. As in the reference kernel, it negates the stored integers whatever their quantisation."""

    name = "tfl.neg"
    SUPPORT = (rules.types(I8, I16, I32), rules.not_empty)
    traits = operator_traits(Pointwise(is_portable=True))


@constraint("The input scale is at least 2^-20 and below 2^20, and at least 1/256 and below 128 of the output scale.")
def hard_swish_scales(op: OperatorOp) -> str | None:
    scale = quantisation_of(op.input).scale
    if not _HARD_SWISH_SCALES[0] <= scale < _HARD_SWISH_SCALES[1]:
        return f"the input scale is {scale:.6g}, which is not between 2^-20 and 2^20"
    ratio = scale_ratio(op)
    if not _HARD_SWISH_RATIOS[0] <= ratio < _HARD_SWISH_RATIOS[1]:
        return f"the input scale over the output scale is {ratio:.6g}, which is not between 1/256 and 128"
    return None


class HardSwishOp(UnaryOp):
    """`input * relu6(input + 3) / 6`."""

    name = "tfl.hard_swish"
    SUPPORT = (*rules.feature_map_support(I8, U8), hard_swish_scales)
    traits = operator_traits(Pointwise())


@constraint("No 8-bit input gives 2^30 output steps or more. An i16 table changes by at most 32767 in a segment.")
def table_range(op: "SampledOp") -> str | None:
    with np.errstate(all="ignore"):
        if element_of(op.input) is not I16:
            largest = float(np.abs(op.steps()).max())
            return rules.ratio_fault("the largest result, in output steps,", largest, _MAX_TABLE_STEPS)
        if isinstance(op, CurveOp | ProbedOp):
            return None
        change = float(np.abs(np.diff(op.knots())).max())
        return rules.ratio_fault("the largest change in a segment of the table", change, _MAX_SEGMENT_CHANGE)


class SampledOp(UnaryOp):
    """A real function that the reference kernel turns into a table."""

    SUPPORT = (*rules.feature_map_support(I8, I16), rules.symmetric_int16, table_range)
    traits = operator_traits(Pointwise())

    def function(self, values: Array) -> Array:
        raise NotImplementedError

    def steps(self) -> Array:
        """The result for each 8-bit input, before the zero point and saturation."""
        return rounded(self.function(real_levels(self.input)) * (np.float32(1) / single_scale(self.result)))

    def knots(self) -> Array:
        return knots(self.function, self.input, self.result)


@constraint("For i16, the input scale is below 16/3 and the output scale is 2^-15.")
def curve_scales(op: OperatorOp) -> str | None:
    if element_of(op.input) is not I16:
        return None
    if exponent_of(op.result) != _CURVE_EXPONENT:
        return f"the output scale is {quantisation_of(op.result).scale:.6g}, not 2^-15"
    return rules.ratio_fault("the input scale", quantisation_of(op.input).scale, _MAX_CURVE_STEP / CURVE_UNITS)


class CurveOp(SampledOp):
    """At 16 bits, one of the accelerator's built-in curves."""

    SUPPORT = (*rules.feature_map_support(), rules.symmetric_int16, curve_scales, table_range)


class TanhOp(CurveOp):
    """The hyperbolic tangent of `input`."""

    name = "tfl.tanh"

    def function(self, values: Array) -> Array:
        return single(np.tanh, values)


@constraint("For 8 bits, the output scale is 1/256.")
def logistic_scale(op: OperatorOp) -> str | None:
    if element_of(op.input) is I16:
        return None
    return mismatch("an output scale of", _LOGISTIC_SCALE, quantisation_of(op.result).scale)


class LogisticOp(CurveOp):
    """`1 / (1 + exp(-input))`."""

    name = "tfl.logistic"
    SUPPORT = (*CurveOp.SUPPORT, logistic_scale)

    def function(self, values: Array) -> Array:
        return 1 / (1 + single(np.exp, -values))


class ExpOp(SampledOp):
    """`e` to the power of `input`."""

    name = "tfl.exp"

    def function(self, values: Array) -> Array:
        return single(np.exp, values)


class LogOp(SampledOp):
    """The natural logarithm of `input`."""

    name = "tfl.log"

    def function(self, values: Array) -> Array:
        lowest = np.float32(element_of(self.result).min - quantisation_of(self.result).zero_point)
        return np.where(values > 0, single(np.log, values), lowest * single_scale(self.result))


class RsqrtOp(SampledOp):
    """`1 / sqrt(input)`. The reference kernel refuses a negative input. Here it gives the largest value, as 0 does."""

    name = "tfl.rsqrt"

    def function(self, values: Array) -> Array:
        return np.where(values > 0, 1 / np.sqrt(values), np.float32(I16.max) * single_scale(self.result))


class ProbedOp(SampledOp):
    """At 16 bits its results hang on the last bit of float32 functions, so they are read from the reference kernel."""

    LOWEST_INPUT: ClassVar[int] = I16.min
    """The kernel refuses what is lower, which here counts as this."""


class SqrtOp(ProbedOp):
    """The square root of `input`. The reference kernel truncates, and refuses a negative input. Here that gives 0."""

    name = "tfl.sqrt"
    LOWEST_INPUT = 0
    traits = operator_traits(Pointwise(is_portable=True))

    def function(self, values: Array) -> Array:
        return np.sqrt(np.maximum(values, 0))

    def steps(self) -> Array:
        return np.trunc(self.function(real_levels(self.input)) / single_scale(self.result))


class EluOp(SampledOp):
    """`input` where it is not negative, and `exp(input) - 1` elsewhere."""

    name = "tfl.elu"
    SUPPORT = (*rules.feature_map_support(I8), table_range)

    def function(self, values: Array) -> Array:
        return np.where(values < 0, single(np.expm1, values), values)


class GeluOp(ProbedOp):
    """`input` times its cumulative normal probability, or with `approximate` the form of that with a tanh."""

    name = "tfl.gelu"
    approximate = Option[bool]()
    OPTIONS = "GeluOptions"
    SUPPORT = (*rules.feature_map_support(), rules.symmetric_int16, table_range)

    def function(self, values: Array) -> Array:
        if self.approximate:
            cubic = values + np.float32(_GELU_CUBIC) * values * values * values
            return values / 2 * (1 + single(np.tanh, np.float32(math.sqrt(2 / math.pi)) * cubic))
        return values / 2 * single(np.vectorize(math.erfc), values * np.float32(-math.sqrt(0.5)))


OPS = (
    ReluOp,
    Relu6Op,
    ReluN1To1Op,
    Relu0To1Op,
    LeakyReluOp,
    AbsOp,
    NegOp,
    HardSwishOp,
    TanhOp,
    LogisticOp,
    ExpOp,
    LogOp,
    RsqrtOp,
    SqrtOp,
    EluOp,
    GeluOp,
)
