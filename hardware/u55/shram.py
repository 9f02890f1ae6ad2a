"""How a kernel's blocks are laid out in the accelerator's internal memory.

The size functions take block sizes as integers or as arrays, so that a search can try many at once.
"""

from typing import Any, NamedTuple

import numpy as np

from ..geometry import SUB_KERNEL, Shape, Upscale, Window, round_up
from ..operations import Function
from .accelerators import BANK_BYTES, Accelerator
from .commands import Kernel, Shram

MAX_BLOCK: Shape = (32, 64, 128)
OUTPUT_BANKS = 2
Sizes = Any
"""An integer, or an array of them."""


class BufferNeeds(NamedTuple):
    """Everything but the block shape that decides a kernel's SHRAM layout."""

    function: Function
    window: Window
    ifm_depth: int
    ifm_bytes: int
    ofm_height: int
    part_kernel: bool
    accumulator_bits: int
    has_ifm2: bool
    has_table: bool

    @staticmethod
    def of(kernel: Kernel) -> "BufferNeeds":
        return BufferNeeds(
            kernel.function,
            kernel.window,
            kernel.ifm.shape[2],
            kernel.ifm.element.size,
            kernel.ofm.shape[0],
            kernel.part_kernel,
            kernel.accumulator_bits,
            kernel.ifm2 is not None,
            kernel.activation.table_slot is not None,
        )


def ifm_slice_depth(part_kernel: bool, ifm_bytes: int) -> int:
    """How many input channels a convolution or a reduction takes in one job."""
    return 16 if part_kernel or ifm_bytes == 2 else 32


def top_bank(accelerator: Accelerator, has_table: bool) -> int:
    return accelerator.banks - (0 if accelerator.shares_table_banks and not has_table else 2)


def _double_buffered(size: Sizes, granule: int) -> Sizes:
    return round_up(2 * -(-size // BANK_BYTES), granule)


def ifm_banks(accelerator: Accelerator, needs: BufferNeeds, block: tuple[Sizes, Sizes, Sizes]) -> Sizes:
    window = needs.window
    area = 1
    for axis in (0, 1):
        span = (block[axis] - 1) * window.stride[axis] + min(window.reach(axis), SUB_KERNEL)
        if window.upscale is not Upscale.NONE:
            span = (span + (2 if window.upscale is Upscale.NEAREST else 1)) // 2
        area = area * round_up(span, accelerator.micro_block[axis])
    depth = block[2]
    if needs.function.mixes_channels:
        depth = min(needs.ifm_depth, ifm_slice_depth(needs.part_kernel, needs.ifm_bytes))
        depth = round_up(depth, 4 if needs.ifm_bytes == 2 else 8)
    granule = accelerator.ifm_granules[needs.ifm_bytes // 2]
    return _double_buffered(area * round_up(depth * needs.ifm_bytes, 8), granule)


def accumulator_banks(accelerator: Accelerator, needs: BufferNeeds, block: tuple[Sizes, Sizes, Sizes]) -> Sizes:
    height, width, depth = block
    if accelerator.micro_block[0] == 2 and needs.ofm_height == 1 and needs.window.size[0] == 1:
        height = 1
    size = height * width * round_up(depth, 8) * needs.accumulator_bits // 8
    return _double_buffered(size, accelerator.accumulator_granules[needs.accumulator_bits == 40])


def fits(accelerator: Accelerator, needs: BufferNeeds, block: tuple[Sizes, Sizes, Sizes]) -> Sizes:
    banks = ifm_banks(accelerator, needs, block)
    if needs.function.is_elementwise:
        banks = banks * (1 + needs.has_ifm2)
    else:
        banks = banks + accumulator_banks(accelerator, needs, block)
    return np.less_equal(OUTPUT_BANKS + banks, top_bank(accelerator, needs.has_table))


def layout(accelerator: Accelerator, needs: BufferNeeds, block: Shape) -> Shram:
    top = top_bank(accelerator, needs.has_table)
    ifm_end = OUTPUT_BANKS + ifm_banks(accelerator, needs, block)
    if needs.function.is_elementwise:
        return Shram(top, top, ifm_end if needs.function.is_binary else None)
    return Shram(ifm_end, top - accumulator_banks(accelerator, needs, block))
