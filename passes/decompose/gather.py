"""`npu.gather` and `npu.scatter` with constant indices, as a few strided copies."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.constraints import constraint
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.indexing import GatherOp, ScatterOp
from ...dialects.npu.ops import constant_value
from ...dialects.npu.strided import Strided
from ...dialects.tensors import shape_of
from ...hardware.arithmetic import Array
from .decomposition import Decomposition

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


@constraint("The chip cannot gather or scatter, and copies can stand in only for one constant vector of indices.")
def constant_indices(op: GatherOp | ScatterOp) -> str | None:
    indices = constant_value(op.indices)
    if indices is None:
        return "the indices are known only when the model runs"
    return None if indices.ndim == 1 else "the indices are a matrix, with a row for each batch"


class DecomposeGather(Decomposition[GatherOp]):
    """A strided copy for each arithmetic progression among the indices."""

    ROOTS = (GatherOp,)
    SUPPORT = (constant_indices,)

    def decompose(self, op: GatherOp, build: NpuBuilder) -> SSAValue:
        indices = constant_value(op.indices)
        assert indices is not None
        return gather_by_copies(build, op.source, op.parameters.axis, indices)


class DecomposeScatter(Decomposition[ScatterOp]):
    """A gather from the source and the updates, side by side."""

    ROOTS = (ScatterOp,)
    SUPPORT = (constant_indices,)

    def decompose(self, op: ScatterOp, build: NpuBuilder) -> SSAValue:
        indices = constant_value(op.indices)
        assert indices is not None
        axis = op.parameters.axis
        extent = shape_of(op.source)[axis]
        taken = np.arange(extent)
        taken[indices] = extent + np.arange(len(indices))
        return gather_by_copies(build, build.concatenate([op.source, op.updates], axis), axis, taken)
