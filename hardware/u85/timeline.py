"""The timeline of an Ethos-U85 program. A chain is one kernel, and each command counts once, whatever the branches."""

from collections.abc import Sequence

from ..systems import System
from ..timeline import Event, Machine, Process, Timeline, Work
from .accelerators import BEAT_BYTES
from .commands import Branch, Command, Dma, DmaWait, Kernel, KernelWait, Storage
from .cost import Cost, Workload, handover, single_cost, transfer_cost
from .rates import buses_of, read_beat_cycles

OUTSTANDING_KERNELS = 2
OUTSTANDING_TRANSFERS = 4
COMMAND_BEATS = 32
"""The buffer of the reader of commands."""
_WORD_BYTES = 4


class _Machine(Machine):
    def __init__(self, commands: Sequence[Command], words: Sequence[int], system: System) -> None:
        super().__init__()
        self._system = system
        self._commands = commands
        self._words = words
        self._fetched = 0
        self._issued = 0
        self._words_held = 0
        self._kernels: list[int] = []
        self._transfers: list[int] = []
        self._transfers_read = 0
        self._last_jobs_begun = 0
        self._bodies_done = 0
        self._last_body: tuple[float, Cost] | None = None
        self.start(self._fetch())
        self.start(self._issue())

    def _fetch(self) -> Process:
        port = self._system.constants_port
        bus = buses_of(self._system)[port]
        yield Work(bus.read_latency)
        for command, words in zip(self._commands, self._words, strict=True):
            yield lambda: self._words_held * _WORD_BYTES < COMMAND_BEATS * BEAT_BYTES
            beats = words * _WORD_BYTES / BEAT_BYTES
            occupied = beats * bus.beat_cycles
            yield Work(beats * read_beat_cycles(bus, COMMAND_BEATS), (0.0, occupied) if port else (occupied, 0.0))
            self._fetched += 1
            self._words_held += words
            if isinstance(command, Branch):
                yield lambda: self._issued == self._fetched
                yield Work(bus.read_latency)

    def _issue(self) -> Process:
        chain: list[tuple[int, Kernel]] = []
        kernel_count = 0
        transfer_count = 0
        for index, command in enumerate(self._commands):
            yield lambda: self._fetched > self._issued
            yield Work(self._words[index])
            self._words_held -= self._words[index]
            if isinstance(command, Kernel):
                chain.append((index, command))
                if command.ofm_storage is not Storage.CHAINED:
                    yield lambda: len(self._kernels) < OUTSTANDING_KERNELS
                    self._kernels.append(kernel_count)
                    self.start(self._chain(chain, kernel_count))
                    yield lambda before=kernel_count: self._last_jobs_begun >= before
                    kernel_count += 1
                    chain = []
            elif isinstance(command, Dma):
                yield lambda: len(self._transfers) < OUTSTANDING_TRANSFERS
                self._transfers.append(transfer_count)
                self.start(self._transfer(index, command, transfer_count))
                transfer_count += 1
            elif isinstance(command, DmaWait | KernelWait):
                running = self._transfers if isinstance(command, DmaWait) else self._kernels
                yield lambda running=running, allowed=command[0]: len(running) <= allowed
            self._issued += 1

    def _chain(self, chain: Sequence[tuple[int, Kernel]], number: int) -> Process:
        kernels = [kernel for _, kernel in chain]
        cost = single_cost(Workload.of(kernels, self._system), self._system, kernels[0].block)
        start = self.now + max(float(cost.lead), cost.stream_lead)
        yield lambda: self._bodies_done == number
        if self._last_body is not None:
            ended, previous = self._last_body
            start = max(start, ended + handover(previous, cost, kernels[0].block_dependency))
        yield Work(start - self.now)
        started = self.now
        last_job = 1 / float(cost.jobs)
        for share in (1 - last_job, last_job):
            yield Work(share * float(cost.body), (share * float(cost.bus_work[0]), share * float(cost.bus_work[1])))
            self._last_jobs_begun = number + 1
        self._bodies_done = number + 1
        self._last_body = (self.now, cost)
        yield Work(float(cost.tail))
        yield lambda: self._kernels[0] == number
        self._kernels.pop(0)
        self.events += [Event(index, started, self.now) for index, _ in chain]

    def _transfer(self, index: int, dma: Dma, number: int) -> Process:
        cost = transfer_cost(self._system, dma)
        started = self.now
        # The transfers share one buffer, so only their latencies overlap.
        yield lambda: self._transfers_read == number
        yield Work(cost.duration, cost.bus_work)
        self._transfers_read += 1
        yield Work(cost.latency)
        yield lambda: self._transfers[0] == number
        self._transfers.pop(0)
        self.events.append(Event(index, started, self.now))


def time_commands(commands: Sequence[Command], words: Sequence[int], system: System) -> Timeline:
    """`words` says how much of the stream each command takes. The kernels of a chain have the same start and end."""
    return _Machine(commands, words, system).run()
