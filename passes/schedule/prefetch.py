"""Cutting layers into slices of channels, and fetching their weights and tables as early as SRAM allows.

The planner keeps one clock, which runs only while the constants' port is free for DMA: a kernel that reads its
weights straight from flash stops it. Transfers are issued in the order of their use.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import NamedTuple

from ...hardware.geometry import BRICK, ceil_div, round_up
from ...hardware.u55.accelerators import TABLE_BYTES, TABLE_SLOT_BYTES
from ...hardware.u55.cost import buses_of
from ..progress import tracked
from .blocks import BlockSearch, Choice
from .graph import CpuNode, Node
from .occupancy import Occupancy
from .steps import Step
from .streams import Streams
from .techniques import Techniques

_KERNEL_WORDS = 24
_SLICE_WORDS = 20
"""The command words of another slice and its transfer."""
_SLICE_PENALTY = 60
"""Cycles that a slice must gain to be worth its bytes of flash."""
_IDLE_PORT_VALUE = 0.3
"""What a cycle of DMA time that is left for later layers is worth."""
_NEARLY_AS_FAST = 1.06
_LOOK_BACK = 96
"""How many launches before its kernel a transfer may be issued."""
_SLOTS = TABLE_BYTES // TABLE_SLOT_BYTES


class Load(NamedTuple):
    data: bytes
    destination: int
    is_table: bool = False


@dataclass
class Launch:
    """One kernel, and the transfers that are started just before it."""

    step: Step
    channels: tuple[int, int] = (0, 0)
    choice: Choice | None = None
    streams: Streams | None = None
    staged_at: int | None = None
    """Where the streams are in SRAM; None if the kernel reads them from flash."""
    stages_records: bool = True
    table_slot: int | None = None
    loads: list[Load] = field(default_factory=list[Load])


class _Slot(NamedTuple):
    """A place in SRAM that is free from before launch `position`, and the time at which a transfer would fill it."""

    offset: int
    position: int
    done: float


class _Timeline:
    """The launches so far: when each starts, and what SRAM it keeps. A trial can be taken back."""

    def __init__(self, occupancy: Occupancy, look_back: int) -> None:
        self.occupancy = occupancy
        self._look_back = look_back
        self.used: list[int] = []
        self.starts: list[float] = []
        self.now = self.port_free = self.stopped = 0.0
        self.position = 0
        """No transfer can be issued before an earlier launch."""
        self._journal: list[tuple[int, int]] = []

    def score(self, horizon: float, cycles: float = 0, port_cycles: float = 0) -> float:
        """The time after one more kernel, less the worth of the port's idle time within `horizon` before it."""
        idle = self.now + max(cycles - port_cycles, 0) - self.port_free
        return self.now + self.stopped + cycles - _IDLE_PORT_VALUE * min(idle, horizon)

    def mark(self) -> tuple[int, float, float, float, int]:
        self._journal = []
        return len(self.used), self.now, self.port_free, self.stopped, self.position

    def undo(self, mark: tuple[int, float, float, float, int]) -> None:
        for launch, used in reversed(self._journal):
            self.used[launch] = used
        count, self.now, self.port_free, self.stopped, self.position = mark
        del self.used[count:], self.starts[count:]

    def earliest_position(self) -> int:
        """A transfer that is issued before the one in flight has ended would hold up the kernels behind it."""
        return max(self.position, len(self.used) - self._look_back, bisect_left(self.starts, self.port_free))

    def ready_time(self, position: int, waits: bool) -> float:
        """With `waits`, the transfer needs the memory of the launch just before."""
        if waits:
            return self.starts[position] if position < len(self.starts) else self.now
        return self.starts[position - 1] if position > 0 else 0.0

    def find(self, used: int, size: int, duration: float) -> _Slot | None:
        """The slot that can be filled soonest for the next launch, which keeps `used`."""
        count, earliest = len(self.used), self.earliest_position()
        unions = [used]
        for launch in range(count - 1, max(earliest - 2, -1), -1):
            unions.append(unions[-1] | self.used[launch])
        find_hole = self.occupancy.lowest_hole
        back = len(unions) - 1
        if (offset := find_hole(unions[back], size)) is None:
            back = bisect_left(range(back), True, key=lambda back: find_hole(unions[back], size) is None) - 1
            if back < 0 or (offset := find_hole(unions[back], size)) is None:
                return None
        position = max(count - back + 1, earliest) if back < count else earliest
        ready = self.ready_time(min(position, count), waits=position > count)
        return _Slot(offset, min(position, count), max(ready, self.port_free) + duration)

    def hold(self, bits: int, first: int) -> None:
        for launch in range(max(first, 0), len(self.used)):
            self._journal.append((launch, self.used[launch]))
            self.used[launch] |= bits

    def transfer(self, slot: _Slot, size: int) -> int:
        bits = self.occupancy.bits(slot.offset, size)
        self.hold(bits, slot.position - 1)
        self.position, self.port_free, self.now = slot.position, slot.done, max(self.now, slot.done)
        return bits

    def run(self, used: int, cycles: float, port_cycles: float) -> None:
        self.used.append(used)
        self.starts.append(self.now)
        self.now += max(cycles - port_cycles, 0)
        self.stopped += port_cycles


class _Staged(NamedTuple):
    """Streams that stay in SRAM for later steps."""

    slices: list[Launch]
    until: int


class Prefetcher:
    def __init__(self, steps: list[Step], occupancy: Occupancy, search: BlockSearch, techniques: Techniques) -> None:
        system = search.system
        self.launches: list[Launch] = []
        self._steps, self._search, self._occupancy = steps, search, occupancy
        self._timeline = _Timeline(occupancy, _LOOK_BACK if techniques.early_prefetch else 1)
        self._bus = buses_of(system)[system.constants_port]
        self._cache_bus = buses_of(system)[system.cache_port]
        self._latency = self._bus.read_latency + self._cache_bus.write_latency
        self._stages = system.constants_port != system.cache_port
        self._loses_tables = system.accelerator.shares_table_banks
        self._tables: list[tuple[bytes, int] | None] = [None] * _SLOTS
        """For each slot, the table that it is a part of and that table's first slot."""
        self._slot_used = [-2] * _SLOTS
        self._kept: dict[object, _Staged] = {}
        self._uses: dict[object, list[int]] = {}
        self._program_ends: list[int] = [number for number, step in enumerate(steps) if isinstance(step.node, CpuNode)]
        for number, step in enumerate(steps):
            if isinstance(step.node, Node) and step.node.has_streams and step.channels is None:
                self._uses.setdefault(self._identity(step), []).append(number)
        for number, step in enumerate(tracked(steps, "Placing weights")):
            self._number = number
            if isinstance(step.node, Node):
                self._add_step(number, step, step.node)
            else:
                self._add_cpu_step(number, step)

    def _identity(self, step: Step) -> object:
        """Steps with one identity can use the same staged bytes."""
        node = step.node
        assert isinstance(node, Node)
        if step.choice is None and self._search.encoder.is_shared(node):
            return (
                node.weights,
                node.function,
                node.window.dilation,
                node.inputs[0].element.size,
                node.output.shape,
                node.stage.table is None,
            )
        return node

    def _words(self, count: int) -> float:
        return self._bus.stream_cycles(4 * count)

    def _duration(self, size: float) -> float:
        return self._latency + self._bus.stream_cycles(size)

    def _add_cpu_step(self, number: int, step: Step) -> None:
        timeline = self._timeline
        timeline.run(self._occupancy.steps[number], 0, 0)
        timeline.position, timeline.port_free = len(timeline.used), timeline.now
        self._tables = [None] * _SLOTS
        self.launches.append(Launch(step))

    def _load_table(self, node: Node, loads: list[Load]) -> int | None:
        timeline, count = self._timeline, len(self.launches)
        if node.stage.table is None:
            if self._loses_tables:
                self._tables = [None] * _SLOTS
                self._slot_used = [count] * _SLOTS
            return None
        data = node.stage.table.data
        length = len(data) // TABLE_SLOT_BYTES
        starts = range(0, _SLOTS, length)
        slot = next((s for s in starts if self._tables[s : s + length] == [(data, s)] * length), None)
        if slot is None:
            slot = min(starts, key=lambda start: max(self._slot_used[start : start + length]))
            position = max(max(self._slot_used[slot : slot + length]) + 2, timeline.earliest_position())
            done = max(
                timeline.ready_time(min(position, count), position > count), timeline.port_free
            ) + self._duration(len(data))
            timeline.transfer(_Slot(0, min(position, count), done), 0)
            (self.launches[position].loads if position < count else loads).append(Load(data, slot, is_table=True))
            self._tables[slot : slot + length] = [(data, slot)] * length
        self._slot_used[slot : slot + length] = [count] * length
        return slot

    def _launch(self, launch: Launch, used: int) -> None:
        node, choice = launch.step.node, launch.choice
        assert isinstance(node, Node)
        assert choice is not None
        launch.table_slot = self._load_table(node, launch.loads)
        words = _SLICE_WORDS if launch.channels[0] else _KERNEL_WORDS
        self._timeline.run(used, choice.cycles, self._words(words) + choice.constant_cycles * self._stages)
        self.launches.append(launch)

    def _add_step(self, number: int, step: Step, node: Node) -> None:
        used, search = self._occupancy.steps[number], self._search
        start, stop = step.channels or (0, node.depth)
        if not node.has_streams:
            return self._launch(Launch(step, (start, stop), search.best(node, step.rows, stop - start)), used)
        if step.channels is not None:
            return self._add_slice(step, node, step.channels, used, self._stages)
        kept = self._kept.get(self._identity(step))
        if kept is not None and number <= kept.until:
            for earlier in kept.slices:
                assert earlier.choice is not None
                choice = search.best(
                    node,
                    step.rows,
                    earlier.channels[1] - earlier.channels[0],
                    earlier.staged_at is not None,
                    earlier.choice,
                )
                streams = search.encoder.streams(node, earlier.channels, choice.block[2], choice.part_kernel)
                self._launch(
                    Launch(step, earlier.channels, choice, streams, earlier.staged_at, earlier.stages_records), used
                )
            return
        if self._stages and self._keep(number, step, node):
            return
        depths, staged_count = self._best_slicing(step, node, used) if self._stages else ([node.depth], 0)
        start = 0
        for index, depth in enumerate(depths):
            self._add_slice(step, node, (start, start + depth), used, index < staged_count)
            start += depth

    def _staged_launch(self, step: Step, node: Node, channels: tuple[int, int]) -> tuple[Launch, bytes]:
        """A launch whose streams are in SRAM, and the bytes to put there."""
        encoder = self._search.encoder
        choice = self._search.best(node, step.rows, channels[1] - channels[0], like=step.choice)
        streams = encoder.streams(node, channels, choice.block[2], choice.part_kernel)
        launch = Launch(step, channels, choice, streams, stages_records=self._identity(step) is node)
        return launch, b"".join(streams.records * launch.stages_records + streams.weights)

    def _fetch(self, launch: Launch, data: bytes, slot: _Slot) -> int:
        launch.staged_at = slot.offset
        (self.launches[slot.position] if slot.position < len(self.launches) else launch).loads.append(
            Load(data, slot.offset)
        )
        return self._timeline.transfer(slot, len(data))

    def _keep(self, number: int, step: Step, node: Node) -> bool:
        """Stage streams that later steps use again, for as many of those as SRAM allows."""
        program_end = next((end for end in self._program_ends if end > number), len(self._steps))
        later = [use for use in self._uses[self._identity(step)] if number < use < program_end]
        if not later:
            return False
        launch, data = self._staged_launch(step, node, (0, node.depth))
        masks = self._occupancy.steps
        used, until = masks[number], number
        for use in later:
            widened = used
            for mask in masks[until + 1 : use + 1]:
                widened |= mask
            if self._occupancy.lowest_hole(widened, len(data)) is None:
                break
            used, until = widened, use
        if until == number or (slot := self._timeline.find(used, len(data), self._duration(len(data)))) is None:
            return False
        bits = self._fetch(launch, data, slot)
        for held in range(number, until + 1):
            masks[held] |= bits
        self._launch(launch, masks[number])
        self._kept[self._identity(step)] = _Staged([launch], until)
        return True

    def _add_slice(self, step: Step, node: Node, channels: tuple[int, int], used: int, staged: bool) -> None:
        if staged:
            launch, data = self._staged_launch(step, node, channels)
            if slot := self._timeline.find(used, len(data), self._duration(len(data))):
                return self._launch(launch, used | self._fetch(launch, data, slot))
        choice = self._search.best(node, step.rows, channels[1] - channels[0], False, step.choice)
        streams = self._search.encoder.streams(node, channels, choice.block[2], choice.part_kernel)
        self._launch(Launch(step, channels, choice, streams, stages_records=self._identity(step) is node), used)

    def _slicings(
        self, step: Step, node: Node, used: int, channel_bytes: float, channel_cycles: float
    ) -> list[list[int]]:
        timeline, depth = self._timeline, node.depth
        if depth <= BRICK or step.choice is not None or self._identity(step) is not node:
            return [[depth]]

        def channels(size: float) -> int:
            return max(int(size / channel_bytes) // BRICK * BRICK, BRICK)

        def cut(first: int, most: int, growth: float) -> list[int]:
            depths = [min(first, depth)]
            while (left := depth - sum(depths)) > 0:
                wanted = min(max(int(depths[-1] * growth) // BRICK * BRICK, BRICK), most)
                depths.append(
                    left if left <= wanted else min(wanted, round_up(ceil_div(left, ceil_div(left, wanted)), BRICK))
                )
            return depths

        free = self._occupancy.free_bytes(used)
        half, third = channels(0.46 * free), channels(0.3 * free)
        in_time = channels((timeline.now - timeline.port_free - self._latency) / self._bus.stream_cycles(1))
        growth = max(channel_cycles / self._bus.stream_cycles(channel_bytes), 1)
        quarter = min(round_up(ceil_div(depth, 4), BRICK), third)
        slicings = (
            [depth],
            cut(min(in_time, channels(0.9 * free)), depth, depth),
            cut(min(in_time, half), half, growth),
            cut(min(in_time, half), half, depth),
            cut(quarter, quarter, 1),
        )
        return [list(depths) for depths in dict.fromkeys(map(tuple, slicings))]

    def _next_needs_the_room(self, step: Step, size: float) -> bool:
        """Whether staging `size` bytes would keep the next layer's weights from arriving during this one."""
        number = self._number + 1
        following = self._steps[number] if number < len(self._steps) else step
        node = following.node
        if following is step or not isinstance(node, Node) or not node.has_streams:
            return False
        staged, direct = (
            self._search.best(node, following.rows, staged=s, like=following.choice) for s in (True, False)
        )
        free = self._occupancy.free_bytes(self._occupancy.steps[number - 1] | self._occupancy.steps[number])
        wanted = self._search.encoder.room_for(node, staged.part_kernel, node.depth)
        return direct.cycles > _NEARLY_AS_FAST * staged.cycles and size + wanted > free > size

    def _best_slicing(self, step: Step, node: Node, used: int) -> tuple[list[int], int]:
        """The depths of a step's slices, and how many of them are staged. The last may be read from flash."""
        timeline, search, depth = self._timeline, self._search, node.depth
        staged, direct = (search.best(node, step.rows, staged=staged, like=step.choice) for staged in (True, False))
        channel_bytes = search.encoder.channel_bytes(node, staged.part_kernel)
        if direct.cycles < _NEARLY_AS_FAST * staged.cycles + self._latency and self._next_needs_the_room(
            step, channel_bytes * depth
        ):
            return [depth], 0
        words, horizon = self._words(_SLICE_WORDS), staged.cycles / 2
        # Each slice of a convolution reads the whole input again, and about half of that time shows.
        source = node.inputs[0]
        reread = math.prod(source.shape) * source.element.size * node.function.mixes_channels
        slice_penalty = _SLICE_PENALTY + reread / self._cache_bus.bytes_per_cycle / 2 * (
            staged.block[2] > BRICK or source.shape[2] <= 64
        )
        options: list[tuple[float, list[int], int]] = []
        for depths in self._slicings(step, node, used, channel_bytes, staged.cycles / depth):
            mark, done = timeline.mark(), 0
            for count, part in enumerate((*depths, 0)):
                left, penalty = (depth - done) / depth, slice_penalty * (count - (not part))
                if not part:
                    options.append((timeline.score(horizon) + penalty, depths, count))
                    break
                score = timeline.score(horizon, direct.cycles * left, direct.constant_cycles * left)
                options.append((score + penalty, [*depths[:count], depth - done], count))
                size = search.encoder.room_for(node, staged.part_kernel, part)
                if (slot := timeline.find(used, size, self._duration(size))) is None:
                    break
                timeline.run(
                    used | timeline.transfer(slot, size),
                    staged.cycles * part / depth,
                    words + staged.constant_cycles * part / depth,
                )
                done += part
            has_not_waited = depths == [depth] and done == depth and timeline.starts[-1] <= mark[1]
            timeline.undo(mark)
            if has_not_waited:
                break
        _, depths, count = min(options, key=lambda option: option[0])
        return depths, count
