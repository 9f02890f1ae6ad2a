"""What a TFLite operator does besides computing its results."""

from collections.abc import Set
from typing import Protocol, cast

from xdsl.ir import Operation
from xdsl.traits import EffectInstance, MemoryEffect

from ..compiled import PLAN
from ..effects import NO_EFFECTS, READS, READS_AND_WRITES, is_mutable, is_placed

_RUN_OTHER_CODE = frozenset(
    (
        *("CUSTOM", "DELEGATE", "CALL", "CALL_ONCE", "IF", "WHILE"),
        *("STABLEHLO_WHILE", "STABLEHLO_CASE", "STABLEHLO_COMPOSITE", "STABLEHLO_CUSTOM_CALL"),
    )
)
_READ_STATE = frozenset(("READ_VARIABLE", "HASHTABLE_FIND", "HASHTABLE_SIZE"))
_WRITE_STATE = frozenset(
    ("ASSIGN_VARIABLE", "HASHTABLE", "HASHTABLE_IMPORT", "RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL", "MULTINOMIAL")
)
_UPDATE_VARIABLE_TENSORS = frozenset(
    (
        *("RNN", "UNIDIRECTIONAL_SEQUENCE_RNN", "BIDIRECTIONAL_SEQUENCE_RNN", "SVDF"),
        *("LSTM", "UNIDIRECTIONAL_SEQUENCE_LSTM", "BIDIRECTIONAL_SEQUENCE_LSTM"),
    )
)


class _HasCode(Protocol):
    @property
    def code(self) -> str: ...


class OperatorEffects(MemoryEffect):
    @classmethod
    def get_effects(cls, op: Operation) -> Set[EffectInstance] | None:
        code = cast(_HasCode, op).code
        if code in _RUN_OTHER_CODE:
            return None
        # Planned results share their bytes with other tensors, so an equal result from earlier may be gone.
        if code in _WRITE_STATE or PLAN in op.attributes or any(map(is_placed, op.results)) or not op.results:
            return READS_AND_WRITES
        if any(map(is_mutable, op.operands)):
            return READS_AND_WRITES if code in _UPDATE_VARIABLE_TENSORS else READS
        return READS if code in _READ_STATE else NO_EFFECTS
