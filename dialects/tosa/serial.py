"""The layout of a .tosa flatbuffer: its tables, its enumerations and how it packs elements."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...hardware.arithmetic import Array
from ...hardware.errors import NpuError
from ...hardware.geometry import ceil_div
from ..tensors import DType

IDENTIFIER = b"TOSA"
VERSION = (1, 0)
OPAQUE_BYTES = "npu.implementation_bytes"
"""Where a tosa.custom keeps `implementation_attrs` that are not UTF-8, which xDSL's strings cannot hold."""

Record = dict[str, Any]
"""A table's fields by name. An absent number is 0, and an absent string or vector is empty."""


class Field(NamedTuple):
    """`kind` is a key of NUMBERS, ENUMS or TABLES, `[table]`, or one of text, texts, bytes, ints and union."""

    name: str
    kind: str


def _fields(text: str) -> tuple[Field, ...]:
    """A table's fields in the order of their slots."""
    return tuple(Field(*field.split(":")) for field in text.split())


NUMBERS = {"bool": "Bool", "u8": "Uint8", "i32": "Int32", "u32": "Uint32", "u64": "Uint64"}
"""The names that the flatbuffers library gives them."""

ENUMS = {
    "type": ("i1", "i4", "i8", "i16", "i32", "i48", "f32", "f16", "bf16", "shape", "f8E4M3FN", "f8E5M2"),
    "resize_mode": ("NEAREST_NEIGHBOR", "BILINEAR"),
    "nan_mode": ("PROPAGATE", "IGNORE"),
    "rounding_mode": ("SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND"),
}
"""The cases as MLIR spells them, numbered from 1."""

_CONVOLUTION = "pad:ints stride:ints dilation:ints local_bound:bool acc_type:type"
_AXIS = "axis:i32"
_NAN = "nan_mode:nan_mode"
_ATTRIBUTES = {
    "argmax": f"{_AXIS} {_NAN}",
    "avg_pool2d": "kernel:ints stride:ints pad:ints acc_type:type",
    **dict.fromkeys(("conv2d", "conv3d", "depthwise_conv2d"), _CONVOLUTION),
    "fft2d": "inverse:bool local_bound:bool",
    "max_pool2d": f"kernel:ints stride:ints pad:ints {_NAN}",
    "rfft2d": "local_bound:bool",
    "transpose_conv2d": "out_pad:ints stride:ints local_bound:bool acc_type:type",
    "clamp": f"min_val:bytes max_val:bytes {_NAN}",
    "arithmetic_right_shift": "round:bool",
    **dict.fromkeys(("maximum", "minimum"), _NAN),
    **dict.fromkeys(("reduce_all", "reduce_any", "reduce_product", "reduce_sum", "concat", "reverse"), _AXIS),
    **dict.fromkeys(("reduce_max", "reduce_min"), f"{_AXIS} {_NAN}"),
    "transpose": "perms:ints",
    "resize": "mode:resize_mode",
    "cast": "input_unsigned:bool",
    "rescale": "scale32:bool rounding_mode:rounding_mode per_channel:bool input_unsigned:bool output_unsigned:bool",
    "custom": "operator_name:text domain_name:text implementation_attrs:bytes",
    "cond_if": "then_graph:text else_graph:text",
    "while_loop": "cond_graph:text body_graph:text",
}
_OPERATORS = """
    argmax avg_pool2d conv2d conv3d depthwise_conv2d fft2d matmul max_pool2d rfft2d transpose_conv2d
    clamp erf sigmoid tanh add arithmetic_right_shift bitwise_and bitwise_or bitwise_xor intdiv
    logical_and logical_left_shift logical_right_shift logical_or logical_xor maximum minimum mul pow sub
    table abs bitwise_not ceil clz cos exp floor log logical_not
    negate reciprocal rsqrt sin select equal greater greater_equal reduce_all reduce_any
    reduce_max reduce_min reduce_product reduce_sum concat pad reshape reverse slice tile
    transpose gather scatter resize cast rescale const identity custom cond_if
    while_loop variable variable_write variable_read const_shape
"""
OPERATORS = dict(enumerate(_OPERATORS.split(), 1))
"""An operator's number is also that of its attribute table in the union."""

TABLES = {
    "Graph": _fields("version:Version regions:[Region]"),
    "Version": _fields("major:i32 minor:i32 patch:i32 draft:bool"),
    "Region": _fields("name:text blocks:[Block]"),
    "Block": _fields("name:text operators:[Operator] tensors:[Tensor] inputs:texts outputs:texts shapes:[Shape]"),
    "Tensor": _fields(
        "name:text shape:ints type:type data:bytes variable:bool is_unranked:bool variable_name:text "
        "offset:u64 size:u64"
    ),
    "Shape": _fields("name:text rank:u32 data:bytes"),
    "Operator": _fields("op:u32 attribute_type:u8 attribute:union inputs:texts outputs:texts location:Location"),
    "Location": _fields("text:text"),
    **{name: _fields(_ATTRIBUTES.get(name, "")) for name in OPERATORS.values()},
}

ELEMENT_BITS = dict(zip(ENUMS["type"], (8, 4, 8, 16, 32, 48, 32, 16, 16, 64, 8, 8), strict=True))
_I48_BYTES = 6
_I48_SPARE_BYTES = 8 - _I48_BYTES


def unpack_elements(data: bytes, element: str, shape: tuple[int, ...], dtype: DType) -> Array:
    """Writers pad the data, so there may be more than the shape needs."""
    count = math.prod(shape)
    size = ceil_div(count * ELEMENT_BITS[element], 8)
    if len(data) < size:
        raise NpuError(f"expected {size} bytes of data for {count} values of {element}, got {len(data)}")
    raw = np.frombuffer(data, np.uint8, size)
    match element:
        case "i1":
            values = raw != 0
        case "i4":
            values = np.stack([raw << 4, raw], axis=1).view(np.int8).ravel()[:count] >> 4
        case "i48":
            # At the top of a 64-bit word, so that shifting down extends the sign.
            words = np.pad(raw.reshape(count, _I48_BYTES), ((0, 0), (_I48_SPARE_BYTES, 0)))
            values = words.view("<i8") >> 8 * _I48_SPARE_BYTES
        case _:
            values = raw.view(dtype)
    return values.reshape(shape)


def pack_elements(array: Array, element: str) -> bytes:
    if element == "i4":
        nibbles = np.pad(array.ravel().astype(np.uint8) & 0xF, (0, array.size % 2))
        return (nibbles[::2] | nibbles[1::2] << 4).tobytes()
    if element == "i48":
        return array.ravel().astype("<i8").view(np.uint8).reshape(-1, 8)[:, :_I48_BYTES].tobytes()
    return array.tobytes()
