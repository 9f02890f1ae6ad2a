"""The bytes of a .tosa file to plain records, with every offset checked."""

import struct
from importlib import import_module
from typing import Any

from ..dialects.tosa.serial import ENUMS, IDENTIFIER, NUMBERS, OPERATORS, TABLES, VERSION, Record
from ..hardware.errors import NpuError
from .allowance import Allowance

_flatbuffers: Any = import_module("flatbuffers")
_FLAGS = {kind: getattr(_flatbuffers.number_types, f"{name}Flags") for kind, name in NUMBERS.items()}
_DAMAGED = "the TOSA file is truncated or damaged"
_WORD = 4
"""The bytes of an offset, of a vector's length, and of an integer in a vector."""
_FIRST_SLOT = 4
_SLOT_BYTES = 2
_TABLE_COST = 64
"""What reading a table takes of the allowance."""


class _Decoder:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._allowance = Allowance(len(data), "shared tables", spare=1 << 20)

    def _extent(self, table: Any, position: int, item_size: int) -> tuple[int, int]:
        """The start and end of the vector that the offset at `position` points to."""
        start = table.Indirect(position) + _WORD
        size = table.Get(_FLAGS["u32"], start - _WORD) * item_size
        if start + size > len(self._data):
            raise IndexError
        self._allowance.spend(size + _WORD)
        return start, start + size

    def _bytes(self, table: Any, position: int | None, item_size: int = 1) -> bytes:
        return b"" if position is None else self._data[slice(*self._extent(table, position, item_size))]

    def _field(self, table: Any, position: int | None, kind: str) -> Any:
        if kind in NUMBERS:
            return _FLAGS[kind].py_type(0) if position is None else table.Get(_FLAGS[kind], position)
        if kind in ENUMS:
            number: int = self._field(table, position, "u32")
            if number > len(ENUMS[kind]):
                raise NpuError(f"TOSA 1.0 has no {kind} with the number {number}; it has {', '.join(ENUMS[kind])}")
            return ENUMS[kind][number - 1] if number else None
        if kind in TABLES:
            return None if position is None else self.record(table.Indirect(position), kind)
        if kind == "bytes":
            return self._bytes(table, position)
        if kind == "text":
            return self._bytes(table, position).decode(errors="backslashreplace")
        if kind == "ints":
            data = self._bytes(table, position, _WORD)
            return struct.unpack(f"<{len(data) // _WORD}i", data)
        items = () if position is None else range(*self._extent(table, position, _WORD), _WORD)
        return [self._field(table, item, "text" if kind == "texts" else kind.strip("[]")) for item in items]

    def record(self, start: int, name: str) -> Record:
        self._allowance.spend(_TABLE_COST)
        table = _flatbuffers.Table(self._data, start)
        record: Record = {}
        for slot, (field, kind) in enumerate(TABLES[name]):
            offset = table.Offset(_FIRST_SLOT + _SLOT_BYTES * slot)
            if kind == "union":
                kind = OPERATORS.get(record[f"{field}_type"], "identity")
            record[field] = self._field(table, start + offset if offset else None, kind)
            # Another version's tables may have another layout.
            if kind == "Version":
                _check_version(record[field])
        if name == "Tensor" and record["offset"] > 1:
            end = record["offset"] + record["size"]
            if end > len(self._data):
                raise IndexError
            self._allowance.spend(record["size"])
            record["data"] = self._data[record["offset"] : end]
        return record


def _check_version(version: Record | None) -> None:
    if version is None:
        raise NpuError(f"{_DAMAGED}: it has no version")
    if (version["major"], version["minor"]) != VERSION:
        found = "{major}.{minor}.{patch}".format(**version)
        raise NpuError(f"the graph is TOSA {found}, and only TOSA {VERSION[0]}.{VERSION[1]} is supported")


def decode_graph(data: bytes) -> Record:
    if not data:
        raise NpuError("the file is empty")
    identifier = data[_WORD : _WORD + len(IDENTIFIER)]
    if identifier != IDENTIFIER:
        raise NpuError(f"not a TOSA flatbuffer: its identifier is {identifier!r} and not {IDENTIFIER!r}")
    try:
        return _Decoder(data).record(int.from_bytes(data[:_WORD], "little"), "Graph")
    except (struct.error, IndexError, TypeError) as error:
        raise NpuError(f"{_DAMAGED}: it refers to bytes beyond its end") from error
