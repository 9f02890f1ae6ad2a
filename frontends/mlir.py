"""MLIR text to a module."""

import re
import shlex
import struct
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress

from xdsl.context import Context
from xdsl.dialects.builtin import (
    FileLineColLoc,
    FixedBitwidthType,
    FusedLoc,
    IntAttr,
    LocationAttr,
    ModuleOp,
    NoneAttr,
    StringAttr,
    UnknownLoc,
)
from xdsl.ir import Attribute, AttributeInvT, Operation, Region, SSAValue, TypeAttribute
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.traits import IsolatedFromAbove
from xdsl.utils.exceptions import DiagnosticException, ParseError

from ..dialects.constraints import place_of
from ..hardware.errors import NpuError
from ..hardware.version import IR_FORMAT, VERSION
from .foreign import MLIR_BYTECODE
from .mlir_tokens import QuickLexer
from .tosa_text_dense import DenseParser

MAX_CONTROL_FLOW_NESTING = 32
MAX_REGION_NESTING = MAX_CONTROL_FLOW_NESTING + 2
"""The module and the function are regions too."""
MAX_SCALAR_BITS = 64
_BAD_VALUES = (DiagnosticException, ValueError, OverflowError, MemoryError, struct.error)
_LOCATION_ALIAS = re.compile(r"^[ \t]*(#[\w$.-]+)\s*=\s*loc\(", re.MULTILINE)
_ASSIGNED_LOCATION = re.compile(r"=\s*loc\(")
"""Much quicker to search for than a whole alias."""
_TENSOR_TYPE = re.compile(r"tensor<[\dx]*(?:\w+|!quant\.uniform<[^<>\"/!#]*>)>")
_VERSION_MARK = re.compile(r"\n// Printed by xdsl-npu (?P<release>[\w.+]{1,40}), in IR format (?P<format>\d{1,9})\.")
_TOSA_VERSION = re.compile(r'(?:#tosa\.target_env<\s*specification_version|tosa\.fbs_version)\s*=\s*"([^"\n]*)"')


class TextError(NpuError):
    """A fault at one position of the text."""

    def __init__(self, reason: str, position: int, line: int) -> None:
        super().__init__(f"line {line}: {reason}")
        self.reason = reason
        self.position = position


class ModelParser(DenseParser):
    """xDSL's parser, which also takes what MLIR's tools write and remembers each op's line."""

    def __init__(self, context: Context, text: str, name: str, first_line: int) -> None:
        super().__init__(context, text, name)
        lexer = QuickLexer(self.lexer.input)
        lexer.pos = self.lexer.pos
        self._parser_state.lexer = lexer
        self._tensor_types: dict[str, TypeAttribute | None] = {}
        self._file_name = StringAttr(name)
        self._first_line = first_line
        self._line_ends = [match.start() for match in re.finditer("\n", text)]
        aliases = _LOCATION_ALIAS.finditer(text) if _ASSIGNED_LOCATION.search(text) else ()
        self._alias_starts = {match[1]: match.end() for match in aliases}
        self._locations: dict[str, LocationAttr] = {}
        self._nesting = 0
        self._first_uses: dict[str, int] = {}
        self.has_tosa = False
        self.positions: dict[Operation, int] = {}
        """Where each op starts. Inner ops come first, as they do for the verifier."""

    def line_at(self, position: int) -> int:
        return bisect_left(self._line_ends, position) + self._first_line

    def parse_optional_str_literal(self) -> str | None:
        text = super().parse_optional_str_literal()
        if text is None and (escaped := self.parse_optional_bytes_literal()) is not None:
            return escaped.decode(errors="replace")
        return text

    def parse_optional_type(self) -> TypeAttribute | None:
        """Each use of a value spells its type again, so a spelling is parsed only once."""
        match = _TENSOR_TYPE.match(self.lexer.input.content, self.pos)
        if match is None:
            return super().parse_optional_type()
        if match[0] in self._tensor_types:
            self._resume_from(match.end())
        else:
            self._tensor_types[match[0]] = super().parse_optional_type()
        return self._tensor_types[match[0]]

    def _parse_optional_integer_or_float_type(self) -> TypeAttribute | None:
        span = self._current_token.span
        type = super()._parse_optional_integer_or_float_type()
        if isinstance(type, FixedBitwidthType) and not 1 <= type.bitwidth <= MAX_SCALAR_BITS:
            self.raise_error(f"the type {type} is not supported: a number has 1 to {MAX_SCALAR_BITS} bits", span)
        return type

    def _parse_location_alias(self, alias: str) -> LocationAttr:
        """MLIR defines most of these at the end of the file, after their uses."""
        self._consume_token()
        if alias not in self._locations:
            position = self.pos
            self._resume_from(self._alias_starts[alias])
            self._locations[alias] = self._parse_location()
            self._resume_from(position)
        return self._locations[alias]

    def _parse_location(self) -> LocationAttr:
        if self._current_token.text in self._alias_starts:
            return self._parse_location_alias(self._current_token.text)
        if self.parse_optional_keyword("fused"):
            if self.parse_optional_punctuation("<"):
                self.parse_attribute()
                self.parse_punctuation(">")
            parts = self.parse_comma_separated_list(self.Delimiter.SQUARE, self._parse_location)
            return FusedLoc(tuple(parts), NoneAttr())
        location = super()._parse_location()
        if isinstance(location, FileLineColLoc) and self.parse_optional_keyword("to"):
            self.parse_optional_integer()
            self.parse_punctuation(":")
            self.parse_integer()
        return location

    def _parse_attribute_entry(self) -> tuple[str, Attribute]:
        """A producer's own entries, such as `tf.versions`, may hold attributes of dialects that we lack."""
        allowed = self.ctx.allow_unregistered
        dialect, dot, _ = self._current_token.text.strip('"').partition(".")
        self.ctx.allow_unregistered = allowed or (bool(dot) and dialect not in ("npu", "ethosu", "ethosu85"))
        try:
            return super()._parse_attribute_entry()
        finally:
            self.ctx.allow_unregistered = allowed

    def parse_optional_region(self, arguments: Sequence[Parser.Argument] | None = None) -> Region | None:
        self._nesting += 1
        if self._nesting > MAX_REGION_NESTING:
            self.raise_error(f"the text nests too deeply: the limit is {MAX_REGION_NESTING} regions")
        region = super().parse_optional_region(arguments)
        self._nesting -= 1
        return region

    def resolve_operand(self, operand: UnresolvedOperand, type: AttributeInvT) -> SSAValue[AttributeInvT]:
        if operand.operand_name not in self.forward_ssa_references:
            self._first_uses[operand.operand_name] = operand.span.start
        return super().resolve_operand(operand, type)

    def _refuse_undefined_values(self, start: int) -> None:
        """Of those that are first used after `start`. xDSL would wait for the end of the file, and point there."""
        names = [name for name in self.forward_ssa_references if self._first_uses.get(name, -1) >= start]
        if names:
            listed = ", ".join(f"%{name}" for name in names)
            self.raise_error(f"values used but not defined: [{listed}]", self._first_uses[names[0]])

    def parse_module(self, allow_implicit_module: bool = True) -> ModuleOp:
        try:
            return super().parse_module(allow_implicit_module)
        except ParseError as error:
            if error.msg.startswith("values used but not defined"):
                self._refuse_undefined_values(0)
            raise

    def parse_operation(self) -> Operation:
        start = self.pos
        line = self.line_at(start)
        op = super().parse_operation()
        self.positions[op] = start
        if op.regions and not op.operands and op.has_trait(IsolatedFromAbove, value_if_unregistered=False):
            self._refuse_undefined_values(start)
        if isinstance(op.location, UnknownLoc):
            op.location = FileLineColLoc(self._file_name, IntAttr(line), IntAttr(1))
        self.has_tosa |= op.name.startswith("tosa.")
        return op


def _check_control_flow(module: ModuleOp) -> None:
    """Text that leaves its module out has a region to spare, so the parser's count is not enough."""
    depths: dict[Operation | None, int] = {}
    for op in (op for op in module.walk() if op.regions and op.dialect_name() == "tosa"):
        depths[op] = depths.get(op.parent_op(), 0) + 1
        if depths[op] > MAX_CONTROL_FLOW_NESTING:
            raise NpuError(f"{place_of(op)}: control flow nests more than {MAX_CONTROL_FLOW_NESTING} deep")


def refuse_bytecode(data: bytes, name: str = "") -> None:
    if data.startswith(MLIR_BYTECODE):
        raise NpuError(
            "this is MLIR bytecode; turn it into text with: "
            f"tosa-opt {shlex.quote(name or 'model.mlirbc')} --mlir-print-op-generic -o text.mlir"
        )


def _check_format(text: str) -> None:
    """Before parsing, which would stop at a later release's op or field, or worse, take one in another sense."""
    for match in _VERSION_MARK.finditer(text):
        if int(match["format"]) > IR_FORMAT:
            raise NpuError(
                f"xdsl-npu {match['release']} printed this in IR format {match['format']}, "
                f"and this release, {VERSION}, reads formats up to {IR_FORMAT}; upgrade to read it"
            )


def _check_tosa_version(text: str) -> None:
    """Before parsing, which would stop at another version's operators without saying why."""
    for match in _TOSA_VERSION.finditer(text) if "tosa." in text else ():
        in_comment = text[text.rfind("\n", 0, match.start()) + 1 : match.start()].lstrip().startswith("//")
        if not in_comment and match[1].split(".")[:2] != ["1", "0"]:
            raise NpuError(f"the graph is for TOSA {match[1]}, but only TOSA 1.0 is supported")


def _read_module(parser: ModelParser, text: str) -> ModuleOp:
    module = parser.parse_module()
    if parser.has_tosa:
        from .tosa_text import settle_tosa

        _check_control_flow(module)
        settle_tosa(module)
    if "partition" in text:
        from .migration import migrate

        migrate(module)
    return module


def _error_at(position: int, reason: str, text: str, first_line: int) -> TextError:
    position = min(position, len(text))
    return TextError(reason, position, first_line + text.count("\n", 0, position))


def parse_mlir(text: str, context: Context, name: str = "<text>", first_line: int = 1) -> ModuleOp:
    if not text.strip():
        raise NpuError("the file is empty")
    _check_format(text)
    _check_tosa_version(text)
    parser = None
    try:
        parser = ModelParser(context, text, name, first_line)
        return _read_module(parser, text)
    except ParseError as error:
        raise _error_at(error.span.start, error.msg, text, first_line) from error
    except RecursionError:
        raise NpuError("the text nests too deeply") from None
    except _BAD_VALUES as error:
        raise _error_at(parser.pos if parser else 0, str(error), text, first_line) from error


def op_positions(text: str, context: Context, name: str, first_line: int) -> dict[Operation, int]:
    """The ops of a text, as far as it can be read, each with the position at which it starts."""
    positions: dict[Operation, int] = {}
    with suppress(NpuError, ParseError, RecursionError, *_BAD_VALUES):
        parser = ModelParser(context, text, name, first_line)
        positions = parser.positions
        _read_module(parser, text)
    return positions
