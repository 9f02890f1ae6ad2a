"""Working out an operator on constants, and putting constants into the graph."""

from collections.abc import Sequence

from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter
from xdsl.traits import is_side_effect_free

from ...dialects import tfl
from ...dialects.tensors import dtype_of, is_tensor
from ...dialects.tfl.base import constant_value
from ...dialects.tfl.inference import ShapedOp, static_shapes
from ...dialects.tfl.model import TensorLabel, set_labels
from ...dialects.tfl.movement import ReshapingOp
from ...hardware.arithmetic import Array
from ...hardware.errors import NpuError


def run_kernel(op: tfl.OperatorOp, operands: Sequence[Array | None]) -> list[Array] | None:
    """None if the reference cannot run it. The firmware may well have a kernel for it."""
    from ...interpreters.tfl import OperatorRunner

    try:
        return OperatorRunner(op).run(operands)[0]
    except NpuError:
        return None


def is_on_constants(op: tfl.OperatorOp) -> bool:
    """Whether the operator's results are the same in every inference, and have types that a constant can hold."""
    inputs = list(filter(is_tensor, op.inputs))
    if not inputs or any(constant_value(value) is None for value in inputs):
        return False
    return is_side_effect_free(op) and all(dtype_of(result) is not None for result in op.results)


def evaluate(op: tfl.OperatorOp) -> list[Array] | None:
    """The results of an operator on constants, whose stored result shapes are right."""
    if isinstance(op, ShapedOp) and not isinstance(op, ReshapingOp) and static_shapes.check(op):
        return None
    # The common cases spare us loading LiteRT.
    return op.fold() or run_kernel(op, [constant_value(operand) for operand in op.operands])


def insert_constant(
    array: Array, before: Operation, element: Attribute | None = None, label: TensorLabel | None = None
) -> SSAValue:
    constant = tfl.ConstantOp.of(array, element)
    Rewriter.insert_op(constant, InsertPoint.before(before))
    if label:
        set_labels(constant.results, [label])
    return constant.result
