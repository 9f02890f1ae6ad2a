"""PRELU, in as few kernels as its slopes allow."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of
from ...dialects.tfl.base import constant_value
from ...dialects.tfl.elementwise import PreluOp
from ...dialects.tfl.sampled import centred_levels
from ...hardware.operations import Function
from ...hardware.output import Output
from ...hardware.packed import Packed
from .lowering import Lowering, rescaling_output, scale_of, stored, zero_point_of
from .reference_tables import output_ratio, rescaled, saturated


def _sloped(build: NpuBuilder, op: PreluOp, source: SSAValue, zero_point: int) -> SSAValue:
    """`source` times alpha, in steps of the result's scale from `zero_point`."""
    element = element_of(source)
    slopes = stored(build, op.alpha)
    if element_of(slopes) is not element:
        slopes = build.requantize(slopes, element=element)
    output = rescaling_output(op.result, output_ratio(op, scale_of(op.alpha)))._replace(zero_point=zero_point)
    zero_points = (zero_point_of(op.input), zero_point_of(op.alpha))
    return build.elementwise(Function.MUL, source, slopes, output, zero_points=zero_points)


def _by_selection(build: NpuBuilder, op: PreluOp, source: SSAValue) -> SSAValue | None:
    """A shorter form, if there is one that is exact for each of the 256 inputs with each constant slope."""
    element = element_of(source)
    if element.bits != 8 or (constants := constant_value(op.alpha)) is None:
        return None
    levels = centred_levels(op.input)
    input_zero = zero_point_of(op.input)
    slopes = np.unique(constants).astype(np.int64)[:, None] - zero_point_of(op.alpha)
    steps = rescaled(levels * slopes, output_ratio(op, scale_of(op.alpha)))
    above = saturated(rescaled(levels, output_ratio(op)), op.result)
    below = saturated(steps, op.result)
    expected = np.where(levels >= 0, above, below)
    if len(slopes) == 1:
        return build.broadcast(build.look_up(source, expected[0]), shape_of(op.result))
    choices = ((Function.MAX, np.maximum), (Function.MIN, np.minimum))

    # Choose between the input and the sloped steps as they are. The table then rescales only the former.
    table = np.where(levels >= 0, above, saturated(levels, op.result))
    for function, choose in choices:
        if (table[choose(levels, np.clip(steps, levels[0], levels[-1])) - levels[0]] == expected).all():
            output = Output(table=Packed.of(table.astype(element.dtype)))
            return build.elementwise(function, source, _sloped(build, op, source, input_zero), output)
    for function, choose in choices:
        if (choose(above, below) == expected).all():
            straight = build.requantize(source, rescaling_output(op.result, output_ratio(op)), zero_point=input_zero)
            return build.elementwise(function, straight, _sloped(build, op, source, zero_point_of(op.result)))
    return None


class LowerPrelu(Lowering[PreluOp]):
    """In general, the sum of the rescaled positive part and the sloped negative part."""

    ROOTS = (PreluOp,)

    def lower(self, op: PreluOp, build: NpuBuilder) -> SSAValue:
        source = stored(build, op.input)
        element = element_of(op.input)
        if (selected := _by_selection(build, op, source)) is not None:
            return selected
        input_zero = zero_point_of(op.input)
        zero = zero_point_of(op.result)
        rectified = rescaling_output(op.result, output_ratio(op), (zero, element.max))
        above = build.requantize(source, rectified, zero_point=input_zero)
        below = _sloped(build, op, build.requantize(source, Output(clamp=(element.min, input_zero))), zero)
        return build.elementwise(Function.ADD, above, below, Output(zero_point=zero), zero_points=(zero, zero))
