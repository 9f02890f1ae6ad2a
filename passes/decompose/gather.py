"""`npu.gather` and `npu.scatter` as a few strided copies if the indices are one constant vector, and else by masks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.constraints import constraint
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.indexing import GatherOp, ScatterOp
from ...dialects.npu.ops import LoadOp, StoreOp, constant_value
from ...dialects.npu.strided import Strided
from ...dialects.tensors import shape_of
from ...hardware.arithmetic import Array
from .decomposition import Decomposition
from .masks import MOST_INDICES, Position

_LONGEST_PERIOD = 128


class Run(NamedTuple):
    """`length` outputs, a period apart from `position` on, that read every `step`-th input from `start` on."""

    position: int
    length: int
    start: int
    step: int


def _runs(indices: list[int], period: int) -> Iterator[Run]:
    for phase in range(period):
        taken = indices[phase::period]
        first = 0
        while first < len(taken):
            stop = first + 1
            step = taken[stop] - taken[first] if stop < len(taken) else 1
            while stop < len(taken) and taken[stop] - taken[stop - 1] == step:
                stop += 1
            yield Run(phase + first * period, stop - first, taken[first], step)
            first = stop


def _fewest_runs(indices: list[int]) -> tuple[int, list[Run]]:
    """The best period, and its runs."""
    best_period = 1
    best = list(_runs(indices, best_period))
    for period in range(2, _LONGEST_PERIOD + 1):
        if period >= len(best):
            break
        runs = list(_runs(indices, period))
        if len(runs) < len(best):
            best_period = period
            best = runs
    return best_period, best


def copy_count(indices: Array) -> int:
    """How many copies `gather_by_copies` makes."""
    _, runs = _fewest_runs(indices.tolist())
    return len(runs)


def gather_by_copies(build: NpuBuilder, source: SSAValue, axis: int, indices: Array) -> SSAValue:
    """NumPy's `take` with a vector of indices, none of them negative."""
    period, runs = _fewest_runs(indices.tolist())
    shape = list(shape_of(source))
    shape[axis] = len(indices)
    parts: list[tuple[SSAValue, Strided]] = []
    for run in runs:
        part = build.slice(source, axis, run.start, run.length, run.step)
        parts.append((part, Strided.dense(shape).sliced(axis, run.position, run.length, period)))
    return build.interleave(shape, parts)


def _constant_vector(op: GatherOp | ScatterOp) -> Array | None:
    indices = constant_value(op.indices)
    return None if indices is None or indices.size != indices.shape[-1] else indices.ravel()


@constraint(
    "The chip cannot gather or scatter. Copies stand in for one constant vector of indices, "
    f"and masks for up to {MOST_INDICES} other indices in each batch."
)
def constant_indices(op: GatherOp | ScatterOp) -> str | None:
    count = shape_of(op.indices)[-1]
    if count <= MOST_INDICES or _constant_vector(op) is not None:
        return None
    if constant_value(op.indices) is None:
        return f"the {count} indices are known only when the model runs"
    return f"the indices are a matrix, with {count} for each batch"


def _positions(op: GatherOp | ScatterOp, build: NpuBuilder) -> Iterator[Position]:
    for number in range(shape_of(op.indices)[-1]):
        yield Position(build, op.source, op.indices, number, op.parameters.axis)


class DecomposeGather(Decomposition[GatherOp]):
    """A strided copy for each arithmetic progression among constant indices, or a masked maximum for each index."""

    ROOTS = (GatherOp,)
    SUPPORT = (constant_indices,)

    def decompose(self, op: GatherOp, build: NpuBuilder) -> SSAValue:
        axis = op.parameters.axis
        if (indices := _constant_vector(op)) is not None:
            return gather_by_copies(build, op.source, axis, indices)
        shape = list(shape_of(op.res))
        shape[axis] = 1
        parts = [build.reshape(position.read(op.source), shape) for position in _positions(op, build)]
        return build.concatenate(parts, axis)


def _updated_variable(op: ScatterOp) -> SSAValue | None:
    """The one whose value the op takes, if the next thing that happens to it is that it gets the result."""
    load = op.source.owner
    if not isinstance(load, LoadOp) or not op.source.has_one_use():
        return None
    variable = load.input
    following = load.next_op
    while following is not None and variable not in following.operands:
        following = following.next_op
    return variable if isinstance(following, StoreOp) and following.stored is op.res else None


def _scatter_by_masks(op: ScatterOp, build: NpuBuilder) -> SSAValue:
    """A variable, such as a cache of keys, is updated where it lies."""
    variable = _updated_variable(op)
    value = op.source

    def kept(result: SSAValue) -> SSAValue:
        if variable is None:
            return result
        build.store(variable, result)
        return build.load(variable)

    for number, position in enumerate(_positions(op, build)):
        cleared = kept(position.cleared(kept(value) if number else value))
        value = position.filled(cleared, build.slice(op.updates, op.parameters.axis, number, 1))
    return build.reshape(value, shape_of(op.res))


class DecomposeScatter(Decomposition[ScatterOp]):
    """With constant indices, a gather from the source and the updates, side by side. Else three masks for each."""

    ROOTS = (ScatterOp,)
    SUPPORT = (constant_indices,)

    def decompose(self, op: ScatterOp, build: NpuBuilder) -> SSAValue:
        indices = _constant_vector(op)
        if indices is None:
            return _scatter_by_masks(op, build)
        axis = op.parameters.axis
        extent = shape_of(op.source)[axis]
        taken = np.arange(extent)
        taken[indices] = extent + np.arange(len(indices))
        return gather_by_copies(build, build.concatenate([op.source, op.updates], axis), axis, taken)
