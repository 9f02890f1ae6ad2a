"""What the passes need to know of the Ethos-U85."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ...dialects.constraints import Constraint
from ...dialects.npu import ops as npu
from ...dialects.npu.coded import CodedDotOp
from ...hardware.geometry import MAX_WINDOW_ROWS
from ...hardware.systems import System
from ..chip import Tuning, WindowLimits
from ..ethosu.chip import EthosU

if TYPE_CHECKING:
    from ..legalize.strides import StrideRules
    from ..rewriting import Pattern


class U85(EthosU):
    window_limits = WindowLimits(convolution_rows=MAX_WINDOW_ROWS, keeps_sums=True)

    def operator_rules(self, kind: type[Operation]) -> Sequence[Constraint[Any]]:
        return ()

    def has_kernel_for(self, op: Operation) -> bool:
        from .compounds import has_kernel_for

        return not isinstance(op, CodedDotOp) if isinstance(op, npu.ComputeOp) else has_kernel_for(op)

    def integer_patterns(self, module: ModuleOp) -> Sequence["Pattern[Any]"]:
        from .integers import patterns_for

        return patterns_for(module)

    def legalising_patterns(self) -> Sequence["Pattern[Any]"]:
        from . import arithmetic, compounds, indexing

        return (*compounds.PATTERNS, indexing.MoveRows(), *arithmetic.PATTERNS)

    def kernel_rules(self, op: Operation, system: System) -> Sequence[Constraint[Any]]:
        from .compounds import kernel_form
        from .indexing import transfer_form
        from .legality import KERNEL_RULES

        return KERNEL_RULES if isinstance(op, npu.ComputeOp) else (kernel_form, transfer_form)

    def stride_rules(self) -> "StrideRules":
        from .strides import U85Strides

        return U85Strides()

    def tuning_rounds(self, module: ModuleOp, options: Tuning) -> Sequence[Sequence["Pattern[Any]"]]:
        from .filling import tuning_rounds

        return tuning_rounds(module, options, self.window_limits)
