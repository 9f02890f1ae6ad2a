"""Reading weight streams and scale records.

The compiler orders weights by reshaping them. Here each weight's place in the stream is worked out as a number.
"""

from typing import NamedTuple

import numpy as np

from ....hardware.arithmetic import Array
from ....hardware.operations import Function
from ....hardware.u55.commands import Kernel
from ...checker.addresses import up
from ...checker.bitstreams import decompress_exactly, weights_at
from .chips import Chip, channels_in_a_job

_GROUP = 8
"""Input channels that are multiplied in one step."""
_SUB_KERNEL = 8
_RECORD = np.dtype([("bias_low", "<u4"), ("bias_high", "i1"), ("multiplier", "<u4"), ("shift", "u1")])
_SHIFT_MASK = 63


class Traversal(NamedTuple):
    """How one core walks through its weights."""

    unit: int
    """Output channels that are multiplied in one step."""
    block_depth: int
    slice_depth: int
    tap_multiple: int
    dilation: tuple[int, int]
    is_depthwise: bool
    is_part_kernel: bool

    @staticmethod
    def of(kernel: Kernel, chip: Chip) -> "Traversal":
        is_depthwise = kernel.function is Function.DEPTHWISE
        tap_multiple = 1
        if is_depthwise or kernel.part_kernel:
            tap_multiple = 2 if kernel.part_kernel and kernel.ifm.element.bits == 16 else 4
        return Traversal(
            chip.micro_block[2],
            kernel.block[2] // len(kernel.weights),
            channels_in_a_job(kernel),
            tap_multiple,
            kernel.window.dilation,
            is_depthwise,
            kernel.part_kernel,
        )


class _Taps(NamedTuple):
    """Arrays over the window. The counts include padding."""

    number: Array
    """Within its sub-kernel."""
    in_sub_kernel: Array
    before_sub_kernel: Array
    total: int


def _taps(height: int, width: int, traversal: Traversal) -> _Taps:
    number, in_sub_kernel, before_sub_kernel = np.zeros((3, height, width, 1), np.int64)
    rows, columns = (_SUB_KERNEL // dilation for dilation in traversal.dilation)
    total = 0
    for top in range(0, height, rows):
        for left in range(0, width, columns):
            area = np.s_[top : top + rows, left : left + columns]
            shape = (min(rows, height - top), min(columns, width - left), 1)
            count = shape[0] * shape[1]
            padded = up(count, traversal.tap_multiple)
            number[area] = np.arange(count).reshape(shape)
            in_sub_kernel[area] = padded
            before_sub_kernel[area] = total
            total += padded
    return _Taps(number, in_sub_kernel, before_sub_kernel, total)


def _places(shape: tuple[int, ...], traversal: Traversal) -> tuple[Array, int]:
    """For each OHWI weight its place in the stream, and the length of the stream."""
    outputs, height, width, inputs = shape
    unit, block_depth, slice_depth = traversal.unit, traversal.block_depth, traversal.slice_depth
    taps = _taps(height, width, traversal)

    block, in_block = np.divmod(np.arange(outputs).reshape(-1, 1, 1, 1), block_depth)
    step, in_step = np.divmod(in_block, unit)
    steps_in_block = -(-np.minimum(outputs - block * block_depth, block_depth) // unit)

    input_slice, in_slice = np.divmod(np.arange(inputs), slice_depth)
    group, in_group = np.divmod(in_slice, _GROUP)
    input_multiple = _GROUP if traversal.is_part_kernel else slice_depth
    padded_inputs = 1 if traversal.is_depthwise else up(inputs, input_multiple)
    slice_width = np.minimum(padded_inputs - input_slice * slice_depth, slice_depth)

    channel_length = taps.total * padded_inputs
    block_start = block * up(block_depth, unit) * channel_length
    earlier_in_block = (input_slice * slice_depth * taps.total + taps.before_sub_kernel * slice_width) * unit
    start = block_start + earlier_in_block * steps_in_block
    if traversal.is_depthwise:
        within = (step * taps.in_sub_kernel + taps.number) * unit + in_step
    else:
        if traversal.is_part_kernel:
            cycle = (group * steps_in_block + step) * taps.in_sub_kernel + taps.number
        else:
            cycle = (step * taps.in_sub_kernel + taps.number) * (slice_depth // _GROUP) + group
        within = cycle * (unit * _GROUP) + (in_step * _GROUP + in_group)
    whole_blocks, rest = divmod(outputs, block_depth)
    length = (whole_blocks * up(block_depth, unit) + up(rest, unit)) * channel_length
    return start + within, length


def read_weights(stream: bytes, shape: tuple[int, ...], traversal: Traversal) -> Array:
    """The OHWI weights of one core."""
    places, length = _places(shape, traversal)
    return weights_at(decompress_exactly(stream, length), places)


def read_records(stream: bytes, channels: int) -> tuple[Array, Array, Array]:
    """The bias, multiplier and shift of each channel."""
    records = np.frombuffer(stream, _RECORD, channels)
    bias = (records["bias_high"].astype(np.int64) << 32) + records["bias_low"]
    return bias, records["multiplier"].astype(np.int64), records["shift"].astype(np.int64) & _SHIFT_MASK
