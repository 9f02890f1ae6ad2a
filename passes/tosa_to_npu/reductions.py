"""Reductions along one axis."""

from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.tosa import ops as tosa
from ..composites.reductions import maximum_along, minimum_along, sum_along
from .lowering import Lowering, stored


class LowerReduceSum(Lowering[tosa.ReduceSumOp]):
    """A channel sum or a pool, after a transposition if need be. Values too small to overflow are added by halves."""

    ROOTS = (tosa.ReduceSumOp,)

    def lower(self, op: tosa.ReduceSumOp, build: NpuBuilder) -> SSAValue:
        return sum_along(build, stored(build, op.input), op.axis)


class LowerReduceExtreme(Lowering[tosa.ReduceOp]):
    """A maximum pool, between two reflections for a minimum. At 32 bits the axis is halved again and again."""

    ROOTS = (tosa.ReduceMaxOp, tosa.ReduceAnyOp, tosa.ReduceMinOp, tosa.ReduceAllOp)

    def lower(self, op: tosa.ReduceOp, build: NpuBuilder) -> SSAValue:
        reduce = maximum_along if isinstance(op, tosa.ReduceMaxOp | tosa.ReduceAnyOp) else minimum_along
        return reduce(build, stored(build, op.input), op.axis)


LOWERINGS = (LowerReduceSum(), LowerReduceExtreme())
