"""Declaring an op that has a record with IRDL."""

from collections.abc import Sequence
from typing import Any, TypeVar

from xdsl.irdl import IRDLOperation, OpDef, OperandDef, OptionalDef, ResultDef, VariadicDef, get_accessors_from_op_def

from .records import MANY, RecordOp

OpT = TypeVar("OpT", bound=RecordOp[Any])


def _counts(definitions: Sequence[tuple[str, OperandDef | ResultDef]]) -> tuple[int, int]:
    """The fewest and the most values. A list of operands is never empty, unless the op states its own `OPERANDS`."""
    kinds = [definition for _, definition in definitions]
    fewest = sum(not isinstance(kind, OptionalDef) for kind in kinds)
    has_list = any(isinstance(kind, VariadicDef) and not isinstance(kind, OptionalDef) for kind in kinds)
    return fewest, MANY if has_list else len(kinds)


def record_op_definition(op_type: type[OpT]) -> type[OpT]:
    """As `irdl_op_definition`, which would take the record's type argument for an attribute.

    The op's own constraints stay its verifier, as they check all that IRDL would, and name the rule.
    """
    fields = {key: field for key, field in vars(op_type).items() if key.islower() and not key.startswith("_")}
    definition = OpDef.from_pyrdl(type(op_type.__name__, (IRDLOperation,), fields))
    for key, accessor in get_accessors_from_op_def(definition, None).items():
        if key not in ("verify_", "traits"):
            setattr(op_type, key, accessor)
    if "OPERANDS" not in vars(op_type):
        op_type.OPERANDS = _counts(definition.operands)  # pyright: ignore[reportConstantRedefinition]
    op_type.RESULTS = _counts(definition.results)  # pyright: ignore[reportConstantRedefinition]
    op_type.REGIONS = len(definition.regions)  # pyright: ignore[reportConstantRedefinition]
    return op_type
