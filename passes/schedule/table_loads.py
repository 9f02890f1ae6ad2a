"""Bringing each launch its lookup table.

The table memory is small, so a table may have to wait for its place there. If a slow memory would then hold its kernel
up, it is copied to SRAM beforehand, and stays there for later steps.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...hardware.architecture import TableMemory
from ...hardware.computations import Encoded
from .graph import CpuNode, Node
from .staging import Staging
from .steps import Load, Step
from .tables import TableSlots
from .timing import TimeModel

_MOST_LATER_USES = 64
"""How far ahead a copy is planned."""


class _Copy(NamedTuple):
    load: Load
    until: int


def _uses(steps: Sequence[Step | CpuNode]) -> dict[int, list[int]]:
    """For each step with a table, the steps of its program that have the same one."""
    uses: dict[int, list[int]] = {}
    in_program: dict[Encoded, list[int]] = defaultdict(list)
    for number, step in enumerate(steps):
        if isinstance(step, CpuNode):
            in_program.clear()
        elif table := step.node.model.table():
            uses[number] = in_program[table]
            uses[number].append(number)
    return uses


class TableLoads:
    def __init__(self, steps: Sequence[Step | CpuNode], memory: TableMemory, staging: Staging, time: TimeModel) -> None:
        self._slots = TableSlots(memory)
        self._staging = staging
        self._clock = staging.clock
        self._time = time
        self._uses = _uses(steps)
        self._copies: dict[Encoded, _Copy] = {}
        self._source: Load | None = None
        """The copy of the current step's table."""

    def forget(self) -> None:
        self._slots.forget()

    def _copy(self, number: int, table: Encoded) -> _Copy | None:
        clock = self._clock
        time = self._time
        free_from = self._slots.free_from(table)
        direct = clock.slot_from(free_from, 0, time.transfer_cycles(table.size))
        if direct.done <= clock.now:
            return None
        uses = self._uses[number]
        following = bisect_right(uses, number)
        later = uses[following : following + _MOST_LATER_USES]
        until, used = self._staging.longest_stay(number, later, table.size)
        slot = clock.find(used, table.size)
        if slot is None:
            return None
        with clock.trial():
            clock.transfer(slot, table.size)
            copied = clock.slot_from(free_from, 0, time.table_cycles(table.size))
        if max(copied.done, clock.now) + time.transfer_command_cycles >= direct.done:
            return None
        return _Copy(self._staging.keep(table, slot, number, until), until)

    def begin_step(self, number: int, step: Step) -> None:
        self._source = None
        table = step.node.model.table()
        if table is None or not self._time.stages:
            return
        copy = self._copies.get(table)
        if copy is None or copy.until < number:
            copy = None if self._slots.find(table) else self._copy(number, table)
        if copy is not None:
            self._copies[table] = copy
            self._source = copy.load

    def load_for(self, node: Node, position: int) -> Load | None:
        """For the next launch, which has this position."""
        table = node.model.table()
        if table is None:
            self._slots.run_without_table(position)
            return None
        load = self._slots.find(table)
        if load is None:
            cycles = self._time.table_cycles(table.size) if self._source else self._time.transfer_cycles(table.size)
            slot = self._clock.slot_from(self._slots.free_from(table), 0, cycles)
            load = self._slots.replace_oldest(table, self._source)
            self._clock.transfer(slot, 0)
            self._staging.loads[slot.position].append(load)
        self._slots.use(load, position)
        return load
