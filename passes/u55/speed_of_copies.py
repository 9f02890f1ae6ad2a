"""How many kernels of the Ethos-U55 or U65 a `tfl` operator that only copies becomes."""

import math
from typing import NamedTuple

import numpy as np

from ...dialects.npu.strided import Strided
from ...dialects.tfl.assemblies import BatchBlockOp, GatherOp
from ...dialects.tfl.views import ViewOp
from ...hardware.arithmetic import Array

CopyingOp = ViewOp | BatchBlockOp | GatherOp
_LONGEST_PERIOD = 128
_STRIDED_AXES = 2
"""A kernel copies contiguous runs along so many axes."""


class CopyPlan(NamedTuple):
    kernels: int
    run_length: int
    """The elements that a CPU would copy at a time."""


def _run_length(view: Strided) -> int:
    """How many elements at a time are contiguous."""
    axes = view.coalesced().axes
    return axes[-1][0] if axes and axes[-1][1] == 1 else 1


def _kernels_for(view: Strided) -> int:
    extents = view.coalesced().shape
    outer = extents[:-1] if _run_length(view) > 1 else extents
    return math.prod(sorted(outer)[:-_STRIDED_AXES])


def _progressions_in(indices: Array) -> int:
    """At most how many arithmetic progressions, which may interleave, make up the indices."""
    fewest = (len(indices) + 1) // 2
    for period in range(1, _LONGEST_PERIOD + 1):
        if period >= fewest:
            break
        steps = indices[period:] - indices[:-period]
        fewest = min(fewest, period + int(np.count_nonzero(steps[period:] - steps[:-period])))
    return fewest


def copy_plan(op: CopyingOp) -> CopyPlan:
    if isinstance(op, GatherOp):
        *_, slice_size = op.extents()
        return CopyPlan(_progressions_in(op.flat_indices()), slice_size)
    views = op.views() if isinstance(op, ViewOp) else [op.rearrangement()]
    return CopyPlan(sum(map(_kernels_for, views)), _run_length(views[0]))
