"""Offsets below a ceiling, by deciding for two pieces of memory at a time which lies above the other.

Every piece lies as low as the decisions so far allow, and only a pair that then collides needs a decision. When a piece
is pushed through the ceiling, the search goes back to the latest of the decisions that pushed it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from typing import NamedTuple

from ...hardware.geometry import round_up


class Pair(NamedTuple):
    """Two pieces that are live together. One starts at least `below` under the other, or at least `above` over it."""

    one: int
    other: int
    below: int
    above: int

    def collision(self, offsets: Sequence[int]) -> int:
        """How far one of them must move. Not positive if they are clear of each other."""
        distance = offsets[self.one] - offsets[self.other]
        return min(distance + self.below, self.above - distance)


class Pieces(NamedTuple):
    sizes: Sequence[int]
    alignments: Sequence[int]
    pairs: Sequence[Pair]
    """In the order in which they are decided."""

    def top(self, offsets: Sequence[int]) -> int:
        return max(offset + size for offset, size in zip(offsets, self.sizes, strict=True))


class _Way(NamedTuple):
    lower: int
    upper: int
    distance: int


@dataclass
class _Decision:
    way: _Way
    untried: _Way | None
    move_count: int
    """How many moves came before it."""
    blamed: int = 0
    """The earlier decisions because of which its ways have failed."""


class _Stacker:
    """A set of decisions is an integer, with a bit for each one's number."""

    def __init__(self, pieces: Pieces, ceiling: int) -> None:
        self._pieces = pieces
        self._ceiling = ceiling
        self._offsets = [0] * len(pieces.sizes)
        self._causes = [0] * len(pieces.sizes)
        """For each piece, the decisions that hold it up."""
        self._carried: list[list[tuple[int, int, int]]] = [[] for _ in pieces.sizes]
        """For each piece, those that lie above it, how far, and by which decision."""
        self._pairs_of: list[list[int]] = [[] for _ in pieces.sizes]
        for number, pair in enumerate(pieces.pairs):
            self._pairs_of[pair.one].append(number)
            self._pairs_of[pair.other].append(number)
        self._unchecked = list(range(len(pieces.pairs)))
        self._is_unchecked = [True] * len(pieces.pairs)
        self._decisions: list[_Decision] = []
        self._moves: list[tuple[int, int, int]] = []
        """Each piece that was moved, with the offset and the causes that it had."""
        self._work = 0

    def _place(self, piece: int, offset: int, causes: int) -> None:
        self._offsets[piece] = offset
        self._causes[piece] = causes
        self._work += len(self._pairs_of[piece])
        for number in self._pairs_of[piece]:
            if not self._is_unchecked[number]:
                self._is_unchecked[number] = True
                heappush(self._unchecked, number)

    def _colliding_pair(self) -> Pair | None:
        while self._unchecked:
            pair = self._pieces.pairs[self._unchecked[0]]
            if -pair.below < self._offsets[pair.one] - self._offsets[pair.other] < pair.above:
                return pair
            self._is_unchecked[heappop(self._unchecked)] = False
        return None

    def _take_latest(self) -> int | None:
        """Push pieces up as the latest decision demands. If they do not fit, returns the decisions to blame."""
        base, upper, distance = self._decisions[-1].way
        self._carried[base].append((upper, distance, 1 << len(self._decisions) - 1))
        pushing = [base]
        for lower in pushing:
            for upper, distance, decision in self._carried[lower]:
                offset = self._offsets[lower] + distance
                if offset <= self._offsets[upper]:
                    continue
                offset = round_up(offset, self._pieces.alignments[upper])
                causes = self._causes[lower] | decision
                if upper == base or offset + self._pieces.sizes[upper] > self._ceiling:
                    return causes
                self._moves.append((upper, self._offsets[upper], self._causes[upper]))
                self._place(upper, offset, causes)
                pushing.append(upper)
        return None

    def _take_back_latest(self) -> _Decision:
        decision = self._decisions.pop()
        self._carried[decision.way.lower].pop()
        while len(self._moves) > decision.move_count:
            self._place(*self._moves.pop())
        return decision

    def _decide(self, pair: Pair) -> int | None:
        """The way that reaches less high comes first."""
        ways = (_Way(pair.other, pair.one, pair.above), _Way(pair.one, pair.other, pair.below))
        sizes = self._pieces.sizes
        first, second = sorted(ways, key=lambda way: self._offsets[way.lower] + way.distance + sizes[way.upper])
        self._decisions.append(_Decision(first, second, len(self._moves)))
        return self._take_latest()

    def _revise(self, blamed: int) -> int | None:
        """Take the other way at the latest decision that is to blame, or pass the blame on."""
        decision = self._take_back_latest()
        own = 1 << len(self._decisions)
        if not blamed & own:
            return blamed
        blamed = blamed & ~own | decision.blamed
        if decision.untried is None:
            return blamed
        self._decisions.append(_Decision(decision.untried, None, decision.move_count, blamed))
        return self._take_latest()

    def search(self, most_work: int) -> list[int] | None:
        while pair := self._colliding_pair():
            blamed = self._decide(pair)
            while blamed is not None:
                self._work += 1
                if not blamed or self._work > most_work:
                    return None
                blamed = self._revise(blamed)
        return self._offsets


def stacked(pieces: Pieces, ceiling: int, most_work: int) -> list[int] | None:
    """None if there are no such offsets, or if about `most_work` looks at a pair have found none."""
    return _Stacker(pieces, ceiling).search(most_work) if max(pieces.sizes) <= ceiling else None
