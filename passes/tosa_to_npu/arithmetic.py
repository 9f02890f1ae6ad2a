"""Elementwise arithmetic."""

from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.integers import IntegerKind
from ...dialects.tosa import ops as tosa
from ...hardware.operations import Element, Function
from ...hardware.output import FITTING, Output
from ..composites.integers import converted, product
from .lowering import Lowering, storage_of, stored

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
        first = stored(build, op.input)
        second = stored(build, op.input2) if isinstance(op, tosa.BinaryOp) else None
        return build.elementwise(_FUNCTIONS[type(op)], first, second)


class LowerMul(Lowering[tosa.MulOp]):
    """One kernel. An i32 product with no shift wraps, so it is built from 16-bit halves if it might overflow."""

    ROOTS = (tosa.MulOp,)

    def lower(self, op: tosa.MulOp, build: NpuBuilder) -> SSAValue:
        first = stored(build, op.input1)
        second = stored(build, op.input2)
        # Narrow operands require the shift 0, so there it need not be a constant.
        if op.can_shift and (shift := tosa.scalar_of(op.shift)):
            return product(build, first, second, shift)
        if storage_of(op.input1) is Element.I32:
            return build.integer(IntegerKind.MULTIPLY, first, second)
        return build.elementwise(Function.MUL, first, second, FITTING, Element.I32)


class LowerNegate(Lowering[tosa.NegateOp]):
    """A product with -1. Zero points that are not constants are added in 16 bits."""

    ROOTS = (tosa.NegateOp,)

    def lower(self, op: tosa.NegateOp, build: NpuBuilder) -> SSAValue:
        value = stored(build, op.input)
        # Only i8 may have zero points other than 0.
        if storage_of(op.result) is Element.I32:
            return product(build, value, -1)
        if storage_of(op.result) is Element.I16:
            return build.elementwise(Function.MUL, value, -1)
        if tosa.is_constant(op.input_zp) and tosa.is_constant(op.output_zp):
            output = Output(zero_point=tosa.scalar_of(op.output_zp))
            return build.elementwise(Function.MUL, value, -1, output, zero_points=(tosa.scalar_of(op.input_zp), 0))
        before = stored(build, op.input_zp)
        after = stored(build, op.output_zp)
        mirror = build.elementwise(Function.ADD, before, after, element=Element.I16)
        return build.elementwise(Function.SUB, mirror, converted(build, value, Element.I16), element=Element.I8)


class LowerIntDiv(Lowering[tosa.IntDivOp]):
    """The chip's division if it has one, and that is faster. Otherwise a product with the reciprocal, corrected."""

    ROOTS = (tosa.IntDivOp,)

    def lower(self, op: tosa.IntDivOp, build: NpuBuilder) -> SSAValue:
        return build.integer(IntegerKind.DIVIDE, stored(build, op.input1), stored(build, op.input2))


LOWERINGS = (LowerNativeFunction(), LowerMul(), LowerNegate(), LowerIntDiv())
