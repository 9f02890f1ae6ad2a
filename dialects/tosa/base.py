"""What all TOSA operators share."""

# The tables of an op's arguments are constant once its class is made.
# pyright: reportConstantRedefinition=false

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from xdsl.ir import Attribute, IRNode, Operation, OpTrait, OpTraits, Region, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import ConstantLike, Pure

from ...hardware.arithmetic import Array
from ..constraints import Constraint, Violation, constraint, violations
from ..folding import FoldsConstants
from ..tensors import Dims, is_tensor, shape_of
from .accessors import Declaration, Field, Graph, NamedArguments, Operand, OperandList, Undecidable
from .type_tables import Rows
from .types import type_name

Rule = Constraint[Any]
"""A constraint on one class of ops or another."""


@constraint("Tensors have static shapes and at least one element.", blocking=True)
def static_shapes(op: Operation) -> str | None:
    for value in filter(is_tensor, (*op.operands, *op.results)):
        if min(shape_of(value), default=1) < 1:
            return f"a tensor has the type {value.type}"
    return None


def computing_traits(*others: OpTrait) -> OpTraits:
    """Those of an op that only computes. The interpreter can run it, so on constants it folds."""
    return traits_def(Pure(), FoldsConstants(), *others)


class TosaOp(NamedArguments):
    """Any operands, results and properties can be held: it is for the verifier to name what is wrong.

    A subclass declares its arguments in the specification's order, after those that it inherits.
    """

    ATTRIBUTES: ClassVar[dict[str, Field[Any]]] = {}
    RESULTS: ClassVar[tuple[str, ...]] = ("output",)
    TYPES: ClassVar[tuple[Rows, ...]] = ()
    """The specification's table of supported data types."""
    CONSTRAINTS: ClassVar[tuple[Rule, ...]] = ()
    """The ERROR_IFs, which always hold. Each has the name that the reference model's tests give it, if they do."""
    REQUIREMENTS: ClassVar[tuple[Rule, ...]] = ()
    """The REQUIREs that a constant operand can break. The graph is then well formed, but has no defined result."""
    SUPPORT: ClassVar[tuple[Rule, ...]] = ()
    """The rules for an exact lowering to `npu`. An operator that has none is never lowered."""
    traits = computing_traits()

    input = Operand()
    """The first operand, whatever its name."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        bases = cls.__mro__[: cls.__mro__.index(TosaOp)]
        members: list[Declaration[Any]] = [
            member for base in reversed(bases) for member in vars(base).values() if isinstance(member, Declaration)
        ]
        operands = [member for member in members if isinstance(member, Operand | OperandList)]
        graphs = [member for member in members if isinstance(member, Graph)]
        for ordered in (operands, graphs):
            for index, declared in enumerate(ordered):
                declared.index = index
        cls.OPERANDS = tuple(operand.key for operand in operands)
        cls.VARIADIC = any(isinstance(operand, OperandList) for operand in operands)
        cls.REGIONS = tuple(graph.key for graph in graphs)
        cls.ATTRIBUTES = {member.key: member for member in members if isinstance(member, Field)}

    @classmethod
    def build(
        cls,
        operands: Sequence[SSAValue],
        result_types: Sequence[Attribute],
        regions: Sequence[Region] = (),
        **attrs: object,
    ) -> Self:
        """Attributes are plain values, under the specification's names. One that is None is left out."""
        # A variable has neither operands nor results, and states its type.
        typed = [*operands, *result_types]
        element = type_name(typed[0]) if typed else str(attrs.get("type", ""))
        properties = {
            key: value if isinstance(value, Attribute) else cls.ATTRIBUTES[key].kind.encode(value, element)
            for key, value in attrs.items()
            if value is not None
        }
        return cls.create(operands=operands, result_types=result_types, properties=properties, regions=regions)

    @property
    def result(self) -> SSAValue:
        """The first result."""
        return self.pick(self.results, self.RESULTS, 0)

    def argument(self, name: str) -> SSAValue:
        """An operand or result by the specification's name, for code that goes by its tables."""
        if name in self.OPERANDS:
            return self.pick(self.operands, self.OPERANDS, self.OPERANDS.index(name))
        return self.pick(self.results, self.RESULTS, self.RESULTS.index(name))

    def attr(self, name: str) -> Any:
        """An attribute by the specification's name, or its default. None if it is missing or of the wrong kind."""
        return self.ATTRIBUTES[name].find(self)

    def table_type(self, name: str, value: SSAValue) -> str:
        """An argument's type, as the type table names it."""
        return type_name(value)

    def derive_shape(self) -> Dims:
        """The shape of each result, whatever its type says."""
        raise Undecidable(f"the operands of {self.name} do not settle the shapes of its results")

    def unsupported(self) -> list[Violation]:
        """The rules of `SUPPORT` that a verified op breaks."""
        return violations(self, (static_shapes, *self.SUPPORT))

    def unchanged_operand(self) -> SSAValue | None:
        """A value that the result is equal to, provided that the two have one static type. See `FoldsToOperand`."""
        return None

    def merged_with_producer(self) -> Sequence["TosaOp"]:
        """New ops, the last of which gives the result without the op that gives the input. See `MergesWithProducer`."""
        return ()

    def is_structurally_equivalent(
        self, other: IRNode, context: dict[IRNode | SSAValue, IRNode | SSAValue] | None = None
    ) -> bool:
        """xDSL overlooks the results' types, so `cse` would take two graphs that differ only in those to be one."""
        has_same_types = isinstance(other, Operation) and self.result_types == other.result_types
        return has_same_types and super().is_structurally_equivalent(other, context)


def is_constant(value: SSAValue) -> bool:
    return isinstance(value.owner, TosaOp) and value.owner.has_trait(ConstantLike)


def constant_value(value: SSAValue) -> Array | None:
    """The elements of a `tosa.const` or `tosa.const_shape`. Do not write to them."""
    owner = value.owner
    return owner.attr("values") if isinstance(owner, TosaOp) and owner.has_trait(ConstantLike) else None


def constant_of(value: SSAValue) -> Array:
    """The elements of an operand that a rule has required to be constant."""
    array = constant_value(value)
    if array is None:
        raise Undecidable("an operand is not a constant")
    return array


def scalar_of(value: SSAValue) -> int:
    """A constant operand of one integer, such as a zero point."""
    return int(constant_of(value).ravel()[0])
