"""How an op declares its operands, attributes and graphs. Each declaration is also a typed accessor.

They do for `tosa` what IRDL would, at a fraction of its time at import. Unlike IRDL's, they suit an op that is
malformed: they raise `Undecidable`, which tells a rule that the fault is another rule's to report.
"""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Generic, Self, TypeVar, overload

from xdsl.ir import Block, Operation, SSAValue

from ...hardware.errors import NpuError
from .attributes import Kind, ValueT

ReadT = TypeVar("ReadT")


class Undecidable(NpuError):
    """What was asked of an op is missing or ill-formed, or is only known at run time."""


class NamedArguments(Operation):
    """The specification's names for an op's arguments, which are gathered from its declarations."""

    OPERANDS: ClassVar[tuple[str, ...]] = ()
    VARIADIC: ClassVar[bool] = False
    """Whether the last operand is a list. So is a result named `output_list`."""
    REGIONS: ClassVar[tuple[str, ...]] = ()

    def pick(self, values: Sequence[SSAValue], names: Sequence[str], index: int) -> SSAValue:
        """An operand or result. In a list of the wrong length, there is no telling which is which."""
        is_known = len(values) == len(names) or (self.VARIADIC and index == 0)
        if not is_known or index >= len(values):
            raise Undecidable(f"{self.name} has {len(values)} values where it should have {len(names)}")
        return values[index]


class Declaration(Generic[ReadT]):
    """It is no `ABC`, as the many `isinstance` checks on one would slow the import."""

    def __init__(self, key: str = "") -> None:
        self.key = key
        """The specification's name, which by default is the accessor's."""
        self.index = 0
        """The position among the op's operands, or among its regions."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.key = self.key or name

    @abstractmethod
    def read(self, op: NamedArguments, /) -> ReadT: ...

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...

    @overload
    def __get__(self, op: NamedArguments, owner: type) -> ReadT: ...

    def __get__(self, op: NamedArguments | None, owner: type) -> Self | ReadT:
        return self if op is None else self.read(op)


class Operand(Declaration[SSAValue]):
    def read(self, op: NamedArguments) -> SSAValue:
        return op.pick(op.operands, op.OPERANDS, self.index)


class OperandList(Declaration[Sequence[SSAValue]]):
    """All the operands after those declared before it."""

    def read(self, op: NamedArguments) -> Sequence[SSAValue]:
        return op.operands[self.index :]


class Graph(Declaration[Block]):
    """A region of one block."""

    def read(self, op: NamedArguments) -> Block:
        if len(op.regions) != len(op.REGIONS) or len(op.regions[self.index].blocks) != 1:
            raise Undecidable(f"{op.name} has no {self.key} of one block")
        return op.regions[self.index].block


class Field(Declaration[ValueT]):
    """An attribute, which is read as a plain value. Read one that is `optional` with `find`."""

    def __init__(
        self, kind: Kind[ValueT], default: ValueT | None = None, key: str = "", optional: bool = False
    ) -> None:
        super().__init__(key)
        self.kind = kind
        self.default = default
        self.required = default is None and not optional

    def find(self, op: Operation) -> ValueT | None:
        """None if it is of the wrong kind, or is missing and has no default."""
        attribute = op.properties.get(self.key)
        return self.default if attribute is None else self.kind.decode(attribute)

    def read(self, op: Operation) -> ValueT:
        value = self.find(op)
        if value is None:
            raise Undecidable(f"the {self.key} of {op.name} is not {self.kind.description}")
        return value
