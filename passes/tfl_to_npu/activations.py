"""Functions of one tensor, element by element."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.integers import IntegerKind
from ...dialects.tensors import element_of
from ...dialects.tfl import activations as tfl
from ...dialects.tfl.elementwise import exponent_of
from ...dialects.tfl.rules import I8, I16, I32
from ...hardware.arithmetic import Array
from ...hardware.operations import Curve, Function, Scale
from ...hardware.output import FITTING, Output
from ..composites.functions import exact_function, segments_between
from ..composites.integers import BYTE_VALUES, wrapped, wrapping_sum
from . import reference_tables
from .lowering import Lowering, quantised_range, rescaling_output, scale_of, stored, zero_point_of
from .reference_tables import output_ratio, saturated


def _tabulated(build: NpuBuilder, op: tfl.UnaryOp, steps: Array) -> SSAValue:
    return build.look_up(stored(build, op.input), saturated(steps, op.result))


class LowerClamp(Lowering[tfl.ClampOp]):
    ROOTS = (tfl.ClampOp,)

    def lower(self, op: tfl.ClampOp, build: NpuBuilder) -> SSAValue:
        output = rescaling_output(op.result, output_ratio(op), quantised_range(op.result, *op.RANGE))
        return build.requantize(stored(build, op.input), output, zero_point=zero_point_of(op.input))


class LowerLeakyRelu(Lowering[tfl.LeakyReluOp]):
    """The accelerator's own function cannot rescale positive values, so i16 may need each side on its own."""

    ROOTS = (tfl.LeakyReluOp,)

    def lower(self, op: tfl.LeakyReluOp, build: NpuBuilder) -> SSAValue:
        alpha = op.alpha
        if element_of(op.input) is not I16:
            return _tabulated(build, op, reference_tables.leaky_relu(op, alpha))
        source = stored(build, op.input)
        sloped = rescaling_output(op.result, output_ratio(op, abs(alpha)))
        if alpha >= 0 and scale_of(op.input) == scale_of(op.result):
            return build.elementwise(Function.LEAKY_RELU, source, output=sloped)
        above = build.requantize(source, rescaling_output(op.result, output_ratio(op), (0, I16.max)))
        below = build.requantize(source, sloped._replace(clamp=(I16.min, 0)))
        return build.elementwise(Function.SUB if alpha < 0 else Function.ADD, above, below)


def _wrapping_magnitude(build: NpuBuilder, value: SSAValue) -> SSAValue:
    """The lowest i32 is raised by 1, so that nothing overflows. Inverting the bits of its magnitude brings it back."""
    raised = build.elementwise(Function.MAX, value, I32.min + 1)
    is_lowest = build.elementwise(Function.SUB, value, raised, FITTING)
    return build.integer(IntegerKind.XOR, build.elementwise(Function.ABS, raised, output=FITTING), is_lowest)


class LowerAbs(Lowering[tfl.AbsOp]):
    ROOTS = (tfl.AbsOp,)

    def lower(self, op: tfl.AbsOp, build: NpuBuilder) -> SSAValue:
        if element_of(op.input) is I32:
            return _wrapping_magnitude(build, stored(build, op.input))
        output = rescaling_output(op.result, output_ratio(op))
        zero_points = (zero_point_of(op.input), 0)
        return build.elementwise(Function.ABS, stored(build, op.input), output=output, zero_points=zero_points)


class LowerNeg(Lowering[tfl.NegOp]):
    """The lowest value wraps to itself."""

    ROOTS = (tfl.NegOp,)

    def lower(self, op: tfl.NegOp, build: NpuBuilder) -> SSAValue:
        source = stored(build, op.input)
        element = element_of(op.input)
        if element is I8:
            return build.look_up(source, -BYTE_VALUES)
        if element is I16:
            return wrapped(build, build.elementwise(Function.SUB, 0, source, element=I32), I16)
        return wrapping_sum(build, Function.SUB, build.constant(0, I32), source)


class LowerHardSwish(Lowering[tfl.HardSwishOp]):
    ROOTS = (tfl.HardSwishOp,)

    def lower(self, op: tfl.HardSwishOp, build: NpuBuilder) -> SSAValue:
        return _tabulated(build, op, reference_tables.hard_swish(op))


def _curve_output(op: tfl.CurveOp) -> Output:
    """The scale to the curve's unit is truncated to 15 bits, unless it is a power of two that the kernel knows."""
    curve, exponents = (Curve.TANH, (-12, -11)) if isinstance(op, tfl.TanhOp) else (Curve.SIGMOID, (-12,))
    if (exponent := exponent_of(op.input)) is not None and exponent in exponents:
        return Output(Scale(3 << exponent + 12), curve=curve)
    factor = scale_of(op.input) * tfl.CURVE_UNITS
    shift = next((shift for shift in range(31) if factor * 2**shift > 32767 / 2), 31)
    return Output(Scale(int(factor * 2**shift), shift), curve=curve)


class LowerSampled(Lowering[tfl.SampledOp]):
    """One table, or one built-in curve. Where a 16-bit table falls short, as for SQRT, others hold the corrections."""

    ROOTS = (tfl.SampledOp,)

    def lower(self, op: tfl.SampledOp, build: NpuBuilder) -> SSAValue:
        with np.errstate(all="ignore"):
            if element_of(op.input) is not I16:
                return _tabulated(build, op, reference_tables.rsqrt(op) if isinstance(op, tfl.RsqrtOp) else op.steps())
            if isinstance(op, tfl.CurveOp):
                return build.requantize(stored(build, op.input), _curve_output(op))
            if isinstance(op, tfl.ProbedOp):
                levels = np.maximum(np.arange(I16.min, I16.max + 1), op.LOWEST_INPUT)
                return exact_function(build, stored(build, op.input), reference_tables.reference_results(op, [levels]))
            knots = op.knots()
        return build.look_up(stored(build, op.input), segments_between(knots))


LOWERINGS = (LowerClamp(), LowerLeakyRelu(), LowerAbs(), LowerNeg(), LowerHardSwish(), LowerSampled())
