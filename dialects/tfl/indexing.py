"""Operators that read or write whole rows, at positions which a tensor holds. GATHER is among the assemblies."""

import math

import numpy as np
from xdsl.ir import SSAValue

from ...hardware.arithmetic import Array
from ..constraints import constraint, mismatch, outside
from ..npu.indexing import index_fault
from ..tensors import MAX_TENSOR_BYTES, Dims, format_shape, shape_of, size_of
from . import rules
from .accessors import Operand
from .base import constant_value, integers_in, operator_traits, required_constant
from .inference import ShapedOp, copy_support
from .open_shapes import require
from .rules import I16, I32, I64
from .traits import SizedByOperand

INDEX_TYPES = (I16, I32, I64)


class RowsOp(ShapedOp):
    """Each index is a tuple of positions along the first axes of a tensor, and names the row that follows them."""

    indices: Operand

    @property
    def indexed_extents(self) -> Dims:
        raise NotImplementedError

    def flat_indices(self) -> Array:
        """The constant indices into those axes taken as one."""
        extents = self.indexed_extents
        tuples = required_constant(self.indices).reshape(-1, len(extents))
        return np.asarray(np.ravel_multi_index(tuple(tuples.T), extents))


def _leading_extents(shape: Dims, indices: Dims) -> Dims:
    require(None if indices else "the indices are a scalar, which holds no tuple")
    require(outside("a length of each index", indices[-1], 1, len(shape)))
    return shape[: indices[-1]]


def index_type_fault(indices: SSAValue) -> str | None:
    if rules.storage_name(indices) not in INDEX_TYPES:
        return f"the indices are {rules.type_name(indices)}, not {rules.one_of(INDEX_TYPES)}"
    return rules.unreadable_fault(indices, "indices")


@constraint(f"The indices are {rules.one_of(INDEX_TYPES)}. Constant ones lie within their axes.", blocking=True)
def index_tuples(op: RowsOp) -> str | None:
    if fault := index_type_fault(op.indices):
        return fault
    indices = constant_value(op.indices)
    if indices is None:
        return None
    extents = op.indexed_extents
    for positions, extent in zip(indices.reshape(-1, len(extents)).T, extents, strict=True):
        if fault := index_fault(positions, extent, may_repeat=True):
            return fault
    return None


class GatherNdOp(RowsOp):
    """The rows of the input that the indices name. The last axis of these holds a position for each leading axis."""

    name = "tfl.gather_nd"
    indices = Operand(1)
    SUPPORT = (*copy_support(), index_tuples)

    @property
    def indexed_extents(self) -> Dims:
        return _leading_extents(shape_of(self.input), shape_of(self.indices))

    def derive_shapes(self) -> list[Dims]:
        return [(*shape_of(self.indices)[:-1], *shape_of(self.input)[len(self.indexed_extents) :])]


class EmbeddingLookupOp(RowsOp):
    """The rows of the input that a vector of indices names. Only a float result is dequantised."""

    name = "tfl.embedding_lookup"
    indices = Operand(0)
    input = Operand(1)
    SUPPORT = (*copy_support((input,)), index_tuples)

    @property
    def indexed_extents(self) -> Dims:
        return shape_of(self.input)[:1]

    def derive_shapes(self) -> list[Dims]:
        require(None if shape_of(self.input) else "the input is a scalar, which has no rows")
        return [(size_of(self.indices), *shape_of(self.input)[1:])]


@constraint("No index is repeated, where the reference would add up the rows.")
def distinct_indices(op: "ScatterNdOp") -> str | None:
    return index_fault(op.flat_indices(), math.prod(op.indexed_extents), may_repeat=False)


class ScatterNdOp(RowsOp):
    """A tensor of the given shape, with the input's rows where the indices say, and stored zeros elsewhere."""

    name = "tfl.scatter_nd"
    indices = Operand(0)
    input = Operand(1)
    shape = Operand(2)
    SUPPORT = (*copy_support((input,)), rules.constant(indices, "indices"), index_tuples, distinct_indices)
    traits = operator_traits(SizedByOperand())

    def _given_shape(self) -> Dims:
        shape = tuple(integers_in(self.shape, "shape"))
        require(outside("an extent", shape, 0, MAX_TENSOR_BYTES))
        return shape

    @property
    def indexed_extents(self) -> Dims:
        return _leading_extents(self._given_shape(), shape_of(self.indices))

    def derive_shapes(self) -> list[Dims]:
        shape = self._given_shape()
        rows = (*shape_of(self.indices)[:-1], *shape[len(self.indexed_extents) :])
        require(mismatch("updates of", format_shape(rows), format_shape(shape_of(self.input))))
        return [shape]


OPS = (GatherNdOp, EmbeddingLookupOp, ScatterNdOp)
