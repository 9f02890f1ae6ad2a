"""Division."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.integers import IntegerKind
from ...dialects.tensors import element_of
from ...dialects.tfl import division as tfl
from ...dialects.tfl.rules import I8, I32
from ...hardware.operations import Function
from ...hardware.output import Output
from ..composites.integers import converted, product, saturated_product
from ..composites.ranges import uniform_value
from .elementwise import activated
from .fixed_point import FRACTION_BITS, half_reciprocal
from .lowering import Lowering, fused_clamp, stored, zero_point_of
from .reference_tables import reference_results

_WORD_BITS = 32


def _sign(build: NpuBuilder, value: SSAValue) -> SSAValue:
    return converted(build, build.requantize(value, Output(clamp=(-1, 1)), I8), I32)


def _spare_bits(build: NpuBuilder, value: SSAValue) -> SSAValue:
    """How far a value that is not negative can be shifted left."""
    return build.elementwise(Function.SUB, build.elementwise(Function.CLZ, value), 1)


def _quantised_quotient(build: NpuBuilder, op: tfl.DivOp, dividend: SSAValue, divisor: SSAValue) -> SSAValue:
    """Both operands are shifted up to 31 bits, and the last shift, whose ties go away from zero, undoes that."""
    apply = build.elementwise
    dividend = build.requantize(dividend, element=I32, zero_point=zero_point_of(op.lhs))
    divisor = build.requantize(divisor, element=I32, zero_point=zero_point_of(op.rhs))
    divisor_sign = _sign(build, divisor)
    dividend = product(build, dividend, divisor_sign)
    divisor = product(build, divisor, divisor_sign)

    divisor_shift = _spare_bits(build, divisor)
    reciprocal = saturated_product(build, half_reciprocal(build, apply(Function.SHL, divisor, divisor_shift)), 2)
    dividend_shift = _spare_bits(build, apply(Function.MAX, dividend, apply(Function.SUB, -1, dividend)))
    quotient = product(build, apply(Function.SHL, dividend, dividend_shift), reciprocal, FRACTION_BITS)

    multiplier, shift = op.quotient_scale
    scaled = product(build, quotient, multiplier, FRACTION_BITS)
    last_shift = apply(Function.SUB, dividend_shift, apply(Function.SUB, divisor_shift, shift - 1))
    sign = _sign(build, dividend)
    magnitude = apply(Function.SHR, product(build, scaled, sign), last_shift)
    output = Output(zero_point=zero_point_of(op.result), clamp=fused_clamp(op))
    return apply(Function.MUL, magnitude, sign, output, element_of(op.result))


class LowerDiv(Lowering[tfl.DivOp]):
    """Quantised values take the reference's own fixed-point steps, or at 8 bits a table if there is one divisor."""

    ROOTS = (tfl.DivOp,)

    def lower(self, op: tfl.DivOp, build: NpuBuilder) -> SSAValue:
        (shape,) = op.derive_shapes()
        dividend = build.with_rank(stored(build, op.lhs), len(shape))
        divisor = build.with_rank(stored(build, op.rhs), len(shape))
        element = element_of(dividend)
        if element is I32:
            return activated(build, op, build.integer(IntegerKind.DIVIDE, dividend, divisor))
        if element.bits == 8 and (known := uniform_value(divisor)) is not None:
            levels = np.arange(element.min, element.max + 1)
            table = reference_results(op, [levels, np.full_like(levels, known)])
            return build.broadcast(build.look_up(dividend, table), shape)
        return _quantised_quotient(build, op, dividend, divisor)


LOWERINGS = (LowerDiv(),)
