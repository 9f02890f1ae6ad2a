"""Cutting the nodes into groups that run whole, in stripes or in slices, for the fewest cycles in a budget."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ...dialects.tile.storage import working_space
from ...hardware.architecture import Architecture
from ...hardware.geometry import ceil_div
from .channel_slices import SLICE_DEPTHS, sliceable_runs
from .graph import Buffers, CpuNode, Graph, Node
from .memory import MemoryModel
from .stripes import MAX_FUSED, Stripes, stripes_ending_at
from .techniques import Techniques
from .timing import TimeModel, Work

_RATES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, *(64 << power for power in range(12)))
_MOST_TICKS = 512
"""Finer stripes of a tall tensor would save next to nothing, and each costs commands."""
_SLICE_CYCLES = 100
"""What each further slice of channels costs, when there is room for only two."""
_WHOLE_WEIGHTS_SHARE = 1 / 3
"""Weights up to this share of a node's feature maps get room to be staged in one piece."""
_WORTH_STAGING = 1.05
"""Weights get SRAM of their own if reading them from flash would take this many times as long..."""
_STAGING_LATENCIES = 4
"""...and so many of the flash's latencies more."""
_EXPOSED_SHARE = 0.5
"""The share of the time to fetch a striped group's weights that earlier work does not hide."""


class Group(NamedTuple):
    first: int
    last: int
    memory: int
    """The bytes in use while it runs, weights included."""
    rate: int | None = None
    """The rows that the last node makes each tick, if the nodes go in stripes."""
    overlaps: bool = False
    """Whether an output takes over the rows that an input has given up."""
    slice_depth: int | None = None
    """The channels that the nodes make at a time, if they go in slices."""
    weight_bytes: int = 0
    """The part of `memory` that is set aside for weights."""

    def with_weights(self, size: int) -> "Group":
        return self._replace(memory=self.memory + size, weight_bytes=size)


class Option(NamedTuple):
    group: Group
    cycles: float


class Plan(NamedTuple):
    groups: tuple[Group, ...]
    durations: tuple[float, ...]
    """The cycles of each group."""

    @property
    def cycles(self) -> float:
        return sum(self.durations)

    @property
    def memory(self) -> int:
        return max((group.memory for group in self.groups), default=0)


@cache
def _rates(height: int) -> tuple[int, ...]:
    """Heights that cut the rows into even stripes, finest first."""
    counts = {ceil_div(height, rate) for rate in _RATES if rate < height} | {2}
    return tuple(sorted({ceil_div(height, count) for count in counts if count <= _MOST_TICKS}))


class Fuser:
    """Dynamic programming over the cuts between nodes, for one choice of layouts and spaces."""

    def __init__(self, graph: Graph, buffers: Buffers, architecture: Architecture, techniques: Techniques) -> None:
        self.graph = graph
        self.buffers = buffers
        self.time = TimeModel(architecture, buffers)
        self._memory = MemoryModel(graph, buffers, working_space(architecture.system), techniques.overlap_rows)
        self._architecture = architecture
        self._techniques = techniques
        self._numbers = range(len(graph.nodes))
        self._whole = cache(self._whole_options)
        self._stripes = cache(self._stripes_by_length)
        self._striped = cache(self._striped_group)
        self._finest = cache(self._finest_group)
        self._sliced = cache(self._sliced_groups)
        self._stripe_cycles = cache(self._cycles_in_stripes)
        self._stream_bytes = cache(self._room_for_streams)

    def with_buffers(self, buffers: Buffers) -> "Fuser":
        """One for another choice. The ways to stripe do not depend on it, so they are shared."""
        other = Fuser(self.graph, buffers, self._architecture, self._techniques)
        other._stripes = self._stripes
        return other

    def _room_for_streams(self, node: Node) -> int:
        if not node.has_streams or not self.time.stages:
            return 0
        return node.model.room_for(node.depth, self.time.choice(node, node.box).configuration)

    def _whole_options(self, number: int) -> list[Option]:
        """The ways to run one node whole, fastest first."""
        node = self.graph.nodes[number]
        bare = Group(number, number, self._memory.whole(number))
        if isinstance(node, CpuNode):
            return [Option(bare, 0.0)]
        time = self.time
        direct = Option(bare, time.work(time.choice(node, node.box, staged=False)).duration)
        size = self._stream_bytes(node)
        if not size:
            return [direct]
        staged = time.choice(node, node.box)
        cycles = Work.total([time.work(staged), time.fetch(size)]).duration
        if direct.cycles <= _WORTH_STAGING * cycles + _STAGING_LATENCIES * time.read_latency:
            return [direct]
        granule = node.model.channel_granule(staged.configuration)
        two_slices = min(size, 2 * node.model.room_for(granule, staged.configuration))
        sliced = Option(bare.with_weights(two_slices), cycles + _SLICE_CYCLES * (node.depth / granule - 1))
        if two_slices < size <= bare.memory * _WHOLE_WEIGHTS_SHARE:
            return [Option(bare.with_weights(size), cycles), sliced, direct]
        return [sliced, direct]

    def _stripes_by_length(self, last: int, rate: int) -> list[Stripes]:
        return list(stripes_ending_at(self.graph, last, rate))

    def _possible_rates(self, first: int, last: int) -> Iterator[int]:
        node = self.graph.nodes[last]
        if self._techniques.stripes and isinstance(node, Node):
            yield from (rate for rate in _rates(node.height) if len(self._stripes(last, rate)) > last - first)

    def _striped_group(self, first: int, last: int, rate: int) -> Group:
        memory = self._memory.striped(self._stripes(last, rate)[last - first])
        return Group(first, last, memory.size, rate, memory.overlaps)

    def _finest_group(self, first: int, last: int) -> Group | None:
        """The stripes that take the least memory. None if these nodes cannot go in stripes, and then no more can."""
        rate = next(self._possible_rates(first, last), None)
        return None if rate is None else self._striped(first, last, rate)

    def _tallest_group(self, first: int, last: int, budget: int) -> Group | None:
        rates = list(self._possible_rates(first, last))
        fitting = bisect_right(rates, budget, key=lambda rate: self._striped(first, last, rate).memory)
        return self._striped(first, last, rates[fitting - 1]) if fitting else None

    def _starts(self, last: int, is_tight: Sequence[bool], budget: int) -> Iterator[int]:
        """The nodes from which stripes to `last` are worth trying.

        Stripes only cost time. So they hold a node that lacks room, and reach beyond those that do only to a place
        where less is live.
        """
        live = self._memory.live_before
        if live[last + 1] > budget:
            return
        least_live = None
        for first in range(last, max(last - MAX_FUSED, -1), -1):
            if is_tight[first]:
                least_live = budget + 1
            elif least_live is None and live[first] <= live[last + 1]:
                return
            if least_live is not None and live[first] < least_live:
                least_live = live[first]
                yield first

    def _cycles_in_stripes(self, node: Node, rate: int, staged: bool) -> float:
        time = self.time
        choice = time.stripe_choice(node, rate, staged)
        cycles = time.work(choice).duration * max(node.height / rate, 1) + time.command_cycles
        if staged:
            cycles += time.port_cycles(node.model.room_for(node.depth, choice.configuration)) * _EXPOSED_SHARE
        return cycles

    def _striped_options(self, first: int, last: int, budget: int) -> Iterator[Option]:
        """The tallest stripes that fit, with the weights staged and without."""
        finest = self._finest(first, last)
        if finest is None or finest.memory > budget:
            return
        resident = sum(map(self._stream_bytes, self.graph.kernels_between(first, last)))
        for weight_bytes in dict.fromkeys((resident, 0)):
            if group := self._tallest_group(first, last, budget - weight_bytes):
                stripes = self._stripes(last, group.rate or 0)[last - first]
                paced = zip(stripes.nodes, stripes.paces, strict=True)
                cycles = sum(self._stripe_cycles(node, pace.rate, weight_bytes > 0) for node, pace in paced)
                yield Option(group.with_weights(weight_bytes), cycles)

    def _sliced_groups(self, last: int) -> list[Group]:
        if not self._techniques.channel_slices:
            return []
        return [
            Group(nodes[0].number, last, self._memory.sliced(nodes, depth), slice_depth=depth)
            for nodes in sliceable_runs(self.graph, self.buffers, last)
            for depth in SLICE_DEPTHS
            if depth < nodes[0].depth
        ]

    def _slice_work(self, nodes: Sequence[Node], depth: int, staged_bytes: int) -> Work:
        time = self.time
        choices = [time.choice(node, node.box.with_channels(0, depth), staged_bytes > 0) for node in nodes]
        return Work.total([*map(time.work, choices), time.fetch(staged_bytes)])

    def _sliced_options(self, last: int, budget: int) -> Iterator[Option]:
        for group in self._sliced(last):
            depth = group.slice_depth
            if depth is None or group.memory > budget:
                continue
            nodes = self.graph.kernels_between(group.first, last)
            room = sum(node.model.room_for(depth) for node in nodes if node.has_streams)
            # One slice's streams are fetched while the kernels read another's.
            staged_bytes = room if self.time.stages and group.memory + 2 * room <= budget else 0
            cycles = self._slice_work(nodes, depth, staged_bytes).duration * nodes[0].depth / depth
            yield Option(group.with_weights(2 * staged_bytes), cycles)

    def largest_node(self) -> int:
        return max(map(self._memory.whole, self._numbers), default=0)

    def comfortable_memory(self) -> int:
        """What running one node at a time needs, with room for the weights that would be slow from flash."""
        return max((self._whole(number)[0].group.memory for number in self._numbers), default=0)

    def least_memory(self) -> int:
        live = self._memory.live_before
        least = [0]
        for last in self._numbers:
            unstriped = [Group(last, last, self._memory.whole(last)), *self._sliced(last)]
            best = min(max(least[group.first], group.memory) for group in unstriped)
            for first in range(last, max(last - MAX_FUSED, -1), -1):
                if max(least[first], live[first], live[last + 1]) >= best:
                    continue
                group = self._finest(first, last)
                if group is None:
                    break
                best = min(best, max(least[first], group.memory))
            least.append(best)
        return least[-1]

    def unfittable_nodes(self, budget: int) -> tuple[int, ...]:
        """The fewest nodes that would have to run over the budget."""
        is_tight = [self._memory.whole(number) > budget for number in self._numbers]
        over: list[tuple[int, ...]] = [()]
        for last in self._numbers:
            sliced = (over[group.first] for group in self._sliced(last) if group.memory <= budget)
            best = min([(*over[last], last) if is_tight[last] else over[last], *sliced], key=len)
            for first in self._starts(last, is_tight, budget):
                if len(over[first]) < len(best) and (group := self._finest(first, last)) and group.memory <= budget:
                    best = over[first]
            over.append(best)
        return over[-1]

    def fastest_within(self, budget: int) -> Plan | None:
        is_tight = [self._whole(number)[0].group.memory > budget for number in self._numbers]
        cycles_before = [0.0]
        endings: dict[int, Option] = {}
        last_tight = -MAX_FUSED
        for last in self._numbers:
            options = [option for option in self._whole(last) if option.group.memory <= budget]
            if is_tight[last]:
                last_tight = last
            if last - last_tight < MAX_FUSED:
                for first in self._starts(last, is_tight, budget):
                    if math.isfinite(cycles_before[first]):
                        options += self._striped_options(first, last, budget)
                options += self._sliced_options(last, budget)
            totals = [cycles_before[group.first] + cycles for group, cycles in options]
            cycles_before.append(min(totals, default=math.inf))
            if options:
                endings[last] = options[totals.index(cycles_before[-1])]
        if math.isinf(cycles_before[-1]):
            return None
        chosen: list[Option] = []
        last = len(self._numbers) - 1
        while last >= 0:
            chosen.append(endings[last])
            last = chosen[-1].group.first - 1
        chosen.reverse()
        return Plan(tuple(option.group for option in chosen), tuple(option.cycles for option in chosen))
