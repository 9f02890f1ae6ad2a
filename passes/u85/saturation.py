"""The npu dialect saturates a scaled 32-bit result. The Ethos-U85 may not, so nothing is let overflow."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of
from ...hardware.arithmetic import Array
from ...hardware.operations import Element, Function, Scale
from ...hardware.output import Output
from ...hardware.packed import Packed
from ..composites.integers import BYTE_VALUES, product
from ..composites.ranges import uniform_value
from ..rewriting import Pattern
from .legality import no_overflow
from .magnitudes import Magnitudes
from .stages import centred, finished, is_separable, with_output

I32 = Element.I32
_HALF_RANGE = 1 << 30


class MarkFitting(Pattern[npu.AnyCompute]):
    """What the producers' ranges prove is written on the op, as later passes may hide them."""

    ROOTS = (npu.ComputeOp,)

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        if not no_overflow.check(op) or Magnitudes(op).overflow():
            return None
        return with_output(op, build, op.output._replace(fits=True))


def _table(entries: Array, shift: int = 0) -> Output:
    return Output(Scale(1, shift), fits=True, table=Packed.of(entries.astype(np.int32)))


def _doubled(build: NpuBuilder, value: SSAValue) -> SSAValue:
    apply = build.elementwise
    half = apply(Function.MIN, apply(Function.MAX, value, -_HALF_RANGE), _HALF_RANGE)
    return apply(Function.ADD, apply(Function.MIN, half, _HALF_RANGE - 1), half)


def _saturated_product(build: NpuBuilder, first: SSAValue, second: SSAValue, shift: int) -> SSAValue:
    """Where the product is too large, a factor is set to 0 and the limit is added instead."""
    apply = build.elementwise
    # Rounded to whole multiples of 2^32, a product that fits is 0.
    is_within = apply(Function.MUL, first, second, _table(BYTE_VALUES == 0, shift + I32.bits))
    limits = np.where(BYTE_VALUES > 0, I32.max, I32.min) * (BYTE_VALUES != 0)
    limit = apply(Function.MUL, first, second, _table(limits, shift + I32.bits))
    first = product(build, first, is_within)
    if shift:
        # A product just below the limit may still be rounded up to it.
        half = apply(Function.MAX, product(build, first, second, shift + 1), 0)
        is_top = apply(Function.SUB, half, _HALF_RANGE, _table(BYTE_VALUES >= 0))
        limit = apply(Function.ADD, limit, product(build, is_top, I32.max))
        first = product(build, first, apply(Function.SUB, 1, is_top))
    return apply(Function.ADD, product(build, first, second, shift), limit)


class SaturateProduct(Pattern[npu.ElementwiseOp]):
    """A MUL that may pass 32 bits saturates by other means. Negating and doubling have short ones."""

    ROOTS = (npu.ElementwiseOp,)

    def rewrite(self, op: npu.ElementwiseOp, build: NpuBuilder) -> SSAValue | None:
        if op.parameters.function is not Function.MUL or not no_overflow.check(op) or not is_separable(op):
            return None
        shift = op.output.scale.shift
        element = element_of(op.result)
        if op.output.scale.multiplier != 1:
            return None
        first, second = (centred(build, *pair) for pair in zip(op.operands, op.zero_points, strict=True))
        factor = uniform_value(second) if not shift and shape_of(first) == shape_of(op.result) else None
        if factor == -1:
            saturated = build.elementwise(Function.SUB, 0, build.elementwise(Function.MAX, first, -I32.max))
        elif factor == 2:
            saturated = _doubled(build, first)
        else:
            saturated = _saturated_product(build, first, second, shift)
        return finished(build, saturated, op.output, element)


PATTERNS = (MarkFitting(), SaturateProduct())
