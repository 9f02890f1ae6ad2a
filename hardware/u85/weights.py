"""Weight streams and scale records: their order, and their bytes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .. import _mlw  # pyright: ignore[reportMissingModuleSource]
from ..arithmetic import Array
from ..geometry import BRICK, SUB_KERNEL, Window, ceil_div, round_up
from .accelerators import Accelerator
from .buffers import slice_depth
from .commands import WeightFormat

RECORD_BYTES = 10
FAST_ALIGNMENT = 32
_QUAD = 4
"""The decoders take so many output channels each, in turn. A sparse run of inputs is as long."""
_MOST_SPARSE_WEIGHT = 127
_DEPTHWISE_GROUP = 10
_PALETTE_ENTRIES = 16
_SMALL_PALETTE_ENTRIES = 4
_ENTRY_BITS = 9
_FIRST_ENTRY_BIT = 112
_RAW_FLAG = 1
_TWO_BIT_FLAG = 2


class WeightOrder(NamedTuple):
    """What the order of a kernel's weights depends on."""

    accelerator: Accelerator
    micro_depth: int
    block_depth: int
    depthwise: bool
    format: WeightFormat
    ifm_bytes: int
    stride: tuple[int, int]
    dilation: tuple[int, int]


class _Traversal(NamedTuple):
    slice_depth: int
    lanes: int
    group: int
    """The taps are padded to a multiple of so many."""
    run: int
    spare_taps: int = 0
    """After each group."""


def _traversal(order: WeightOrder) -> _Traversal:
    macs = order.accelerator.macs
    if order.depthwise:
        spare_taps = 6 if macs > 512 else 0 if macs < 512 and order.ifm_bytes == 1 else 2
        return _Traversal(1, 1, _DEPTHWISE_GROUP, 1, spare_taps)
    depth = slice_depth(order.accelerator, order.micro_depth, order.format, order.ifm_bytes)
    run = 16 if order.format.sparse else 8
    if not order.format.part_kernel:
        return _Traversal(depth, lanes=depth, group=1, run=run)
    if order.format.sparse:
        return _Traversal(depth, lanes=16, group=10, run=run)
    return _Traversal(depth, lanes=16 // order.ifm_bytes, group=5 * order.ifm_bytes, run=run)


def _taps(rows: range, columns: range, stride: tuple[int, int]) -> Iterator[tuple[int, int]]:
    """Each phase of the stride in turn, to and fro along its rows."""
    for row_phase, column_phase in np.ndindex(stride):
        across = columns[column_phase :: stride[1]]
        for number, row in enumerate(rows[row_phase :: stride[0]]):
            yield from ((row, column) for column in (across[::-1] if number % 2 else across))


def _sub_kernels(size: tuple[int, int], order: WeightOrder, traversal: _Traversal) -> Iterator[list[int]]:
    """The numbers of each one's taps. The number after the last stands for a tap of zeros."""
    height, width = size
    tall, wide = (SUB_KERNEL // dilation for dilation in order.dilation)
    stride = order.stride if order.depthwise or order.format.part_kernel else (1, 1)
    group = traversal.group
    for left in range(0, width, wide):
        for top in range(0, height, tall):
            taps = _taps(range(top, min(top + tall, height)), range(left, min(left + wide, width)), stride)
            numbers = [row * width + column for row, column in taps]
            groups = (numbers[start : start + group] for start in range(0, len(numbers), group))
            yield [
                tap for each in groups for tap in each + [height * width] * (group + traversal.spare_taps - len(each))
            ]


def _slices(blocks: Array, depth: int, order: WeightOrder, sub_kernels: list[list[int]]) -> list[Array]:
    """For each slice of input channels its weights, as decoder, block and position.

    The axes of `blocks` are block, output channel, tap and input channel, padded to whole micro-blocks and slices.
    """
    traversal = _traversal(order)
    decoders = order.accelerator.decoders
    count, channels = blocks.shape[:2]
    outer = (count, channels // order.micro_depth, order.micro_depth // (_QUAD * decoders), decoders, _QUAD)
    slices: list[Array] = []
    for start in range(0, depth, traversal.slice_depth):
        lane_count = ceil_div(min(traversal.slice_depth, depth - start), traversal.lanes)
        inputs = blocks[..., start : start + lane_count * traversal.lanes]
        inner = (lane_count, traversal.lanes // traversal.run, traversal.run)
        parts = (inputs[:, :, taps].reshape(*outer, len(taps), *inner) for taps in sub_kernels)
        # The axes become decoder, block, lanes, micro-block, tap, run, the decoder's channels, and the run's inputs.
        ordered = [part.transpose(3, 0, 6, 1, 5, 7, 2, 4, 8).reshape(decoders, count, -1) for part in parts]
        slices.append(np.concatenate(ordered, 2))
    return slices


def stream_order(weights: Array, order: WeightOrder) -> Array:
    """OHWI weights in the order that each decoder takes them, with zeros for padding."""
    channels, height, width, depth = weights.shape
    traversal = _traversal(order)
    sub_kernels = list(_sub_kernels((height, width), order, traversal))
    shape = (round_up(channels, order.micro_depth), height * width + 1, round_up(depth, traversal.slice_depth))
    padded = np.zeros(shape, weights.dtype)
    padded[:channels, :-1, :depth] = weights.reshape(channels, -1, depth)
    whole = len(padded) // order.block_depth
    pieces: list[Array] = []
    for first, blocks in ((0, padded[: whole * order.block_depth]), (whole, padded[whole * order.block_depth :])):
        if not len(blocks):
            continue
        blocks = blocks.reshape(-1, min(len(blocks), order.block_depth), *shape[1:])
        slices = _slices(blocks, depth, order, sub_kernels)
        ordered = np.concatenate(slices, 2)
        # Every second block goes backwards through the input.
        odd = slice(1 - first % 2, None, 2)
        ordered[:, odd] = np.concatenate([each[:, odd] for each in reversed(slices)], 2)
        pieces.append(ordered.reshape(len(ordered), -1))
    return np.concatenate(pieces, 1)


def is_sparse(weights: Array) -> bool:
    """Whether each aligned four input channels have at most two weights, none of them too large."""
    if max(int(weights.max()), -int(weights.min())) > _MOST_SPARSE_WEIGHT:
        return False
    counts = np.add.reduceat(weights != 0, range(0, weights.shape[-1], _QUAD), -1, np.int8)
    return bool(counts.max() <= _QUAD // 2)


def palette_of(weights: Array) -> Array | None:
    """The distinct values, with 0 for padding, if the fast decoder's table holds them all."""
    low = min(int(weights.min()), 0)
    for sample in (weights.ravel()[:256], weights.ravel()):
        palette = np.union1d(np.flatnonzero(np.bincount(sample.astype(np.int16) - low)) + low, [0])
        if len(palette) > _PALETTE_ENTRIES:
            return None
    return palette  # pyright: ignore[reportPossiblyUnboundVariable]


def fits_raw(weights: Array) -> bool:
    return weights.dtype == np.int8 or bool((weights == weights.astype(np.int8)).all())


def _fast_stream(sequences: Array, order: WeightOrder) -> bytes:
    traversal = _traversal(order)
    turn = order.micro_depth * traversal.lanes * traversal.group // len(sequences)
    values = sequences.reshape(len(sequences), -1, turn).swapaxes(0, 1).ravel()
    palette = None if order.format.sparse else palette_of(values)
    if palette is None:
        header = _RAW_FLAG
        body = values.astype(np.int8)
    else:
        bits = 2 if len(palette) <= _SMALL_PALETTE_ENTRIES else 4
        entries = (2 * abs(value) + (value < 0) for value in palette.tolist())
        header = sum(entry << _FIRST_ENTRY_BIT + _ENTRY_BITS * index for index, entry in enumerate(entries))
        header |= _TWO_BIT_FLAG if bits == 2 else 0
        indices = palette.searchsorted(values).reshape(-1, 8 // bits)
        body = (indices << np.arange(0, 8, bits)).sum(1).astype(np.uint8)
    data = header.to_bytes(FAST_ALIGNMENT, "little") + body.tobytes()
    return data.ljust(round_up(len(data), FAST_ALIGNMENT), b"\0")


def encode_weights(weights: Array, order: WeightOrder) -> tuple[bytes, ...]:
    """One stream for each decoder, or one in all for the fast decoder."""
    sequences = stream_order(weights, order)
    if order.format.fast:
        return (_fast_stream(sequences, order),)
    return tuple(_mlw.encode(sequence.astype(np.int16).tobytes()) for sequence in sequences)


def record_count(channels: int, micro_depth: int) -> int:
    return round_up(channels, max(micro_depth, BRICK))


def encode_records(rows: Array, accumulator_bits: int, micro_depth: int) -> bytes:
    """`rows` has each channel's bias, multiplier and shift."""
    sizes = (4, 4, 2) if accumulator_bits == 32 else (6, 2, 2)
    fields = np.ascontiguousarray(rows, "<i8").view(np.uint8).reshape(-1, 3, 8)
    records = np.concatenate([fields[:, index, :size] for index, size in enumerate(sizes)], 1)
    return records.tobytes().ljust(record_count(len(rows), micro_depth) * RECORD_BYTES, b"\0")


def multiplier_cycles(window: Window, depth: int, format: WeightFormat) -> float:
    """About what one micro-block of a convolution takes, to tell which formats are worth a search."""
    if format.part_kernel:
        return max((1 if format.sparse else 2) * window.taps, 4) * ceil_div(depth, BRICK)
    run, most = (16, 128) if format.sparse else (8, 64)
    whole, rest = divmod(depth, most)
    return window.taps * (whole * most // run + (max(ceil_div(rest, run), 4) if rest else 0))
