"""The loads so far, and the SRAM that they take."""

from collections import defaultdict
from collections.abc import Iterable

from ...dialects.tile.storage import Space
from ...hardware.computations import Encoded
from .occupancy import Occupancy
from .steps import Load
from .transfers import Clock, Slot


class Staging:
    def __init__(self, occupancy: Occupancy, clock: Clock, space: Space) -> None:
        self.occupancy = occupancy
        self.clock = clock
        self._space = space
        self.used = list(occupancy.steps)
        """The SRAM of each step: its feature maps, and the constants that are kept over it."""
        self.loads: dict[int, list[Load]] = defaultdict(list)
        """Those that are started just before each launch."""

    def fetch(self, encoded: Encoded, slot: Slot, room: int = 0) -> tuple[Load, int]:
        """The load, and the bits of SRAM that it takes: its own, or `room` if that is more."""
        load = Load(encoded, self._space, slot.offset)
        self.loads[slot.position].append(load)
        return load, self.clock.transfer(slot, max(room, encoded.size))

    def used_over(self, first: int, last: int) -> int:
        used = 0
        for number in range(first, last + 1):
            used |= self.used[number]
        return used

    def longest_stay(self, number: int, later_uses: Iterable[int], size: int) -> tuple[int, int]:
        """The last of some later steps until which so many bytes can stay, and the SRAM that is used up to it."""
        used = self.used[number]
        until = number
        for use in later_uses:
            widened = used | self.used_over(until + 1, use)
            if self.occupancy.lowest_hole(widened, size) is None:
                break
            used = widened
            until = use
        return until, used

    def keep(self, encoded: Encoded, slot: Slot, first: int, last: int) -> Load:
        """Fetch constants that stay from one step to another."""
        load, bits = self.fetch(encoded, slot)
        for number in range(first, last + 1):
            self.used[number] |= bits
        return load
