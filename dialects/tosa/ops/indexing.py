"""GATHER and SCATTER."""

from typing import ClassVar

import numpy as np

from ...constraints import mismatch
from ...tensors import Dims
from ..accessors import Operand
from ..definition import DialectOp
from ..rules.arguments import differs, rule, shape
from ..rules.requirements import beyond, filled_constant, values_in
from ..rules.signatures import ranks, result_shape_mismatch
from ..rules.support import INTEGER_TENSORS
from ..type_tables import FLOAT_TYPES, FP8_TYPES, INTEGER_TYPES, Rows

_VALUES_RANK = 3
_INDICES_RANK = 2


class IndexingOp(DialectOp):
    """Its first operand is [N, K, C], and its indices of [N, W] each name one of the K rows."""

    indices: ClassVar[Operand]
    TYPES = (Rows(INTEGER_TYPES + FLOAT_TYPES + FP8_TYPES),)
    SUPPORT = (INTEGER_TENSORS,)

    @property
    def row_count(self) -> int:
        return shape(self.input, _VALUES_RANK)[1]

    def indexed_shape(self) -> Dims:
        """That of one row for each index."""
        batch, _, channels = shape(self.input, _VALUES_RANK)
        _, width = shape(self.indices, _INDICES_RANK)
        return batch, width, channels


@rule("The indices have the values' batch size.", "BatchMismatch")
def indices_batch(op: IndexingOp) -> str | None:
    return mismatch("indices with a batch of", shape(op.input, _VALUES_RANK)[0], shape(op.indices, _INDICES_RANK)[0])


@rule("TOSA requires indices within the tensor that they select from.")
def index_range(op: IndexingOp) -> str | None:
    return beyond("an index", values_in(op.indices), 0, op.row_count - 1)


@rule("The result is [N, W, C] for values of [N, K, C] and indices of [N, W].", "ResultShapeMismatch")
def gathered_shape(op: "GatherOp") -> str | None:
    return differs("output of shape", op.indexed_shape(), shape(op.result, _VALUES_RANK))


class GatherOp(IndexingOp):
    """`output[n, w] = values[n, indices[n, w]]`."""

    name = "tosa.gather"
    values = Operand()
    indices = Operand()
    CONSTRAINTS = (
        ranks(values=_VALUES_RANK, indices=_INDICES_RANK, output=_VALUES_RANK),
        indices_batch,
        gathered_shape,
    )
    REQUIREMENTS = (index_range,)

    def derive_shape(self) -> Dims:
        return self.indexed_shape()


@rule("The input is [N, W, C] for values of [N, K, C] and indices of [N, W].", "OperandShapeMismatch")
def scattered_shape(op: "ScatterOp") -> str | None:
    return differs("input of shape", op.indexed_shape(), shape(op.updates, _VALUES_RANK))


@rule("TOSA requires that no index repeats within a batch.")
def repeated_index(op: "ScatterOp") -> str | None:
    ordered = np.sort(filled_constant(op.indices), 1)
    repeats = np.argwhere(ordered[:, 1:] == ordered[:, :-1])
    if not len(repeats):
        return None
    batch, position = repeats[0]
    return f"batch {batch} has the index {ordered[batch, position]} more than once"


class ScatterOp(IndexingOp):
    """`values_in`, but that the row `[n, indices[n, w]]` is `input[n, w]`."""

    name = "tosa.scatter"
    values_in = Operand()
    indices = Operand()
    updates = Operand("input")
    RESULTS = ("values_out",)
    CONSTRAINTS = (
        result_shape_mismatch,
        ranks(values_in=_VALUES_RANK, indices=_INDICES_RANK, input=_VALUES_RANK, values_out=_VALUES_RANK),
        indices_batch,
        scattered_shape,
    )
    REQUIREMENTS = (index_range, repeated_index)

    def derive_shape(self) -> Dims:
        return shape(self.values_in)
