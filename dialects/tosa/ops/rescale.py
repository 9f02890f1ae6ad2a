"""RESCALE."""

from itertools import product

from xdsl.ir import SSAValue

from ..accessors import Field, Operand
from ..attributes import BOOL, ROUNDING_MODE
from ..base import Rule
from ..definition import ShapeKeepingOp
from ..rules.arguments import differs, elements, first, given, rank_of, rule, shape
from ..rules.requirements import beyond, values_in
from ..rules.signatures import nonzero, result_shape_mismatch, vectors
from ..rules.support import constants, tensor_types
from ..type_tables import INTEGER_TYPES, Rows
from ..types import type_name

_U16_VALUES = 1 << 16
_U16_MIDDLE = 1 << 15
_MIN_SHIFT = 2
_MAX_SHIFT = 62
_SIDES = ("input", "output")


def _type_of(op: "RescaleOp", side: str) -> str:
    return op.table_type(side, op.argument(side))


def _is_u16(op: "RescaleOp", side: str) -> bool:
    is_unsigned = RescaleOp.input_unsigned if side == "input" else RescaleOp.output_unsigned
    return _type_of(op, side) == "i16" and is_unsigned.read(op)


def _zero_point_rules(side: str) -> tuple[Rule, Rule]:
    name = f"{side}_zp"

    @rule(f"Only i8 and unsigned i16 have an {side} zero point other than 0.", f"{side.title()}ZeroPointNotZero")
    def zero(op: "RescaleOp") -> str | None:
        return None if _is_u16(op, side) else nonzero(op, name)

    @rule(f"An unsigned i16 {side} has the zero point 0 or {_U16_MIDDLE}.", f"U16{side.title()}ZeroPointNotValid")
    def zero_or_half(op: "RescaleOp") -> str | None:
        given(_is_u16(op, side) and type_name(op.argument(name)) == "i16")
        values = [value % _U16_VALUES for value in elements(op.argument(name)) if isinstance(value, int)]
        return first(f"expected {name} 0 or {_U16_MIDDLE}, got {value}" for value in values if value % _U16_MIDDLE)

    return zero, zero_or_half


def _forbidden(name: str, side: str, type: str, flag: str) -> Rule:
    @rule(f"An {type} {side} rules out {flag}.", name)
    def check(op: "RescaleOp") -> str | None:
        broken = _type_of(op, side) == type and op.attr(flag)
        return f"expected {flag} false for an {type} {side}, got true" if broken else None

    return check


@rule("DOUBLE_ROUND needs scale32.")
def scale_not_true(op: "RescaleOp") -> str | None:
    broken = op.rounding_mode == "DOUBLE_ROUND" and not op.scale32
    return "expected scale32 true for DOUBLE_ROUND, got false" if broken else None


@rule("The input and the output are not both unsigned.")
def rescale_input_unsigned_output_unsigned(op: "RescaleOp") -> str | None:
    broken = op.input_unsigned and op.output_unsigned
    return "expected at most one of input_unsigned and output_unsigned, got both" if broken else None


@rule("Scaling by channel needs an axis of channels.")
def rescale_per_channel_rank0(op: "RescaleOp") -> str | None:
    broken = op.per_channel and rank_of(op.input) == 0
    return "expected an input of rank at least 1 for per_channel, got 0" if broken else None


@rule("There is one multiplier and one shift, or one for each channel with per_channel.", "OperandShapeMismatch")
def scale_count(op: "RescaleOp") -> str | None:
    expected = shape(op.input)[-1:] if op.per_channel else (1,)
    given(expected)
    if fault := differs("multiplier of shape", expected, shape(op.multiplier)):
        return fault
    return differs("shift of shape", expected, shape(op.shift))


@rule("TOSA requires multipliers that are not negative.")
def negative_multiplier(op: "RescaleOp") -> str | None:
    lowest = int(values_in(op.multiplier).min())
    return f"expected a multiplier of at least 0, got {lowest}" if lowest < 0 else None


@rule(f"TOSA requires the shifts of a scale to be in {_MIN_SHIFT}..{_MAX_SHIFT}.")
def scale_shift_range(op: "RescaleOp") -> str | None:
    return beyond("a shift", values_in(op.shift), _MIN_SHIFT, _MAX_SHIFT)


CONSTANT_SCALES = constants("multiplier", "shift", "input_zp", "output_zp")


class RescaleOp(ShapeKeepingOp):
    """`(input - input_zp) * multiplier >> shift`, rounded, plus `output_zp`, and saturated to the result's type."""

    name = "tosa.rescale"
    input = Operand()
    multiplier = Operand()
    shift = Operand()
    input_zp = Operand()
    output_zp = Operand()
    scale32 = Field(BOOL)
    rounding_mode = Field(ROUNDING_MODE)
    per_channel = Field(BOOL)
    input_unsigned = Field(BOOL)
    output_unsigned = Field(BOOL)
    TYPES = (
        Rows(
            [
                (*pair, *scale)
                for pair in product((*INTEGER_TYPES, "i48"), INTEGER_TYPES)
                for scale in (("i32", True), ("i16", False))
            ],
            "output output_zp",
            "multiplier",
            "scale32",
        ),
    )
    CONSTRAINTS = (
        result_shape_mismatch,
        scale_count,
        vectors(input_zp=1, output_zp=1),
        *_zero_point_rules("input"),
        *_zero_point_rules("output"),
        _forbidden("ScaleTrue", "input", "i48", "scale32"),
        scale_not_true,
        rescale_input_unsigned_output_unsigned,
        _forbidden("RescaleI32OutputInputUnsigned", "output", "i32", "input_unsigned"),
        _forbidden("RescaleI32InputOutputUnsigned", "input", "i32", "output_unsigned"),
        _forbidden("RescaleI48InputOutputUnsigned", "input", "i48", "output_unsigned"),
        _forbidden("RescaleI32InputUnsigned", "input", "i32", "input_unsigned"),
        _forbidden("RescaleI32OutputUnsigned", "output", "i32", "output_unsigned"),
        _forbidden("RescaleI48InputUnsigned", "input", "i48", "input_unsigned"),
        rescale_per_channel_rank0,
    )
    REQUIREMENTS = (negative_multiplier, scale_shift_range)
    SUPPORT = (tensor_types("i8", "i16", "i32", "i48", "ui8", "ui16", of=("input",)), CONSTANT_SCALES)

    def table_type(self, name: str, value: SSAValue) -> str:
        """MLIR has unsigned types, where TOSA has only this operator's flags."""
        is_unsigned = name in _SIDES and self.attr(f"{name}_unsigned")
        return type_name(value).removeprefix("u") if is_unsigned else type_name(value)
