"""Reading weight streams and scale records. Each weight's place in its stream is worked out as a number."""

from typing import NamedTuple

import numpy as np

from ....hardware.arithmetic import Array
from ....hardware.errors import NpuError
from ....hardware.u85.commands import Kernel, Operation, WeightFormat
from ...checker.addresses import up
from ...checker.bitstreams import decompress_exactly, weights_at
from .chips import SUB_KERNEL, Chip

_DECODER_RUN = 4
"""The decoders take turns with this many output channels."""
_SPARSE_GROUP = 4
_SPARSE_WEIGHTS = 2
_SPARSE_LIMIT = 127
_FAST_WORD = 32
"""The fast decoder's header has this many bytes, and its stream is padded to a multiple of them."""
_FAST_ADJUSTMENT_BYTE = 13
_FAST_ENTRIES = 16
_FAST_ENTRY_BITS = 9
_RECORD_BYTES = 10
_RECORD_MULTIPLE = 16
_BIAS_BYTES = {32: 4, 48: 6}
"""By the width of the accumulators. The multiplier has the rest of 8 bytes, but for the top bit."""
_SHIFT_LIMIT = 64


class Traversal(NamedTuple):
    """How the decoders walk through a kernel's weights."""

    decoders: int
    unit: int
    """The output channels of a micro-block."""
    block_depth: int
    slice_depth: int
    lanes: int
    """Input channels that go through all taps together."""
    run: int
    """Input channels of one output channel that lie side by side."""
    tap_group: int
    spare_taps: int
    """Zeros after each group."""
    stride: tuple[int, int]
    dilation: tuple[int, int]
    format: WeightFormat

    @staticmethod
    def of(kernel: Kernel, chip: Chip) -> "Traversal":
        is_narrow = kernel.ifm.element.bits == 8
        part_kernel, sparse, _ = kernel.weight_format
        depth = chip.channels_in_a_job(kernel)
        depth_first = Traversal(
            decoders=chip.decoders,
            unit=chip.micro_depth(kernel),
            block_depth=kernel.block[2],
            slice_depth=depth,
            lanes=depth,
            run=16 if sparse else 8,
            tap_group=1,
            spare_taps=0,
            stride=(1, 1),
            dilation=kernel.window.dilation,
            format=kernel.weight_format,
        )
        by_taps = depth_first._replace(stride=kernel.window.stride, tap_group=10)
        if kernel.operation is Operation.DEPTHWISE:
            spare_taps = 0 if is_narrow and chip.is_small else 2 if chip.macs <= 512 else 6
            return by_taps._replace(slice_depth=1, lanes=1, run=1, spare_taps=spare_taps)
        if not part_kernel:
            return depth_first
        if sparse:
            return by_taps
        return by_taps._replace(tap_group=5) if is_narrow else by_taps._replace(lanes=8)


class _Taps(NamedTuple):
    """Arrays over the window. The counts include padding."""

    number: Array
    """Within its sub-kernel."""
    in_sub_kernel: Array
    before_sub_kernel: Array
    total: int


def _snake(height: int, width: int, stride: tuple[int, int]) -> Array:
    """The number of each tap of a sub-kernel. The taps of each phase of the stride are walked to and fro."""
    numbers = np.empty((height, width), np.int64)
    count = 0
    for top, left in np.ndindex(stride):
        phase = numbers[top :: stride[0], left :: stride[1]]
        phase[...] = count + np.arange(phase.size).reshape(phase.shape)
        phase[1::2] = phase[1::2, ::-1].copy()
        count += phase.size
    return numbers


def _taps(height: int, width: int, traversal: Traversal) -> _Taps:
    number, in_sub_kernel, before_sub_kernel = np.zeros((3, height, width, 1), np.int64)
    rows, columns = (SUB_KERNEL // dilation for dilation in traversal.dilation)
    group_length = traversal.tap_group + traversal.spare_taps
    total = 0
    for left in range(0, width, columns):
        for top in range(0, height, rows):
            area = np.s_[top : top + rows, left : left + columns, 0]
            walk = _snake(min(rows, height - top), min(columns, width - left), traversal.stride)
            group, in_group = np.divmod(walk, traversal.tap_group)
            padded = (int(group.max()) + 1) * group_length
            number[area] = group * group_length + in_group
            in_sub_kernel[area] = padded
            before_sub_kernel[area] = total
            total += padded
    return _Taps(number, in_sub_kernel, before_sub_kernel, total)


def _places(shape: tuple[int, ...], traversal: Traversal) -> tuple[Array, int]:
    """For each OHWI weight its place in the decoders' streams laid end to end, and the length of each stream."""
    outputs, height, width, inputs = shape
    decoders, unit, block_depth, slice_depth, lanes, run = traversal[:6]
    taps = _taps(height, width, traversal)

    block, in_block = np.divmod(np.arange(outputs).reshape(-1, 1, 1, 1), block_depth)
    micro_block, in_micro_block = np.divmod(in_block, unit)
    turn, in_turn = np.divmod(in_micro_block, _DECODER_RUN)
    lap, decoder = np.divmod(turn, decoders)
    micro_blocks = -(-np.minimum(outputs - block * block_depth, block_depth) // unit)

    # A pass takes one set of lanes through all taps. A cell is what one decoder holds of one tap of a pass.
    input_slice, in_slice = np.divmod(np.arange(inputs), slice_depth)
    pass_in_slice, lane = np.divmod(in_slice, lanes)
    passes = -(-inputs // lanes)
    passes_below = input_slice * (slice_depth // lanes)
    passes_in_slice = np.minimum(passes - passes_below, slice_depth // lanes)
    passes_before = np.stack([passes_below, passes - passes_below - passes_in_slice]).reshape(2, 1, 1, -1)
    taps_before = passes_before * taps.total + passes_in_slice * taps.before_sub_kernel
    taps_before += pass_in_slice * taps.in_sub_kernel
    share = unit // decoders
    cell = share * lanes

    micro_block_length = passes * taps.total * cell
    in_whole_block = -(-block_depth // unit)
    length = (int(block.max()) * in_whole_block + int(micro_blocks.min())) * micro_block_length
    start = decoder * length + block * in_whole_block * micro_block_length + (lap * _DECODER_RUN + in_turn) * run
    # Every second block runs backwards through the slices.
    places = taps_before[block.ravel() % 2] * (micro_blocks * cell)
    places += start + (micro_block * taps.in_sub_kernel + taps.number) * cell
    places += lane // run * share * run + lane % run
    return places, length


def _fast_values(stream: bytes, count: int) -> Array:
    header = int.from_bytes(stream[:_FAST_WORD], "little")
    flags = header & (1 << 8 * _FAST_ADJUSTMENT_BYTE) - 1
    if flags >> 2:
        raise NpuError("the weight stream has reserved bits set in the fast decoder's header")
    bits = 8 if flags & 1 else 2 if flags & 2 else 4
    needed = _FAST_WORD + up(count * bits, 8 * _FAST_WORD) // 8
    if len(stream) != needed:
        raise NpuError(f"the weight stream has {len(stream)} bytes, but {count} weights of {bits} bits take {needed}")
    body = np.frombuffer(stream, np.uint8, offset=_FAST_WORD)
    if body[count * bits // 8 :].any():
        raise NpuError("the weight stream is padded with other bytes than 0")
    if bits == 8:
        adjustment = np.frombuffer(stream, np.int8, 1, _FAST_ADJUSTMENT_BYTE)
        return body[:count].view(np.int8).astype(np.int16) - adjustment
    table = header >> 8 * (_FAST_ADJUSTMENT_BYTE + 1)
    codes = np.array(
        [table >> _FAST_ENTRY_BITS * entry & (1 << _FAST_ENTRY_BITS) - 1 for entry in range(_FAST_ENTRIES)]
    )
    entries = np.where(codes & 1, -(codes >> 1), codes >> 1).astype(np.int16)
    indices = body[:, None] >> np.arange(0, 8, bits, np.uint8) & (1 << bits) - 1
    return entries[indices.ravel()[:count]]


def _decoded(streams: tuple[bytes, ...], length: int, traversal: Traversal) -> Array:
    """The values of each decoder, one decoder after another."""
    needed = 1 if traversal.format.fast else traversal.decoders
    if len(streams) != needed:
        raise NpuError(f"there are {len(streams)} weight streams, but the kernel takes {needed}")
    if not traversal.format.fast:
        return np.concatenate([decompress_exactly(stream, length) for stream in streams])
    turn = traversal.unit * traversal.lanes * traversal.tap_group // traversal.decoders
    values = _fast_values(streams[0], length * traversal.decoders)
    return values.reshape(-1, traversal.decoders, turn).swapaxes(0, 1).ravel()


def _check_sparse(weights: Array) -> None:
    is_set = (weights != 0).astype(np.uint8)
    most = int(np.add.reduceat(is_set, range(0, weights.shape[-1], _SPARSE_GROUP), -1).max())
    if most > _SPARSE_WEIGHTS:
        raise NpuError(f"SparseWeights: {most} of four input channels have a weight, and at most two may")
    if (largest := int(np.abs(weights).max())) > _SPARSE_LIMIT:
        raise NpuError(f"SparseWeights: a weight has the magnitude {largest}, and the limit is {_SPARSE_LIMIT}")


def read_weights(streams: tuple[bytes, ...], shape: tuple[int, ...], traversal: Traversal) -> Array:
    """The OHWI weights of a kernel."""
    places, length = _places(shape, traversal)
    weights = weights_at(_decoded(streams, length, traversal), places)
    if traversal.format.sparse:
        _check_sparse(weights)
    return weights


def read_records(stream: bytes, kernel: Kernel, chip: Chip) -> tuple[Array, Array, Array]:
    """The bias, multiplier and shift of each channel."""
    channels = kernel.shape[2]
    needed = up(channels, max(_RECORD_MULTIPLE, chip.micro_depth(kernel))) * _RECORD_BYTES
    if len(stream) < needed:
        raise NpuError(f"RecordLength: the scale stream has {len(stream)} bytes, and the kernel takes {needed}")
    records = np.frombuffer(stream, [("head", "<i8"), ("shift", "<u2")], channels)
    bias_bits = 8 * _BIAS_BYTES[kernel.accumulators.bits]
    multipliers = records["head"] >> bias_bits
    if multipliers.min() < 0 or records["shift"].max() >= _SHIFT_LIMIT:
        raise NpuError("RecordFields: a scale record has a bit set above its multiplier or its shift")
    bias = records["head"] << 64 - bias_bits >> 64 - bias_bits
    return bias, multipliers, records["shift"].astype(np.int64)
