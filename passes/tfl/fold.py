"""Replacing operators on constants with their results."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, OpResult
from xdsl.passes import ModulePass
from xdsl.rewriter import Rewriter
from xdsl.transforms.dead_code_elimination import would_be_trivially_dead

from ...dialects import tfl
from ...dialects.folding import ConstantFolder
from ...dialects.functions import is_returned
from ...dialects.tensors import bytes_of, dtype_of, element_type_of, is_tensor, shape_of, size_of
from ...dialects.tfl.canonical import has_true_shapes, is_before_partition
from ...dialects.tfl.model import label_of, set_labels
from ...dialects.tfl.open_shapes import has_open_shape, open_axes
from ...dialects.tfl.shapes import ShapeOp
from ...hardware.arithmetic import Array
from .constants import evaluate, is_on_constants
from .infer_shapes import infer_if_open
from .placement import operators_in

MAX_GROWTH_BYTES = 1024
"""How much larger than its operands an operator's results may be, as they will take up flash."""


class TflFolder(ConstantFolder[tfl.OperatorOp]):
    def is_known(self, op: tfl.OperatorOp) -> bool:
        if isinstance(op, ShapeOp):
            is_settled = not has_open_shape(op.input) and would_be_trivially_dead(op)
        else:
            is_settled = is_on_constants(op)
        if not is_settled or any(map(open_axes, filter(is_tensor, (*op.inputs, *op.results)))):
            return False
        # A graph output needs an operator that writes it.
        return all(dtype_of(result) is not None and not is_returned(result) for result in op.results)

    def is_worth_storing(self, op: tfl.OperatorOp) -> bool:
        operand_bytes = sum(map(bytes_of, set(filter(is_tensor, op.inputs))))
        return sum(map(bytes_of, op.results)) <= operand_bytes + MAX_GROWTH_BYTES

    def is_open_to_change(self, op: tfl.OperatorOp) -> bool:
        return is_before_partition(op) and (not isinstance(op, ShapeOp) or has_true_shapes(op))

    def evaluate(self, op: tfl.OperatorOp) -> Sequence[Array] | None:
        arrays = op.fold() if isinstance(op, ShapeOp) else evaluate(op)
        if not arrays or [array.size for array in arrays] != list(map(size_of, op.results)):
            return None
        return [np.reshape(array, shape_of(result)) for array, result in zip(arrays, op.results, strict=True)]

    def constant(self, values: Array, result: OpResult) -> Operation:
        constant = tfl.ConstantOp.of(values, element_type_of(result))
        set_labels(constant.results, [label_of(result)])
        return constant


FOLDER = TflFolder()


def _replace_and_sweep(op: Operation, constants: list[Operation], values: list[OpResult]) -> None:
    operands = dict.fromkeys(op.operands)
    Rewriter.replace_op(op, constants, values)
    for value in (*operands, *values):
        if isinstance(value.owner, tfl.ConstantOp) and value.first_use is None:
            Rewriter.erase_op(value.owner)


@dataclass(frozen=True)
class FoldPass(ModulePass):
    """Replace stateless operators on constants with their results. Shapes are inferred first if an input is open."""

    name = "tfl-fold"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        infer_if_open(op)
        for operator in operators_in(op):
            FOLDER.replace(operator, _replace_and_sweep)
