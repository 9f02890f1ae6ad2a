"""What the commands of every family share: they stand in a program, which names their accelerator."""

from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple, TypeVar, cast

from xdsl.irdl import traits_def
from xdsl.traits import MemoryReadEffect, MemoryWriteEffect

from ...hardware.accelerators import ACCELERATORS
from ...hardware.payload import Framing
from ..constraints import constraint
from ..records import RecordAttr, RecordOp

RecordT = TypeVar("RecordT", bound=tuple[Any, ...])


class Program(NamedTuple):
    accelerator: str
    """The configuration that the stream is for, such as `ethos-u55-128`."""
    framing: Framing = Framing.COP1
    """The payload's format."""
    separate_state: bool = False
    """Whether its variables lie in region 5."""


class ProgramAttr(RecordAttr[Program]):
    name = "ethosu.program"


class CommandOp(RecordOp[RecordT]):
    RESULTS = (0, 0)
    FAMILY: ClassVar[str]
    """Of the accelerators that have this command."""
    traits = traits_def(MemoryReadEffect(), MemoryWriteEffect())

    @property
    def accelerator_name(self) -> str:
        return cast("RecordOp[Program]", self.parent_op()).parameters.accelerator

    @property
    def regions_used(self) -> Iterable[int | None]:
        """The regions of memory that it reads or writes. Any other value stands for the NPU's own memory."""
        return ()

    @property
    def label(self) -> int | None:
        """The number by which branches go to it."""
        return None

    @property
    def target(self) -> int | None:
        """The label at which the stream may continue after it."""
        return None

    def describe(self) -> str:
        return f"command {self.parent.get_operation_index(self)} ({self.name})" if self.parent else self.name


@constraint("A command is inside an ethosu.program for a known accelerator of its family.", blocking=True)
def inside_program(op: CommandOp[Any]) -> str | None:
    parent = op.parent_op()
    if parent is None or not isinstance(parent.properties.get("parameters"), ProgramAttr):
        return "it is not"
    accelerator = ACCELERATORS.get(op.accelerator_name)
    return None if accelerator and accelerator.family == op.FAMILY else f"it is '{op.accelerator_name}'"
