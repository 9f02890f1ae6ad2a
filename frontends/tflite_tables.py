"""The bytes of a .tflite file to the schema's objects, within a bound on how far shared tables unfold."""

import struct
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..dialects.tensors import DType
from ..dialects.tfl.tables import enum_names, schema
from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError
from .allowance import Allowance

_TABLE_COST = 128
_COMPRESSION_METADATA = b"COMPRESSION_METADATA"
_DECODE_OPERATOR = b"TFLM_DECODE"
_UNIONS = {
    "builtinOptions": "BuiltinOptions",
    "builtinOptions2": "BuiltinOptions2",
    "details": "QuantizationDetails",
    "arraySegments": "SparseIndexVector",
    "arrayIndices": "SparseIndexVector",
}
_UNSIGNED = struct.Struct("<I").unpack_from
_SIGNED = struct.Struct("<i").unpack_from
_SHORT = struct.Struct("<H").unpack_from
_WORD = 4


class _Field(NamedTuple):
    """How to read one field of a table. One with neither a `scalar` nor a `dtype` is read by the schema's own code."""

    name: str
    slot: int
    """Where the vtable has its offset."""
    get: Callable[..., Any]
    length: Callable[[Any], int] | None
    scalar: Callable[[bytes, int], tuple[Any, ...]] | None
    dtype: DType | None


class _Probe:
    """Stands in for a table that has every field, to learn what a getter of the schema asks for."""

    Pos = 0

    def __init__(self) -> None:
        self.slot = 0
        self.flags: Any = None

    def Offset(self, slot: int) -> int:
        self.slot = slot
        return 1

    def Get(self, flags: Any, offset: int) -> int:
        self.flags = flags
        return 0

    GetVectorAsNumpy = Get


def _field(reader_type: Any, name: str) -> _Field:
    title = name[0].upper() + name[1:]
    get = getattr(reader_type, title)
    length = getattr(reader_type, title + "Length", None)
    as_array = getattr(reader_type, title + "AsNumpy", None)
    reader = reader_type()
    probe = reader._tab = _Probe()
    # The getters of strings and of tables go on to ask for more than the probe has.
    with suppress(AttributeError):
        (as_array or length or get)(reader)
    scalar = probe.flags.packer_type.unpack_from if probe.flags and not as_array else None
    dtype = np.dtype(probe.flags.name).newbyteorder("<") if as_array else None
    return _Field(name, probe.slot, get, length, scalar, dtype)


@cache
def _layout(reader_type: Any) -> tuple[Any, list[_Field]]:
    """The class of a table's objects, and its fields."""
    object_type = getattr(schema, reader_type.__name__ + "T")
    return object_type, [_field(reader_type, name) for name in object_type().__dict__]


def _array_at(data: bytes, place: int, dtype: DType) -> Array:
    start = place + _UNSIGNED(data, place)[0]
    return np.frombuffer(data, dtype, _UNSIGNED(data, start)[0], start + _WORD)


def _unpacked(value: Any, allowance: Allowance) -> Any:
    """As the schema's `InitFromObj`, which has no bound and takes several times as long."""
    if value is None:
        return None
    if isinstance(value, bytes):
        allowance.spend(len(value) + _WORD)
        return value
    allowance.spend(_TABLE_COST)
    object_type, fields = _layout(value.__class__)
    result = object_type()
    data, position = value._tab.Bytes, value._tab.Pos
    vtable = position - _SIGNED(data, position)[0]
    if vtable < 0:
        raise IndexError(vtable)
    vtable_size = _SHORT(data, vtable)[0]
    for name, slot, get, length, scalar, dtype in fields:
        if slot >= vtable_size or not (offset := _SHORT(data, vtable + slot)[0]):
            continue
        if scalar:
            item = scalar(data, position + offset)[0]
        elif dtype is not None:
            item = _array_at(data, position + offset, dtype)
            allowance.spend(item.nbytes)
        elif length:
            item = [_unpacked(get(value, index), allowance) for index in range(length(value))]
        else:
            item = _unpacked(_member(name, result, get(value)) if name in _UNIONS else get(value), allowance)
        setattr(result, name, item)
    return result


def _member(field: str, owner: Any, table: Any) -> Any:
    """A reader for a union's table. The field that names its type comes just before it."""
    kind = enum_names(_UNIONS[field]).get(getattr(owner, field + "Type"), "NONE")
    if table is None or kind == "NONE":
        return None
    reader = getattr(schema, kind)()
    reader.Init(table.Bytes, table.Pos)
    return reader


def _has_compressed_tensors(model: Any) -> bool:
    """Whether TFLite Micro's compression has left tensors whose bytes or scales do not fit their shapes.

    One form lists them in metadata. The other decodes flat bytes, which keep the scales of the weights' channels.
    """
    if any(entry.name == _COMPRESSION_METADATA for entry in model.metadata or ()):
        return True
    if not any(code.customCode == _DECODE_OPERATOR for code in model.operatorCodes or ()):
        return False
    for tensor in (tensor for subgraph in model.subgraphs or () for tensor in subgraph.tensors or ()):
        scales = tensor.quantization and tensor.quantization.scale
        if scales is not None and len(scales) > 1 and tensor.shape is not None and len(scales) not in tensor.shape:
            return True
    return False


def decode_model(data: bytes) -> Any:
    """A `ModelT` in which every buffer's `data` is bytes."""
    if not data:
        raise NpuError("the file is empty")
    if data[4:8] != b"TFL3":
        raise NpuError(f"not a TFLite model: its identifier is {data[4:8]!r} and not b'TFL3'")
    allowance = Allowance(len(data), "shared tables", spare=1 << 20)
    try:
        model = _unpacked(schema.Model.GetRootAs(data, 0), allowance)
    except (struct.error, IndexError, TypeError, ValueError, OverflowError) as error:
        raise NpuError("the TFLite model is truncated or damaged: it refers to bytes beyond its end") from error
    if _has_compressed_tensors(model):
        raise NpuError(
            "this model's weights are compressed for TFLite Micro's CPU kernels. "
            "Compile the model from before that step: the NPU's weights get a compression of their own."
        )
    for index, buffer in enumerate(model.buffers or ()):
        if buffer.offset <= 1:
            buffer.data = b"" if buffer.data is None else buffer.data.tobytes()
        elif buffer.offset + buffer.size > len(data):
            raise NpuError(f"the TFLite model is truncated: buffer {index} lies beyond its end")
        else:
            allowance.spend(buffer.size)
            buffer.data = data[buffer.offset : buffer.offset + buffer.size]
    return model
