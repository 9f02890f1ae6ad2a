"""Elementwise ops on an operand that was padded with channels, as a residual is where a network grows deeper."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of
from ...hardware.arithmetic import Array
from ...interpreters.npu import compute
from ..rewriting import Pattern, only_producer
from .slopes import Table, straight_stage


def _as_function(build: NpuBuilder, op: npu.ElementwiseOp, source: SSAValue, knee: int, results: Array) -> SSAValue:
    """The op's results for each value of the source. A scale is twice as fast as a table."""
    element = element_of(source)
    zero = op.output.zero_point
    low, high = op.output.bounds(element_of(op.result))
    levels = np.arange(element.min, element.max + 1) - knee
    straight = straight_stage(levels, Table(results[None].astype(np.int64) - zero, low - zero, high - zero))
    if straight is None:
        return build.look_up(source, results, element_of(op.result))
    stage, _ = straight
    return build.requantize(source, stage._replace(zero_point=zero, clamp=op.output.clamp), element_of(op.result), knee)


class SkipPaddedChannels(Pattern[npu.ElementwiseOp]):
    """The op takes the real channels alone. The others are a function of its second operand, and nothing is copied."""

    ROOTS = (npu.ElementwiseOp,)

    def rewrite(self, op: npu.ElementwiseOp, build: NpuBuilder) -> SSAValue | None:
        shape = shape_of(op.result)
        element = element_of(op.input)
        if len(op.operands) != 2 or (element.bits, element_of(op.result).bits) != (8, 8):
            return None
        if any(shape_of(operand) != shape for operand in op.operands) or op.output.channels is not None:
            return None
        pads = [only_producer(operand, npu.PadOp) for operand in op.operands]
        index = 0 if pads[0] else 1
        if (pad := pads[index]) is None or shape_of(pad.input)[:-1] != shape[:-1]:
            return None
        order = slice(None, None, -1 if index else 1)
        other = op.operands[1 - index]
        before, after, value = pad.parameters
        axis = len(shape) - 1
        real = shape_of(pad.input)[axis]
        levels = np.arange(element_of(other).min, element_of(other).max + 1)
        results = compute(op, [np.array([value]), levels][order])

        def border(start: int, count: int) -> list[SSAValue]:
            if not count:
                return []
            return [_as_function(build, op, build.slice(other, axis, start, count), op.zero_points[1 - index], results)]

        operands = [pad.input, build.slice(other, axis, before[axis], real)][order]
        middle = build.compute(npu.ElementwiseOp, op.parameters, operands, element_of(op.result))
        return build.concatenate([*border(0, before[axis]), middle, *border(before[axis] + real, after[axis])], axis)
