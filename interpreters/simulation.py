"""What the simulators of all chips have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from xdsl.ir import Operation

from ..dialects.constraints import place_of
from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError
from ..hardware.feature_maps import FeatureMap, Span
from .checker.addresses import MAX_ELEMENTS
from .findings import Fault, Findings
from .memory import Memory

INDEX_OUTSIDE = "an index outside 0..IDX_MAX"
DIVISION_BY_ZERO = "a division by zero"


def report_faults(faults: Iterable[tuple[Operation, Fault]], findings: Findings) -> None:
    reported: set[str] = set()
    for op, fault in faults:
        # Finding a command's place takes time in proportion to the stream.
        if fault.is_certain or fault.check not in reported:
            reported.add(fault.check)
            findings.report(place_of(op), fault)


def first_places(settings: Iterable[tuple[Operation, str]]) -> dict[str, str]:
    places: dict[str, str] = {}
    for op, setting in settings:
        if setting not in places:
            places[setting] = place_of(op)
    return places


def check_size(what: str, shape: Sequence[int]) -> None:
    if math.prod(shape) > MAX_ELEMENTS:
        raise NpuError(f"{what} is beyond the simulator's limit of {MAX_ELEMENTS} elements: it is {tuple(shape)}")


def overflows(values: Array, bits: int) -> bool:
    return bool(values.max() >= 1 << bits - 1 or values.min() < -(1 << bits - 1))


class Simulation(ABC):
    """Runs one program, which must have passed its verifiers. `notes` gathers what is unproven in it."""

    def __init__(self, findings: Findings | None) -> None:
        self.findings = findings or Findings()
        self.notes: dict[str, str] = {}
        self._regions: Sequence[Memory] = ()
        self._met: list[str] = []
        """What the command that is running has met that is unproven."""

    @abstractmethod
    def run(self, regions: Sequence[Memory]) -> None: ...

    def _note_met(self, op: Operation) -> None:
        while self._met:
            if (setting := self._met.pop()) not in self.notes:
                self.notes[setting] = place_of(op)

    def _region(self, number: int) -> Memory:
        if number >= len(self._regions):
            raise NpuError(f"OutsideRegion: region {number} is used, and the program has {len(self._regions)}")
        return self._regions[number]

    def _stream(self, span: Span, what: str) -> bytes:
        return self._region(span.region).read(span.base, span.length, what)

    def _input(self, feature_map: FeatureMap, what: str) -> Array:
        return self._region(feature_map.region).read_map(feature_map, what) - feature_map.zero_point

    def _note_overflow(self, values: Array, bits: int, what: str) -> None:
        if overflows(values, bits):
            self._met.append(what)
