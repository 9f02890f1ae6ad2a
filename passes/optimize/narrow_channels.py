"""Pointwise ops on too few channels for the output stage."""

from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of, size_of
from ...hardware.geometry import OUTPUT_GROUP, round_up
from ..rewriting import Pattern

_LEAST_WASTE = 1.3


class FoldNarrowChannels(Pattern[npu.AnyCompute]):
    """The output stage takes several channels at a time, so a pointwise op on few takes each row as channels."""

    ROOTS = (npu.ElementwiseOp, npu.RequantizeOp)

    def __init__(self, group: int = OUTPUT_GROUP) -> None:
        self._group = group

    def _gains(self, op: npu.AnyCompute) -> bool:
        shape = shape_of(op.result)
        if len(shape) < 2 or shape[-2] == 1 or op.output.channels is not None:
            return False
        return round_up(shape[-1], self._group) >= _LEAST_WASTE * shape[-1]

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        shape = shape_of(op.result)
        if not self._gains(op):
            return None
        for operand in op.operands:
            is_strided = isinstance(operand.owner, npu.ViewOp) and not operand.owner.parameters.is_contiguous
            if is_strided or (shape_of(operand) != shape and size_of(operand) > 1):
                return None
        if any(isinstance(use.operation, npu.AssembleOp | npu.PadOp) for use in op.result.uses):
            return None
        row = shape[-2] * shape[-1]
        folded = (*shape[:-2], *((2, row // 2) if row % (2 * self._group) == 0 else (1, row)))
        operands = [operand if size_of(operand) == 1 else build.reshape(operand, folded) for operand in op.operands]
        return build.reshape(build.compute(type(op), op.parameters, operands, element_of(op.result)), shape)
