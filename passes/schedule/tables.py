"""Which lookup tables the accelerator holds."""

from ...dialects.tile.storage import Space
from ...hardware.architecture import TableMemory
from ...hardware.computations import Encoded
from .steps import Load

_DISTANCE = 2
"""A transfer runs beside the launch before it, so a slot is free from this many launches after its last use."""


class TableSlots:
    def __init__(self, memory: TableMemory) -> None:
        self._memory = memory
        self._loads: list[Load | None] = [None] * memory.slots
        self._last_uses = [-_DISTANCE] * memory.slots

    def _slots(self, offset: int, size: int) -> range:
        return range(offset // self._memory.slot_bytes, (offset + size) // self._memory.slot_bytes)

    def forget(self) -> None:
        self._loads = [None] * self._memory.slots

    def run_without_table(self, launch: int) -> None:
        if self._memory.is_borrowed:
            self.forget()
            self._last_uses = [launch] * self._memory.slots

    def offsets_for(self, table: Encoded) -> range:
        size = self._memory.slots * self._memory.slot_bytes
        return range(0, size - table.size + 1, max(table.size, self._memory.slot_bytes))

    def put(self, load: Load) -> None:
        for slot in self._slots(load.offset, load.encoded.size):
            self._loads[slot] = load

    def holds(self, load: Load) -> bool:
        return all(self._loads[slot] is load for slot in self._slots(load.offset, load.encoded.size))

    def find(self, table: Encoded) -> Load | None:
        return next((load for load in self._loads if load and load.encoded == table and self.holds(load)), None)

    def _last_use(self, offset: int, size: int) -> int:
        return max(self._last_uses[slot] for slot in self._slots(offset, size))

    def _oldest_offset(self, table: Encoded) -> int:
        return min(self.offsets_for(table), key=lambda offset: self._last_use(offset, table.size))

    def free_from(self, table: Encoded) -> int:
        """The first launch that a load of the table may be issued before."""
        return self._last_use(self._oldest_offset(table), table.size) + _DISTANCE

    def replace_oldest(self, table: Encoded, source: Load | None) -> Load:
        load = Load(table, Space.TABLES, self._oldest_offset(table), source)
        self.put(load)
        return load

    def use(self, load: Load, launch: int) -> None:
        for slot in self._slots(load.offset, load.encoded.size):
            self._last_uses[slot] = launch
