"""Comparisons, and operators on booleans."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.integers import IntegerKind
from ...dialects.quant import quantisation_of
from ...dialects.tensors import element_of, shape_of
from ...dialects.tfl import logic as tfl
from ...dialects.tfl.rules import I8, I16, I32
from ...hardware.arithmetic import Array, quantise_scale
from ...hardware.operations import Function, Rounding, Scale
from ...hardware.output import FITTING, Output
from ..composites.integers import equal, greater
from ..composites.ranges import uniform_value
from ..composites.reductions import maximum_over, minimum_over
from .lowering import Lowering, scale_of, stored, zero_point_of
from .reference_tables import rescaled

_FRACTION_BITS = 8
"""The reference rounds real values to so many before it compares them."""


def _levels(operand: SSAValue) -> Array:
    """What the reference compares for each stored value, lowest first. They never fall."""
    element = element_of(operand)
    centred = np.arange(element.min, element.max + 1) - zero_point_of(operand)
    return rescaled(centred << _FRACTION_BITS, quantise_scale(scale_of(operand)))


def _compares_as_stored(op: tfl.ComparisonOp) -> bool:
    if not op.rescales:
        return True
    first, second = map(quantisation_of, op.sources)
    is_alike = (first.scale, first.zero_point) == (second.scale, second.zero_point)
    return is_alike and bool(np.diff(_levels(op.lhs)).all())


def _against_one_value(build: NpuBuilder, op: tfl.ComparisonOp, values: list[SSAValue]) -> SSAValue | None:
    """A table, if an 8-bit operand is a constant that holds one value."""
    for fixed, free in ((1, 0), (0, 1)):
        if (known := uniform_value(values[fixed])) is None:
            continue
        levels = [_levels(operand) for operand in op.sources]
        levels[fixed] = levels[fixed][known - element_of(op.lhs).min]
        (shape,) = op.derive_shapes()
        return build.broadcast(build.look_up(values[free], op.FUNCTION(*levels), I8), shape)
    return None


def _ordered_by_table(build: NpuBuilder, op: tfl.ComparisonOp, values: list[SSAValue]) -> SSAValue:
    """Of 8-bit operands. A table gives, for each value of one, the stored value of the other where the result turns."""
    or_equal = isinstance(op, tfl.GreaterEqualOp | tfl.LessEqualOp)
    order = (1, 0) if isinstance(op, tfl.LessOp | tfl.LessEqualOp) else (0, 1)
    upper, lower = (values[index] for index in order)
    upper_levels, lower_levels = (_levels(op.sources[index]) for index in order)
    holds = (np.greater_equal if or_equal else np.greater)(upper_levels[:, None], lower_levels)
    element = element_of(upper)
    if holds[-1].all():
        least_upper = element.max + 1 - holds.sum(0)
        return greater(build, upper, build.look_up(lower, least_upper), or_equal=True)
    # Then it holds for no upper value against the highest lower one.
    first_lower_to_fail = element.min + holds.sum(1)
    return greater(build, build.look_up(upper, first_lower_to_fail), lower)


def _rescaled(build: NpuBuilder, operand: SSAValue, value: SSAValue) -> SSAValue:
    """The levels, in 32 bits."""
    if element_of(value).bits == 8:
        return build.look_up(value, _levels(operand), I32)
    multiplier, shift = quantise_scale(scale_of(operand))
    at_once = Output(Scale(multiplier, shift - _FRACTION_BITS), fits=True)
    if np.array_equal(at_once.scaled(np.arange(I16.min, I16.max + 1)), _levels(operand)):
        return build.requantize(value, at_once, I32)
    steps = build.elementwise(Function.MUL, value, 1 << _FRACTION_BITS, FITTING, I32)
    return build.requantize(steps, Output(Scale(multiplier, shift), rounding=Rounding.DOUBLE, fits=True))


def _opposite(build: NpuBuilder, value: SSAValue) -> SSAValue:
    return build.elementwise(Function.SUB, 1, value)


def _are_equal(build: NpuBuilder, first: SSAValue, second: SSAValue) -> SSAValue:
    if element_of(first) is I32:
        return build.integer(IntegerKind.EQUAL, first, second, element=I8)
    return equal(build, first, second)


def _compared(build: NpuBuilder, op: tfl.ComparisonOp, first: SSAValue, second: SSAValue) -> SSAValue:
    """The difference of narrow values cannot overflow, so only wide ones need a comparison proper."""
    if isinstance(op, tfl.EqualityOp):
        are_equal = _are_equal(build, first, second)
        return are_equal if isinstance(op, tfl.EqualOp) else _opposite(build, are_equal)
    or_equal = isinstance(op, tfl.GreaterEqualOp | tfl.LessEqualOp)
    if isinstance(op, tfl.LessOp | tfl.LessEqualOp):
        first, second = second, first
    if element_of(first) is not I32:
        return greater(build, first, second, or_equal)
    return build.integer(IntegerKind.GREATER_EQUAL if or_equal else IntegerKind.GREATER, first, second, element=I8)


class LowerComparison(Lowering[tfl.ComparisonOp]):
    """The stored values are compared if that gives the same. Otherwise tables bring the operands to one scale."""

    ROOTS = (tfl.ComparisonOp,)

    def lower(self, op: tfl.ComparisonOp, build: NpuBuilder) -> SSAValue:
        rank = max(len(shape_of(operand)) for operand in op.sources)
        values = [build.with_rank(stored(build, operand), rank) for operand in op.sources]
        has_bytes = op.rescales and element_of(op.lhs).bits == 8
        if has_bytes and (looked_up := _against_one_value(build, op, values)):
            return looked_up
        if _compares_as_stored(op):
            return _compared(build, op, *values)
        if not isinstance(op, tfl.EqualityOp):
            return _ordered_by_table(build, op, values)
        return _compared(build, op, *(_rescaled(build, *pair) for pair in zip(op.sources, values, strict=True)))


class LowerLogical(Lowering[tfl.PairOp]):
    """AND is a minimum, and OR a maximum."""

    ROOTS = (tfl.LogicalAndOp, tfl.LogicalOrOp)

    def lower(self, op: tfl.PairOp, build: NpuBuilder) -> SSAValue:
        function = Function.MIN if isinstance(op, tfl.LogicalAndOp) else Function.MAX
        return build.elementwise(function, stored(build, op.lhs), stored(build, op.rhs))


class LowerNot(Lowering[tfl.LogicalNotOp]):
    """A subtraction from 1."""

    ROOTS = (tfl.LogicalNotOp,)

    def lower(self, op: tfl.LogicalNotOp, build: NpuBuilder) -> SSAValue:
        return _opposite(build, stored(build, op.input))


class LowerQuantifier(Lowering[tfl.QuantifierOp]):
    """ALL is a minimum, and ANY a maximum."""

    ROOTS = (tfl.QuantifierOp,)

    def lower(self, op: tfl.QuantifierOp, build: NpuBuilder) -> SSAValue:
        extreme_over = minimum_over if isinstance(op, tfl.ReduceAllOp) else maximum_over
        return extreme_over(build, stored(build, op.input), op.axes)


LOWERINGS = (LowerComparison(), LowerLogical(), LowerNot(), LowerQuantifier())
