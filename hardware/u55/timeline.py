"""The timeline of a program: kernels, transfers and command fetches as events that share two memory ports."""

from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple

from ..systems import System
from .commands import Command, Dma, DmaWait, Kernel
from .cost import Cost, Workload, buses_of, handover, single_cost, transfer_cost
from .hazards import OUTSTANDING_KERNELS

FETCH_AHEAD = 1
"""How many commands' words the command fetcher may hold beyond the one being issued."""


class Work(NamedTuple):
    """Something that takes `cycles` if it gets `bus_work` cycles of each port in that time."""

    cycles: float
    bus_work: tuple[float, float] = (0.0, 0.0)


Process = Generator[Work | Callable[[], bool], None, None]
"""A process yields work to do, or a condition to wait for."""


class Event(NamedTuple):
    command: int
    """The command's index in its program."""
    start: float
    end: float


class Timeline(NamedTuple):
    cycles: int
    events: list[Event]
    """One for each kernel and transfer."""


class _Running:
    def __init__(self, process: Process, work: Work) -> None:
        self.process = process
        self.remaining = max(work.cycles, *work.bus_work)
        self.demand = [part / self.remaining for part in work.bus_work]
        self.speed = 1.0


def _share_ports(running: list[_Running]) -> None:
    """On a port that is oversubscribed, each user gets an equal share, or what it wants if that is less."""
    for item in running:
        item.speed = 1.0
    for port in (1, 0):
        users = sorted((item for item in running if item.demand[port]), key=lambda item: item.demand[port] * item.speed)
        left = 1.0
        for index, item in enumerate(users):
            granted = min(item.demand[port] * item.speed, left / (len(users) - index))
            item.speed, left = granted / item.demand[port], left - granted


class _Machine:
    def __init__(self, commands: Sequence[Command], words: Sequence[int], system: System) -> None:
        self.now = 0.0
        self.events: list[Event] = []
        self._system = system
        self._commands, self._words = commands, words
        self._fetched = self._issued = 0
        self._kernels: list[int] = []
        self._transfers: list[int] = []
        self._bodies_done = 0
        self._last_body: tuple[float, Cost, Kernel] | None = None
        self._ready: list[Process] = [self._fetch(), self._issue()]

    def run(self) -> None:
        running: list[_Running] = []
        waiting: list[tuple[Callable[[], bool], Process]] = []
        while True:
            while self._ready:
                process = self._ready.pop(0)
                request = next(process, None)
                if isinstance(request, Work):
                    if max(request.cycles, *request.bus_work) > 0:
                        running.append(_Running(process, request))
                    else:
                        self._ready.append(process)
                elif request is not None:
                    waiting.append((request, process))
                for entry in [entry for entry in waiting if entry[0]()]:
                    waiting.remove(entry)
                    self._ready.append(entry[1])
            if not running:
                return
            _share_ports(running)
            step = min(item.remaining / item.speed for item in running)
            self.now += step
            for item in running:
                item.remaining -= step * item.speed
            self._ready = [item.process for item in running if item.remaining < 1e-6]
            running = [item for item in running if item.remaining >= 1e-6]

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
                self._ready.append(self._kernel(index, command, kernel_count))
                kernel_count += 1
            elif isinstance(command, Dma):
                yield lambda: len(self._transfers) < self._system.accelerator.outstanding_transfers
                self._transfers.append(index)
                self._ready.append(self._transfer(index, command))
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
                gap = max(gap, previous_cost.tail)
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
    machine = _Machine(commands, words, system)
    machine.run()
    return Timeline(round(machine.now), sorted(machine.events))
