"""Transposed and three-dimensional convolutions, as plain ones."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import shape_of
from ...hardware.arithmetic import Array
from ...hardware.geometry import OUTPUT_GROUP, Window, ceil_div
from ...hardware.operations import Element
from ...hardware.output import Output
from ...hardware.packed import Packed
from ..growth import expect_kernels


class _Phase(NamedTuple):
    """Along one axis, every `stride`-th output of a transposed convolution, as a plain convolution."""

    position: int
    outputs: int
    taps: list[int]
    """Positions in the weights. There are none if no input reaches these outputs."""
    start: int
    inputs: int
    pad_before: int
    pad_after: int


def _phase(position: int, extent: int, size: int, stride: int, offset: int, total: int) -> _Phase:
    outputs = ceil_div(total - position, stride)
    # Output j of the phase reads input j + lag through each tap.
    lags = {(position - offset - tap) // stride: tap for tap in range((position - offset) % stride, size, stride)}
    used = sorted(lag for lag in lags if -outputs < lag < extent)
    first, last = (used[0], used[-1]) if used else (0, 0)
    start = max(first, 0)
    stop = min(last + outputs, extent)
    taps = [lags[lag] for lag in used]
    return _Phase(position, outputs, taps, start, stop - start, start - first, last + outputs - stop)


def _columns_as_channels(weights: Array, stride: int, offset: int) -> Array:
    """Weights for a horizontal stride of 1, whose output channels are `stride` neighbouring pixels."""
    channels, height, width, depth = weights.shape
    before = offset % stride
    padded = np.pad(weights, ((0, 0), (0, 0), (before, -(before + width) % stride), (0, 0)))
    phases = padded.reshape(channels, height, -1, stride, depth).transpose(3, 0, 1, 2, 4)
    return phases.reshape(stride * channels, height, -1, depth)


def transposed_convolution(
    build: NpuBuilder,
    source: SSAValue,
    weights: Array,
    stride: Sequence[int],
    offset: Sequence[int],
    size: Sequence[int],
    output: Output,
    element: Element,
    zero_point: int = 0,
) -> SSAValue:
    """Input `i` adds to output `i * stride + offset + tap`, where that lies within `size`. `weights` is OHWI.

    Each phase of the stride is one convolution, so no inserted zero is ever multiplied.
    """
    batch, *extents, depth = shape_of(source)
    shape = (batch, *size, len(weights))
    if stride[1] > 1 and size[1] % stride[1] == 0 and 2 * len(weights) <= OUTPUT_GROUP:
        # A shallow result leaves lanes idle, and its phases would be written a few bytes at a time.
        if output.channels is not None:
            output = output._replace(channels=Packed.of(np.tile(output.channels.array, (stride[1], 1))))
        merged = _columns_as_channels(weights, stride[1], offset[1])
        steps = (stride[0], 1)
        offset = (offset[0], offset[1] // stride[1])
        size = (size[0], size[1] // stride[1])
        result = transposed_convolution(build, source, merged, steps, offset, size, output, element, zero_point)
        return build.reshape(result, shape)
    expect_kernels(min(stride[0], size[0]) * min(stride[1], size[1]))
    phases = [
        [
            _phase(position, extents[axis], weights.shape[1 + axis], stride[axis], offset[axis], size[axis])
            for position in range(min(stride[axis], size[axis]))
        ]
        for axis in (0, 1)
    ]
    parts: list[tuple[SSAValue, Strided]] = []
    for rows, columns in product(phases[0], phases[1]):
        read = source
        place = Strided.dense(shape)
        for axis, phase in enumerate((rows, columns)):
            read = build.slice(read, 1 + axis, phase.start, phase.inputs)
            place = place.sliced(1 + axis, phase.position, phase.outputs, stride[axis])
        if rows.taps and columns.taps:
            taps = weights[:, rows.taps][:, :, columns.taps]
            window = Window(
                pad_before=(rows.pad_before, columns.pad_before), pad_after=(rows.pad_after, columns.pad_after)
            )
        else:
            # These outputs are the bias alone, whatever is read.
            read = build.view(source, Strided.dense((depth,)).sliced(0, 0, 1).broadcast((*place.shape[:3], 1)))
            taps = np.zeros((len(weights), 1, 1, 1), np.int8)
            window = Window()
        parts.append((build.conv2d(read, taps, window, output, element, zero_point), place))
    return build.interleave(shape, parts)


class Depth(NamedTuple):
    """How a three-dimensional window moves from plane to plane."""

    stride: int = 1
    dilation: int = 1
    pad_before: int = 0
    pad_after: int = 0


def convolution_3d(
    build: NpuBuilder,
    source: SSAValue,
    weights: Array,
    depth: Depth,
    window: Window,
    output: Output,
    element: Element,
    zero_point: int = 0,
) -> SSAValue:
    """The planes under a window become channels, and the output planes a batch. `weights` is ODHWI."""
    source = build.pad(source, (0, depth.pad_before, 0, 0, 0), (0, depth.pad_after, 0, 0, 0), zero_point)
    (batch, planes, height, width, channels), (batch_step, plane_step, *steps), _ = Strided.dense(shape_of(source))
    taps = weights.shape[1]
    outputs = (planes - (taps - 1) * depth.dilation - 1) // depth.stride + 1
    stacked = Strided(
        (batch, outputs, height, width, taps, channels),
        (batch_step, plane_step * depth.stride, *steps[:2], plane_step * depth.dilation, 1),
    )
    images = build.reshape(build.view(source, stacked), (batch * outputs, height, width, -1))
    flat = weights.transpose(0, 2, 3, 1, 4).reshape(len(weights), *weights.shape[2:4], -1)
    result = build.conv2d(images, flat, window, output, element, zero_point)
    return build.reshape(result, (batch, outputs, *shape_of(result)[1:]))
