"""Settings that the registers allow, but that no known-good stream vouches for. We never emit them.

Those that depend on values, such as an overflow, are noted by the simulator as it meets them.
"""

from collections.abc import Iterable, Iterator

from ..feature_maps import FeatureMap, Layout
from ..geometry import POINT, Upscale
from ..operations import Element
from .commands import (
    TABLE_REGION,
    Branch,
    Command,
    Dma,
    Kernel,
    Label,
    Operation,
    Reversal,
    Rounding,
    Scaling,
    Start,
    Storage,
    Table,
    Transposition,
    Unit,
)

Settings = Iterator[tuple[bool, str]]
"""Whether each is used, and its description."""
UNKNOWN_FLAG = "a branch on other than one int8 result"
_FRACTION_BITS = 16
_WIDE_MULTIPLIER_BITS = 15
_LARGEST_AVERAGE = 8
_LONGEST_ARGMAX = 32768
_TABLE_TRANSFER_MULTIPLE = 16
_KEEPERS = (
    Operation.CONV,
    Operation.MATMUL,
    Operation.DEPTHWISE,
    Operation.SUM_POOL,
    Operation.MAX_POOL,
    Operation.NONE,
)
_PADDED_POOLS = (Operation.MAX_POOL, Operation.AVERAGE_POOL, Operation.SUM_POOL)
_UNSCALED_POOLS = (Operation.MAX_POOL, Operation.MIN_POOL, Operation.AVERAGE_POOL)
_SUMS = (Operation.ADD, Operation.SUB)


def _is_unit(scaling: Scaling) -> bool:
    return scaling.multiplier == 1 << scaling.shift


def _holds(element: Element, *values: int) -> bool:
    return all(element.min <= value <= element.max for value in values)


def _has_swapped_strides(feature_map: FeatureMap) -> bool:
    height, width, _ = feature_map.shape
    row_stride, column_stride, _ = feature_map.strides
    return feature_map.layout is Layout.NHWC and height > 1 and width > 1 and 0 < row_stride < column_stride


def _address_settings(feature_map: FeatureMap) -> Settings:
    height, width, depth = feature_map.shape
    is_bricks = feature_map.layout is Layout.BRICKS
    steps = (height > 1, width > 1 and not is_bricks, is_bricks and depth > 16)
    strides = [stride for stride, is_taken in zip(feature_map.strides, steps, strict=True) if is_taken]
    yield any(stride < 0 for stride in strides), "a negative stride"
    yield 0 in strides, "a stride of zero"
    yield _has_swapped_strides(feature_map), "swapped strides"
    yield feature_map.tiles is not None and feature_map.tiles.width0 < width, "tiles side by side"


def _has_unproven_zero_point(feature_map: FeatureMap) -> bool:
    return feature_map.element.bits == 16 and feature_map.zero_point != 0


def _map_settings(kernel: Kernel) -> Settings:
    for feature_map in kernel.memory_inputs:
        yield from _address_settings(feature_map)
    if kernel.ofm_storage is Storage.MEMORY:
        yield from _address_settings(kernel.ofm)
    for source in (kernel.ifm, kernel.ifm2):
        if source is not None:
            yield _has_unproven_zero_point(source), "a zero point on a 16-bit map"
            yield source.element.bits > 16 and source.zero_point != 0, "a zero point on an input of 32 or 64 bits"
            yield not _holds(source.element, source.zero_point), "a zero point outside its type"


def _rearrangement_settings(kernel: Kernel) -> Settings:
    if kernel.transposition is Transposition.HWC:
        yield kernel.reversal is not Reversal.NONE and kernel.operation.is_elementwise, "an elementwise reversal"
        return
    is_for_elementwise = kernel.transposition in (Transposition.HCW, Transposition.CHW)
    yield kernel.reversal is not Reversal.NONE, "a transposition with a reversal"
    yield kernel.ofm.element.bits == 64, "a transposed 64-bit OFM"
    yield kernel.operation.unit is Unit.RESIZE, "a transposed resize"
    yield kernel.operation.is_elementwise and not is_for_elementwise, "an elementwise transposition of W before H"


def _output_settings(kernel: Kernel) -> Settings:
    clamp, table, _ = kernel.activation
    output = kernel.ofm.element
    roundings = (Rounding.DOUBLE_UPWARD, Rounding.TRUNCATE)
    yield kernel.scale.rounding in roundings, f"the rounding {kernel.scale.rounding}"
    yield kernel.scale.lead != 0, "a lead on the output scale"
    yield from _rearrangement_settings(kernel)
    clamped = output if table is None else table.input
    yield not _holds(clamped, kernel.ofm.zero_point), "a zero point outside its type"
    yield clamp is not None and not _holds(clamped, *clamp), "a clamp outside its type"
    yield clamp is not None and clamp[0] > clamp[1], "a clamp whose bounds are in the wrong order"
    if table is None or table.input.bits > 8:
        yield _has_unproven_zero_point(kernel.ofm), "a zero point on a 16-bit map"
        has_either = clamp is not None or kernel.ofm.zero_point != 0
        yield output.bits > 16 and has_either, "a clamp or zero point on an OFM of 32 or 64 bits"
    if table is not None:
        is_narrower = clamp is not None and (clamp[0] > table.input.min or clamp[1] < table.input.max)
        yield table is Table.I8_TO_I16, "a table from 8 to 16 bits"
        yield is_narrower, "a clamp narrower than its table's input"
        yield table.output is not output, "a table whose entries are of another type than the OFM"


def _accumulator_settings(kernel: Kernel) -> Settings:
    operation = kernel.operation
    bits, start, has_output = kernel.accumulators
    is_global = has_output and kernel.scale_records is None
    is_long = kernel.scale.multiplier >> _WIDE_MULTIPLIER_BITS != 0
    yield bits == 48 and is_global and is_long, "a global scale of over 15 bits on 48-bit accumulators"
    yield start is Start.IFM2 and operation not in (Operation.CONV, Operation.NONE), f"a start from IFM2 in {operation}"
    yield (start is Start.KEEP or not has_output) and operation not in _KEEPERS, f"kept accumulators in {operation}"
    if start is Start.IFM2 and kernel.ifm2 is not None:
        expected = Element.I32 if bits == 32 else Element.I64
        yield kernel.ifm2.element is not expected, "a start from an IFM2 of another type than the accumulators"


def _product_settings(kernel: Kernel) -> Settings:
    bits, _, has_output = kernel.accumulators
    has_records = kernel.scale_records is not None
    yield kernel.ifm.element.bits == 16 and bits == 32, "products of 16-bit inputs in 32-bit accumulators"
    yield kernel.ifm.element.bits == 8 and bits == 48, "products of 8-bit inputs in 48-bit accumulators"
    if kernel.operation is Operation.MATMUL:
        yield kernel.shape[0] > 1, "weights from IFM2 with more than one row"
        yield has_records, "weights from IFM2 with scale records"
    else:
        yield has_output and not has_records, "a global scale with encoded weights"


def _pool_settings(kernel: Kernel) -> Settings:
    operation = kernel.operation
    window = kernel.window
    has_records = kernel.scale_records is not None
    is_wide = kernel.ifm.element.bits > 16
    yield window.is_padded and operation not in _PADDED_POOLS, f"padding in {operation}"
    yield operation in _UNSCALED_POOLS and (has_records or not _is_unit(kernel.scale)), f"a scale on {operation}"
    match operation:
        case Operation.ARGMAX_Y:
            yield True, "ARGMAX_Y"
        case Operation.ARGMAX_X:
            yield has_records or kernel.scale[:3] != (1, _FRACTION_BITS, Rounding.FLOOR), "another scale on ARGMAX"
            yield (
                window.size[0] > 1 or window.size[1] > _LONGEST_ARGMAX,
                "ARGMAX over other than one row of up to 32768",
            )
            yield is_wide, "ARGMAX of 32-bit inputs"
        case Operation.REDUCE_SUM:
            yield has_records, "scale records on a channel sum"
            yield window != POINT, "a channel sum with a window"
            yield is_wide and kernel.ifm.layout is Layout.BRICKS, "a channel sum of 32-bit bricks"
            yield kernel.accumulators.bits == 48, "a channel sum in 48-bit accumulators"
        case Operation.NONE:
            yield window != POINT, "POOL NONE with a window"
        case Operation.AVERAGE_POOL | Operation.SUM_POOL:
            yield is_wide, f"{operation} of 32-bit inputs"
            is_large = max(window.size) > _LARGEST_AVERAGE
            yield operation is Operation.AVERAGE_POOL and is_large, "an average over more than 8x8"
        case _:
            pass


def _elementwise_settings(kernel: Kernel) -> Settings:
    operation = kernel.operation
    input_bits = kernel.ifm.element.bits
    output_bits = kernel.ofm.element.bits
    takes_input_scales = input_bits < 32 and operation in (*_SUMS, Operation.LEAKY_RELU)
    has_input_scales = not (_is_unit(kernel.ifm_scale) and _is_unit(kernel.ifm2_scale))
    yield has_input_scales and not takes_input_scales, "an input scale on other than a narrow ADD, SUB or leaky ReLU"
    yield output_bits == 64, "an elementwise OFM of 64 bits"
    yield kernel.ofm_storage is Storage.NONE, "an elementwise kernel with no output"
    yield kernel.scale_records is not None, "scale records on an elementwise kernel"
    yield operation is Operation.DIV and input_bits < 32, "a division of narrow inputs"
    yield operation is Operation.CLZ and input_bits < 32, "CLZ of narrow inputs"
    holder = kernel.ifm if kernel.ifm_storage is Storage.NONE else kernel.ifm2 or kernel.ifm
    yield not _holds(holder.element, kernel.scalar or 0), "a scalar outside its type"
    if _is_unit(kernel.scale):
        return
    yield operation not in (*_SUMS, Operation.MUL, Operation.ABS), f"an output scale on {operation}"
    is_shift = operation is Operation.MUL and (input_bits == 32 or kernel.scale.multiplier == 1)
    yield output_bits == 32 and kernel.activation.table is None and not is_shift, "an output scale to 32 bits"
    yield operation is Operation.ABS and input_bits == 32, "an output scale on ABS of 32 bits"


def _resize_settings(kernel: Kernel) -> Settings:
    yield kernel.operation is Operation.REPLICATE, "a resize by REPLICATE"
    yield kernel.ifm.zero_point != 0, "a resize with an IFM zero point"
    yield kernel.scale.shift < _FRACTION_BITS, "a resize with a shift below 16"
    yield kernel.scale.multiplier != 1 or kernel.scale_records is not None, "a resize with a multiplier"
    yield any(not -unit <= offset < unit for unit, _, offset in kernel.resize or ()), "a resize offset of a whole input"


def _kernel_settings(kernel: Kernel) -> Settings:
    operation = kernel.operation
    upscale = kernel.window.upscale
    is_plain_convolution = operation is Operation.CONV and kernel.window.stride == (1, 1)
    yield upscale is Upscale.NEAREST, "nearest upscaling"
    yield upscale is Upscale.ZEROS and not is_plain_convolution, "zero insertion other than before a CONV of stride 1"
    yield from _map_settings(kernel)
    if kernel.accumulators.has_output:
        yield from _output_settings(kernel)
    if operation.is_elementwise:
        yield from _elementwise_settings(kernel)
        return
    yield from _accumulator_settings(kernel)
    if operation.unit is Unit.RESIZE:
        yield from _resize_settings(kernel)
    elif operation.unit is Unit.POOL:
        yield from _pool_settings(kernel)
    else:
        yield from _product_settings(kernel)


def _transfer_settings(transfer: Dma) -> Settings:
    yield transfer.source.indexed and transfer.destination.indexed, "a transfer with both sides indexed"
    yield transfer.source.region == TABLE_REGION, "a transfer out of the table memory"
    if transfer.destination.region == TABLE_REGION:
        yield transfer.shape != (1, 1) or transfer.indices is not None, "a table transfer with strides or an index"
        sizes = (transfer.source.base, transfer.destination.base, transfer.length)
        yield any(size % _TABLE_TRANSFER_MULTIPLE for size in sizes), "a table transfer that is not in multiples of 16"


def unproven_settings(command: Command) -> list[str]:
    if not isinstance(command, Kernel | Dma):
        return []
    settings = _kernel_settings(command) if isinstance(command, Kernel) else _transfer_settings(command)
    return [description for is_used, description in settings if is_used]


def _sets_flag(kernel: Kernel) -> bool:
    return kernel.shape == (1, 1, 1) and kernel.ofm.element is Element.I8 and kernel.accumulators.has_output


def unproven_in_stream(commands: Iterable[Command]) -> Iterator[tuple[int, str]]:
    """Each setting, after the index of its command."""
    next_buffer = 0
    last_kernel: Kernel | None = None
    for index, command in enumerate(commands):
        yield from ((index, setting) for setting in unproven_settings(command))
        match command:
            case Kernel():
                is_chained = command.ofm_storage is Storage.CHAINED
                if is_chained and command.ofm.region != next_buffer:
                    yield index, "chaining buffers in another order"
                next_buffer = next_buffer + 1 if is_chained else 0
                last_kernel = command
            case Label():
                # Which kernel ran last is then known only in a run.
                last_kernel = None
            case Branch(conditional=True) if last_kernel is not None and not _sets_flag(last_kernel):
                yield index, UNKNOWN_FLAG
            case _:
                pass
