"""What the operators that may give sums of 48 bits share. The NPU stores no such tensor."""

from xdsl.dialects.func import ReturnOp

from ...constraints import constraint
from ..definition import DialectOp
from ..rules.support import is_candidate
from ..types import type_name
from .rescale import CONSTANT_SCALES, RescaleOp


class SumOp(DialectOp):
    @property
    def is_wide(self) -> bool:
        return type_name(self.result) == "i48"

    @property
    def fused_rescales(self) -> list[RescaleOp]:
        """The RESCALEs of a wide result, each of which is computed together with the sums."""
        if not self.is_wide:
            return []
        return [use.operation for use in self.result.uses if isinstance(use.operation, RescaleOp)]


@constraint(
    "An i48 result is used only by RESCALEs with valid constant scales, or as an output of the graph.", blocking=True
)
def wide_users(op: SumOp) -> str | None:
    if not op.is_wide:
        return None
    for use in op.result.uses:
        user = use.operation
        is_rescale = isinstance(user, RescaleOp) and is_candidate(user) and not CONSTANT_SCALES.check(user)
        if not is_rescale and not isinstance(user, ReturnOp):
            return f"the i48 result feeds {user.name}"
    return None
