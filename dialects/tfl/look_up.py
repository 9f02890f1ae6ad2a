"""Ops that stand for float operators. None is a builtin, so all need the NPU."""

import numpy as np

from ...hardware.operations import Scale
from ..constraints import constraint, outside
from ..quant import optional_quantisation_of
from ..tensors import dtype_of, optional_element_of, shape_of
from . import rules
from .accessors import Operand
from .activations import UnaryOp
from .base import OperatorOp, constant_value, required_constant
from .rules import I8, I16, U8

RESCALE_SHIFTS = (17, 62)
"""With a smaller shift, a result could pass 32 bits before it is clamped."""
_SCALE_EXPONENT = 64


@constraint(
    "The input has 8 or 16 bits, and the table is a constant of the result's type with an entry for each input."
)
def table_operand(op: "LookUpOp") -> str | None:
    table = op.table
    element = optional_element_of(op.input)
    if element is None or element not in (I8, U8, I16):
        return f"the input is {rules.type_name(op.input)}, not i8, ui8 or i16"
    fits = shape_of(table) == (1 << element.bits,) and dtype_of(table) == dtype_of(op.result)
    if fits and constant_value(table) is not None:
        return None
    return f"the table is {table.type}, not a constant of {1 << element.bits} {rules.type_name(op.result)}"


@constraint("The result is one of i8, u8 and i16, or f32 if the input has 8 bits.", blocking=True)
def entry_type(op: OperatorOp) -> str | None:
    is_float_table = dtype_of(op.result) == np.float32 and optional_element_of(op.input) is not I16
    is_usable = is_float_table or optional_element_of(op.result) in (I8, U8, I16)
    if is_usable:
        return None
    return f"the result is {rules.type_name(op.result)}, which no table for {rules.type_name(op.input)} can hold"


class LookUpOp(UnaryOp):
    """Not a builtin: what a float island becomes. The table holds the stored result for each input, lowest first."""

    name = "tfl.look_up"
    table = Operand(1)
    CONSTRAINTS = (rules.same_shape, table_operand)
    SUPPORT = (entry_type, rules.not_empty)


@constraint(
    "The input is i16, and the factor is a constant of two i32: "
    f"a positive multiplier, and a shift of {RESCALE_SHIFTS[0]} to {RESCALE_SHIFTS[1]}."
)
def factor_operand(op: "RescaleOp") -> str | None:
    if optional_element_of(op.input) is not I16:
        return f"the input is {rules.type_name(op.input)}, not i16"
    factor = constant_value(op.factor)
    if factor is None or factor.shape != (2,) or factor.dtype != np.int32:
        return f"the factor is {op.factor.type}, not a constant of two i32"
    multiplier, shift = factor.tolist()
    if multiplier <= 0:
        return f"the multiplier is {multiplier}, which is not positive"
    return outside("a shift", shift, *RESCALE_SHIFTS)


class RescaleOp(UnaryOp):
    """Not a builtin: what DEQUANTIZE of 16 bits and QUANTIZE become, where this gives the same for every input.

    The stored input is multiplied and shifted, with halves rounded up, and gets the result's zero point.
    """

    name = "tfl.rescale"
    factor = Operand(1)
    CONSTRAINTS = (rules.same_shape, factor_operand)
    SUPPORT = (rules.types(I8, U8, I16, mixed=True), rules.quantised(), rules.not_empty, rules.symmetric_int16)

    @property
    def scale(self) -> Scale:
        return Scale(*required_constant(self.factor).tolist())


@constraint(
    f"The input is f32. The result has 8 bits, and one scale from 2^-{_SCALE_EXPONENT} to 2^{_SCALE_EXPONENT}.",
    blocking=True,
)
def floats_to_bytes(op: OperatorOp) -> str | None:
    if dtype_of(op.input) != np.float32:
        return f"the input is {rules.type_name(op.input)}"
    quantisation = optional_quantisation_of(op.result)
    element = optional_element_of(op.result)
    if quantisation is None or element is None or element not in (I8, U8) or len(quantisation.scales) != 1:
        return f"the result is {op.result.type}"
    if not 2.0**-_SCALE_EXPONENT <= quantisation.scale <= 2.0**_SCALE_EXPONENT:
        return f"the scale is {quantisation.scale}"
    return outside("a zero point", quantisation.zero_point, element.min, element.max)


class QuantizeBitsOp(UnaryOp):
    """Not a builtin: QUANTIZE of floats, worked out from their bit patterns. It saturates, however large they are."""

    name = "tfl.quantize_bits"
    CONSTRAINTS = (rules.same_shape, floats_to_bytes)
    SUPPORT = (rules.not_empty,)


OPS = (LookUpOp, RescaleOp, QuantizeBitsOp)
