"""Kernels that repeat an earlier one, as where an exporter writes `x - mean` once for each of its uses."""

from collections.abc import Hashable

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from ...dialects.functions import functions_of
from ...dialects.npu import ops as npu
from ...dialects.tensors import element_of
from .folding import only_kernels_read


def _is_compared(op: Operation) -> bool:
    return isinstance(op, npu.ComputeOp | npu.ViewOp | npu.ConstantOp)


def _is_worth_sharing(op: Operation) -> bool:
    """A 32-bit value is large, and with a single user it often merges into that. An output needs its own kernel."""
    return isinstance(op, npu.ComputeOp) and element_of(op.result).bits < 32 and only_kernels_read(op.result)


def merge_duplicates(module: ModuleOp) -> None:
    """Unlike `cse`, this leaves equal views, constants and 32-bit values apart, though it sees that they are equal."""
    for function in functions_of(module):
        earliest: dict[Hashable, SSAValue] = {}
        equals: dict[SSAValue, SSAValue] = {}
        for op in list(function.body.ops):
            if not _is_compared(op):
                continue
            result = op.results[0]
            operands = tuple(equals.get(operand, operand) for operand in op.operands)
            first = earliest.setdefault((type(op), *op.properties.values(), operands, result.type), result)
            equals[result] = first
            if first is not result and _is_worth_sharing(op):
                result.replace_all_uses_with(first)
                function.body.block.erase_op(op)
