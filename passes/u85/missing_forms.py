"""Upscaling, averages and leaky ReLUs that the Ethos-U85 is not known to do."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of
from ...hardware import datapath
from ...hardware.operations import Element, Function, Rounding
from ...hardware.output import Output
from ..legalize.windows import upscaled_explicitly
from ..rewriting import Pattern
from .legality import exact_average, input_zero_point, leaky_relu_type, output_zero_point, scale_widths, zeros_upscale
from .long_products import Term, long_rescale
from .stages import centred, finished

I32 = Element.I32
_EXACT_RECIPROCAL_BITS = 50
"""Enough to divide a sum of 32 bits by a count of 17."""


class WriteOutUpscale(Pattern[npu.AnyCompute]):
    """The upscaled input is a tensor of its own."""

    ROOTS = npu.WINDOW_OPS

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        return upscaled_explicitly(op, build) if zeros_upscale.check(op) else None


class DivideByDigits(Pattern[npu.PoolOp]):
    """An average that no kernel gives exactly is a sum, and a long multiplication by each position's reciprocal."""

    ROOTS = (npu.PoolOp,)

    def rewrite(self, op: npu.PoolOp, build: NpuBuilder) -> SSAValue | None:
        kind, window, zero_point, output = op.parameters
        if kind is not npu.PoolKind.AVERAGE or not (exact_average.check(op) or input_zero_point.check(op)):
            return None
        taps = np.array([window.taps])
        if window.is_padded:
            _, rows, columns, _ = shape_of(op.result)
            taps = datapath.pool_sum(np.ones((*shape_of(op.input)[1:3], 1), np.int64), window, (rows, columns))
        total = build.pool(npu.PoolKind.SUM, op.input, window, element=I32, zero_point=zero_point)
        # Rounding the reciprocal up sends ties away from zero.
        reciprocals = (1 << _EXACT_RECIPROCAL_BITS) // taps + 1
        shift = np.array([_EXACT_RECIPROCAL_BITS])
        average = long_rescale(build, [Term(total)], np.array([0]), reciprocals, shift, Rounding.NATURAL)
        return finished(build, average, output, element_of(op.result))


class ExpandLeakyRelu(Pattern[npu.ElementwiseOp]):
    """Any but the plain i16 form is the sum of the positive part and the scaled negative part."""

    ROOTS = (npu.ElementwiseOp,)

    def rewrite(self, op: npu.ElementwiseOp, build: NpuBuilder) -> SSAValue | None:
        function, (zero_point, _), _, output = op.parameters
        rules = (leaky_relu_type, input_zero_point, output_zero_point, scale_widths)
        if function is not Function.LEAKY_RELU or not any(rule.check(op) for rule in rules):
            return None
        apply = build.elementwise
        value = centred(build, op.input, zero_point)
        below = build.requantize(apply(Function.MIN, value, 0), Output(output.scale, rounding=output.rounding))
        return finished(build, apply(Function.ADD, apply(Function.MAX, value, 0), below), output, element_of(op.result))


PATTERNS = (WriteOutUpscale(), DivideByDigits(), ExpandLeakyRelu())
