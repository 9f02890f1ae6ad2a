"""The budgets that are tried under a limit. They depend on the model alone, so a higher limit only adds to them."""

from collections.abc import Iterator
from itertools import pairwise

from .planning import Planner

_RUNGS_IN_OCTAVE = 8
_LOWEST_RUNG = 128
_LOWEST_RUNG_SHARE = 64
"""No rung is below the comfortable memory divided by this."""
_BEYOND_WEIGHTS = 1.125
_MAIN_RUNG_KERNELS = 700
"""The main rungs are as close as they can be with a trial of each coming to about this many kernels in all."""
_WIDEST_STRIDE = 2 * _RUNGS_IN_OCTAVE
_STEEP = 1.025
"""There is a further rung between two whose plans differ by this factor in cycles."""


def size_of_rung(number: int) -> int:
    """Round sizes, such as 256, 288 and 320 KiB."""
    octave, step = divmod(number, _RUNGS_IN_OCTAVE)
    return (_RUNGS_IN_OCTAVE + step << octave) // _RUNGS_IN_OCTAVE


def rung_within(size: int) -> int:
    """The number of the highest."""
    size = max(size, _LOWEST_RUNG)
    octave = size.bit_length() - 1
    return octave * _RUNGS_IN_OCTAVE + (size * _RUNGS_IN_OCTAVE >> octave) - _RUNGS_IN_OCTAVE


class Ladder:
    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        kernels = planner.graph.kernels
        comfortable = planner.comfortable_memory
        # Beyond room for every weight at once, more memory changes nothing.
        top = rung_within(int((comfortable + planner.staged_bytes) * _BEYOND_WEIGHTS)) + 1
        bottom = rung_within(comfortable // _LOWEST_RUNG_SHARE)
        # A search seldom goes on for more than an octave below the comfortable memory.
        searched = top - rung_within(comfortable // 2)
        stride = 1
        while stride < _WIDEST_STRIDE and searched * len(kernels) > _MAIN_RUNG_KERNELS * stride:
            stride *= 2
        self._main_rungs = [top, *(rung for rung in range(top - 1, bottom, -1) if rung % stride == 0), bottom]

    def _is_steep(self, high: int, low: int) -> bool:
        if size_of_rung(low) >= self._planner.comfortable_memory:
            return False
        slower = self._planner.plan_within(size_of_rung(low))
        faster = self._planner.plan_within(size_of_rung(high))
        return faster is not None and (slower is None or slower.cycles > _STEEP * faster.cycles)

    def _between(self, high: int, low: int, limit: float) -> Iterator[int]:
        if high - low > 1 and size_of_rung(low + 1) <= limit and self._is_steep(high, low):
            middle = (high + low) // 2
            yield from self._between(high, middle, limit)
            yield middle
            yield from self._between(middle, low, limit)

    def _rungs(self, limit: float) -> Iterator[int]:
        for high, low in pairwise(self._main_rungs):
            yield high
            yield from self._between(high, low, limit)
        yield self._main_rungs[-1]

    def down_from(self, limit: float) -> Iterator[int]:
        """Budgets, for as long as there is a plan for them."""
        for budget in map(size_of_rung, self._rungs(limit)):
            if budget <= limit:
                if self._planner.plan_within(budget) is None:
                    return
                yield budget
        if self._planner.system.has_dedicated_cache:
            yield 0
