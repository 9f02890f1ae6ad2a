"""Cutting a step into slices of channels, so that one slice's weights arrive while another is computed."""

import math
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
_MOST_PRICED = 3
_SHOWN_SHARE = 0.5
"""Of the time that slices lose to their blocks, what waiting for their weights does not hide."""
_EVEN_SLICES = 4
_MOST_FILLING_SLICES = 8
_HORIZON_SHARE = 0.5
"""Of a step's time, how much idle time on the port later layers are taken to use."""
_IDLE_PORT_VALUE = 0.3
"""What a cycle of that time is worth."""
_NEEDED_PORT_VALUE = 0.5
"""What a cycle of idle time is worth besides, if it is within the step's backlog."""
_PORT_COST = 0.1
"""What a cycle of the port's work costs, even if nothing is known to wait for it."""
_CONTENTION_COST = 0.4
"""What it costs besides if it reads weights in place: transfers for the backlog take half the port from that kernel."""


class Slicing(NamedTuple):
    depths: Sequence[int]
    staged_count: int
    """How many are fetched to SRAM. The rest is read from flash."""


def staged_and_direct(step: Step, time: TimeModel) -> tuple[Choice, Choice]:
    """For all of a step's channels, with the weights in SRAM and in flash."""
    box = step.box.with_channels(0, step.node.depth)
    return time.choice(step.node, box, True, step.like), time.choice(step.node, box, False, step.like)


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

    def __init__(self, step: Step, used: int, backlog: float, clock: Clock, time: TimeModel) -> None:
        self._step = step
        self._model = step.node.model
        self._depth = step.node.depth
        self._used = used
        self._backlog = backlog
        self._clock = clock
        self._time = time
        self._staged, self._direct = staged_and_direct(step, time)
        self._granule = self._model.channel_granule(self._staged.configuration)
        self._channel_bytes = self._model.channel_bytes(self._staged.configuration)
        self._reread_cycles = self._model.reread_cycles(self._staged.configuration)
        self._free = clock.occupancy.free_bytes(used)

    def _channels_in(self, size: float) -> int:
        return max(int(size / self._channel_bytes) // self._granule * self._granule, self._granule)

    def _even_depth(self, count: int) -> int:
        """For so many slices, or for more if three would not fit."""
        depth = round_up(ceil_div(self._depth, count), self._granule)
        return min(depth, self._channels_in(_THREE_SLICES_SHARE * self._free))

    def _timely_ways(self) -> list[tuple[int, ...]]:
        """Depths whose weights arrive in time for the step itself."""
        depth = self._depth
        granule = self._granule
        time = self._time
        alone = self._channels_in(_ONE_SLICE_SHARE * self._free)
        half = self._channels_in(_TWO_SLICES_SHARE * self._free)
        even = self._even_depth(_EVEN_SLICES)
        in_time = self._channels_in((self._clock.idle_cycles - time.transfer_latency) / time.port_cycles(1))
        # So many times its own weights can arrive while a slice is computed.
        growth = max(self._staged.cycles / depth / time.port_cycles(self._channel_bytes), 1)
        return [
            _growing(depth, granule, min(in_time, alone), depth, depth),
            _growing(depth, granule, min(in_time, half), half, growth),
            _growing(depth, granule, min(in_time, half), half, depth),
            _growing(depth, granule, even, even, 1),
        ]

    def _filling_way(self) -> tuple[int, ...]:
        """Depths that fill each hole as it opens, so that the port gets on to later layers."""
        granule_bytes = self._model.room_for(self._granule, self._staged.configuration)
        least = self._even_depth(_MOST_FILLING_SLICES)
        depths: list[int] = []
        with self._clock.trial():
            while left := self._depth - sum(depths):
                fitting = self._clock.room_at_once(self._used) // granule_bytes * self._granule
                depth = min(max(fitting, least), left)
                if not self._stage(depth):
                    return *depths, left
                depths.append(depth)
        return tuple(depths)

    def _stage(self, depth: int) -> bool:
        """Fetch and run one slice on the clock, if there is room for it."""
        clock = self._clock
        size = self._model.room_for(depth, self._staged.configuration)
        slot = clock.find(self._used, size)
        if slot is None:
            return False
        bits = clock.transfer(slot, size)
        clock.run(self._used | bits, self._time.work(self._staged, depth / self._depth, is_further_slice=True))
        return True

    def _score(self, rest: Work) -> float:
        """The time after more work, and what the port's state then means for later layers."""
        clock = self._clock
        idle = clock.idle_cycles + rest.idle_port_cycles
        score = clock.elapsed + rest.duration
        score += _PORT_COST * (clock.port_cycles + rest.port_cycles)
        score -= _IDLE_PORT_VALUE * min(idle, self._staged.cycles * _HORIZON_SHARE)
        score -= _NEEDED_PORT_VALUE * min(idle, self._backlog)
        return score + _CONTENTION_COST * min(rest.port_cycles, self._backlog)

    def _played(self, depths: Sequence[int]) -> Iterator[tuple[float, Slicing]]:
        """Stage slice after slice. Before each, the rest might be read from flash instead."""
        penalty = _SLICE_PENALTY + self._reread_cycles
        left = self._depth
        for count, depth in enumerate(depths):
            rest = self._time.work(self._direct, left / self._depth, is_further_slice=True)
            yield self._score(rest) + penalty * count, Slicing([*depths[:count], left], count)
            if not self._stage(depth):
                return
            left -= depth
        yield self._score(Work()) + penalty * (len(depths) - 1), Slicing(depths, len(depths))

    def _surprise(self, slicing: Slicing) -> float:
        """How much longer the slices take than their score supposes, as their blocks are worse than the whole's."""
        if len(slicing.depths) == 1:
            return 0
        step = self._step
        time = self._time
        excess = 0.0
        for index, depth in enumerate(slicing.depths):
            is_staged = index < slicing.staged_count
            own = time.choice(step.node, step.box.with_channels(0, depth), is_staged)
            whole = self._staged if is_staged else self._direct
            excess += time.work(own, is_further_slice=True).duration
            excess -= time.work(whole, depth / self._depth, is_further_slice=True).duration
        return max(excess * _SHOWN_SHARE - self._reread_cycles * (len(slicing.depths) - 1), 0)

    def _cheapest(self, options: Sequence[tuple[float, Slicing]]) -> Slicing:
        """Pricing slices takes a search for their blocks, so it is done only for a few options that could win."""
        ranked = sorted(options, key=lambda option: option[0])
        least = math.inf
        _, cheapest = ranked[0]
        for rank, (score, slicing) in enumerate(ranked):
            if score < least and (rank < _MOST_PRICED or len(slicing.depths) == 1):
                score += self._surprise(slicing)
                if score < least:
                    least = score
                    cheapest = slicing
        return cheapest

    def best(self, may_cut: bool) -> Slicing:
        clock = self._clock
        start = clock.now
        with clock.trial():
            options = list(self._played([self._depth]))
            _, last = options[-1]
            has_waited = last.staged_count == 0 or clock.starts[-1] > start
            is_behind = clock.idle_cycles < self._backlog
        if may_cut and self._depth > self._granule and (has_waited or is_behind):
            timely = self._timely_ways() if has_waited else []
            for depths in dict.fromkeys([*timely, self._filling_way()]):
                if len(depths) > 1:
                    with clock.trial():
                        options += self._played(depths)
        return self._cheapest(options)
