"""The words of a command stream to whole commands."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from ..errors import NpuError
from ..feature_maps import FeatureMap, Layout, Span, Tiles
from ..geometry import POINT, Shape, Window
from ..operations import UNSCALED, Element, Function, OperandScales, Scale
from . import registers as reg
from .accelerators import Accelerator
from .commands import Activation, Command, Dma, DmaWait, Kernel, KernelWait, Scalar, Shram

T = TypeVar("T")
_FUNCTIONS = {operation: function for function, operation in reg.OPERATIONS.items()}
_CURVES = {code: curve for curve, code in reg.CURVES.items()}
_CLIPS = {code: element for element, code in reg.CLIPS.items()}


def _field(name: str, code: int, meanings: Sequence[T] | Mapping[int, T]) -> T:
    try:
        return meanings[code]
    except LookupError:
        raise NpuError(f"RegisterRange: {name} has the reserved or unsupported value {code}") from None


def _signed(value: int, bits: int) -> int:
    value &= (1 << bits) - 1
    return value - (value >> bits - 1 << bits)


def _in_type(value: int, element: Element) -> int:
    return _signed(value, 16) if element.signed else value


def _element(precision: int, width_bit: int) -> Element:
    return Element.of(_field("the element width", precision >> width_bit & 3, (8, 16, 32)), bool(precision & 1))


class _Registers(dict[int, int]):
    """Register values, and the commands that they describe."""

    def __missing__(self, register: int) -> int:
        raise NpuError(f"UnsetRegister: the operation depends on register {register:#x}, which was never set")

    def scale(self, register: int) -> Scale:
        return Scale(self[register] & 0xFFFFFFFF, self[register] >> 32)

    def extents(self, height: int, width: int, depth: int) -> Shape:
        return self[height] + 1, self[width] + 1, self[depth] + 1

    def feature_map(self, registers: reg.MapRegisters, shape: Shape) -> FeatureMap:
        precision = self[registers.precision]
        element = _element(precision, 1 if registers is reg.OFM else 2)
        layout = _field("the layout", precision >> 6 & 3, (Layout.NHWC, Layout.BRICKS))
        width0, height0 = self[registers.width0] + 1, self[registers.width0 + 1] + 1
        tiles = None
        if width0 < shape[1] or height0 < shape[0]:
            first, second, third = (self.get(registers.base + index, 0) for index in (1, 2, 3))
            tiles = Tiles(height0, self.get(registers.width0 + 2, 0) + 1, width0, (first, second, third))
        stride_x, stride_y, stride_c = (_signed(self.get(registers.base + index, 0), 40) for index in (4, 5, 6))
        strides = (stride_y, stride_x, stride_c)
        zero_point = _in_type(self[registers.zero_point], element)
        return FeatureMap(
            self[registers.region], self[registers.base], shape, element, strides, layout, zero_point, tiles
        )

    def window(self) -> Window:
        packed = self[reg.KERNEL_STRIDE]
        if packed >> 5 & 1:
            raise NpuError("RegisterRange: 4x4 sub-kernels are not supported")
        dilation = (1 + (packed >> 4 & 1), 1 + (packed >> 3 & 1))
        return Window(
            (self[reg.KERNEL_HEIGHT] // dilation[0] + 1, self[reg.KERNEL_WIDTH] // dilation[1] + 1),
            (1 + (packed >> 1 & 1) + 2 * (packed >> 9 & 7), 1 + (packed & 1) + 2 * (packed >> 6 & 7)),
            dilation,
            (self[reg.PAD_TOP], self[reg.PAD_LEFT]),
            (self[reg.PAD_BOTTOM], self[reg.PAD_RIGHT]),
            _field("IFM_UPSCALE", self.get(reg.IFM_UPSCALE, 0), reg.UPSCALES),
        )

    def activation(self, output: Element) -> Activation:
        packed = self[reg.ACTIVATION]
        selected = packed & 31
        is_table = reg.FIRST_TABLE <= selected < reg.FIRST_TABLE + 8
        return Activation(
            _in_type(self[reg.ACTIVATION_MIN], output),
            _in_type(self[reg.ACTIVATION_MAX], output),
            None if is_table else _field("ACTIVATION", selected, _CURVES),
            selected - reg.FIRST_TABLE if is_table else None,
            _field("the clip range", packed >> 12 & 7, _CLIPS),
        )

    def streams(self, region_register: int, bases: tuple[int, int]) -> tuple[Span, ...]:
        cores = self.get(reg.PARALLEL_MODE, 0) + 1
        return tuple(Span(self[region_register], self.get(base, 0), self[base + 1]) for base in bases[:cores])

    def operand_scales(self) -> OperandScales:
        precision = self[reg.IFM.precision]
        mode = _field("the operand scale mode", precision >> 8 & 3, (0, 1, 2))
        rounding = _field("the operand rounding", precision >> 14, reg.ROUNDINGS)
        if mode:
            return OperandScales(mode, self.scale(reg.OPA_SCALE), 1, rounding)
        return OperandScales(0, Scale(self[reg.OPA_SCALE] & 0xFFFF), self[reg.OPB_SCALE], rounding)

    def with_second_operand(self, kernel: Kernel) -> Kernel:
        broadcast = self[reg.IFM2_BROADCAST]
        kernel = kernel._replace(
            swap_operands=bool(broadcast & reg.SWAP_OPERANDS),
            operand_scales=self.operand_scales() if kernel.function in (Function.ADD, Function.SUB) else None,
            shram=kernel.shram._replace(ifm2_start=self.get(reg.IFM2_IB_START, 0)),
        )
        if broadcast & reg.USE_SCALAR:
            element = _element(self[reg.IFM2.precision], 2)
            value, zero_point = (_in_type(self[code], element) for code in (reg.IFM2_SCALAR, reg.IFM2.zero_point))
            return kernel._replace(scalar=Scalar(value, element, zero_point))
        height, width, depth = (1 if broadcast >> axis & 1 else kernel.ofm.shape[axis] for axis in range(3))
        return kernel._replace(ifm2=self.feature_map(reg.IFM2, (height, width, depth)))

    def kernel(self, function: Function) -> Kernel:
        ofm = self.feature_map(reg.OFM, self.extents(reg.OFM_HEIGHT, reg.OFM_WIDTH, reg.OFM_DEPTH))
        window = POINT if function.is_elementwise else self.window()
        depth = self[reg.IFM_DEPTH] + 1 if function.mixes_channels else ofm.shape[2]
        ifm_shape = (window.input_extent(0, ofm.shape[0]), window.input_extent(1, ofm.shape[1]), depth)
        precision = self[reg.OFM.precision]
        is_global = precision & reg.GLOBAL_SCALE
        divides_itself = function is Function.AVERAGE_POOL and window.is_padded
        has_records = not (is_global or divides_itself or function in UNSCALED or function.is_elementwise)
        kernel = Kernel(
            function,
            self.feature_map(reg.IFM, ifm_shape),
            ofm,
            self.activation(ofm.element),
            self.extents(reg.BLOCK_HEIGHT, reg.BLOCK_WIDTH, reg.BLOCK_DEPTH),
            Shram(self[reg.IFM_IB_END], self[reg.AB_START]),
            window=window,
            part_kernel=function is Function.CONV and bool(self[reg.KERNEL_STRIDE] & reg.PART_KERNEL),
            weights=self.streams(reg.WEIGHT_REGION, reg.WEIGHT_BASES) if function.has_weights else (),
            scale_records=self.streams(reg.SCALE_REGION, reg.SCALE_BASES) if has_records else (),
            scale=self.scale(reg.OFM_SCALE) if is_global else None,
            rounding=_field("the rounding", precision >> 14, reg.ROUNDINGS),
            accumulator_bits=_field("ACC_FORMAT", self.get(reg.ACC_FORMAT, 0), reg.ACCUMULATOR_BITS),
            block_dependency=self[reg.BLOCKDEP],
        )
        return self.with_second_operand(kernel) if function.is_binary else kernel

    def transfer(self) -> Dma:
        source, destination = self[reg.DMA_SOURCE_REGION], self[reg.DMA_DESTINATION_REGION]
        if source > 7 or destination >> 9:
            raise NpuError("RegisterRange: only one-dimensional DMA from outside SHRAM is supported")
        span = Span(source, self[reg.DMA_SOURCE], self[reg.DMA_LENGTH])
        return Dma(span, self[reg.DMA_DESTINATION], None if destination >> 8 else destination)

    def command(self, code: int, parameter: int) -> Command:
        if code == reg.DMA_START:
            return self.transfer()
        if code == reg.DMA_WAIT:
            return DmaWait(parameter)
        if code == reg.KERNEL_WAIT:
            return KernelWait(parameter)
        if (code, parameter) not in _FUNCTIONS:
            raise NpuError(f"UnknownCommand: code {code:#x} with parameter {parameter} is not a command")
        return self.kernel(_FUNCTIONS[code, parameter])


def read_stream(words: Iterable[int], accelerator: Accelerator) -> list[tuple[Command, int]]:
    """Each command, with the number of words that the stream spent on it."""
    registers = _Registers()
    commands: list[tuple[Command, int]] = []
    numbered = enumerate(words)
    previous = -1
    for position, word in numbered:
        code, value = word & 0xFFFF, word >> 16
        if code == reg.STOP:
            return commands
        if code & reg.HAS_PAYLOAD:
            value = value << 32 | next(numbered, (0, 0))[1]
        try:
            if code in reg.REGISTER_BITS:
                if value >> reg.REGISTER_BITS[code]:
                    raise NpuError(
                        f"RegisterRange: register {code:#x} has {reg.REGISTER_BITS[code]} bits and cannot hold {value}"
                    )
                if code == reg.PARALLEL_MODE and value >= accelerator.cores:
                    raise NpuError(f"RegisterRange: the stream uses two cores, and {accelerator.name} has one")
                registers[code] = value
            elif code not in (reg.IRQ, reg.PMU_MASK):
                commands.append((registers.command(code, value), position - previous))
                previous = position
        except NpuError as error:
            raise NpuError(f"command stream word {position}: {error}") from None
    raise NpuError("MissingStop: the command stream ends without STOP")
