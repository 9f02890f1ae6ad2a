"""Kernels, transfers, waits and branches with every field decided: what an Ethos-U85 command stream means."""

from enum import StrEnum
from typing import NamedTuple

from ..feature_maps import FeatureMap, Span
from ..geometry import POINT, Shape, Window
from ..operations import Element
from ..records import equal_only_to_its_kind

TABLE_REGION = -1
"""Stands for the table memory, where a region is expected."""


class Unit(StrEnum):
    """Which command starts an operation."""

    CONV = "conv"
    DEPTHWISE = "depthwise"
    POOL = "pool"
    ELEMENTWISE = "elementwise"
    RESIZE = "resize"


_POOLS = ("max_pool", "min_pool", "average_pool", "sum_pool", "reduce_sum", "none", "argmax_x", "argmax_y")
_UNITS = {
    **dict.fromkeys(("conv", "matmul"), Unit.CONV),
    "depthwise": Unit.DEPTHWISE,
    **dict.fromkeys(_POOLS, Unit.POOL),
    **dict.fromkeys(("bilinear", "replicate", "nearest"), Unit.RESIZE),
}


class Operation(StrEnum):
    CONV = "conv"
    MATMUL = "matmul"
    DEPTHWISE = "depthwise"
    MAX_POOL = "max_pool"
    MIN_POOL = "min_pool"
    AVERAGE_POOL = "average_pool"
    SUM_POOL = "sum_pool"
    REDUCE_SUM = "reduce_sum"
    NONE = "none"
    ARGMAX_X = "argmax_x"
    ARGMAX_Y = "argmax_y"
    BILINEAR = "bilinear"
    REPLICATE = "replicate"
    NEAREST = "nearest"
    MUL = "mul"
    ADD = "add"
    SUB = "sub"
    MIN = "min"
    MAX = "max"
    LEAKY_RELU = "leaky_relu"
    ABS = "abs"
    CLZ = "clz"
    SHR = "shr"
    SHL = "shl"
    LSR = "lsr"
    DIV = "div"
    EQ = "eq"
    NE = "ne"
    GE = "ge"
    GT = "gt"
    AND = "and"
    OR = "or"
    XOR = "xor"
    NOT = "not"
    AND_NOT = "and_not"

    def __init__(self, spelling: str) -> None:
        self.unit = _UNITS.get(spelling, Unit.ELEMENTWISE)
        self.is_elementwise = self.unit is Unit.ELEMENTWISE
        self.is_binary = self.is_elementwise and spelling not in ("leaky_relu", "abs", "clz", "not")
        self.has_weights = spelling in ("conv", "depthwise")
        self.mixes_channels = spelling in ("conv", "matmul", "reduce_sum")


class Rounding(StrEnum):
    """In the order of their codes."""

    DOUBLE = "double"
    NATURAL = "natural"
    DOUBLE_UPWARD = "double_upward"
    SYMMETRIC = "symmetric"
    TRUNCATE = "truncate"
    FLOOR = "floor"


class Scaling(NamedTuple):
    multiplier: int = 1
    """What a value is multiplied by."""
    shift: int = 0
    """How many bits the product is shifted right."""
    rounding: Rounding = Rounding.DOUBLE
    """How that shift rounds."""
    lead: int = 0
    """Double rounding acts as if the value had first been shifted left by so much."""


UNSCALED = Scaling()


class Storage(StrEnum):
    MEMORY = "memory"
    CHAINED = "chained"
    NONE = "none"


class Transposition(StrEnum):
    """The stored order of the result's axes."""

    HWC = "hwc"
    WHC = "whc"
    HCW = "hcw"
    WCH = "wch"
    CHW = "chw"
    CWH = "cwh"

    def __init__(self, spelling: str) -> None:
        self.axes = tuple(map("hwc".index, spelling))
        """For each stored axis, the result's."""


class Reversal(StrEnum):
    """The axis of the result that is flipped."""

    NONE = "none"
    H = "h"
    W = "w"
    C = "c"


class Table(StrEnum):
    U8 = "ui8"
    I8 = "i8"
    I8_TO_I16 = "i8_to_i16"
    I8_TO_I32 = "i8_to_i32"
    I16 = "i16"
    I16_TO_I32 = "i16_to_i32"
    TANH = "tanh"
    SIGMOID = "sigmoid"

    def __init__(self, spelling: str) -> None:
        self.size = {"ui8": 256, "i8": 256, "i8_to_i16": 512, "i8_to_i32": 1024}.get(spelling, 2048)
        """In bytes."""
        self.is_curve = spelling in ("tanh", "sigmoid")
        types = ["i16"] if self.is_curve else spelling.split("_to_")
        self.input = Element(types[0])
        """A curve takes wider values too."""
        self.output = Element(types[-1])


class Activation(NamedTuple):
    clamp: tuple[int, int] | None = None
    """The lowest and the highest result, before any table. With none, a narrow result wraps."""
    table: Table | None = None
    """The kind of table that follows."""
    table_number: int = 0
    """Where it is in the table memory, counted in tables of its own size."""


class Start(StrEnum):
    ZERO = "zero"
    KEEP = "keep"
    IFM2 = "ifm2"


class Accumulators(NamedTuple):
    bits: int = 32
    """The width of the sums: 32 or 48."""
    start: Start = Start.ZERO
    """What they hold at first: 0, what the kernel before left, or IFM2."""
    has_output: bool = True
    """If not, they are left for the next kernel."""


class WeightFormat(NamedTuple):
    part_kernel: bool = False
    """Whether the weights are in the order that suits a shallow input."""
    sparse: bool = False
    """Whether at most two of each four weights are other than 0, which doubles the multipliers' rate."""
    fast: bool = False
    """Whether they are in the fast decoder's fixed-width format, as one stream."""


FRESH = Accumulators()
STANDARD = WeightFormat()
NO_ACTIVATION = Activation()


class ResizeAxis(NamedTuple):
    """Output position o reads the input at `(o * step + offset) / unit`."""

    unit: int
    """The numerator of the scale."""
    step: int
    """Its denominator."""
    offset: int = 0
    """Where output 0 is, in parts of which `unit` make one input position."""


class Kernel(NamedTuple):
    operation: Operation
    """What it computes."""
    shape: Shape
    """The height, width and depth of the result, before any transposition."""
    ifm: FeatureMap
    """The first input. An axis of 1 is broadcast in an elementwise kernel. If chained, the region is the buffer."""
    ofm: FeatureMap
    """The result as it is stored, so after any transposition. If chained, the region is the buffer."""
    block: Shape
    """The height, width and depth of the results that are computed at a time."""
    micro_block: tuple[int, int]
    """The height and width of the results that the multipliers work on together."""
    ifm2: FeatureMap | None = None
    """The second input, the transposed right-hand matrix, or what the accumulators start from."""
    ifm_storage: Storage = Storage.MEMORY
    """Where the first input is. With `none`, it is the scalar."""
    ifm2_storage: Storage = Storage.MEMORY
    """The same for the second."""
    ofm_storage: Storage = Storage.MEMORY
    """Where the result goes. With `none`, it stays in the accumulators."""
    scalar: int | None = None
    """The stored value of the input that is a scalar."""
    ifm_scale: Scaling = UNSCALED
    """What an elementwise kernel does to its first input."""
    ifm2_scale: Scaling = UNSCALED
    """What it does to its second, or a leaky ReLU to a negative input."""
    window: Window = POINT
    """The inputs that each output reads."""
    resize: tuple[ResizeAxis, ResizeAxis] | None = None
    """For a resize: its rows, and its columns."""
    accumulators: Accumulators = FRESH
    """How the sums are kept."""
    weight_format: WeightFormat = STANDARD
    """How the weights are ordered and coded."""
    weights: tuple[Span, ...] = ()
    """One stream for each decoder, or one in all for the fast decoder."""
    scale_records: Span | None = None
    """Each channel's bias and scale. They take the place of the multiplier and the shift of `scale`."""
    scale: Scaling = UNSCALED
    """One scale for all channels. Its rounding holds for scale records too."""
    activation: Activation = NO_ACTIVATION
    """What follows the scale and the zero point."""
    transposition: Transposition = Transposition.HWC
    """The order in which the result's axes are stored."""
    reversal: Reversal = Reversal.NONE
    """The axis that is stored backwards."""
    block_dependency: int = 0
    """How many blocks of the kernel before may be unfinished when it starts."""

    @property
    def memory_inputs(self) -> tuple[FeatureMap, ...]:
        """The inputs that it reads from memory. POOL NONE does not read its IFM."""
        inputs = ((self.ifm, self.ifm_storage), (self.ifm2, self.ifm2_storage))
        read = inputs[1:] if self.operation is Operation.NONE else inputs
        return tuple(source for source, storage in read if source is not None and storage is Storage.MEMORY)

    @property
    def continues_chain(self) -> bool:
        """Whether an input is the result of a kernel before it in a chain."""
        return Storage.CHAINED in (self.ifm_storage, self.ifm2_storage)

    @property
    def is_chained(self) -> bool:
        """Whether it is any kernel of a chain, the first and the last included."""
        return self.continues_chain or self.ofm_storage is Storage.CHAINED

    @property
    def table_span(self) -> Span | None:
        _, table, number = self.activation
        return None if table is None else Span(TABLE_REGION, number * table.size, table.size)


class DmaSide(NamedTuple):
    region: int
    """The operand of the program that holds it, or -1 for the table memory."""
    base: int
    """Its offset in bytes."""
    strides: tuple[int, int] = (0, 0)
    """The bytes from one plane to the next, and from one row to the next."""
    indexed: bool = False
    """Whether the transfer's indices choose its rows."""


class Indices(NamedTuple):
    region: int
    """The operand of the program that holds them."""
    base: int
    """The offset of the first int32."""
    largest: int
    """The largest that is valid."""
    skip: int = 0
    """The bytes between the last of one plane and the first of the next."""


class Dma(NamedTuple):
    source: DmaSide
    """Where the bytes come from."""
    destination: DmaSide
    """Where they go."""
    length: int
    """The bytes of each row."""
    shape: tuple[int, int] = (1, 1)
    """The planes, and the rows of each."""
    indices: Indices | None = None
    """For a gather or a scatter."""


@equal_only_to_its_kind
class DmaWait(NamedTuple):
    transfers: int = 0
    """How many may remain running."""


@equal_only_to_its_kind
class KernelWait(NamedTuple):
    kernels: int = 0
    """How many may remain running. A chain is one."""


@equal_only_to_its_kind
class Label(NamedTuple):
    """A place that a branch goes to. It takes no words, but no register is known after it."""

    number: int
    """What the branches call it."""


@equal_only_to_its_kind
class Branch(NamedTuple):
    label: int
    """The number of the label that it goes to."""
    conditional: bool = False
    """Whether it goes only if the last kernel's one result was other than 0."""


Command = Kernel | Dma | DmaWait | KernelWait | Label | Branch
