"""What the passes need to know of the Ethos-U55 and U65."""

from collections.abc import Sequence

from xdsl.ir import Operation

from ...dialects.constraints import Constraint
from ...dialects.npu import ops as npu
from ..chip import Chip

_KERNEL_OPS = (npu.Conv2DOp, npu.DepthwiseOp, npu.PoolOp, npu.ReduceSumOp, npu.RequantizeOp, npu.ElementwiseOp)


class U55(Chip):
    def speed_rules(self, op: Operation) -> Sequence[Constraint[Operation]]:
        from .speed import speed_rules

        return speed_rules(type(op))

    def has_kernel_for(self, op: Operation) -> bool:
        return isinstance(op, _KERNEL_OPS)
