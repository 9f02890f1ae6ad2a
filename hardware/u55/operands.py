"""Which input of an elementwise kernel is the IFM, and which the IFM2 or the scalar."""

from typing import NamedTuple

from ..computations import Computation
from ..operations import Function, OperandScales, Scale
from .commands import Scalar

_COMMUTATIVE = (Function.ADD, Function.MUL, Function.MIN, Function.MAX)
_OTHER_MODE = {1: 2, 2: 1}


class Arrangement(NamedTuple):
    memory_inputs: tuple[int, ...] = (0,)
    operand_scales: OperandScales | None = None
    scalar: Scalar | None = None
    swapped: bool = False


def fixes_order(function: Function, scales: OperandScales | None) -> bool:
    """The operands of a difference with two factors cannot change places."""
    has_two_factors = scales is not None and scales.mode == 0 and scales.first.multiplier != scales.second
    return has_two_factors and function is Function.SUB


def _exchanged(scales: OperandScales) -> OperandScales:
    if scales.mode:
        return scales._replace(mode=_OTHER_MODE[scales.mode])
    return OperandScales(0, Scale(scales.second), scales.first.multiplier, scales.rounding)


def arrangement_of(computation: Computation) -> Arrangement:
    """Only the second input can be broadcast or a scalar."""
    function = computation.function
    scales = computation.operand_scales
    if function in (Function.ADD, Function.SUB):
        scales = scales or OperandScales()
    if not function.is_binary:
        return Arrangement()
    first, second = computation.inputs
    shape = computation.output.shape
    order = (0, 1)
    swapped = False
    if (first.shape != shape or first.is_constant) and second.shape == shape and not fixes_order(function, scales):
        order = (1, 0)
        second = first
        swapped = function not in _COMMUTATIVE
        if scales is not None and not swapped:
            scales = _exchanged(scales)
    if second.scalar is None or second.element.bits == 32:
        return Arrangement(order, scales, None, swapped)
    return Arrangement(order[:1], scales, Scalar(second.scalar, second.element, second.zero_point), swapped)
