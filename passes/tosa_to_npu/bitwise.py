"""Bitwise and logical operators, and shifts."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.integers import IntegerKind
from ...dialects.tosa import ops as tosa
from ...hardware.operations import Function
from ...hardware.output import Output
from ...hardware.packed import Packed
from ..composites.integers import BYTE_VALUES
from .lowering import Lowering, stored

_BITWISE: dict[type[tosa.TosaOp], IntegerKind] = {
    tosa.BitwiseAndOp: IntegerKind.AND,
    tosa.BitwiseOrOp: IntegerKind.OR,
    tosa.BitwiseXorOp: IntegerKind.XOR,
}


class LowerBitwise(Lowering[tosa.BitwiseOp]):
    """One kernel if the chip has it. Otherwise tables over pairs of nibbles, or one for a constant of equal bytes."""

    ROOTS = tuple(_BITWISE)

    def lower(self, op: tosa.BitwiseOp, build: NpuBuilder) -> SSAValue:
        return build.integer(_BITWISE[type(op)], stored(build, op.input1), stored(build, op.input2))


class LowerNot(Lowering[tosa.UnaryOp]):
    """A subtraction from the value that has every bit set."""

    ROOTS = (tosa.BitwiseNotOp, tosa.LogicalNotOp)

    def lower(self, op: tosa.UnaryOp, build: NpuBuilder) -> SSAValue:
        all_set = 1 if isinstance(op, tosa.LogicalNotOp) else -1
        return build.elementwise(Function.SUB, all_set, stored(build, op.input))


class LowerLogical(Lowering[tosa.LogicalOp]):
    """AND is a minimum, OR a maximum, and XOR the parity of a sum."""

    ROOTS = (tosa.LogicalAndOp, tosa.LogicalOrOp, tosa.LogicalXorOp)

    def lower(self, op: tosa.LogicalOp, build: NpuBuilder) -> SSAValue:
        first = stored(build, op.input1)
        second = stored(build, op.input2)
        if isinstance(op, tosa.LogicalXorOp):
            parity = Packed.of((BYTE_VALUES & 1).astype(np.int8))
            return build.elementwise(Function.ADD, first, second, Output(table=parity))
        return build.elementwise(Function.MIN if isinstance(op, tosa.LogicalAndOp) else Function.MAX, first, second)


class LowerShift(Lowering[tosa.ShiftOp]):
    """One kernel if the chip has it. Otherwise a 32-bit shift, which rounds, so a floor first takes off half a step."""

    ROOTS = (tosa.ArithmeticRightShiftOp, tosa.LogicalLeftShiftOp, tosa.LogicalRightShiftOp)

    def lower(self, op: tosa.ShiftOp, build: NpuBuilder) -> SSAValue:
        if isinstance(op, tosa.ArithmeticRightShiftOp):
            kind = IntegerKind.SHIFT_RIGHT_ROUNDED if op.round else IntegerKind.SHIFT_RIGHT
        else:
            kind = (
                IntegerKind.SHIFT_LEFT if isinstance(op, tosa.LogicalLeftShiftOp) else IntegerKind.SHIFT_RIGHT_LOGICAL
            )
        return build.integer(kind, stored(build, op.input1), stored(build, op.input2))


LOWERINGS = (LowerBitwise(), LowerNot(), LowerLogical(), LowerShift())
