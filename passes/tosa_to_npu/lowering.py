"""The frame around each TOSA lowering."""

from abc import abstractmethod
from typing import TypeVar

from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.remarks import set_remark
from ...dialects.tensors import element_type_of, shape_of, tensor_type
from ...dialects.tosa.ops import TosaOp, constant_value
from ...dialects.tosa.rules.support import is_candidate
from ...dialects.tosa.types import type_name
from ...hardware.operations import Element
from ..rewriting import Pattern

OpT = TypeVar("OpT", bound=TosaOp)
STORAGE = {
    "i1": Element.I8,
    "i4": Element.I8,
    "i8": Element.I8,
    "i16": Element.I16,
    "i32": Element.I32,
    "ui8": Element.U8,
    "ui16": Element.U16,
}
"""How the NPU holds each type. A boolean is 0 or 1."""
_WIDE_WORDS = 4


def storage_of(value: SSAValue) -> Element:
    return STORAGE[type_name(value)]


def stored(build: NpuBuilder, value: SSAValue) -> SSAValue:
    """A TOSA tensor as an npu value. One of i48 has a further axis, for the four 16-bit words of each element."""
    is_wide = type_name(value) == "i48"
    element = Element.I16 if is_wide else storage_of(value)
    shape = (*shape_of(value), _WIDE_WORDS) if is_wide else shape_of(value)
    if (array := constant_value(value)) is not None:
        return build.constant(array.astype("<i8").ravel().view("<i2").reshape(shape) if is_wide else array, element)
    if isinstance(value.owner, npu.BitcastOp) and value.owner.input.type == tensor_type(shape, element):
        return value.owner.input
    return build.bitcast(value, shape, element)


class Lowering(Pattern[OpT]):
    """Replaces an op that keeps the rules in its `SUPPORT`, and leaves a remark on one that does not.

    docs/tosa-operators.md quotes each lowering's docstring.
    """

    @abstractmethod
    def lower(self, op: OpT, build: NpuBuilder, /) -> SSAValue:
        """The result's bytes, in any shape and type."""

    def rewrite(self, op: OpT, build: NpuBuilder, /) -> SSAValue | None:
        if not is_candidate(op):
            return None
        if found := op.unsupported():
            set_remark(op, " ".join(map(str, found)))
            return None
        value = self.lower(op, build)
        shape = shape_of(op.result)
        if element_type_of(value) == element_type_of(op.result) or type_name(op.result) == "i4":
            return build.reshape(value, shape)
        return build.bitcast(value, shape, element_type_of(op.result))
