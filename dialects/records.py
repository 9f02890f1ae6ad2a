"""Named tuples as attributes, and ops whose parameters are one such record.

A record prints as `<field = value, ...>` without the fields that have their default. Its annotations drive
the parser.
"""

import math
import types
import typing
from abc import ABCMeta
from collections.abc import Callable
from enum import Enum
from functools import cache, cached_property
from operator import attrgetter
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

from xdsl.dialects.builtin import DenseIntOrFPElementsAttr
from xdsl.ir import Attribute, Data, Operation, OpOperands, SSAValue
from xdsl.irdl import traits_def
from xdsl.parser import AttrParser, Parser
from xdsl.printer import Printer

from ..hardware.packed import Packed
from .constraints import Constraint, constraint, enforce, outside
from .tensors import dense_of, packed_of

RecordT = TypeVar("RecordT", bound=tuple[Any, ...])


def format_float(value: object) -> str:
    """A float in a form that MLIR's lexer takes. Python's and NumPy's shortest forms keep every bit."""
    text = str(value)
    if not math.isfinite(float(text)):
        return f'"{text}"'
    return text if "." in text else text.replace("e", ".0e")


def parse_float(parser: AttrParser) -> float:
    text = parser.parse_optional_str_literal()
    if text is None:
        return float(parser.parse_number())
    if text not in ("nan", "inf", "-inf"):
        parser.raise_error("expected a float")
    return float(text)


def parse_bytes(parser: AttrParser) -> bytes:
    try:
        return bytes.fromhex(parser.parse_str_literal().removeprefix("0x"))
    except ValueError:
        parser.raise_error("expected a string of hexadecimal bytes")


class ElidingPrinter(Printer):
    """A printer that leaves out the constants with more elements than `most_elements`."""

    most_elements: int | None = None

    def elides(self, count: int) -> bool:
        return self.most_elements is not None and count > self.most_elements


def print_bytes(printer: Printer, data: bytes) -> None:
    is_elided = isinstance(printer, ElidingPrinter) and printer.elides(len(data))
    printer.print_string('"__elided__"' if is_elided else f'"0x{data.hex().upper()}"')


def print_value(printer: Printer, value: Any) -> None:
    if type(value) is int:
        printer.print_string(str(value))
    elif hasattr(value, "print_literal"):
        value.print_literal(printer)
    elif isinstance(value, Packed):
        printer.print_attribute(dense_of(value))
    elif hasattr(value, "_fields"):
        defaults = value._field_defaults
        fields = [(key, item) for key, item in value._asdict().items() if defaults.get(key, ...) != item]
        with printer.in_angle_brackets():
            printer.print_list(fields, lambda field: print_field(printer, *field))
    elif isinstance(value, tuple):
        with printer.in_square_brackets():
            printer.print_list(cast("tuple[Any, ...]", value), lambda item: print_value(printer, item))
    elif isinstance(value, bytes):
        print_bytes(printer, value)
    elif isinstance(value, float):
        printer.print_string(format_float(value))
    elif isinstance(value, str) and not isinstance(value, Enum):
        printer.print_string_literal(value)
    else:
        printer.print_string(str(value).lower())


def print_field(printer: Printer, key: str, value: Any) -> None:
    printer.print_string(f"{key} = ")
    print_value(printer, value)


def _parse_tuple(parser: AttrParser, item_types: tuple[Any, ...]) -> tuple[Any, ...]:
    is_variadic = item_types[-1] is ...
    items: list[Any] = []

    def parse_item() -> None:
        items.append(parse_value(parser, item_types[0 if is_variadic else min(len(items), len(item_types) - 1)]))

    parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parse_item)
    if not is_variadic and len(items) != len(item_types):
        parser.raise_error(f"expected a list of {len(item_types)} values, got {len(items)}")
    return tuple(items)


@cache
def _field_types(record_type: type) -> dict[str, Any]:
    return typing.get_type_hints(record_type)


def _parse_record(parser: AttrParser, record_type: Any) -> Any:
    field_types = _field_types(record_type)
    values: dict[str, Any] = {}

    def parse_field() -> None:
        key = parser.parse_identifier()
        if key not in field_types:
            parser.raise_error(f"unknown field '{key}'; expected one of {', '.join(field_types)}")
        parser.parse_punctuation("=")
        values[key] = parse_value(parser, field_types[key])

    parser.parse_optional_comma_separated_list(parser.Delimiter.ANGLE, parse_field)
    if missing := [key for key in field_types if key not in values and key not in record_type._field_defaults]:
        parser.raise_error(f"missing field '{missing[0]}'")
    return record_type(**values)


def _parse_packed(parser: AttrParser) -> Packed:
    dense = parser.parse_attribute()
    is_dense = isinstance(dense, DenseIntOrFPElementsAttr)
    packed = packed_of(cast("DenseIntOrFPElementsAttr[Any]", dense)) if is_dense else None
    return packed or parser.raise_error("expected a dense array of integers or floats")


@cache
def _parts_of(annotation: Any) -> tuple[Any, tuple[Any, ...]]:
    return typing.get_origin(annotation), typing.get_args(annotation)


def parse_value(parser: AttrParser, annotation: Any) -> Any:
    if annotation is int:
        return parser.parse_integer(allow_boolean=False)
    origin, arguments = _parts_of(annotation)
    if origin in (types.UnionType, typing.Union):
        return None if parser.parse_optional_keyword("none") else parse_value(parser, arguments[0])
    if origin is tuple:
        return _parse_tuple(parser, arguments)
    if hasattr(annotation, "parse_literal"):
        return annotation.parse_literal(parser)
    if annotation is Packed:
        return _parse_packed(parser)
    if hasattr(annotation, "_fields"):
        return _parse_record(parser, annotation)
    if issubclass(annotation, Enum):
        return parser.parse_str_enum(cast(Any, annotation))
    if annotation is bool:
        return parser.parse_boolean()
    if annotation is str:
        return parser.parse_str_literal()
    return parse_float(parser) if annotation is float else parse_bytes(parser)


class RecordAttr(Data[RecordT]):
    """A subclass names the attribute and gives the record's type as its type argument."""

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> RecordT:
        return parse_value(parser, typing.get_args(cast(Any, cls).__orig_bases__[0])[0])

    def print_parameter(self, printer: Printer) -> None:
        print_value(printer, self.data)


@constraint("An op has the operands, results, regions and parameters of its kind.", blocking=True)
def signature(op: "RecordOp[Any]") -> str | None:
    if op.RECORD is not None and not isinstance(op.properties.get("parameters"), op.RECORD):
        return f"expected parameters of the kind #{op.RECORD.name}"
    return (
        outside("an operand count", len(op.operands), *op.OPERANDS)
        or outside("a result count", len(op.results), *op.RESULTS)
        or outside("a region count", len(op.regions), op.REGIONS, op.REGIONS)
    )


MANY = 1 << 20
value_at: Callable[[tuple[SSAValue, ...], int], SSAValue] = vars(tuple)["__getitem__"]
"""Indexes an op's operands or results without xDSL's wrappers, which are slow."""


class _WithoutVirtualSubclasses(ABCMeta):
    """Passes ask for an op's class all the time, and `ABCMeta` takes several times as long to answer."""

    __instancecheck__ = type.__instancecheck__
    __subclasscheck__ = type.__subclasscheck__


class RecordOp(Operation, Generic[RecordT], metaclass=_WithoutVirtualSubclasses):
    """An op that prints as `name(operands) <record> {attributes} : (types) -> types`."""

    RECORD: ClassVar[type[RecordAttr[Any]] | None] = None
    OPERANDS: ClassVar[tuple[int, int]] = (0, 0)
    RESULTS: ClassVar[tuple[int, int]] = (1, 1)
    REGIONS: ClassVar[int] = 0
    CONSTRAINTS: ClassVar[tuple[Constraint[Any], ...]] = ()
    traits = traits_def()

    if not typing.TYPE_CHECKING:
        # These mean what xDSL's do, with no call of a Python function. Passes use them more than anything else.
        __hash__ = object.__hash__
        _operand_view = cached_property(OpOperands)
        operands = property(attrgetter("_operand_view"), Operation.operands.fset)

    @classmethod
    def build(
        cls,
        record: RecordT | None = None,
        operands: typing.Sequence[SSAValue] = (),
        result_types: typing.Sequence[Attribute] = (),
    ) -> Self:
        properties = {} if cls.RECORD is None else {"parameters": cls.RECORD(record)}
        return cls.create(operands=operands, result_types=result_types, properties=properties)

    @property
    def parameters(self) -> RecordT:
        attribute: Any = self.properties["parameters"]
        return attribute.data

    @parameters.setter
    def parameters(self, record: RecordT) -> None:
        assert self.RECORD is not None
        self.properties["parameters"] = self.RECORD(record)

    @property
    def input(self) -> SSAValue:
        return value_at(self._operands, 0)

    @property
    def result(self) -> SSAValue:
        return value_at(self.results, 0)

    def verify_(self) -> None:
        enforce(self, (signature, *self.CONSTRAINTS))

    @property
    def prints_record(self) -> bool:
        return self.RECORD is not None

    def print(self, printer: Printer) -> None:
        if self.operands:
            printer.print_operands(self.operands)
        if self.prints_record:
            printer.print_string(" ")
            print_value(printer, self.parameters)
        for region in self.regions:
            printer.print_string(" ")
            printer.print_region(region)
        printer.print_op_attributes(self.attributes)
        if self.operands:
            printer.print_string(" : ")
            printer.print_function_type(self.operand_types, self.result_types)
        elif self.results:
            printer.print_string(" : ")
            printer.print_list(self.result_types, printer.print_attribute)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        start = parser.pos
        names = parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, parser.parse_unresolved_operand)
        properties = {} if cls.RECORD is None else {"parameters": cls.RECORD(cls.RECORD.parse_parameter(parser))}
        regions = [parser.parse_region() for _ in range(cls.REGIONS)]
        attributes = parser.parse_optional_attr_dict()
        operands: typing.Sequence[SSAValue] = ()
        result_types: typing.Sequence[Attribute] = ()
        if names:
            parser.parse_punctuation(":")
            type = parser.parse_function_type()
            operands, result_types = (parser.resolve_operands(names, type.inputs.data, start), type.outputs.data)
        elif parser.parse_optional_punctuation(":"):
            result_types = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
        return cls.create(
            operands=operands, result_types=result_types, properties=properties, attributes=attributes, regions=regions
        )
