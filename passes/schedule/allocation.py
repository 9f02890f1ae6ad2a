"""An offset for every buffer of a tiling."""

from collections.abc import Sequence
from functools import cached_property

from ...dialects.tensors import format_shape
from ...dialects.tfl.model import label_of
from ...dialects.tile.storage import Space
from .graph import Buffers, Graph, Tensor
from .lifetimes import shared_extents
from .packing import Extent, Packing, live_totals, pack, steps_to_mirror
from .steps import Tiling


class Allocation:
    def __init__(self, graph: Graph, tiling: Tiling, working: Space, goal: int) -> None:
        self._unplaced = tiling.buffers
        self._working = working
        self._extents: dict[Space, dict[tuple[Tensor, ...], Extent]] = {space: {} for space in Space}
        for tensors, extent in shared_extents(graph, tiling).items():
            self._extents[tiling.buffers[tensors[0]].space][tensors] = extent
        gaps = [Extent(size, first, last, is_reservation=True) for first, last, size in tiling.reservations]
        self._working_extents = (*self._extents[working].values(), *gaps)
        self._goal = goal

    @cached_property
    def _packing(self) -> Packing:
        return pack(self._working_extents, self._goal)

    @property
    def peak(self) -> int:
        """What the working space really needs, which packing may put above a plan's own figure."""
        return self._packing.size

    def steps_to_mirror(self, spans: Sequence[range]) -> set[range]:
        return steps_to_mirror(self._working_extents, spans, self._goal) if self._working_extents else set()

    def buffers(self) -> Buffers:
        """With their offsets, but for those in separate I/O regions."""
        placed = dict(self._unplaced)
        for space in (Space.ARENA, Space.CACHE):
            extents = self._extents[space]
            packing = self._packing if space is self._working else pack(tuple(extents.values()))
            for tensors, offset in zip(extents, packing.offsets, strict=False):
                placed.update((tensor, placed[tensor]._replace(offset=offset)) for tensor in tensors)
        return placed

    def tensors_at_peak(self) -> list[tuple[str, int]]:
        """The name and the live bytes of each tensor at the fullest step, largest first."""
        extents = self._extents[self._working]
        if not extents:
            return []
        step = int(live_totals(list(extents.values())).argmax())
        found: list[tuple[str, int]] = []
        for (tensor, *_), extent in extents.items():
            if not extent.first <= step <= extent.last:
                continue
            (start,), (stop,) = extent.live_bytes(step, step)
            if stop > start:
                found.append((label_of(tensor.value).name or format_shape(tensor.shape), int(stop - start)))
        return sorted(found, key=lambda entry: -entry[1])
