"""Comparisons and SELECT."""

from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.tosa import ops as tosa
from ..composites.integers import equal, greater, select
from .lowering import Lowering, stored


class LowerComparison(Lowering[tosa.ComparisonOp]):
    """The sign of a difference that saturates to 8 bits. Operands that might overflow it are drawn together or cut."""

    ROOTS = (tosa.EqualOp, tosa.GreaterOp, tosa.GreaterEqualOp)

    def lower(self, op: tosa.ComparisonOp, build: NpuBuilder) -> SSAValue:
        first = stored(build, op.input1)
        second = stored(build, op.input2)
        if isinstance(op, tosa.EqualOp):
            return equal(build, first, second)
        return greater(build, first, second, or_equal=isinstance(op, tosa.GreaterEqualOp))


class LowerSelect(Lowering[tosa.SelectOp]):
    """One choice times the condition, plus the other times its opposite."""

    ROOTS = (tosa.SelectOp,)

    def lower(self, op: tosa.SelectOp, build: NpuBuilder) -> SSAValue:
        return select(build, stored(build, op.condition), stored(build, op.on_true), stored(build, op.on_false))


LOWERINGS = (LowerComparison(), LowerSelect())
