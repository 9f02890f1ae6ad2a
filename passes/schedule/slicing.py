"""Cutting a step into slices of channels, so that one slice's weights arrive while another is computed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...hardware.computations import Choice
from ...hardware.geometry import ceil_div, round_up
from .steps import Step
from .timing import TimeModel, Work
from .transfers import Clock

_SLICE_PENALTY = 60
"""Cycles that a slice must gain to be worth its bytes of flash."""
_ONE_SLICE_SHARE = 0.9
_TWO_SLICES_SHARE = 0.46
_THREE_SLICES_SHARE = 0.3
"""Of the free bytes, what each of so many slices may take. The rest allows for the free space being in pieces."""
_EVEN_SLICES = 4
_HORIZON_SHARE = 0.5
"""Of a step's time, how much idle time on the port later layers are taken to use."""


class Slicing(NamedTuple):
    depths: Sequence[int]
    staged_count: int
    """How many are fetched to SRAM. The rest is read from flash."""


def _growing(depth: int, granule: int, first: int, most: int, growth: float) -> tuple[int, ...]:
    """Depths that start at `first` and grow to `most`. The last ones are made even."""
    depths = [min(first, depth)]
    while (left := depth - sum(depths)) > 0:
        grown = int(depths[-1] * growth) // granule * granule
        wanted = min(max(grown, granule), most)
        even = round_up(ceil_div(left, ceil_div(left, wanted)), granule)
        depths.append(left if left <= wanted else min(wanted, even))
    return tuple(depths)


class Slicer:
    """Tries some ways to slice one step on the clock. `used` is the SRAM that the step itself takes."""

    def __init__(self, step: Step, used: int, clock: Clock, time: TimeModel, staged: Choice, direct: Choice) -> None:
        self._model = step.node.model
        self._depth = step.node.depth
        self._used = used
        self._clock = clock
        self._time = time
        self._staged = staged
        self._direct = direct
        self._granule = self._model.channel_granule(staged.configuration)

    def _ways(self) -> list[tuple[int, ...]]:
        depth = self._depth
        granule = self._granule
        time = self._time
        channel_bytes = self._model.channel_bytes(self._staged.configuration)

        def channels_in(size: float) -> int:
            return max(int(size / channel_bytes) // granule * granule, granule)

        free = self._clock.occupancy.free_bytes(self._used)
        alone = channels_in(_ONE_SLICE_SHARE * free)
        half = channels_in(_TWO_SLICES_SHARE * free)
        even = min(round_up(ceil_div(depth, _EVEN_SLICES), granule), channels_in(_THREE_SLICES_SHARE * free))
        in_time = channels_in((self._clock.idle_cycles - time.transfer_latency) / time.port_cycles(1))
        # So many times its own weights can arrive while a slice is computed.
        growth = max(self._staged.cycles / depth / time.port_cycles(channel_bytes), 1)
        ways = (
            _growing(depth, granule, min(in_time, alone), depth, depth),
            _growing(depth, granule, min(in_time, half), half, growth),
            _growing(depth, granule, min(in_time, half), half, depth),
            _growing(depth, granule, even, even, 1),
        )
        return [depths for depths in dict.fromkeys(ways) if len(depths) > 1]

    def _played(self, depths: Sequence[int]) -> Iterator[tuple[float, Slicing]]:
        """Stage slice after slice. Before each, the rest might be read from flash instead."""
        clock = self._clock
        horizon = self._staged.cycles * _HORIZON_SHARE
        penalty = _SLICE_PENALTY + self._model.reread_cycles(self._staged.configuration)
        left = self._depth
        for count, depth in enumerate(depths):
            rest = self._time.work(self._direct, left / self._depth, is_further_slice=True)
            yield clock.score(horizon, rest) + penalty * count, Slicing([*depths[:count], left], count)
            size = self._model.room_for(depth, self._staged.configuration)
            slot = clock.find(self._used, size)
            if slot is None:
                return
            bits = clock.transfer(slot, size)
            clock.run(self._used | bits, self._time.work(self._staged, depth / self._depth, is_further_slice=True))
            left -= depth
        yield clock.score(horizon, Work()) + penalty * (len(depths) - 1), Slicing(depths, len(depths))

    def best(self, may_cut: bool) -> Slicing:
        clock = self._clock
        start = clock.now
        with clock.trial():
            options = list(self._played([self._depth]))
            _, last = options[-1]
            has_not_waited = last.staged_count == 1 and clock.starts[-1] <= start
        if may_cut and self._depth > self._granule and not has_not_waited:
            for depths in self._ways():
                with clock.trial():
                    options += self._played(depths)
        _, slicing = min(options, key=lambda option: option[0])
        return slicing
