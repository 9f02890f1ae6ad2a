"""The op that ends a function's schedule, and the rules on that schedule as a whole."""

from typing import NamedTuple, cast

import numpy as np
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, SSAValue
from xdsl.irdl import prop_def

from ...hardware.boxes import Box
from ...hardware.geometry import Shape
from ..constraints import constraint, outside, place_of
from ..definition import record_op_definition
from ..functions import is_source
from ..records import RecordAttr
from ..tensors import MAX_TENSOR_BYTES
from . import ops as tile


class Bounds(NamedTuple):
    """Bytes of the cache if there is one, and otherwise of the arena."""

    goal: int = 0
    """`tile-allocate` stops searching once the buffers fit in so many."""
    ceiling: int = 0
    """`tile-prefetch` may put weights anywhere below this, or below the end of the buffers."""


class BoundsAttr(RecordAttr[Bounds]):
    name = "tile.bounds"


def _block(op: "EndOp") -> Block:
    return cast(Block, op.parent)


@constraint("A schedule ends just before its function's return, with bounds of at least 0.", blocking=True)
def end_position(op: "EndOp") -> str | None:
    if not isinstance(op.parent_op(), FuncOp) or not isinstance(op.next_op, ReturnOp):
        return f"it stands before {op.next_op.name if op.next_op else 'the end of its block'}"
    return outside("a bound", op.parameters, 0, 1 << 63)


@constraint("Every operand is made earlier in the function, and the buffers end within 2 GiB.", blocking=True)
def declared_before_use(op: "EndOp") -> str | None:
    made = set[SSAValue](_block(op).args)
    for inner in _block(op).ops:
        if not made.issuperset(inner.operands):
            return f"{place_of(inner)} uses a value that is made later"
        made.update(inner.results)
        if isinstance(inner, tile.BufferOp):
            end = (inner.parameters.offset or 0) + inner.parameters.size
            if end > MAX_TENSOR_BYTES + 1:
                return f"{place_of(inner)} ends at byte {end:,}"
    return None


def _covers(boxes: list[Box], shape: Shape) -> bool:
    if Box.whole(shape) in boxes:
        return True
    edges = [sorted({0, extent, *(edge for box in boxes for edge in box[axis])}) for axis, extent in enumerate(shape)]
    numbers = [{edge: number for number, edge in enumerate(axis)} for axis in edges]
    covered = np.zeros([len(axis) - 1 for axis in edges], bool)
    for box in boxes:
        covered[tuple(slice(axis[start], axis[stop]) for axis, (start, stop) in zip(numbers, box, strict=True))] = True
    return bool(covered.all())


@constraint("A kernel's steps compute all of its result, before the next CPU operator.", blocking=True)
def steps_cover_results(op: "EndOp") -> str | None:
    boxes: dict[tile.KernelOp, list[Box]] = {}
    for inner in _block(op).ops:
        if isinstance(inner, tile.KernelOp):
            boxes[inner] = []
        elif isinstance(inner, tile.StepOp):
            if inner.kernel not in boxes:
                return f"a step of {place_of(inner.kernel.computation)} comes after a CPU operator"
            boxes[inner.kernel].append(inner.parameters.box)
        elif not isinstance(inner, tile.TileOp) and not is_source(inner):
            for kernel, stepped in boxes.items():
                if not _covers(stepped, kernel.parameters.output.shape):
                    return f"the steps of {place_of(kernel.computation)} leave some of it out"
            boxes.clear()
    return None


@constraint(
    "An op reads only what is written and still live. So buffers that are live together do not overlap, "
    "unless a step replaces its input element for element."
)
def reads_live_data(op: "EndOp") -> str | None:
    from .contents import first_fault  # A compile that verifies only its result is spared the import.

    return first_fault(_block(op))


@record_op_definition
class EndOp(tile.TileOp[Bounds]):
    """Ends the schedule of a function. It holds the bounds for the passes to come, and verifies the whole."""

    name = "tile.end"
    record = prop_def(BoundsAttr, prop_name="parameters")
    RECORD = BoundsAttr
    CONSTRAINTS = (end_position, declared_before_use, steps_cover_results, reads_live_data)


def end_of(function: FuncOp) -> EndOp | None:
    """None for a function that has no schedule."""
    terminator = function.get_return_op()
    last = None if terminator is None else terminator.prev_op
    return last if isinstance(last, EndOp) else None
