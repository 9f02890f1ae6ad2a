"""The codes of commands and registers, and the values of their fields."""

from typing import NamedTuple

from ..geometry import Upscale
from ..operations import Curve, Element, Function, Rounding

HAS_PAYLOAD = 0x4000

STOP, IRQ, CONV, DEPTHWISE, POOL, ELEMENTWISE = 0x00, 0x01, 0x02, 0x03, 0x05, 0x06
DMA_START, DMA_WAIT, KERNEL_WAIT, PMU_MASK = 0x10, 0x11, 0x12, 0x13

OPERATIONS: dict[Function, tuple[int, int]] = {
    Function.CONV: (CONV, 0),
    Function.DEPTHWISE: (DEPTHWISE, 0),
    Function.MAX_POOL: (POOL, 0),
    Function.AVERAGE_POOL: (POOL, 1),
    Function.REDUCE_SUM: (POOL, 2),
    **{
        function: (ELEMENTWISE, mode)
        for mode, function in enumerate(each for each in Function if each.is_elementwise and not each.is_extra)
    },
}


class MapRegisters(NamedTuple):
    precision: int
    zero_point: int
    width0: int
    """HEIGHT0_M1 and HEIGHT1_M1 follow."""
    region: int
    base: int
    """BASE1 to BASE3 follow, then the strides in x, y and c."""


IFM = MapRegisters(0x105, 0x109, 0x10A, 0x10F, 0x4000)
OFM = MapRegisters(0x114, 0x118, 0x11A, 0x11F, 0x4010)
IFM2 = MapRegisters(0x185, 0x189, 0x18A, 0x18F, 0x4080)

PAD_TOP, PAD_LEFT, PAD_RIGHT, PAD_BOTTOM = 0x100, 0x101, 0x102, 0x103
IFM_DEPTH, IFM_UPSCALE, IFM_IB_END = 0x104, 0x107, 0x10D
OFM_WIDTH, OFM_HEIGHT, OFM_DEPTH = 0x111, 0x112, 0x113
BLOCK_WIDTH, BLOCK_HEIGHT, BLOCK_DEPTH = 0x115, 0x116, 0x117
KERNEL_WIDTH, KERNEL_HEIGHT, KERNEL_STRIDE = 0x120, 0x121, 0x122
PARALLEL_MODE, ACC_FORMAT = 0x123, 0x124
ACTIVATION, ACTIVATION_MIN, ACTIVATION_MAX = 0x125, 0x126, 0x127
WEIGHT_REGION, SCALE_REGION, AB_START, BLOCKDEP = 0x128, 0x129, 0x12D, 0x12F
DMA_SOURCE_REGION, DMA_DESTINATION_REGION, DMA_SIZE0, DMA_SIZE1 = 0x130, 0x131, 0x132, 0x133
IFM2_BROADCAST, IFM2_SCALAR, IFM2_IB_START = 0x180, 0x181, 0x18D
OFM_SCALE, OPA_SCALE, OPB_SCALE = 0x4024, 0x4025, 0x4026
DMA_SOURCE, DMA_DESTINATION, DMA_LENGTH, DMA_SKIP0, DMA_SKIP1 = 0x4030, 0x4031, 0x4032, 0x4033, 0x4034
# One for each core. The length register follows each base.
WEIGHT_BASES = (0x4020, 0x4090)
SCALE_BASES = (0x4022, 0x4092)

DMA_TO_SHRAM = 0x103
SWAP_OPERANDS, USE_SCALAR, GLOBAL_SCALE, PART_KERNEL = 1 << 6, 1 << 7, 1 << 8, 1 << 2
FIRST_TABLE = 16
ROUNDINGS = (Rounding.DOUBLE, Rounding.TRUNCATE, Rounding.NATURAL)
UPSCALES = (Upscale.NONE, Upscale.NEAREST, Upscale.ZEROS)
ACCUMULATOR_BITS = (32, 40)
CURVES: dict[Curve | None, int] = {None: 0, Curve.TANH: 3, Curve.SIGMOID: 4}
CLIPS: dict[Element | None, int] = {None: 0, Element.U8: 2, Element.I8: 3, Element.I16: 5}

REGISTER_BITS: dict[int, int] = {
    **{
        code: bits
        for registers in (IFM, OFM, IFM2)
        for code, bits in (
            *((code, 16) for code in (registers.precision, registers.zero_point)),
            *((registers.width0 + index, 16) for index in range(3)),
            (registers.region, 3),
            *((registers.base + index, 48) for index in range(7)),
        )
    },
    **dict.fromkeys((PAD_TOP, PAD_LEFT, BLOCK_DEPTH), 7),
    **dict.fromkeys((PAD_RIGHT, PAD_BOTTOM, IFM2_BROADCAST), 8),
    **dict.fromkeys((IFM_DEPTH, OFM_WIDTH, OFM_HEIGHT, OFM_DEPTH, KERNEL_WIDTH, KERNEL_HEIGHT), 16),
    **dict.fromkeys((ACTIVATION, ACTIVATION_MIN, ACTIVATION_MAX, IFM2_SCALAR, OPB_SCALE), 16),
    **dict.fromkeys((IFM_IB_END, IFM2_IB_START, AB_START, BLOCK_WIDTH), 6),
    **dict.fromkeys((IFM_UPSCALE, ACC_FORMAT, BLOCKDEP), 2),
    **dict.fromkeys((WEIGHT_REGION, SCALE_REGION), 3),
    **dict.fromkeys((DMA_SOURCE_REGION, DMA_DESTINATION_REGION), 11),
    **dict.fromkeys((DMA_SIZE0, DMA_SIZE1), 16),
    **dict.fromkeys((OFM_SCALE, OPA_SCALE), 38),
    **dict.fromkeys((DMA_SOURCE, DMA_DESTINATION, DMA_LENGTH, DMA_SKIP0, DMA_SKIP1), 40),
    **dict.fromkeys(WEIGHT_BASES + SCALE_BASES, 40),
    **{base + 1: 32 for base in WEIGHT_BASES},
    **{base + 1: 20 for base in SCALE_BASES},
    BLOCK_HEIGHT: 5,
    KERNEL_STRIDE: 12,
    PARALLEL_MODE: 1,
}
"""Every register, with its width. The parameter of a two-word register counts as its bits 32 and up."""
