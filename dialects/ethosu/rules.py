"""What the hardware demands of each kernel and transfer, taken alone."""

from collections.abc import Iterator
from typing import Protocol

from ...hardware.arithmetic import MAX_SHIFT
from ...hardware.feature_maps import FeatureMap, Layout
from ...hardware.footprints import tiles_of
from ...hardware.geometry import BRICK, MAX_AXIS, MAX_DILATION, MAX_STRIDE, POINT, SUB_KERNEL, ceil_div
from ...hardware.operations import Element, Function
from ...hardware.u55 import shram
from ...hardware.u55.accelerators import TABLE_BYTES, Accelerator
from ...hardware.u55.commands import Dma, DmaWait, Kernel, KernelWait
from ...hardware.u55.hazards import MAX_BLOCK_DEPENDENCY, overwritten_input, table_span
from ...hardware.u55.registers import CLIPS
from ...hardware.u55.weights import RECORD_BYTES
from ..constraints import Constraint, constraint, mismatch, outside
from ..tensors import format_shape

_LAST_REGION = 7


class HasAccelerator(Protocol):
    @property
    def accelerator(self) -> Accelerator: ...


class HasKernel(HasAccelerator, Protocol):
    @property
    def parameters(self) -> Kernel: ...


class HasDma(HasAccelerator, Protocol):
    @property
    def parameters(self) -> Dma: ...


class HasWait(Protocol):
    @property
    def parameters(self) -> DmaWait | KernelWait: ...


def _first(faults: Iterator[str | None]) -> str | None:
    return next(filter(None, faults), None)


def _named_maps(kernel: Kernel) -> list[tuple[str, FeatureMap]]:
    return [*zip(("IFM", "IFM2"), kernel.inputs, strict=False), ("OFM", kernel.ofm)]


def _sixteen_bits(what: str, values: tuple[int, ...], element: Element) -> str | None:
    low = -32768 * element.signed
    return outside(what, values, low, low + 65535)


def _register_faults(kernel: Kernel, accelerator: Accelerator) -> Iterator[str | None]:
    last_address = (1 << accelerator.address_bits) - 1
    for name, feature_map in _named_maps(kernel):
        yield outside(f"an {name} extent", feature_map.shape, 1, MAX_AXIS)
        yield outside(f"an {name} width", feature_map.element.bits, 8, 32)
        yield outside(f"an {name} region", feature_map.region, 0, _LAST_REGION)
        yield outside(f"an {name} base", [tile.base for tile in tiles_of(feature_map)], 0, last_address)
        yield outside(f"an {name} stride", feature_map.strides, -(last_address // 2), last_address // 2)
        yield _sixteen_bits(f"an {name} zero point", (feature_map.zero_point,), feature_map.element)
        yield feature_map.tiles and outside(f"an {name} tile extent", feature_map.tiles[:3], 1, MAX_AXIS)
    window, activation = kernel.window, kernel.activation
    if window is not POINT:
        yield outside("a stride", window.stride, 1, MAX_STRIDE)
        yield outside("a dilation", window.dilation, 1, MAX_DILATION)
        yield outside("a dilated kernel size", (window.reach(0), window.reach(1)), 1, MAX_AXIS)
        yield outside("top or left padding", window.pad_before, 0, 127)
        yield outside("bottom or right padding", window.pad_after, 0, 255)
    yield _sixteen_bits("an activation bound", (activation.min, activation.max), kernel.ofm.element)
    yield outside("a table slot", activation.table_slot or 0, 0, 7)
    yield None if activation.clip in CLIPS else f"there is no clip range for {activation.clip}"
    yield outside("BLOCKDEP", kernel.block_dependency, 0, MAX_BLOCK_DEPENDENCY)
    yield None if kernel.accumulator_bits in (32, 40) else f"accumulators have {kernel.accumulator_bits} bits"
    scales = kernel.operand_scales
    for scale in filter(None, (kernel.scale, scales and scales.first)):
        yield outside("a multiplier", scale.multiplier, 0, (1 << 32) - 1)
        yield outside("a shift", scale.shift, 0, MAX_SHIFT)
    if scales is not None:
        yield outside("an operand scale mode", scales.mode, 0, 2)
        yield outside("a second operand shift", scales.second_shift, 0, 0)
        yield outside("an operand multiplier", (scales.second, 0 if scales.mode else scales.first.multiplier), 0, 65535)
    if kernel.scalar is not None:
        yield _sixteen_bits("a scalar", (kernel.scalar.value, kernel.scalar.zero_point), kernel.scalar.element)
    for spans, longest in ((kernel.weights, (1 << 32) - 1), (kernel.scale_records, (1 << 20) - 1)):
        for span in spans:
            yield outside("a stream's region", span.region, 0, _LAST_REGION)
            yield outside("a stream's base", span.base, 0, last_address)
            yield outside("a stream's length", span.length, 0, longest)


@constraint("Every field fits its register.", blocking=True)
def register_range(op: HasKernel) -> str | None:
    return _first(_register_faults(op.parameters, op.accelerator))


@constraint("A kernel has the operands and the streams of its function, one stream for each core.", blocking=True)
def kernel_operands(op: HasKernel) -> str | None:
    kernel, cores = op.parameters, op.accelerator.cores
    function = kernel.function
    if function.is_elementwise and (kernel.window != POINT or kernel.scale_records):
        return "an elementwise kernel has a window or scale records"
    if function.has_weights and kernel.scale is None and not kernel.scale_records:
        return "there is no scale"
    if any(len({span.region for span in spans}) > 1 for spans in (kernel.weights, kernel.scale_records)):
        return "the cores' streams are in different regions"
    return (
        mismatch("second operands:", int(function.is_binary), (kernel.ifm2 is not None) + (kernel.scalar is not None))
        or outside(
            "a count of weight streams", len(kernel.weights), int(function.has_weights), cores * function.has_weights
        )
        or outside("a count of record streams", len(kernel.scale_records), 0, cores)
    )


@constraint("The IFM has the extent that the window reads, and IFM2 has the OFM's or is broadcast.", blocking=True)
def input_extent(op: HasKernel) -> str | None:
    kernel = op.parameters
    height, width, depth = kernel.ofm.shape
    if kernel.function is Function.REDUCE_SUM and depth != 1:
        return mismatch("an OFM depth of", 1, depth)
    if kernel.ifm2 and any(n not in (1, full) for n, full in zip(kernel.ifm2.shape, kernel.ofm.shape, strict=True)):
        return f"an IFM2 of {format_shape(kernel.ifm2.shape)} meets an OFM of {format_shape(kernel.ofm.shape)}"
    if kernel.function.mixes_channels:
        depth = kernel.ifm.shape[2]
    expected = (kernel.window.input_extent(0, height), kernel.window.input_extent(1, width), depth)
    return mismatch("an IFM of", expected, kernel.ifm.shape)


@constraint("NHWC addresses and strides are multiples of the element size; those of bricks and streams, of 16.")
def alignment(op: HasKernel) -> str | None:
    kernel = op.parameters
    for name, feature_map in _named_maps(kernel):
        stride_y, stride_x, stride_c = feature_map.strides
        in_bricks = feature_map.layout is Layout.BRICKS
        multiple = BRICK if in_bricks else feature_map.element.size
        for value in (stride_y, stride_c if in_bricks else stride_x, *(tile.base for tile in tiles_of(feature_map))):
            if value % multiple:
                return f"the {name} has a base or stride of {value}, which is no multiple of {multiple}"
    for span in kernel.weights + kernel.scale_records:
        if span.length and (span.base % 16 or span.length % 16):
            return f"a stream has the base {span.base} and the length {span.length}"
    return None


@constraint("Each function takes only the element types that the hardware has for it.")
def element_types(op: HasKernel) -> str | None:
    kernel = op.parameters
    function, bits = kernel.function, kernel.ifm.element.bits
    second = kernel.ifm2 or kernel.scalar
    if function.is_extra:
        return f"it has none for {function}"
    if second is not None and second.element.bits != bits:
        return f"the inputs have {bits} and {second.element.bits} bits"
    if (function.has_weights and bits == 32) or (function in (Function.SHR, Function.SHL) and bits != 32):
        return f"{function} has an input of {bits} bits"
    if (
        function is Function.REDUCE_SUM
        and bits == 32
        and (kernel.ifm.layout is Layout.BRICKS or kernel.accumulator_bits == 40)
    ):
        return "a 32-bit sum needs an NHWC input and 32-bit accumulators"
    return None


@constraint("An average with padding has a window of at most 8x8.")
def padded_average(op: HasKernel) -> str | None:
    kernel = op.parameters
    divides_itself = kernel.function is Function.AVERAGE_POOL and kernel.window.is_padded
    return outside("a window size", kernel.window.size, 1, SUB_KERNEL) if divides_itself else None


@constraint("Each core has a 10-byte scale record for each of its channels.")
def record_length(op: HasKernel) -> str | None:
    records, depth = op.parameters.scale_records, op.parameters.ofm.shape[2]
    for core, span in enumerate(records):
        needed = ceil_div(depth - core, len(records)) * RECORD_BYTES
        if span.length < needed:
            return f"core {core} needs {needed} bytes and has {span.length}"
    return None


@constraint(
    "A block is a multiple of the micro-block and at most 32x64x128. Its depth is a multiple of 16 or covers the OFM.",
    blocking=True,
)
def block_shape(op: HasKernel) -> str | None:
    block, micro_block = op.parameters.block, op.accelerator.micro_block
    extents = zip(block, micro_block, shram.MAX_BLOCK, strict=True)
    is_valid = all(0 < extent <= limit and extent % step == 0 for extent, step, limit in extents)
    if is_valid and (block[2] % BRICK == 0 or block[2] >= op.parameters.ofm.shape[2]):
        return None
    return f"the block is {format_shape(block)} and the micro-block {format_shape(micro_block)}"


@constraint(
    "The input buffers and the accumulators have the banks that the block needs, clear of each other and of tables."
)
def shram_layout(op: HasKernel) -> str | None:
    kernel, accelerator = op.parameters, op.accelerator
    needs, (ifm_end, accumulator_start, ifm2_start) = shram.BufferNeeds.of(kernel), kernel.shram
    banks, top = (shram.ifm_banks(accelerator, needs, kernel.block), shram.top_bank(accelerator, needs.has_table))
    first_free = shram.OUTPUT_BANKS + banks
    if kernel.ifm2 is not None:
        # Vela sets no banks aside for a single value, even when it lies in memory. The simulator notes that.
        second_banks = 0 if kernel.ifm2.shape == (1, 1, 1) else banks
        if fault := outside("IFM2_IB_START", ifm2_start or 0, first_free, top - second_banks):
            return fault
        first_free = (ifm2_start or 0) + second_banks
    if not kernel.function.is_elementwise:
        top -= shram.accumulator_banks(accelerator, needs, kernel.block)
    table = table_span(kernel, accelerator)
    return (
        outside("IB_END", ifm_end, first_free, top)
        or outside("AB_START", accumulator_start, ifm_end, top)
        or outside("a table's end", table.base + table.length - accelerator.table_base, 0, TABLE_BYTES)
    )


@constraint("A kernel overwrites its own input only element for element, in an elementwise function or a 1x1 pool.")
def input_overwritten(op: HasKernel) -> str | None:
    name = overwritten_input(op.parameters)
    return name and f"the OFM overlaps the {name}"


KERNEL_RULES = (
    register_range,
    kernel_operands,
    input_extent,
    alignment,
    element_types,
    padded_average,
    record_length,
    block_shape,
    shram_layout,
    input_overwritten,
)


def _transfer_range(op: HasDma) -> str | None:
    (source, destination, region), accelerator = op.parameters, op.accelerator
    last_address = (1 << accelerator.address_bits) - 1
    tables = accelerator.table_base, accelerator.table_base + TABLE_BYTES
    return (
        outside("a region", (source.region, region or 0), 0, _LAST_REGION)
        or outside("a length", source.length, 1, last_address)
        or outside("an address", (source.base, destination), 0, last_address)
        or (
            None
            if region is not None
            else outside("a SHRAM address", (destination, destination + source.length), *tables)
        )
    )


def _transfer_alignment(op: HasDma) -> str | None:
    source, destination, region = op.parameters
    values = (source.base, destination, source.length)
    if op.accelerator.is_u65:
        values = values[1:] if region is None else ()
    return next((f"{value} is no multiple of 16" for value in values if value % 16), None)


def _wait_range(op: HasWait) -> str | None:
    return outside("a count", op.parameters[0], 0, 1 if isinstance(op.parameters, DmaWait) else 3)


DMA_RULES = (
    Constraint(
        "RegisterRange", "Every field fits its register, and SHRAM is written only where tables live.", _transfer_range
    ),
    Constraint(
        "Alignment",
        "On Ethos-U55, and into SHRAM, a transfer's addresses and length are multiples of 16.",
        _transfer_alignment,
    ),
)
WAIT_RULES = (Constraint("RegisterRange", "At most 1 transfer or 3 kernels may remain running.", _wait_range),)
