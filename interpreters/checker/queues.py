"""The kernels and transfers that may be running, and which of them a new command races with."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..findings import Fault
from .addresses import ByteSet

_KERNEL_QUEUE = 2
_MAX_UNAWAITED = 64
"""Following more transfers than this would take quadratic time."""


def any_meet(first: Iterable[ByteSet], second: list[ByteSet]) -> bool:
    return any(one.meets(other) for one in first for other in second)


class Traffic(NamedTuple):
    reads: list[ByteSet]
    writes: list[ByteSet]

    def races_with(self, other: "Traffic") -> bool:
        return any_meet(self.writes, other.reads + other.writes) or any_meet(self.reads, other.writes)


def _age_of_race(running: deque[Traffic], traffic: Traffic) -> int | None:
    """How many commands were started after the newest one that races with `traffic`."""
    return next((age for age, other in enumerate(reversed(running)) if other.races_with(traffic)), None)


def _missing_wait(kind: str, wait: str, age: int) -> Fault:
    return Fault("MissingWait", f"it conflicts with a {kind} that may be running, and needs {wait} {age} before it")


def finish(running: deque[Traffic], remaining: int) -> None:
    while len(running) > remaining:
        running.popleft()


class Queues:
    """Only a wait ends a transfer; a third kernel also ends the first."""

    def __init__(self, transfer_queue: int) -> None:
        self._transfer_queue = transfer_queue
        self.transfers = deque[Traffic]()
        self.kernels = deque[Traffic](maxlen=_KERNEL_QUEUE)

    def kernel_races(self, traffic: Traffic) -> Iterator[Fault]:
        if (age := _age_of_race(self.kernels, traffic)) is not None:
            yield _missing_wait("kernel", "KERNEL_WAIT", age)

    def transfer_races(self, traffic: Traffic) -> Iterator[Fault]:
        age = _age_of_race(self.transfers, traffic)
        if age is None:
            return
        if age < self._transfer_queue:
            yield _missing_wait("transfer", "DMA_WAIT", age)
        else:
            sentence = "it conflicts with a transfer that no DMA_WAIT covers, as if a later DMA_START had finished it"
            yield Fault("UncoveredTransfer", sentence, is_certain=False)

    def start_transfer(self, traffic: Traffic) -> Iterator[Fault]:
        yield from self.kernel_races(traffic)
        yield from self.transfer_races(traffic)
        self.transfers.append(traffic)
        if len(self.transfers) > _MAX_UNAWAITED:
            finish(self.transfers, self._transfer_queue)
            sentence = f"over {_MAX_UNAWAITED} transfers start with no DMA_WAIT"
            yield Fault("UncoveredTransfer", sentence, is_certain=False)
