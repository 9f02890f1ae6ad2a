"""TOSA widens a constant operand too, and folding hides that. As a narrow one it needs one kernel, not three."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of
from ...hardware.arithmetic import Array, apply_scale, quantise_scale
from ...hardware.operations import UNIT, Element, Function, OperandScales, Rounding, Scale
from ...hardware.output import FITTING, PLAIN
from ..rewriting import Pattern, only_producer
from .narrowing import Widened, widened

_MOST_LEVELS = 256
_ROUNDING_ERRORS = np.linspace(-0.4, 0.4, 5)
"""Guesses at what rounding took from the largest value. They matter only for a factor near 1."""


class Narrowed(NamedTuple):
    """A constant as its stored values, less a zero point, times a scale."""

    stored: Array
    zero_point: int
    scale: Scale


def stored_levels(levels: Array, element: Element, scale: Scale) -> Narrowed | None:
    """Only 8 bits can have a zero point."""
    zero_point = 0
    if element.bits == 8:
        zero_point = max(element.min - int(levels.min()), min(element.max - int(levels.max()), 0))
    stored = levels + zero_point
    fits = element.min <= min(zero_point, stored.min()) and max(zero_point, stored.max()) <= element.max
    return Narrowed(stored, zero_point, scale) if fits else None


def _factors(sizes: Array) -> list[float]:
    """Factors whose multiples, up to the 255th, round to all the sizes. Those are distinct, sorted and above 0."""
    guesses = (sizes[-1] + _ROUNDING_ERRORS) / np.arange(len(sizes), _MOST_LEVELS)[:, None]
    levels = np.maximum(np.rint(sizes / guesses.reshape(-1, 1)), 1)
    least: Array = ((sizes - 0.5) / levels).max(1)
    most: Array = ((sizes + 0.5) / levels).min(1)
    return list(dict.fromkeys(((least + most) / 2)[least < most].tolist()))


def rescaled_levels(values: Array, element: Element, rounding: Rounding) -> Narrowed | None:
    """Narrow values and a scale that give the wide ones."""
    if (plain := stored_levels(values, element, UNIT)) is not None:
        return plain
    sizes = np.unique(np.abs(values[values != 0]))
    factors = [float(np.gcd.reduce(sizes)), *(_factors(sizes) if len(sizes) < _MOST_LEVELS else ())]
    for factor in factors:
        scale = quantise_scale(factor)
        levels = np.rint(values / factor).astype(np.int64)
        found = stored_levels(levels, element, scale) if scale.shift >= 0 else None
        if found is not None and (apply_scale(levels, *scale, rounding) == values).all():
            return found
    return None


class NarrowConstant(Pattern[npu.RequantizeOp]):
    """A widened value, its sum or product with a 32-bit constant, and the rescale of that are one narrow kernel."""

    ROOTS = (npu.RequantizeOp,)

    @abstractmethod
    def summand(self, variable: Widened, values: Array, is_first: bool) -> tuple[Narrowed, OperandScales] | None:
        """The constant's narrow form, and operand scales that the chip has. `is_first` is said of the constant."""

    def rewrite(self, op: npu.RequantizeOp, build: NpuBuilder) -> SSAValue | None:
        wide = only_producer(op.input, npu.ElementwiseOp)
        result = element_of(op.result)
        if wide is None or wide.output not in (PLAIN, FITTING) or result.bits == 32 or op.output.channels is not None:
            return None
        function = wide.parameters.function
        is_first = npu.constant_value(wide.input) is not None
        order = slice(None, None, -1 if is_first else 1)
        operands = list(wide.operands)[order]
        variable = widened(operands[0])
        values = npu.constant_value(operands[-1])
        if variable is None or values is None:
            return None
        values = values.astype(np.int64)
        element = Element.of(element_of(variable.source).bits)
        constant = scales = None
        if function is Function.MUL and variable.is_unscaled:
            constant = stored_levels(values, element, UNIT)
        elif function in (Function.ADD, Function.SUB) and (found := self.summand(variable, values, is_first)):
            constant, scales = found
        if constant is None:
            return None
        first, second = [variable.source, build.constant(constant.stored, element)][order]
        first_zero, second_zero = [variable.zero_point, constant.zero_point][order]
        return build.elementwise(function, first, second, op.output, result, (first_zero, second_zero), scales)
