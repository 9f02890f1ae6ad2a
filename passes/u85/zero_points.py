"""Zero points and clamps that a kernel of the Ethos-U85 cannot have: it has zero points only on 8-bit maps."""

from functools import lru_cache

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of
from ...hardware.geometry import Upscale
from ...hardware.operations import UNIT, Element, Function
from ...hardware.output import PLAIN, Output
from ..composites.ranges import Range
from ..legalize.windows import padded_explicitly, upscaled_explicitly
from ..rewriting import Pattern
from .legality import bare_curve, input_zero_point, no_overflow, output_zero_point
from .long_products import clamped
from .magnitudes import CONVOLUTIONS, Magnitudes, function_of, pool_kind_of
from .stages import is_separable, scaled_apart, with_output

I16, I32 = Element.I16, Element.I32


def _has_16_bit_zero_point(op: npu.AnyCompute) -> bool:
    return bool(input_zero_point.check(op) or output_zero_point.check(op)) and element_of(op.input).bits == 16


def _offset(build: NpuBuilder, value: SSAValue, offset: int, output: Output, element: Element) -> SSAValue:
    """A 16-bit value plus an offset of less than 2^16, through an output stage."""
    function = Function.SUB if offset < 0 else Function.ADD
    size = abs(offset)
    scalar = build.constant(size, I16 if size <= I16.max else Element.U16)
    result = build.elementwise(function, value, scalar, output, element)
    return build.reshape(result, shape_of(value))


class OffsetByScalar(Pattern[npu.RequantizeOp]):
    """A requantisation of 16 bits subtracts its zero point as a scalar. With no scale, that serves for both."""

    ROOTS = (npu.RequantizeOp,)

    def rewrite(self, op: npu.RequantizeOp, build: NpuBuilder) -> SSAValue | None:
        zero_point, output = op.parameters
        element = element_of(op.result)
        if not _has_16_bit_zero_point(op) or output.channels is not None:
            return None
        offset = output.zero_point - zero_point
        if output.is_unscaled and output.curve is None and abs(offset) <= Element.U16.max:
            return _offset(build, op.input, offset, output._replace(scale=UNIT, zero_point=0), element)
        if not zero_point or element.bits == 32:
            return None
        return _offset(build, op.input, -zero_point, output, element)


class PoolStoredValues(Pattern[npu.PoolOp]):
    """A maximum, or an average of 16 bits, leaves to a requantisation the zero points that it cannot have."""

    ROOTS = (npu.PoolOp,)

    def rewrite(self, op: npu.PoolOp, build: NpuBuilder) -> SSAValue | None:
        kind, window, zero_point, output = op.parameters
        commutes = kind is npu.PoolKind.MAX or (kind is npu.PoolKind.AVERAGE and not zero_point)
        if not commutes or not (input_zero_point.check(op) or output_zero_point.check(op)):
            return None
        return build.requantize(build.pool(kind, op.input, window), output, element_of(op.result), zero_point)


@lru_cache(16)
def _clamps_as_if_saturated(output: Output) -> bool:
    """Whether, for every sum of two i16 values, the clamp does what saturating that sum to i16 would."""
    sums = np.arange(2 * I16.min, 2 * I16.max + 2)
    saturated = output._replace(clamp=None).finished(output.scaled(sums.clip(I16.min, I16.max)), I16)
    return bool((output.finished(output.scaled(sums), I16) == saturated).all())


class SaturateBeforeCurve(Pattern[npu.ElementwiseOp]):
    """An LSTM's gate is a saturated sum and then a curve. On so short a range a sigmoid can use the tanh's table."""

    ROOTS = (npu.ElementwiseOp,)

    def rewrite(self, op: npu.ElementwiseOp, build: NpuBuilder) -> SSAValue | None:
        is_plain_sum = op.parameters._replace(output=PLAIN) == npu.Elementwise(Function.ADD)
        if not is_plain_sum or not bare_curve.check(op) or {*map(element_of, op.operands)} != {I16}:
            return None
        if not _clamps_as_if_saturated(op.output):
            return None
        return build.requantize(with_output(op, build, PLAIN), op.output._replace(clamp=None))


class ClampAfterCurve(Pattern[npu.AnyCompute]):
    """A curve is the last step of a kernel, so its zero point and its clamp are an ADD."""

    ROOTS = (npu.ComputeOp,)

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        output = op.output
        if output.curve is None or not (output.zero_point or bare_curve.check(op)):
            return None
        curve = with_output(op, build, output._replace(zero_point=0, clamp=None))
        return _offset(build, curve, output.zero_point, Output(clamp=output.clamp), I16)


class AddOutputZeroPoint(Pattern[npu.AnyCompute]):
    """An output zero point is an ADD, on 16 bits if those hold every value that the clamp lets through.

    A legal one moves too if something may overflow, so that a value that saturates has nothing added to it.
    """

    ROOTS = (npu.ComputeOp,)

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        output = op.output
        may_overflow = output.zero_point and no_overflow.check(op) and Magnitudes(op).overflow()
        if not (output_zero_point.check(op) or may_overflow):
            return None
        zero_point = Range(output.zero_point, output.zero_point)
        element = element_of(op.result)
        before = Output(output.scale, output.channels, output.rounding)
        after = Output(clamp=output.clamp, table=output.table)
        scaled = Magnitudes(op).scaled()
        passed = Range(*output.bounds(element)).minus(zero_point)
        if function_of(op) not in (Function.SHL, Function.CLZ) and (scaled.fits(I16) or passed.fits(I16)):
            # The kernel's own sums are what they were.
            narrow = with_output(op, build, before._replace(fits=output.fits), I16)
            return _offset(build, narrow, output.zero_point, after, element)
        if not isinstance(op, npu.ElementwiseOp) or (output.scale.multiplier == 1 and not op.parameters.operand_scales):
            wide = with_output(op, build, before, I32)
        elif is_separable(op):
            wide = scaled_apart(op, build, before, I32)
        else:
            return None
        if not scaled.plus(zero_point).fits(I32):
            wide = clamped(build, wide, *passed)
        return build.elementwise(Function.ADD, wide, output.zero_point, after, element)


class FoldZeroPointIntoBias(Pattern[npu.AnyCompute]):
    """Without padding, a 16-bit input's zero point takes the same amount from every sum of a channel."""

    ROOTS = (*CONVOLUTIONS, npu.PoolOp, npu.ReduceSumOp)

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        if not input_zero_point.check(op) or pool_kind_of(op) not in (None, npu.PoolKind.SUM):
            return None
        if op.window.upscale is not Upscale.NONE:
            return upscaled_explicitly(op, build)
        if op.window.is_padded:
            return padded_explicitly(op, build)
        if isinstance(op, CONVOLUTIONS):
            counts = op.parameters.weights.array.sum((1, 2, 3), dtype=np.int64)
        else:
            counts = op.window.taps if isinstance(op, npu.PoolOp) else shape_of(op.input)[-1]
        depth = (shape_of(op.result) or (1,))[-1]
        bias, multipliers, shifts = op.output.channel_rows(depth).T
        channels = Output.pack_channels(bias - op.zero_points[0] * counts, multipliers, shifts, depth)
        record = op.parameters._replace(zero_point=0, output=op.output._replace(scale=UNIT, channels=channels))
        return build.compute(type(op), record, op.operands, element_of(op.result))


class CentreIn32Bits(Pattern[npu.AnyCompute]):
    """Any other 16-bit operand with a zero point is widened first."""

    ROOTS = (npu.ElementwiseOp, npu.RequantizeOp)

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        if not input_zero_point.check(op) or not is_separable(op):
            return None
        return scaled_apart(op, build, op.output, element_of(op.result))


PATTERNS = (
    OffsetByScalar(),
    PoolStoredValues(),
    SaturateBeforeCurve(),
    ClampAfterCurve(),
    AddOutputZeroPoint(),
    FoldZeroPointIntoBias(),
    CentreIn32Bits(),
)
