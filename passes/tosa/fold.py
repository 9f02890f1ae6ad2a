"""Constant folding of tosa ops, by the reference interpreter."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, OpResult, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter
from xdsl.traits import Pure

from ...dialects.folding import ConstantFolder
from ...dialects.tosa.ops import ConstOp, ConstShapeOp, IfOp, TosaOp, constant_value
from ...dialects.tosa.types import dense_of, dims_of, is_static, type_name
from ...hardware.arithmetic import Array
from ...interpreters.tosa import RequireError, evaluate
from ..rewriting import erase_dead_ops
from .infer_shapes import infer_shapes

# A larger result costs more flash than computing it is worth.
MAX_GROWTH = 4
ALWAYS_FOLDED_ELEMENTS = 256


class TosaFolder(ConstantFolder[TosaOp]):
    def is_known(self, op: TosaOp) -> bool:
        are_constant = all(constant_value(operand) is not None for operand in op.operands)
        return bool(op.operands) and are_constant and op.has_trait(Pure) and all(map(is_static, op.results))

    def is_worth_storing(self, op: TosaOp) -> bool:
        return _elements_in(op.results) <= max(ALWAYS_FOLDED_ELEMENTS, MAX_GROWTH * _elements_in(op.operands))

    def evaluate(self, op: TosaOp) -> Sequence[Array] | None:
        try:
            return evaluate(op, [array for array in map(constant_value, op.operands) if array is not None])
        except RequireError:
            return None  # tosa-validate and tosa-to-npu report it.

    def constant(self, values: Array, result: OpResult) -> Operation:
        name = type_name(result)
        kind = ConstShapeOp if name == "shape" else ConstOp
        constant = kind.build([], [result.type], values=dense_of(values, name))
        constant.location = result.op.location
        return constant


FOLDER = TosaFolder()


def _elements_in(values: Sequence[SSAValue]) -> int:
    return sum(math.prod(dims_of(value)) for value in values)


def _inline_taken_branch(op: IfOp, condition: bool) -> None:
    block = op.regions[0 if condition else 1].block
    *body, terminator = block.ops
    Rewriter.inline_block(block, InsertPoint.before(op), op.operands[1:] if block.args else ())
    Rewriter.replace_op(op, [], list(terminator.operands))
    Rewriter.erase_op(terminator)
    _fold_all(body)


def _fold_all(ops: list[Operation]) -> None:
    """Values are defined before their uses, so one sweep in order folds whole chains."""
    for op in ops:
        if isinstance(op, IfOp) and (condition := constant_value(op.operands[0])) is not None:
            _inline_taken_branch(op, condition.item())
        elif op.regions:
            _fold_all([inner for region in op.regions for block in region.blocks for inner in block.ops])
        elif isinstance(op, TosaOp):
            FOLDER.replace(op, Rewriter.replace_op)


@dataclass(frozen=True)
class FoldPass(ModulePass):
    """Replace tosa ops on constants by their values, and a cond_if on a constant by the branch it takes."""

    name = "tosa-fold"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        infer_shapes(op)
        _fold_all([op])
        erase_dead_ops(op)
