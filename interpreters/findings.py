"""What the simulator's checks find, and whether that stops a run."""

from typing import NamedTuple

from ..hardware.errors import NpuError


class Fault(NamedTuple):
    check: str
    sentence: str
    is_certain: bool = True
    """False if models that break the rule are known to run, or break it only in some runtimes."""

    def __str__(self) -> str:
        return f"{self.check}: {self.sentence}"


class Findings:
    """With `strict`, every fault is an error. Otherwise one that is not certain is a note, once for each check."""

    def __init__(self, strict: bool = False) -> None:
        self.is_strict = strict
        self._notes: dict[str, str] = {}

    @property
    def notes(self) -> list[str]:
        return list(self._notes.values())

    def report(self, place: str, fault: Fault) -> None:
        if fault.is_certain or self.is_strict:
            raise NpuError(f"{place}: {fault}")
        self._notes.setdefault(fault.check, f"{place}: {fault}")
