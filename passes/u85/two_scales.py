"""An elementwise kernel of the Ethos-U85 has a full scale for each input."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of
from ...hardware.arithmetic import MAX_SHIFT, apply_scale
from ...hardware.operations import Element, Function, OperandScales, Rounding, Scale
from ...hardware.output import PLAIN, Output
from ..optimize.narrowing import Widened, combined_scale, rescaled_sum
from ..rewriting import Pattern, only_producer
from .magnitudes import span

I16, I32 = Element.I16, Element.I32
ROUNDINGS = (Rounding.NATURAL, Rounding.DOUBLE)


def one_scale(operand: Widened, rounding: Rounding) -> Scale | None:
    """An input scale that gives every value just what its rescales give."""
    scale = combined_scale(operand)
    if not 0 <= scale.shift <= MAX_SHIFT or scale.multiplier > I32.max:
        return None
    centred, wide = operand.levels()
    return scale if (apply_scale(centred, *scale, rounding) == wide).all() else None


class ScaleBothOperands(Pattern[npu.RequantizeOp]):
    """Two rescaled operands, their 32-bit sum and its rescale are one kernel, whatever the two factors are."""

    ROOTS = (npu.RequantizeOp,)

    def rewrite(self, op: npu.RequantizeOp, build: NpuBuilder) -> SSAValue | None:
        if (found := rescaled_sum(op)) is None:
            return None
        function, first, second = found
        for rounding in ROUNDINGS:
            if (first_scale := one_scale(first, rounding)) and (second_scale := one_scale(second, rounding)):
                zero_points = (first.zero_point, second.zero_point)
                both = OperandScales.of_both(first_scale, second_scale, rounding)
                return build.elementwise(
                    function, first.source, second.source, op.output, element_of(op.result), zero_points, both
                )
        return None


def _is_side(op: npu.RequantizeOp, clamp: tuple[int, int], rounding: Rounding) -> bool:
    """Whether it only scales i16 values, and keeps those of one sign."""
    scale = op.output.scale
    if op.parameters != npu.Unary(0, Output(scale, rounding=rounding, clamp=clamp)) or scale.multiplier > I32.max:
        return False
    fits = span(apply_scale(np.array([I16.min, I16.max]), *scale, rounding)).fits(I32)
    return fits and element_of(op.input) is element_of(op.result) is I16


class JoinSlopes(Pattern[npu.ElementwiseOp]):
    """The sum of an i16 tensor's scaled positive part and its scaled negative part is one leaky ReLU."""

    ROOTS = (npu.ElementwiseOp,)

    def rewrite(self, op: npu.ElementwiseOp, build: NpuBuilder) -> SSAValue | None:
        if op.parameters[:3] != npu.Elementwise(Function.ADD)[:3] or element_of(op.input) is not I16:
            return None
        above, below = (only_producer(operand, npu.RequantizeOp) for operand in op.operands)
        if above is None or below is None or above.input is not below.input:
            return None
        rounding = above.output.rounding
        if not (_is_side(above, (0, I16.max), rounding) and _is_side(below, (I16.min, 0), rounding)):
            return None
        scales = OperandScales.of_both(above.output.scale, below.output.scale, rounding)
        sloped = build.elementwise(Function.LEAKY_RELU, above.input, operand_scales=scales)
        result = element_of(op.result)
        return sloped if op.output == PLAIN and result is I16 else build.requantize(sloped, op.output, result)


PATTERNS = (ScaleBothOperands(), JoinSlopes())
