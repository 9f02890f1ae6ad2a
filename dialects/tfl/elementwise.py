"""Arithmetic on two tensors, and requantisation."""

import math
from typing import ClassVar

import numpy as np
from xdsl.ir import SSAValue

from ...hardware.arithmetic import Array
from ..constraints import constraint
from ..quant import optional_quantisation_of, quantisation_of
from ..tensors import Dims, broadcast_shape, dtype_of, element_of, format_shape, optional_element_of, shape_of
from . import rules
from .accessors import Operand, Option
from .base import FusedOp, OperatorOp, ShapeKeepingOp, is_plain_integer, operator_traits, required_constant
from .open_shapes import common_shape
from .rules import I8, I16, I32, U8
from .traits import Pointwise

MAX_REQUANTISE_RATIO = 1 << 15
_MAX_SUM_RATIO = {8: 1 << 19, 16: 1 << 14}
_MAX_SQUARE_RATIO = {8: 1 << 12, 16: 1 << 28}
"""Both go by the bits of the operands."""
_MAX_SUM_SHIFT = 15
_MAX_PRODUCT_RATIO = 1 << 30
_MAX_SLOPE_RATIO = 1 << 8


@constraint("The operands broadcast to the result's shape.")
def broadcast(op: OperatorOp) -> str | None:
    shapes = [shape_of(operand) for operand in op.operands]
    expected = broadcast_shape(*shapes)
    if expected is None:
        return f"the operands are {format_shape(shapes[0])} and {format_shape(shapes[1])}, which do not broadcast"
    return rules.shape_mismatch("a result of", expected, op.result)


class BinaryOp(OperatorOp):
    """A function of one element of each of two operands, which broadcast."""

    lhs = Operand(0)
    rhs = Operand(1)
    CONSTRAINTS = (broadcast,)
    traits = operator_traits(Pointwise(operands=2, is_portable=True))

    def derive_shapes(self) -> list[Dims]:
        return [common_shape(shape_of(self.lhs), shape_of(self.rhs))]


_BOTH = (BinaryOp.lhs, BinaryOp.rhs)


def scale_ratio(op: OperatorOp) -> float:
    return rules.over_scale(quantisation_of(op.input).scale, op.result)


def exponent_of(value: SSAValue) -> int | None:
    """The power of two that a scale is, to the reference kernels' tolerance."""
    scale = quantisation_of(value).scale
    if not scale:
        return None
    exponent = math.log2(scale)
    return round(exponent) if abs(exponent - round(exponent)) < rules.EXPONENT_TOLERANCE else None


@constraint("The larger input scale is below 2^19 times the output scale, or 2^14 times for 16 bits.")
def sum_scale_range(op: OperatorOp) -> str | None:
    ratio = max(quantisation_of(operand).scale for operand in op.operands) / quantisation_of(op.result).scale
    limit = _MAX_SUM_RATIO[element_of(op.input).bits]
    return rules.ratio_fault("the larger input scale over the output scale", ratio, limit)


@constraint("In the power-of-two form for i16, an operand is shifted by at most 15 bits.")
def sum_shift_range(op: "SumOp") -> str | None:
    shift = max(op.power_of_two_shifts() or (0,))
    if shift <= _MAX_SUM_SHIFT:
        return None
    return f"an operand is shifted by {shift} bits, which is more than {_MAX_SUM_SHIFT}"


def _product_ratio(op: BinaryOp) -> float:
    return rules.over_scale(quantisation_of(op.lhs).scale * quantisation_of(op.rhs).scale, op.result)


@constraint(
    "The product of the input scales is below 2^30 times the output scale. "
    "Beyond that, the reference's left shift depends on the processor."
)
def product_scale_range(op: BinaryOp) -> str | None:
    ratio = _product_ratio(op)
    return rules.ratio_fault("the product of the input scales over the output scale", ratio, _MAX_PRODUCT_RATIO)


def _arithmetic_support(quantised: rules.Rule) -> tuple[rules.Rule, ...]:
    return (
        rules.types(I8, U8, I16, I32, operands=_BOTH),
        rules.unless_32_bits(quantised),
        rules.not_empty,
        rules.symmetric_int16,
        rules.fused_activation,
    )


_QUANTISED_TERMS = rules.loosely_quantised(_BOTH, is_constant=lambda _: False)


class ArithmeticOp(BinaryOp, FusedOp):
    """A function of two operands that ends in an activation."""

    FUNCTION: ClassVar[np.ufunc]

    def fold(self) -> list[Array] | None:
        """Shapes are computed in plain i32, which wraps."""
        is_int32 = all(is_plain_integer(value) and dtype_of(value) == np.int32 for value in (*self.inputs, self.result))
        if not is_int32 or self.activation != "NONE":
            return None
        return [self.FUNCTION(required_constant(self.lhs), required_constant(self.rhs))]


class SumOp(ArithmeticOp):
    """A sum or a difference."""

    pot_scale_int16 = Option[bool]()
    SUPPORT = (*_arithmetic_support(_QUANTISED_TERMS), rules.unless_32_bits(sum_scale_range), sum_shift_range)

    def power_of_two_shifts(self) -> tuple[int, int] | None:
        """Each operand's right shift, if the reference kernel takes its power-of-two form."""
        if element_of(self.input) is not I16 or self.parameters.options is None or not self.pot_scale_int16:
            return None
        first, second, result = map(exponent_of, (*self.operands, self.result))
        if first is None or second is None or result is None or max(first, second) != result:
            return None
        return result - first, result - second


class AddOp(SumOp):
    """`lhs + rhs`."""

    name = "tfl.add"
    OPTIONS = "AddOptions"
    FUNCTION = np.add


class SubOp(SumOp):
    """`lhs - rhs`."""

    name = "tfl.sub"
    OPTIONS = "SubOptions"
    FUNCTION = np.subtract


class MulOp(ArithmeticOp):
    """`lhs * rhs`."""

    name = "tfl.mul"
    OPTIONS = "MulOptions"
    FUNCTION = np.multiply
    SUPPORT = (
        *_arithmetic_support(rules.loosely_quantised(_BOTH)),
        rules.unless_32_bits(rules.activation_scale),
        rules.unless_32_bits(product_scale_range),
    )


class MinimumOp(BinaryOp):
    """The smaller of `lhs` and `rhs`.

    As in the reference kernel, it compares the stored integers whatever their quantisation.
    """

    name = "tfl.minimum"
    SUPPORT = (rules.types(I8, U8, I16, I32, operands=_BOTH), rules.not_empty)


class MaximumOp(BinaryOp):
    """The larger of `lhs` and `rhs`, compared as MINIMUM does."""

    name = "tfl.maximum"
    SUPPORT = MinimumOp.SUPPORT


@constraint("The square of the larger input scale is below 4096 times the output scale, or 2^28 times for 16 bits.")
def square_scale_range(op: OperatorOp) -> str | None:
    square = max(quantisation_of(operand).scale for operand in op.operands) ** 2
    limit = _MAX_SQUARE_RATIO[element_of(op.input).bits]
    ratio = rules.over_scale(square, op.result)
    return rules.ratio_fault("the square of the larger input scale over the output scale", ratio, limit)


class SquaredDifferenceOp(BinaryOp):
    """The square of `lhs - rhs`. LiteRT has no i16 kernel, so there the reference is TFLite Micro."""

    name = "tfl.squared_difference"
    SUPPORT = (
        rules.types(I8, I16, I32, operands=_BOTH),
        rules.unless_32_bits(_QUANTISED_TERMS),
        rules.not_empty,
        rules.symmetric_int16,
        rules.unless_32_bits(square_scale_range),
    )


@constraint("The input scale is below 32768 times the output scale, or below it for an i32 input.")
def requantise_range(op: OperatorOp) -> str | None:
    limit = 1 if element_of(op.input) is I32 else MAX_REQUANTISE_RATIO
    return rules.ratio_fault("the input scale over the output scale", scale_ratio(op), limit)


@constraint("Alpha has the input's type, or is i8 for an i16 input.", blocking=True)
def slope_type(op: "PreluOp") -> str | None:
    expected = U8 if element_of(op.input) is U8 else I8
    if optional_element_of(op.alpha) is expected:
        return None
    return f"alpha is {rules.type_name(op.alpha)}, not {expected}"


@constraint("The product of the input's and alpha's scales is below 256 times the output scale.")
def slope_scale_range(op: "PreluOp") -> str | None:
    ratio = _product_ratio(op)
    return rules.ratio_fault("the input scale times alpha's, over the output scale,", ratio, _MAX_SLOPE_RATIO)


class PreluOp(BinaryOp):
    """The input where it is not negative, and its product with `alpha` elsewhere."""

    name = "tfl.prelu"
    input = Operand(0)
    alpha = Operand(1)
    SUPPORT = (
        rules.types(I8, U8, I16),
        slope_type,
        rules.quantised(_BOTH),
        rules.not_empty,
        rules.symmetric_int16,
        requantise_range,
        slope_scale_range,
    )


@constraint(
    "As in the reference kernels, 8 bits become 8 or 16, i8 also i32, i16 becomes i8, i32, or i16 with both zero "
    "points 0, and i32 becomes i8 or i16."
)
def requantise_pair(op: OperatorOp) -> str | None:
    source = element_of(op.input)
    result = element_of(op.result)
    if (result is U8 and source.bits > 8) or (result is I32 and source not in (I8, I16)):
        return f"the reference has no kernel from an input of {source} to a result of {result}"
    return rules.symmetric_int16.check(op) if source is result else None


@constraint("A 32-bit feature map has the zero point 0.")
def symmetric_int32(op: OperatorOp) -> str | None:
    for value in (op.input, op.result):
        if element_of(value) is I32 and (quantisation := optional_quantisation_of(value)) and quantisation.zero_point:
            return f"{rules.role_of(op, value)} has the zero point {quantisation.zero_point}, not 0"
    return None


class QuantizeOp(ShapeKeepingOp):
    """The input's real values, rounded to the result's scale and zero point.

    LiteRT has no kernel from i8 to i32, so there the reference is TFLite Micro.
    """

    name = "tfl.quantize"
    CONSTRAINTS = (rules.same_shape,)
    SUPPORT = (
        rules.types(I8, U8, I16, I32, mixed=True),
        rules.loosely_quantised(),
        rules.not_empty,
        requantise_pair,
        symmetric_int32,
        requantise_range,
    )


OPS = (AddOp, SubOp, MulOp, MinimumOp, MaximumOp, SquaredDifferenceOp, PreluOp, QuantizeOp)
