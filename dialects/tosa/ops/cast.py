"""CAST."""

from itertools import product

from xdsl.ir import SSAValue

from ..accessors import Operand
from ..base import computing_traits
from ..definition import ShapeKeepingOp
from ..rules.support import INTEGER_TENSORS
from ..traits import FoldsToOperand
from ..type_tables import FLOAT_TYPES, FP8_TYPES, INTEGER_TYPES, Rows
from ..types import type_name

_PAIRS = (
    *product(["i1"], INTEGER_TYPES),
    ("i8", "i16"),
    ("i8", "i32"),
    ("i16", "i32"),
    *product(INTEGER_TYPES + FP8_TYPES, FLOAT_TYPES),
    ("f16", "f32"),
    ("bf16", "f32"),
)
"""The types that are cast to each other, in either direction. No type is cast to itself."""
_HELD_EXACTLY_BY = {"i1": INTEGER_TYPES, "i8": ("i16", "i32", *FLOAT_TYPES), "i16": ("i32", "f32")}


class CastOp(ShapeKeepingOp):
    """The input in another type. An integer wraps, a float rounds to even and saturates, and all but 0 is true."""

    name = "tosa.cast"
    input = Operand()
    TYPES = (Rows(_PAIRS, "output"), Rows([pair[::-1] for pair in _PAIRS], "output"))
    SUPPORT = (INTEGER_TENSORS,)
    traits = computing_traits(FoldsToOperand())

    def unchanged_operand(self) -> SSAValue | None:
        """A cast back from a type that holds every value."""
        producer = self.input.owner
        if not isinstance(producer, CastOp):
            return None
        is_exact = type_name(self.input) in _HELD_EXACTLY_BY.get(type_name(producer.input), ())
        return producer.input if is_exact else None
