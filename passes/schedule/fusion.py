"""Cutting the nodes into groups that run whole, in stripes or in slices, for the fewest cycles in a budget."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple, cast

from ...hardware.geometry import BRICK, ceil_div, round_up
from ...hardware.u55.cost import buses_of
from .blocks import BlockSearch
from .channel_slices import SLICE_DEPTHS, slice_bytes, sliceable_starts
from .graph import ALIGNMENT, CpuNode, Graph, Node, Tensor
from .stripes import MAX_FUSED, Demand, Pace, Stripes, stripes_ending_at, writes_whole_rows
from .techniques import Techniques

_RATES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
_STRIPE_WORDS = 24
"""The command words of a typical stripe."""
_SLICE_CYCLES = 100
"""What each further slice of channels costs, when there is room for only two."""
_WHOLE_WEIGHTS_SHARE = 1 / 3
"""Weights up to this share of a node's feature maps get room to be staged in one piece."""
_WORTH_STAGING = 1.05
"""Weights get SRAM of their own if reading them from flash would take this many times as long."""


class Group(NamedTuple):
    first: int
    last: int
    memory: int
    """The bytes in use while it runs, weights included."""
    rate: int | None = None
    """The rows that the last node makes each tick. None runs one node whole."""
    weight_bytes: int = 0
    """The part of `memory` that is set aside for weights."""
    overlaps: bool = False
    """Whether an output takes over the rows that an input has given up."""
    slice_depth: int | None = None
    """The channels that the nodes make at a time, if they go by slices and not by rows."""


class Plan(NamedTuple):
    groups: list[Group]
    cycles: float

    @property
    def memory(self) -> int:
        return max((group.memory for group in self.groups), default=0)


def rolling_rows(tensor: Tensor, demand: Demand) -> int:
    return min(max(demand.high - demand.low, demand.rate), tensor.shape[0])


def _overlapped_span(source: Tensor, demand: Demand, target: Tensor, pace: Pace, is_read_first: bool) -> int:
    """The bytes that an input and an output need together when the output grows into the input's dead rows."""
    low = demand.low + demand.rate * is_read_first
    first, last = -((pace.lead - 1) // pace.rate), ceil_div(target.shape[0] - pace.lead, pace.rate)
    span = max(source.size, target.size)
    for tick in (first, -low // demand.rate, -low // demand.rate + 1, last - 1, last):
        if first <= tick <= last:
            dead = min(max(demand.rate * tick + low, 0), source.shape[0]) * source.row_bytes
            span = max(span, pace.rows_after(tick, target.shape[0]) * target.row_bytes + source.size - dead)
    return round_up(span, ALIGNMENT) + ALIGNMENT


def in_place_source(node: Node, index: int) -> Tensor | None:
    """An input that dies here and that the node may overwrite element for element."""
    target = node.output.tensor
    if node.is_one_to_one and target.first == target.last_write == index:
        for source in node.inputs:
            tensor = source.tensor
            same = all(other.has_same_addresses(node.output) for other in node.inputs if other.tensor is tensor)
            if (
                tensor.last == index
                and tensor.constant is None
                and same
                and 0 not in (source.row_stride, source.column_stride)
            ):
                return tensor
    return None


class Fuser:
    """Dynamic programming over the cuts between nodes. Memory is that of the cache, where there is one."""

    def __init__(self, graph: Graph, search: BlockSearch, techniques: Techniques) -> None:
        self._techniques = techniques
        self._nodes, self._search, system = graph.nodes, search, search.system
        self._stages = system.constants_port != system.cache_port
        self._constants_bus = buses_of(system)[system.constants_port]
        self._counts = {t for t in graph.tensors if not (system.has_dedicated_cache and (t.is_visible or t.is_spilled))}
        born, dead = [0] * (len(self._nodes) + 2), [0] * (len(self._nodes) + 2)
        for tensor in self._counts:
            born[tensor.first + 1] += tensor.size
            dead[min(max(tensor.last, 0), len(self._nodes)) + 1] += tensor.size
        self._born = born[1:]
        self._before = list(accumulate(gained - lost for gained, lost in zip(born, dead, strict=True)))
        """The bytes that are live as each node starts."""
        self.whole = cache(self._whole)
        self.striped = cache(self._striped)
        self.sliced = cache(self._sliced)
        self._stripe_cycles = cache(self._stripe_cycles_of)

    def live_bytes(self, index: int) -> int:
        """The feature maps that are live while one node runs whole."""
        node, total = self._nodes[index], self._before[index] + self._born[index]
        source = in_place_source(node, index) if isinstance(node, Node) else None
        is_shared = source in self._counts and cast(Node, node).output.tensor in self._counts
        return total - source.size if source and is_shared else total

    def _weight_bytes(self, node: Node, part_kernel: bool) -> int:
        return self._search.encoder.room_for(node, part_kernel, node.depth)

    def _whole(self, index: int) -> list[tuple[Group, float]]:
        """The ways to run one node whole, fastest first, with their cycles."""
        node, memory = self._nodes[index], self.live_bytes(index)
        if isinstance(node, CpuNode):
            return [(Group(index, index, memory), 0.0)]
        direct = self._search.best(node, staged=False)
        options = [(Group(index, index, memory), direct.cycles)]
        if self._stages and node.has_streams:
            staged = self._search.best(node)
            size = self._weight_bytes(node, staged.part_kernel)
            cycles = max(staged.cycles, self._constants_bus.stream_cycles(size))
            if direct.cycles > _WORTH_STAGING * cycles + 4 * self._constants_bus.read_latency:
                two_slices = min(size, 2 * self._search.encoder.room_for(node, staged.part_kernel, BRICK))
                slicing = _SLICE_CYCLES * (node.depth / BRICK - 1)
                options.insert(0, (Group(index, index, memory + two_slices, None, two_slices), cycles + slicing))
                if two_slices < size <= memory * _WHOLE_WEIGHTS_SHARE:
                    options.insert(0, (Group(index, index, memory + size, None, size), cycles))
        return options

    def _in_place_saving(self, stripes: Stripes, last: int) -> int:
        node = cast(Node, self._nodes[last])
        source, pace = in_place_source(node, last), stripes.paces[-1]
        if (
            source is None
            or source not in self._counts
            or source.first >= stripes.first
            or node.output.tensor not in self._counts
        ):
            return 0
        demand = stripes.demands[source]
        return source.size if demand and demand.low >= pace.lead - pace.rate else 0

    def _striped_memory(self, stripes: Stripes, last: int) -> tuple[int, bool]:
        first, memory = stripes.first, self._before[stripes.first]
        passing = [0] * len(stripes.paces)
        outputs: list[tuple[Tensor, Pace]] = []
        for index, pace in enumerate(stripes.paces, first):
            node = cast(Node, self._nodes[index])
            tensor = node.output.tensor
            if tensor.first != index or tensor not in self._counts:
                continue
            demand = stripes.demands.get(tensor)
            if demand is None or tensor.last > last or tensor.is_visible:
                memory += tensor.size
                outputs += [(tensor, pace)] * (writes_whole_rows(node) and tensor.last_write == index)
                continue
            size = round_up(rolling_rows(tensor, demand) * tensor.row_bytes, ALIGNMENT)
            if demand.high - demand.low > demand.rate:
                memory += size
            else:
                # Without a halo the rows are dead between ticks, so such buffers can share memory.
                for user in range(index, tensor.last + 1):
                    passing[user - first] += size
        saving = 0
        for source, demand in stripes.demands.items():
            if (
                self._techniques.overlap_rows
                and demand
                and source.first < first
                and source.last <= last
                and source.last_write < first
                and source in self._counts
            ):
                for target, pace in outputs:
                    span = _overlapped_span(source, demand, target, pace, demand.last_reader < target.first)
                    saving = max(saving, source.size + target.size - span)
        in_place = self._in_place_saving(stripes, last)
        return memory + max(passing) - max(saving, in_place), saving > in_place

    def _striped(self, last: int) -> dict[int, list[tuple[Group, Stripes]]]:
        """For each first node, the ways to run from it to `last` in stripes, tallest stripes first."""
        node = self._nodes[last]
        options: dict[int, list[tuple[Group, Stripes]]] = {}
        if self._techniques.stripes and isinstance(node, Node):
            rates = {ceil_div(node.height, ceil_div(node.height, rate)) for rate in _RATES if rate < node.height}
            for rate in sorted(rates | {ceil_div(node.height, 2)}, reverse=True):
                for stripes in stripes_ending_at(self._nodes, last, rate):
                    memory, overlaps = self._striped_memory(stripes, last)
                    options.setdefault(stripes.first, []).append(
                        (Group(stripes.first, last, memory, rate, 0, overlaps), stripes)
                    )
        return options

    def _stripe_cycles_of(self, index: int, rate: int, staged: bool) -> float:
        node = cast(Node, self._nodes[index])
        choice, commands = (
            self._search.for_stripes(node, rate, staged),
            self._constants_bus.stream_cycles(4 * _STRIPE_WORDS),
        )
        cycles = max(choice.cycles, choice.constant_cycles + commands) * max(node.height / rate, 1) + commands
        return cycles + staged * self._constants_bus.stream_cycles(self._weight_bytes(node, choice.part_kernel)) / 2

    def _resident_bytes(self, first: int, last: int) -> int:
        nodes = cast(list[Node], self._nodes[first : last + 1])
        return sum(self._weight_bytes(node, self._search.best(node).part_kernel) for node in nodes if node.has_streams)

    def _striped_options(self, last: int, budget: int, latest_first: int) -> Iterator[tuple[Group, float]]:
        for first, options in self.striped(last).items():
            if first > latest_first or min(group.memory for group, _ in options) > budget:
                continue
            for weight_bytes in dict.fromkeys((self._resident_bytes(first, last) * self._stages, 0)):
                for group, stripes in options:
                    if group.memory + weight_bytes <= budget:
                        paces = enumerate(stripes.paces, first)
                        cycles = sum(self._stripe_cycles(index, pace.rate, weight_bytes > 0) for index, pace in paces)
                        yield (group._replace(memory=group.memory + weight_bytes, weight_bytes=weight_bytes), cycles)
                        break

    def _sliced(self, last: int) -> list[Group]:
        if not self._techniques.channel_slices:
            return []
        groups: list[Group] = []
        for first in sliceable_starts(self._nodes, last):
            *inner, output = (node.output.tensor for node in cast(list[Node], self._nodes[first : last + 1]))
            memory = self._before[first] + self._born[last]
            for depth in (depth for depth in SLICE_DEPTHS if depth < output.shape[2] and depth < inner[0].shape[2]):
                slices = sum(slice_bytes(tensor, depth) for tensor in inner if tensor in self._counts)
                groups.append(Group(first, last, memory + slices, slice_depth=depth))
        return groups

    def _sliced_options(self, last: int, budget: int) -> Iterator[tuple[Group, float]]:
        search, commands = self._search, self._constants_bus.stream_cycles(4 * _STRIPE_WORDS)
        for group in (group for group in self.sliced(last) if group.memory <= budget):
            nodes, depth = cast(list[Node], self._nodes[group.first : last + 1]), cast(int, group.slice_depth)
            room = sum(search.encoder.room_for(node, False, depth) for node in nodes if node.has_streams)
            staged = self._stages and group.memory + 2 * room <= budget
            choices = [search.best(node, depth=depth, staged=staged) for node in nodes]
            flash = self._constants_bus.stream_cycles(room) if staged else sum(each.constant_cycles for each in choices)
            cycles = max(sum(each.cycles for each in choices), flash + commands * len(nodes)) * nodes[0].depth / depth
            yield group._replace(memory=group.memory + 2 * room * staged, weight_bytes=2 * room * staged), cycles

    def largest_node(self) -> int:
        return max(map(self.live_bytes, range(len(self._nodes))), default=0)

    def comfortable_memory(self) -> int:
        """What running one node at a time needs, with room for the weights that would be slow from flash."""
        return max((self.whole(index)[0][0].memory for index in range(len(self._nodes))), default=0)

    def _groups_ending_at(self, last: int) -> list[Group]:
        striped = (group for options in self.striped(last).values() for group, _ in options)
        return [self.whole(last)[-1][0], *striped, *self.sliced(last)]

    def least_memory(self) -> int:
        least = [0]
        for last in range(len(self._nodes)):
            least.append(min(max(least[group.first], group.memory) for group in self._groups_ending_at(last)))
        return least[-1]

    def unfittable_nodes(self, budget: int) -> list[int]:
        """The fewest nodes that would have to run over the budget."""
        over: list[tuple[int, ...]] = [()]
        for last in range(len(self._nodes)):
            fitting = (over[group.first] for group in self._groups_ending_at(last) if group.memory <= budget)
            over.append(min([(*over[last], last), *fitting], key=len))
        return list(over[-1])

    def fastest_within(self, budget: int) -> Plan | None:
        best: list[tuple[float, Group | None]] = [(0.0, None)]
        last_tight = -MAX_FUSED
        for last in range(len(self._nodes)):
            options = [option for option in self.whole(last) if option[0].memory <= budget]
            if len(options) < len(self.whole(last)):
                last_tight = last
            # Stripes only cost time, so they are tried only around a node that lacks room.
            if last - last_tight < MAX_FUSED:
                options += (*self._striped_options(last, budget, last_tight), *self._sliced_options(last, budget))
            totals = ((best[group.first][0] + cycles, group) for group, cycles in options)
            best.append(min(totals, key=lambda total: total[0], default=(math.inf, None)))
        if math.isinf(best[-1][0]):
            return None
        groups: list[Group] = []
        end = len(self._nodes)
        while end:
            groups.append(cast(Group, best[end][1]))
            end = groups[-1].first
        return Plan(groups[::-1], best[-1][0])
