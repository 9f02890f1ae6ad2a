"""Operators that combine the values along some axes."""

from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.ops import PoolKind
from ...dialects.tensors import element_of, element_type_of
from ...dialects.tfl import reductions as tfl
from ...hardware.operations import Element, Function
from ...hardware.output import PLAIN
from ..composites.integers import as_high_half, high_half, low_half, wrapping_sum
from ..composites.ranges import Range
from ..composites.reductions import maximum_over, minimum_over, scaled_sum, sum_along
from .lowering import Lowering, left_shift_of, rescaling_output, stored, wrapping_rescale, zero_point_of


def _sum_by_halves(build: NpuBuilder, value: SSAValue, axes: list[int]) -> SSAValue:
    """The low 32 bits of a sum of i32 values."""
    high = high_half(build, value)
    low = low_half(build, value)
    for axis in axes:
        high = sum_along(build, high, axis)
        low = sum_along(build, low, axis)
    return wrapping_sum(build, Function.ADD, as_high_half(build, high), low)


class LowerSum(Lowering[tfl.SummingOp]):
    """A scaled sum. Where a large factor can make the reference wrap, the sum is shifted in 32 bits as it is there."""

    ROOTS = (tfl.SummingOp,)

    def lower(self, op: tfl.SummingOp, build: NpuBuilder) -> SSAValue:
        source = stored(build, op.input)
        element = element_of(source)
        if element is Element.I32:
            return _sum_by_halves(build, source, op.axes)
        zero_point = zero_point_of(op.input)
        scale = op.sum_scale()
        factor = op.reduced_count << left_shift_of(scale)
        if Range((element.min - zero_point) * factor, (element.max - zero_point) * factor).fits(Element.I32):
            return scaled_sum(build, source, op.axes, rescaling_output(op.result, scale), zero_point)
        total = scaled_sum(build, source, op.axes, PLAIN, zero_point, Element.I32)
        return wrapping_rescale(build, total, scale, op.result)


class LowerExtreme(Lowering[tfl.ReductionOp]):
    ROOTS = (tfl.ReduceMaxOp, tfl.ReduceMinOp)

    def lower(self, op: tfl.ReductionOp, build: NpuBuilder) -> SSAValue:
        value = stored(build, op.input)
        is_smallest = isinstance(op, tfl.ReduceMinOp)
        if element_of(value) is not Element.I32:
            return (minimum_over if is_smallest else maximum_over)(build, value, op.axes)
        for axis in op.axes:
            value = build.reduce_along(PoolKind.MIN if is_smallest else PoolKind.MAX, value, axis)
        return value


class LowerSearch(Lowering[tfl.ReductionOp]):
    ROOTS = (tfl.ArgMaxOp, tfl.ArgMinOp)

    def lower(self, op: tfl.ReductionOp, build: NpuBuilder) -> SSAValue:
        is_smallest = isinstance(op, tfl.ArgMinOp)
        return build.argmax(stored(build, op.input), op.axes[0], is_smallest, element_type_of(op.result))


LOWERINGS = (LowerSum(), LowerExtreme(), LowerSearch())
