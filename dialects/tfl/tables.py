"""Tables of the TFLite schema as immutable values, so that IR can carry any options unchanged."""

import re
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, cast

import numpy as np
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ...hardware.arithmetic import Array
from ..records import parse_bytes, parse_float, print_field

schema: Any = import_module("ai_edge_litert.schema_py_generated")
"""Its classes have no annotations, so fields are `Any` here. An op's accessors give them their types."""
_MAX_NESTING = 8


@cache
def enum_names(enum: str) -> dict[int, str]:
    members: Mapping[str, int] = getattr(schema, enum).__dict__
    return {code: name for name, code in members.items() if not name.startswith("_")}


_ENUM_FIELDS = {"padding": "Padding", "fused_activation_function": "ActivationFunctionType"}


@cache
def _fields(table: str) -> dict[str, tuple[str, object]]:
    """For each field, its name in the schema's object API and its default."""
    defaults: Mapping[str, object] = getattr(schema, table + "T")().__dict__
    return {re.sub("([A-Z])", r"_\1", key).lower(): (key, default) for key, default in defaults.items()}


class _Keyword(str):
    def print_literal(self, printer: Printer) -> None:
        printer.print_string(self)


class Table(NamedTuple):
    """A table's name and the fields that differ from their defaults."""

    kind: str
    fields: tuple[tuple[str, Any], ...] = ()

    @staticmethod
    def of(kind: str, **fields: object) -> "Table":
        defaults = _fields(kind)
        return Table(kind, tuple((key, value) for key, value in fields.items() if value != defaults[key][1]))

    @staticmethod
    def from_object(source: object, without: frozenset[str] = frozenset()) -> "Table":
        kind = type(source).__name__.removesuffix("T")
        fields: list[tuple[str, object]] = []
        for key, (name, default) in _fields(kind).items():
            if key in without or (value := getattr(source, name)) is default:
                continue
            if (frozen := _freeze(value)) != default:
                fields.append((key, frozen))
        return Table(kind, tuple(fields))

    def to_object(self) -> Any:
        result = getattr(schema, self.kind + "T")()
        for key, value in self.fields:
            setattr(result, _fields(self.kind)[key][0], _thaw(value))
        return result

    def get(self, key: str) -> Any:
        for name, value in self.fields:
            if name == key:
                return value
        return _fields(self.kind)[key][1]

    def with_defaults(self) -> dict[str, Any]:
        return {key: self.get(key) for key in _fields(self.kind)}

    def with_fields(self, **fields: object) -> "Table":
        return Table.of(self.kind, **(dict(self.fields) | fields))

    def print_literal(self, printer: Printer) -> None:
        def print_entry(entry: tuple[str, object]) -> None:
            key, value = entry
            if key in _ENUM_FIELDS and isinstance(value, int) and value in (names := enum_names(_ENUM_FIELDS[key])):
                value = _Keyword(names[value])
            elif isinstance(value, bytes):
                value = _Keyword(f'bytes "0x{value.hex().upper()}"')
            print_field(printer, key, value)

        printer.print_string(self.kind)
        with printer.in_angle_brackets():
            printer.print_list(self.fields, print_entry)

    @staticmethod
    def parse_literal(parser: AttrParser) -> "Table":
        return _parse_table(parser, parser.parse_identifier(), 0)


def _freeze(value: object) -> object:
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, np.ndarray):
        array = cast(Array, value)
        return array.tobytes() if array.dtype == np.uint8 else tuple(array.tolist())
    if isinstance(value, list):
        return tuple(map(_freeze, cast("list[object]", value)))
    return Table.from_object(value)


def _thaw(value: object) -> object:
    if isinstance(value, Table):
        return value.to_object()
    if isinstance(value, tuple):
        return [_thaw(item) for item in cast("tuple[object, ...]", value)]
    return np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value


def _parse_table(parser: AttrParser, kind: str, depth: int) -> Table:
    if not hasattr(schema, kind + "T"):
        parser.raise_error(f"'{kind}' is not a table of the TFLite schema")

    def parse_entry() -> tuple[str, object]:
        key = parser.parse_identifier()
        if key not in _fields(kind):
            parser.raise_error(f"{kind} has no field '{key}'; it has {', '.join(_fields(kind))}")
        parser.parse_punctuation("=")
        codes = {name: code for code, name in enum_names(_ENUM_FIELDS[key]).items()} if key in _ENUM_FIELDS else {}
        if name := parser.parse_optional_keyword_in(codes):
            return key, codes[name]
        default = _fields(kind)[key][1]
        if isinstance(default, bool):
            return key, parser.parse_boolean()
        if isinstance(default, int):
            return key, parser.parse_integer()
        return key, parse_float(parser) if isinstance(default, float) else _parse_item(parser, depth + 1)

    return Table.of(kind, **dict(parser.parse_comma_separated_list(parser.Delimiter.ANGLE, parse_entry)))


def _parse_item(parser: AttrParser, depth: int, in_list: bool = False) -> object:
    if depth > _MAX_NESTING:
        parser.raise_error(f"TFLite tables nest at most {_MAX_NESTING} deep")
    items = parser.parse_optional_comma_separated_list(
        parser.Delimiter.SQUARE, lambda: _parse_item(parser, depth + 1, in_list=True)
    )
    if items is not None:
        return tuple(items)
    if (flag := parser.parse_optional_boolean()) is not None:
        return flag
    if (text := parser.parse_optional_str_literal()) is not None:
        return float(text) if in_list and text in ("nan", "inf", "-inf") else text
    if (name := parser.parse_optional_identifier()) is not None:
        return parse_bytes(parser) if name == "bytes" else _parse_table(parser, name, depth)
    return parser.parse_number()
