"""Joins an op to its syntax, and to the rules that every operator has."""

from functools import cache
from typing import Self

from xdsl.parser import Parser

from ..constraints import enforce, violations
from ..tensors import Dims
from .base import Rule, TosaOp
from .rules.arguments import rule, shape
from .rules.signatures import SIGNATURE, result_shape_mismatch
from .rules.typing_rules import typing_rules
from .syntax import parse_plain


@rule("A graph fits the operator that holds it.")
def enclosing_operator(op: TosaOp) -> str | None:
    # xDSL verifies a region before its op and stops at the first fault, which may only follow from the op's own.
    parent = op.parent_op()
    if op.prev_op is not None or not isinstance(parent, TosaOp):
        return None
    found = violations(parent, constraints_for(type(parent)))
    return " ".join(f"in {parent.name}: {violation}" for violation in found).removesuffix(".") or None


@cache
def constraints_for(op_type: type[TosaOp]) -> tuple[Rule, ...]:
    """All the rules that an operator's verifier applies. None blocks another, so all that are broken are named."""
    return (enclosing_operator, *SIGNATURE, *typing_rules(op_type), *op_type.CONSTRAINTS)


class DialectOp(TosaOp):
    """The base of each operator."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return parse_plain(cls, parser)

    def verify_(self) -> None:
        enforce(self, constraints_for(type(self)))


class ShapeKeepingOp(DialectOp):
    """Its result has its input's shape."""

    CONSTRAINTS = (result_shape_mismatch,)

    def derive_shape(self) -> Dims:
        return shape(self.input)
