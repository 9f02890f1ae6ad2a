"""The half of the seam that sees IR: what a family of chips tells the passes. `hardware.architecture` is the other."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from xdsl.ir import Operation

from ..dialects.constraints import Constraint


class Chip(ABC):
    """A method imports what it needs when it is called, so that a pass pays only for its own part."""

    @abstractmethod
    def speed_rules(self, op: Operation) -> Sequence[Constraint[Operation]]:
        """What a `tfl` operator must meet to be faster here than on the CPU."""

    @abstractmethod
    def has_kernel_for(self, op: Operation) -> bool:
        """Whether the chip computes this kind of `npu` op itself. If not, `npu-decompose` builds it from others."""
