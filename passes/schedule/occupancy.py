"""Sets of SRAM bytes as the bits of an integer, so that the free space over many steps is one OR."""

from collections.abc import Iterable

from ...hardware.geometry import ceil_div
from .graph import ALIGNMENT
from .lifetimes import Buffer

_MOST_BITS = 1 << 14


class Occupancy:
    """What feature maps leave free below `ceiling`, at each step."""

    def __init__(self, buffers: Iterable[Buffer], step_count: int, ceiling: int) -> None:
        self._unit = ALIGNMENT * max(ceil_div(ceiling, ALIGNMENT * _MOST_BITS), 1)
        self._everything = (1 << ceiling // self._unit) - 1
        self.steps = [0] * step_count
        for buffer in buffers:
            last = min(buffer.last, step_count - 1)
            starts, stops = buffer.live_bytes(buffer.first, last)
            bounds, bits = None, 0
            for step, (start, stop) in enumerate(zip(starts.tolist(), stops.tolist(), strict=True), buffer.first):
                if (start, stop) != bounds:
                    bounds, bits = (start, stop), self.bits(buffer.offset + start, max(stop - start, 0))
                self.steps[step] |= bits

    def bits(self, offset: int, size: int) -> int:
        first = offset // self._unit
        return (1 << ceil_div(offset + size, self._unit) - first) - 1 << first if size else 0

    def lowest_hole(self, used: int, size: int) -> int | None:
        starts, length, wanted = self._everything & ~used, 1, ceil_div(size, self._unit)
        while length < wanted and starts:
            step = min(length, wanted - length)
            starts, length = starts & starts >> step, length + step
        return ((starts & -starts).bit_length() - 1) * self._unit if starts else None

    def free_bytes(self, used: int) -> int:
        return (self._everything & ~used).bit_count() * self._unit
