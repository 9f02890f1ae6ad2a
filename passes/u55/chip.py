"""What the passes need to know of the Ethos-U55 and U65."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ...dialects.constraints import Constraint
from ...dialects.npu import ops as npu
from ..chip import Chip

if TYPE_CHECKING:
    from ..rewriting import Pattern

_KERNEL_OPS = (npu.Conv2DOp, npu.DepthwiseOp, npu.PoolOp, npu.ReduceSumOp, npu.RequantizeOp, npu.ElementwiseOp)


class U55(Chip):
    emission = ("tile-to-ethosu",)

    def speed_rules(self, op: Operation) -> Sequence[Constraint[Operation]]:
        from .speed import speed_rules

        return speed_rules(type(op))

    def has_kernel_for(self, op: Operation) -> bool:
        return isinstance(op, _KERNEL_OPS)

    def legalising_patterns(self) -> Sequence["Pattern[Any]"]:
        from . import broadcasts, widths

        return (*widths.PATTERNS, broadcasts.BroadcastOneSide())

    def kernel_rules(self) -> Sequence[Constraint[Any]]:
        from .legality import KERNEL_RULES

        return KERNEL_RULES

    def compiled_for(self, module: ModuleOp) -> str | None:
        from ...dialects.ethosu.memory import programs_of

        return next((program.parameters.accelerator for program in programs_of(module)), None)

    def container_bytes(self, module: ModuleOp) -> int:
        from .tile_to_ethosu import blank_container_bytes

        return blank_container_bytes(module)
