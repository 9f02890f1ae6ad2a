"""Plays processes as events that share two memory ports. Each family of accelerators brings its own processes."""

from collections.abc import Callable, Generator
from typing import NamedTuple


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


class Machine:
    def __init__(self) -> None:
        self.now = 0.0
        self.events: list[Event] = []
        self._ready: list[Process] = []

    def start(self, process: Process) -> None:
        self._ready.append(process)

    def run(self) -> Timeline:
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
                return Timeline(round(self.now), sorted(self.events))
            _share_ports(running)
            step = min(item.remaining / item.speed for item in running)
            self.now += step
            for item in running:
                item.remaining -= step * item.speed
            self._ready = [item.process for item in running if item.remaining < 1e-6]
            running = [item for item in running if item.remaining >= 1e-6]
