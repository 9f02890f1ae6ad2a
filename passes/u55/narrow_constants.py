"""A constant summand in narrow form. The Ethos-U55 and U65 rescale one operand, and shift the other."""

from collections.abc import Iterator

from ...dialects.tensors import element_of
from ...hardware import datapath
from ...hardware.arithmetic import MAX_SHIFT, Array
from ...hardware.operations import UNIT, Element, OperandScales, Rounding
from ..optimize.narrow_constants import NarrowConstant, Narrowed, rescaled_levels, stored_levels
from ..optimize.narrowing import Widened, combined_scale

_ROUNDINGS = (Rounding.NATURAL, Rounding.DOUBLE)


def _forms(variable: Widened, values: Array, is_first: bool) -> Iterator[tuple[Narrowed, OperandScales]]:
    """First with the constant as the operand that is shifted, and then as the one that is rescaled."""
    element = Element.of(element_of(variable.source).bits)
    constant_mode, variable_mode = (1, 2) if is_first else (2, 1)
    if constant := stored_levels(values >> datapath.operand_shift(element) - 1, element, UNIT):
        for rounding in _ROUNDINGS:
            yield constant, OperandScales(variable_mode, combined_scale(variable), rounding=rounding)
    if constant := rescaled_levels(values, element, Rounding.NATURAL):
        yield constant, OperandScales(constant_mode, constant.scale, rounding=Rounding.NATURAL)


class NarrowConstantOperand(NarrowConstant):
    """The operand scales must give every value of each operand just what it was in 32 bits."""

    def summand(self, variable: Widened, values: Array, is_first: bool) -> tuple[Narrowed, OperandScales] | None:
        element = element_of(variable.source)
        order = slice(None, None, -1 if is_first else 1)
        levels, wide = variable.levels()
        for constant, scales in _forms(variable, values, is_first):
            if not 0 <= scales.first.shift <= MAX_SHIFT - datapath.operand_shift(element):
                continue
            first, second = [levels, constant.stored - constant.zero_point][order]
            aligned_levels, aligned_values = datapath.align_operands(first, second, scales, element)[order]
            if (aligned_levels == wide).all() and (aligned_values == values).all():
                return constant, scales
        return None
