"""The timeline of a program: kernels, transfers and command fetches as events that share two memory ports."""

from collections.abc import Sequence

from ..systems import System
from ..timeline import Event, Machine, Process, Timeline, Work
from .accelerators import ACCELERATORS
from .commands import Command, Dma, DmaWait, Kernel
from .cost import Cost, handover, single_cost, transfer_cost
from .hazards import OUTSTANDING_KERNELS
from .rates import buses_of
from .workload import Workload

FETCH_AHEAD = 1
"""How many commands' words the command fetcher may hold beyond the one being issued."""


class _Machine(Machine):
    def __init__(self, commands: Sequence[Command], words: Sequence[int], system: System) -> None:
        super().__init__()
        self._system = system
        self._commands, self._words = commands, words
        self._fetched = self._issued = 0
        self._kernels: list[int] = []
        self._transfers: list[int] = []
        self._bodies_done = 0
        self._last_body: tuple[float, Cost, Kernel] | None = None
        self.start(self._fetch())
        self.start(self._issue())

    def _fetch(self) -> Process:
        port = self._system.constants_port
        bus = buses_of(self._system)[port]
        yield Work(bus.read_latency)
        for words in self._words:
            yield lambda: self._fetched <= self._issued + FETCH_AHEAD
            occupied = 4 * words / bus.bytes_per_cycle
            yield Work(max(words, bus.stream_cycles(4 * words)), (0.0, occupied) if port else (occupied, 0.0))
            self._fetched += 1

    def _issue(self) -> Process:
        kernel_count = 0
        for index, command in enumerate(self._commands):
            yield lambda: self._fetched > self._issued
            if isinstance(command, Kernel):
                yield lambda: len(self._kernels) < OUTSTANDING_KERNELS
                self._kernels.append(index)
                self.start(self._kernel(index, command, kernel_count))
                kernel_count += 1
            elif isinstance(command, Dma):
                yield lambda: len(self._transfers) < ACCELERATORS[self._system.accelerator_name].outstanding_transfers
                self._transfers.append(index)
                self.start(self._transfer(index, command))
            else:
                running = self._transfers if isinstance(command, DmaWait) else self._kernels
                yield lambda running=running, allowed=command[0]: len(running) <= allowed
            self._issued += 1

    def _kernel(self, index: int, kernel: Kernel, number: int) -> Process:
        cost = single_cost(Workload.of(kernel, self._system), self._system, kernel.block)
        start = self.now + cost.lead
        yield lambda: self._bodies_done == number
        if self._last_body is not None:
            ended, previous_cost, previous = self._last_body
            gap = handover(previous_cost, cost, kernel.block_dependency)
            if _takes_over_buffers(previous, kernel):
                write_latency = buses_of(self._system)[self._system.port_of(previous.ofm.region)].write_latency
                gap = max(gap, previous_cost.tail - write_latency + cost.lead)
            start = max(start, ended + gap)
        yield Work(start - self.now)
        started = self.now
        yield Work(cost.body, cost.bus_work)
        self._bodies_done, self._last_body = number + 1, (self.now, cost, kernel)
        yield Work(cost.tail)
        yield lambda: self._kernels[0] == index
        self._kernels.pop(0)
        self.events.append(Event(index, started, self.now))

    def _transfer(self, index: int, dma: Dma) -> Process:
        port_of = self._system.port_of
        cost = transfer_cost(
            self._system,
            dma.source.length,
            port_of(dma.source.region),
            None if dma.region is None else port_of(dma.region),
        )
        started = self.now
        yield Work(cost.latency)
        yield lambda: self._transfers[0] == index
        yield Work(cost.duration, cost.bus_work)
        self._transfers.pop(0)
        self.events.append(Event(index, started, self.now))


def _takes_over_buffers(previous: Kernel, kernel: Kernel) -> bool:
    """Whether a kernel needs SHRAM that the output stage still reads, and so waits for it to empty."""
    if previous.function.is_elementwise or kernel.function.is_elementwise:
        return previous.function.is_elementwise != kernel.function.is_elementwise
    return kernel.shram.ifm_end > previous.shram.accumulator_start


def time_commands(commands: Sequence[Command], words: Sequence[int], system: System) -> Timeline:
    """`words` says how much of the stream each command takes."""
    return _Machine(commands, words, system).run()
