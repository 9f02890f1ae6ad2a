"""Whether a kernel's block is one that the hardware can compute, and fits the buffers that it lays out."""

from collections.abc import Iterator

from ....hardware.feature_maps import Layout
from ....hardware.geometry import Upscale
from ....hardware.u85.commands import Kernel, Operation, Reversal, Unit
from ...checker.addresses import LANES, up
from ...checker.blocks import dilated_size
from ...findings import Fault
from .chips import SUB_KERNEL, Chip

_LARGEST_BLOCK = (128, 128, 1024)
_RESIZE_COLUMN = 96
"""The bytes of the chaining buffer that a column of 8-bit inputs takes."""
_INPUT_UNITS = {
    128: ((1, 2, 16), (1, 1, 32), (1, 1, 32)),
    256: ((2, 2, 16), (1, 2, 32), (1, 1, 64)),
    512: ((2, 2, 16), (1, 2, 32), (1, 1, 64)),
    1024: ((2, 4, 16), (2, 2, 32), (1, 2, 64)),
    2048: ((4, 4, 16), (2, 4, 32), (2, 2, 64)),
}
"""The rows, columns and bytes in which the input buffer is filled, for pixels of up to 16 bytes, 32 and more."""


def _input_size(kernel: Kernel) -> int:
    return 1 if kernel.operation is Operation.NONE else kernel.ifm.element.size


def _is_micro_block_allowed(kernel: Kernel, chip: Chip) -> bool:
    operation = kernel.operation
    depth = chip.micro_depth(kernel)
    if kernel.micro_block not in chip.micro_blocks:
        return False
    match operation:
        case Operation.NONE if not kernel.accumulators.has_output:
            return True
        case Operation.CONV:
            is_wide_point = _input_size(kernel) == 2 and kernel.window.size == (1, 1)
            return not chip.is_small or depth == 8 or (is_wide_point and not kernel.weight_format.part_kernel)
        case Operation.MATMUL:
            return depth == 8 if chip.is_small else chip.macs == 512 or depth > 16
        case Operation.REDUCE_SUM:
            return depth == (8 if chip.is_small else 16)
        case _ if operation.unit in (Unit.DEPTHWISE, Unit.POOL):
            return depth == (8 if chip.is_small and _input_size(kernel) > 1 else 16)
        case _:
            return operation.is_elementwise or chip.is_small or depth == 16


def _shape_rules(kernel: Kernel, chip: Chip) -> Iterator[tuple[bool, str]]:
    height, width, depth = kernel.block
    micro_height, micro_width = kernel.micro_block
    stored = [kernel.block[axis] for axis in kernel.transposition.axes]
    yield all(map(int.__le__, stored, _LARGEST_BLOCK)), "at most 128x128x1024 as stored"
    yield depth % LANES == 0 or depth >= kernel.shape[2], "a multiple of 16 deep, or as deep as the result"
    if kernel.transposition.axes[2] != 2 and kernel.ofm.layout is Layout.BRICKS:
        yield stored[2] % LANES == 0, "a multiple of 16 on the axis that is stored in bricks"
    if kernel.reversal is Reversal.C:
        yield depth <= LANES, "at most 16 deep, to reverse channels"
    if kernel.operation.unit is Unit.RESIZE:
        yield height == 1 and depth <= LANES, "one row of at most 16 channels, to resize"
        return
    yield height % micro_height == 0 and width % micro_width == 0, "whole micro-blocks in height and width"
    if not kernel.operation.is_elementwise:
        yield depth % chip.micro_depth(kernel) == 0, "whole micro-blocks in depth"


def _input_bytes(kernel: Kernel, chip: Chip) -> int:
    """Those of one job, or of the whole input if that is less."""
    window = kernel.window
    size = _input_size(kernel)
    depth = chip.channels_in_a_job(kernel) if kernel.operation.mixes_channels else kernel.block[2]
    unit = _INPUT_UNITS[chip.macs][0 if depth * size <= 16 else 1 if depth * size <= 32 else 2]
    if unit[:2] == (2, 2) and kernel.micro_block == (1, 4):
        unit = (1, 4, unit[2])

    def filled(rows: int, columns: int, channels: int) -> int:
        return up(rows, unit[0]) * up(columns, unit[1]) * up(channels * size, unit[2])

    rows, columns = (
        (kernel.block[axis] - 1) * window.stride[axis] + min(dilated_size(window, axis), SUB_KERNEL) for axis in (0, 1)
    )
    if window.upscale is not Upscale.NONE:
        rows, columns = (up(span + (window.upscale is Upscale.NEAREST), 2) // 2 for span in (rows, columns))
    return min(filled(rows, columns, min(depth, kernel.ifm.shape[2])), filled(*kernel.ifm.shape))


def _room(buffer: str, needed: int, given: int) -> Iterator[Fault]:
    if needed > given:
        yield Fault("BufferSize", f"the block needs {needed} bytes of the {buffer} buffer, which has {given}")


def buffer_faults(kernel: Kernel, chip: Chip) -> Iterator[Fault]:
    """The later kernels of a chain have the block of the first."""
    if kernel.continues_chain:
        return
    if not _is_micro_block_allowed(kernel, chip):
        yield Fault("MicroBlock", f"this {kernel.operation} may not have the micro-block {kernel.micro_block}")
        return
    for is_kept, rule in _shape_rules(kernel, chip):
        if not is_kept:
            yield Fault("BlockShape", f"the block is {kernel.block}, and must be {rule}")
    height, width, depth = kernel.block
    if kernel.resize is not None:
        unit, step, _ = kernel.resize[1]
        columns = up((width - 1) * step, unit) // unit + 2
        yield from _room("chaining", columns * _RESIZE_COLUMN * _input_size(kernel), chip.chaining_buffer)
    elif not kernel.operation.is_elementwise:
        sums = height * width * up(depth, LANES)
        yield from _room("accumulator", sums * (4 if kernel.accumulators.bits == 32 else 8), chip.accumulator_buffer)
        yield from _room("input", _input_bytes(kernel, chip), chip.input_buffer)
