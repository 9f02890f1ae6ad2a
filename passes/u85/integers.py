"""The Ethos-U85's own kernels for integer operations and reductions, where they beat the composites."""

import math
from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.integers import IntegerKind, IntegerOp, ReduceOp
from ...dialects.npu.target import target_of
from ...dialects.tensors import element_of, shape_of, size_of
from ...hardware.geometry import MAX_TAPS
from ...hardware.operations import Element, Function
from ...hardware.output import Output
from ...hardware.u85.rates import DIVISION_CYCLES, Rates, rates_of
from ..composites.integers import can_subtract, converted
from ..composites.ranges import range_of, uniform_value
from ..composites.reductions import pooled_along
from ..rewriting import Pattern

_FUNCTIONS = {
    IntegerKind.AND: Function.AND,
    IntegerKind.OR: Function.OR,
    IntegerKind.XOR: Function.XOR,
    IntegerKind.SHIFT_LEFT: Function.SHL,
    IntegerKind.SHIFT_RIGHT: Function.ASR,
    IntegerKind.SHIFT_RIGHT_ROUNDED: Function.SHR,
    IntegerKind.SHIFT_RIGHT_LOGICAL: Function.LSR,
}
_COMPARISONS = {
    IntegerKind.EQUAL: Function.EQ,
    IntegerKind.GREATER: Function.GT,
    IntegerKind.GREATER_EQUAL: Function.GE,
}
_KERNELS_TO_DIVIDE = 47
_KERNELS_TO_DIVIDE_BY_CONSTANT = 17
_KERNEL_CYCLES = 100
"""About what each of those costs besides its elements."""


class UseOwnFunction(Pattern[IntegerOp]):
    """Logic, shifts, a truncation and an interpolation are one kernel each."""

    ROOTS = (IntegerOp,)

    def rewrite(self, op: IntegerOp, build: NpuBuilder) -> SSAValue | None:
        kind, pairs = op.parameters
        source = op.operands[0]
        element = element_of(op.res)
        if kind is IntegerKind.INTERPOLATE:
            return build.requantize(source, Output(table=pairs), element)
        if kind is IntegerKind.TRUNCATE and not range_of(source).fits(element):
            return build.elementwise(Function.WRAP, source, element=element)
        return build.elementwise(_FUNCTIONS[kind], source, op.operands[1]) if kind in _FUNCTIONS else None


class CompareToMask(Pattern[IntegerOp]):
    """A comparison gives all bits, of which one is kept. A difference that cannot overflow is a kernel less."""

    ROOTS = (IntegerOp,)

    def rewrite(self, op: IntegerOp, build: NpuBuilder) -> SSAValue | None:
        kind = op.parameters.kind
        if not kind.is_comparison:
            return None
        first, second = op.operands
        # The difference's test for 0 would need a table.
        if kind is not IntegerKind.EQUAL and can_subtract(first, second):
            return None
        mask = build.elementwise(_COMPARISONS[kind], first, second, element=Element.I8)
        return build.elementwise(Function.AND, mask, 1)


def _mask(build: NpuBuilder, condition: SSAValue, element: Element) -> SSAValue:
    """All bits where the condition holds."""
    maker = condition.owner
    if isinstance(maker, npu.ElementwiseOp) and maker.parameters.function is Function.AND:
        first, second = maker.operands
        if uniform_value(second) == 1 and range_of(first) == (-1, 0) and first.type == condition.type:
            return converted(build, first, element)
    return build.elementwise(Function.SUB, 0, condition, element=element)


class SelectByMask(Pattern[IntegerOp]):
    """The bits in which the two choices differ are flipped where the condition holds."""

    ROOTS = (IntegerOp,)

    def rewrite(self, op: IntegerOp, build: NpuBuilder) -> SSAValue | None:
        if op.parameters.kind is not IntegerKind.SELECT:
            return None
        apply = build.elementwise
        condition, if_true, if_false = op.operands
        element = element_of(op.res)
        function = Function.MUL if element is Element.I8 else Function.AND
        mask = condition if element is Element.I8 else _mask(build, condition, element)
        if uniform_value(if_false) == 0:
            return build.broadcast(apply(function, if_true, mask), shape_of(op.res))
        return apply(Function.XOR, apply(function, apply(Function.XOR, if_true, if_false), mask), if_false)


class UseDivider(Pattern[IntegerOp]):
    """The divider is as slow on every size, so on many elements a wide output stage does better by multiplying."""

    ROOTS = (IntegerOp,)

    def __init__(self, rates: Rates) -> None:
        # Two 32-bit inputs go at half the rate of bytes, at best.
        self._element_cycles = 1 / min(rates.results[0] / 2, rates.results[2])

    def rewrite(self, op: IntegerOp, build: NpuBuilder) -> SSAValue | None:
        if op.parameters.kind is not IntegerKind.DIVIDE:
            return None
        dividend, divisor = op.operands
        size = size_of(op.res)
        is_shared = uniform_value(divisor) is not None or size_of(divisor) < size // DIVISION_CYCLES
        kernels = _KERNELS_TO_DIVIDE_BY_CONSTANT if uniform_value(divisor) else _KERNELS_TO_DIVIDE
        passes = _KERNELS_TO_DIVIDE_BY_CONSTANT if is_shared else _KERNELS_TO_DIVIDE
        if kernels * _KERNEL_CYCLES + passes * size * self._element_cycles < size * DIVISION_CYCLES:
            return None
        return build.elementwise(Function.DIV, dividend, divisor)


class PoolAnyExtreme(Pattern[ReduceOp]):
    """There are pools for the minimum, and for 32 bits."""

    ROOTS = (ReduceOp,)

    def rewrite(self, op: ReduceOp, build: NpuBuilder) -> SSAValue | None:
        kind, axis = op.parameters
        shape = shape_of(op.source)
        if not kind.is_extreme or shape[axis] <= 2:
            return None
        if math.prod(shape[axis + 1 :]) == 1 and shape[axis] <= MAX_TAPS:
            # `npu-fill-lanes` finds it lanes.
            return build.reduce(kind, op.source, [axis])
        return pooled_along(build, kind, op.source, axis)


def patterns_for(module: ModuleOp) -> Sequence[Pattern[Any]]:
    divider = UseDivider(rates_of(target_of(module).system))
    return UseOwnFunction(), CompareToMask(), SelectByMask(), divider, PoolAnyExtreme()
