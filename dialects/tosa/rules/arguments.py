"""How a rule reads an op that may be malformed.

Each reader raises `Undecidable` when what it should read is missing or ill-formed. The rule then has no verdict:
the fault is another rule's to report, or the value is only known at run time.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

from xdsl.ir import SSAValue

from ...constraints import Check, Constraint
from ...tensors import Dims
from ..accessors import Undecidable
from ..base import TosaOp, constant_of
from ..types import ShapeType, dims_of, is_static

OpT = TypeVar("OpT", bound=TosaOp)


def rule(sentence: str, name: str = "") -> Callable[[Check[OpT]], Constraint[OpT]]:
    """Turn a check into a constraint, which is named after it unless `name` is given."""

    # Quoted, or these types would be built anew for each rule at import.
    def declare(check: "Check[OpT]") -> "Constraint[OpT]":
        def guarded(op: OpT) -> str | None:
            try:
                return check(op)
            except Undecidable:
                return None

        own_name = check.__name__.title().replace("_", "")
        return Constraint(name or own_name, sentence, guarded)

    return declare


def given(condition: object) -> None:
    if not condition:
        raise Undecidable


def first(faults: Iterable[str | None]) -> str | None:
    return next(filter(None, faults), None)


def sized(entries: Dims, length: int | None) -> Dims:
    given(length is None or len(entries) == length)
    return entries


def shape(value: SSAValue, rank: int | None = None) -> Dims:
    given(is_static(value))
    return sized(dims_of(value), rank)


def rank_of(value: SSAValue) -> int:
    return len(shape(value))


def elements(value: SSAValue) -> tuple[float, ...]:
    """Those of a constant operand."""
    array = constant_of(value)
    return () if shape(value) == (0,) else tuple(array.ravel().tolist())


def shape_operand(value: SSAValue, length: int | None = None) -> Dims:
    """The entries of a constant `!tosa.shape`."""
    given(isinstance(value.type, ShapeType))
    entries = elements(value)
    integers = tuple(entry for entry in entries if isinstance(entry, int))
    given(len(integers) == len(entries))
    return sized(integers, length)


def differs(what: str, expected: Iterable[object], actual: Iterable[object]) -> str | None:
    expected = list(expected)
    actual = list(actual)
    return None if expected == actual else f"expected {what} {expected}, got {actual}"


def result_differs(op: TosaOp, expected: Dims) -> str | None:
    """A result of another rank is left to the rule on ranks."""
    return differs("a result of shape", expected, shape(op.result, len(expected)))


def below(what: str, values: Iterable[int], low: int) -> str | None:
    return first(f"expected {what} at least {low}, got {value}" for value in values if value < low)


def above(what: str, values: Iterable[int], high: int) -> str | None:
    return first(f"expected {what} at most {high}, got {value}" for value in values if value > high)
