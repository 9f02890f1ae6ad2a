"""The strides of the Ethos-U85: it reads only nested ones, and transposes or reverses as it writes."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import permutations

from xdsl.ir import Operation, SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.kernels import DotOp, MovesRows, RowArgMaxOp
from ...dialects.npu.resize import ResizeOp
from ...dialects.npu.strided import Strided
from ...hardware.geometry import BRICK, MAX_STRIDE, Shape, ceil_div
from ...hardware.operations import Function
from ...hardware.u85.commands import Unit
from ...hardware.u85.placements import PLAIN, Strides, is_nested, placement_of
from ..legalize.strides import UNIT_AXIS, CopyAxis, StrideRules

_KERNEL_CYCLES = 150
"""About what a kernel costs besides its pixels."""
_MOST_CANDIDATES = 6
"""A kernel's axes are chosen among so many of the longest, and those that are adjacent on either side."""
_Choice = tuple[int | None, int | None, int | None]


def _last_three(strided: Strided) -> tuple[Shape, Strides]:
    *_, height, width, depth = (1, 1, 1, *strided.shape)
    *_, row_stride, column_stride, channel_stride = (0, 0, 0, *strided.strides)
    return (height, width, depth), (row_stride, column_stride, channel_stride)


def _without_repeats(shape: Shape, strides: Strides) -> Shape:
    height, width, depth = (extent if stride else 1 for extent, stride in zip(shape, strides, strict=True))
    return height, width, depth


def _unit_of(op: Operation) -> Unit:
    if isinstance(op, ResizeOp):
        return Unit.RESIZE
    return Unit.ELEMENTWISE if isinstance(op, npu.ElementwiseOp) else Unit.POOL


def _can_turn(op: Operation) -> bool:
    """No known-good stream turns the result of a product, a search, a transfer or kept accumulators."""
    if isinstance(op, npu.Conv2DOp | npu.DepthwiseOp | npu.PoolOp):
        return max(op.window.stride) <= MAX_STRIDE
    return not isinstance(op, DotOp | RowArgMaxOp | MovesRows)


def _copy_cycles(rows: CopyAxis, columns: CopyAxis, channels: CopyAxis) -> int | None:
    """A rough time for one kernel of a copy: each run of up to a brick takes a cycle to read, and one to write."""
    shape = (rows.extent, columns.extent, channels.extent)
    sources = (rows.source, columns.source, channels.source)
    read = _without_repeats(shape, sources)
    unit = Unit.POOL if read == shape else Unit.ELEMENTWISE
    placement = placement_of(unit, shape, (rows.target, columns.target, channels.target))
    if placement is None or not is_nested(read, sources):
        return None
    runs = (height * width * ceil_div(depth, BRICK) for height, width, depth in (shape, placement.stored(shape)))
    return _KERNEL_CYCLES + sum(runs)


@lru_cache(1024)
def _cheapest_axes(axes: tuple[CopyAxis, ...]) -> _Choice:
    longest = sorted(range(len(axes)), key=lambda index: -axes[index].extent)[:_MOST_CANDIDATES]
    candidates = [index for index, axis in enumerate(axes) if index in longest or 1 in (axis.source, abs(axis.target))]
    size = math.prod(axis.extent for axis in axes)
    costs: dict[_Choice, int] = {}
    for choice in dict.fromkeys(permutations([None, None, None, *candidates], 3)):
        chosen = [UNIT_AXIS if index is None else axes[index] for index in choice]
        if (cycles := _copy_cycles(*chosen)) is not None:
            costs[choice] = cycles * size // math.prod(axis.extent for axis in chosen)
    return min(costs, key=costs.__getitem__)


class U85Strides(StrideRules):
    def reads(self, reader: Operation, strided: Strided) -> bool:
        """A stride of 0 is a broadcast, which only an elementwise kernel has."""
        shape, strides = _last_three(strided)
        return is_nested(_without_repeats(shape, strides) if _unit_of(reader) is Unit.ELEMENTWISE else shape, strides)

    def writes(self, writer: Operation, strided: Strided) -> bool:
        placement = placement_of(_unit_of(writer), *_last_three(strided))
        return placement is not None if _can_turn(writer) else placement == PLAIN

    def kernel_axes(self, axes: Sequence[CopyAxis]) -> _Choice:
        return _cheapest_axes(tuple(axes))

    def copy(self, build: NpuBuilder, source: SSAValue, strided: Strided) -> SSAValue:
        repeats = any(extent > 1 and stride == 0 for extent, stride in strided.axes)
        return build.elementwise(Function.ADD, source, 0) if repeats else build.requantize(source)
