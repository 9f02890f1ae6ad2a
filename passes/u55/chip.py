"""What the passes need to know of the Ethos-U55 and U65."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ...dialects.constraints import Constraint
from ...dialects.npu import ops as npu
from ...dialects.npu.coded import CodedDotOp
from ...dialects.npu.target import target_of
from ...hardware.systems import System
from ...hardware.u55.accelerators import ACCELERATORS
from ..chip import Tuning
from ..ethosu.chip import EthosU

if TYPE_CHECKING:
    from ..decompose.multipliers import Multiplier
    from ..legalize.strides import StrideRules
    from ..rewriting import Pattern


class U55(EthosU):
    def operator_rules(self, kind: type[Operation]) -> Sequence[Constraint[Any]]:
        from .forms import form_rules
        from .speed import speed_rules

        return (*form_rules(kind), *speed_rules(kind))

    def has_kernel_for(self, op: Operation) -> bool:
        return isinstance(op, npu.ComputeOp)

    def integer_patterns(self, module: ModuleOp) -> Sequence["Pattern[Any]"]:
        return ()

    def legalising_patterns(self) -> Sequence["Pattern[Any]"]:
        from . import broadcasts, widths

        return (*widths.PATTERNS, broadcasts.BroadcastOneSide())

    def multiplier(self, system: System) -> "Multiplier":
        from .products import CodingMultiplier

        return CodingMultiplier(ACCELERATORS[system.accelerator_name])

    def kernel_rules(self, op: Operation, system: System) -> Sequence[Constraint[Any]]:
        from .legality import KERNEL_RULES

        if isinstance(op, CodedDotOp):
            from .products import coded_form

            return (*KERNEL_RULES, coded_form(ACCELERATORS[system.accelerator_name]))
        return KERNEL_RULES

    def stride_rules(self) -> "StrideRules":
        from .strides import U55Strides

        return U55Strides()

    def tuning_rounds(self, module: ModuleOp, options: Tuning) -> Sequence[Sequence["Pattern[Any]"]]:
        from .filling import tuning_rounds

        return tuning_rounds(module, options)

    def tuning_threshold(self, module: ModuleOp) -> int:
        from .orientation import memory_for_fast_orientation

        return memory_for_fast_orientation(module, target_of(module).system)
