"""The activation functions and TABLE."""

from collections.abc import Sequence
from math import isnan

import numpy as np
from xdsl.ir import SSAValue

from ....hardware.operations import Element
from ...constraints import mismatch
from ..accessors import Field, Operand
from ..attributes import NAN_MODE, NUMBER
from ..base import TosaOp, computing_traits
from ..definition import ShapeKeepingOp
from ..rules.arguments import differs, first, given, rule, shape
from ..rules.requirements import beyond, filled_constant
from ..rules.signatures import result_shape_mismatch
from ..rules.support import NARROW_TENSORS, constants, tensor_types
from ..traits import FoldsToOperand, MergesWithProducer
from ..type_tables import EXTENDED_I16, FLOAT_TYPES, FLOATS, Rows
from ..types import type_name

_BOUNDS = ("min_val", "max_val")
_CLAMPED_INTEGERS = {"i8": Element.I8, "i16": Element.I16}
_TABLE_LENGTHS = {"i8": 256, "i16": 513}


@rule("The bounds have the input's type.")
def wrong_bound_type(op: "ClampOp") -> str | None:
    expected = type_name(op.input)
    types = {name: getattr(op.properties.get(name), "type", None) for name in _BOUNDS}
    return first(mismatch(f"{name} of type", expected, type_name(type)) for name, type in types.items() if type)


@rule("The upper bound is not below the lower one.")
def max_smaller_min(op: "ClampOp") -> str | None:
    return f"expected max_val at least {op.min_val}, got {op.max_val}" if op.max_val < op.min_val else None


@rule("Neither bound is NaN.", "ClampBoundNaN")
def bounds_are_numbers(op: "ClampOp") -> str | None:
    for field in (ClampOp.min_val, ClampOp.max_val):
        bound = field.find(op)
        if isinstance(bound, float) and isnan(bound):
            return f"expected a number for {field.key}, got NaN"
    return None


class ClampOp(ShapeKeepingOp):
    """The input, raised to `min_val` and lowered to `max_val`."""

    name = "tosa.clamp"
    input = Operand()
    min_val = Field(NUMBER)
    max_val = Field(NUMBER)
    nan_mode = Field(NAN_MODE, "PROPAGATE")
    TYPES = (Rows(("i8", *FLOAT_TYPES)), EXTENDED_I16)
    CONSTRAINTS = (result_shape_mismatch, wrong_bound_type, max_smaller_min, bounds_are_numbers)
    SUPPORT = (NARROW_TENSORS,)
    traits = computing_traits(FoldsToOperand(), MergesWithProducer())

    def unchanged_operand(self) -> SSAValue | None:
        element = _CLAMPED_INTEGERS.get(type_name(self.input))
        is_idle = element is not None and self.min_val <= element.min and self.max_val >= element.max
        return self.input if is_idle else None

    def merged_with_producer(self) -> Sequence[TosaOp]:
        """Only for integers: what two clamps do to a NaN or to the sign of a zero, one cannot always do."""
        producer = self.input.owner
        if not isinstance(producer, ClampOp) or type_name(self.input) not in _CLAMPED_INTEGERS:
            return ()
        low, high = np.clip((producer.min_val, producer.max_val), self.min_val, self.max_val)
        return [ClampOp.build([producer.input], self.result_types, max_val=high, min_val=low)]


class ErfOp(ShapeKeepingOp):
    """Gauss's error function."""

    name = "tosa.erf"
    input = Operand()
    TYPES = (FLOATS,)


class SigmoidOp(ShapeKeepingOp):
    """`1 / (1 + exp(-input))`."""

    name = "tosa.sigmoid"
    input = Operand()
    TYPES = (FLOATS,)


class TanhOp(ShapeKeepingOp):
    """The hyperbolic tangent."""

    name = "tosa.tanh"
    input = Operand()
    TYPES = (FLOATS,)


@rule("A table has {i8} entries for i8, and {i16} for i16.".format(**_TABLE_LENGTHS), "OperandShapeMismatch")
def table_length(op: "TableOp") -> str | None:
    given(type_name(op.input) in _TABLE_LENGTHS)
    return differs("table of shape", [_TABLE_LENGTHS[type_name(op.input)]], shape(op.table))


@rule("TOSA requires the difference between neighbouring entries of a 16-bit table to fit i16.")
def table_slopes(op: "TableOp") -> str | None:
    given(op.interpolates)
    slopes = np.diff(filled_constant(op.table).astype(np.int64))
    return beyond("a slope", slopes, Element.I16.min, Element.I16.max)


class TableOp(ShapeKeepingOp):
    """The table's entry for an i8. An i16 lies between two entries, and gives their mix with 7 fraction bits."""

    name = "tosa.table"
    input = Operand("input1")
    table = Operand()
    TYPES = (Rows(["i8"]), Rows([("i16", "i32")], "output", needs="int16"))
    CONSTRAINTS = (result_shape_mismatch, table_length)
    REQUIREMENTS = (table_slopes,)
    SUPPORT = (tensor_types("i8", "i16", "i32"), constants("table"))

    @property
    def interpolates(self) -> bool:
        return type_name(self.input) == "i16"
