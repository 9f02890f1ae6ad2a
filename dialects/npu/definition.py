"""How an npu op is declared: its operands, results and record with IRDL, and its folder as a method."""

from typing import Any, TypeVar

from xdsl.ir import SSAValue
from xdsl.irdl import (
    IRDLOperation,
    traits_def,
)

from ..definition import record_op_definition
from ..effects import ReadsOperands
from ..folding import FoldsConstants
from ..records import RecordOp

RecordT = TypeVar("RecordT", bound=tuple[Any, ...])


class NpuOp(RecordOp[RecordT], IRDLOperation):  # pyright: ignore[reportIncompatibleMethodOverride]
    """`build` takes the record first, unlike IRDL's."""

    traits = traits_def(ReadsOperands(), FoldsConstants())

    def unchanged_operand(self) -> SSAValue | None:
        """The operand that the result is equal to, if there is one."""
        return None


class CompoundOp(NpuOp[RecordT]):
    """An op that not every chip has. Elsewhere `npu-decompose` builds it from others, or leaves a remark."""


npu_op_definition = record_op_definition
