"""The half of the seam that sees IR: what a family of chips tells the passes. `hardware.architecture` is the other."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ..dialects.constraints import Constraint
from ..hardware.geometry import MAX_CONVOLUTION_ROWS
from ..hardware.systems import System

if TYPE_CHECKING:
    from .decompose.multipliers import Multiplier
    from .legalize.strides import StrideRules
    from .rewriting import Pattern


class Tuning(NamedTuple):
    """The options of `npu-fill-lanes`, which describes them."""

    reshape_shallow: bool
    swap_axes: bool
    plain_factors: bool
    skip_padding: bool = True
    depthwise_rectifiers: bool = True


class WindowLimits(NamedTuple):
    convolution_rows: int = MAX_CONVOLUTION_ROWS
    """How far down a convolution's window may reach."""
    keeps_sums: bool = False
    """Whether several kernels can add to one result, and so take a window of any stride in phases."""


class Chip(ABC):
    """A method imports what it needs when it is called, so that a pass pays only for its own part."""

    emission: tuple[str, ...]
    """The passes that make commands of the tile dialect."""
    window_limits = WindowLimits()

    @abstractmethod
    def operator_rules(self, kind: type[Operation]) -> Sequence[Constraint[Any]]:
        """What a supported `tfl` operator must also meet here: a form that suits the chip, and to beat the CPU."""

    @abstractmethod
    def has_kernel_for(self, op: Operation) -> bool:
        """Whether the chip computes this kind of `npu` op itself. If not, `npu-decompose` builds it from others."""

    @abstractmethod
    def integer_patterns(self, module: ModuleOp) -> Sequence["Pattern[Any]"]:
        """The chip's own forms of `npu.integer` and `npu.reduce`. `npu-decompose` makes composites of the rest."""

    def multiplier(self, system: System) -> "Multiplier | None":
        """Its own way to decompose a product, if it has one."""
        return None

    @abstractmethod
    def legalising_patterns(self) -> Sequence["Pattern[Any]"]:
        """What `npu-legalize` does for this chip, between the windows and the shapes that every chip needs cut."""

    @abstractmethod
    def kernel_rules(self, op: Operation, system: System) -> Sequence[Constraint[Any]]:
        """What an op for which there is a kernel must meet, once it is legalised."""

    @abstractmethod
    def stride_rules(self) -> "StrideRules": ...

    @abstractmethod
    def tuning_rounds(self, module: ModuleOp, options: Tuning) -> Sequence[Sequence["Pattern[Any]"]]:
        """What `npu-fill-lanes` does for this chip: lists of patterns, one after the other."""

    def tuning_threshold(self, module: ModuleOp) -> int:
        """The SRAM limit from which those rounds choose otherwise, or 0 if no limit matters to them."""
        return 0

    @abstractmethod
    def compiled_for(self, module: ModuleOp) -> str | None:
        """The accelerator whose commands the module holds, if it holds any."""

    @abstractmethod
    def container_bytes(self, module: ModuleOp) -> int:
        """What the file of a module in the tile dialect will take, beside its commands and constants."""
