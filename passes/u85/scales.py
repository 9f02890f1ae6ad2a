"""Biases and scales that a kernel of the Ethos-U85 cannot have, and the quickest form of those that it can."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of
from ...hardware.operations import UNIT, Element, Function, Rounding, Scale
from ...hardware.output import Output
from ..composites.ranges import Range, uniform_value
from ..rewriting import Pattern
from .legality import multiplier_bits, no_overflow, scale_form, scale_widths
from .magnitudes import Magnitudes, function_of, span
from .short_multipliers import Staircase, shortened
from .stages import is_separable, scaled_apart, scaled_by_digits, with_output

I32 = Element.I32


def _is_illegal(op: npu.AnyCompute) -> bool:
    return any(rule.check(op) for rule in (scale_widths, scale_form, no_overflow))


def _tidied(op: npu.AnyCompute) -> Output:
    output = op.output
    if output.channels is not None:
        bias, multipliers, shifts = output.channels.array.T
        bias = bias * (multipliers != 0)
        if not isinstance(op, npu.ReduceSumOp) or bias.any():
            return output._replace(scale=UNIT, channels=Output.pack_channels(bias, multipliers, shifts, len(bias)))
        output = output._replace(scale=Scale(int(multipliers[0]), int(shifts[0])), channels=None)
    if output.is_unscaled:
        output = output._replace(scale=UNIT)
    # The two roundings differ only for shifts of more than 31.
    return output._replace(rounding=Rounding.NATURAL) if function_of(op) is Function.SHR else output


class TidyScale(Pattern[npu.AnyCompute]):
    """A factor of 1 is written as 1, a bias before a multiplier of 0 goes, and a lone row becomes the one scale."""

    ROOTS = (npu.ComputeOp,)

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        if not _is_illegal(op) or (output := _tidied(op)) == op.output:
            return None
        return with_output(op, build, output)


class FloorByShifting(Pattern[npu.ElementwiseOp]):
    """Taking half a step off and then rounding, which is how the composites floor, is a shift that floors."""

    ROOTS = (npu.ElementwiseOp,)

    def rewrite(self, op: npu.ElementwiseOp, build: NpuBuilder) -> SSAValue | None:
        shift = op.output.scale.shift
        flooring = npu.Elementwise(Function.SUB, output=Output(Scale(1, shift), fits=True))
        if op.parameters != flooring or not 0 < shift < I32.bits or op.first.type != op.res.type:
            return None
        if element_of(op.res) is not I32 or uniform_value(op.operands[1]) != 1 << shift - 1:
            return None
        return build.elementwise(Function.ASR, op.first, shift)


def _with_short_multipliers(op: npu.AnyCompute, rounding: Rounding) -> Output | None:
    output = op.output
    rows = output.channel_rows(1)
    sums = np.broadcast_to(Magnitudes(op).biased(), (2, len(rows))) if output.channels else Magnitudes(op).biased()
    bounds = Range(*output.bounds(element_of(op.result))).minus(Range(output.zero_point, output.zero_point))
    if output.curve is not None:
        bounds = Range(I32.min, I32.max)
    scales: list[Scale] = []
    for channel, (_, multiplier, shift) in enumerate(rows.tolist()):
        reach = span(sums[:, channel] if output.channels else sums)
        original = Staircase(Scale(multiplier, shift), output.rounding, reach, bounds)
        if (scale := shortened(original, multiplier_bits(op), rounding)) is None:
            return None
        scales.append(scale)
    if output.channels is None:
        return output._replace(scale=scales[0], rounding=rounding)
    multipliers, shifts = np.array(scales).T
    return output._replace(channels=Output.pack_channels(rows[:, 0], multipliers, shifts, len(rows)), rounding=rounding)


class ShortenMultipliers(Pattern[npu.AnyCompute]):
    """Multipliers that are too long give way to shorter ones, if every sum that can occur has the same result."""

    ROOTS = (npu.ComputeOp,)

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        if not op.output.channel_rows(1)[:, 1].max() >> multiplier_bits(op):
            return None
        for rounding in (Rounding.NATURAL, Rounding.DOUBLE):
            if (output := _with_short_multipliers(op, rounding)) is not None:
                return with_output(op, build, output)
        return None


class RescaleByMultiplying(Pattern[npu.RequantizeOp]):
    """A 32-bit input with one shift and no bias is scaled by a MUL, which unlike a pool can be part of a chain."""

    ROOTS = (npu.RequantizeOp,)

    def rewrite(self, op: npu.RequantizeOp, build: NpuBuilder) -> SSAValue | None:
        if element_of(op.input).bits != 32:
            return None
        bias, multipliers, shifts = op.output.channel_rows(1).T
        if bias.any() or (shifts != shifts[0]).any() or multipliers.max() > I32.max:
            return None
        output = op.output._replace(scale=Scale(1, int(shifts[0])), channels=None)
        factors = build.constant(multipliers[:1] if (multipliers == multipliers[0]).all() else multipliers, I32)
        scaled = build.elementwise(Function.MUL, op.input, factors, output, element_of(op.result))
        return build.reshape(scaled, shape_of(op.result))


class SeparateScale(Pattern[npu.AnyCompute]):
    """Any other scale follows a plain 32-bit result: as a rescale, or if that cannot do it by long multiplication."""

    ROOTS = (npu.ComputeOp,)

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        if not _is_illegal(op) or not is_separable(op):
            return None
        is_rescale = isinstance(op, npu.RequantizeOp) and element_of(op.input).bits == 32
        return (scaled_by_digits if is_rescale else scaled_apart)(op, build, op.output, element_of(op.result))
