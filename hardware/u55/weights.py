"""Weight streams and scale records: their order, and their bytes."""

from typing import NamedTuple

import numpy as np

from .. import _mlw  # pyright: ignore[reportMissingModuleSource]
from ..arithmetic import Array
from ..geometry import SUB_KERNEL, round_up
from .shram import ifm_slice_depth

RECORD_BYTES = 10
STREAM_ALIGNMENT = 16


class WeightOrder(NamedTuple):
    """What the order of one core's weights depends on."""

    micro_depth: int
    block_depth: int
    depthwise: bool
    part_kernel: bool
    ifm_bytes: int
    dilation: tuple[int, int]

    @property
    def taps_per_step(self) -> int:
        if self.depthwise:
            return 4
        return 4 // self.ifm_bytes if self.part_kernel else 1


def _pad_axis(values: Array, axis: int, multiple: int) -> Array:
    shape = list(values.shape)
    shape[axis] = -shape[axis] % multiple
    return np.concatenate([values, np.zeros(shape, values.dtype)], axis) if shape[axis] else values


def _equal_runs(length: int, run: int) -> list[tuple[slice, int]]:
    """Cut `length` into a range of whole runs and a range for the short one, each with its count of runs."""
    whole = length // run * run
    ranges = [(slice(0, whole), whole // run), (slice(whole, length), 1)]
    return [(part, count) for part, count in ranges if part.stop > part.start]


def _order_blocks(blocks: Array, order: WeightOrder) -> Array:
    """Order weights whose axes are block, micro-block, channel, kernel y, kernel x and input channel."""
    *outer, height, width, _ = blocks.shape
    step_y, step_x = (SUB_KERNEL // dilation for dilation in order.dilation)
    sub_kernels = [
        blocks[:, :, :, y : y + step_y, x : x + step_x].reshape(*outer, -1, blocks.shape[-1])
        for y in range(0, height, step_y)
        for x in range(0, width, step_x)
    ]
    sub_kernels = [_pad_axis(taps, 3, order.taps_per_step) for taps in sub_kernels]
    if order.depthwise:
        return np.concatenate([taps.swapaxes(2, 3).reshape(len(blocks), -1) for taps in sub_kernels], 1)
    depth = ifm_slice_depth(order.part_kernel, order.ifm_bytes)
    sub_kernels = [_pad_axis(taps, 4, 8 if order.part_kernel else depth) for taps in sub_kernels]
    # The axes become block, micro-block, channel, tap, input slice, group of 8, input channel.
    nesting = (0, 4, 5, 1, 3, 2, 6) if order.part_kernel else (0, 4, 1, 3, 5, 2, 6)
    parts: list[Array] = []
    for channels, slices in _equal_runs(sub_kernels[0].shape[4], depth):
        groups = [taps[..., channels].reshape(*taps.shape[:4], slices, -1, 8) for taps in sub_kernels]
        ordered = [group.transpose(nesting).reshape(len(blocks), slices, -1) for group in groups]
        parts.append(np.concatenate(ordered, 2).reshape(len(blocks), -1))
    return np.concatenate(parts, 1)


def stream_order(weights: Array, order: WeightOrder) -> Array:
    """OHWI weights in the order that the hardware takes them, with zeros for padding."""
    parts: list[Array] = []
    for channels, count in _equal_runs(len(weights), order.block_depth):
        blocks = _pad_axis(weights[channels].reshape(count, -1, *weights.shape[1:]), 1, order.micro_depth)
        blocks = blocks.reshape(count, -1, order.micro_depth, *weights.shape[1:])
        parts.append(_order_blocks(blocks, order).ravel())
    return np.concatenate(parts)


def compress(values: Array) -> bytes:
    """The MLW bitstream of weights that are in stream order."""
    return _mlw.encode(values.astype(np.int16, copy=False).tobytes())


def encode_weights(weights: Array, order: WeightOrder) -> bytes:
    return compress(stream_order(weights, order)) if len(weights) else b""


def encode_records(bias: Array, multipliers: Array, shifts: Array) -> bytes:
    fields = ((bias, 5), (multipliers, 4), (shifts, 1))
    columns = [values.astype("<i8").reshape(-1, 1).view(np.uint8)[:, :size] for values, size in fields]
    records = np.concatenate(columns, 1).tobytes()
    return records.ljust(round_up(len(records), STREAM_ALIGNMENT), b"\0")
