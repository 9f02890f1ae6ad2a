"""Commands to the words of a command stream. Only registers that change are sent."""

from collections.abc import Iterable, Iterator

from ..feature_maps import FeatureMap, Layout, Span, Tiles
from ..operations import Element, Scale
from . import registers as reg
from .accelerators import Accelerator
from .commands import Command, Dma, DmaWait, Kernel, KernelWait

_Writes = Iterator[tuple[int, int]]
_ADDRESS_MASK = (1 << 40) - 1


def _precision(element: Element, width_bit: int, layout: Layout = Layout.NHWC) -> int:
    return element.signed | element.size // 2 << width_bit | (layout is Layout.BRICKS) << 6


def _scale(scale: Scale) -> int:
    return scale.shift << 32 | scale.multiplier


def _feature_map(feature_map: FeatureMap, registers: reg.MapRegisters) -> _Writes:
    height, width, _ = feature_map.shape
    tiles = feature_map.tiles or Tiles(height, height, width, (0, 0, 0))
    stride_y, stride_x, stride_c = feature_map.strides
    yield registers.region, feature_map.region
    yield registers.zero_point, feature_map.zero_point & 0xFFFF
    for index, value in enumerate((feature_map.base, *tiles.bases, stride_x, stride_y, stride_c)):
        yield registers.base + index, value & _ADDRESS_MASK
    for index, extent in enumerate((tiles.width0, tiles.height0, tiles.height1)):
        yield registers.width0 + index, extent - 1


def _window(kernel: Kernel) -> _Writes:
    window = kernel.window
    yield from zip((reg.PAD_TOP, reg.PAD_LEFT), window.pad_before, strict=True)
    yield from zip((reg.PAD_BOTTOM, reg.PAD_RIGHT), window.pad_after, strict=True)
    yield reg.KERNEL_HEIGHT, window.reach(0) - 1
    yield reg.KERNEL_WIDTH, window.reach(1) - 1
    step_y, step_x = window.stride[0] - 1, window.stride[1] - 1
    strides = step_x & 1 | step_x >> 1 << 6 | (step_y & 1) << 1 | step_y >> 1 << 9
    dilations = window.dilation[1] - 1 << 3 | window.dilation[0] - 1 << 4
    yield reg.KERNEL_STRIDE, strides | dilations | kernel.part_kernel * reg.PART_KERNEL


def _second_operand(kernel: Kernel) -> _Writes:
    broadcast = kernel.swap_operands * reg.SWAP_OPERANDS
    if kernel.ifm2 is not None:
        yield from _feature_map(kernel.ifm2, reg.IFM2)
        yield reg.IFM2.precision, _precision(kernel.ifm2.element, 2, kernel.ifm2.layout)
        for axis in range(3):
            broadcast |= (kernel.ifm2.shape[axis] != kernel.ofm.shape[axis]) << axis
    elif kernel.scalar is not None:
        broadcast |= reg.USE_SCALAR
        yield reg.IFM2_SCALAR, kernel.scalar.value & 0xFFFF
        yield reg.IFM2.zero_point, kernel.scalar.zero_point & 0xFFFF
        yield reg.IFM2.precision, _precision(kernel.scalar.element, 2)
    yield reg.IFM2_BROADCAST, broadcast
    yield reg.IFM2_IB_START, kernel.shram.ifm2_start or 0


def _streams(spans: tuple[Span, ...], region_register: int, bases: tuple[int, int]) -> _Writes:
    for span, register in zip(spans, bases, strict=False):
        yield region_register, span.region
        yield register, span.base
        yield register + 1, span.length


def _kernel(kernel: Kernel) -> _Writes:
    ifm, ofm, activation = kernel.ifm, kernel.ofm, kernel.activation
    ifm_precision = _precision(ifm.element, 2, ifm.layout)
    if (scales := kernel.operand_scales) is not None:
        ifm_precision |= scales.mode << 8 | reg.ROUNDINGS.index(scales.rounding) << 14
        yield reg.OPA_SCALE, _scale(scales.first)
        yield reg.OPB_SCALE, scales.second if scales.mode == 0 else 0
    yield from _feature_map(ifm, reg.IFM)
    yield reg.IFM.precision, ifm_precision
    yield reg.IFM_DEPTH, ifm.shape[2] - 1
    yield reg.IFM_UPSCALE, reg.UPSCALES.index(kernel.window.upscale)

    ofm_precision = _precision(ofm.element, 1, ofm.layout) | reg.ROUNDINGS.index(kernel.rounding) << 14
    if kernel.scale is not None:
        ofm_precision |= reg.GLOBAL_SCALE
        yield reg.OFM_SCALE, _scale(kernel.scale)
    yield from _feature_map(ofm, reg.OFM)
    yield reg.OFM.precision, ofm_precision
    extents = (reg.OFM_HEIGHT, reg.OFM_WIDTH, reg.OFM_DEPTH, reg.BLOCK_HEIGHT, reg.BLOCK_WIDTH, reg.BLOCK_DEPTH)
    for register, extent in zip(extents, ofm.shape + kernel.block, strict=True):
        yield register, extent - 1

    if not kernel.function.is_elementwise:
        yield from _window(kernel)
    elif kernel.function.is_binary:
        yield from _second_operand(kernel)
    yield from _streams(kernel.weights, reg.WEIGHT_REGION, reg.WEIGHT_BASES)
    yield from _streams(kernel.scale_records, reg.SCALE_REGION, reg.SCALE_BASES)

    slot = activation.table_slot
    selected = reg.CURVES[activation.curve] if slot is None else reg.FIRST_TABLE + slot
    yield reg.ACTIVATION, selected | reg.CLIPS[activation.clip] << 12
    yield reg.ACTIVATION_MIN, activation.min & 0xFFFF
    yield reg.ACTIVATION_MAX, activation.max & 0xFFFF
    yield reg.IFM_IB_END, kernel.shram.ifm_end
    yield reg.AB_START, kernel.shram.accumulator_start
    yield reg.ACC_FORMAT, reg.ACCUMULATOR_BITS.index(kernel.accumulator_bits)
    yield reg.BLOCKDEP, kernel.block_dependency


def _transfer(dma: Dma) -> _Writes:
    yield reg.DMA_SOURCE_REGION, dma.source.region
    yield reg.DMA_SOURCE, dma.source.base
    yield reg.DMA_DESTINATION_REGION, reg.DMA_TO_SHRAM if dma.region is None else dma.region
    yield reg.DMA_DESTINATION, dma.destination
    yield reg.DMA_LENGTH, dma.source.length


class StreamWriter:
    """Turns commands into words, remembering what the registers hold."""

    def __init__(self) -> None:
        self._registers: dict[int, int] = {}

    def words(self, command: Command) -> list[int]:
        if isinstance(command, DmaWait):
            return [reg.DMA_WAIT | command.transfers << 16]
        if isinstance(command, KernelWait):
            return [reg.KERNEL_WAIT | command.kernels << 16]
        is_dma = isinstance(command, Dma)
        words: list[int] = []
        for register, value in _transfer(command) if is_dma else _kernel(command):
            if self._registers.get(register) != value:
                self._registers[register] = value
                if register & reg.HAS_PAYLOAD:
                    words += (register | value >> 32 << 16, value & 0xFFFFFFFF)
                else:
                    words.append(register | value << 16)
        code, parameter = (reg.DMA_START, 0) if is_dma else reg.OPERATIONS[command.function]
        return [*words, code | parameter << 16]


def write_stream(commands: Iterable[Command], accelerator: Accelerator) -> list[int]:
    writer = StreamWriter()
    words = [reg.PARALLEL_MODE | accelerator.cores - 1 << 16] if accelerator.is_u65 else []
    for command in commands:
        words += writer.words(command)
    return [*words, reg.STOP | 0xFFFF << 16]
