"""Arithmetic on two tensors, and requantisation."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of
from ...dialects.tfl import elementwise as tfl
from ...dialects.tfl.base import FusedOp
from ...dialects.tfl.rules import ACTIVATION_RANGES, I16, I32
from ...hardware.arithmetic import quantise_scale
from ...hardware.datapath import operand_shift
from ...hardware.operations import Function, OperandScales, Rounding, Scale
from ...hardware.output import Output
from ..composites.integers import wrapping_product, wrapping_sum
from ..composites.ranges import range_of
from .fixed_point import halving
from .lowering import (
    Lowering,
    fused_clamp,
    left_shift_of,
    rescaling_output,
    scale_of,
    stored,
    wrapping_rescale,
    zero_point_of,
)
from .prelu import LowerPrelu
from .reference_tables import output_ratio, rescaled, saturated

_PRODUCT_HEADROOM = {8: 15, 16: 0}
"""By how many bits a product of each width can be shifted left without wrapping."""


def activated(build: NpuBuilder, op: FusedOp, value: SSAValue) -> SSAValue:
    """The fused activation on i32, where the output stage does not clamp."""
    for function, bound in zip((Function.MAX, Function.MIN), ACTIVATION_RANGES[op.activation], strict=True):
        if bound is not None:
            value = build.elementwise(function, value, int(bound))
    return value


def _operands(build: NpuBuilder, op: tfl.BinaryOp) -> tuple[SSAValue, SSAValue]:
    return stored(build, op.lhs), stored(build, op.rhs)


def _zero_points(op: tfl.BinaryOp) -> tuple[int, int]:
    return zero_point_of(op.lhs), zero_point_of(op.rhs)


def _halved(build: NpuBuilder, value: SSAValue, times: int) -> SSAValue:
    return build.requantize(value, Output(halving(times), rounding=Rounding.DOUBLE)) if times else value


class LowerSum(Lowering[tfl.SumOp]):
    """The operand with the finer scale is brought to the other's, with the headroom that TFLite uses."""

    ROOTS = (tfl.SumOp,)

    def lower(self, op: tfl.SumOp, build: NpuBuilder) -> SSAValue:
        function = Function.ADD if isinstance(op, tfl.AddOp) else Function.SUB
        first, second = _operands(build, op)
        if element_of(first) is I32:
            return activated(build, op, wrapping_sum(build, function, first, second))
        if shifts := op.power_of_two_shifts():
            first_shift, second_shift = shifts
            first = _halved(build, first, first_shift)
            second = _halved(build, second, second_shift)
            return build.elementwise(function, first, second, Output(clamp=fused_clamp(op)))
        finer, coarser = sorted((scale_of(op.lhs), scale_of(op.rhs)))
        headroom = operand_shift(element_of(first))
        multiplier, shift = quantise_scale(finer / (2 * coarser) if finer else 0)
        scales = OperandScales(1 if scale_of(op.lhs) == finer else 2, Scale(multiplier, shift - headroom))
        output_scale = quantise_scale(2 * coarser / (scale_of(op.result) * 2**headroom))
        output = rescaling_output(op.result, output_scale, fused_clamp(op))
        return build.elementwise(function, first, second, output, zero_points=_zero_points(op), operand_scales=scales)


class LowerMul(Lowering[tfl.MulOp]):
    """One kernel, unless a large factor can make the reference wrap."""

    ROOTS = (tfl.MulOp,)

    def lower(self, op: tfl.MulOp, build: NpuBuilder) -> SSAValue:
        first, second = _operands(build, op)
        if element_of(first) is I32:
            return activated(build, op, wrapping_product(build, first, second))
        scale = output_ratio(op, scale_of(op.rhs))
        if left_shift_of(scale) > _PRODUCT_HEADROOM[element_of(first).bits]:
            product = build.elementwise(Function.MUL, first, second, element=I32, zero_points=_zero_points(op))
            return wrapping_rescale(build, product, scale, op.result, fused_clamp(op))
        output = rescaling_output(op.result, scale, fused_clamp(op))
        return build.elementwise(Function.MUL, first, second, output, zero_points=_zero_points(op))


class LowerExtremum(Lowering[tfl.BinaryOp]):
    ROOTS = (tfl.MinimumOp, tfl.MaximumOp)

    def lower(self, op: tfl.BinaryOp, build: NpuBuilder) -> SSAValue:
        function = Function.MIN if isinstance(op, tfl.MinimumOp) else Function.MAX
        return build.elementwise(function, *_operands(build, op))


def _share(value: SSAValue, common: float) -> Scale:
    """From an operand's scale to a common one, which is 0 if both operands' are."""
    return quantise_scale(scale_of(value) / common if common else 0)


def _squared_difference_of_i16(build: NpuBuilder, op: tfl.SquaredDifferenceOp, common: float) -> SSAValue:
    first, second = (
        build.requantize(stored(build, value), Output(_share(value, common), rounding=Rounding.DOUBLE))
        for value in (op.lhs, op.rhs)
    )
    scale = quantise_scale(common**2 / scale_of(op.result))
    largest = range_of(first).minus(range_of(second)).high
    # The one difference that i16 lacks may saturate, if its neighbour gives the same result.
    results = saturated(rescaled(np.array([largest, min(largest, I16.max)]) ** 2, scale), op.result)
    if results[0] == results[1] and not left_shift_of(scale):
        difference = build.elementwise(Function.SUB, first, second)
        return build.elementwise(Function.MUL, difference, difference, rescaling_output(op.result, scale))
    difference = build.elementwise(Function.SUB, first, second, element=I32)
    return wrapping_rescale(build, build.elementwise(Function.MUL, difference, difference), scale, op.result)


class LowerSquaredDifference(Lowering[tfl.SquaredDifferenceOp]):
    """The difference of i8 operands, with 7 bits of headroom, fits i16. So does that of halved i16 ones, nearly."""

    ROOTS = (tfl.SquaredDifferenceOp,)

    def lower(self, op: tfl.SquaredDifferenceOp, build: NpuBuilder) -> SSAValue:
        if element_of(op.input) is I32:
            difference = wrapping_sum(build, Function.SUB, *_operands(build, op))
            return wrapping_product(build, difference, difference)
        common = 2 * max(scale_of(op.lhs), scale_of(op.rhs))
        if element_of(op.input) is I16:
            return _squared_difference_of_i16(build, op, common)

        def aligned(value: SSAValue) -> SSAValue:
            # A zero point of -128 makes the factor 0 stand for 128.
            output = Output(_share(value, common), rounding=Rounding.DOUBLE)
            return build.elementwise(Function.MUL, stored(build, value), 0, output, I16, (zero_point_of(value), -128))

        if scale_of(op.lhs) == scale_of(op.rhs):
            difference = build.elementwise(
                Function.SUB, *_operands(build, op), Output(Scale(64)), I16, _zero_points(op)
            )
        else:
            difference = build.elementwise(Function.SUB, aligned(op.lhs), aligned(op.rhs))
        output = rescaling_output(op.result, quantise_scale(common**2 / (2**14 * scale_of(op.result))))
        return build.elementwise(Function.MUL, difference, difference, output, element_of(op.result))


class LowerQuantize(Lowering[tfl.QuantizeOp]):
    """Between integer types, QUANTIZE is the output stage alone."""

    ROOTS = (tfl.QuantizeOp,)

    def lower(self, op: tfl.QuantizeOp, build: NpuBuilder) -> SSAValue:
        output = rescaling_output(op.result, quantise_scale(tfl.scale_ratio(op)))
        return build.requantize(stored(build, op.input), output, element_of(op.result), zero_point_of(op.input))


LOWERINGS = (LowerSum(), LowerMul(), LowerExtremum(), LowerSquaredDifference(), LowerPrelu(), LowerQuantize())
