"""Vectors that are only read in slices, as the gates of a recurrent cell are. Made one by one, few are alive."""

from functools import cached_property
from itertools import pairwise
from typing import cast

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.npu.target import Goal, target_of
from ...dialects.tensors import bytes_of, element_of, is_tensor, shape_of, size_of
from ...hardware.geometry import BRICK
from ...hardware.packed import Packed
from ..rewriting import Pattern

_SEPARABLE = (npu.Conv2DOp, npu.ElementwiseOp, npu.RequantizeOp)
_STORED_TO_WEIGHTS = 2
"""Generously, for a model's scale records and commands beside its weights."""


def _is_slice(op: Operation) -> bool:
    if not isinstance(op, npu.ViewOp):
        return False
    return op.parameters.is_contiguous and BRICK <= size_of(op.result) < size_of(op.input)


def _is_read_in_slices(value: SSAValue) -> bool:
    """No element may be in two, or it would be computed twice."""
    readers = [use.operation for use in value.uses]
    if not all(map(_is_slice, readers)):
        return False
    bounds = sorted(reader.parameters.bounds for reader in readers if isinstance(reader, npu.ViewOp))
    return all(last < first for (_, last), (first, _) in pairwise(bounds))


def may_lack_memory(module: ModuleOp) -> bool:
    """Whether the goal is size, or a limit is so low that even vectors count."""
    target = target_of(module)
    limits = [limit for limit in (target.sram_limit, target.system.arena_cache_size) if limit is not None]
    if target.goal is Goal.SIZE or not limits:
        return target.goal is Goal.SIZE
    ops = list(module.walk())
    tensors = {operand for op in ops for operand in op.operands if is_tensor(operand)}
    needed = sum(map(bytes_of, tensors))
    if target.system.stores_in_sram:
        needed += (
            sum(len(op.parameters.weights.data) for op in ops if isinstance(op, npu.Conv2DOp)) * _STORED_TO_WEIGHTS
        )
    return min(limits) < needed


class ComputeSlice(Pattern[npu.ViewOp]):
    """A slice of a vector is computed alone, if the vector is large enough to matter to the peak of memory."""

    ROOTS = (npu.ViewOp,)

    def __init__(self, module: ModuleOp) -> None:
        self._module = module

    @cached_property
    def _largest_bytes(self) -> int:
        """Of the tensors that are not constants. Each is an operand of an op."""
        operands = (operand for op in self._module.walk() for operand in op.operands if is_tensor(operand))
        return max(bytes_of(operand) for operand in operands if not isinstance(operand.owner, npu.ConstantOp))

    def rewrite(self, op: npu.ViewOp, build: NpuBuilder) -> SSAValue | None:
        whole = op.input
        if not isinstance(whole.owner, _SEPARABLE) or shape_of(whole)[-1:] != (size_of(whole),) or not _is_slice(op):
            return None
        if 2 * bytes_of(whole) < self._largest_bytes or not _is_read_in_slices(whole):
            return None
        maker = cast(npu.AnyCompute, whole.owner)
        start = op.parameters.offset
        stop = start + size_of(op.result)
        record = maker.parameters._replace(output=maker.output.for_channels(start, stop))
        operands = list(maker.operands)
        if isinstance(maker, npu.Conv2DOp):
            record = record._replace(weights=Packed.of(maker.parameters.weights.array[start:stop]))
        else:
            run = Strided.dense((*shape_of(whole)[:-1], stop - start), start)
            operands = [operand if size_of(operand) == 1 else build.view(operand, run) for operand in operands]
        return build.reshape(build.compute(type(maker), record, operands, element_of(whole)), shape_of(op.result))
