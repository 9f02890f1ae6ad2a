"""Kernels, transfers and waits with every field decided: what a command stream means."""

from typing import NamedTuple

from ..feature_maps import FeatureMap, Span
from ..geometry import POINT, Shape, Window
from ..operations import Curve, Element, Function, OperandScales, Rounding, Scale
from ..records import equal_only_to_its_kind

SHRAM_REGION = -1
"""Stands for the accelerator's own memory, where a region is expected."""


class Scalar(NamedTuple):
    value: int
    """The stored value."""
    element: Element
    """Its type."""
    zero_point: int = 0
    """What is subtracted from it."""


class Activation(NamedTuple):
    min: int
    """The lowest result, before any table."""
    max: int
    """The highest result, before any table."""
    curve: Curve | None = None
    """A built-in function of the scaled value."""
    table_slot: int | None = None
    """Where in SHRAM the table starts, if there is one."""
    clip: Element | None = None
    """A range to clip to in place of the output type's."""


@equal_only_to_its_kind
class Shram(NamedTuple):
    """Bank numbers."""

    ifm_end: int
    """Where the input buffers end."""
    accumulator_start: int
    """Where the accumulators start."""
    ifm2_start: int | None = None
    """Where the second input's buffers start."""


class Kernel(NamedTuple):
    function: Function
    """What it computes."""
    ifm: FeatureMap
    """The input feature map."""
    ofm: FeatureMap
    """The output feature map."""
    activation: Activation
    """What follows the scale."""
    block: Shape
    """The height, width and depth of the outputs that are computed at a time."""
    shram: Shram
    """How the accelerator's own memory is divided."""
    ifm2: FeatureMap | None = None
    """The second input of an elementwise function."""
    scalar: Scalar | None = None
    """A second input that is one value, in place of `ifm2`."""
    swap_operands: bool = False
    """Whether the second input is the left operand."""
    operand_scales: OperandScales | None = None
    """For ADD and SUB, what brings the operands to one scale."""
    window: Window = POINT
    """The inputs that each output reads."""
    part_kernel: bool = False
    """Whether the weights are in the order that suits a shallow input."""
    weights: tuple[Span, ...] = ()
    """One stream for each core."""
    scale_records: tuple[Span, ...] = ()
    """Each channel's bias and scale, with one stream for each core."""
    scale: Scale | None = None
    """One scale for all channels, in place of `scale_records`."""
    rounding: Rounding = Rounding.DOUBLE
    """How the scale rounds."""
    accumulator_bits: int = 32
    """The width of the sums."""
    block_dependency: int = 0
    """How many blocks of the kernel before may be unfinished when it starts."""

    @property
    def inputs(self) -> tuple[FeatureMap, ...]:
        return (self.ifm,) if self.ifm2 is None else (self.ifm, self.ifm2)

    @property
    def table_bytes(self) -> int:
        if self.activation.table_slot is None:
            return 0
        return {1: 256, 2: 2048, 4: 1024}[self.ofm.element.size]


class Dma(NamedTuple):
    source: Span
    """The bytes to copy."""
    destination: int
    """The offset that they go to."""
    region: int | None = None
    """The destination's region. None is SHRAM."""


@equal_only_to_its_kind
class DmaWait(NamedTuple):
    transfers: int = 0
    """How many may remain running."""


@equal_only_to_its_kind
class KernelWait(NamedTuple):
    kernels: int = 0
    """How many may remain running."""


Command = Kernel | Dma | DmaWait | KernelWait
