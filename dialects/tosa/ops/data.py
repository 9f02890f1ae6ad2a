"""Constants and variables."""

from collections.abc import Iterator
from typing import Self

from xdsl.ir import Operation, SSAValue
from xdsl.irdl import traits_def
from xdsl.parser import Parser
from xdsl.traits import ConstantLike, MemoryReadEffect, MemoryWriteEffect, Pure

from ....hardware.arithmetic import Array
from ...constraints import mismatch
from ...tensors import Dims
from ..accessors import Field, Operand, Undecidable
from ..attributes import ELEMENTS, EXTENTS, STRING, TYPE
from ..base import computing_traits
from ..definition import DialectOp, ShapeKeepingOp
from ..rules.arguments import below, differs, rule, shape
from ..rules.support import tensor_types
from ..syntax import parse_variable, parse_variable_access
from ..traits import FoldsToOperand, FoldsToValues, KeepsEveryValue
from ..type_tables import FLOAT_TYPES, FP8_TYPES, INTEGER_TYPES, Rows
from ..types import is_dense, type_name

_EVERY_TYPE = (Rows(("i1", *INTEGER_TYPES, *FLOAT_TYPES, *FP8_TYPES), shared=True), Rows(("i4", "i48")))
_VARIABLE_TYPES = ("i8", "f16", "f32")


def _dense_type(op: Operation, key: str) -> str:
    dense = op.properties.get(key)
    if not is_dense(dense):
        raise Undecidable
    return type_name(dense.type)


@rule("The values have the result's type and shape.")
def const_values_mismatch(op: "ConstantOp") -> str | None:
    type = type_name(op.result)
    dims = shape(op.result)
    actual = op.values.shape
    if type == "shape" and dims == (0,) and actual == (1,):
        actual = dims  # MLIR also writes the empty shape with one unused value.
    expected = "index" if type == "shape" else type
    return mismatch("values of type", expected, _dense_type(op, "values")) or differs("values of shape", dims, actual)


class ConstantOp(DialectOp):
    values = Field(ELEMENTS)
    CONSTRAINTS = (const_values_mismatch,)
    traits = traits_def(Pure(), ConstantLike(), FoldsToValues())


class ConstOp(ConstantOp):
    """A tensor that is known at compile time."""

    name = "tosa.const"
    TYPES = _EVERY_TYPE
    SUPPORT = (tensor_types("i1", "i4", "i8", "i16", "i32", "i48"),)

    def derive_shape(self) -> Dims:
        return self.values.shape


class ConstShapeOp(ConstantOp):
    """A list of extents or positions that is known at compile time."""

    name = "tosa.const_shape"
    TYPES = (Rows(["shape"], shared=True),)


class IdentityOp(ShapeKeepingOp):
    """The input as it is."""

    name = "tosa.identity"
    input = Operand("input1")
    TYPES = _EVERY_TYPE
    SUPPORT = (tensor_types("i1", "i8", "i16", "i32", "i48"),)
    traits = computing_traits(KeepsEveryValue(), FoldsToOperand())

    def unchanged_operand(self) -> SSAValue:
        return self.input


def _declarations(op: Operation, name: str) -> Iterator["VariableOp"]:
    scope: Operation | None = op
    while scope is not None and scope.parent is not None:
        for each in scope.parent.ops:
            if isinstance(each, VariableOp) and VariableOp.sym_name.find(each) == name:
                yield each
        scope = scope.parent_op()


@rule("A variable is declared once.")
def variable_declared_twice(op: "VariableOp") -> str | None:
    count = len(list(_declarations(op, op.sym_name)))
    return f"expected one declaration of {op.sym_name!r}, got {count}" if count > 1 else None


@rule("A variable has at least one element along each axis.", "DimensionSmallerOne")
def variable_extents(op: "VariableOp") -> str | None:
    return below("each extent of var_shape to be", op.var_shape, 1)


@rule("An initial value has its variable's type and shape.")
def variable_initial_value_mismatch(op: "VariableOp") -> str | None:
    if op.initial_value is None:
        return None
    if fault := mismatch("an initial value of type", op.element_type, _dense_type(op, "initial_value")):
        return fault
    return differs("an initial value of shape", op.var_shape, op.initial_value.shape)


class VariableOp(DialectOp):
    """Declares a tensor that lasts from one inference to the next."""

    name = "tosa.variable"
    sym_name = Field(STRING)
    var_shape = Field(EXTENTS)
    element_type = Field(TYPE, key="type")
    _initial_value = Field(ELEMENTS, key="initial_value", optional=True)
    RESULTS = ()
    TYPES = (Rows(zip(_VARIABLE_TYPES, _VARIABLE_TYPES, strict=True), "type", needs="variable"),)
    CONSTRAINTS = (variable_declared_twice, variable_extents, variable_initial_value_mismatch)
    traits = traits_def()

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return parse_variable(cls, parser)

    @property
    def initial_value(self) -> Array | None:
        return VariableOp._initial_value.find(self)


@rule("A variable that is read or written is declared.")
def variable_not_declared(op: "VariableAccessOp") -> str | None:
    is_declared = any(_declarations(op, op.variable))
    return None if is_declared else f"expected a tosa.variable named {op.variable!r}, got none"


@rule("A variable is read and written with its declared type.")
def variable_type_mismatch(op: "VariableAccessOp") -> str | None:
    return mismatch("type", op.declaration.element_type, type_name(op.accessed))


@rule("A variable is read and written with its declared shape.")
def variable_shape_mismatch(op: "VariableAccessOp") -> str | None:
    return differs("shape", op.declaration.var_shape, shape(op.accessed))


class VariableAccessOp(DialectOp):
    variable = Field(STRING, key="name")
    TYPES = (Rows(_VARIABLE_TYPES, needs="variable"),)
    CONSTRAINTS = (variable_not_declared, variable_type_mismatch, variable_shape_mismatch)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return parse_variable_access(cls, parser)

    @property
    def declaration(self) -> VariableOp:
        for declaration in _declarations(self, self.variable):
            return declaration
        raise Undecidable(f"the variable {self.variable!r} is not declared")

    @property
    def accessed(self) -> SSAValue:
        """The value that is read or written."""
        return self.result if self.RESULTS else self.input


class VariableWriteOp(VariableAccessOp):
    """Gives a variable a new value."""

    name = "tosa.variable_write"
    input = Operand("input1")
    RESULTS = ()
    traits = traits_def(MemoryWriteEffect())


class VariableReadOp(VariableAccessOp):
    """The value that a variable was last given."""

    name = "tosa.variable_read"
    RESULTS = ("output1",)
    traits = traits_def(MemoryReadEffect())

    def derive_shape(self) -> Dims:
        return self.declaration.var_shape
