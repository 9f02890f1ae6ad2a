"""The elementwise operators whose operands broadcast."""

from abc import abstractmethod
from itertools import product

import numpy as np
from xdsl.ir import SSAValue
from xdsl.traits import Commutative

from ...constraints import constraint, mismatch
from ...tensors import Dims
from ..accessors import Field, Operand
from ..attributes import BOOL, NAN_MODE
from ..base import computing_traits, is_constant
from ..definition import DialectOp
from ..rules.arguments import differs, given, rank_of, result_differs, rule, shape
from ..rules.requirements import beyond, filled_constant, values_in
from ..rules.signatures import vectors
from ..rules.support import INTEGER_TENSORS
from ..type_tables import BOOLEANS, FLOAT_TYPES, FLOATS, INTEGER_TYPES, INTEGERS, Rows
from ..types import type_name

_MAX_PRODUCT_SHIFT = 63
_I32 = Rows(["i32"])
_SHARED_I32 = Rows(["i32"], shared=True)
_SHARED_INTEGERS = Rows(INTEGER_TYPES, shared=True)


@rule("The operands and the result have one rank.")
def rank_mismatch(op: "BroadcastingOp") -> str | None:
    found = [rank_of(value) for value in (*op.broadcast_operands, op.result)]
    return differs("ranks", [found[0]] * len(found), found)


@rule("Along each axis the operands have one extent, or 1.")
def broadcast_shapes_mismatch(op: "BroadcastingOp") -> str | None:
    for axis, extents in enumerate(op.extents_by_axis()):
        if len(extents) > 1:
            shapes = " and ".join(str(list(shape(operand))) for operand in op.broadcast_operands)
            return f"expected one extent or 1 along axis {axis}, got {shapes}"
    return None


@rule("The result has the operands' broadcast shape.")
def dimension_mismatch(op: "BroadcastingOp") -> str | None:
    return result_differs(op, op.derive_shape())


class BroadcastingOp(DialectOp):
    """Works element by element. An operand with one element along an axis repeats it."""

    CONSTRAINTS = (rank_mismatch, broadcast_shapes_mismatch, dimension_mismatch)

    @property
    @abstractmethod
    def broadcast_operands(self) -> tuple[SSAValue, ...]: ...

    def extents_by_axis(self) -> list[set[int]]:
        """For each axis, the operands' extents other than 1."""
        shapes = [shape(operand) for operand in self.broadcast_operands]
        given(len(set(map(len, shapes))) == 1)
        return [set(extents) - {1} for extents in zip(*shapes, strict=True)]

    def derive_shape(self) -> Dims:
        return tuple(max(extents, default=1) for extents in self.extents_by_axis())


class BinaryOp(BroadcastingOp):
    input1 = Operand()
    input2 = Operand()

    @property
    def broadcast_operands(self) -> tuple[SSAValue, ...]:
        return self.input1, self.input2


class AddOp(BinaryOp):
    """The sum, which for integers must not overflow."""

    name = "tosa.add"
    TYPES = (FLOATS, _SHARED_I32)
    SUPPORT = (INTEGER_TENSORS,)
    traits = computing_traits(Commutative())


class SubOp(BinaryOp):
    """The difference, which for integers must not overflow."""

    name = "tosa.sub"
    TYPES = (FLOATS, _SHARED_I32)
    SUPPORT = (INTEGER_TENSORS,)


class MaximumOp(BinaryOp):
    """The larger of two values."""

    name = "tosa.maximum"
    nan_mode = Field(NAN_MODE, "PROPAGATE")
    TYPES = (_I32, FLOATS)
    SUPPORT = (INTEGER_TENSORS,)
    traits = computing_traits(Commutative())


class MinimumOp(BinaryOp):
    """The smaller of two values."""

    name = "tosa.minimum"
    nan_mode = Field(NAN_MODE, "PROPAGATE")
    TYPES = (_I32, FLOATS)
    SUPPORT = (INTEGER_TENSORS,)
    traits = computing_traits(Commutative())


@rule("The shift has rank 1.")
def input_rank1_wrong_rank(op: "MulOp") -> str | None:
    return mismatch("shift of rank", 1, rank_of(op.shift))


@rule(f"TOSA requires the shift of a product to be in 0..{_MAX_PRODUCT_SHIFT} for i32, and 0 for other types.")
def product_shift_range(op: "MulOp") -> str | None:
    shifts = values_in(op.shift)
    if op.can_shift:
        return beyond("a shift", shifts, 0, _MAX_PRODUCT_SHIFT)
    return f"expected the shift 0 for {type_name(op.input1)}, got {shifts.item()}" if shifts.any() else None


@constraint("The shift of an i32 product is a constant.")
def product_shift(op: "MulOp") -> str | None:
    return "the shift is not a constant" if op.can_shift and not is_constant(op.shift) else None


class MulOp(BinaryOp):
    """The product. One of i32 is shifted right and rounded, or with no shift wraps."""

    name = "tosa.mul"
    shift = Operand()
    TYPES = (Rows([("i8", "i32"), ("i16", "i32")], "output"), FLOATS, _SHARED_I32)
    CONSTRAINTS = (*BinaryOp.CONSTRAINTS, input_rank1_wrong_rank, vectors(shift=1))
    REQUIREMENTS = (product_shift_range,)
    SUPPORT = (INTEGER_TENSORS, product_shift)

    @property
    def can_shift(self) -> bool:
        return type_name(self.input1) == "i32"


@rule("TOSA requires a divisor other than 0.")
def zero_divisor(op: "IntDivOp") -> str | None:
    return None if values_in(op.input2).all() else "the constant divisor holds a 0"


class IntDivOp(BinaryOp):
    """The quotient, rounded towards zero."""

    name = "tosa.intdiv"
    TYPES = (_SHARED_I32,)
    REQUIREMENTS = (zero_divisor,)
    SUPPORT = (INTEGER_TENSORS,)


@rule("TOSA requires a base that is finite and not negative.")
def power_base(op: "PowOp") -> str | None:
    bases = values_in(op.input1).astype(np.float64)
    faulty = bases[~np.isfinite(bases) | (bases < 0)]
    return f"a base is {faulty[0]:g}" if faulty.size else None


@rule("TOSA requires an exponent that is finite, and positive where the base is 0.")
def power_exponent(op: "PowOp") -> str | None:
    exponents = values_in(op.input2).astype(np.float64)
    if not np.isfinite(exponents).all():
        return f"an exponent is {exponents[~np.isfinite(exponents)][0]:g}"
    bases, exponents = np.broadcast_arrays(filled_constant(op.input1), filled_constant(op.input2))
    faulty = exponents[(bases == 0) & (exponents <= 0)]
    return f"0 is raised to {float(faulty[0]):g}" if faulty.size else None


class PowOp(BinaryOp):
    """The first operand to the power of the second."""

    name = "tosa.pow"
    TYPES = (FLOATS,)
    REQUIREMENTS = (power_base, power_exponent)


@rule("TOSA requires amounts that are less than the type's width, and not negative.")
def shift_amounts(op: "ShiftOp") -> str | None:
    return beyond("an amount", values_in(op.input2), 0, op.bits - 1)


class ShiftOp(BinaryOp):
    """Shifts the first operand by the amounts in the second."""

    REQUIREMENTS = (shift_amounts,)
    SUPPORT = (INTEGER_TENSORS,)

    @property
    def bits(self) -> int:
        return int(type_name(self.result).removeprefix("i"))


class ArithmeticRightShiftOp(ShiftOp):
    """A right shift that keeps the sign, and with `round` adds the last bit that was shifted out."""

    name = "tosa.arithmetic_right_shift"
    round = Field(BOOL)
    TYPES = (INTEGERS,)


class LogicalLeftShiftOp(ShiftOp):
    """A left shift, which drops the bits that leave the type."""

    name = "tosa.logical_left_shift"
    TYPES = (_SHARED_INTEGERS,)


class LogicalRightShiftOp(ShiftOp):
    """A right shift that brings in zeros."""

    name = "tosa.logical_right_shift"
    TYPES = (_SHARED_INTEGERS,)


class BitwiseOp(BinaryOp):
    TYPES = (INTEGERS,)
    SUPPORT = (INTEGER_TENSORS,)
    traits = computing_traits(Commutative())


class BitwiseAndOp(BitwiseOp):
    """The bits that are set in both operands."""

    name = "tosa.bitwise_and"


class BitwiseOrOp(BitwiseOp):
    """The bits that are set in either operand."""

    name = "tosa.bitwise_or"


class BitwiseXorOp(BitwiseOp):
    """The bits in which the operands differ."""

    name = "tosa.bitwise_xor"


class LogicalOp(BinaryOp):
    TYPES = (BOOLEANS,)
    SUPPORT = (INTEGER_TENSORS,)
    traits = computing_traits(Commutative())


class LogicalAndOp(LogicalOp):
    """Whether both operands are true."""

    name = "tosa.logical_and"


class LogicalOrOp(LogicalOp):
    """Whether either operand is true."""

    name = "tosa.logical_or"


class LogicalXorOp(LogicalOp):
    """Whether just one operand is true."""

    name = "tosa.logical_xor"


class ComparisonOp(BinaryOp):
    TYPES = (Rows(product(("i32", *FLOAT_TYPES), ["i1"]), "output"),)
    SUPPORT = (INTEGER_TENSORS,)


class EqualOp(ComparisonOp):
    """Whether the operands are equal."""

    name = "tosa.equal"
    traits = computing_traits(Commutative())


class GreaterOp(ComparisonOp):
    """Whether the first operand is above the second."""

    name = "tosa.greater"


class GreaterEqualOp(ComparisonOp):
    """Whether the first operand is at least the second."""

    name = "tosa.greater_equal"


class SelectOp(BroadcastingOp):
    """The second operand where the first is true, and the third elsewhere."""

    name = "tosa.select"
    condition = Operand("input1")
    on_true = Operand("input2")
    on_false = Operand("input3")
    TYPES = (Rows(product(INTEGER_TYPES + FLOAT_TYPES, ["i1"]), "input1"), BOOLEANS)
    SUPPORT = (INTEGER_TENSORS,)

    @property
    def broadcast_operands(self) -> tuple[SSAValue, ...]:
        return self.condition, self.on_true, self.on_false
