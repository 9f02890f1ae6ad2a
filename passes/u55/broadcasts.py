"""Broadcasts that an elementwise kernel cannot do itself."""

from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of
from ...hardware.u55.operands import fixes_order
from ..rewriting import Pattern


class BroadcastOneSide(Pattern[npu.ElementwiseOp]):
    """Only one operand can be broadcast, and not the first of a difference with two operand scales."""

    ROOTS = (npu.ElementwiseOp,)

    def rewrite(self, op: npu.ElementwiseOp, build: NpuBuilder) -> SSAValue | None:
        shape = shape_of(op.res)
        operands = list(op.operands)
        if shape_of(op.first) == shape:
            return None
        if fixes_order(op.parameters.function, op.parameters.operand_scales):
            index = 0
        elif shape_of(operands[1]) != shape:
            # A stride of 0 repeats rows and columns, but not channels.
            index = 0 if shape_of(op.first)[-1] == shape[-1] else 1
        else:
            return None
        operands[index] = build.broadcast(operands[index], shape)
        return build.compute(npu.ElementwiseOp, op.parameters, operands, element_of(op.res))
