"""The ops of the ethosu dialect. Each command's record is in `hardware.commands`."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar, cast

from xdsl.dialects.builtin import IntegerAttr, IntegerType
from xdsl.ir import Attribute, Block, Region, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import MemoryReadEffect, MemoryWriteEffect, NoTerminator, Pure

from ...hardware.accelerators import ACCELERATORS, Accelerator
from ...hardware.payload import Framing
from ...hardware.u55.commands import Command, Dma, DmaWait, Kernel, KernelWait
from ...hardware.u55.stream_writer import StreamWriter
from ..compiled import PLAN
from ..constraints import constraint, mismatch
from ..effects import Allocates
from ..records import MANY, RecordAttr, RecordOp
from ..tensors import bytes_of, is_tensor
from ..tfl.model import holder_of
from . import rules

RecordT = TypeVar("RecordT", bound=tuple[Any, ...])
STREAM_WORDS = "words"
"""On a command from another compiler's stream: the words spent on it, where we would spend another number."""


@constraint("A command is inside an ethosu.program for a known accelerator.", blocking=True)
def inside_program(op: "CommandOp[Any]") -> str | None:
    parent = op.parent_op()
    if not isinstance(parent, ProgramOp) or not isinstance(parent.properties.get("parameters"), ProgramAttr):
        return "it is not"
    return known_accelerator.check(parent)


class CommandOp(RecordOp[RecordT]):
    RESULTS = (0, 0)
    traits = traits_def(MemoryReadEffect(), MemoryWriteEffect())

    @property
    def accelerator(self) -> Accelerator:
        return cast(ProgramOp, self.parent_op()).accelerator

    def describe(self) -> str:
        return f"command {self.parent.get_operation_index(self)} ({self.name})" if self.parent else self.name


class KernelAttr(RecordAttr[Kernel]):
    name = "ethosu.kernel"


class KernelOp(CommandOp[Kernel]):
    """Starts a computation, which runs beside later commands."""

    name = "ethosu.kernel"
    RECORD = KernelAttr
    CONSTRAINTS = (inside_program, *rules.KERNEL_RULES)


class DmaAttr(RecordAttr[Dma]):
    name = "ethosu.dma"


class DmaOp(CommandOp[Dma]):
    """Starts a transfer, which runs beside later commands."""

    name = "ethosu.dma"
    RECORD = DmaAttr
    CONSTRAINTS = (inside_program, *rules.DMA_RULES)


class DmaWaitAttr(RecordAttr[DmaWait]):
    name = "ethosu.dma_wait"


class DmaWaitOp(CommandOp[DmaWait]):
    """Waits for transfers to end."""

    name = "ethosu.dma_wait"
    RECORD = DmaWaitAttr
    CONSTRAINTS = (inside_program, *rules.WAIT_RULES)


class KernelWaitAttr(RecordAttr[KernelWait]):
    name = "ethosu.kernel_wait"


class KernelWaitOp(CommandOp[KernelWait]):
    """Waits for kernels to end."""

    name = "ethosu.kernel_wait"
    RECORD = KernelWaitAttr
    CONSTRAINTS = (inside_program, *rules.WAIT_RULES)


_COMMAND_OPS: dict[type, type[CommandOp[Any]]] = {
    Kernel: KernelOp,
    Dma: DmaOp,
    DmaWait: DmaWaitOp,
    KernelWait: KernelWaitOp,
}


def command_op(command: Command) -> CommandOp[Any]:
    return _COMMAND_OPS[type(command)].build(command)


class Constants(NamedTuple):
    data: bytes
    """The bytes of the region."""


class ConstantsAttr(RecordAttr[Constants]):
    name = "ethosu.constants"


@constraint("The constants' tensor has as many bytes as their data.")
def constants_size(op: "ConstantsOp") -> str | None:
    return mismatch("a byte count of", len(op.parameters.data), bytes_of(op.result) if is_tensor(op.result) else None)


class ConstantsOp(RecordOp[Constants]):
    """Weights, scale records, tables and constant tensors."""

    name = "ethosu.constants"
    RECORD = ConstantsAttr
    CONSTRAINTS = (constants_size,)
    traits = traits_def(Pure())


class ScratchOp(RecordOp[tuple[()]]):
    """Working memory, which keeps its contents from one program to the next."""

    name = "ethosu.scratch"
    traits = traits_def(Allocates())


class Program(NamedTuple):
    accelerator: str
    """The configuration that the stream is for, such as `ethos-u55-128`."""
    framing: Framing = Framing.COP1
    """The payload's format."""


class ProgramAttr(RecordAttr[Program]):
    name = "ethosu.program"


@constraint("The accelerator is an Ethos-U55 or Ethos-U65.", blocking=True)
def known_accelerator(op: "ProgramOp") -> str | None:
    return None if op.parameters.accelerator in ACCELERATORS else f"it is '{op.parameters.accelerator}'"


@constraint("A program takes and gives tensors, and its body is one block of commands.")
def program_body(op: "ProgramOp") -> str | None:
    if not all(map(is_tensor, (*op.operands, *op.results))):
        return "an operand or a result is no tensor"
    strangers = [
        inner.name for block in op.regions[0].blocks for inner in block.ops if not isinstance(inner, CommandOp)
    ]
    return f"it holds {strangers[0]}" if strangers else mismatch("a block count of", 1, len(op.regions[0].blocks))


class ProgramOp(RecordOp[Program]):
    """One command stream. Region n is value n of its operands followed by its results.

    The operands are the constants, the scratch memory, the fast scratch memory, and then the inputs. With
    separate I/O regions and other than one input and one output, two scratch tensors come before the inputs: the
    memory plan lays the inputs inside the first, and the outputs inside the second.
    """

    name = "ethosu.program"
    RECORD = ProgramAttr
    OPERANDS = (3, MANY)
    RESULTS = (0, MANY)
    REGIONS = 1
    CONSTRAINTS = (known_accelerator, program_body)
    traits = traits_def(NoTerminator(), MemoryReadEffect(), MemoryWriteEffect())

    @staticmethod
    def of(
        accelerator: Accelerator,
        commands: Sequence[CommandOp[Any]],
        operands: Sequence[SSAValue],
        result_types: Sequence[Attribute],
        framing: Framing = Framing.COP1,
    ) -> "ProgramOp":
        program = ProgramOp.build(Program(accelerator.name, framing), operands, result_types)
        program.add_region(Region(Block(commands)))
        return program

    @property
    def accelerator(self) -> Accelerator:
        return ACCELERATORS[self.parameters.accelerator]

    @property
    def commands(self) -> list[CommandOp[Any]]:
        return cast("list[CommandOp[Any]]", list(self.regions[0].block.ops))

    @property
    def inputs(self) -> Sequence[SSAValue]:
        return self.operands[3:]

    @property
    def constants_data(self) -> bytes:
        holder = self.operands[0].owner
        return holder.parameters.data if isinstance(holder, ConstantsOp) else b""

    @property
    def fast_scratch(self) -> SSAValue | None:
        """The fast scratch memory, if it is not simply the scratch memory."""
        return None if self.operands[2] is self.operands[1] else self.operands[2]

    def stream_words(self) -> list[int]:
        """How many words of the stream each command takes."""
        writer = StreamWriter()
        counts: list[int] = []
        for command in self.commands:
            ours, theirs = len(writer.words(command.parameters)), command.attributes.get(STREAM_WORDS)
            counts.append(
                cast("IntegerAttr[IntegerType]", theirs).value.data if isinstance(theirs, IntegerAttr) else ours
            )
        return counts


class Plan(NamedTuple):
    offsets: tuple[int | None, ...]
    """For each result of an op or argument of a function, its place in the arena."""


class PlanAttr(RecordAttr[Plan]):
    name = PLAN


def arena_offset(value: SSAValue) -> int | None:
    holder, index = holder_of(value)
    plan = holder.attributes.get(PlanAttr.name)
    return plan.data.offsets[index] if isinstance(plan, PlanAttr) and index < len(plan.data.offsets) else None


def set_arena_offsets(values: Sequence[SSAValue], offsets: Sequence[int | None]) -> None:
    """Plan all results of one op, or all arguments of one function."""
    if any(offset is not None for offset in offsets):
        holder_of(values[0])[0].attributes[PlanAttr.name] = PlanAttr(Plan(tuple(offsets)))
