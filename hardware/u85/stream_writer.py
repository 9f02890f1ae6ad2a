"""Commands to the words of a command stream. Only registers that change are sent."""

from collections.abc import Iterable, Iterator

from ..errors import NpuError
from ..feature_maps import FeatureMap, Layout, Span, Tiles
from ..geometry import Shape
from . import registers as reg
from .accelerators import ADDRESS_BITS, Accelerator
from .commands import (
    TABLE_REGION,
    Branch,
    Command,
    Dma,
    DmaSide,
    DmaWait,
    Kernel,
    KernelWait,
    Label,
    Operation,
    Scaling,
    Storage,
    Unit,
)

_Writes = Iterator[tuple[int, int]]
_ADDRESS_MASK = (1 << ADDRESS_BITS) - 1
_WORD_BYTES = 4
_WIDEST_CLAMP = (-32768, 65535)


def _scaling(scaling: Scaling) -> int:
    parameter = scaling.shift | scaling.lead << 6 | reg.ROUNDINGS.index(scaling.rounding) << 13
    return parameter << 32 | scaling.multiplier


def _minus_one(registers: Iterable[int], extents: Iterable[int]) -> _Writes:
    for register, extent in zip(registers, extents, strict=True):
        yield register, extent - 1


def _feature_map(feature_map: FeatureMap, storage: Storage, registers: reg.MapRegisters, flags: int = 0) -> _Writes:
    """`flags` are further bits of the precision."""
    element = feature_map.element
    precision = element.signed | reg.ELEMENT_BITS.index(element.bits) << registers.width_bit
    precision |= (feature_map.layout is Layout.BRICKS) << 6 | reg.STORAGES[storage] << 14
    yield registers.precision, precision | flags
    yield registers.zero_point, feature_map.zero_point & 0xFFFF
    if storage is Storage.NONE and registers is not reg.OFM:
        return
    yield registers.region, feature_map.region
    if storage is Storage.CHAINED:
        return
    height, width, _ = feature_map.shape
    tiles = feature_map.tiles or Tiles(height, height, width, (0, 0, 0))
    yield from zip(registers.bases, (feature_map.base, *tiles.bases), strict=True)
    yield from _minus_one(registers.tile_sizes, (tiles.width0, tiles.height0, tiles.height1))
    for register, stride in zip(registers.strides, feature_map.strides, strict=True):
        yield register, stride & _ADDRESS_MASK


def _inputs(kernel: Kernel) -> _Writes:
    yield from _feature_map(kernel.ifm, kernel.ifm_storage, reg.IFM)
    if kernel.ifm2 is not None:
        yield from _feature_map(kernel.ifm2, kernel.ifm2_storage, reg.IFM2)
    if kernel.ifm_storage is Storage.MEMORY and not kernel.continues_chain:
        yield reg.IFM_DEPTH, kernel.ifm.shape[2] - 1
    yield reg.IFM_UPSCALE, reg.UPSCALES.index(kernel.window.upscale)


def _output(kernel: Kernel) -> _Writes:
    flags = reg.REVERSALS.index(kernel.reversal) << 9 | reg.TRANSPOSITIONS[kernel.transposition] << 11
    if kernel.scale_records is not None:
        yield reg.SCALE_REGION, kernel.scale_records.region
        yield from _stream(kernel.scale_records, reg.SCALE_BASE)
    else:
        flags |= reg.GLOBAL_SCALE
    yield from _feature_map(kernel.ofm, kernel.ofm_storage, reg.OFM, flags)
    yield from _minus_one(reg.OFM_SHAPE, kernel.shape)
    yield reg.OFM_SCALE, _scaling(kernel.scale)

    clamp, table, table_number = kernel.activation
    yield reg.ACTIVATION, reg.TABLES[table] | table_number << 5 | (reg.NO_CLAMP if clamp is None else 0)
    element = kernel.ofm.element
    bounds = clamp or (max(element.min, _WIDEST_CLAMP[0]), min(element.max, _WIDEST_CLAMP[1]))
    for register, bound in zip(reg.ACTIVATION_RANGE, bounds, strict=True):
        yield register, bound & 0xFFFF


def _padding(kernel: Kernel) -> _Writes:
    yield from zip(reg.PAD_BEFORE, kernel.window.pad_before, strict=True)
    yield from zip(reg.PAD_AFTER, kernel.window.pad_after, strict=True)


def _window(kernel: Kernel) -> _Writes:
    window = kernel.window
    yield from _padding(kernel)
    yield from _minus_one(reg.KERNEL_SIZE, (window.reach(0), window.reach(1)))
    step_y = window.stride[0] - 1
    step_x = window.stride[1] - 1
    strides = step_x & 1 | step_x >> 1 << 6 | (step_y & 1) << 1 | step_y >> 1 << 9
    dilations = window.dilation[1] - 1 << 3 | window.dilation[0] - 1 << 4
    yield reg.KERNEL_STRIDE, strides | dilations | kernel.weight_format.part_kernel * reg.PART_KERNEL


def _broadcast(source: FeatureMap, storage: Storage, shape: Shape) -> int:
    if storage is Storage.NONE:
        return reg.SCALAR_BROADCAST
    return sum((source.shape[axis] != shape[axis]) << axis for axis in range(3))


def _elementwise(kernel: Kernel) -> _Writes:
    yield reg.IFM_SCALE, _scaling(kernel.ifm_scale)
    yield reg.IFM_BROADCAST, _broadcast(kernel.ifm, kernel.ifm_storage, kernel.shape)
    if kernel.operation.is_binary or kernel.operation is Operation.LEAKY_RELU:
        yield reg.IFM2_SCALE, _scaling(kernel.ifm2_scale)
    yield reg.IFM2_BROADCAST, _broadcast(kernel.ifm2, kernel.ifm2_storage, kernel.shape) if kernel.ifm2 else 0
    if kernel.scalar is not None:
        yield reg.OP_SCALAR, kernel.scalar & 0xFFFFFFFF


def _resize(kernel: Kernel) -> _Writes:
    yield from _padding(kernel)
    yield from _minus_one(reg.KERNEL_SIZE, kernel.ifm.shape[:2])
    yield reg.IFM2.zero_point, 0
    for registers, axis, block_length in zip(reg.RESIZE_AXES, kernel.resize or (), kernel.block, strict=False):
        yield registers.unit, axis.unit - 1
        yield registers.offset, axis.offset & (1 << reg.RESIZE_OFFSET_BITS) - 1
        yield registers.step, reg.resize_steps(axis.unit, axis.step, block_length)


def _stream(span: Span, base_register: int) -> _Writes:
    if span.length:
        yield base_register, span.base
    yield base_register + 1, span.length


def _weights(kernel: Kernel, decoders: int) -> _Writes:
    weight_format = kernel.weight_format
    yield reg.WEIGHT_FORMAT, weight_format.fast * reg.FAST_WEIGHTS | weight_format.sparse * reg.SPARSE_WEIGHTS
    if not kernel.weights:
        return
    yield reg.WEIGHT_REGION, kernel.weights[0].region
    for span, base_register in zip(kernel.weights, reg.WEIGHT_BASES, strict=False):
        yield from _stream(span, base_register)
    for base_register in reg.WEIGHT_BASES[len(kernel.weights) : decoders]:
        yield base_register + 1, 0


def _kernel(kernel: Kernel, decoders: int) -> _Writes:
    yield from _inputs(kernel)
    yield from _output(kernel)
    unit = kernel.operation.unit
    if unit is Unit.ELEMENTWISE:
        yield from _elementwise(kernel)
    elif unit is Unit.RESIZE:
        yield from _resize(kernel)
    else:
        yield from _window(kernel)
    if unit in (Unit.CONV, Unit.DEPTHWISE):
        yield from _weights(kernel, decoders)
    yield from _minus_one(reg.BLOCK, kernel.block)
    bits, start, has_output = kernel.accumulators
    accumulators = reg.ACCUMULATOR_BITS.index(bits) | reg.STARTS.index(start) << 4 | (not has_output) * reg.NO_OUTPUT
    yield reg.ACC_FORMAT, accumulators | reg.MICRO_BLOCKS.index(kernel.micro_block) << 8
    yield reg.BLOCKDEP, kernel.block_dependency


def _transfer_side(side: DmaSide, shape: tuple[int, int], registers: reg.DmaRegisters, flags: int = 0) -> _Writes:
    """`flags` are further bits of the region."""
    region = reg.DMA_TO_TABLES if side.region == TABLE_REGION else side.region
    yield registers.region, region | side.indexed * reg.DMA_INDEXED | flags
    yield registers.base, side.base
    if side.indexed or shape != (1, 1):
        yield registers.row_stride, side.strides[1]
    if shape[0] > 1:
        yield registers.plane_stride, side.strides[0]


def _transfer(dma: Dma) -> _Writes:
    planes, rows = dma.shape
    dimensions = 3 if planes > 1 else 2 if rows > 1 else 1
    yield from _transfer_side(dma.source, dma.shape, reg.DMA_SOURCE, dimensions - 1 << 9)
    yield from _transfer_side(dma.destination, dma.shape, reg.DMA_DESTINATION)
    yield reg.DMA_LENGTH, dma.length
    yield reg.DMA_ROWS, rows
    if planes > 1:
        yield reg.DMA_PLANES, planes
    if dma.indices is not None:
        yield reg.DMA_INDEX_REGION, dma.indices.region
        yield reg.DMA_INDEX_BASE, dma.indices.base
        yield reg.DMA_INDEX_MAX, dma.indices.largest
        if planes > 1:
            yield reg.DMA_INDEX_SKIP, dma.indices.skip


class StreamWriter:
    """Turns commands into words, remembering what the registers hold."""

    def __init__(self, accelerator: Accelerator | None = None) -> None:
        """Without the accelerator, the words only serve for counting: they do not empty idle weight decoders."""
        self._decoders = accelerator.decoders if accelerator else 1
        self._registers: dict[int, int] = {}

    def _changes(self, writes: _Writes) -> list[int]:
        words: list[int] = []
        for register, value in writes:
            if self._registers.get(register) != value:
                self._registers[register] = value
                if register & reg.HAS_PAYLOAD:
                    words += (register | value >> 32 << 16, value & 0xFFFFFFFF)
                else:
                    words.append(register | value << 16)
        return words

    def _kernel_words(self, kernel: Kernel) -> list[int]:
        words = self._changes(_kernel(kernel, self._decoders))
        if kernel.is_chained:
            for register in reg.LOST_IN_A_CHAIN:
                self._registers.pop(register, None)
        code, parameter = reg.OPERATIONS[kernel.operation]
        return [*words, code | parameter << 16]

    def words(self, command: Command) -> list[int]:
        """A branch's last word is left 0, for `write_stream` to fill in."""
        match command:
            case Kernel():
                return self._kernel_words(command)
            case Dma():
                return [*self._changes(_transfer(command)), reg.DMA_START]
            case DmaWait():
                return [reg.DMA_WAIT | command.transfers << 16]
            case KernelWait():
                return [reg.KERNEL_WAIT | command.kernels << 16]
            case Branch():
                # No known-good stream relies on a register after a branch, even one that is not taken.
                self._registers.clear()
                return [reg.BRANCH | command.conditional << 16, 0]
            case Label():
                self._registers.clear()
                return []


def write_stream(commands: Iterable[Command], accelerator: Accelerator) -> list[int]:
    writer = StreamWriter(accelerator)
    words: list[int] = []
    offsets: dict[int, int] = {}
    labels_to_fill: dict[int, int] = {}
    for command in commands:
        words += writer.words(command)
        if isinstance(command, Label):
            offsets[command.number] = len(words) * _WORD_BYTES
        elif isinstance(command, Branch):
            labels_to_fill[len(words) - 1] = command.label
    for position, label in labels_to_fill.items():
        if label not in offsets:
            raise NpuError(f"BranchTarget: a branch goes to label {label}, which the program does not have")
        words[position] = offsets[label]
    return [*words, reg.STOP | 0xFFFF << 16]
