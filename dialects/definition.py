"""Declaring an op that has a record with IRDL."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from xdsl.ir import Operation, SSAValue
from xdsl.irdl import (
    BeforeVariadicSingleAccessor,
    IRDLOperation,
    OpDef,
    OperandDef,
    OptionalDef,
    ResultDef,
    VariadicDef,
    VarIRConstruct,
    get_accessors_from_op_def,
)

from .records import MANY, RecordOp, value_at

OpT = TypeVar("OpT", bound=RecordOp[Any])
_VALUE_LISTS = {VarIRConstruct.OPERAND: attrgetter("_operands"), VarIRConstruct.RESULT: attrgetter("results")}


def _counts(definitions: Sequence[tuple[str, OperandDef | ResultDef]]) -> tuple[int, int]:
    """The fewest and the most values. A list of operands is never empty, unless the op states its own `OPERANDS`."""
    kinds = [definition for _, definition in definitions]
    fewest = sum(not isinstance(kind, OptionalDef) for kind in kinds)
    has_list = any(isinstance(kind, VariadicDef) and not isinstance(kind, OptionalDef) for kind in kinds)
    return fewest, MANY if has_list else len(kinds)


def _value_property(values_of: Callable[[Operation], tuple[SSAValue, ...]], index: int) -> property:
    """As IRDL's accessor for an operand or a result at a fixed place, which makes six calls to get there."""
    return property(lambda op: value_at(values_of(op), index))


def record_op_definition(op_type: type[OpT]) -> type[OpT]:
    """As `irdl_op_definition`, which would take the record's type argument for an attribute.

    The op's own constraints stay its verifier, as they check all that IRDL would, and name the rule.
    """
    fields = {key: field for key, field in vars(op_type).items() if key.islower() and not key.startswith("_")}
    definition = OpDef.from_pyrdl(type(op_type.__name__, (IRDLOperation,), fields))
    for key, accessor in get_accessors_from_op_def(definition, None).items():
        if isinstance(accessor, BeforeVariadicSingleAccessor) and accessor.construct in _VALUE_LISTS:
            setattr(op_type, key, _value_property(_VALUE_LISTS[accessor.construct], accessor.idx))
        elif key not in ("verify_", "traits"):
            setattr(op_type, key, accessor)
    if "OPERANDS" not in vars(op_type):
        op_type.OPERANDS = _counts(definition.operands)  # pyright: ignore[reportConstantRedefinition]
    op_type.RESULTS = _counts(definition.results)  # pyright: ignore[reportConstantRedefinition]
    op_type.REGIONS = len(definition.regions)  # pyright: ignore[reportConstantRedefinition]
    return op_type
