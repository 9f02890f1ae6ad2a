"""Output stages that the hardware has only for narrow types."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of
from ...hardware.arithmetic import Array
from ...hardware.operations import Element, Function, Rounding, Scale
from ...hardware.output import PLAIN
from ..rewriting import Pattern


def _channel_constant(build: NpuBuilder, values: Array) -> SSAValue:
    return build.constant(values[:1] if (values == values[0]).all() else values, Element.I32)


class WidenByAdding(Pattern[npu.RequantizeOp]):
    """A pool cannot give 32 bits, but adding 0 can."""

    ROOTS = (npu.RequantizeOp,)

    def rewrite(self, op: npu.RequantizeOp, build: NpuBuilder) -> SSAValue | None:
        source, result, (zero_point, output) = element_of(op.input), element_of(op.result), op.parameters
        if source.bits == 32 or result.bits != 32:
            return None
        if output.is_unscaled:
            return build.elementwise(Function.ADD, op.input, 0, output._replace(scale=Scale()), result, (zero_point, 0))
        wide = build.elementwise(Function.ADD, op.input, 0, PLAIN, Element.I32, (zero_point, 0))
        return build.requantize(wide, output, result)


class RescaleByMultiplying(Pattern[npu.RequantizeOp]):
    """A 32-bit input is scaled by a MUL with a constant, whose product has 64 bits, and a shift."""

    ROOTS = (npu.RequantizeOp,)

    def rewrite(self, op: npu.RequantizeOp, build: NpuBuilder) -> SSAValue | None:
        if element_of(op.input).bits != 32:
            return None
        source, output, result = (
            build.with_rank(op.input, max(len(shape_of(op.input)), 1)),
            op.output,
            element_of(op.result),
        )
        bias, multipliers, shifts = output.channel_rows(shape_of(source)[-1]).T
        if multipliers.max() > Element.I32.max or np.abs(bias).max() > Element.I32.max:
            return None
        if bias.any():
            source = build.elementwise(Function.ADD, source, _channel_constant(build, bias))
        output, distinct = output._replace(channels=None), sorted({int(shift) for shift in shifts})
        if len(distinct) == 1:
            output = output._replace(scale=Scale(1, distinct[0]))
            scaled = build.elementwise(Function.MUL, source, _channel_constant(build, multipliers), output, result)
            return build.reshape(scaled, shape_of(op.result))
        # A kernel has one shift. Each takes the channels with its own, and gives 0 for the others.
        total, *terms = (
            build.elementwise(
                Function.MUL,
                source,
                _channel_constant(build, multipliers * (shifts == shift)),
                PLAIN._replace(scale=Scale(1, shift), rounding=output.rounding),
            )
            for shift in distinct
        )
        for term in terms[:-1]:
            total = build.elementwise(Function.ADD, total, term)
        return build.elementwise(Function.ADD, total, terms[-1], output._replace(scale=Scale()), result)


def _scales_long_sums(op: npu.AnyCompute, multipliers: Array) -> bool:
    """The form that Vela's streams confirm: 40-bit sums of weighted i16 values, and 15-bit multipliers."""
    has_long_sums = not isinstance(op, npu.ReduceSumOp) and element_of(op.input) is Element.I16
    return has_long_sums and op.output.rounding is Rounding.NATURAL and int(multipliers.max()) <= Element.I16.max


class SeparateWideScale(Pattern[npu.AnyCompute]):
    """A multiplier on a 32-bit result is proven only for 16-bit convolutions. Any other is applied afterwards."""

    ROOTS = (npu.Conv2DOp, npu.DepthwiseOp, npu.ReduceSumOp)

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        output, result, depth = op.output, element_of(op.result), shape_of(op.result)[-1]
        if result.bits != 32:
            return None
        bias, multipliers, shifts = output.channel_rows(depth).T
        if output.table is None and ((multipliers == 1).all() or (multipliers == 1 << np.minimum(shifts, 62)).all()):
            return None
        if output.table is None and _scales_long_sums(op, multipliers):
            return None
        biased = PLAIN._replace(channels=output.pack_channels(bias, 1, 0, depth)) if bias.any() else PLAIN
        total = build.compute(type(op), op.parameters._replace(output=biased), op.operands, Element.I32)
        return build.requantize(
            total, output._replace(channels=output.pack_channels(0, multipliers, shifts, depth)), result
        )


PATTERNS = (WidenByAdding(), RescaleByMultiplying(), SeparateWideScale())
