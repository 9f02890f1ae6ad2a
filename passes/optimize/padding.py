"""Padding that a window can supply by itself."""

from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import Dims, element_of, shape_of
from ...hardware.geometry import Upscale
from ..legalize.windows import has_native_padding
from ..rewriting import Pattern, only_producer


def _neutral_value(op: npu.AnyCompute) -> int | None:
    """The stored value that a window's own padding stands for."""
    if not isinstance(op, npu.PoolOp) or op.parameters.kind is npu.PoolKind.SUM:
        return op.zero_points[0]
    return element_of(op.input).min if op.parameters.kind is npu.PoolKind.MAX else None


class FoldPadIntoWindow(Pattern[npu.AnyCompute]):
    """A spatial border of the neutral value becomes the window's padding."""

    ROOTS = npu.WINDOW_OPS

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        pad = op.input.owner
        window = op.window
        if not isinstance(pad, npu.PadOp) or window.upscale is not Upscale.NONE:
            return None
        before, after, value = pad.parameters
        if value != _neutral_value(op) or before[0] or before[3] or after[0] or after[3]:
            return None
        window = window._replace(
            pad_before=(window.pad_before[0] + before[1], window.pad_before[1] + before[2]),
            pad_after=(window.pad_after[0] + after[1], window.pad_after[1] + after[2]),
        )
        if not has_native_padding(window):
            return None
        return build.compute(type(op), op.parameters._replace(window=window), [pad.input], element_of(op.result))


def _source_axes(view: Strided, shape: Dims) -> list[int | None] | None:
    """For each axis, the one of its source that it is, unless its extent is 1. None if it is no transposition."""
    axes = {axis: number for number, axis in enumerate(Strided.dense(shape).axes) if axis[0] > 1}
    long_axes = [axis for axis in view.axes if axis[0] > 1]
    if view.offset or sorted(long_axes) != sorted(axes):
        return None
    return [axes.get(axis) for axis in view.axes]


class TransposeBeforePad(Pattern[npu.ViewOp]):
    """A transposition moves in front of a pad, where it may cancel another, and lets a window take the pad.

    PyTorch pads with the channels first, so each `F.pad` between two convolutions lies between two transpositions.
    """

    ROOTS = (npu.ViewOp,)

    def rewrite(self, op: npu.ViewOp, build: NpuBuilder) -> SSAValue | None:
        pad = only_producer(op.input, npu.PadOp)
        if pad is None or op.parameters.is_contiguous:
            return None
        axes = _source_axes(op.parameters, shape_of(op.input))
        if axes is None:
            return None

        def permuted(values: Dims, otherwise: int) -> Dims:
            return tuple(otherwise if axis is None else values[axis] for axis in axes)

        before, after, value = pad.parameters
        source = Strided.dense(shape_of(pad.input))
        turned = build.view(pad.input, Strided(permuted(source.shape, 1), permuted(source.strides, 1)))
        return build.for_layer_of(pad).pad(turned, permuted(before, 0), permuted(after, 0), value)


PATTERNS = (FoldPadIntoWindow(), TransposeBeforePad())
