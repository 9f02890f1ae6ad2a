"""What decides a kernel's time, and what each of its blocks gives the multipliers and the buses to do.

Along each axis the first, the middle and the last blocks may differ, so a kernel has 27 kinds of block. Arrays here
have three axes for the kinds, and a fourth for the block shapes that are being compared.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..buses import Bus
from ..geometry import BRICK, Upscale, Window, ceil_div
from ..operations import Function
from ..systems import System
from ..traffic import StoredMap, sub_kernel_taps, sub_kernels
from .accelerators import ACCELERATORS, Accelerator
from .commands import Kernel
from .rates import DEPTHWISE_TAPS, POOL_TAP_CYCLES, STEP_CYCLES, convolution_steps, output_cycles
from .shram import BufferNeeds, ifm_slice_depth

Floats = NDArray[np.float64]
FIRST, MIDDLE, LAST = range(3)
_KINDS = tuple(np.arange(3).reshape(shape) for shape in ((3, 1, 1, 1), (1, 3, 1, 1), (1, 1, 3, 1)))
"""Along the rows, the columns and the channels."""
IS_FIRST_IN_DEPTH = _KINDS[2] == FIRST


class Workload(NamedTuple):
    """Everything but the block shape that decides a kernel's time."""

    needs: BufferNeeds
    inputs: tuple[StoredMap, ...]
    output: StoredMap
    output_cycles: float
    """For each element, in the output stage."""
    stream_bytes: tuple[int, int] = (0, 0)
    """The weights and scale records on each port."""

    @staticmethod
    def of(kernel: Kernel, system: System) -> "Workload":
        needs = BufferNeeds.of(kernel)
        streams = kernel.weights + kernel.scale_records
        has_curve = kernel.activation.curve is not None
        first, second = (sum(s.length for s in streams if system.port_of(s.region) == port) for port in (0, 1))
        return Workload(
            needs,
            tuple(StoredMap.of(feature_map, system) for feature_map in kernel.inputs),
            StoredMap.of(kernel.ofm, system),
            output_cycles(ACCELERATORS[system.accelerator_name], needs, kernel.ofm.element.size, has_curve),
            (first, second),
        )


class Cut(NamedTuple):
    """How blocks cover one axis of the result."""

    blocks: Floats
    """How many there are in all."""
    counts: Floats
    """How many there are of each kind. A single block is a first one."""
    extents: Floats
    """That of each kind."""

    @staticmethod
    def of(axis: int, extent: int, block: Floats) -> "Cut":
        blocks = np.ceil(extent / block)
        whole = np.minimum(block, extent)
        rest = extent - (blocks - 1) * block
        counts = np.array([np.ones(len(block)), np.maximum(blocks - 2, 0), blocks > 1], np.float64)
        shape = (*_KINDS[axis].shape[:3], -1)
        return Cut(blocks, counts.reshape(shape), np.array([whole, whole, rest]).reshape(shape))


Cuts = tuple[Cut, Cut, Cut]


class Traffic(NamedTuple):
    occupied: Floats
    """The cycles that it takes of its port."""
    cycles: Floats
    """How long it lasts, if it has the port to itself."""


def job_steps(needs: BufferNeeds) -> list[tuple[int, int]]:
    """The multipliers' steps for one micro-block in a job, and how many of a block's jobs take so many."""
    parts = sub_kernel_taps(needs.window)
    repeats = [(taps, parts.count(taps)) for taps in set(parts)]
    if needs.function is Function.DEPTHWISE:
        return [(ceil_div(taps, DEPTHWISE_TAPS), count) for taps, count in repeats]
    if not needs.function.mixes_channels:
        return [(max(taps, DEPTHWISE_TAPS), count) for taps, count in repeats]
    slice_depth = ifm_slice_depth(needs.part_kernel, needs.ifm_bytes)
    whole_slices, rest = divmod(needs.ifm_depth, slice_depth)
    return [
        (convolution_steps([taps], depth, needs.ifm_bytes, needs.part_kernel), count * slices)
        for depth, slices in ((slice_depth, whole_slices), (rest, 1))
        for taps, count in repeats
        if depth and slices
    ]


def step_cycles(accelerator: Accelerator, work: Workload, cuts: Cuts, decodes: bool) -> Floats:
    """How long the multipliers take for one step of all of a block's micro-blocks."""
    needs = work.needs
    function = needs.function
    height, width, _ = work.output.shape
    rows, columns, layers = cuts
    micro_height, micro_width, micro_depth = accelerator.micro_block
    if micro_height == 2 and function is Function.CONV and height == needs.window.size[0] == 1 and width % 2 == 0:
        micro_height = 1
        micro_width = 4
    each = STEP_CYCLES
    # The weight decoder needs this long for one step, however few pixels share it.
    least = STEP_CYCLES * micro_depth if decodes else 0
    if function is Function.DEPTHWISE:
        each = STEP_CYCLES * needs.ifm_bytes
    elif not function.mixes_channels:
        each = POOL_TAP_CYCLES * needs.ifm_bytes
        least = 0
    micro_blocks = np.ceil(rows.extents / micro_height) * np.ceil(columns.extents / micro_width)
    return np.maximum(each * micro_blocks, least) * np.ceil(layers.extents / (micro_depth * accelerator.cores))


def _traffic(storage: StoredMap, bus: Bus, spacing: float, rows: Floats, columns: Floats, channels: Floats) -> Traffic:
    size = storage.element_bytes
    if storage.in_bricks:
        runs = rows * np.ceil(channels / BRICK)
        run = columns * (BRICK * size)
        touched = run
    else:
        is_row_one_run = channels * size == storage.pixel_bytes
        run_pixels = np.where(is_row_one_run, columns, 1)
        runs = rows * (columns / run_pixels)
        run = run_pixels * channels * size
        # A run that does not keep to beat boundaries touches part of another beat.
        grain = math.gcd(storage.pixel_bytes, storage.shape[2] * size, bus.beat_bytes)
        touched = run + (bus.beat_bytes - grain)
    run_cycles = touched / bus.bytes_per_cycle
    return Traffic(runs * run_cycles, runs * np.maximum(run_cycles, np.ceil(run / bus.burst_bytes) * spacing))


def _positions_read(window: Window, axis: int, cut: Cut) -> Floats:
    """By a block and all its sub-kernels, along one axis: with the halo, and without the padding."""
    parts = sub_kernels(window, axis)
    reaches = sum((taps - 1) * window.dilation[axis] + 1 for taps in parts)
    step = window.stride[axis] * len(parts)
    positions = cut.extents * step + (reaches - step)
    if window.is_padded:
        kinds = _KINDS[axis]
        is_last = (kinds == LAST) | (cut.blocks == 1)
        padding = (kinds == FIRST) * window.pad_before[axis] + is_last * window.pad_after[axis]
        positions = np.maximum(positions - padding, 1)
    return positions if window.upscale is Upscale.NONE else positions / 2


def input_traffic(needs: BufferNeeds, source: StoredMap, bus: Bus, cuts: Cuts) -> Traffic:
    """For a block that finds none of its input in the buffers."""
    if needs.function.is_elementwise:
        rows, columns, channels = (np.minimum(cut.extents, most) for cut, most in zip(cuts, source.shape, strict=True))
        return _traffic(source, bus, bus.read_spacing, rows, columns, channels)
    segments = len(sub_kernels(needs.window, 1))
    rows = _positions_read(needs.window, 0, cuts[0]) * segments
    columns = _positions_read(needs.window, 1, cuts[1]) / segments
    if not needs.function.mixes_channels:
        return _traffic(source, bus, bus.read_spacing, rows, columns, cuts[2].extents)
    slice_depth = ifm_slice_depth(needs.part_kernel, needs.ifm_bytes)
    whole_slices, rest = divmod(source.shape[2], slice_depth)
    slices = [
        _traffic(source, bus, bus.read_spacing, rows * count, columns, np.array([float(depth)]))
        for depth, count in ((slice_depth, whole_slices), (rest, 1))
        if depth and count
    ]
    return Traffic(*map(np.add, *slices)) if len(slices) > 1 else slices[0]


def output_traffic(storage: StoredMap, bus: Bus, cuts: Cuts) -> Traffic:
    return _traffic(storage, bus, bus.write_spacing, *(cut.extents for cut in cuts))
