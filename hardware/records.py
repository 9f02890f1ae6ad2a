"""Named tuples that know their kind."""

from typing import TypeVar

_RecordT = TypeVar("_RecordT", bound=tuple[object, ...])


def equal_only_to_its_kind(kind: type[_RecordT]) -> type[_RecordT]:
    """Named tuples compare as plain ones. This is for a record whose fields could equal those of another kind."""

    def equals(self: _RecordT, other: object) -> bool:
        return isinstance(other, kind) and tuple(self) == tuple(other)

    def differs(self: _RecordT, other: object) -> bool:
        return not equals(self, other)

    kind.__eq__ = equals
    kind.__ne__ = differs
    return kind
