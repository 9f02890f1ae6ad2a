"""Work that can be done at compile time, and data movement that cancels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation, OpResult, SSAValue
from xdsl.pattern_rewriter import PatternRewriter

from ...dialects.folding import ConstantFolder, RootedPattern
from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import bytes_of, element_of, optional_element_of, shape_of, size_of
from ...hardware.arithmetic import Array
from ...interpreters.npu import evaluate
from ..composites.ranges import uniform_value
from ..rewriting import Pattern

MAX_GROWTH = 4
FREE_BYTES = 256
"""A result may have so many bytes beyond `MAX_GROWTH` times those of the operands."""


def only_kernels_read(value: SSAValue) -> bool:
    for use in value.uses:
        reader = use.operation
        passes_on = isinstance(reader, npu.ViewOp | npu.BitcastOp) and only_kernels_read(reader.res)
        if not (passes_on or isinstance(reader, npu.ComputeOp)):
            return False
    return True


class NpuFolder(ConstantFolder[npu.NpuOp[Any]]):
    def is_known(self, op: npu.NpuOp[Any]) -> bool:
        are_constant = all(isinstance(operand.owner, npu.ConstantOp) for operand in op.operands)
        return bool(op.operands) and are_constant and optional_element_of(op.result) is not None

    def is_worth_storing(self, op: npu.NpuOp[Any]) -> bool:
        return bytes_of(op.result) <= MAX_GROWTH * sum(map(bytes_of, op.operands)) + FREE_BYTES

    def is_open_to_change(self, op: npu.NpuOp[Any]) -> bool:
        """After `npu-materialize`, a kernel is what puts a constant into an output, an assembly or a variable."""
        return not isinstance(op, npu.ComputeOp) or only_kernels_read(op.result)

    def evaluate(self, op: npu.NpuOp[Any]) -> Sequence[Array]:
        return [evaluate(op, [array for array in map(npu.constant_value, op.operands) if array is not None])]

    def constant(self, values: Array, result: OpResult) -> Operation:
        constant = npu.ConstantOp.of(values, element_of(result))
        constant.location = result.op.location
        return constant


FOLDER = NpuFolder()


class FoldConstants(RootedPattern):
    """An op on constants is a constant, unless that would take much more flash."""

    ROOTS = (npu.NpuOp,)

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if isinstance(op, npu.NpuOp):
            FOLDER.replace(op, rewriter.replace)  # pyright: ignore[reportUnknownArgumentType]


class ShrinkUniformOperand(Pattern[npu.ElementwiseOp]):
    """A constant operand that repeats one value becomes that value, which a table or a register can hold."""

    ROOTS = (npu.ElementwiseOp,)

    def rewrite(self, op: npu.ElementwiseOp, build: NpuBuilder) -> SSAValue | None:
        shape = shape_of(op.result)
        operands = list(op.operands)
        for index, (operand, other) in enumerate(zip(op.operands, reversed(op.operands), strict=True)):
            gives_shape = shape_of(other) == shape and not isinstance(other.owner, npu.ConstantOp)
            if gives_shape and size_of(operand) > 1 and (value := uniform_value(operand)) is not None:
                operands[index] = build.constant(np.full((1,) * len(shape), value), element_of(operand))
                return build.compute(npu.ElementwiseOp, op.parameters, operands, element_of(op.result))
        return None


PATTERNS = (FoldConstants(), ShrinkUniformOperand(), npu.MergeViews())
