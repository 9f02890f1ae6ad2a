"""Bitwise and logical operators, and shifts."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.tosa import ops as tosa
from ...hardware.operations import Function
from ...hardware.output import Output
from ...hardware.packed import Packed
from ..composites.bitwise import BitFunction, bitwise
from ..composites.integers import BYTE_VALUES, shift_left, shift_right, shift_right_logically
from .lowering import Lowering, stored

_BITWISE: dict[type[tosa.TosaOp], BitFunction] = {
    tosa.BitwiseAndOp: np.bitwise_and,
    tosa.BitwiseOrOp: np.bitwise_or,
    tosa.BitwiseXorOp: np.bitwise_xor,
}


class LowerBitwise(Lowering[tosa.BitwiseOp]):
    """Tables over pairs of nibbles, or one table if an operand is a constant that repeats one byte."""

    ROOTS = tuple(_BITWISE)

    def lower(self, op: tosa.BitwiseOp, build: NpuBuilder) -> SSAValue:
        return bitwise(build, _BITWISE[type(op)], stored(build, op.input1), stored(build, op.input2))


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
    """The hardware's 32-bit shifts. Its right shift rounds, so a floor first takes off half a step."""

    ROOTS = (tosa.ArithmeticRightShiftOp, tosa.LogicalLeftShiftOp, tosa.LogicalRightShiftOp)

    def lower(self, op: tosa.ShiftOp, build: NpuBuilder) -> SSAValue:
        value = stored(build, op.input1)
        amounts = stored(build, op.input2)
        if isinstance(op, tosa.LogicalLeftShiftOp):
            return shift_left(build, value, amounts)
        if isinstance(op, tosa.ArithmeticRightShiftOp):
            return shift_right(build, value, amounts, rounds=op.round)
        return shift_right_logically(build, value, amounts)


LOWERINGS = (LowerBitwise(), LowerNot(), LowerLogical(), LowerShift())
