"""Offsets for pieces of memory whose live bytes change from step to step."""

import random
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...hardware.arithmetic import Array
from ...hardware.geometry import round_up
from ...hardware.packed import Packed

_SEARCH_WORK = 240_000
"""The search for a better order stops after about this many placements and comparisons."""
_LEAST_TRIES = 4
_MOST_TRIES_EACH = 40
_MOST_MOVES = 3
_FORWARD_SHARE = 0.6
"""The share of moves that take the later of two extents to the front, and not the earlier to the back."""
_REMEMBERED = 64
"""tile-fuse packs each plan that it tries, and tile-allocate then asks for the winner again."""


class Extent(NamedTuple):
    """Some bytes, from one step to another."""

    size: int
    first: int
    last: int
    alignment: int = 1
    profile: Packed | None = None
    """The starts and the stops of the live bytes at each step, if they are not always all of them."""
    is_reservation: bool = False

    def live_bytes(self, first: int, last: int) -> tuple[Array, Array]:
        if self.profile is None:
            return np.zeros(last - first + 1, np.int64), np.full(last - first + 1, self.size)
        starts, stops = self.profile.array[:, first - self.first : last - self.first + 1]
        return starts, stops


class Packing(NamedTuple):
    offsets: tuple[int, ...]
    size: int


class _Clash(NamedTuple):
    """Another extent, and the open range of offsets relative to it that are not allowed."""

    other: int
    low: int
    high: int


def _reaches(extent: Extent, earlier: Extent) -> tuple[int, int] | None:
    """How far an extent must lie below an earlier one, or above it. None if they are never live together."""
    if extent.profile is None and earlier.profile is None:
        return extent.size, earlier.size
    last = min(extent.last, earlier.last)
    starts, stops = extent.live_bytes(extent.first, last)
    earlier_starts, earlier_stops = earlier.live_bytes(extent.first, last)
    both = (stops > starts) & (earlier_stops > earlier_starts)
    if not both.any():
        return None
    return int((stops - earlier_starts)[both].max()), int((earlier_stops - starts)[both].max())


def _clashes(extents: Sequence[Extent]) -> list[list[_Clash]]:
    clashes: list[list[_Clash]] = [[] for _ in extents]
    active: list[int] = []
    for index in sorted(range(len(extents)), key=lambda index: extents[index].first):
        active = [other for other in active if extents[other].last >= extents[index].first]
        for other in active:
            if reaches := _reaches(extents[index], extents[other]):
                below, above = reaches
                clashes[index].append(_Clash(other, -below, above))
                clashes[other].append(_Clash(index, -above, below))
        active.append(index)
    return clashes


def live_totals(extents: Sequence[Extent]) -> Array:
    """The live bytes at each step. No packing needs less than the most of them."""
    live = np.zeros(max(extent.last for extent in extents) + 1, np.int64)
    for extent in extents:
        steps = slice(extent.first, extent.last + 1)
        if extent.profile is None:
            live[steps] += extent.size
        else:
            starts, stops = extent.profile.array
            live[steps] += stops - starts
    return live


def _sits_low(extent: Extent) -> int:
    """Positive for one that fills from its start and empties from its end, which suits the bottom of memory."""
    if extent.profile is None:
        return 0
    starts, stops = extent.profile.array
    if not starts.any():
        return 1
    return -1 if (stops == extent.size).all() else 0


_FIRST_ORDERS: tuple[Callable[[Extent], tuple[int, ...]], ...] = (
    lambda extent: (-_sits_low(extent), -extent.size),
    lambda extent: (extent.is_reservation, -_sits_low(extent), extent.first),
    lambda extent: (-extent.size * (extent.last - extent.first + 1),),
)


class _Attempt(NamedTuple):
    """The lesser is the better."""

    size: int
    excess: int
    """The sum of what each extent has above the goal."""
    order: list[int]
    offsets: list[int]


class _Packer:
    def __init__(self, extents: Sequence[Extent], goal: int) -> None:
        self._extents = extents
        self._sizes = [extent.size for extent in extents]
        self._clashes = _clashes(extents)
        self._goal = max(int(live_totals(extents).max()), goal)
        self._chance = random.Random(0)

    def _attempt(self, order: list[int]) -> _Attempt:
        """Each extent in turn takes the lowest offset that is free."""
        offsets = [-1] * len(order)
        for index in order:
            clashes = self._clashes[index]
            barred = [
                (offsets[other] + low, offsets[other] + high) for other, low, high in clashes if offsets[other] >= 0
            ]
            offset = 0
            for low, high in sorted(barred):
                if offset <= low:
                    break
                if offset < high:
                    offset = round_up(high, self._extents[index].alignment)
            offsets[index] = offset
        ends = [offset + size for offset, size in zip(offsets, self._sizes, strict=True)]
        return _Attempt(max(ends), sum(end - self._goal for end in ends if end > self._goal), order, offsets)

    def _varied(self, attempt: _Attempt) -> list[int]:
        """Move an extent that ends too high, or a neighbour, past one that it clashes with."""
        chance = self._chance
        order = list(attempt.order)
        moved = chance.choice([index for index in order if attempt.offsets[index] + self._sizes[index] > self._goal])
        for _ in range(chance.randint(1, _MOST_MOVES)):
            if not self._clashes[moved]:
                break
            other = chance.choice(self._clashes[moved]).other
            earlier, later = sorted((order.index(moved), order.index(other)))
            if chance.random() < _FORWARD_SHARE:
                order.insert(earlier, order.pop(later))
            else:
                order.insert(later, order.pop(earlier))
            moved = other
        return order

    def search(self) -> Packing:
        count = len(self._extents)
        keys = ([key(extent) for extent in self._extents] for key in _FIRST_ORDERS)
        best = min(self._attempt(sorted(range(count), key=each.__getitem__)) for each in keys)
        current = best
        work = count + sum(map(len, self._clashes))
        for _ in range(min(_SEARCH_WORK // work + _LEAST_TRIES, _MOST_TRIES_EACH * count)):
            if best.size <= self._goal:
                break
            attempt = self._attempt(self._varied(current))
            if attempt.excess <= current.excess:
                current = attempt
            best = min(best, attempt)
        return Packing(tuple(best.offsets), best.size)


@lru_cache(_REMEMBERED)
def pack(extents: tuple[Extent, ...], goal: int = 0) -> Packing:
    """The search is seeded and bounded by steps, and stops once it meets the goal."""
    return _Packer(extents, goal).search() if extents else Packing((), 0)
