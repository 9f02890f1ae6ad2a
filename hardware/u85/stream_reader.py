"""The words of a command stream to whole commands.

What the hardware does not look at is left at its default: the address and strides of a chained map or a scalar, the
base of an empty weight stream, and a transfer's strides along axes that it lacks. Labels are numbered in order.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from ..errors import NpuError
from ..feature_maps import FeatureMap, Layout, Span, Tiles
from ..geometry import POINT, Shape, Window
from ..operations import Element
from . import registers as reg
from .accelerators import ADDRESS_BITS, Accelerator
from .commands import (
    STANDARD,
    TABLE_REGION,
    Accumulators,
    Activation,
    Branch,
    Command,
    Dma,
    DmaSide,
    DmaWait,
    Indices,
    Kernel,
    KernelWait,
    Label,
    Operation,
    ResizeAxis,
    Scaling,
    Start,
    Storage,
    Unit,
    WeightFormat,
)

T = TypeVar("T")
_OPERATIONS = {codes: operation for operation, codes in reg.OPERATIONS.items()}
_STORAGES = {code: storage for storage, code in reg.STORAGES.items()}
_TRANSPOSITIONS = {code: transposition for transposition, code in reg.TRANSPOSITIONS.items()}
_TABLES = {code: table for table, code in reg.TABLES.items()}
_WORD_BYTES = 4


def _field(name: str, code: int, meanings: Sequence[T] | Mapping[int, T]) -> T:
    try:
        return meanings[code]
    except LookupError:
        raise NpuError(f"RegisterRange: {name} has the reserved or unsupported value {code}") from None


def _signed(value: int, bits: int) -> int:
    value &= (1 << bits) - 1
    return value - (value >> bits - 1 << bits)


def _in_type(value: int, element: Element, bits: int = 16) -> int:
    return _signed(value, bits) if element.signed else value


class _Registers(dict[int, int]):
    """Register values, and the commands that they describe."""

    def __init__(self, accelerator: Accelerator) -> None:
        super().__init__()
        self._decoders = accelerator.decoders
        self._reasons: dict[int, str] = {}

    def __missing__(self, register: int) -> int:
        reason = self._reasons.get(register, "was never set")
        raise NpuError(f"UnsetRegister: the operation depends on register {register:#x}, which {reason}")

    def forget(self, registers: Iterable[int], cause: str) -> None:
        for register in registers:
            if self.pop(register, None) is not None:
                self._reasons[register] = f"was not set again after {cause}"

    def set(self, register: int, value: int) -> None:
        mask = reg.REGISTER_MASKS[register]
        if value & ~mask:
            raise NpuError(f"RegisterRange: register {register:#x} has the bits {mask:#x} and cannot hold {value:#x}")
        self[register] = value

    def extents(self, registers: tuple[int, int, int]) -> Shape:
        height, width, depth = (self[register] + 1 for register in registers)
        return height, width, depth

    def scaling(self, register: int) -> Scaling:
        packed = self[register]
        rounding = _field("the rounding", packed >> 45, reg.ROUNDINGS)
        return Scaling(packed & 0xFFFFFFFF, packed >> 32 & 63, rounding, packed >> 38 & 31)

    def storage(self, registers: reg.MapRegisters) -> Storage:
        return _field("the storage", self[registers.precision] >> 14, _STORAGES)

    def element(self, registers: reg.MapRegisters) -> Element:
        precision = self[registers.precision]
        bits = reg.ELEMENT_BITS[precision >> registers.width_bit & 3]
        is_signed = bool(precision & 1)
        if bits == 64 and not is_signed:
            raise NpuError("RegisterRange: unsigned elements of 64 bits are not supported")
        return Element.of(bits, is_signed)

    def tiles(self, registers: reg.MapRegisters, shape: Shape) -> Tiles | None:
        width0, height0, height1 = (self[register] + 1 for register in registers.tile_sizes)
        _, first, second, third = (self[register] for register in registers.bases)
        is_whole = height0 >= shape[0] and width0 >= shape[1]
        return None if is_whole else Tiles(height0, height1, width0, (first, second, third))

    def feature_map(self, registers: reg.MapRegisters, shape: Shape) -> FeatureMap:
        element = self.element(registers)
        layout = _field("the layout", self[registers.precision] >> 6 & 3, (Layout.NHWC, Layout.BRICKS))
        placeless = FeatureMap(0, 0, shape, element, (0, 0, 0), layout, _in_type(self[registers.zero_point], element))
        storage = self.storage(registers)
        if storage is Storage.CHAINED:
            return placeless._replace(region=self[registers.region])
        if storage is Storage.NONE and registers is not reg.OFM:
            return placeless
        stride_y, stride_x, stride_c = (_signed(self[register], ADDRESS_BITS) for register in registers.strides)
        return placeless._replace(
            region=self[registers.region],
            base=self[registers.base],
            strides=(stride_y, stride_x, stride_c),
            tiles=self.tiles(registers, shape),
        )

    def elementwise_input(self, registers: reg.MapRegisters, broadcast_register: int, shape: Shape) -> FeatureMap:
        broadcast = self[broadcast_register]
        is_scalar = self.storage(registers) is Storage.NONE
        if broadcast > reg.SCALAR_BROADCAST or is_scalar != (broadcast == reg.SCALAR_BROADCAST):
            raise NpuError(
                f"RegisterRange: an input with storage '{self.storage(registers)}' has broadcast {broadcast}"
            )
        height, width, depth = (1 if is_scalar or broadcast >> axis & 1 else shape[axis] for axis in range(3))
        return self.feature_map(registers, (height, width, depth))

    def window(self, unit: Unit) -> Window:
        window = POINT._replace(upscale=_field("IFM_UPSCALE", self[reg.IFM_UPSCALE], reg.UPSCALES))
        if unit is Unit.ELEMENTWISE:
            return window
        top, left, bottom, right = (self[register] for register in reg.PAD_BEFORE + reg.PAD_AFTER)
        window = window._replace(pad_before=(top, left), pad_after=(bottom, right))
        if unit is Unit.RESIZE:
            return window
        packed = self[reg.KERNEL_STRIDE]
        if packed & reg.SMALL_SUB_KERNELS:
            raise NpuError("RegisterRange: 4x4 sub-kernels are not supported")
        dilation = (1 + (packed >> 4 & 1), 1 + (packed >> 3 & 1))
        height, width = (self[register] // step + 1 for register, step in zip(reg.KERNEL_SIZE, dilation, strict=True))
        stride_y = 1 + (packed >> 1 & 1) + 2 * (packed >> 9 & 7)
        stride_x = 1 + (packed & 1) + 2 * (packed >> 6 & 7)
        return window._replace(size=(height, width), stride=(stride_y, stride_x), dilation=dilation)

    def resize_axis(self, registers: reg.ResizeRegisters, block_length: int) -> ResizeAxis:
        unit = self[registers.unit] + 1
        packed = self[registers.step]
        step = (packed >> 32 & reg.MAX_WHOLE_STEP) * unit + (packed & 0xFFFF)
        expected = reg.resize_steps(unit, step, block_length)
        if packed != expected:
            raise NpuError(
                f"ResizeStep: register {registers.step:#x} holds {packed:#x}, and a scale of {unit}/{step} "
                f"with a block of {block_length} needs {expected:#x}"
            )
        return ResizeAxis(unit, step, _signed(self[registers.offset], reg.RESIZE_OFFSET_BITS))

    def activation(self, output: Element) -> Activation:
        packed = self[reg.ACTIVATION]
        table = _field("the table function", packed & 31, _TABLES)
        number = 0 if table is None else packed >> 5 & 7
        if packed & reg.NO_CLAMP:
            return Activation(None, table, number)
        low, high = (_in_type(self[register], output) for register in reg.ACTIVATION_RANGE)
        return Activation((low, high), table, number)

    def accumulators(self) -> Accumulators:
        packed = self[reg.ACC_FORMAT]
        bits = _field("the accumulator width", packed & 3, reg.ACCUMULATOR_BITS)
        start = _field("the accumulators' start", packed >> 4 & 3, reg.STARTS)
        return Accumulators(bits, start, not packed & reg.NO_OUTPUT)

    def weight_format(self, operation: Operation) -> WeightFormat:
        if operation.unit not in (Unit.CONV, Unit.DEPTHWISE):
            return STANDARD
        packed = self[reg.WEIGHT_FORMAT]
        return WeightFormat(
            part_kernel=operation.unit is Unit.CONV and bool(self[reg.KERNEL_STRIDE] & reg.PART_KERNEL),
            sparse=bool(packed & reg.SPARSE_WEIGHTS),
            fast=bool(packed & reg.FAST_WEIGHTS),
        )

    def stream(self, region_register: int, base_register: int) -> Span:
        length = self[base_register + 1]
        return Span(self[region_register], self[base_register] if length else 0, length)

    def weights(self, is_fast: bool) -> tuple[Span, ...]:
        streams = tuple(self.stream(reg.WEIGHT_REGION, base) for base in reg.WEIGHT_BASES[: self._decoders])
        return streams[:1] if is_fast and not any(stream.length for stream in streams[1:]) else streams

    def first_input(self, operation: Operation, window: Window, shape: Shape) -> FeatureMap:
        if operation.is_elementwise:
            return self.elementwise_input(reg.IFM, reg.IFM_BROADCAST, shape)
        if operation.unit is Unit.RESIZE:
            height, width = (self[register] + 1 for register in reg.KERNEL_SIZE)
        else:
            height, width = (window.input_extent(axis, shape[axis]) for axis in (0, 1))
        depth = self[reg.IFM_DEPTH] + 1 if operation.mixes_channels else shape[2]
        return self.feature_map(reg.IFM, (height, width, depth))

    def second_input(self, kernel: Kernel) -> FeatureMap | None:
        if kernel.operation.is_binary:
            return self.elementwise_input(reg.IFM2, reg.IFM2_BROADCAST, kernel.shape)
        if kernel.operation is Operation.MATMUL:
            return self.feature_map(reg.IFM2, (1, kernel.shape[2], kernel.ifm.shape[2]))
        if kernel.accumulators.start is Start.IFM2 and not kernel.operation.is_elementwise:
            return self.feature_map(reg.IFM2, kernel.shape)
        return None

    def with_elementwise_fields(self, kernel: Kernel) -> Kernel:
        kernel = kernel._replace(ifm_scale=self.scaling(reg.IFM_SCALE))
        if kernel.operation.is_binary or kernel.operation is Operation.LEAKY_RELU:
            kernel = kernel._replace(ifm2_scale=self.scaling(reg.IFM2_SCALE))
        for source, storage in ((kernel.ifm, kernel.ifm_storage), (kernel.ifm2, kernel.ifm2_storage)):
            if source is not None and storage is Storage.NONE:
                kernel = kernel._replace(scalar=_in_type(self[reg.OP_SCALAR], source.element, 32))
        return kernel

    def with_resize_fields(self, kernel: Kernel) -> Kernel:
        if zero_point := self[reg.IFM2.zero_point]:
            raise NpuError(f"RegisterRange: a resize needs an IFM2_ZERO_POINT of 0, and it is {zero_point}")
        rows, columns = map(self.resize_axis, reg.RESIZE_AXES, kernel.block)
        return kernel._replace(resize=(rows, columns))

    def kernel(self, operation: Operation) -> Kernel:
        shape = self.extents(reg.OFM_SHAPE)
        precision = self[reg.OFM.precision]
        transposition = _field("the transposition", precision >> 11 & 7, _TRANSPOSITIONS)
        height, width, depth = (shape[axis] for axis in transposition.axes)
        ofm = self.feature_map(reg.OFM, (height, width, depth))
        window = self.window(operation.unit)
        accumulators = self.accumulators()
        weight_format = self.weight_format(operation)
        has_records = not precision & reg.GLOBAL_SCALE
        kernel = Kernel(
            operation,
            shape,
            self.first_input(operation, window, shape),
            ofm,
            self.extents(reg.BLOCK),
            _field("the micro-block", self[reg.ACC_FORMAT] >> 8, reg.MICRO_BLOCKS),
            ifm_storage=self.storage(reg.IFM),
            ofm_storage=self.storage(reg.OFM),
            window=window,
            accumulators=accumulators,
            weight_format=weight_format,
            weights=self.weights(weight_format.fast) if operation.has_weights else (),
            scale_records=self.stream(reg.SCALE_REGION, reg.SCALE_BASE) if has_records else None,
            scale=self.scaling(reg.OFM_SCALE),
            activation=self.activation(ofm.element),
            transposition=transposition,
            reversal=reg.REVERSALS[precision >> 9 & 3],
            block_dependency=self[reg.BLOCKDEP],
        )
        if (ifm2 := self.second_input(kernel)) is not None:
            kernel = kernel._replace(ifm2=ifm2, ifm2_storage=self.storage(reg.IFM2))
        if operation.is_elementwise:
            return self.with_elementwise_fields(kernel)
        return self.with_resize_fields(kernel) if operation.unit is Unit.RESIZE else kernel

    def transfer_side(self, registers: reg.DmaRegisters, shape: tuple[int, int]) -> DmaSide:
        packed = self[registers.region]
        is_indexed = bool(packed & reg.DMA_INDEXED)
        plane_stride = self[registers.plane_stride] if shape[0] > 1 else 0
        row_stride = self[registers.row_stride] if is_indexed or shape != (1, 1) else 0
        region = TABLE_REGION if packed & reg.DMA_TABLES else packed & 7
        return DmaSide(region, self[registers.base], (plane_stride, row_stride), is_indexed)

    def transfer(self) -> Dma:
        dimensions = _field("the count of dimensions", self[reg.DMA_SOURCE.region] >> 9 & 3, (1, 2, 3))
        planes = self[reg.DMA_PLANES] if dimensions == 3 else 1
        rows = self[reg.DMA_ROWS] if dimensions > 1 else 1
        source = self.transfer_side(reg.DMA_SOURCE, (planes, rows))
        destination = self.transfer_side(reg.DMA_DESTINATION, (planes, rows))
        indices = None
        if source.indexed or destination.indexed:
            skip = self[reg.DMA_INDEX_SKIP] if planes > 1 else 0
            indices = Indices(self[reg.DMA_INDEX_REGION], self[reg.DMA_INDEX_BASE], self[reg.DMA_INDEX_MAX], skip)
        return Dma(source, destination, self[reg.DMA_LENGTH], (planes, rows), indices)

    def command(self, code: int, parameter: int) -> Command:
        if code == reg.DMA_START:
            return self.transfer()
        if code == reg.DMA_WAIT:
            return DmaWait(parameter)
        if code == reg.KERNEL_WAIT:
            return KernelWait(parameter)
        if (code, parameter) not in _OPERATIONS:
            raise NpuError(f"UnknownCommand: code {code:#x} with parameter {parameter} is not a command")
        kernel = self.kernel(_OPERATIONS[code, parameter])
        if kernel.is_chained:
            self.forget(reg.LOST_IN_A_CHAIN, "a kernel of a chain")
        return kernel


class _Instruction(NamedTuple):
    position: int
    code: int
    value: int
    """The parameter, followed by the payload if there is one."""

    @property
    def end(self) -> int:
        return self.position + (2 if self.code & reg.HAS_PAYLOAD else 1)

    @property
    def target(self) -> int:
        """The byte offset that a branch goes to."""
        return self.value & 0xFFFFFFFF


def _instructions(words: Iterable[int]) -> Iterator[_Instruction]:
    """Up to and with the STOP."""
    numbered = enumerate(words)
    for position, word in numbered:
        code = word & 0xFFFF
        value = word >> 16
        if code & reg.HAS_PAYLOAD:
            value = value << 32 | next(numbered, (0, 0))[1]
        yield _Instruction(position, code, value)
        if code == reg.STOP:
            return
    raise NpuError("MissingStop: the command stream ends without STOP")


def _labels(instructions: Sequence[_Instruction]) -> dict[int, int]:
    """The number of the label at each byte offset that a branch goes to."""
    branches = [instruction for instruction in instructions if instruction.code == reg.BRANCH]
    starts = {instruction.position * _WORD_BYTES for instruction in instructions} if branches else set[int]()
    for branch in branches:
        if branch.target not in starts:
            raise NpuError(
                f"command stream word {branch.position}: BranchTarget: no command starts at byte {branch.target}"
            )
    return {target: number for number, target in enumerate(sorted({branch.target for branch in branches}))}


def read_stream(words: Iterable[int], accelerator: Accelerator) -> list[tuple[Command, int]]:
    """Each command, with the number of words that the stream spent on it."""
    instructions = list(_instructions(words))
    labels = _labels(instructions)
    registers = _Registers(accelerator)
    commands: list[tuple[Command, int]] = []
    counted = 0
    for instruction in instructions:
        position, code, value = instruction
        if position * _WORD_BYTES in labels:
            commands.append((Label(labels[position * _WORD_BYTES]), 0))
            registers.forget(list(registers), "the target of a branch")
        try:
            if code in reg.REGISTER_MASKS:
                registers.set(code, value)
                continue
            if code in (reg.STOP, reg.IRQ, reg.PMU_MASK):
                continue
            if code == reg.BRANCH:
                is_conditional = _field("the branch's condition", value >> 32, (False, True))
                command = Branch(labels[instruction.target], is_conditional)
            else:
                command = registers.command(code, value)
        except NpuError as error:
            raise NpuError(f"command stream word {position}: {error}") from None
        commands.append((command, instruction.end - counted))
        counted = instruction.end
    return commands
