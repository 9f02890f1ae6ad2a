"""Elementwise arithmetic."""

from xdsl.ir import SSAValue

from ...dialects.constraints import constraint
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tosa import ops as tosa
from ...dialects.tosa.types import type_name
from ...hardware.operations import Element, Function, Scale
from ...hardware.output import Output
from ..composites.division import divide
from ..composites.integers import converted, wrapping_product
from .lowering import INTEGERS, Lowering, scalar, storage_of, stored

_FUNCTIONS: dict[type[tosa.TosaOp], Function] = {
    tosa.AddOp: Function.ADD,
    tosa.SubOp: Function.SUB,
    tosa.MaximumOp: Function.MAX,
    tosa.MinimumOp: Function.MIN,
    tosa.AbsOp: Function.ABS,
    tosa.ClzOp: Function.CLZ,
}


class LowerNativeFunction(Lowering[tosa.TosaOp]):
    """One kernel."""

    ROOTS = tuple(_FUNCTIONS)

    def lower(self, op: tosa.TosaOp, build: NpuBuilder) -> SSAValue:
        operands = [stored(build, operand) for operand in op.operands]
        return build.elementwise(_FUNCTIONS[type(op)], operands[0], operands[1] if operands[1:] else None)


@constraint("The shift of an i32 product is a constant.")
def product_shift(op: tosa.MulOp) -> str | None:
    is_variable = tosa.constant_value(op.operand("shift")) is None
    return "it is not a constant" if is_variable and type_name(op.input) == "i32" else None


class LowerMul(Lowering[tosa.MulOp]):
    """One kernel. An i32 product with no shift wraps, so it is built from 16-bit halves if it might overflow."""

    ROOTS = (tosa.MulOp,)
    SUPPORT = (INTEGERS, product_shift)

    def lower(self, op: tosa.MulOp, build: NpuBuilder) -> SSAValue:
        first, second = (stored(build, operand) for operand in op.operands[:2])
        # Narrow operands require the shift 0, so there it need not be a constant.
        if storage_of(op.operands[0]) is Element.I32 and (shift := scalar(op, "shift")):
            return build.elementwise(Function.MUL, first, second, Output(Scale(1, shift)))
        return wrapping_product(build, first, second)


class LowerNegate(Lowering[tosa.NegateOp]):
    """A product with -1. Zero points that are not constants are added in 16 bits."""

    ROOTS = (tosa.NegateOp,)

    def lower(self, op: tosa.NegateOp, build: NpuBuilder) -> SSAValue:
        apply, value = build.elementwise, stored(build, op.operands[0])
        # Only i8 may have zero points other than 0.
        if storage_of(op.result) is not Element.I8:
            return apply(Function.MUL, value, -1)
        zero_points = op.operands[1:]
        if all(tosa.constant_value(zero_point) is not None for zero_point in zero_points):
            output = Output(zero_point=scalar(op, "output_zp"))
            return apply(Function.MUL, value, -1, output, zero_points=(scalar(op, "input1_zp"), 0))
        before, after = (stored(build, zero_point) for zero_point in zero_points)
        mirror = apply(Function.ADD, before, after, element=Element.I16)
        return apply(Function.SUB, mirror, converted(build, value, Element.I16), element=Element.I8)


class LowerIntDiv(Lowering[tosa.IntDivOp]):
    """A product with the reciprocal, corrected by the remainder. Newton's method finds that of a variable."""

    ROOTS = (tosa.IntDivOp,)

    def lower(self, op: tosa.IntDivOp, build: NpuBuilder) -> SSAValue:
        return divide(build, *(stored(build, operand) for operand in op.operands))


LOWERINGS = (LowerNativeFunction(), LowerMul(), LowerNegate(), LowerIntDiv())
