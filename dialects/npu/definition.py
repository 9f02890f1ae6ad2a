"""How an npu op is declared: its operands, results and record with IRDL, and its folder as a method."""

from collections.abc import Sequence
from typing import Any, TypeVar

from xdsl.ir import Operation, SSAValue
from xdsl.irdl import (
    IRDLOperation,
    traits_def,
)
from xdsl.traits import HasFolder

from ..definition import record_op_definition
from ..effects import ReadsOperands
from ..records import RecordOp

RecordT = TypeVar("RecordT", bound=tuple[Any, ...])


class NpuOp(RecordOp[RecordT], IRDLOperation):  # pyright: ignore[reportIncompatibleMethodOverride]
    """`build` takes the record first, unlike IRDL's."""

    traits = traits_def(ReadsOperands())

    def unchanged_operand(self) -> SSAValue | None:
        """The operand that the result is equal to, if there is one."""
        return None


class CompoundOp(NpuOp[RecordT]):
    """An op that not every chip has. Elsewhere `npu-decompose` builds it from others, or leaves a remark."""


class FoldsToOperand(HasFolder):
    """`canonicalize` replaces the op by its `unchanged_operand`."""

    @classmethod
    def fold(cls, op: Operation) -> Sequence[SSAValue] | None:
        operand = op.unchanged_operand() if isinstance(op, NpuOp) else None
        return None if operand is None else [operand]


npu_op_definition = record_op_definition
