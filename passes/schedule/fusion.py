"""Cutting the nodes into groups that run whole, in stripes or in slices, for the fewest cycles in a budget."""

import math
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

_RATES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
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
    cycles: float

    @property
    def memory(self) -> int:
        return max((group.memory for group in self.groups), default=0)


def _rates(height: int) -> list[int]:
    """Heights that cut the rows into even stripes, tallest first."""
    rates = {ceil_div(height, ceil_div(height, rate)) for rate in _RATES if rate < height}
    return sorted(rates | {ceil_div(height, 2)}, reverse=True)


class Fuser:
    """Dynamic programming over the cuts between nodes, for one choice of layouts and spaces."""

    def __init__(self, graph: Graph, buffers: Buffers, architecture: Architecture, techniques: Techniques) -> None:
        self.graph = graph
        self.buffers = buffers
        self.time = TimeModel(architecture, buffers)
        self._memory = MemoryModel(graph, buffers, working_space(architecture.system), techniques.overlap_rows)
        self._techniques = techniques
        self._numbers = range(len(graph.nodes))
        self._whole = cache(self._whole_options)
        self._striped = cache(self._striped_groups)
        self._sliced = cache(self._sliced_groups)
        self._stripe_cycles = cache(self._cycles_in_stripes)
        self._stream_bytes = cache(self._room_for_streams)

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

    def _striped_groups(self, last: int) -> dict[int, list[tuple[Group, Stripes]]]:
        """For each first node, the ways to run from it to `last` in stripes, tallest stripes first."""
        node = self.graph.nodes[last]
        groups: dict[int, list[tuple[Group, Stripes]]] = {}
        if not self._techniques.stripes or isinstance(node, CpuNode):
            return groups
        for rate in _rates(node.height):
            for stripes in stripes_ending_at(self.graph, last, rate):
                memory = self._memory.striped(stripes)
                group = Group(stripes.first, last, memory.size, rate, memory.overlaps)
                groups.setdefault(group.first, []).append((group, stripes))
        return groups

    def _cycles_in_stripes(self, node: Node, rate: int, staged: bool) -> float:
        time = self.time
        choice = time.stripe_choice(node, rate, staged)
        cycles = time.work(choice).duration * max(node.height / rate, 1) + time.command_cycles
        if staged:
            cycles += time.port_cycles(node.model.room_for(node.depth, choice.configuration)) * _EXPOSED_SHARE
        return cycles

    def _striped_options(self, last: int, budget: int, latest_first: int) -> Iterator[Option]:
        """For each first node the tallest stripes that fit, with the weights staged and without."""
        for first, groups in self._striped(last).items():
            if first > latest_first or min(group.memory for group, _ in groups) > budget:
                continue
            resident = sum(map(self._stream_bytes, self.graph.kernels_between(first, last)))
            for weight_bytes in dict.fromkeys((resident, 0)):
                for group, stripes in groups:
                    if group.memory + weight_bytes <= budget:
                        paced = zip(stripes.nodes, stripes.paces, strict=True)
                        cycles = sum(self._stripe_cycles(node, pace.rate, weight_bytes > 0) for node, pace in paced)
                        yield Option(group.with_weights(weight_bytes), cycles)
                        break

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

    def _groups_ending_at(self, last: int) -> list[Group]:
        striped = (group for groups in self._striped(last).values() for group, _ in groups)
        return [Group(last, last, self._memory.whole(last)), *striped, *self._sliced(last)]

    def least_memory(self) -> int:
        least = [0]
        for last in self._numbers:
            least.append(min(max(least[group.first], group.memory) for group in self._groups_ending_at(last)))
        return least[-1]

    def unfittable_nodes(self, budget: int) -> tuple[int, ...]:
        """The fewest nodes that would have to run over the budget."""
        over: list[tuple[int, ...]] = [()]
        for last in self._numbers:
            fitting = (over[group.first] for group in self._groups_ending_at(last) if group.memory <= budget)
            over.append(min([(*over[last], last), *fitting], key=len))
        return over[-1]

    def fastest_within(self, budget: int) -> Plan | None:
        cycles_before = [0.0]
        endings: dict[int, Group] = {}
        last_tight = -MAX_FUSED
        for last in self._numbers:
            options = [option for option in self._whole(last) if option.group.memory <= budget]
            if len(options) < len(self._whole(last)):
                last_tight = last
            # Stripes only cost time, so they are tried only around a node that lacks room.
            if last - last_tight < MAX_FUSED:
                options += self._striped_options(last, budget, last_tight)
                options += self._sliced_options(last, budget)
            totals = [cycles_before[group.first] + cycles for group, cycles in options]
            cycles_before.append(min(totals, default=math.inf))
            if options:
                endings[last] = options[totals.index(cycles_before[-1])].group
        if math.isinf(cycles_before[-1]):
            return None
        groups: list[Group] = []
        last = len(self._numbers) - 1
        while last >= 0:
            groups.append(endings[last])
            last = groups[-1].first - 1
        return Plan(tuple(reversed(groups)), cycles_before[-1])
