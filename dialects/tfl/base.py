"""What all TFLite operators share, and the ops that stand for tensors that no operator makes."""

from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np
from xdsl.dialects.builtin import NoneType
from xdsl.ir import Attribute, OpTrait, OpTraits, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from ...hardware.arithmetic import Array
from ...hardware.packed import Packed
from ..constraints import Constraint, ConstraintError, Violation, constraint, enforce, mismatch, violations
from ..effects import HoldsState
from ..folding import FoldsConstants
from ..quant import optional_quantisation_of
from ..records import MANY, RecordAttr, RecordOp, signature
from ..tensors import (
    Dims,
    bytes_of,
    dtype_of,
    element_type_of,
    is_tensor,
    scalar_type,
    shape_of,
    storage_dtype,
    tensor_type,
)
from .accessors import EnumOption, Operand, OperandList, OptionalOperand, Positional
from .effects import OperatorEffects
from .model import label_of
from .open_shapes import NoShapeRuleError, NotConstantError, open_axes, require
from .tables import Table

TraitT = TypeVar("TraitT", bound=OpTrait)


class Operator(NamedTuple):
    code: str | None = None
    """The builtin's name, on the generic op."""
    custom_code: str | None = None
    options: Table | None = None
    version: int = 1
    position: int | None = None
    """The operator's index in its source subgraph."""
    intermediates: int = 0
    """How many of the last operands are intermediate tensors and not inputs."""
    details: Table | None = None
    """Any other fields of the Operator table."""
    partition: int | None = None
    """The run of NPU work that the operator belongs to. None is the CPU."""


class OperatorAttr(RecordAttr[Operator]):
    """As with a location, the position is no part of what an op computes. So `cse` overlooks it."""

    name = "tfl.operator"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OperatorAttr) and self._without_position() == other._without_position()

    def __hash__(self) -> int:
        return hash(self._without_position())

    def _without_position(self) -> Operator:
        return self.data._replace(position=None)


def operator_traits(*own: OpTrait) -> OpTraits:
    return traits_def(OperatorEffects(), FoldsConstants(), *own)


@constraint("An operator's results, and the operands that it cannot do without, are tensors.", blocking=True)
def required_tensors(op: "OperatorOp") -> str | None:
    for index, operand in enumerate(op.operands):
        is_required = index < op.OPERANDS[0] and index not in op.OPTIONAL
        if not is_tensor(operand) and (is_required or not isinstance(operand.type, NoneType)):
            return f"operand {index} is missing"
    for value in filter(is_tensor, (*op.operands, *op.results)):
        if min(shape_of(value), default=0) < 0:
            return f"{value.type} has a dynamic shape"
    return None if all(map(is_tensor, op.results)) else "a result is not a tensor"


class OperatorOp(RecordOp[Operator]):
    """A TFLite operator. A subclass `tfl.some_name` models the builtin SOME_NAME.

    Its accessors name its operands and options. `CONSTRAINTS` are its semantic rules, which always hold. `SUPPORT`
    are the rules under which its lowering is exact.
    """

    input: Operand = Operand(0)  # pyright: ignore[reportIncompatibleMethodOverride]
    """The tensor that it works on. A few operators have it after a parameter."""
    RECORD = OperatorAttr
    OPERANDS = (1, 1)
    OPTIONAL: ClassVar[tuple[int, ...]] = ()
    """Operands within the least count that may still be absent."""
    OPTIONS: ClassVar[str | None] = None
    SUPPORT: ClassVar[tuple[Constraint[Any], ...]] = ()
    traits = operator_traits()

    def __init_subclass__(cls) -> None:
        """The count of operands follows from their accessors, unless the class states it."""
        super().__init_subclass__()
        if "OPERANDS" in vars(cls) or not any(isinstance(field, Positional) for field in vars(cls).values()):
            return
        operands = cls.declared_operands()
        fewest = sum(not isinstance(operand, OptionalOperand) for operand in operands)
        most = MANY if isinstance(operands[-1], OperandList) else len(operands)
        cls.OPERANDS = (fewest, most)  # pyright: ignore[reportConstantRedefinition]

    @classmethod
    def declared_operands(cls) -> list[Positional[object]]:
        """In order. Of two accessors for one operand, that of the more derived class counts."""
        fields: list[object] = [field for base in reversed(cls.__mro__) for field in vars(base).values()]
        by_index = {
            field.index: field for field in fields if isinstance(field, Operand | OptionalOperand | OperandList)
        }
        return [by_index[index] for index in sorted(by_index)]

    @property
    def code(self) -> str:
        return self.name.removeprefix("tfl.").upper()

    @property
    def title(self) -> str:
        """The builtin's name, or a custom operator's own."""
        return self.parameters.custom_code or self.code

    @property
    def inputs(self) -> tuple[SSAValue, ...]:
        operands = tuple(self._operands)
        return operands[: len(operands) - self.parameters.intermediates]

    def optional_input(self, index: int) -> SSAValue | None:
        inputs = self.inputs
        return inputs[index] if index < len(inputs) and is_tensor(inputs[index]) else None

    def option(self, key: str) -> Any:
        """A field of the operator's options, or its default."""
        assert self.OPTIONS is not None
        options = self.parameters.options
        return (options if options and options.kind == self.OPTIONS else Table(self.OPTIONS)).get(key)

    def derive_shapes(self) -> list[Dims]:
        """The results' shapes, whatever is stored.

        Raises InconsistentError if the operands do not fit, or NotConstantError if they do not settle the shapes.
        """
        raise NoShapeRuleError("there is no rule for the shapes of its results")

    def trait(self, kind: type[TraitT]) -> TraitT | None:
        """As `get_trait`, which cannot see those that a generic op has by its code."""
        return self.get_trait(kind)

    def sizes_when_running(self, result: SSAValue) -> bool:
        """Whether only the kernel knows a result's shape, even if the tensor has no signature that says so."""
        return False

    def fold(self) -> list[Array] | None:
        """The results for constant operands, where NumPy gives them. None leaves it to the reference kernel."""
        return None

    def describe(self) -> str:
        if not isinstance(self.properties.get("parameters"), OperatorAttr) or self.parameters.position is None:
            return self.name
        return f"operator {self.parameters.position} ({self.title})"

    def unsupported(self) -> list[Violation]:
        return violations(self, self.SUPPORT)

    def verify_(self) -> None:
        enforce(self, (signature, required_tensors))
        found = violations(self, self.CONSTRAINTS)
        is_on_npu = self.parameters.partition is not None
        # A runtime works placeholder shapes out anew. The rules apply once `tfl-infer-shapes` has done so.
        if found and (is_on_npu or not any(map(open_axes, filter(is_tensor, (*self.operands, *self.results))))):
            raise ConstraintError(self, found)
        if is_on_npu:
            enforce(self, self.SUPPORT)


class FusedOp(OperatorOp):
    """An operator that ends in an activation function."""

    activation = EnumOption("fused_activation_function", "ActivationFunctionType")


class ShapeKeepingOp(OperatorOp):
    """Its result has its input's shape."""

    def derive_shapes(self) -> list[Dims]:
        return [shape_of(self.input)]


class Constant(NamedTuple):
    value: Packed
    """The elements; or the buffer's bytes, for a sparse tensor or a type that NumPy lacks."""


class ConstantAttr(RecordAttr[Constant]):
    name = "tfl.constant"


def is_sparse(value: SSAValue) -> bool:
    details = label_of(value).details
    return bool(details and details.get("sparsity"))


def _is_plain(value: SSAValue) -> bool:
    return dtype_of(value) is not None and not is_sparse(value)


@constraint("A constant's data has the size that its shape and type give.")
def buffer_size(op: "ConstantOp") -> str | None:
    if not is_tensor(op.result):
        return f"the constant is {op.result.type}, not a tensor"
    actual = len(op.parameters.value.data)
    return mismatch("a byte count of", bytes_of(op.result), actual) if _is_plain(op.result) else None


class ConstantOp(RecordOp[Constant]):
    """A tensor whose data is stored in the model."""

    name = "tfl.constant"
    RECORD = ConstantAttr
    CONSTRAINTS = (buffer_size,)
    traits = traits_def(Pure())

    @classmethod
    def of(cls, array: Array, element: Attribute | None = None) -> Self:
        element = element or scalar_type(array.dtype)
        data = Packed.of(np.asarray(array).astype(storage_dtype(element)))
        return cls.build(Constant(data), (), [tensor_type(array.shape, element)])


def constant_value(value: SSAValue | None) -> Array | None:
    """The elements of a dense constant."""
    if value is None or not isinstance(value.owner, ConstantOp) or not _is_plain(value):
        return None
    return np.frombuffer(value.owner.parameters.value.data, dtype_of(value)).reshape(shape_of(value))


def why_not_constant(value: SSAValue | None) -> str:
    """What to say, after its subject, of an operand that has no `constant_value`."""
    if value is None or not is_tensor(value):
        return "is missing"
    if not isinstance(value.owner, ConstantOp):
        return "is not a constant, as its values are known only when the model runs"
    if is_sparse(value):
        return "is a sparse constant, not a dense one"
    return f"is a constant of {type_name(value)}, whose values cannot be read here"


def integers_in(operand: SSAValue | None, what: str, count: int | None = None) -> list[int]:
    """The values of a parameter operand, which messages call `what`. Raises as `derive_shapes` does."""
    array = constant_value(operand)
    if array is None:
        raise NotConstantError(f"the {what} operand {why_not_constant(operand)}")
    require(None if array.dtype.kind in "iu" else f"the {what} operand holds {array.dtype}, not integers")
    require(None if count is None else mismatch(f"the {what} operand to have a size of", count, array.size))
    return array.ravel().tolist()


def is_plain_integer(value: SSAValue) -> bool:
    dtype = dtype_of(value)
    return dtype is not None and dtype.kind in "iu" and optional_quantisation_of(value) is None


def type_name(value: SSAValue) -> str:
    element_type = element_type_of(value)
    return str(getattr(element_type, "storage", element_type))


def required_constant(value: SSAValue) -> Array:
    array = constant_value(value)
    assert array is not None, "a support constraint should have required a constant"
    return array


class VariableOp(RecordOp[tuple[()]]):
    """State that its users update in place, and that lasts from one inference to the next."""

    name = "tfl.variable"
    traits = traits_def(HoldsState())


class PlaceholderOp(RecordOp[tuple[()]]):
    """A tensor without data: an intermediate that only carries quantisation, an empty one, or state in the arena."""

    name = "tfl.placeholder"
    traits = traits_def(Pure())


class NoValueOp(RecordOp[tuple[()]]):
    """An optional operand that is left out."""

    name = "tfl.no_value"
    traits = traits_def(Pure())
