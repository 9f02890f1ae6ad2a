"""The half of the seam that sees only plain data: what a family of chips tells the scheduler.

`passes.chip` is the half that sees IR.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from .boxes import Box
from .buses import Bus
from .computations import Addresses, Choice, Computation, Configuration, ConvolutionShape, Encoded, Job
from .feature_maps import Span
from .geometry import BRICK, Interval
from .systems import System

Command = tuple[object, ...]
"""A kernel or a transfer with every field decided. Only the chip's own code looks inside."""


class KernelModel(ABC):
    """One computation, as a chip does it."""

    memory_inputs: tuple[int, ...]
    """Which of the computation's `operands` it reads from memory, in the chip's order. Others are in the command."""
    replaceable_inputs: tuple[int, ...]
    """Those that its output may replace, element for element."""
    stream_layout: Hashable
    """Kernels that have the same can read one copy of their weights, given one configuration."""

    @abstractmethod
    def can_cut(self, axis: int) -> bool:
        """Whether a job may do a part of this axis of the result."""

    @abstractmethod
    def takes_bricks(self, input_index: int | None) -> bool:
        """Whether an input, or with None the output, may be stored in bricks."""

    @abstractmethod
    def fastest(self, job: Job, like: Configuration | None = None) -> Choice | None:
        """The best way to do a job, if there is one. With `like`, one that reads the same encoded weights."""

    @abstractmethod
    def fault_in(self, box: Box, configuration: Configuration) -> str | None:
        """Why the chip cannot be given this box and configuration, if it cannot."""

    def channel_granule(self, configuration: Configuration | None = None) -> int:
        """A slice of channels wastes nothing if it is a multiple of so many."""
        return BRICK

    @abstractmethod
    def channel_bytes(self, configuration: Configuration | None = None) -> float:
        """An estimate of the stream bytes for each output channel."""

    @abstractmethod
    def room_for(self, channels: int, configuration: Configuration | None = None) -> int:
        """Enough memory for the streams of so many channels, in all but rare cases."""

    @abstractmethod
    def reread_cycles(self, configuration: Configuration) -> float:
        """What each further slice of channels loses by reading the input again."""

    @abstractmethod
    def streams(self, channels: Interval, configuration: Configuration) -> Encoded:
        """The scale records and the weights of some channels."""

    @abstractmethod
    def table(self) -> Encoded | None:
        """What must be in the table memory."""

    @abstractmethod
    def commands(self, box: Box, configuration: Configuration, addresses: Addresses) -> Sequence[Command]:
        """One for each op of a chain. A lone op may take several."""


class TableMemory(NamedTuple):
    slots: int
    slot_bytes: int
    is_borrowed: bool
    """Whether a kernel without a table overwrites it."""


class Architecture(ABC):
    """An accelerator in its memory system. It may remember its answers, as every question is an immutable value."""

    buses: tuple[Bus, Bus]
    copy_rate: float
    """The 8-bit elements that a kernel copies in a cycle."""
    table_memory: TableMemory
    kernel_words: int
    """The words of a typical command."""
    slice_words: int
    """Those of another slice of the same kernel, with its transfer."""
    has_chains = False
    fetches_records = False
    """Whether scale records are worth a transfer of their own, where kernels share only their weights."""

    def __init__(self, system: System) -> None:
        self.system = system
        self.kernel_for = cache(self._new_kernel)

    @abstractmethod
    def _new_kernel(self, computation: Computation) -> KernelModel: ...

    @abstractmethod
    def transfer(self, source: Span, region: int | None, offset: int) -> Command:
        """A copy to a region, or with None to the table memory."""

    @abstractmethod
    def convolution_cycles(self, shape: ConvolutionShape) -> float:
        """A quick estimate, for choosing among the shapes that a convolution can be given."""

    def label(self, number: int) -> Command:
        """A place that a branch goes to. Only a chip that takes `npu.if` and `npu.while` is asked for these four."""
        raise NotImplementedError

    def copy(self, source: Span, target: Span) -> Sequence[Command]:
        """Of any number of bytes, between aligned places."""
        raise NotImplementedError

    def branch(self, label: int) -> Command:
        raise NotImplementedError

    def branch_if(self, flag: Span, spare: Span, label: int) -> Sequence[Command]:
        """A branch that is taken unless a byte is 0. It may copy that byte to `spare`, which may be the same."""
        raise NotImplementedError

    def can_chain(self, computation: Computation, follower: Computation) -> bool:
        """Whether a further op can take a computation's result without memory."""
        return False

    @abstractmethod
    def synchronised(self, commands: Sequence[Command]) -> Iterator[tuple[Sequence[Command], Command]]:
        """Each command with its dependency on the one before, after the waits that it needs."""

    @abstractmethod
    def words(self, stream: Sequence[Command]) -> list[int]:
        """How much of the stream each command takes."""

    @abstractmethod
    def stream_cycles(self, stream: Sequence[Command]) -> int:
        """The estimated time of commands that have their waits."""

    def stream_of(self, commands: Sequence[Command]) -> list[Command]:
        return [each for waits, command in self.synchronised(commands) for each in (*waits, command)]
