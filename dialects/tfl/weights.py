"""The values of a layer's weights, which may be packed two to a byte."""

import numpy as np
from xdsl.dialects.builtin import IntegerType
from xdsl.ir import SSAValue

from ...hardware.arithmetic import Array
from ...hardware.geometry import ceil_div
from ...hardware.operations import Element
from ..tensors import element_type_of, optional_element_of, shape_of, size_of
from .base import ConstantOp, constant_value, is_sparse

_INT4 = IntegerType(4)


def is_int4(value: SSAValue) -> bool:
    element_type = element_type_of(value)
    return getattr(element_type, "storage", element_type) == _INT4


def weight_element(value: SSAValue) -> Element | None:
    """The type that weights have once they are unpacked."""
    return Element.I8 if is_int4(value) else optional_element_of(value)


def packed_size(value: SSAValue) -> int:
    return ceil_div(size_of(value), 2)


def weight_values(value: SSAValue) -> Array | None:
    """The elements of a dense constant. Those of i4 come as i8, from the low half of each byte first."""
    if not is_int4(value):
        return constant_value(value)
    if not isinstance(value.owner, ConstantOp) or is_sparse(value):
        return None
    packed = np.frombuffer(value.owner.parameters.value.data, np.int8)
    if len(packed) < packed_size(value):
        return None
    pairs = np.stack([(packed << 4) >> 4, packed >> 4], 1)
    return pairs.ravel()[: size_of(value)].reshape(shape_of(value))
