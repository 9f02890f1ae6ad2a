"""The search for each kernel's block shape and weight traversal."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...dialects.constraints import place_of
from ...hardware.accelerators import Accelerator
from ...hardware.arithmetic import Array
from ...hardware.errors import NpuError
from ...hardware.geometry import BRICK, Shape, Upscale, Window, ceil_div, round_up
from ...hardware.operations import Function
from ...hardware.systems import System
from ...hardware.u55 import shram
from ...hardware.u55.cost import Storage, Workload, convolution_steps, kernel_cost, output_cycles
from .graph import Node, Operand
from .streams import StreamEncoder

_TRAVERSAL_SLACK = 1.15
"""A traversal is searched if it takes at most this many times the steps of the other."""
_BUS_WEIGHT = 0.02
"""Among blocks of nearly equal time, less traffic is better: transfers share the ports."""
_FLASH_WEIGHT = 0.15
"""Flash time that a kernel takes is lost to the prefetch of later weights."""


class Choice(NamedTuple):
    block: Shape
    part_kernel: bool
    cycles: float
    constant_cycles: float
    """How much of that time the constants' port is occupied."""


def stripe_window(node: Node, rows: tuple[int, int]) -> Window:
    """The window with just the padding that a stripe consumes, which is what tells the hardware its input's size."""
    window, (height, width, _) = node.window, node.inputs[0].shape
    if not window.is_padded:
        return window
    factor = 1 if window.upscale is Upscale.NONE else 2
    top = window.pad_before[0] - rows[0] * window.stride[0]
    bottom = (rows[1] - 1) * window.stride[0] + window.reach(0) - window.pad_before[0] - factor * height
    right = (node.output.shape[1] - 1) * window.stride[1] + window.reach(1) - window.pad_before[1] - factor * width
    return window._replace(pad_before=(max(top, 0), window.pad_before[1]), pad_after=(max(bottom, 0), max(right, 0)))


def buffer_needs(node: Node, rows: tuple[int, int], depth: int, part_kernel: bool) -> shram.BufferNeeds:
    source = node.inputs[0]
    return shram.BufferNeeds(
        node.function,
        stripe_window(node, rows),
        source.shape[2] if node.function.mixes_channels else depth,
        source.element.size,
        rows[1] - rows[0],
        part_kernel,
        40 if node.function.has_weights and source.element.bits == 16 else 32,
        len(node.inputs) > 1,
        node.stage.table is not None,
    )


def _traversals(node: Node) -> tuple[bool, ...]:
    if node.function is not Function.CONV:
        return (False,)
    depth, size, taps = node.inputs[0].shape[2], node.inputs[0].element.size, node.window.taps
    depth_first = convolution_steps([taps], depth, size, part_kernel=False)
    part_kernel = convolution_steps([taps], depth, size, part_kernel=True)
    if taps == 1 or part_kernel > _TRAVERSAL_SLACK * depth_first:
        return (False,)
    return (True,) if depth_first > _TRAVERSAL_SLACK * part_kernel else (False, True)


def _extents(extent: int, step: int, limit: int) -> list[int]:
    """The smallest block extent for each number of blocks."""
    fewest = ceil_div(extent, limit)
    balanced = {round_up(ceil_div(extent, count), step) for count in range(fewest, min(extent, 4 * fewest + 4) + 1)}
    powers = {size for size in (1, 2, 4, 6, 8, 12, 16) if size % step == 0 and size < extent}
    return sorted(balanced | powers)


@cache
def _candidates(accelerator: Accelerator, shape: Shape) -> tuple[Array, Array, Array]:
    heights, widths = (_extents(shape[axis], accelerator.micro_block[axis], shram.MAX_BLOCK[axis]) for axis in (0, 1))
    depths = list(range(BRICK, min(shape[2], shram.MAX_BLOCK[2] + 1), BRICK))
    if shape[2] <= shram.MAX_BLOCK[2]:
        depths.append(round_up(shape[2], accelerator.micro_block[2] * accelerator.cores))
    grid = np.array(np.meshgrid(heights, widths, depths, indexing="ij", copy=False)).reshape(3, -1)
    return grid[0], grid[1], grid[2]


class BlockSearch:
    """Prices every block that fits SHRAM with the cycle model. Equal kernels are searched once."""

    def __init__(self, system: System, encoder: StreamEncoder) -> None:
        self.system = system
        self.encoder = encoder
        self._accelerator = system.accelerator
        self._prefetches = system.constants_port != system.cache_port
        self._best: dict[tuple[Workload, int | None], Choice | None] = {}

    def _storage(self, operand: Operand, height: int, depth: int) -> Storage:
        tensor, system = operand.tensor, self.system
        in_arena = tensor.is_visible or tensor.is_spilled
        port = (
            system.constants_port
            if tensor.constant is not None
            else system.arena_port
            if in_arena
            else system.cache_port
        )
        size = operand.element.size
        return Storage(
            port,
            (min(height, operand.shape[0]), operand.shape[1], depth),
            size,
            tensor.in_bricks,
            abs(operand.column_stride) * size,
        )

    def _workload(self, node: Node, rows: tuple[int, int], depth: int, staged: bool, part_kernel: bool) -> Workload:
        needs, height = buffer_needs(node, rows, depth, part_kernel), rows[1] - rows[0]
        is_whole = node.function.mixes_channels
        inputs = tuple(
            self._storage(source, height, source.shape[2] if is_whole else min(depth, source.shape[2]))
            for source in node.inputs
        )
        rescales = node.operand_scales is not None and node.operand_scales.mode != 0
        rate = output_cycles(self._accelerator, needs, node.output.element.size, rescales, node.stage.curve is not None)
        size = round(self.encoder.channel_bytes(node, part_kernel) * depth)
        port = self.system.cache_port if staged else self.system.constants_port
        if staged:
            # In SRAM the size hardly matters, and coarse sizes let layers of one shape share a search.
            size = round_up(size, 1 << max(size.bit_length() - 2, 0))
        return Workload(
            needs, inputs, self._storage(node.output, height, depth), rate, (0, size) if port else (size, 0)
        )

    def _search(self, work: Workload, block_depth: int | None) -> Choice | None:
        heights, widths, depths = _candidates(self._accelerator, work.output.shape)
        usable = shram.fits(self._accelerator, work.needs, (heights, widths, depths))
        if block_depth is not None:
            usable &= depths == block_depth
        if not usable.any():
            return None
        blocks = heights[usable], widths[usable], depths[usable]
        cost = kernel_cost(work, self.system, blocks)
        total, constants = cost.total, cost.bus_work[self.system.constants_port]
        best = int((total + _BUS_WEIGHT * sum(cost.bus_work) + _FLASH_WEIGHT * constants * self._prefetches).argmin())
        height, width, depth = (int(axis[best]) for axis in blocks)
        return Choice(
            (height, width, depth),
            work.needs.part_kernel,
            float(total[best]),
            float(constants[best] if np.ndim(constants) else constants),
        )

    def best(
        self,
        node: Node,
        rows: tuple[int, int] | None = None,
        depth: int | None = None,
        staged: bool = True,
        like: Choice | None = None,
    ) -> Choice:
        """The fastest way to run a stripe and a slice of a node. With `like`, it takes the same encoded weights."""
        choices: list[Choice] = []
        for part_kernel in (like.part_kernel,) if like else _traversals(node):
            work = self._workload(node, rows or (0, node.height), depth or node.depth, staged, part_kernel)
            key = (work, like and like.block[2])
            if key not in self._best:
                self._best[key] = self._search(*key)
            choices += filter(None, [self._best[key]])
        if not choices:
            raise NpuError(f"{place_of(node.op)}: no block shape fits the accelerator's internal memory")
        return min(choices, key=lambda choice: choice.cycles)

    def for_stripes(self, node: Node, height: int, staged: bool) -> Choice:
        """The choice for a typical stripe of `height` rows."""
        height = min(height, node.height)
        start = (node.height - height) // 2
        return self.best(node, (start, start + height), staged=staged)
