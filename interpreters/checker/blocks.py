"""The order in which a kernel computes its blocks, and what each reads."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ...hardware.feature_maps import FeatureMap
from ...hardware.geometry import Shape, Upscale, Window
from .addresses import Box, ByteSet


def dilated_size(window: Window, axis: int) -> int:
    return window.dilation[axis] * (window.size[axis] - 1) + 1


def block_count(shape: Shape, block: Shape) -> int:
    return math.prod(len(range(0, extent, step)) for extent, step in zip(shape, block, strict=True))


def _numbered_block(shape: Shape, block: Shape, number: int) -> Box:
    """Blocks are numbered with the depth running fastest, and then the width."""
    axes: list[range] = []
    for extent, step in zip(shape[::-1], block[::-1], strict=True):
        number, index = divmod(number, len(range(0, extent, step)))
        axes.insert(0, range(index * step, min((index + 1) * step, extent)))
    return Box(*axes)


def blocks_in_order(shape: Shape, block: Shape) -> Iterator[Box]:
    return (_numbered_block(shape, block, number) for number in range(block_count(shape, block)))


def last_blocks(ofm: FeatureMap, block: Shape, count: int) -> list[ByteSet]:
    """The very last comes first."""
    numbers = range(block_count(ofm.shape, block))[::-1][:count]
    return [ByteSet.of_map(ofm, _numbered_block(ofm.shape, block, number)) for number in numbers]


def broadcast_from(source: FeatureMap, block: Box) -> Box:
    return Box(*(range(1) if extent == 1 else axis for axis, extent in zip(block, source.shape, strict=True)))


def under_window(window: Window, source: FeatureMap, block: Box) -> Box:
    """The stored positions that a block of outputs reads, in its own channels."""
    factor = 1 if window.upscale is Upscale.NONE else 2
    axes: list[range] = []
    for axis, outputs in enumerate(block[:2]):
        lowest = outputs[0] * window.stride[axis] - window.pad_before[axis]
        highest = outputs[-1] * window.stride[axis] - window.pad_before[axis] + dilated_size(window, axis) - 1
        axes.append(range(max(lowest, 0) // factor, min(highest // factor + 1, source.shape[axis])))
    return Box(axes[0], axes[1], block.channels)


def channel_slices(source: FeatureMap, depth: int) -> list[range]:
    channels = range(source.shape[2])
    return [channels[start : start + depth] for start in channels[::depth]]


def largest_blockdep(written: Sequence[ByteSet], source: FeatureMap, jobs: Iterable[Box], limit: int) -> int:
    """`written` holds the last blocks of the kernel before, and `jobs` what each job reads of one input."""
    largest = limit
    for job, box in enumerate(islice(jobs, limit)):
        read = ByteSet.of_map(source, box)
        for age, block in enumerate(written):
            if job + age < largest and read.meets(block):
                largest = job + age
    return largest
