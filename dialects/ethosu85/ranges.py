"""The values that each field of a command may have, given the width of its register."""

from collections.abc import Iterator

from ...hardware.arithmetic import MAX_SHIFT
from ...hardware.feature_maps import FeatureMap, Span
from ...hardware.geometry import MAX_AXIS, MAX_DILATION, MAX_STRIDE, POINT, Window
from ...hardware.operations import Element
from ...hardware.u85 import registers as reg
from ...hardware.u85.accelerators import ADDRESS_BITS, TABLE_BYTES
from ...hardware.u85.commands import TABLE_REGION, UNSCALED, Dma, Kernel, Operation, Scaling, Storage
from ..constraints import outside

Faults = Iterator[str | None]
_LAST_ADDRESS = (1 << ADDRESS_BITS) - 1
_LAST_REGION = reg.REGISTER_MASKS[reg.IFM.region]
_LAST_TABLE = 7
_LONGEST_LEAD = 31
_INPUT_ROUNDINGS = reg.ROUNDINGS[:2]


def named_maps(kernel: Kernel) -> Iterator[tuple[str, FeatureMap, Storage]]:
    """POOL NONE has an IFM in its registers, and does not read it."""
    yield "IFM", kernel.ifm, Storage.NONE if kernel.operation is Operation.NONE else kernel.ifm_storage
    if kernel.ifm2 is not None:
        yield "IFM2", kernel.ifm2, kernel.ifm2_storage
    yield "OFM", kernel.ofm, kernel.ofm_storage


def _unsigned(what: str, values: int | tuple[int, ...], register: int, lowest: int = 0) -> str | None:
    """The register holds a value less `lowest`."""
    return outside(what, values, lowest, reg.REGISTER_MASKS[register] + lowest)


def _in_type(what: str, values: int | tuple[int, ...], element: Element, bits: int = 16) -> str | None:
    """Such a register is signed if its feature map is."""
    low = -(1 << bits - 1) if element.signed else 0
    return outside(what, values, low, low + (1 << bits) - 1)


def _map_faults(name: str, feature_map: FeatureMap) -> Faults:
    yield outside(f"an {name} extent", feature_map.shape, 1, MAX_AXIS)
    yield outside(f"an {name} region", feature_map.region, 0, _LAST_REGION)
    yield outside(f"an {name} base", feature_map.base, 0, _LAST_ADDRESS)
    yield outside(f"an {name} stride", feature_map.strides, -(_LAST_ADDRESS // 2), _LAST_ADDRESS // 2)
    yield _in_type(f"an {name} zero point", feature_map.zero_point, feature_map.element)
    if feature_map.tiles is not None:
        yield outside(f"an {name} tile extent", feature_map.tiles[:3], 1, MAX_AXIS)
        yield outside(f"an {name} base", feature_map.tiles.bases, 0, _LAST_ADDRESS)


def _window_faults(window: Window) -> Faults:
    yield outside("a stride", window.stride, 1, MAX_STRIDE)
    yield outside("a dilation", window.dilation, 1, MAX_DILATION)
    yield outside("a dilated kernel size", (window.reach(0), window.reach(1)), 1, MAX_AXIS)
    yield _unsigned("top or left padding", window.pad_before, reg.PAD_BEFORE[0])
    yield _unsigned("bottom or right padding", window.pad_after, reg.PAD_AFTER[0])


def _scaling_faults(scaling: Scaling) -> Faults:
    yield outside("a multiplier", scaling.multiplier, 0, (1 << reg.SCALE_BITS) - 1)
    yield outside("a shift", scaling.shift, 0, MAX_SHIFT)
    yield outside("a lead", scaling.lead, 0, _LONGEST_LEAD)


def _resize_faults(kernel: Kernel) -> Faults:
    farthest = 1 << reg.RESIZE_OFFSET_BITS - 1
    for (unit, step, offset), block_length in zip(kernel.resize or (), kernel.block, strict=False):
        yield _unsigned("a resize unit", unit, reg.RESIZE_AXES[0].unit, lowest=1)
        yield outside("a resize step", step, 1, (reg.MAX_WHOLE_STEP + 1) * unit - 1)
        yield outside("a resize offset", offset, -farthest, farthest - 1)
        yield outside("a block's resize step", (block_length - 1) * step // max(unit, 1), 0, reg.MAX_WHOLE_BLOCK_STEP)


def _stream_faults(span: Span, base_register: int) -> Faults:
    yield outside("a stream's region", span.region, 0, _LAST_REGION)
    yield outside("a stream's base", span.base, 0, _LAST_ADDRESS)
    yield _unsigned("a stream's length", span.length, base_register + 1)


def _output_faults(kernel: Kernel) -> Faults:
    clamp, table, table_number = kernel.activation
    bits = kernel.accumulators.bits
    yield outside("a result extent", kernel.shape, 1, MAX_AXIS)
    for extent, register in zip(kernel.block, reg.BLOCK, strict=True):
        yield _unsigned("a block extent", extent, register, lowest=1)
    yield _unsigned("BLOCKDEP", kernel.block_dependency, reg.BLOCKDEP)
    yield None if bits in reg.ACCUMULATOR_BITS else f"expected accumulators of 32 or 48 bits, got {bits}"
    yield clamp and _in_type("an activation bound", clamp, kernel.ofm.element)
    yield outside("a table number", table_number, 0, _LAST_TABLE if table is None else TABLE_BYTES // table.size - 1)
    yield from _scaling_faults(kernel.scale)


def kernel_range_faults(kernel: Kernel) -> Faults:
    for name, feature_map, _ in named_maps(kernel):
        yield from _map_faults(name, feature_map)
    yield from _output_faults(kernel)
    yield from _resize_faults(kernel)
    if kernel.window != POINT:
        yield from _window_faults(kernel.window)
    for scaling in (kernel.ifm_scale, kernel.ifm2_scale):
        if scaling != UNSCALED:
            yield from _scaling_faults(scaling)
            yield None if scaling.rounding in _INPUT_ROUNDINGS else f"an input has the rounding {scaling.rounding}"
    if kernel.scalar is not None:
        holder = kernel.ifm if kernel.ifm_storage is Storage.NONE else kernel.ifm2 or kernel.ifm
        yield _in_type("a scalar", kernel.scalar, holder.element, bits=32)
    for span in kernel.weights:
        yield from _stream_faults(span, reg.WEIGHT_BASES[0])
    if kernel.scale_records is not None:
        yield from _stream_faults(kernel.scale_records, reg.SCALE_BASE)


def transfer_range_faults(transfer: Dma) -> Faults:
    yield outside("a length", transfer.length, 1, _LAST_ADDRESS)
    yield outside("a count of planes or rows", transfer.shape, 1, reg.REGISTER_MASKS[reg.DMA_ROWS])
    for side in (transfer.source, transfer.destination):
        yield outside("a region", side.region, TABLE_REGION, _LAST_REGION)
        yield outside("an address or a stride", (side.base, *side.strides), 0, _LAST_ADDRESS)
        if side.region == TABLE_REGION:
            yield outside("a table's end", side.base + transfer.length, 0, TABLE_BYTES)
    if (indices := transfer.indices) is not None:
        yield outside("the indices' region", indices.region, 0, _LAST_REGION)
        yield outside("the indices' address or skip", (indices.base, indices.skip), 0, _LAST_ADDRESS)
        yield _unsigned("a largest index", indices.largest, reg.DMA_INDEX_MAX)
