"""What the operators that may give sums of 48 bits share."""

from ..definition import DialectOp
from ..rules.support import is_candidate
from ..types import type_name
from .rescale import RescaleOp


class SumOp(DialectOp):
    @property
    def is_wide(self) -> bool:
        return type_name(self.result) == "i48"

    @property
    def fused_rescales(self) -> list[RescaleOp]:
        """The RESCALEs of a wide result, each of which is computed together with the sums."""
        if not self.is_wide:
            return []
        rescales = (use.operation for use in self.result.uses if isinstance(use.operation, RescaleOp))
        return [rescale for rescale in rescales if is_candidate(rescale) and not rescale.unsupported()]
