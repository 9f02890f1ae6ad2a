"""What commands read and write, for finding the waits between them."""

from itertools import product
from typing import NamedTuple

from .footprints import Footprint


class Accesses(NamedTuple):
    reads: list[Footprint]
    writes: list[Footprint]

    def conflicts_with(self, other: "Accesses") -> bool:
        pairs = (*product(self.writes, other.reads + other.writes), *product(self.reads, other.writes))
        return any(first.overlaps(second) for first, second in pairs)


def newest_conflict(running: list[Accesses], accesses: Accesses) -> int | None:
    """How many of the running commands were started after the last that conflicts."""
    return next((age for age, other in enumerate(reversed(running)) if other.conflicts_with(accesses)), None)


def newest(running: list[Accesses], count: int) -> list[Accesses]:
    return running[-count:] if count else []
