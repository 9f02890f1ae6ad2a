"""Division."""

import math

import numpy as np
from xdsl.ir import SSAValue

from ...hardware.arithmetic import Array, quantise_scale
from ...hardware.operations import Scale
from ..constraints import constraint, outside
from ..quant import optional_quantisation_of, quantisation_of
from ..tensors import element_of
from . import rules
from .base import FusedOp, constant_value, operator_traits
from .inference import has_elements, static_shapes
from .logic import PairOp
from .rules import I8, I16, I32, U8
from .traits import Pointwise

_LARGEST_SHIFT = 31


def _magnitudes(value: SSAValue) -> Array:
    """Those that a quantised tensor may hold, less its zero point."""
    element = element_of(value)
    known = constant_value(value)
    stored = np.arange(element.min, element.max + 1) if known is None else known.astype(np.int64)
    return np.abs(stored - quantisation_of(value).zero_point)


@constraint("A constant divisor holds no 0, for which the reference gives an error.", blocking=True)
def nonzero_divisor(op: "DivOp") -> str | None:
    divisors = constant_value(op.rhs)
    if divisors is None or not (divisors == op.zero_divisor).any():
        return None
    return f"the divisor holds the stored value {op.zero_divisor}, which stands for 0"


@constraint(
    "No input makes the reference shift a quantised quotient right by less than 0 or more than 31 bits, "
    "beyond which its result depends on the processor."
)
def quotient_shift(op: "DivOp") -> str | None:
    _, exponent = math.frexp(op.factor)
    if fault := outside("the scales to give a power of two", exponent, -_LARGEST_SHIFT + 1, _LARGEST_SHIFT - 1):
        return fault
    divisors = _magnitudes(op.rhs)
    # The shift grows with the divisor's bits, and shrinks with the dividend's, of which there may be none.
    fewest_bits = max(int(divisors.min()), 1).bit_length() - int(_magnitudes(op.lhs).max()).bit_length()
    most_bits = int(divisors.max()).bit_length()
    shifts = [op.quotient_scale.shift - 1 + bits for bits in (fewest_bits, most_bits)]
    return outside("a shift", shifts, 0, _LARGEST_SHIFT)


class DivOp(PairOp, FusedOp):
    """`lhs / rhs`, which for i32 is rounded toward zero.

    A divisor of 0 is an error in TFLite, and on the NPU has no defined result. Nor has -2^31 divided by -1.
    """

    name = "tfl.div"
    OPTIONS = "DivOptions"
    SUPPORT = (
        rules.types(I8, U8, I16, I32, operands=None),
        rules.unless_32_bits(rules.quantised(None)),
        has_elements,
        static_shapes,
        rules.symmetric_int16,
        rules.fused_activation,
        nonzero_divisor,
        rules.unless_32_bits(quotient_shift),
    )
    traits = operator_traits(Pointwise(operands=2, is_portable=True))

    @property
    def zero_divisor(self) -> int:
        """The stored value that stands for 0."""
        quantisation = optional_quantisation_of(self.rhs)
        return quantisation.zero_point if quantisation and element_of(self.rhs) is not I32 else 0

    @property
    def factor(self) -> float:
        """From a quotient of stored values to the result."""
        dividend, divisor, result = (quantisation_of(value).scale for value in (self.lhs, self.rhs, self.result))
        return dividend / (divisor * result)

    @property
    def quotient_scale(self) -> Scale:
        return quantise_scale(self.factor)


OPS = (DivOp,)
