"""What the scheduler and a chip say to each other: a computation, a job that does a box of it, and how that is done."""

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
    zero_point: int = 0
    is_constant: bool = False
    scalar: int | None = None
    """The value of a constant that has one element."""


class Computation(NamedTuple):
    """One legal `npu` op as plain data. It says nothing of where its operands are."""

    function: Function
    inputs: tuple[Operand, ...]
    output: Operand
    window: Window = POINT
    stage: Output = PLAIN
    weights: Packed | None = None
    divides: bool = False
    """An average pool only sums, unless this is set."""
    operand_scales: OperandScales | None = None

    @property
    def has_streams(self) -> bool:
        """Whether it needs weights, or a scale record for each channel."""
        return self.weights is not None or self.stage.channels is not None


class Place(NamedTuple):
    """What the time to reach an operand depends on."""

    port: int
    in_bricks: bool
    column_bytes: int
    """The distance between the columns of a dense operand."""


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


class Encoded(NamedTuple):
    """Constants in the chip's own format. Their bytes follow each other in the order of the fields."""

    records: tuple[bytes, ...] = ()
    """The streams of each channel's bias and scale."""
    weights: tuple[bytes, ...] = ()
    """The streams of weights."""
    tables: tuple[bytes, ...] = ()
    """A lookup table, if there is one."""

    @property
    def parts(self) -> tuple[bytes, ...]:
        return self.records + self.weights + self.tables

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
