"""A pool with too large a stride, as two pools that need no copy."""

from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import element_of, shape_of
from ...hardware.geometry import MAX_AXIS, MAX_STRIDE, Window
from ...hardware.operations import Element

_BYTES_IN_I16 = 128
"""This many 8-bit values, less their zero point, add up within 16 bits."""


def _factor(op: npu.PoolOp, axis: int) -> int | None:
    """A stride that the hardware has and that divides this one. A sum must also take no tap twice."""
    size = op.window.size[axis]
    stride = op.window.stride[axis]
    may_overlap = op.parameters.kind is not npu.PoolKind.SUM
    factors = (each for each in range(MAX_STRIDE, 1, -1) if stride % each == 0 and (may_overlap or size % each == 0))
    return next(factors, None)


def _nested_windows(op: npu.PoolOp) -> tuple[Window, Window] | None:
    """A window with strides that the hardware has, and one over its results."""
    inner: list[tuple[int, int]] = []
    outer: list[tuple[int, int]] = []
    for axis, (size, stride) in enumerate(zip(op.window.size, op.window.stride, strict=True)):
        if stride <= MAX_STRIDE:
            inner.append((size, stride))
            outer.append((1, 1))
        elif (factor := _factor(op, axis)) is not None:
            count = max(size // factor, 1)
            inner.append((size - (count - 1) * factor, factor))
            outer.append((count, stride // factor))
        else:
            return None
    first, second = (Window((rows[0], columns[0]), (rows[1], columns[1])) for rows, columns in (inner, outer))
    return first, second


def _partial_type(op: npu.PoolOp, taps: int) -> Element | None:
    element = element_of(op.input)
    if op.parameters.kind is npu.PoolKind.SUM:
        return Element.I16 if element.bits == 8 and taps <= _BYTES_IN_I16 else None
    return None if op.parameters.kind is npu.PoolKind.AVERAGE else element


def pooled_in_two(op: npu.PoolOp, build: NpuBuilder) -> SSAValue | None:
    """Of an unpadded pool. Where the strides have no small factors, whole rows are pooled first, as channels."""
    kind, window, zero_point, output = op.parameters
    batch, _, width, depth = shape_of(op.input)
    is_sum = kind is npu.PoolKind.SUM
    first_zero_point, second_zero_point = (zero_point, 0) if is_sum else (0, zero_point)
    if max(window.stride) <= MAX_STRIDE or window.dilation != (1, 1):
        return None
    if (nested := _nested_windows(op)) and (element := _partial_type(op, nested[0].taps)):
        first, second = nested
        partial = build.pool(kind, op.input, first, element=element, zero_point=first_zero_point)
    elif min(window.size) > 1 and width * depth <= MAX_AXIS and (element := _partial_type(op, window.size[0])):
        image, row, *_ = Strided.dense(shape_of(op.input)).strides
        shape = (batch, shape_of(op.result)[1], window.size[0], row)
        rows = build.view(op.input, Strided(shape, (image, window.stride[0] * row, row, 1)))
        partial = build.pool(kind, rows, Window((1, window.size[0])), element=element, zero_point=first_zero_point)
        partial = build.reshape(partial, (batch, -1, width, depth))
        second = Window((1, window.size[1]), (1, window.stride[1]))
    else:
        return None
    return build.pool(kind, partial, second, output, element_of(op.result), second_zero_point)
