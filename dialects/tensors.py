"""Tensor types and constants, seen from NumPy."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, cast

import numpy as np
from xdsl.dialects.builtin import (
    BytesAttr,
    DenseIntOrFPElementsAttr,
    IntegerType,
    Signedness,
    TensorType,
    f16,
    f32,
    f64,
)
from xdsl.ir import Attribute, SSAValue

from ..hardware.operations import ELEMENTS, Element
from ..hardware.packed import Packed

Dims = tuple[int, ...]
DType = np.dtype[Any]
MAX_RANK = 16
MAX_TENSOR_BYTES = (1 << 31) - 1
_FLOATS: dict[Attribute, DType] = {f16: np.dtype("<f2"), f32: np.dtype("<f4"), f64: np.dtype("<f8")}


@cache
def scalar_type(dtype: DType | str) -> Attribute:
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        return next(type for type, candidate in _FLOATS.items() if candidate == dtype)
    if dtype.kind == "b":
        return IntegerType(1)
    return IntegerType(8 * dtype.itemsize, Signedness.UNSIGNED if dtype.kind == "u" else Signedness.SIGNLESS)


@cache
def _integer_dtype(bits: int, is_unsigned: bool) -> DType | None:
    if bits == 48:
        return np.dtype("<i8")
    if bits not in (8, 16, 32, 64):
        return np.dtype(bool) if bits == 1 else None
    return np.dtype(f"<{'u' if is_unsigned else 'i'}{bits // 8}")


def storage_dtype(element_type: Attribute) -> DType | None:
    """How elements are stored, or None for a type that NumPy lacks. Hashing the type would take longer than this."""
    element_type = getattr(element_type, "storage", element_type)
    if not isinstance(element_type, IntegerType):
        return _FLOATS.get(element_type)
    integer = cast(IntegerType, element_type)
    return _integer_dtype(integer.width.data, integer.signedness.data is Signedness.UNSIGNED)


@lru_cache(4096)
def tensor_type(shape: Dims, element_type: Attribute | Element) -> TensorType[Attribute]:
    scalar = scalar_type(element_type.dtype) if isinstance(element_type, Element) else element_type
    return TensorType(scalar, shape)


def is_tensor(value: SSAValue) -> bool:
    return isinstance(value.type, TensorType)


def shape_of(value: SSAValue) -> Dims:
    """A type never changes, so it keeps the answer, as it would for a `cached_property`."""
    type: Any = value.type
    try:
        return type.npu_shape
    except AttributeError:
        return type.__dict__.setdefault("npu_shape", tuple([extent.data for extent in type.shape.data]))


def size_of(value: SSAValue) -> int:
    return math.prod(shape_of(value))


def element_type_of(value: SSAValue) -> Attribute:
    return cast("TensorType[Attribute]", value.type).element_type


def dtype_of(value: SSAValue) -> DType | None:
    type: Any = value.type
    try:
        return type.npu_dtype
    except AttributeError:
        return type.__dict__.setdefault("npu_dtype", storage_dtype(type.element_type))


_ELEMENTS: dict[DType | None, Element] = {np.dtype(element.dtype): element for element in ELEMENTS}


def optional_element_of(value: SSAValue) -> Element | None:
    return _ELEMENTS.get(dtype_of(value))


def element_of(value: SSAValue) -> Element:
    """The storage type of a tensor that the accelerator can hold."""
    return _ELEMENTS[dtype_of(value)]


def bytes_of(value: SSAValue) -> int:
    """The storage of a tensor; 0 for a type whose size its shape does not give."""
    dtype = dtype_of(value)
    return 0 if dtype is None else size_of(value) * dtype.itemsize


def format_shape(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape)) or "scalar"


def broadcast_shape(*shapes: Dims) -> Dims | None:
    """The shape that all broadcast to under NumPy's rule, if there is one."""
    rank = max(map(len, shapes))
    result: list[int] = []
    for extents in zip(*((1,) * (rank - len(shape)) + shape for shape in shapes), strict=True):
        distinct = set(extents) - {1}
        if len(distinct) > 1:
            return None
        result.append(distinct.pop() if distinct else 1)
    return tuple(result)


def packed_of(dense: DenseIntOrFPElementsAttr[Any]) -> Packed | None:
    dtype = storage_dtype(dense.get_element_type())
    if dtype is None or dtype.kind == "b" or scalar_type(dtype) != dense.get_element_type():
        return None
    return Packed(dtype.str, dense.get_shape(), dense.data.data)


def dense_of(packed: Packed) -> DenseIntOrFPElementsAttr[Any]:
    type: Any = tensor_type(packed.shape, scalar_type(packed.dtype))
    return DenseIntOrFPElementsAttr(type, BytesAttr(packed.data))
