"""The search for a kernel's block shape and weight traversal."""

from functools import cache

import numpy as np

from ..arithmetic import Array
from ..blocks import balanced_extents
from ..computations import Choice, Computation, Configuration
from ..geometry import BRICK, Shape, round_up
from ..operations import Function
from ..systems import System
from . import shram
from .accelerators import ACCELERATORS, Accelerator
from .cost import Turns
from .rates import convolution_steps
from .workload import Workload

PART_KERNEL = "part_kernel"
"""The one mode of a configuration: the traversal that suits a shallow input."""
_TRAVERSAL_SLACK = 1.15
"""A traversal is searched if it takes at most this many times the steps of the other."""
_BUS_WEIGHT = 0.04
"""Among blocks of nearly equal time, less traffic is better: transfers share the ports."""
_FLASH_WEIGHT = 0.15
"""Flash time that a kernel takes is lost to the prefetch of later weights."""


def is_part_kernel(configuration: Configuration | None) -> bool:
    return configuration is not None and PART_KERNEL in configuration.modes


def traversals(computation: Computation) -> tuple[bool, ...]:
    """The values of `part_kernel` that are worth a search."""
    taps = computation.window.taps
    if computation.function is not Function.CONV or taps == 1 or computation.is_coded:
        return (False,)
    source = computation.inputs[0]
    depth_first = convolution_steps([taps], source.shape[2], source.element.size, part_kernel=False)
    part_kernel = convolution_steps([taps], source.shape[2], source.element.size, part_kernel=True)
    if part_kernel > _TRAVERSAL_SLACK * depth_first:
        return (False,)
    return (True,) if depth_first > _TRAVERSAL_SLACK * part_kernel else (False, True)


@cache
def _candidates(accelerator: Accelerator, shape: Shape) -> tuple[Array, Array, Array]:
    height, width, depth = shape
    micro_height, micro_width, micro_depth = accelerator.micro_block
    max_height, max_width, max_depth = shram.MAX_BLOCK
    heights = balanced_extents(height, micro_height, max_height)
    widths = balanced_extents(width, micro_width, max_width)
    depths = list(range(BRICK, min(depth, max_depth + 1), BRICK))
    if depth <= max_depth:
        depths.append(round_up(depth, micro_depth * accelerator.cores))
    grid = np.array(np.meshgrid(heights, widths, depths, indexing="ij", copy=False)).reshape(3, -1)
    return grid[0], grid[1], grid[2]


class BlockSearch:
    """Prices every block that fits SHRAM with the cycle model. Equal workloads are searched once."""

    def __init__(self, system: System) -> None:
        self._system = system
        self._accelerator = ACCELERATORS[system.accelerator_name]
        self._flash_weight = _FLASH_WEIGHT if system.stages_constants else 0
        self.best = cache(self._search)

    def _search(self, work: Workload, block_depth: int | None) -> Choice | None:
        heights, widths, depths = _candidates(self._accelerator, work.output.shape)
        usable = shram.fits(self._accelerator, work.needs, (heights, widths, depths))
        if block_depth is not None:
            usable &= depths == block_depth
        if not usable.any():
            return None
        blocks = np.array([heights[usable], widths[usable], depths[usable]], np.float64)
        turns = Turns(work, self._system, blocks)
        total = turns.total
        constants = turns.bus_work[self._system.constants_port]
        best = int((total + _BUS_WEIGHT * sum(turns.bus_work) + self._flash_weight * constants).argmin())
        height, width, depth = map(int, blocks[:, best])
        modes = (PART_KERNEL,) if work.needs.part_kernel else ()
        configuration = Configuration((height, width, depth), modes)
        hidden = min(turns.tail[best], turns.first_block[best])
        return Choice(configuration, float(total[best]), float(constants[best]), float(hidden))
