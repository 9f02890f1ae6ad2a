"""The frame around each decomposition."""

from abc import abstractmethod
from typing import Any, ClassVar, TypeVar

from xdsl.ir import Operation, SSAValue

from ...dialects.constraints import Constraint, violations
from ...dialects.npu.builder import NpuBuilder
from ...dialects.remarks import REMARK, set_remark
from ..chip import Chip
from ..rewriting import Pattern

OpT = TypeVar("OpT", bound=Operation)


class Decomposition(Pattern[OpT]):
    """Replaces an op that the chip lacks. One that breaks a rule in `SUPPORT` stays, with a remark."""

    SUPPORT: ClassVar[tuple[Constraint[Any], ...]]

    def __init__(self, chip: Chip) -> None:
        self._chip = chip

    @abstractmethod
    def decompose(self, op: OpT, build: NpuBuilder, /) -> SSAValue:
        """The op's result, from other ops."""

    def rewrite(self, op: OpT, build: NpuBuilder, /) -> SSAValue | None:
        op.attributes.pop(REMARK, None)
        if self._chip.has_kernel_for(op):
            return None
        if found := violations(op, self.SUPPORT):
            set_remark(op, " ".join(map(str, found)))
            return None
        return self.decompose(op, build)
