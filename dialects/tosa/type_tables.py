"""How an operator states its data types, and the profile or extension that brings each."""

from collections.abc import Iterable
from typing import NamedTuple


class Mode(NamedTuple):
    """A row of a type table."""

    types: dict[str, object]
    """By the name of an operand, a result or an attribute."""
    profiles: tuple[str, ...]
    """Any one of these will do."""
    extensions: frozenset[str]


_EXTENSION_OF_TYPE = {"i4": "int4", "i48": "int16", "bf16": "bf16", "f8E4M3FN": "fp8e4m3", "f8E5M2": "fp8e5m2"}
INTEGER_TYPES = ("i8", "i16", "i32")
FLOAT_TYPES = ("f16", "bf16", "f32")
FP8_TYPES = ("f8E4M3FN", "f8E5M2")
_FIXED = {"shift": "i8", "indices": "i32"} | dict.fromkeys(
    ("padding", "shape", "start", "size", "multiples", "scale", "offset", "border"), "shape"
)
"""The arguments that have one type in every operator."""


class Rows:
    """Rows of a type table. A row gives the type of most arguments, and then of those in each of `columns`.

    Rows of integers belong to the integer profile, and if `shared` to the floating-point one too. `needs` names an
    extension that the types do not imply.
    """

    def __init__(
        self, rows: Iterable[str | tuple[object, ...]], *columns: str, needs: str = "", shared: bool = False
    ) -> None:
        self._rows = tuple(rows)
        self._columns = columns
        self._needs = needs
        self._shared = shared

    def modes(self, arguments: Iterable[str]) -> list[Mode]:
        """For an operator with these operands and results."""
        return [self._mode((row,) if isinstance(row, str) else row, arguments) for row in self._rows]

    def _mode(self, row: tuple[object, ...], arguments: Iterable[str]) -> Mode:
        usual_type, *entries = row
        types = {name: _FIXED.get(name, usual_type) for name in arguments}
        for column, entry in zip(self._columns, entries, strict=True):
            types |= dict.fromkeys(column.split(), entry)
        if any(entry in FLOAT_TYPES + FP8_TYPES for entry in row):
            profiles = ("pro_fp",)
        else:
            profiles = ("pro_int", "pro_fp") if self._shared else ("pro_int",)
        implied = [extension for type, extension in _EXTENSION_OF_TYPE.items() if type in row]
        return Mode(types, profiles, frozenset((*implied, *self._needs.split())))


BOOLEANS = Rows(["i1"], shared=True)
INTEGERS = Rows(INTEGER_TYPES)
FLOATS = Rows(FLOAT_TYPES)
EXTENDED_I16 = Rows(["i16"], needs="int16")
