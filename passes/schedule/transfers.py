"""When a transfer can be issued, where it can go, and when it ends.

The clock runs only while the constants' port is free for DMA: a kernel that reads its weights straight from flash stops
it. Transfers are issued in the order of their use.
"""

from bisect import bisect_left
from collections.abc import Generator
from contextlib import contextmanager
from typing import NamedTuple

from .occupancy import Occupancy
from .timing import TimeModel, Work


class Slot(NamedTuple):
    """A place that is free from before launch `position`, and the time at which a transfer would fill it."""

    offset: int
    position: int
    done: float


class Clock:
    """The launches so far: when each starts, and what SRAM it keeps."""

    def __init__(self, occupancy: Occupancy, time: TimeModel, look_back: int) -> None:
        self.occupancy = occupancy
        self._time = time
        self._look_back = look_back
        self._used: list[int] = []
        self.starts: list[float] = []
        self.now = 0.0
        self._port_free = 0.0
        self._stopped: float = 0.0
        self._transferring: float = 0.0
        self._position: int = 0
        """No transfer can be issued before an earlier launch."""
        self._journal: list[tuple[int, int]] | None = None

    @property
    def idle_cycles(self) -> float:
        """Since the last transfer ended."""
        return self.now - self._port_free

    @property
    def elapsed(self) -> float:
        """With the time for which the clock has stopped."""
        return self.now + self._stopped

    @property
    def port_cycles(self) -> float:
        """How long the port has worked, for kernels and for transfers."""
        return self._stopped + self._transferring

    @contextmanager
    def trial(self) -> Generator[None]:
        """All that happens within is taken back."""
        count = len(self._used)
        before = (self.now, self._port_free, self._stopped, self._transferring, self._position)
        self._journal = []
        yield
        for launch, used in reversed(self._journal):
            self._used[launch] = used
        self._journal = None
        self.now, self._port_free, self._stopped, self._transferring, self._position = before
        del self._used[count:]
        del self.starts[count:]

    def _earliest_position(self) -> int:
        """A transfer that is issued before the one in flight has ended would hold up the kernels behind it."""
        return max(self._position, len(self._used) - self._look_back, bisect_left(self.starts, self._port_free))

    def slot_from(self, position: int, offset: int, cycles: float) -> Slot:
        """For a transfer of so many cycles, to a place that is free from a position on.

        Beyond the next launch, it waits for the one before.
        """
        count = len(self._used)
        position = max(position, self._earliest_position())
        ready = 0.0
        if position > count:
            ready = self.now
        elif position > 0:
            ready = self.starts[position - 1]
        return Slot(offset, min(position, count), max(ready, self._port_free) + cycles)

    def room_at_once(self, used: int) -> int:
        """The most bytes that a transfer for the next launch can fill without leaving the port idle first."""
        for earlier in self._used[max(self._earliest_position() - 1, 0) :]:
            used |= earlier
        return self.occupancy.largest_hole(used)

    def find(self, used: int, size: int) -> Slot | None:
        """The slot that can be filled soonest for the next launch, which keeps `used`."""
        count = len(self._used)
        # A transfer runs beside the launch before its position.
        oldest = max(self._earliest_position() - 1, 0)
        unions = [used]
        for launch in range(count - 1, oldest - 1, -1):
            unions.append(unions[-1] | self._used[launch])
        find_hole = self.occupancy.lowest_hole
        back = len(unions) - 1
        offset = find_hole(unions[back], size)
        if offset is None:
            back = bisect_left(range(back), True, key=lambda back: find_hole(unions[back], size) is None) - 1
            offset = find_hole(unions[back], size) if back >= 0 else None
        if offset is None:
            return None
        return self.slot_from(count - back + 1 if back < count else 0, offset, self._time.transfer_cycles(size))

    def transfer(self, slot: Slot, size: int) -> int:
        """Returns the bits that it fills."""
        bits = self.occupancy.bits(slot.offset, size)
        for launch in range(max(slot.position - 1, 0), len(self._used)):
            if self._journal is not None:
                self._journal.append((launch, self._used[launch]))
            self._used[launch] |= bits
        self._position = slot.position
        self._transferring += self._time.port_cycles(size)
        self._port_free = slot.done
        self.now = max(self.now, slot.done)
        return bits

    def run(self, used: int, work: Work) -> None:
        self._used.append(used)
        self.starts.append(self.now)
        self.now += work.idle_port_cycles
        self._stopped += work.port_cycles

    def run_on_cpu(self, used: int) -> None:
        """No transfer crosses the end of a program."""
        self.run(used, Work())
        self._position = len(self._used)
        self._port_free = self.now
