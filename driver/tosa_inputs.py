"""The values that TOSA allows an input of a graph, where an operator takes it as an index or a shift."""

from collections.abc import Iterator

import numpy as np
from xdsl.ir import SSAValue

from ..dialects.tosa import ops as tosa
from ..dialects.tosa.types import dims_of
from ..hardware.arithmetic import Array

_INDEX_OPERAND = tosa.GatherOp.indices.index
_AMOUNT_OPERAND = tosa.ShiftOp.input2.index
_PRODUCT_SHIFT_OPERAND = tosa.MulOp.shift.index


def _keeps_values(op: tosa.TosaOp, index: int) -> bool:
    if not isinstance(op, tosa.MulOp):
        return isinstance(op, tosa.ReshapeOp | tosa.IdentityOp) and index == 0
    # ExecuTorch multiplies indices by their stride, even if that is 1.
    factor = tosa.constant_value(op.input2)
    shift = tosa.constant_value(op.shift)
    if factor is None or shift is None or dims_of(op.input) != dims_of(op.result):
        return False
    return bool((factor == 1).all() and not shift.any())


def _uses(argument: SSAValue) -> Iterator[tuple[tosa.TosaOp, int]]:
    """Each op that reads the value or a copy of it in any shape, and as which operand."""
    pending = [argument]
    while pending:
        for use in pending.pop().uses:
            if not isinstance(use.operation, tosa.TosaOp):
                continue
            if _keeps_values(use.operation, use.index):
                pending.append(use.operation.result)
            else:
                yield use.operation, use.index


def _allowed_count(op: tosa.TosaOp, index: int) -> int | None:
    """How many values from 0 upwards an operand may take."""
    if isinstance(op, tosa.IndexingOp) and index == _INDEX_OPERAND:
        return op.row_count
    if isinstance(op, tosa.ShiftOp) and index == _AMOUNT_OPERAND:
        return op.bits
    if isinstance(op, tosa.MulOp) and index == _PRODUCT_SHIFT_OPERAND and not op.can_shift:
        return 1
    return None


def allowed_values(argument: SSAValue, drawn: Array, generator: np.random.Generator) -> Array | None:
    """Random values in place of `drawn`, or None if no operator confines the input."""
    uses = list(_uses(argument))
    counts = [count for use in uses if (count := _allowed_count(*use))]
    if not counts:
        return None
    count = min(*counts, np.iinfo(drawn.dtype).max + 1)
    for op, index in uses:
        if isinstance(op, tosa.ScatterOp) and index == _INDEX_OPERAND:
            batches, width = dims_of(op.indices)
            distinct = [generator.choice(count, width, replace=width > count) for _ in range(batches)]
            return np.reshape(distinct, drawn.shape).astype(drawn.dtype)
    return np.array(generator.integers(0, int(count), drawn.size), drawn.dtype).reshape(drawn.shape)
