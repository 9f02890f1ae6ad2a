"""Working out an operator on constants, and putting constants into the graph."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter
from xdsl.traits import is_side_effect_free

from ...dialects import tfl
from ...dialects.quant import optional_quantisation_of
from ...dialects.tensors import dtype_of, is_tensor, scalar_type, storage_dtype, tensor_type
from ...dialects.tfl.assemblies import JoinOp
from ...dialects.tfl.base import Constant, constant_value, required_constant
from ...dialects.tfl.inference import ShapedOp, static_shapes
from ...dialects.tfl.model import TensorLabel, set_labels
from ...dialects.tfl.movement import RESHAPES, CastOp
from ...dialects.tfl.rules import activation_of, feature_maps
from ...dialects.tfl.views import ViewOp
from ...hardware.arithmetic import Array
from ...hardware.errors import NpuError
from ...hardware.packed import Packed

_ARITHMETIC: dict[str, Callable[[Array, Array], Any]] = {"ADD": np.add, "SUB": np.subtract, "MUL": np.multiply}


def is_plain_integer(value: SSAValue) -> bool:
    dtype = dtype_of(value)
    return dtype is not None and dtype.kind in "iu" and optional_quantisation_of(value) is None


def _by_numpy(op: tfl.OperatorOp) -> list[Array] | None:
    """The common cases, which spare us loading LiteRT."""
    if isinstance(op, (*RESHAPES, CastOp)):
        is_copy = not isinstance(op, CastOp) or (is_plain_integer(op.input) and is_plain_integer(op.result))
        return [required_constant(op.input)] if is_copy else None
    if isinstance(op, ViewOp) and not op.unsupported():
        return [required_constant(op.source).ravel()[view.indices()] for view in op.views()]
    if isinstance(op, JoinOp) and not op.unsupported() and not any(map(op.is_rescaled, op.sources)):
        parts = zip(op.sources, op.part_shapes(), strict=True)
        return [np.concatenate([required_constant(part).reshape(shape) for part, shape in parts], op.axis)]
    is_int32 = all(is_plain_integer(value) and dtype_of(value) == np.int32 for value in feature_maps(op, None))
    if is_int32 and op.code in _ARITHMETIC and op.OPTIONS and activation_of(op) == "NONE":
        return [_ARITHMETIC[op.code](*map(required_constant, op.inputs))]
    return None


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
    if isinstance(op, ShapedOp) and not isinstance(op, RESHAPES) and static_shapes.check(op):
        return None
    return _by_numpy(op) or run_kernel(op, [constant_value(operand) for operand in op.operands])


def insert_constant(
    array: Array, before: Operation, element: Attribute | None = None, label: TensorLabel | None = None
) -> SSAValue:
    element = element or scalar_type(array.dtype)
    data = Packed.of(np.asarray(array).astype(storage_dtype(element)))
    constant = tfl.ConstantOp.build(Constant(data), (), [tensor_type(array.shape, element)])
    Rewriter.insert_op(constant, InsertPoint.before(before))
    if label:
        set_labels(constant.results, [label])
    return constant.result
