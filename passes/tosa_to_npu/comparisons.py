"""Comparisons and SELECT."""

from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.integers import IntegerKind
from ...dialects.tosa import ops as tosa
from ...hardware.operations import Element
from .lowering import Lowering, stored

_COMPARISONS: dict[type[tosa.TosaOp], IntegerKind] = {
    tosa.EqualOp: IntegerKind.EQUAL,
    tosa.GreaterOp: IntegerKind.GREATER,
    tosa.GreaterEqualOp: IntegerKind.GREATER_EQUAL,
}


class LowerComparison(Lowering[tosa.ComparisonOp]):
    """The sign of a difference. If that might overflow: the chip's comparison, or operands drawn together or cut."""

    ROOTS = tuple(_COMPARISONS)

    def lower(self, op: tosa.ComparisonOp, build: NpuBuilder) -> SSAValue:
        first = stored(build, op.input1)
        second = stored(build, op.input2)
        return build.integer(_COMPARISONS[type(op)], first, second, element=Element.I8)


class LowerSelect(Lowering[tosa.SelectOp]):
    """One choice times the condition, plus the other times its opposite; or with XOR, if the chip has it."""

    ROOTS = (tosa.SelectOp,)

    def lower(self, op: tosa.SelectOp, build: NpuBuilder) -> SSAValue:
        operands = [stored(build, value) for value in (op.condition, op.on_true, op.on_false)]
        return build.integer(IntegerKind.SELECT, *operands)


LOWERINGS = (LowerComparison(), LowerSelect())
