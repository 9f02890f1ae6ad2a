"""What the scheduler and a chip say to each other: a computation, a job that does a box of it, and how that is done."""

from enum import StrEnum
from typing import NamedTuple

from .boxes import Box
from .feature_maps import FeatureMap, Span
from .geometry import POINT, Shape, Window
from .operations import Element, Function, OperandScales
from .output import PLAIN, Output
from .packed import Packed


class Operand(NamedTuple):
    shape: Shape
    element: Element
    strides: tuple[int, int, int] | None
    """In elements, if it were dense. None for a value that one op of a chain passes to the next."""
    zero_point: int = 0
    is_constant: bool = False
    scalar: int | None = None
    """The value of a constant that has one element."""


class Resizing(NamedTuple):
    is_bilinear: bool
    rows: tuple[int, int, int]
    """A unit, a step and an offset: output o lies at `(o * step + offset) / unit` in the input."""
    columns: tuple[int, int, int]
    divides: bool = False
    """Whether a bilinear sum is divided by its weights' total, with ties away from zero."""


class RowMove(StrEnum):
    GATHER = "gather"
    SCATTER = "scatter"


class Computation(NamedTuple):
    """One legal `npu` op as plain data. It says nothing of where its operands are."""

    function: Function
    inputs: tuple[Operand, ...]
    output: Operand
    window: Window = POINT
    stage: Output = PLAIN
    weights: Packed | None = None
    """A convolution that has none takes them from its second input."""
    divides: bool = False
    """An average pool only sums, unless this is set."""
    operand_scales: OperandScales | None = None
    resizing: Resizing | None = None
    """With this, a copy samples its input."""
    finds_position: bool = False
    """With this, a maximum gives its column."""
    row_move: RowMove | None = None
    """With this, a copy moves the rows that its second input names."""
    is_coded: bool = False
    """With this, a convolution's second input holds a weight stream in each of its columns."""
    followers: tuple["Computation", ...] = ()
    """The rest of a chain: pointwise ops that each take the result of the one before."""

    @property
    def chain(self) -> tuple["Computation", ...]:
        return self, *self.followers

    @property
    def operands(self) -> list[Operand]:
        """All inputs of the chain that come from outside it, in order."""
        return [operand for each in self.chain for operand in each.inputs if operand.strides is not None]

    @property
    def result(self) -> Operand:
        return self.followers[-1].output if self.followers else self.output

    def reading_chain_at(self, index: int) -> "Computation":
        inputs = list(self.inputs)
        inputs[index] = inputs[index]._replace(strides=None)
        return self._replace(inputs=tuple(inputs))

    @property
    def has_streams(self) -> bool:
        """Whether it needs weights, or a scale record for each channel."""
        return self.weights is not None or self.is_coded or self.stage.channels is not None


class ConvolutionShape(NamedTuple):
    source: Shape
    window: Window
    result: Shape
    element_bytes: int
    """Of the source."""


class Place(NamedTuple):
    """What the time to reach an operand depends on."""

    region: int
    in_bricks: bool


class Job(NamedTuple):
    """A box of a computation, with its operands in their places."""

    box: Box
    inputs: tuple[Place, ...]
    output: Place
    staged: bool
    """Whether its streams have been fetched to SRAM."""


class Configuration(NamedTuple):
    """How the chip goes through a job. Only the chip's own code looks inside."""

    block: Shape
    """The height, width and depth of the outputs that are computed at a time."""
    modes: tuple[str, ...] = ()
    """The chip's other choices, by its own names."""


class Choice(NamedTuple):
    configuration: Configuration
    cycles: float
    constant_cycles: float
    """How much of that time the constants' port is occupied."""
    hidden_cycles: float = 0
    """How much of it passes beside the kernel before, if that is another slice of the same computation."""


class Encoded(NamedTuple):
    """Constants in the chip's own format. Their bytes follow each other in the order of the fields."""

    records: tuple[bytes, ...] = ()
    """The streams of each channel's bias and scale."""
    weights: tuple[bytes, ...] = ()
    """The streams of weights."""
    tables: tuple[bytes, ...] = ()
    """A lookup table, if there is one."""
    operands: tuple[bytes, ...] = ()
    """Constant operands, each padded to 16 bytes. A step reads an operand from the part that equals it."""

    @property
    def parts(self) -> tuple[bytes, ...]:
        return self.records + self.weights + self.tables + self.operands

    @property
    def size(self) -> int:
        return sum(map(len, self.parts))


class Addresses(NamedTuple):
    """Where a job finds everything."""

    inputs: tuple[FeatureMap, ...]
    """One for each of the kernel's `memory_inputs`."""
    output: FeatureMap
    records: tuple[Span, ...] = ()
    weights: tuple[Span, ...] = ()
    table: int | None = None
    """The offset in the table memory."""
