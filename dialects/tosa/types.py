"""TOSA's types by name, and its constants as NumPy arrays."""

from functools import cache, lru_cache
from typing import TypeGuard, cast

import numpy as np
from numpy.typing import DTypeLike
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    AnyDenseElement,
    BytesAttr,
    DenseIntOrFPElementsAttr,
    Float8E4M3FNType,
    Float8E5M2Type,
    IndexType,
    IntegerType,
    Signedness,
    TensorType,
    UnrankedTensorType,
    bf16,
    f16,
    f32,
)
from xdsl.ir import Attribute, Data, SSAValue, TypeAttribute
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ...hardware.arithmetic import Array
from ..tensors import Dims, DType, tensor_type

Dense = DenseIntOrFPElementsAttr[AnyDenseElement]


class ShapeType(Data[int], TypeAttribute):
    """`!tosa.shape<4>`: a list of extents that is known at compile time."""

    name = "tosa.shape"

    @property
    def rank(self) -> int:
        return self.data

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> int:
        with parser.in_angle_brackets():
            return parser.parse_integer(allow_boolean=False, allow_negative=False)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data}>")


_ELEMENT_TYPES: dict[str, Attribute] = {
    **{f"i{bits}": IntegerType(bits) for bits in (1, 4, 8, 16, 32, 48, 64)},
    "f16": f16,
    "bf16": bf16,
    "f32": f32,
    "f8E4M3FN": Float8E4M3FNType(),
    "f8E5M2": Float8E5M2Type(),
    "shape": IndexType(),
}
_DTYPES: dict[str, DTypeLike] = {
    **{f"i{bits}": f"<i{bits // 8}" for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": f"<u{bits // 8}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"<f{bits // 8}" for bits in (16, 32, 64)},
    **dict.fromkeys(("i48", "shape", "index"), "<i8"),
    "i1": bool,
    "i4": np.int8,
}
_ML_DTYPES = {"bf16": "bfloat16", "f8E4M3FN": "float8_e4m3fn", "f8E5M2": "float8_e5m2"}
"""Those that NumPy lacks, by their names in `ml_dtypes`, which is slow to import."""


@lru_cache(1024)
def _scalar_name(type: Attribute) -> str:
    return "shape" if isinstance(type, ShapeType) else str(type)


def type_name(value_or_type: SSAValue | Attribute) -> str:
    """The name of the elements, such as "i8" or "shape". A quantised type gives that of its storage."""
    type = value_or_type if isinstance(value_or_type, Attribute) else value_or_type.type
    if isinstance(type, TensorType | UnrankedTensorType):
        type = cast("TensorType[Attribute]", type).element_type
    return _scalar_name(getattr(type, "storage", type))


def element_type(name: str) -> Attribute:
    return _ELEMENT_TYPES[name]


@cache
def numpy_dtype(name: str) -> DType:
    if name in _ML_DTYPES:
        import ml_dtypes

        return np.dtype(getattr(ml_dtypes, _ML_DTYPES[name]))
    return np.dtype(_DTYPES[name])


def has_numpy_dtype(name: str) -> bool:
    return name in _DTYPES or name in _ML_DTYPES


def dims_of(value: SSAValue | Attribute) -> Dims:
    """The extents of a ranked tensor. A shape counts as a vector."""
    type = value if isinstance(value, Attribute) else value.type
    if isinstance(type, ShapeType):
        return (type.rank,)
    return tuple([extent.data for extent in cast("TensorType[Attribute]", type).shape.data])


def is_static(value: SSAValue) -> bool:
    return isinstance(value.type, TensorType | ShapeType) and DYNAMIC_INDEX not in dims_of(value)


def integer_bits(name: str) -> int | None:
    """The width of a type such as "i8" or "ui16"; None for any other."""
    digits = name.removeprefix("u").removeprefix("i")
    return int(digits) if digits.isdigit() else None


def is_dense(attribute: Attribute | None) -> TypeGuard[Dense]:
    return isinstance(attribute, DenseIntOrFPElementsAttr)


def array_of(dense: Dense) -> Array:
    name = type_name(dense.type)
    # xDSL stores true as 1 or as -1.
    flat = np.frombuffer(dense.data.data, np.int8 if name == "i1" else numpy_dtype(name))
    return (flat != 0 if name == "i1" else flat).reshape(dense.get_shape())


def dense_of(array: Array, name: str) -> Dense:
    array = np.asarray(array).astype(numpy_dtype(name), copy=False)
    stored = -array.astype(np.int8) if name == "i1" else array
    element = _ELEMENT_TYPES.get(name) or IntegerType(8 * array.itemsize, Signedness.UNSIGNED)
    type = cast("TensorType[AnyDenseElement]", tensor_type(array.shape, element))
    return DenseIntOrFPElementsAttr(type, BytesAttr(stored.tobytes()))
