"""The values that TFLite allows an input of a model, where an operator takes it as an index or a divisor."""

from collections.abc import Iterator

import numpy as np
from xdsl.ir import SSAValue

from ..dialects.tensors import dtype_of, optional_element_of
from ..dialects.tfl import OperatorOp
from ..dialects.tfl.assemblies import GatherOp
from ..dialects.tfl.division import DivOp
from ..dialects.tfl.indexing import RowsOp
from ..dialects.tfl.inference import ShapedOp
from ..dialects.tfl.movement import CastOp
from ..dialects.tfl.traits import Rearranges
from ..hardware.arithmetic import Array


def _readers(argument: SSAValue) -> Iterator[tuple[OperatorOp, SSAValue]]:
    """Each operator that reads the input or a copy of some of it, and the operand that holds that."""
    pending = [argument]
    seen = {argument}
    while pending:
        value = pending.pop()
        for op in (use.operation for use in value.uses):
            if not isinstance(op, OperatorOp):
                continue
            yield op, value
            if isinstance(op, ShapedOp) and value in op.sources and (isinstance(op, CastOp) or op.trait(Rearranges)):
                pending += [result for result in op.results if result not in seen]
                seen.update(op.results)


def _index_counts(op: OperatorOp, operand: SSAValue, argument: SSAValue) -> Array | None:
    """How many values from 0 upwards an index may take: one count, or one for each along the input's last axis."""
    if not isinstance(op, GatherOp | RowsOp) or op.indices is not operand or op.inferred_shapes() is None:
        return None
    if isinstance(op, GatherOp):
        _, _, extent, _ = op.extents()
        return np.array(extent)
    extents = np.array(op.indexed_extents)
    return extents if operand is argument and len(extents) > 1 else np.array(extents.min())


def _zero_divisor(op: OperatorOp, operand: SSAValue) -> int | None:
    if isinstance(op, DivOp) and op.rhs is operand and optional_element_of(operand):
        return op.zero_divisor
    return None


def allowed_values(argument: SSAValue, drawn: Array, generator: np.random.Generator) -> Array:
    """`drawn`, or random values in its place if an operator confines the input."""
    if drawn.dtype.kind not in "iu":
        return drawn
    highest = np.iinfo(drawn.dtype).max
    counts: Array | None = None
    for op, operand in _readers(argument):
        if (own := _index_counts(op, operand, argument)) is not None:
            counts = own if counts is None else np.minimum(counts, own)
        if (zero := _zero_divisor(op, operand)) is not None and dtype_of(operand) == drawn.dtype:
            drawn = np.where(drawn == zero, zero + 1 if zero < highest else zero - 1, drawn).astype(drawn.dtype)
    if counts is None:
        return drawn
    last = np.clip(counts - 1, 0, min(highest, np.iinfo(np.int32).max))
    return np.asarray(generator.integers(0, last, drawn.shape, endpoint=True), drawn.dtype)
