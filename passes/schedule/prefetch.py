"""Giving each step its configuration and constants, and fetching those as early as SRAM allows."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import accumulate, pairwise
from typing import NamedTuple

from ...dialects.tile.storage import working_space
from ...hardware.architecture import Architecture
from ...hardware.boxes import CHANNELS, Box
from ...hardware.computations import Choice, Configuration, Encoded
from ..progress import tracked
from .backlog import backlogs
from .constant_operands import ConstantOperands
from .graph import CpuNode, Graph, Node
from .occupancy import Occupancy
from .slicing import Slicer, Slicing, staged_and_direct
from .staging import Staging
from .steps import Action, Launch, Load, Step, Tiling
from .table_loads import TableLoads
from .timing import TimeModel
from .transfers import Clock

_NEARLY_AS_FAST = 1.06
_LOOK_BACK = 96
"""How many launches before its kernel a transfer may be issued."""


_Constants = tuple[Encoded | Load, ...]


class _Kept(NamedTuple):
    """Streams that stay in SRAM for later steps."""

    load: Load
    configuration: Configuration
    until: int


class _Streams(NamedTuple):
    together: Encoded
    """What is staged, if anything is."""
    apart: tuple[Encoded, ...]
    """Kernels that share their weights each have records of their own."""


class _Prefetcher:
    def __init__(self, graph: Graph, tiling: Tiling, architecture: Architecture, ceiling: int, look_back: int) -> None:
        self._steps = tiling.steps
        self._fetches_records = architecture.fetches_records
        self._time = TimeModel(architecture, tiling.buffers)
        space = working_space(architecture.system)
        self._occupancy = Occupancy(graph, tiling, space, ceiling)
        self._clock = Clock(self._occupancy, self._time, look_back)
        self._staging = Staging(self._occupancy, self._clock, space)
        self._used = self._staging.used
        self._tables = TableLoads(self._steps, architecture.table_memory, self._staging, self._time)
        self._operands = ConstantOperands(self._steps, self._staging, self._time)
        self._operand_load: Load | None = None
        """That of the current step."""
        self._launches: list[Launch | CpuNode] = []
        self._kept: dict[Hashable, _Kept] = {}
        self._weight_uses = Counter(node.computation.weights for node in graph.kernels)
        self._later_uses = self._find_later_uses()
        self._backlogs = (
            backlogs(self._steps, self._time, self._occupancy, self._is_first_use) if self._time.stages else []
        )

    def _shares_weights(self, step: Step) -> bool:
        weights = step.node.computation.weights
        return step.like is None and weights is not None and self._weight_uses[weights] > 1

    def _identity(self, step: Step) -> Hashable:
        """Steps with one identity can use the same staged bytes."""
        return step.node.model.stream_layout if self._shares_weights(step) else step.node

    def _find_later_uses(self) -> dict[int, list[int]]:
        """For each step with all of a node's streams, the steps of its program that have the same identity."""
        uses: dict[int, list[int]] = {}
        in_program: dict[Hashable, list[int]] = defaultdict(list)
        for number, step in enumerate(self._steps):
            if isinstance(step, CpuNode):
                in_program.clear()
            elif step.node.has_streams and not step.is_slice:
                uses[number] = in_program[self._identity(step)]
                uses[number].append(number)
        return uses

    def _is_first_use(self, number: int) -> bool:
        return number not in self._later_uses or self._later_uses[number][0] == number

    def actions(self) -> list[Action]:
        for number, step in enumerate(tracked(self._steps, "Placing weights")):
            if isinstance(step, Step):
                self._add_step(number, step)
                continue
            self._clock.run_on_cpu(self._used[number])
            self._tables.forget()
            self._launches.append(step)
        loads = self._staging.loads
        return [each for position, launch in enumerate(self._launches) for each in (*loads[position], launch)]

    def _add_step(self, number: int, step: Step) -> None:
        node = step.node
        self._operand_load = self._operands.load_for(number, step)
        self._tables.begin_step(number, step)
        if not node.has_streams:
            time = self._operands.time if self._operand_load else self._time
            self._launch(node, step.box, time.choice(node, step.box), (), self._used[number])
        elif step.is_slice:
            self._add_slice(step, step.box, self._used[number], self._time.stages)
        elif not (self._time.stages and (self._reuse(number, step) or self._keep(number, step))):
            self._add_slices(step, self._slicing(number, step), self._used[number])

    def _add_slices(self, step: Step, slicing: Slicing, used: int) -> None:
        boxes = [step.box.with_channels(*channels) for channels in pairwise(accumulate(slicing.depths, initial=0))]
        # Slices of one depth take equal places, so that each fits where an earlier one was.
        rooms = Counter[int]()
        for box in boxes[: slicing.staged_count]:
            choice = self._time.choice(step.node, box, True, step.like)
            rooms[box.depth] = max(rooms[box.depth], self._streams(step, box, choice).together.size)
        for index, box in enumerate(boxes):
            self._add_slice(step, box, used, index < slicing.staged_count, rooms[box.depth])

    def _with_fetched_records(self, streams: _Constants, used: int) -> tuple[_Constants, int]:
        """For a kernel whose weights are in SRAM, and whose own records may not be."""
        weights, *rest = streams
        for records in rest:
            if isinstance(records, Encoded) and (slot := self._clock.find(used, records.size)):
                load, bits = self._staging.fetch(records, slot)
                return (weights, load), used | bits
        return streams, used

    def _launch(self, node: Node, box: Box, choice: Choice, streams: _Constants, used: int) -> None:
        if self._fetches_records and isinstance(streams[0] if streams else None, Load):
            streams, used = self._with_fetched_records(streams, used)
        constants = (*streams, *filter(None, (self._operand_load, self._tables.load_for(node, len(self._launches)))))
        self._clock.run(used, self._time.work(choice, is_further_slice=box.channels[0] > 0))
        self._launches.append(Launch(node, box, choice.configuration, constants))

    def _streams(self, step: Step, box: Box, choice: Choice) -> _Streams:
        encoded = step.node.model.streams(box.channels, choice.configuration)
        if self._shares_weights(step):
            return _Streams(Encoded(weights=encoded.weights), (Encoded(records=encoded.records),))
        return _Streams(encoded, ())

    def _add_slice(self, step: Step, box: Box, used: int, staged: bool, room: int = 0) -> None:
        choice = self._time.choice(step.node, box, staged, step.like)
        together, apart = self._streams(step, box, choice)
        if not staged:
            self._launch(step.node, box, choice, (together, *apart), used)
        elif slot := self._clock.find(used, max(room, together.size)):
            load, bits = self._staging.fetch(together, slot, room)
            self._launch(step.node, box, choice, (load, *apart), used | bits)
        else:
            self._add_slice(step, box, used, staged=False)

    def _reuse(self, number: int, step: Step) -> bool:
        kept = self._kept.get(self._identity(step))
        if kept is None or number > kept.until:
            return False
        choice = self._time.choice(step.node, step.box, like=kept.configuration)
        apart = self._streams(step, step.box, choice).apart
        self._launch(step.node, step.box, choice, (kept.load, *apart), self._used[number])
        return True

    def _keep(self, number: int, step: Step) -> bool:
        """Stage streams that later steps use again, for as many of those as SRAM allows."""
        uses = self._later_uses[number]
        if uses[-1] == number:
            return False
        choice = self._time.choice(step.node, step.box, like=step.like)
        together, apart = self._streams(step, step.box, choice)
        later = (uses[index] for index in range(bisect_right(uses, number), len(uses)))
        until, used = self._staging.longest_stay(number, later, together.size)
        slot = self._clock.find(used, together.size) if until > number else None
        if slot is None:
            return False
        load = self._staging.keep(together, slot, number, until)
        self._launch(step.node, step.box, choice, (load, *apart), self._used[number])
        self._kept[self._identity(step)] = _Kept(load, choice.configuration, until)
        return True

    def _next_needs_the_room(self, number: int, size: float) -> bool:
        """Whether staging `size` bytes would keep the next layer's weights from arriving during this one."""
        following = self._steps[number + 1] if number + 1 < len(self._steps) else None
        if not isinstance(following, Step) or not following.node.has_streams:
            return False
        staged, direct = staged_and_direct(following, self._time)
        free = self._occupancy.free_bytes(self._used[number] | self._used[number + 1])
        wanted = following.node.model.room_for(following.node.depth, staged.configuration)
        return direct.cycles > _NEARLY_AS_FAST * staged.cycles and size + wanted > free > size

    def _slicing(self, number: int, step: Step) -> Slicing:
        node = step.node
        from_flash = Slicing([node.depth], 0)
        if not self._time.stages:
            return from_flash
        staged, direct = staged_and_direct(step, self._time)
        gains_little = direct.cycles < _NEARLY_AS_FAST * staged.cycles + self._time.transfer_latency
        size = node.model.channel_bytes(staged.configuration) * node.depth
        if gains_little and self._next_needs_the_room(number, size):
            return from_flash
        slicer = Slicer(step, self._used[number], self._backlogs[number], self._clock, self._time)
        may_cut = step.like is None and not self._shares_weights(step) and node.model.can_cut(CHANNELS)
        return slicer.best(may_cut)


def prefetched(graph: Graph, tiling: Tiling, architecture: Architecture, ceiling: int, early: bool) -> list[Action]:
    """The tiling's buffers have their offsets. Without `early`, a transfer starts only one kernel ahead."""
    return _Prefetcher(graph, tiling, architecture, ceiling, _LOOK_BACK if early else 1).actions()
