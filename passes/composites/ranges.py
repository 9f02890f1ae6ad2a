"""Bounds on the values of an npu tensor. They let a lowering drop its guards against overflow."""

from typing import NamedTuple, cast

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.resize import ResizeMode, ResizeOp
from ...dialects.tensors import element_of, shape_of
from ...hardware.arithmetic import apply_scale
from ...hardware.operations import Element, Function

_DEPTH = 6
"""How many producers deep to look. The work doubles with each."""


class Range(NamedTuple):
    low: int
    high: int

    def plus(self, other: "Range") -> "Range":
        return Range(self.low + other.low, self.high + other.high)

    def minus(self, other: "Range") -> "Range":
        return Range(self.low - other.high, self.high - other.low)

    def times(self, other: "Range") -> "Range":
        corners = [first * second for first in self for second in other]
        return Range(min(corners), max(corners))

    @property
    def magnitude(self) -> int:
        return max(-self.low, self.high)

    def fits(self, element: Element) -> bool:
        return element.min <= self.low and self.high <= element.max


_INTERPOLATED = Range(-(1 << 23), 1 << 23)
"""A base and a slope of 16 bits each, with a fraction of 7."""


def uniform_value(value: SSAValue) -> int | None:
    """The one number that a constant holds everywhere."""
    array = npu.constant_value(value)
    return int(array.min()) if array is not None and array.min() == array.max() else None


def _extra_range(function: Function, first: Range, second: Range) -> Range | None:
    if function.is_comparison:
        return Range(-1, 0)
    if function is Function.DIV:
        return Range(-first.magnitude, first.magnitude)
    if function is Function.ASR:
        amounts = (max(second.low, 0), max(second.high, 0))
        return Range(min(first.low >> each for each in amounts), max(first.high >> each for each in amounts))
    if function is Function.LSR and first.low >= 0:
        return Range(0, first.high)
    masks = [each.high for each in (first, second) if each.low >= 0]
    return Range(0, min(masks)) if function is Function.AND and masks else None


def elementwise_range(function: Function, first: Range, second: Range) -> Range | None:
    if function.is_extra:
        return _extra_range(function, first, second)
    return {
        Function.ADD: first.plus(second),
        Function.SUB: first.minus(second),
        Function.MUL: first.times(second),
        Function.MIN: Range(*map(min, first, second)),
        Function.MAX: Range(*map(max, first, second)),
        Function.SHR: Range(min(first.low, 0), max(first.high, 0)),
        Function.CLZ: Range(0, 32),
    }.get(function)


def _before_output_stage(op: npu.AnyCompute | ResizeOp, depth: int) -> Range | None:
    operands = [
        range_of(operand, depth).minus(Range(zero_point, zero_point))
        for operand, zero_point in zip(op.operands, op.zero_points, strict=False)
    ]
    first = operands[0]
    second = operands[-1]
    if isinstance(op, ResizeOp):
        factor = op.parameters.weight_total if op.parameters.mode is ResizeMode.SUM else 1
        return first.times(Range(factor, factor))
    if isinstance(op, npu.RequantizeOp):
        return first
    if isinstance(op, npu.ReduceSumOp):
        count = shape_of(op.input)[-1]
        return first.times(Range(count, count))
    if not isinstance(op, npu.ElementwiseOp) or op.parameters.operand_scales is not None:
        return None
    return elementwise_range(op.parameters.function, first, second)


def range_of(value: SSAValue, depth: int = _DEPTH) -> Range:
    """No element of the value lies outside the result, whatever the model's inputs are."""
    element = element_of(value)
    whole = Range(element.min, element.max)
    if (array := npu.constant_value(value)) is not None:
        return Range(int(array.min()), int(array.max()))
    owner = value.owner
    if depth and isinstance(owner, npu.ViewOp):
        return range_of(owner.input, depth - 1)
    if not depth or not isinstance(owner, npu.ComputeOp | ResizeOp):
        return whole
    op = cast(npu.AnyCompute | ResizeOp, owner)
    output = op.output
    if output.has_wide_pairs(element):
        return _INTERPOLATED
    if output.table is not None or output.curve is not None:
        return whole
    low, high = output.bounds(element)
    inner = _before_output_stage(op, depth - 1)
    if inner is None or inner.magnitude > 1 << 62:
        return Range(low, high)
    # Scaling never reverses an order, so the ends stay the ends.
    bias, multipliers, shifts = output.channel_rows(1).T
    scaled = apply_scale(np.array(inner)[:, None] + bias, multipliers, shifts, output.rounding)
    ends = np.clip(scaled + output.zero_point, low, high)
    return Range(int(ends.min()), int(ends.max()))
