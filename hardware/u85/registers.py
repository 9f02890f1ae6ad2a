"""The codes of commands and registers, and the values of their fields."""

from typing import NamedTuple

from ..geometry import Upscale
from .accelerators import ADDRESS_BITS
from .commands import Operation, Reversal, Rounding, Start, Storage, Table, Transposition

HAS_PAYLOAD = 0x4000

STOP = 0x00
IRQ = 0x01
CONV = 0x02
DEPTHWISE = 0x03
POOL = 0x05
ELEMENTWISE = 0x06
RESIZE = 0x07
DMA_START = 0x10
DMA_WAIT = 0x11
KERNEL_WAIT = 0x12
PMU_MASK = 0x13
BRANCH = 0x4100

_MODES = {
    CONV: {"conv": 0, "matmul": 1},
    DEPTHWISE: {"depthwise": 0},
    POOL: {
        "max_pool": 0, "average_pool": 1, "reduce_sum": 2, "sum_pool": 3, "none": 4, "min_pool": 5, "argmax_x": 6,
        "argmax_y": 7,
    },
    ELEMENTWISE: {
        "mul": 0, "add": 1, "sub": 2, "min": 3, "max": 4, "leaky_relu": 5, "abs": 6, "clz": 7, "shr": 8, "shl": 9,
        "lsr": 10, "div": 11, "eq": 16, "ne": 17, "ge": 18, "gt": 19, "and": 33, "or": 34, "xor": 35, "not": 36,
        "and_not": 42,
    },
    RESIZE: {"bilinear": 0, "replicate": 1, "nearest": 2},
}  # fmt: skip
OPERATIONS = {Operation(name): (code, mode) for code, modes in _MODES.items() for name, mode in modes.items()}
"""The code and the parameter of the command that starts each."""


class MapRegisters(NamedTuple):
    precision: int
    zero_point: int
    width0: int
    """HEIGHT0_M1 and HEIGHT1_M1 follow."""
    region: int
    base: int
    """BASE1 to BASE3 follow, then the strides in x, y and c."""
    width_bit: int
    """Where the element's width is in the precision."""

    @property
    def tile_sizes(self) -> range:
        return range(self.width0, self.width0 + 3)

    @property
    def bases(self) -> range:
        return range(self.base, self.base + 4)

    @property
    def strides(self) -> tuple[int, int, int]:
        """In the order of a feature map's: y, x and c."""
        return self.base + 5, self.base + 4, self.base + 6

    @property
    def codes(self) -> tuple[int, ...]:
        return self.precision, self.zero_point, self.region, *self.tile_sizes, *self.bases, *self.strides


IFM = MapRegisters(0x105, 0x109, 0x10A, 0x10F, 0x4000, 2)
OFM = MapRegisters(0x114, 0x118, 0x11A, 0x11F, 0x4010, 1)
IFM2 = MapRegisters(0x185, 0x189, 0x18A, 0x18F, 0x4080, 2)
LOST_IN_A_CHAIN = (OFM.precision, *IFM.codes, *IFM2.codes)
"""After each kernel of a chain, these must be sent again before they are used."""


class ResizeRegisters(NamedTuple):
    unit: int
    offset: int
    step: int


RESIZE_AXES = (ResizeRegisters(0x12B, 0x12D, 0x4097), ResizeRegisters(0x12A, 0x12C, 0x4096))
"""Of rows, and of columns."""


class DmaRegisters(NamedTuple):
    region: int
    base: int
    row_stride: int
    plane_stride: int


DMA_SOURCE = DmaRegisters(0x130, 0x4030, 0x4033, 0x4034)
DMA_DESTINATION = DmaRegisters(0x131, 0x4031, 0x4035, 0x4036)
DMA_LENGTH = 0x4032
DMA_ROWS = 0x132
DMA_PLANES = 0x133
DMA_INDEX_REGION = 0x134
DMA_INDEX_BASE = 0x4037
DMA_INDEX_MAX = 0x4038
DMA_INDEX_SKIP = 0x4039

# Registers of more than one axis are in the order height, width, depth.
PAD_BEFORE = (0x100, 0x101)
PAD_AFTER = (0x103, 0x102)
OFM_SHAPE = (0x112, 0x111, 0x113)
BLOCK = (0x116, 0x115, 0x117)
KERNEL_SIZE = (0x121, 0x120)
KERNEL_STRIDE = 0x122
IFM_DEPTH = 0x104
IFM_UPSCALE = 0x107
IFM_BROADCAST = 0x108
IFM2_BROADCAST = 0x180
ACC_FORMAT = 0x124
ACTIVATION = 0x125
ACTIVATION_RANGE = (0x126, 0x127)
WEIGHT_REGION = 0x128
SCALE_REGION = 0x129
WEIGHT_FORMAT = 0x12E
BLOCKDEP = 0x12F
OFM_SCALE = 0x4024
IFM_SCALE = 0x4025
IFM2_SCALE = 0x4026
OP_SCALAR = 0x4027
# The length register follows each base.
SCALE_BASE = 0x4022
WEIGHT_BASES = (0x4020, 0x4090, 0x4092, 0x4094)

GLOBAL_SCALE = 1 << 8
SCALAR_BROADCAST = 8
PART_KERNEL = 1 << 2
SMALL_SUB_KERNELS = 1 << 5
NO_OUTPUT = 1 << 6
NO_CLAMP = 1 << 12
FAST_WEIGHTS = 1 << 0
SPARSE_WEIGHTS = 1 << 4
DMA_TABLES = 1 << 8
DMA_TO_TABLES = DMA_TABLES | 3
DMA_INDEXED = 1 << 11

ELEMENT_BITS = (8, 16, 32, 64)
ACCUMULATOR_BITS = (32, 48)
MICRO_BLOCKS = ((1, 1), (1, 2), (1, 4), (2, 2), (2, 4), (4, 4))
UPSCALES = (Upscale.NONE, Upscale.NEAREST, Upscale.ZEROS)
ROUNDINGS = tuple(Rounding)
STARTS = (Start.ZERO, Start.KEEP, Start.IFM2)
REVERSALS = (Reversal.NONE, Reversal.H, Reversal.W, Reversal.C)
STORAGES = {Storage.MEMORY: 0, Storage.CHAINED: 2, Storage.NONE: 3}
TRANSPOSITIONS = {
    Transposition.HWC: 0, Transposition.WHC: 1, Transposition.HCW: 2, Transposition.WCH: 3, Transposition.CHW: 6,
    Transposition.CWH: 7,
}  # fmt: skip
TABLES: dict[Table | None, int] = {
    None: 0, Table.U8: 1, Table.I8: 4, Table.I8_TO_I16: 5, Table.I8_TO_I32: 7, Table.I16: 8, Table.I16_TO_I32: 9,
    Table.TANH: 10, Table.SIGMOID: 11,
}  # fmt: skip

SCALE_BITS = 31
MAX_WHOLE_STEP = 15
MAX_WHOLE_BLOCK_STEP = 2047
RESIZE_OFFSET_BITS = 12


def _bits(*fields: tuple[int, int]) -> int:
    """A mask of fields, each given by its highest and its lowest bit."""
    return sum((1 << high + 1) - (1 << low) for high, low in fields)


def _width(bits: int) -> int:
    return (1 << bits) - 1


_MAPS = (IFM, OFM, IFM2)
_DMA_SIDES = (DMA_SOURCE, DMA_DESTINATION)
_ADDRESS = _width(ADDRESS_BITS)
_STRIDE = _width(48)
"""A negative stride may be sign-extended through the whole parameter."""

REGISTER_MASKS: dict[int, int] = {
    **{code: _width(16) for registers in _MAPS for code in (registers.zero_point, *registers.tile_sizes)},
    **{code: _ADDRESS for registers in _MAPS for code in registers.bases},
    **{code: _STRIDE for registers in _MAPS for code in registers.strides},
    **{registers.region: _width(3) for registers in _MAPS},
    **dict.fromkeys((IFM.precision, IFM2.precision), _bits((0, 0), (3, 2), (7, 6), (15, 14))),
    OFM.precision: _bits((2, 0), (15, 6)),
    **dict.fromkeys((*PAD_BEFORE, *BLOCK[:2]), _width(7)),
    **dict.fromkeys(PAD_AFTER, _width(8)),
    BLOCK[2]: _width(10),
    **dict.fromkeys((IFM_DEPTH, *OFM_SHAPE, *KERNEL_SIZE, *ACTIVATION_RANGE, DMA_ROWS, DMA_PLANES), _width(16)),
    **dict.fromkeys((WEIGHT_REGION, SCALE_REGION, DMA_INDEX_REGION, BLOCKDEP), _width(3)),
    **dict.fromkeys((IFM_BROADCAST, IFM2_BROADCAST), _width(4)),
    IFM_UPSCALE: _width(2),
    KERNEL_STRIDE: _width(12),
    ACC_FORMAT: _bits((1, 0), (6, 4), (10, 8)),
    ACTIVATION: _bits((7, 0), (12, 12)),
    WEIGHT_FORMAT: FAST_WEIGHTS | SPARSE_WEIGHTS,
    OFM_SCALE: _bits((30, 0), (42, 32), (47, 45)),
    **dict.fromkeys((IFM_SCALE, IFM2_SCALE), _bits((30, 0), (42, 32), (45, 45))),
    OP_SCALAR: _width(32),
    **dict.fromkeys((SCALE_BASE, *WEIGHT_BASES), _ADDRESS),
    **{base + 1: _width(32) for base in WEIGHT_BASES},
    SCALE_BASE + 1: _width(20),
    **{axis.unit: _width(11) for axis in RESIZE_AXES},
    **{axis.offset: _width(RESIZE_OFFSET_BITS) for axis in RESIZE_AXES},
    **{axis.step: _bits((10, 0), (26, 16), (46, 32)) for axis in RESIZE_AXES},
    DMA_SOURCE.region: _bits((2, 0), (11, 8)),
    DMA_DESTINATION.region: _bits((2, 0), (8, 8), (11, 11)),
    **{code: _ADDRESS for side in _DMA_SIDES for code in side[1:]},
    **dict.fromkeys((DMA_LENGTH, DMA_INDEX_BASE, DMA_INDEX_SKIP), _ADDRESS),
    DMA_INDEX_MAX: _width(31),
}
"""Every register, with the bits that it has. The parameter of a two-word register counts as its bits 32 and up."""


def resize_steps(unit: int, step: int, block_length: int) -> int:
    """A STEP register: how far the input moves for one output and for a block, in whole positions and in parts."""
    whole, parts = divmod(step, unit)
    block_whole, block_parts = divmod((block_length - 1) * step, unit)
    return parts | block_parts << 16 | whole << 32 | block_whole << 36
