"""How an op names its operands and options: `bias = OptionalOperand(2)` makes `op.bias`."""

from collections.abc import Sequence
from typing import Generic, Protocol, Self, TypeVar, cast, overload

from xdsl.ir import SSAValue

from .tables import enum_names

ValueT = TypeVar("ValueT", covariant=True)


class _Operator(Protocol):
    @property
    def operands(self) -> Sequence[SSAValue]: ...
    @property
    def inputs(self) -> tuple[SSAValue, ...]: ...
    def optional_input(self, index: int) -> SSAValue | None: ...
    def option(self, key: str) -> object: ...


class Accessor(Generic[ValueT]):
    """On an op it gives the value. On the op's class it gives itself, so that a rule can name it."""

    name: str

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def read(self, op: _Operator) -> ValueT:
        raise NotImplementedError

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: _Operator, owner: type) -> ValueT: ...
    def __get__(self, op: _Operator | None, owner: type) -> Self | ValueT:
        return self if op is None else self.read(op)


class Positional(Accessor[ValueT]):
    def __init__(self, index: int) -> None:
        self.index = index


class Operand(Positional[SSAValue]):
    def read(self, op: _Operator) -> SSAValue:
        return op.operands[self.index]


class OptionalOperand(Positional[SSAValue | None]):
    """None if the operands end before it, or if it is a `tfl.no_value`."""

    def read(self, op: _Operator) -> SSAValue | None:
        return op.optional_input(self.index)


class OperandList(Positional[tuple[SSAValue, ...]]):
    """`count` operands from the index on, or else one or more that are all the rest."""

    def __init__(self, index: int, count: int | None = None) -> None:
        super().__init__(index)
        self.count = count

    @property
    def indices(self) -> range:
        """Those of a list with a count."""
        return range(self.index, self.index + (self.count or 0))

    def read(self, op: _Operator) -> tuple[SSAValue, ...]:
        if self.count is None:
            return op.inputs[self.index :]
        return tuple(op.operands[self.index : self.index + self.count])


class Option(Accessor[ValueT]):
    """A field of the op's table of options, or its default. The `key` is the accessor's name unless it is given."""

    def __init__(self, key: str = "") -> None:
        self.key = key

    def __set_name__(self, owner: type, name: str) -> None:
        super().__set_name__(owner, name)
        self.key = self.key or name

    def read(self, op: _Operator) -> ValueT:
        return cast(ValueT, op.option(self.key))


class EnumOption(Option[str]):
    """The name that an enumeration of the schema has for the field's value, or that value's digits."""

    def __init__(self, key: str, enum: str) -> None:
        super().__init__(key)
        self._enum = enum

    def read(self, op: _Operator) -> str:
        code = cast(int, op.option(self.key))
        return enum_names(self._enum).get(code, str(code))
