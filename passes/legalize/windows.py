"""Convolutions and pools whose window, padding or batch the hardware lacks."""

import math
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import element_of, shape_of
from ...hardware import datapath
from ...hardware.arithmetic import Array
from ...hardware.geometry import (
    BRICK,
    MAX_AXIS,
    MAX_DILATION,
    MAX_STRIDE,
    MAX_TAPS,
    MAX_WINDOW_ROWS,
    OUTPUT_GROUP,
    POINT,
    SUB_KERNEL,
    Upscale,
    Window,
    ceil_div,
)
from ...hardware.operations import Element, Function, Rounding, Scale
from ...hardware.output import PLAIN
from ...hardware.packed import Packed
from ...hardware.phases import phase_count, phases_of
from ..chip import WindowLimits
from ..growth import expect_constant_bytes, expect_kernels
from ..rewriting import Pattern
from .pools import pooled_in_two
from .rules import may_be_tall

_MAX_PADDING = 127
_MOST_PHASES = 36
_MAX_SEPARATE_IMAGES = 16_384
"""Stacking costs two copies and some wasted rows, so it is kept for batches that would crowd the command stream."""


def with_axis(window: Window, axis: int, **fields: int) -> Window:
    changes: dict[str, Any] = {
        key: (getattr(window, key)[0], value) if axis else (value, getattr(window, key)[1])
        for key, value in fields.items()
    }
    return window._replace(**changes)


def _weights(op: npu.AnyCompute) -> Array | None:
    return None if isinstance(op, npu.PoolOp) else op.parameters.weights.array


def _kind(op: npu.AnyCompute) -> npu.PoolKind | None:
    return op.parameters.kind if isinstance(op, npu.PoolOp) else None


def _like(
    op: npu.AnyCompute, build: NpuBuilder, source: SSAValue, window: Window, weights: Array | None = None
) -> SSAValue:
    """The same op on another input, with another window and perhaps other weights."""
    if weights is None:
        return build.compute(type(op), op.parameters._replace(window=window), [source], element_of(op.result))
    is_depthwise = isinstance(op, npu.DepthwiseOp)
    return build.conv2d(source, weights, window, op.output, element_of(op.result), op.zero_points[0], is_depthwise)


def _part(
    build: NpuBuilder, source: SSAValue, window: Window, axis: int, first: int, count: int, step: int = 1
) -> tuple[SSAValue, Window]:
    """The input and the window for `count` outputs, the first of which starts at input position `first`.

    The input is taken every `step` positions, in which the window's stride and dilation are already counted.
    """
    extent = shape_of(source)[1 + axis]
    needed = (count - 1) * window.stride[axis] + window.reach(axis)
    before = ceil_div(max(-first, 0), step)
    start = first + before * step
    taken = min(needed - before, ceil_div(extent - start, step))
    window = with_axis(window, axis, pad_before=before, pad_after=needed - before - taken)
    return build.slice(source, 1 + axis, start, taken, step), window


def has_native_padding(window: Window) -> bool:
    """Whether the registers hold the padding, and every window still covers some input."""
    pads = (max(window.pad_before[axis], window.pad_after[axis]) for axis in (0, 1))
    return all(pad <= _MAX_PADDING and pad < window.reach(axis) for axis, pad in enumerate(pads))


def _is_worth_phases(op: npu.AnyCompute, axis: int) -> bool:
    """Otherwise the taps are better gathered: a convolution's along a row are often adjacent, or too shallow."""
    window = op.window
    is_apart = window.reach(1) <= window.stride[1] and not window.is_padded
    if axis and isinstance(op, npu.Conv2DOp) and (is_apart or shape_of(op.input)[3] < OUTPUT_GROUP):
        return False
    count = phase_count(window) if axis else len(phases_of(window, 0))
    return count <= _MOST_PHASES and shape_of(op.input)[1 + axis] > 1 and window.upscale is Upscale.NONE


class _LimitedPattern(Pattern[npu.AnyCompute]):
    ROOTS = npu.WINDOW_OPS

    def __init__(self, limits: WindowLimits) -> None:
        self._limits = limits

    def _is_native(self, op: npu.AnyCompute, axis: int) -> bool:
        window = op.window
        rows = MAX_WINDOW_ROWS if isinstance(op, npu.PoolOp) else self._limits.convolution_rows
        keeps_sums = self._limits.keeps_sums and not op.is_bare
        takes_stride = window.stride[axis] <= MAX_STRIDE or (keeps_sums and _is_worth_phases(op, axis))
        return takes_stride and window.dilation[axis] <= MAX_DILATION and window.reach(axis) <= (rows, MAX_AXIS)[axis]

    def _is_one_kernel(self, op: npu.AnyCompute) -> bool:
        return self._is_native(op, 0) and self._is_native(op, 1)


def _padding_value(op: npu.AnyCompute) -> int:
    return element_of(op.input).min if _kind(op) is npu.PoolKind.MAX else op.zero_points[0]


def padded_explicitly(op: npu.AnyCompute, build: NpuBuilder) -> SSAValue:
    window = op.window
    value = _padding_value(op)
    padded = build.pad(op.input, (0, *window.pad_before, 0), (0, *window.pad_after, 0), value)
    return _like(op, build, padded, window._replace(pad_before=(0, 0), pad_after=(0, 0)))


def upscaled_explicitly(op: npu.AnyCompute, build: NpuBuilder) -> SSAValue:
    batch, height, width, depth = shape_of(op.input)
    source = build.reshape(op.input, (batch, height, 1, width, 1, depth))
    if op.window.upscale is Upscale.NEAREST:
        source = build.broadcast(source, (batch, height, 2, width, 2, depth))
    else:
        source = build.pad(source, (0,) * 6, (0, 0, 1, 0, 1, 0), op.zero_points[0])
    source = build.reshape(source, (batch, 2 * height, 2 * width, depth))
    return _like(op, build, source, op.window._replace(upscale=Upscale.NONE))


class TightenWindow(Pattern[npu.AnyCompute]):
    """Drop the stride of a single output, the dilation of a single tap, and padding that no window reaches."""

    ROOTS = npu.WINDOW_OPS

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        source, window = op.input, op.window
        if window == POINT or window.upscale is not Upscale.NONE:
            return None
        for axis in (0, 1):
            outputs, extent = shape_of(op.result)[1 + axis], shape_of(source)[1 + axis]
            used = (outputs - 1) * window.stride[axis] + window.reach(axis) - window.pad_before[axis]
            window = with_axis(window, axis, pad_after=max(used - extent, 0))
            if window.size[axis] == 1:
                window = with_axis(window, axis, dilation=1)
            if outputs == 1 and window.stride[axis] > 1 and used > 0:
                source, window = (
                    build.slice(source, 1 + axis, 0, min(used, extent)),
                    with_axis(window, axis, stride=1),
                )
        return None if window == op.window else _like(op, build, source, window)


class SeparateUpscale(_LimitedPattern):
    """Upscaling is proven only with a stride of 1 and a native window. Otherwise it is a step of its own."""

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        window = op.window
        _, height, width, _ = shape_of(op.input)
        if window.upscale is Upscale.NONE:
            return None
        is_native = self._is_one_kernel(op) and has_native_padding(window) and 2 * max(height, width) <= MAX_AXIS
        is_plain_pool = not isinstance(op, npu.PoolOp) or max(window.size) <= SUB_KERNEL
        if window.stride == (1, 1) and is_native and is_plain_pool:
            return None
        return upscaled_explicitly(op, build)


class DivideLargeAverage(Pattern[npu.PoolOp]):
    """A padded average that the hardware cannot divide is a sum times each position's reciprocal tap count."""

    ROOTS = (npu.PoolOp,)

    def rewrite(self, op: npu.PoolOp, build: NpuBuilder) -> SSAValue | None:
        kind, window, zero_point, output = op.parameters
        if kind is not npu.PoolKind.AVERAGE or not window.is_padded:
            return None
        if max(window.size) <= SUB_KERNEL and max(window.stride) <= MAX_STRIDE:
            return None
        (_, height, width, _), (_, rows, columns, _) = shape_of(op.input), shape_of(op.result)
        expect_constant_bytes(np.dtype(np.int64).itemsize * (height + window.size[0]) * (width + window.size[1]))
        taps = datapath.pool_sum(np.ones((height, width, 1), np.int64), window, (rows, columns))
        # Rounding the reciprocal up sends ties away from zero.
        shift = 29 + int(taps.min()).bit_length()
        reciprocals = build.constant((1 << shift) // taps + 1, Element.I32)
        total = build.pool(npu.PoolKind.SUM, op.input, window, PLAIN, Element.I32, zero_point)
        output = output._replace(scale=Scale(1, shift), rounding=Rounding.NATURAL)
        return build.elementwise(Function.MUL, total, reciprocals, output, element_of(op.result))


class SumByDepthwise(Pattern[npu.PoolOp]):
    """A pool cannot pad a sum, or give 32 bits. A depthwise convolution with weights of 1 can."""

    ROOTS = (npu.PoolOp,)

    def rewrite(self, op: npu.PoolOp, build: NpuBuilder) -> SSAValue | None:
        kind, window, zero_point, output = op.parameters
        is_wide = element_of(op.result).bits == 32
        if kind is npu.PoolKind.AVERAGE and is_wide:
            narrow = build.pool(kind, op.input, window, PLAIN, Element.I16, zero_point)
            return build.requantize(narrow, output, element_of(op.result))
        if kind is not npu.PoolKind.SUM or not (window.is_padded or is_wide):
            return None
        ones = np.ones((shape_of(op.input)[3], *window.size, 1), np.int8)
        return build.conv2d(op.input, ones, window, output, element_of(op.result), zero_point, depthwise=True)


class ExpandDepthMultiplier(Pattern[npu.DepthwiseOp]):
    """A depth multiplier becomes convolutions with block-diagonal weights, each on one brick of the input."""

    ROOTS = (npu.DepthwiseOp,)

    def rewrite(self, op: npu.DepthwiseOp, build: NpuBuilder) -> SSAValue | None:
        weights, window, zero_point, output = op.parameters
        depth = shape_of(op.input)[3]
        multiplier = weights.shape[0] // depth
        if multiplier == 1:
            return None
        parts: list[SSAValue] = []
        for start in range(0, depth, BRICK):
            count = min(BRICK, depth - start)
            first, last = start * multiplier, (start + count) * multiplier
            diagonal = np.eye(count, dtype=np.int8).repeat(multiplier, 0)[:, None, None]
            source, part_output = build.slice(op.input, 3, start, count), output.for_channels(first, last)
            parts.append(
                build.conv2d(
                    source, weights.array[first:last] * diagonal, window, part_output, element_of(op.result), zero_point
                )
            )
        return build.concatenate(parts, 3)


def dilation_phase_count(op: npu.AnyCompute, axis: int) -> int:
    """Into how many ops `SplitPhases` cuts one for its dilation along an axis."""
    stride = op.window.stride[axis]
    dilation = op.window.dilation[axis]
    step = dilation // MAX_DILATION if dilation % MAX_DILATION == 0 else dilation
    return min(step // math.gcd(step, stride), shape_of(op.result)[1 + axis])


class SplitPhases(Pattern[npu.AnyCompute]):
    """A large dilation, or a large stride of a single tap, is a small one on interleaved views of the input."""

    ROOTS = npu.WINDOW_OPS

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        window, shape = op.window, shape_of(op.result)
        for axis in (0, 1):
            stride, dilation = window.stride[axis], window.dilation[axis]
            skips = window.size[axis] == 1 and stride > MAX_STRIDE
            if not skips and dilation <= MAX_DILATION:
                continue
            kept = 2 if dilation % 2 == 0 else 1
            step = stride if skips else dilation // kept
            phases = step // math.gcd(step, stride)
            outputs, extent = shape[1 + axis], shape_of(op.input)[1 + axis]
            narrowed = with_axis(window, axis, stride=stride * phases // step, dilation=kept)
            expect_kernels(dilation_phase_count(op, 0) * dilation_phase_count(op, 1))
            firsts = [phase * stride - window.pad_before[axis] for phase in range(dilation_phase_count(op, axis))]
            counts = [ceil_div(outputs - phase, phases) for phase in range(len(firsts))]
            lasts = [
                first + (count - 1) * stride * phases + window.reach(axis) - 1
                for first, count in zip(firsts, counts, strict=True)
            ]
            if any(
                last < 0 or (first if first >= 0 else first % step) >= extent
                for first, last in zip(firsts, lasts, strict=True)
            ):
                return padded_explicitly(op, build)
            parts = [
                (
                    _like(op, build, *_part(build, op.input, narrowed, axis, first, count, step)),
                    Strided.dense(shape).sliced(1 + axis, phase, count, phases),
                )
                for phase, (first, count) in enumerate(zip(firsts, counts, strict=True))
            ]
            return parts[0][0] if len(parts) == 1 else build.assemble(shape, parts)
        return None


class PadExplicitly(_LimitedPattern):
    """Padding beyond the hardware's, or on a window that must be gathered, is written out."""

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        window = op.window
        is_gathered = not self._is_one_kernel(op)
        if not window.is_padded or (has_native_padding(window) and not is_gathered):
            return None
        return padded_explicitly(op, build)


class GatherTaps(_LimitedPattern):
    """With too large a stride or too tall a window, a view lines each output's taps up along one axis.

    Where that would take a copy, a pool becomes two if it can.
    """

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        if self._is_one_kernel(op):
            return None
        window, weights, shape = op.window, _weights(op), shape_of(op.result)
        (batch, _, width, depth), (batch_step, *steps, _) = Strided.dense(shape_of(op.input))[:2]
        moves = [step * stride for step, stride in zip(steps, window.stride, strict=True)]
        taps = [step * dilation for step, dilation in zip(steps, window.dilation, strict=True)]
        if isinstance(op, npu.Conv2DOp) and weights is not None and self._is_native(op, 0):
            # The taps of a row are often adjacent, and then this needs no copy.
            height = shape_of(op.input)[1]
            rows = Strided(
                (batch, height, shape[2], window.size[1], depth), (batch_step, width * depth, moves[1], taps[1], 1)
            )
            source = build.reshape(build.view(op.input, rows), (batch, height, shape[2], -1))
            return _like(
                op,
                build,
                source,
                with_axis(window, 1, stride=1, dilation=1),
                weights.reshape(*weights.shape[:2], 1, -1),
            )
        gathered = Strided((*shape[:3], *window.size, depth), (batch_step, *moves, *taps, 1))
        needs_copy = gathered.reshaped((math.prod(shape[:3]), window.taps, depth)) is None
        if needs_copy and isinstance(op, npu.PoolOp) and (pooled := pooled_in_two(op, build)):
            return pooled
        patches = build.view(op.input, gathered)
        if isinstance(op, npu.Conv2DOp) and weights is not None:
            return _like(
                op, build, build.reshape(patches, (*shape[:3], -1)), POINT, weights.reshape(len(weights), 1, 1, -1)
            )
        source = build.reshape(patches, (1, -1, window.taps, depth))
        weights = None if weights is None else weights.reshape(len(weights), 1, -1, 1)
        return build.reshape(_like(op, build, source, Window((1, window.taps)), weights), shape)


def _stacked(op: npu.AnyCompute, build: NpuBuilder) -> SSAValue:
    """Padded images one below the other, as one image. The rows of windows that span two are dropped."""
    window = op.window
    _, height, width, depth = shape_of(op.input)
    stride = window.stride[0]
    top = window.pad_before[0]
    slot_rows = ceil_div(top + height + window.pad_after[0], stride)
    bottom = slot_rows * stride - top - height
    padded = build.pad(op.input, (0, top, 0, 0), (0, bottom, 0, 0), _padding_value(op))
    tall = build.reshape(padded, (1, -1, width, depth))
    result = _like(op, build, tall, with_axis(window, 0, pad_before=0, pad_after=0))
    row_step, *steps = Strided.dense(shape_of(result)).strides[1:]
    return build.view(result, Strided(shape_of(op.result), (slot_rows * row_step, row_step, *steps)))


def _like_parts(op: npu.AnyCompute) -> int:
    """How many parts of an assembly have this op's window and input shape. Only the two end parts count them."""
    whole = op.result.get_user_of_unique_use()
    if not isinstance(whole, npu.AssembleOp) or op.result not in (whole.operands[0], whole.operands[-1]):
        return 1
    makers = [part.owner for part in whole.operands if isinstance(part.owner, npu.WINDOW_OPS)]
    return sum(maker.window == op.window and shape_of(maker.input) == shape_of(op.input) for maker in makers)


class SplitBatch(Pattern[npu.AnyCompute]):
    """Images become rows or columns of one image if no window can span two.

    Otherwise a few run one by one, and many are padded and stacked.
    """

    ROOTS = npu.WINDOW_OPS

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        window, shape, (batch, height, width, depth) = op.window, shape_of(op.result), shape_of(op.input)
        if batch == 1:
            return None
        unpadded = [
            window.pad_before[axis] == window.pad_after[axis] == 0 and window.upscale is Upscale.NONE for axis in (0, 1)
        ]
        if unpadded[0] and window.reach(0) <= window.stride[0] and height == shape[1] * window.stride[0]:
            return build.reshape(_like(op, build, build.reshape(op.input, (1, -1, width, depth)), window), shape)
        if unpadded[1] and width == window.size[1] == 1:
            columns = build.transpose(op.input, (2, 1, 0, 3))
            return build.transpose(_like(op, build, columns, with_axis(window, 1, stride=1)), (2, 1, 0, 3))
        if all(unpadded) and window.size == (height, width) and window.taps <= MAX_TAPS:
            weights = _weights(op)
            weights = None if weights is None else weights.reshape(len(weights), 1, window.taps, -1)
            rows = build.reshape(op.input, (1, batch, window.taps, depth))
            return build.reshape(_like(op, build, rows, Window((1, window.taps)), weights), shape)
        is_stackable = window.upscale is Upscale.NONE and not (_kind(op) is npu.PoolKind.AVERAGE and window.is_padded)
        if batch > _MAX_SEPARATE_IMAGES and is_stackable:
            return _stacked(op, build)
        expect_kernels(batch * _like_parts(op))
        return build.concatenate(
            [_like(op, build, build.slice(op.input, 0, image, 1), window) for image in range(batch)], 0
        )


class SplitLongAxis(Pattern[npu.AnyCompute]):
    """A result with an axis beyond the registers is made in halves, and a deep input is spread over taps."""

    ROOTS = npu.WINDOW_OPS

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        window, weights, shape, source_shape = (op.window, _weights(op), shape_of(op.result), shape_of(op.input))
        for axis in (1,) if may_be_tall(op) else (0, 1):
            outputs = shape[1 + axis]
            if outputs > MAX_AXIS or (outputs > 1 and source_shape[1 + axis] > MAX_AXIS):
                halves = ((0, outputs // 2), (outputs // 2, outputs - outputs // 2))
                firsts = ((start * window.stride[axis] - window.pad_before[axis], count) for start, count in halves)
                return build.concatenate(
                    [_like(op, build, *_part(build, op.input, window, axis, *part)) for part in firsts], 1 + axis
                )
        if shape[3] > MAX_AXIS:
            parts: list[SSAValue] = []
            for start in range(0, shape[3], MAX_AXIS):
                stop = min(start + MAX_AXIS, shape[3])
                record = op.parameters._replace(output=op.output.for_channels(start, stop))
                record = record if weights is None else record._replace(weights=Packed.of(weights[start:stop]))
                source = op.input if isinstance(op, npu.Conv2DOp) else build.slice(op.input, 3, start, stop - start)
                parts.append(build.compute(type(op), record, [source], element_of(op.result)))
            return build.concatenate(parts, 3)
        if source_shape[3] > MAX_AXIS and weights is not None and window == POINT:
            taps = ceil_div(source_shape[3], MAX_AXIS)
            spare = -source_shape[3] % taps
            source = build.pad(op.input, (0,) * 4, (0, 0, 0, spare), op.zero_points[0])
            source = build.reshape(source, (1, math.prod(shape[:3]), taps, -1))
            weights = np.pad(weights.reshape(len(weights), -1), ((0, 0), (0, spare))).reshape(len(weights), 1, taps, -1)
            return build.reshape(_like(op, build, source, POINT, weights), shape)
        return None


def patterns(limits: WindowLimits) -> tuple[Pattern[Any], ...]:
    return (
        TightenWindow(),
        SeparateUpscale(limits),
        DivideLargeAverage(),
        SumByDepthwise(),
        ExpandDepthMultiplier(),
        SplitPhases(),
        PadExplicitly(limits),
        GatherTaps(limits),
        SplitBatch(),
        SplitLongAxis(),
    )
