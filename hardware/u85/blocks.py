"""The search for a kernel's block, for one micro-block and one format of weights."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..arithmetic import Array
from ..blocks import balanced_extents
from ..geometry import BRICK, Shape, round_up
from ..systems import System
from .accelerators import Accelerator
from .buffers import MAX_BLOCK, Blocks, BufferNeeds, fits
from .commands import Kernel, Reversal, Unit
from .cost import Workload, kernel_cost
from .placements import Placement

_BUS_WEIGHT = 0.02
"""Among blocks of nearly equal time, less traffic is better: transfers share the ports."""
_EXTERNAL_WEIGHT = 0.15
"""Time that a kernel takes on the constants' port is lost to the prefetch of later weights."""
_ELEMENTWISE_ELEMENTS = 16
"""An elementwise block has no limit. Known-good streams keep it to about so many elements for each multiplier."""


class Found(NamedTuple):
    block: Shape
    cycles: float
    constant_cycles: float


class _Limits(NamedTuple):
    needs: BufferNeeds
    shape: Shape
    micro: Shape
    placement: Placement
    block_depth: int | None


def _depths(limits: _Limits, most: int) -> list[int]:
    if limits.block_depth is not None:
        return [limits.block_depth]
    depth = limits.shape[2]
    micro_depth = limits.micro[2]
    covering = round_up(depth, micro_depth)
    cut = balanced_extents(depth, max(micro_depth, BRICK), most, (16, 32, 48, 64, 96, 128))
    return [each for each in (*(each for each in cut if each < depth), covering) if each <= most]


def _grid(heights: list[int], widths: list[int], depths: list[int]) -> Array:
    """A column for each combination. `np.meshgrid` takes several times as long."""
    grid = np.empty((3, len(heights), len(widths), len(depths)), np.int64)
    grid[0].T[...] = heights
    grid[1].swapaxes(1, 2)[...] = widths
    grid[2] = depths
    return grid.reshape(3, -1)


@cache
def _candidates(accelerator: Accelerator, limits: _Limits) -> Blocks:
    needs, shape, micro, placement, _ = limits
    most = [MAX_BLOCK[placement.transposition.axes.index(axis)] for axis in range(3)]
    if placement.reversal is Reversal.C or needs.operation.unit is Unit.RESIZE:
        most[2] = BRICK
    heights = balanced_extents(shape[0], micro[0], min(most[0], MAX_BLOCK[0]))
    widths = balanced_extents(shape[1], micro[1], min(most[1], MAX_BLOCK[1]))
    if needs.operation.unit is Unit.RESIZE:
        heights = [1]
    grid = _grid(heights, widths, _depths(limits, most[2]))
    usable = fits(accelerator, needs, micro, (grid[0], grid[1], grid[2]))
    if needs.operation.is_elementwise:
        usable &= grid.prod(0) <= _ELEMENTWISE_ELEMENTS * max(accelerator.macs, 256)
    return grid[0][usable], grid[1][usable], grid[2][usable]


class BlockSearch:
    """Prices every block that fits with the cycle model. Equal workloads are searched once."""

    def __init__(self, system: System, accelerator: Accelerator) -> None:
        self._system = system
        self._accelerator = accelerator
        self._external_weight = _EXTERNAL_WEIGHT if system.stages_constants else 0
        self._best = cache(self._search)

    def best(
        self, chain: Sequence[Kernel], micro: Shape, block_depth: int | None, block_cycles: int = 0
    ) -> Found | None:
        """`block_cycles` is what each block costs besides, where it is a kernel of its own."""
        first = chain[0]
        placement = Placement(first.transposition, first.reversal)
        limits = _Limits(BufferNeeds.of(first), first.shape, micro, placement, block_depth)
        return self._best(Workload.of(chain, self._system), limits, block_cycles)

    def _search(self, work: Workload, limits: _Limits, block_cycles: int) -> Found | None:
        blocks = _candidates(self._accelerator, limits)
        if not len(blocks[0]):
            return None
        cost = kernel_cost(work, self._system, blocks)
        total = cost.total + block_cycles * cost.blocks
        constants = cost.bus_work[self._system.constants_port]
        best = int(np.argmin(total + _BUS_WEIGHT * sum(cost.bus_work) + self._external_weight * constants))
        height, width, depth = (int(axis[best]) for axis in blocks)
        constant_cycles = float(constants[best] if np.ndim(constants) else constants)
        return Found((height, width, depth), float(total[best]), constant_cycles)
