"""What a TFLite operator does besides computing its results."""

from collections.abc import Set
from typing import Protocol, cast

from xdsl.ir import Operation
from xdsl.traits import EffectInstance, MemoryEffect

from ..compiled import PLAN
from ..effects import NO_EFFECTS, READS, READS_AND_WRITES, is_mutable, is_placed
from .traits import Impure, ReadsState, RunsOtherCode, UpdatesVariables, WritesState


class _Operator(Protocol):
    def trait(self, kind: type[Impure]) -> Impure | None: ...


class OperatorEffects(MemoryEffect):
    @classmethod
    def get_effects(cls, op: Operation) -> Set[EffectInstance] | None:
        impurity = cast(_Operator, op).trait(Impure)
        if isinstance(impurity, RunsOtherCode):
            return None
        # Planned results share their bytes with other tensors, so an equal result from earlier may be gone.
        is_planned = PLAN in op.attributes or any(map(is_placed, op.results))
        if isinstance(impurity, WritesState) or is_planned or not op.results:
            return READS_AND_WRITES
        if any(map(is_mutable, op.operands)):
            return READS_AND_WRITES if isinstance(impurity, UpdatesVariables) else READS
        return READS if isinstance(impurity, ReadsState) else NO_EFFECTS
