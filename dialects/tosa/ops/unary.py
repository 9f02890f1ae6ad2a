"""The elementwise functions of one operand."""

from ..accessors import Operand
from ..definition import ShapeKeepingOp
from ..rules.signatures import result_shape_mismatch, vectors, zero_unless_i8
from ..rules.support import INTEGER_TENSORS
from ..type_tables import BOOLEANS, FLOATS, INTEGERS, Rows


class UnaryOp(ShapeKeepingOp):
    input = Operand("input1")


class AbsOp(UnaryOp):
    """The magnitude, which for integers must not overflow."""

    name = "tosa.abs"
    TYPES = (Rows(["i32"]), FLOATS)
    SUPPORT = (INTEGER_TENSORS,)


class BitwiseNotOp(UnaryOp):
    """Each bit inverted."""

    name = "tosa.bitwise_not"
    TYPES = (INTEGERS,)
    SUPPORT = (INTEGER_TENSORS,)


class CeilOp(UnaryOp):
    """The least whole number that is not below the input."""

    name = "tosa.ceil"
    TYPES = (FLOATS,)


class ClzOp(UnaryOp):
    """The count of leading zero bits."""

    name = "tosa.clz"
    TYPES = (Rows(["i32"]),)
    SUPPORT = (INTEGER_TENSORS,)


class CosOp(UnaryOp):
    """The cosine of an angle in radians."""

    name = "tosa.cos"
    TYPES = (FLOATS,)


class ExpOp(UnaryOp):
    """The exponential, to the base e."""

    name = "tosa.exp"
    TYPES = (FLOATS,)


class FloorOp(UnaryOp):
    """The greatest whole number that is not above the input."""

    name = "tosa.floor"
    TYPES = (FLOATS,)


class LogOp(UnaryOp):
    """The natural logarithm."""

    name = "tosa.log"
    TYPES = (FLOATS,)


class LogicalNotOp(UnaryOp):
    """Whether the input is false."""

    name = "tosa.logical_not"
    TYPES = (BOOLEANS,)
    SUPPORT = (INTEGER_TENSORS,)


class NegateOp(UnaryOp):
    """`output_zp - (input1 - input1_zp)`, saturated to the type."""

    name = "tosa.negate"
    input_zp = Operand("input1_zp")
    output_zp = Operand()
    TYPES = (INTEGERS, FLOATS)
    CONSTRAINTS = (
        result_shape_mismatch,
        vectors(input1_zp=1, output_zp=1),
        zero_unless_i8("InputZeroPointNotZero", "input1_zp"),
        zero_unless_i8("OutputZeroPointNotZero", "output_zp"),
    )
    SUPPORT = (INTEGER_TENSORS,)


class ReciprocalOp(UnaryOp):
    """One divided by the input."""

    name = "tosa.reciprocal"
    TYPES = (FLOATS,)


class RsqrtOp(UnaryOp):
    """One divided by the square root."""

    name = "tosa.rsqrt"
    TYPES = (FLOATS,)


class SinOp(UnaryOp):
    """The sine of an angle in radians."""

    name = "tosa.sin"
    TYPES = (FLOATS,)
