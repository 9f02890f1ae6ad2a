"""Memory effects that several dialects share. xDSL's `cse`, `dce` and `canonicalize` go by them."""

from collections.abc import Set

from xdsl.ir import Operation, OpTrait, SSAValue
from xdsl.traits import EffectInstance, MemoryEffect, MemoryEffectKind

NO_EFFECTS = frozenset[EffectInstance]()
READS = frozenset([EffectInstance(MemoryEffectKind.READ)])
READS_AND_WRITES = READS | {EffectInstance(MemoryEffectKind.WRITE)}


class Allocates(MemoryEffect):
    """The result is memory of its own, which its users may change. So two such ops are never the same."""

    @classmethod
    def get_effects(cls, op: Operation) -> Set[EffectInstance]:
        return {EffectInstance(MemoryEffectKind.ALLOC, result) for result in op.results}


def is_mutable(value: SSAValue) -> bool:
    return isinstance(value.owner, Operation) and value.owner.has_trait(Allocates, value_if_unregistered=False)


class HoldsState(Allocates):
    """The result is a variable: memory that keeps its value from one inference to the next."""


def is_variable(value: SSAValue) -> bool:
    return isinstance(value.owner, Operation) and value.owner.has_trait(HoldsState, value_if_unregistered=False)


class PlacesOperand(OpTrait):
    """The op gives its first operand a place in memory, which other tensors have at other times."""


def is_placed(value: SSAValue) -> bool:
    return any(use.operation.has_trait(PlacesOperand, value_if_unregistered=False) for use in value.uses)


class ReadsOperands(MemoryEffect):
    """The op only computes. It has no effect, unless an operand is memory that may change."""

    @classmethod
    def get_effects(cls, op: Operation) -> Set[EffectInstance]:
        return READS if any(map(is_mutable, op.operands)) else NO_EFFECTS
