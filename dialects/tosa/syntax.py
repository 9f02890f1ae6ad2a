"""The custom syntaxes: LLVM 23 writes `{axis = 1 : i32}` where LLVM 24 writes `axis(1)`.

Each refuses the other's, so we print the generic form, which both read.
"""

from collections.abc import Sequence
from typing import TypeVar, cast

from xdsl.dialects.builtin import TensorType, UnitAttr
from xdsl.ir import Attribute, Region, SSAValue
from xdsl.parser import Parser, UnresolvedOperand

from .attributes import BOOL, EXTENTS, INT, INTS, INTS32, VERSION, Kind, ValueT
from .base import TosaOp
from .types import dims_of

OpT = TypeVar("OpT", bound=TosaOp)
Attributes = dict[str, Attribute]


def _parse_dictionary(op: type[TosaOp], parser: Parser) -> Attributes:
    """An attribute dictionary in which the case of an enum may stand bare."""
    entries: Attributes = {}

    def parse_entry() -> None:
        key = parser.parse_identifier_or_str_literal()
        if key in entries:
            parser.raise_error(f"the attribute '{key}' is given twice")
        if not parser.parse_optional_punctuation("="):
            entries[key] = UnitAttr()
        elif key in op.ATTRIBUTES and (enum := op.ATTRIBUTES[key].kind.enum):
            entries[key] = parser.parse_optional_attribute() or enum(enum.parse_case(parser))
        else:
            entries[key] = parser.parse_attribute()

    parser.parse_optional_comma_separated_list(parser.Delimiter.BRACES, parse_entry)
    return entries


def _parse_clause(parser: Parser, kind: Kind[ValueT]) -> Attribute:
    if kind.enum:
        return kind.enum(kind.enum.parse_parameter(parser))
    with parser.in_parens():
        for integers in (INTS, INTS32):
            if kind is integers:
                entries = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parser.parse_integer)
                return integers.encode(tuple(entries))
        return INT.encode(parser.parse_integer()) if kind is INT else parser.parse_attribute()


def _parse_operands(parser: Parser) -> list[UnresolvedOperand]:
    names = parser.parse_optional_undelimited_comma_separated_list(
        parser.parse_optional_unresolved_operand, parser.parse_unresolved_operand
    )
    return names or []


def _parse_types(parser: Parser) -> list[Attribute]:
    types = parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, parser.parse_type)
    return list(parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type) if types is None else types)


def _parse_bindings(parser: Parser) -> tuple[list[Parser.UnresolvedArgument], list[UnresolvedOperand]]:
    """`(%argument = %operand, ...)`"""

    def parse_binding() -> tuple[Parser.UnresolvedArgument, UnresolvedOperand]:
        argument = parser.parse_argument(expect_type=False)
        parser.parse_punctuation("=")
        return argument, parser.parse_unresolved_operand()

    pairs = parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, parse_binding) or []
    return [argument for argument, _ in pairs], [operand for _, operand in pairs]


def parse_plain(op: type[OpT], parser: Parser) -> OpT:
    start = parser.pos
    names = _parse_operands(parser)
    properties: Attributes = {}
    while (key := parser.parse_optional_identifier()) is not None:
        if (op.name, key) == ("tosa.cast", "input_unsigned"):
            properties[key] = _parse_clause(parser, BOOL)
        elif key in op.ATTRIBUTES and key not in properties:
            properties[key] = _parse_clause(parser, op.ATTRIBUTES[key].kind)
        else:
            parser.raise_error(f"unexpected attribute '{key}' for {op.name} of TOSA {VERSION}")
    attributes = _parse_dictionary(op, parser)
    parser.parse_punctuation(":")
    type = parser.parse_function_type()
    operands = parser.resolve_operands(names, type.inputs.data, start)
    return op.create(operands=operands, result_types=type.outputs.data, properties=properties, attributes=attributes)


def parse_yield(op: type[OpT], parser: Parser) -> OpT:
    start = parser.pos
    names = _parse_operands(parser)
    attributes = parser.parse_optional_attr_dict()
    operands: Sequence[SSAValue] = ()
    if names:
        parser.parse_punctuation(":")
        operands = parser.resolve_operands(names, _parse_types(parser), start)
    return op.create(operands=operands, attributes=attributes)


def parse_if(op: type[OpT], parser: Parser) -> OpT:
    start = parser.pos
    condition = parser.parse_unresolved_operand()
    _, names = _parse_bindings(parser)
    parser.parse_punctuation(":")
    types: list[Attribute] = [parser.parse_type()]
    types += parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, parser.parse_type) or []
    result_types = _parse_types(parser) if parser.parse_optional_punctuation("->") else []
    operands = parser.resolve_operands([condition, *names], types, start)
    regions = [parser.parse_region(), parser.parse_region() if parser.parse_optional_keyword("else") else Region()]
    attributes = parser.parse_optional_attr_dict()
    return op.create(operands=operands, result_types=result_types, regions=regions, attributes=attributes)


def parse_while(op: type[OpT], parser: Parser) -> OpT:
    start = parser.pos
    arguments, names = _parse_bindings(parser)
    parser.parse_punctuation(":")
    type = parser.parse_function_type()
    operands = parser.resolve_operands(names, type.inputs.data, start)
    condition = parser.parse_region([name.resolve(item) for name, item in zip(arguments, type.inputs, strict=True)])
    parser.parse_keyword("do")
    regions = [condition, parser.parse_region()]
    attributes = parser.parse_optional_attr_dict() if parser.parse_optional_keyword("attributes") else {}
    return op.create(operands=operands, result_types=type.outputs.data, regions=regions, attributes=attributes)


def parse_variable(op: type[OpT], parser: Parser) -> OpT:
    properties: Attributes = {"sym_name": parser.parse_symbol_name()}
    attributes = parser.parse_optional_attr_dict()
    if parser.parse_optional_punctuation("="):
        properties["initial_value"] = parser.parse_attribute()
        type = getattr(properties["initial_value"], "type", None)
    else:
        parser.parse_punctuation(":")
        type = parser.parse_type()
    if not isinstance(type, TensorType):
        parser.raise_error("expected a ranked tensor type for the variable")
    tensor = cast("TensorType[Attribute]", type)
    properties |= {"type": tensor.element_type, "var_shape": EXTENTS.encode(dims_of(tensor))}
    return op.create(properties=properties, attributes=attributes)


def parse_variable_access(op: type[OpT], parser: Parser) -> OpT:
    start = parser.pos
    properties: Attributes = {"name": parser.parse_symbol_name()}
    attributes = parser.parse_optional_attr_dict()
    names = _parse_operands(parser) if parser.parse_optional_punctuation(",") else []
    parser.parse_punctuation(":")
    types = [parser.parse_type()]
    operands = parser.resolve_operands(names, types if op.OPERANDS else [], start)
    results = types if op.RESULTS else []
    return op.create(operands=operands, result_types=results, properties=properties, attributes=attributes)
