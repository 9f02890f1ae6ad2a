"""The attributes of TOSA's operators, to and from plain Python values."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, Literal, NamedTuple, TypeVar, cast, get_args

import numpy as np
from xdsl.dialects.builtin import (
    AnyFloat,
    DenseArrayBase,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    i32,
    i64,
)
from xdsl.ir import Attribute, Data, TypeAttribute
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ...hardware.arithmetic import Array
from ..tensors import Dims
from .types import array_of, dense_of, element_type, has_numpy_dtype, is_dense, type_name

NanMode = Literal["PROPAGATE", "IGNORE"]
ResizeMode = Literal["NEAREST_NEIGHBOR", "BILINEAR"]
RoundingMode = Literal["SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND"]
ValueT = TypeVar("ValueT")
CaseT = TypeVar("CaseT", bound=str)

VERSION = "1.0"


class EnumAttr(Data[str]):
    CASES: ClassVar[tuple[str, ...]]

    @classmethod
    def parse_case(cls, parser: AttrParser) -> str:
        return parser.parse_optional_keyword_in(cls.CASES) or parser.raise_error(f"expected {' or '.join(cls.CASES)}")

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        with parser.in_angle_brackets():
            return cls.parse_case(parser)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data}>")


class NanModeAttr(EnumAttr):
    name = "tosa.nan_mode"
    CASES = get_args(NanMode)


class ResizeModeAttr(EnumAttr):
    name = "tosa.resize_mode"
    CASES = get_args(ResizeMode)


class RoundingModeAttr(EnumAttr):
    name = "tosa.rounding_mode"
    CASES = get_args(RoundingMode)


class TargetEnv(NamedTuple):
    version: str
    level: str
    profiles: tuple[str, ...]
    extensions: tuple[str, ...]


class TargetEnvAttr(Data[TargetEnv]):
    """What `--tosa-attach-target` puts on a module."""

    name = "tosa.target_env"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> TargetEnv:
        fields: dict[str, tuple[str, ...]] = {}

        def parse_field() -> None:
            key = parser.parse_identifier()
            word = parser.parse_identifier_or_str_literal
            parser.parse_punctuation("=")
            words = parser.parse_optional_comma_separated_list(parser.Delimiter.SQUARE, word)
            fields[key] = (word(),) if words is None else tuple(words)

        parser.parse_comma_separated_list(parser.Delimiter.ANGLE, parse_field)
        version = "".join(fields.get("specification_version", VERSION))
        level = "".join(fields.get("level", "8k"))
        return TargetEnv(version, level, fields.get("profiles", ()), fields.get("extensions", ()))

    def print_parameter(self, printer: Printer) -> None:
        version, level, profiles, extensions = self.data
        level = level if level.isidentifier() else f'"{level}"'
        printer.print_string(
            f'<specification_version = "{version}", level = {level}, '
            f"profiles = [{', '.join(profiles)}], extensions = [{', '.join(extensions)}]>"
        )


class Kind(ABC, Generic[ValueT]):
    """One sort of attribute, and the plain value that stands for it."""

    description: str
    enum: type[EnumAttr] | None = None

    @abstractmethod
    def decode(self, attribute: Attribute, /) -> ValueT | None:
        """None if the attribute is of another sort."""

    @abstractmethod
    def encode(self, value: ValueT, element: str = "", /) -> Attribute:
        """`element` names the op's element type."""

    def holds(self, attribute: Attribute) -> bool:
        return self.decode(attribute) is not None


class _Integer(Kind[int]):
    description = "an integer"

    def decode(self, attribute: Attribute) -> int | None:
        return attribute.value.data if isinstance(attribute, IntegerAttr) else None

    def encode(self, value: int, element: str = "") -> Attribute:
        return IntegerAttr(int(value), i32)


class _Boolean(Kind[bool]):
    description = "a boolean"

    def decode(self, attribute: Attribute) -> bool | None:
        return attribute.value.data != 0 if isinstance(attribute, IntegerAttr) else None

    def encode(self, value: bool, element: str = "") -> Attribute:
        return IntegerAttr.from_bool(bool(value))


class _Number(Kind[float]):
    description = "a number"

    def decode(self, attribute: Attribute) -> float | None:
        return attribute.value.data if isinstance(attribute, IntegerAttr | FloatAttr) else None

    def encode(self, value: float, element: str = "") -> Attribute:
        if element.startswith("i"):
            return IntegerAttr(int(value), cast(IntegerType, element_type(element)))
        return FloatAttr(float(value), cast(AnyFloat, element_type(element)))


class _String(Kind[str]):
    description = "a string"

    def decode(self, attribute: Attribute) -> str | None:
        return attribute.data if isinstance(attribute, StringAttr) else None

    def encode(self, value: str, element: str = "") -> Attribute:
        return StringAttr(value)


class _Type(Kind[str]):
    description = "a type"

    def decode(self, attribute: Attribute) -> str | None:
        return type_name(attribute) if isinstance(attribute, TypeAttribute) else None

    def encode(self, value: str, element: str = "") -> Attribute:
        return element_type(value)


class _Elements(Kind[Array]):
    description = "a dense array"

    def decode(self, attribute: Attribute) -> Array | None:
        if is_dense(attribute) and has_numpy_dtype(type_name(attribute.type)):
            return array_of(attribute)
        return None

    def encode(self, value: Array, element: str = "") -> Attribute:
        return dense_of(value, element)


class _Extents(Kind[Dims]):
    description = "a dense list of extents"

    def decode(self, attribute: Attribute) -> Dims | None:
        if is_dense(attribute) and type_name(attribute.type) == "index":
            return tuple(array_of(attribute).ravel().tolist())
        return None

    def encode(self, value: Dims, element: str = "") -> Attribute:
        return dense_of(np.asarray(value), "shape")


class _Integers(Kind[Dims]):
    description = "an array of integers"

    def __init__(self, written_as: IntegerType) -> None:
        self._written_as = written_as

    def decode(self, attribute: Attribute) -> Dims | None:
        if isinstance(attribute, DenseArrayBase) and isinstance(cast(DenseArrayBase, attribute).elt_type, IntegerType):
            return tuple(cast("DenseArrayBase[IntegerType]", attribute).get_values())
        return None

    def encode(self, value: Dims, element: str = "") -> Attribute:
        return DenseArrayBase.from_list(self._written_as, [int(entry) for entry in value])


class _Enum(Kind[CaseT]):
    def __init__(self, enum: type[EnumAttr]) -> None:
        self.description = " or ".join(enum.CASES)
        self.enum = enum
        self._attribute_type = enum

    def decode(self, attribute: Attribute) -> CaseT | None:
        return cast(CaseT, attribute.data) if isinstance(attribute, self._attribute_type) else None

    def encode(self, value: CaseT, element: str = "") -> Attribute:
        return self._attribute_type(value)


INT = _Integer()
BOOL = _Boolean()
NUMBER = _Number()
STRING = _String()
TYPE = _Type()
ELEMENTS = _Elements()
EXTENTS = _Extents()
INTS = _Integers(i64)
INTS32 = _Integers(i32)
NAN_MODE = _Enum[NanMode](NanModeAttr)
RESIZE_MODE = _Enum[ResizeMode](ResizeModeAttr)
ROUNDING_MODE = _Enum[RoundingMode](RoundingModeAttr)
