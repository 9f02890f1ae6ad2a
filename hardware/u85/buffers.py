"""Which micro-blocks and blocks a kernel may have.

Block sizes may be integers or arrays, so that a search can try many at once.
"""

from typing import NamedTuple

import numpy as np

from ..arithmetic import Array
from ..geometry import BRICK, SUB_KERNEL, Shape, Upscale, Window
from .accelerators import Accelerator
from .commands import STANDARD, Kernel, Operation, ResizeAxis, Unit, WeightFormat

MAX_BLOCK: Shape = (128, 128, 1024)
"""As stored, so after any transposition."""
Blocks = tuple[Array, Array, Array]
_Sizes = Array | int
_WIDE_MICRO_BLOCK = (1, 4)
_RESIZE_PIXEL_BYTES = 96
"""What each byte of an input element takes of the chaining buffer, for each column that a resize holds."""


class BufferNeeds(NamedTuple):
    """Everything but the block that decides whether a kernel fits the accelerator's own buffers."""

    operation: Operation
    window: Window
    ifm_shape: Shape
    ifm_bytes: int
    accumulator_bits: int = 32
    weight_format: WeightFormat = STANDARD
    has_output: bool = True
    resize_columns: ResizeAxis | None = None

    @staticmethod
    def of(kernel: Kernel) -> "BufferNeeds":
        return BufferNeeds(
            kernel.operation,
            kernel.window,
            kernel.ifm.shape,
            1 if kernel.operation is Operation.NONE else kernel.ifm.element.size,
            kernel.accumulators.bits,
            kernel.weight_format,
            kernel.accumulators.has_output,
            kernel.resize and kernel.resize[1],
        )


def _depths_on_small_parts(needs: BufferNeeds) -> tuple[int, ...]:
    operation = needs.operation
    if operation is Operation.CONV:
        is_pointwise = needs.window.size == (1, 1) and not needs.weight_format.part_kernel
        return (8, 16) if needs.ifm_bytes == 2 and is_pointwise else (8,)
    if operation.mixes_channels:
        return (8,)
    if operation.unit is Unit.RESIZE:
        return (8, 16)
    return (16,) if needs.ifm_bytes == 1 else (8,)


def micro_blocks(accelerator: Accelerator, needs: BufferNeeds) -> list[Shape]:
    """Those that the kernel may use."""
    operation = needs.operation
    every = accelerator.micro_blocks
    if operation.is_elementwise or accelerator.macs == 512 or (operation is Operation.NONE and not needs.has_output):
        return list(every)
    if accelerator.macs < 512:
        return [micro for micro in every if micro[2] in _depths_on_small_parts(needs)]
    if operation is Operation.CONV:
        return list(every)
    return [micro for micro in every if (micro[2] > BRICK) == (operation is Operation.MATMUL)]


def slice_depth(accelerator: Accelerator, micro_depth: int, weight_format: WeightFormat, ifm_bytes: int) -> int:
    """How many input channels a convolution or a reduction takes at a time."""
    if weight_format.part_kernel:
        return 16
    if weight_format.sparse:
        return 128 if ifm_bytes == 1 else 64
    return 32 if ifm_bytes == 4 or (micro_depth == BRICK and accelerator.macs < 512) else 64


def _input_units(accelerator: Accelerator, micro: Shape) -> tuple[tuple[int, int, int], ...]:
    """The height, width and bytes in which the input buffer is given out: to pixels of up to 16 bytes, 32, or more."""
    height, width = _WIDE_MICRO_BLOCK if micro[:2] == _WIDE_MICRO_BLOCK else (2, 2)
    if accelerator.macs == 128:
        return (1, 2, 16), (1, 1, 32), (1, 1, 32)
    if accelerator.macs <= 512:
        return (height, width, 16), (1, 2, 32), (1, 1, 64)
    if accelerator.macs == 1024:
        return (2, 4, 16), (height, width, 32), (1, 2, 64)
    return (4, 4, 16), (2, 4, 32), (height, width, 64)


def _rounded(values: _Sizes, multiple: _Sizes) -> _Sizes:
    return -(-values // multiple) * multiple


def input_bytes(accelerator: Accelerator, needs: BufferNeeds, micro: Shape, blocks: Blocks) -> Array:
    """What one block's input takes of the input buffer, or the whole input if that is less."""
    window = needs.window
    depth: _Sizes = blocks[2]
    if needs.operation.mixes_channels:
        depth = slice_depth(accelerator, micro[2], needs.weight_format, needs.ifm_bytes)
    pixel_bytes = depth * needs.ifm_bytes
    kind = 1 * (pixel_bytes > 16) + (pixel_bytes > 32)
    every_unit = _input_units(accelerator, micro)
    units = np.array(every_unit).T[:, kind] if isinstance(kind, np.ndarray) and kind.ndim else every_unit[kind]
    of_block = _rounded(np.minimum(depth, needs.ifm_shape[2]) * needs.ifm_bytes, units[2])
    of_whole = _rounded(needs.ifm_shape[2] * needs.ifm_bytes, units[2])
    for axis in (0, 1):
        span = (blocks[axis] - 1) * window.stride[axis] + min(window.reach(axis), SUB_KERNEL)
        if window.upscale is not Upscale.NONE:
            span = span // 2 + 1
        of_block = of_block * _rounded(span, units[axis])
        of_whole = of_whole * _rounded(needs.ifm_shape[axis], units[axis])
    return np.minimum(of_block, of_whole)


def accumulator_bytes(needs: BufferNeeds, blocks: Blocks) -> Array:
    height, width, depth = blocks
    return height * width * (-(-depth // BRICK) * BRICK) * (4 if needs.accumulator_bits == 32 else 8)


def fits(accelerator: Accelerator, needs: BufferNeeds, micro: Shape, blocks: Blocks) -> Array:
    height, width, depth = blocks
    if needs.operation.is_elementwise:
        return np.ones_like(height, bool)
    if needs.resize_columns is not None:
        unit, step, _ = needs.resize_columns
        columns = accelerator.chaining_bytes // (_RESIZE_PIXEL_BYTES * needs.ifm_bytes)
        return (height == 1) & (depth <= BRICK) & ((width - 1) * step <= (columns - 2) * unit)
    has_inputs = input_bytes(accelerator, needs, micro, blocks) <= accelerator.input_bytes
    return has_inputs & (accumulator_bytes(needs, blocks) <= accelerator.accumulator_bytes)
