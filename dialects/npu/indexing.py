"""The ops that read and write at positions which a tensor holds."""

from typing import NamedTuple

import numpy as np
from xdsl.dialects.builtin import TensorType
from xdsl.ir import SSAValue
from xdsl.irdl import operand_def, prop_def, result_def

from ...hardware.arithmetic import Array
from ...hardware.operations import Element
from ..constraints import constraint, mismatch, outside
from ..records import RecordAttr
from ..tensors import Dims, element_of, format_shape, shape_of, tensor_type
from .definition import CompoundOp, npu_op_definition
from .ops import constant_value, integer_tensors


class Indexing(NamedTuple):
    axis: int
    """The axis along which the indices count."""


class IndexingAttr(RecordAttr[Indexing]):
    name = "npu.indexing"


def indexed_shape(source: SSAValue, indices: SSAValue, axis: int) -> Dims:
    """The shape of the part of a source that some indices select."""
    shape = shape_of(source)
    return (*shape[:axis], shape_of(indices)[-1], *shape[axis + 1 :])


@constraint(
    "The indices are i32: a vector, or for a later axis a matrix with a row for each index of the first.", blocking=True
)
def index_operand(op: "GatherOp | ScatterOp") -> str | None:
    source = shape_of(op.source)
    indices = shape_of(op.indices)
    axis = op.parameters.axis
    if fault := outside("an axis", axis, 0, len(source) - 1):
        return fault
    is_matrix = axis > 0 and indices[:-1] == source[:1]
    if element_of(op.indices) is Element.I32 and (len(indices) == 1 or is_matrix):
        return None
    return f"the indices are {op.indices.type}, for axis {axis} of {format_shape(source)}"


@constraint("The part that is read or written has the source's type, with an element on the axis for each index.")
def indexed_part(op: "GatherOp | ScatterOp") -> str | None:
    expected = tensor_type(indexed_shape(op.source, op.indices, op.parameters.axis), element_of(op.source))
    if isinstance(op, GatherOp):
        return mismatch("a result of", expected, op.res.type)
    return mismatch("updates of", expected, op.updates.type) or mismatch("a result of", op.source.type, op.res.type)


def index_fault(indices: Array, extent: int, may_repeat: bool) -> str | None:
    """Why an op has no result for these indices."""
    if fault := outside("an index", (int(indices.min()), int(indices.max())), 0, extent - 1):
        return fault
    if may_repeat:
        return None
    ordered = np.sort(indices)
    repeated = ordered[..., 1:][np.diff(ordered) == 0]
    return f"the index {repeated[0]} is repeated" if repeated.size else None


@constraint("Indices lie within the axis, and a scatter's do not repeat within a row. Constant ones are checked.")
def index_values(op: "GatherOp | ScatterOp") -> str | None:
    indices = constant_value(op.indices)
    extent = shape_of(op.source)[op.parameters.axis]
    return None if indices is None else index_fault(indices, extent, may_repeat=isinstance(op, GatherOp))


@npu_op_definition
class GatherOp(CompoundOp[Indexing]):
    """Along an axis, element `i` of the result is element `indices[i]` of the source."""

    name = "npu.gather"
    source = operand_def(TensorType)
    indices = operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(IndexingAttr, prop_name="parameters")
    RECORD = IndexingAttr
    CONSTRAINTS = (integer_tensors, index_operand, indexed_part, index_values)


@npu_op_definition
class ScatterOp(CompoundOp[Indexing]):
    """A copy of the source in which, along an axis, element `indices[i]` is element `i` of the updates."""

    name = "npu.scatter"
    source = operand_def(TensorType)
    indices = operand_def(TensorType)
    updates = operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(IndexingAttr, prop_name="parameters")
    RECORD = IndexingAttr
    CONSTRAINTS = GatherOp.CONSTRAINTS
