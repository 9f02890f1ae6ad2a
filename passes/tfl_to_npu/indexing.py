"""Operators that read or write at positions which a tensor holds."""

import math

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import element_of, shape_of
from ...dialects.tfl import indexing as tfl
from ...dialects.tfl.assemblies import GatherOp
from ...dialects.tfl.base import constant_value
from ...dialects.tfl.rules import I32
from ..composites.integers import converted, product
from .lowering import WORDS, Lowering, stored
from .words import has_two_words


def _positions(build: NpuBuilder, indices: SSAValue) -> SSAValue:
    """In 32 bits, which any valid index fits."""
    if has_two_words(indices):
        # The high words are 0, and a sum reads both in order, which is faster than reading with gaps.
        return build.reduce_sum(build.reshape(stored(build, indices), (-1, WORDS)))
    return converted(build, stored(build, indices), I32)


class LowerGather(Lowering[GatherOp]):
    """`npu.gather`, or a view if the indices are constants that are evenly spaced."""

    ROOTS = (GatherOp,)

    def lower(self, op: GatherOp, build: NpuBuilder) -> SSAValue:
        batch, outer, extent, _ = op.extents()
        source = build.reshape(stored(build, op.input), (batch, outer, extent, -1))
        if constant_value(op.indices) is None:
            return build.gather(source, build.reshape(_positions(build, op.indices), (batch, -1)), 2)
        inner = shape_of(source)[-1]
        batch_inside = (1, 0, 2, 3)
        source = build.reshape(build.transpose(source, batch_inside), (outer, -1, inner))
        taken = build.take(source, op.flat_indices(), 1)
        return build.transpose(build.reshape(taken, (outer, batch, -1, inner)), batch_inside)


def _row_numbers(build: NpuBuilder, op: tfl.RowsOp) -> SSAValue:
    extents = op.indexed_extents
    tuples = build.reshape(_positions(build, op.indices), (-1, len(extents)))
    if len(extents) > 1:
        strides = build.constant(Strided.dense(extents).strides, I32)
        tuples = build.reduce_sum(product(build, tuples, strides))
    return build.reshape(tuples, (-1,))


class LowerRows(Lowering[tfl.RowsOp]):
    """`npu.gather`, along the indexed axes taken as one."""

    ROOTS = (tfl.GatherNdOp, tfl.EmbeddingLookupOp)

    def lower(self, op: tfl.RowsOp, build: NpuBuilder) -> SSAValue:
        rows = build.reshape(stored(build, op.input), (math.prod(op.indexed_extents), -1))
        if constant_value(op.indices) is None:
            return build.gather(rows, _row_numbers(build, op), 0)
        return build.take(rows, op.flat_indices(), 0)


class LowerScatter(Lowering[tfl.ScatterNdOp]):
    """`npu.scatter` into zeros."""

    ROOTS = (tfl.ScatterNdOp,)

    def lower(self, op: tfl.ScatterNdOp, build: NpuBuilder) -> SSAValue:
        indices = op.flat_indices()
        updates = build.reshape(stored(build, op.input), (len(indices), -1))
        zero = build.constant(np.zeros((1, 1)), element_of(updates))
        zeros = build.broadcast(zero, (math.prod(op.indexed_extents), shape_of(updates)[1]))
        return build.scatter(zeros, build.constant(indices, I32), updates, 0)


LOWERINGS = (LowerGather(), LowerRows(), LowerScatter())
