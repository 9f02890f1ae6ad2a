"""Dense constants as MLIR writes them. xDSL misreads hexadecimal floats and the bytes of i1, i4 and i48."""

import json
import math
import re
import struct
from typing import Any, cast

import numpy as np
from xdsl.dialects.builtin import AnyFloat, BytesAttr, DenseIntOrFPElementsAttr, IntegerType, Signedness, TensorType
from xdsl.ir import Attribute
from xdsl.parser import Parser

from ..dialects.tensors import MAX_TENSOR_BYTES, storage_dtype

Dense = DenseIntOrFPElementsAttr[Any]
_HEXADECIMAL = re.compile(r'<\s*"0x([0-9A-Fa-f]*)"\s*>')
_INTEGER_LISTS = re.compile(r"<(\[[-0-9\[\], ]*\])>")
_METADATA = re.compile(r"^[ \t]*\{-#.*?#-\}", re.MULTILINE | re.DOTALL)
_RESOURCE = re.compile(r'(?<![\w$.-])(?:"([^"\n]*)"|([\w$.-]+))\s*:\s*"0x([0-9A-Fa-f]*)"')
_ARRAY_OF_INTEGERS = re.compile(r"<\s*(?P<type>[su]?i(?P<bits>\d+))")
_ARRAY_WIDTHS = ("1", "8", "16", "32", "64")
_ALIGNMENT_BYTES = 4


def _from_bytes(data: bytes, type: Any) -> Dense:
    """MLIR gives an element whole bytes without extending its sign. One element alone is a splat."""
    element = type.element_type
    count = math.prod(type.get_shape())
    size = element.compile_time_size
    integer = cast(IntegerType, element) if isinstance(element, IntegerType) else None
    width = (integer.bitwidth + 7) // 8 if integer else size
    if integer and integer.bitwidth == 1 and len(data) == (count + 7) // 8:
        # Up to LLVM 23, eight booleans share a byte.
        data = np.unpackbits(np.frombuffer(data, np.uint8), count=count, bitorder="little").tobytes()
    if len(data) not in (width, width * count):
        raise ValueError(f"expected {width * count} bytes for {type}, got {len(data)}")
    if integer and integer.bitwidth < 8 * size:
        padded = np.pad(np.frombuffer(data, np.uint8).reshape(-1, width), ((0, 0), (0, size - width)))
        kind = "u" if integer.signedness.data is Signedness.UNSIGNED else "i"
        spare = 8 * size - integer.bitwidth
        data = (padded.view(f"<{kind}{size}") << spare >> spare).tobytes()
    return DenseIntOrFPElementsAttr(type, BytesAttr(data * count if len(data) == size else data))


def _is_plain_tensor(type: Any) -> bool:
    is_tensor = isinstance(type, TensorType)
    tensor = cast("TensorType[Attribute]", type)
    return is_tensor and isinstance(tensor.element_type, IntegerType | AnyFloat) and tensor.has_static_shape()


def _from_integers(literal: str, type: Any) -> Dense | None:
    """Nested lists of decimal integers, all at once. None for anything unusual or wrong, which goes token by token."""
    element = type.element_type
    dtype = storage_dtype(element)
    if dtype is None or dtype.kind not in "iu" or element.bitwidth != 8 * dtype.itemsize:
        return None
    try:
        values = np.array(json.loads(literal), np.int64)
    except (ValueError, OverflowError):
        return None
    limits = np.iinfo(dtype)
    if not values.size or values.shape != type.get_shape() or values.min() < limits.min or values.max() > limits.max:
        return None
    return DenseIntOrFPElementsAttr(type, BytesAttr(values.astype(dtype).tobytes()))


class DenseParser(Parser):
    """A `dense_resource` becomes an ordinary constant."""

    _resources: dict[str, str] | None = None

    def _parse_constant_type(self) -> Any:
        self.parse_punctuation(":", " in dense attribute")
        start = self.pos
        type: Any = self.parse_optional_type()
        if not _is_plain_tensor(type):
            # xDSL's check names the fault, but takes a millisecond.
            self._resume_from(start)
            type = self._parse_dense_literal_type()
        if math.prod(type.get_shape()) * type.element_type.compile_time_size > MAX_TENSOR_BYTES:
            self.raise_error(f"a constant of type {type} is past the limit of {MAX_TENSOR_BYTES} bytes")
        return type

    def _pack(self, literal: Any, element: Any) -> bytes:
        if isinstance(element, AnyFloat) and literal.span.text[:2] in ("0x", "0X"):
            if literal.value.bit_length() > element.bitwidth:
                self.raise_error(f"{literal.span.text} has too many bits for {element}", literal.span)
            return literal.value.to_bytes(element.compile_time_size, "little")
        value = literal.to_type(self, element)
        if isinstance(element, IntegerType):
            element.verify_value(value)
            value = element.normalized_value(value)
        try:
            return cast(Any, element).pack((value,))
        except struct.error:
            self.raise_error(f"{literal.span.text} is out of range for {element}", literal.span)

    def _parse_builtin_dense_attr(self) -> Dense:
        if match := _HEXADECIMAL.match(self.lexer.input.content, self.pos):
            self._resume_from(match.end())
            return _from_bytes(bytes.fromhex(match[1]), self._parse_constant_type())
        if match := _INTEGER_LISTS.match(self.lexer.input.content, self.pos):
            self._resume_from(match.end())
            if (dense := _from_integers(match[1], self._parse_constant_type())) is not None:
                return dense
            self._resume_from(match.start())
        self.parse_punctuation("<", " in dense attribute")
        if self.parse_optional_punctuation(">"):
            return _from_bytes(b"", self._parse_constant_type())
        literals, shape = self._parse_tensor_literal()
        self.parse_punctuation(">", " in dense attribute")
        type = self._parse_constant_type()
        if shape and tuple(shape) != type.get_shape():
            self.raise_error(f"expected a dense literal of shape {list(type.get_shape())}, got {shape}")
        data = b"".join([self._pack(literal, type.element_type) for literal in literals])
        return DenseIntOrFPElementsAttr(type, BytesAttr(data if shape else data * math.prod(type.get_shape())))

    def _parse_builtin_densearray_attr(self) -> Any:
        match = _ARRAY_OF_INTEGERS.match(self.lexer.input.content, self.pos)
        if match and match["bits"] not in _ARRAY_WIDTHS:
            self.raise_error(f"an array of {match['type']} is not supported: its integers have 1, 8, 16, 32 or 64 bits")
        return cast(Any, super())._parse_builtin_densearray_attr()

    def _parse_builtin_dense_resource_attr(self) -> Any:
        if self._resources is None:
            sections = "".join(_METADATA.findall(self.lexer.input.content))
            self._resources = {quoted or bare: blob for quoted, bare, blob in _RESOURCE.findall(sections)}
        with self.in_angle_brackets():
            key = self.parse_identifier_or_str_literal()
            if key not in self._resources:
                self.raise_error(f"the file holds no data for the resource '{key}'")
        return _from_bytes(bytes.fromhex(self._resources[key])[_ALIGNMENT_BYTES:], self._parse_constant_type())

    def _parse_file_metadata_dictionary(self) -> None:
        end = self.lexer.input.content.find("#-}", self.pos)
        if end < 0:
            self.raise_error("expected '#-}' after the file's resources")
        self._resume_from(end + len("#-}"))
