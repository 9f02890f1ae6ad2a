"""Reductions along one axis."""

from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.ops import PoolKind
from ...dialects.tosa import ops as tosa
from .lowering import Lowering, stored


class LowerReduceSum(Lowering[tosa.ReduceSumOp]):
    """A channel sum or a pool, after a transposition if need be. Values too small to overflow are added by halves."""

    ROOTS = (tosa.ReduceSumOp,)

    def lower(self, op: tosa.ReduceSumOp, build: NpuBuilder) -> SSAValue:
        return build.reduce_along(PoolKind.SUM, stored(build, op.input), op.axis)


class LowerReduceExtreme(Lowering[tosa.ReduceOp]):
    """A pool. If the chip lacks it, a minimum is a reflected maximum, and 32-bit values are halved again and again."""

    ROOTS = (tosa.ReduceMaxOp, tosa.ReduceAnyOp, tosa.ReduceMinOp, tosa.ReduceAllOp)

    def lower(self, op: tosa.ReduceOp, build: NpuBuilder) -> SSAValue:
        kind = PoolKind.MAX if isinstance(op, tosa.ReduceMaxOp | tosa.ReduceAnyOp) else PoolKind.MIN
        return build.reduce_along(kind, stored(build, op.input), op.axis)


LOWERINGS = (LowerReduceSum(), LowerReduceExtreme())
