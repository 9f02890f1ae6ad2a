"""A constant summand in narrow form. The Ethos-U85 has a scale for each operand."""

from ...dialects.tensors import element_of
from ...hardware.arithmetic import Array
from ...hardware.operations import Element, OperandScales
from ..optimize.narrow_constants import NarrowConstant, Narrowed, rescaled_levels
from ..optimize.narrowing import Widened
from .two_scales import ROUNDINGS, one_scale


class NarrowConstantOperand(NarrowConstant):
    """Each operand keeps its own scale, under a rounding that suits both."""

    def summand(self, variable: Widened, values: Array, is_first: bool) -> tuple[Narrowed, OperandScales] | None:
        element = Element.of(element_of(variable.source).bits)
        for rounding in ROUNDINGS:
            if (scale := one_scale(variable, rounding)) and (constant := rescaled_levels(values, element, rounding)):
                first, second = (constant.scale, scale) if is_first else (scale, constant.scale)
                return constant, OperandScales.of_both(first, second, rounding)
        return None
