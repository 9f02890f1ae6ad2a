"""Sets of SRAM bytes as the bits of an integer, so that the free space over many steps is one OR."""

from ...dialects.tile.storage import ALIGNMENT, Space
from ...hardware.geometry import ceil_div
from .graph import Graph
from .lifetimes import extent_of, lives_of
from .steps import Tiling

_MOST_BITS = 1 << 14


class Occupancy:
    """What feature maps take of a space at each step, below a ceiling."""

    def __init__(self, graph: Graph, tiling: Tiling, space: Space, ceiling: int) -> None:
        buffers = {tensor: tiling.buffers[tensor] for tensor in graph.tensors if tiling.buffers[tensor].space is space}
        ceiling = max([ceiling, *((buffer.offset or 0) + buffer.size for buffer in buffers.values())])
        self._unit = ALIGNMENT * max(ceil_div(ceiling, ALIGNMENT * _MOST_BITS), 1)
        self._everything = (1 << ceiling // self._unit) - 1
        lives = lives_of(graph, tiling.steps)
        used = [0] * max(len(tiling.steps), 1)
        for tensor, buffer in buffers.items():
            extent = extent_of(buffer, lives[tensor])
            ranges = [(0, extent.size)] * (extent.last - extent.first + 1)
            if extent.profile is not None:
                ranges = list(zip(*extent.profile.array.tolist(), strict=True))
            bits = {(start, stop): self.bits((buffer.offset or 0) + start, stop - start) for start, stop in set(ranges)}
            for step, live in enumerate(ranges, extent.first):
                used[step] |= bits[live]
        self.steps = tuple(used)

    def bits(self, offset: int, size: int) -> int:
        if not size:
            return 0
        first = offset // self._unit
        count = ceil_div(offset + size, self._unit) - first
        return ((1 << count) - 1) << first

    def lowest_hole(self, used: int, size: int) -> int | None:
        wanted = ceil_div(size, self._unit)
        # Each bit of `starts` begins a free run of `length`.
        starts = self._everything & ~used
        length = 1
        while length < wanted and starts:
            step = min(length, wanted - length)
            starts &= starts >> step
            length += step
        lowest = starts & -starts
        return (lowest.bit_length() - 1) * self._unit if starts else None

    def largest_hole(self, used: int) -> int:
        """In bytes."""
        runs = f"{self._everything & ~used:b}".replace("0", " ").split()
        return max(map(len, runs), default=0) * self._unit

    def free_bytes(self, used: int) -> int:
        return (self._everything & ~used).bit_count() * self._unit
