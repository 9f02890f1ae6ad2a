"""The ops of the ethosu dialect. Each command's record is in `hardware.u55.commands`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, cast

from xdsl.dialects.builtin import IntegerAttr, IntegerType
from xdsl.ir import Attribute, Block, Region, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import MemoryReadEffect, MemoryWriteEffect, NoTerminator, Pure

from ...hardware.accelerators import ACCELERATORS, Accelerator
from ...hardware.payload import Framing
from ...hardware.streams import Command, word_counts
from ...hardware.u55 import accelerators as u55
from ...hardware.u55.commands import Dma, DmaWait, Kernel, KernelWait
from ..compiled import PLAN
from ..constraints import constraint, mismatch
from ..effects import Allocates
from ..records import MANY, RecordAttr, RecordOp
from ..tensors import bytes_of, is_tensor
from ..tfl.model import holder_of
from . import rules
from .command import CommandOp as CommandOp
from .command import Program as Program
from .command import ProgramAttr as ProgramAttr
from .command import RecordT, inside_program

STREAM_WORDS = "words"
"""On a command from another compiler's stream: the words spent on it, where we would spend another number."""


class U55CommandOp(CommandOp[RecordT]):
    FAMILY = "u55"

    @property
    def accelerator(self) -> u55.Accelerator:
        return u55.ACCELERATORS[self.accelerator_name]


class KernelAttr(RecordAttr[Kernel]):
    name = "ethosu.kernel"


class KernelOp(U55CommandOp[Kernel]):
    """Starts a computation, which runs beside later commands."""

    name = "ethosu.kernel"
    RECORD = KernelAttr
    CONSTRAINTS = (inside_program, *rules.KERNEL_RULES)

    @property
    def regions_used(self) -> Iterable[int]:
        kernel = self.parameters
        return [place.region for place in (*kernel.inputs, kernel.ofm, *kernel.weights, *kernel.scale_records)]


class DmaAttr(RecordAttr[Dma]):
    name = "ethosu.dma"


class DmaOp(U55CommandOp[Dma]):
    """Starts a transfer, which runs beside later commands."""

    name = "ethosu.dma"
    RECORD = DmaAttr
    CONSTRAINTS = (inside_program, *rules.DMA_RULES)

    @property
    def regions_used(self) -> Iterable[int | None]:
        return self.parameters.source.region, self.parameters.region


class DmaWaitAttr(RecordAttr[DmaWait]):
    name = "ethosu.dma_wait"


class DmaWaitOp(U55CommandOp[DmaWait]):
    """Waits for transfers to end."""

    name = "ethosu.dma_wait"
    RECORD = DmaWaitAttr
    CONSTRAINTS = (inside_program, *rules.WAIT_RULES)


class KernelWaitAttr(RecordAttr[KernelWait]):
    name = "ethosu.kernel_wait"


class KernelWaitOp(U55CommandOp[KernelWait]):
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
    """The op for a command of either family."""
    if type(command) in _COMMAND_OPS:
        return _COMMAND_OPS[type(command)].build(command)
    from ..ethosu85.ops import COMMAND_OPS

    return COMMAND_OPS[type(command)].build(command)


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


@constraint("The accelerator is an Ethos-U55, Ethos-U65 or Ethos-U85.", blocking=True)
def known_accelerator(op: "ProgramOp") -> str | None:
    return None if op.parameters.accelerator in ACCELERATORS else f"it is '{op.parameters.accelerator}'"


@constraint("A program takes and gives tensors, and its body is one block of commands.", blocking=True)
def program_body(op: "ProgramOp") -> str | None:
    if not all(map(is_tensor, (*op.operands, *op.results))):
        return "an operand or a result is no tensor"
    strangers = [
        inner.name for block in op.regions[0].blocks for inner in block.ops if not isinstance(inner, CommandOp)
    ]
    return f"it holds {strangers[0]}" if strangers else mismatch("a block count of", 1, len(op.regions[0].blocks))


@constraint("Each branch goes to a label of its program, and no two labels have one number.")
def branch_target(op: "ProgramOp") -> str | None:
    commands = op.commands
    labels = Counter(command.label for command in commands if command.label is not None)
    targets = (command.target for command in commands if command.target is not None)
    faulty = next((number for number in (*labels, *targets) if labels[number] != 1), None)
    return None if faulty is None else f"{labels[faulty]} labels have the number {faulty}"


class ProgramOp(RecordOp[Program]):
    """One command stream. Region n is value n of its operands followed by its results.

    The operands are the constants, the scratch memory, the fast scratch memory, and then the inputs. With
    separate I/O regions and other than one input and one output, two scratch tensors come before the inputs: the
    memory plan lays the inputs inside the first, and the outputs inside the second. With separate state those two
    are always there, if only as the scratch memory again, and a third holds the variables.
    """

    name = "ethosu.program"
    RECORD = ProgramAttr
    OPERANDS = (3, MANY)
    RESULTS = (0, MANY)
    REGIONS = 1
    CONSTRAINTS = (known_accelerator, program_body, branch_target)
    traits = traits_def(NoTerminator(), MemoryReadEffect(), MemoryWriteEffect())

    @staticmethod
    def of(
        accelerator: Accelerator,
        commands: Sequence[CommandOp[Any]],
        operands: Sequence[SSAValue],
        result_types: Sequence[Attribute],
        framing: Framing = Framing.COP1,
        separate_state: bool = False,
    ) -> "ProgramOp":
        program = ProgramOp.build(Program(accelerator.name, framing, separate_state), operands, result_types)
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
        commands = self.commands
        counts = word_counts((command.parameters for command in commands), self.accelerator)
        for index, command in enumerate(commands):
            if isinstance(theirs := command.attributes.get(STREAM_WORDS), IntegerAttr):
                counts[index] = cast("IntegerAttr[IntegerType]", theirs).value.data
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
