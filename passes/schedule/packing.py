"""Offsets for pieces of memory whose live bytes change from step to step."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...hardware.arithmetic import Array
from ...hardware.geometry import round_up
from ...hardware.packed import Packed
from .stacking import Pair, Pieces, stacked

_LEAST_WORK = 20_000
_WORK_FOR_A_PAIR = 20
"""The search below one ceiling gets so much work, and so much more for each pair of extents."""
_CEILINGS = 5
_CLOSE_ENOUGH = 1.004
_CROWD = 48
"""With more pairs than this for each extent, they are not listed, since their number grows as the square."""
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


def _reaches(extent: Extent, other: Extent) -> tuple[int, int] | None:
    """How far an extent must lie below another, or above it. None if their bytes are never live together."""
    if extent.profile is None and other.profile is None:
        return extent.size, other.size
    first = max(extent.first, other.first)
    last = min(extent.last, other.last)
    starts, stops = extent.live_bytes(first, last)
    other_starts, other_stops = other.live_bytes(first, last)
    both = (stops > starts) & (other_stops > other_starts)
    if not both.any():
        return None
    return int((stops - other_starts)[both].max()), int((other_stops - starts)[both].max())


def _pairs(extents: Sequence[Extent]) -> Iterator[Pair]:
    """In the order of the steps at which they meet, and the larger extents first."""
    active: list[int] = []
    for index in sorted(range(len(extents)), key=lambda index: (extents[index].first, -extents[index].size)):
        active = [other for other in active if extents[other].last >= extents[index].first]
        for other in sorted(active, key=lambda other: -extents[other].size):
            if reaches := _reaches(extents[index], extents[other]):
                yield Pair(index, other, *reaches)
        active.append(index)


def _pieces(extents: Sequence[Extent]) -> Pieces:
    return Pieces([extent.size for extent in extents], [extent.alignment for extent in extents], list(_pairs(extents)))


def _is_crowded(extents: Sequence[Extent]) -> bool:
    firsts = np.sort([extent.first for extent in extents])
    lasts = np.sort([extent.last for extent in extents])
    live_before_each = np.arange(len(extents)) - np.searchsorted(lasts, firsts)
    return bool(live_before_each.mean() > _CROWD)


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


def _orders(extents: Sequence[Extent]) -> Iterator[list[int]]:
    for key in _FIRST_ORDERS:
        keys = [key(extent) for extent in extents]
        yield sorted(range(len(extents)), key=keys.__getitem__)


def _first_fit(pieces: Pieces, order: Sequence[int]) -> Packing:
    """Each piece in turn takes the lowest offset that is free."""
    neighbours: list[list[tuple[int, int, int]]] = [[] for _ in order]
    for one, other, below, above in pieces.pairs:
        neighbours[one].append((other, below, above))
        neighbours[other].append((one, above, below))
    offsets = [-1] * len(order)
    for index in order:
        placed = [(offsets[other], below, above) for other, below, above in neighbours[index] if offsets[other] >= 0]
        offset = 0
        for low, high in sorted((start - below, start + above) for start, below, above in placed):
            if offset <= low:
                break
            if offset < high:
                offset = round_up(high, pieces.alignments[index])
        offsets[index] = offset
    return Packing(tuple(offsets), pieces.top(offsets))


def _first_fit_in_crowd(extents: Sequence[Extent], order: Sequence[int]) -> Packing:
    """The same with arrays in place of a list of pairs."""
    ordered = [extents[index] for index in order]
    sizes, firsts, lasts = np.array([(extent.size, extent.first, extent.last) for extent in ordered]).T
    has_profile = np.array([extent.profile is not None for extent in ordered])
    starts = np.zeros_like(sizes)
    for count, extent in enumerate(ordered):
        met = np.flatnonzero((firsts[:count] <= extent.last) & (lasts[:count] >= extent.first))
        lows = starts[met] - extent.size
        highs = starts[met] + sizes[met]
        for position in np.flatnonzero(has_profile[met] | has_profile[count]):
            below, above = _reaches(extent, ordered[met[position]]) or (0, 0)
            lows[position] = starts[met[position]] - below
            highs[position] = starts[met[position]] + above
        rising = np.argsort(lows, kind="stable")
        ends = np.maximum.accumulate(np.append(0, highs[rising]))
        candidates = ends + -ends % extent.alignment
        starts[count] = candidates[np.append(candidates[:-1] <= lows[rising], True).argmax()]
    return Packing(tuple(starts[np.argsort(order)].tolist()), int((starts + sizes).max()))


def _best_of(packings: Iterator[Packing], goal: int) -> Packing:
    """The first that meets the goal, or else the smallest."""
    best = next(packings)
    while best.size > goal and (packing := next(packings, None)):
        best = min(best, packing, key=lambda each: each.size)
    return best


def _searched(pieces: Pieces, extents: Sequence[Extent], goal: int) -> Packing:
    """Tries the goal, and then ceilings halfway between one that has failed and the best so far."""
    best = _best_of((_first_fit(pieces, order) for order in _orders(extents)), goal)
    ceiling = failed = goal
    for _ in range(_CEILINGS):
        if best.size <= ceiling:
            break
        offsets = stacked(pieces, ceiling, _LEAST_WORK + _WORK_FOR_A_PAIR * len(pieces.pairs))
        if offsets is None:
            failed = ceiling
        else:
            best = Packing(tuple(offsets), pieces.top(offsets))
        if best.size <= failed * _CLOSE_ENOUGH:
            break
        ceiling = (failed + best.size) // 2
    return best


@lru_cache(_REMEMBERED)
def pack(extents: tuple[Extent, ...], goal: int = 0) -> Packing:
    """The search is bounded by steps, and stops once it meets the goal."""
    if not extents:
        return Packing((), 0)
    goal = max(int(live_totals(extents).max()), goal)
    if _is_crowded(extents):
        return _best_of((_first_fit_in_crowd(extents, order) for order in _orders(extents)), goal)
    return _searched(_pieces(extents), extents, goal)


def steps_to_mirror(extents: Sequence[Extent], spans: Sequence[range], goal: int) -> set[range]:
    """The spans of steps that are best run with their rows in the opposite order.

    That mirrors the live bytes of the extents that meet there. So those are packed as if each pair could choose, and a
    span then goes the way in which its pairs collide less.
    """
    if _is_crowded(extents):
        # Alternating keeps a chain of them from drifting through memory.
        return set(spans[1::2])
    pieces = _pieces(extents)
    span_of = {step: span for span in spans for step in span}
    either_way = list(pieces.pairs)
    choices: list[tuple[range, Pair, Pair]] = []
    for number, pair in enumerate(pieces.pairs):
        if span := span_of.get(extents[pair.one].first):
            growth = pieces.sizes[pair.one] - pieces.sizes[pair.other]
            mirrored = pair._replace(below=pair.above + growth, above=pair.below - growth)
            choices.append((span, pair, mirrored))
            below = min(pair.below, mirrored.below)
            either_way[number] = pair._replace(below=below, above=min(pair.above, mirrored.above))
    goal = max(int(live_totals(extents).max()), goal)
    offsets = _searched(pieces._replace(pairs=either_way), extents, goal).offsets
    gains = dict.fromkeys(spans, 0)
    for span, pair, mirrored in choices:
        gains[span] += max(pair.collision(offsets), 0) - max(mirrored.collision(offsets), 0)
    return {span for span, gain in gains.items() if gain > 0}
