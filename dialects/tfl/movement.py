"""Operators that only move elements. Those here keep their order; the rest are views and assemblies."""

import math
from collections.abc import Sequence

import numpy as np
from xdsl.ir import Operation

from ...hardware.arithmetic import Array
from ..constraints import constraint, mismatch, outside
from ..folding import FoldsToOperand
from ..tensors import MAX_TENSOR_BYTES, Dims, shape_of, size_of
from . import assemblies, indexing, rules, selection, views
from .accessors import Operand, Option, OptionalOperand
from .base import ConstantOp, Operator, integers_in, is_plain_integer, operator_traits, required_constant
from .inference import (
    MergesWithProducer,
    ShapedOp,
    axis_within,
    copy_support,
    has_elements,
    is_open,
    shape_rule,
    static_shapes,
)
from .open_shapes import require
from .tables import Table
from .traits import Rearranges


def _size_fault(op: ShapedOp) -> str | None:
    return mismatch("a result size of", size_of(op.input), size_of(op.result))


@constraint("The result has as many elements as the input.")
def element_count(op: ShapedOp) -> str | None:
    fault = _size_fault(op)
    return fault if fault and not is_open(op) else None


@constraint("The stored result shape holds the input's elements, even where its signature leaves it open.")
def stored_size(op: ShapedOp) -> str | None:
    return _size_fault(op)


class ReshapingOp(ShapedOp):
    """The result has the input's elements, in their order."""

    traits = operator_traits(Rearranges(), FoldsToOperand(), MergesWithProducer())

    def fold(self) -> list[Array]:
        return [required_constant(self.input)]

    def merged_with_producer(self) -> Sequence[Operation]:
        inner = self.input.owner
        if not (isinstance(inner, ReshapingOp) and self.may_be_rewritten() and inner.may_be_rewritten()):
            return ()
        extents = shape_of(self.result)
        # A file cannot tell the empty shape of a scalar from a tensor without data.
        if not extents:
            return ()
        shape = ConstantOp.of(np.array(extents, np.int32))
        record = Operator(options=Table.of("ReshapeOptions", new_shape=extents), position=self.parameters.position)
        return shape, ReshapeOp.build(record, [inner.input, shape.result], self.result_types)


class ReshapeOp(ReshapingOp):
    """The input's elements, in their order, under another shape.

    TFLite Micro goes by the result's stored shape and never reads the new shape, so no rule compares them.
    """

    name = "tfl.reshape"
    shape = OptionalOperand(1)
    new_shape = Option[tuple[int, ...] | None]()
    OPTIONS = "ReshapeOptions"
    CONSTRAINTS = (element_count, rules.same_type)
    SUPPORT = (rules.types(*rules.MOVED_TYPES), rules.not_empty, stored_size)

    def derive_shapes(self) -> list[Dims]:
        is_given = self.shape is not None and len(shape_of(self.shape)) == 1
        shape = integers_in(self.shape, "shape") if is_given else list(self.new_shape or ())
        require(outside("an extent", shape, -1, MAX_TENSOR_BYTES) or outside("a count of -1", shape.count(-1), 0, 1))
        rest = size_of(self.input) // max(abs(math.prod(shape)), 1)
        shape = [rest if extent < 0 else extent for extent in shape]
        require(mismatch("a new shape with a size of", size_of(self.input), math.prod(shape)))
        return [tuple(shape)]


class SqueezeOp(ReshapingOp):
    """The input without the given axes of extent 1, or without all of them."""

    name = "tfl.squeeze"
    squeeze_dims = Option[tuple[int, ...] | None]()
    OPTIONS = "SqueezeOptions"
    CONSTRAINTS = (shape_rule("SqueezeShapes", "The result is the input without some axes of extent 1."),)
    SUPPORT = copy_support()

    def derive_shapes(self) -> list[Dims]:
        shape = shape_of(self.input)
        axes = {axis_within(axis, len(shape)) for axis in self.squeeze_dims or ()}
        require(outside("a squeezed extent", [shape[axis] for axis in axes], 1, 1))
        return [tuple(n for axis, n in enumerate(shape) if (axis not in axes if axes else n != 1))]


class ExpandDimsOp(ReshapingOp):
    """The input with a new axis of extent 1."""

    name = "tfl.expand_dims"
    axis = Operand(1)
    CONSTRAINTS = (shape_rule("ExpandDimsShapes", "The result is the input with one more axis, of extent 1."),)
    SUPPORT = ReshapeOp.SUPPORT

    def derive_shapes(self) -> list[Dims]:
        shape = shape_of(self.input)
        axis = axis_within(integers_in(self.axis, "axis", 1)[0], len(shape) + 1)
        return [(*shape[:axis], 1, *shape[axis:])]


class CastOp(ShapedOp):
    """Each stored value, converted to the type of the result as in C."""

    name = "tfl.cast"
    OPTIONS = "CastOptions"
    CONSTRAINTS = (shape_rule("CastShapes", "The result has the input's shape."),)
    SUPPORT = (rules.types(*rules.MOVED_TYPES, mixed=True), has_elements, static_shapes)
    traits = operator_traits(FoldsToOperand())

    def derive_shapes(self) -> list[Dims]:
        return [shape_of(self.input)]

    def fold(self) -> list[Array] | None:
        """Integers wrap as they are stored."""
        is_integral = is_plain_integer(self.input) and is_plain_integer(self.result)
        return [required_constant(self.input)] if is_integral else None


RESHAPES = (ReshapeOp, SqueezeOp, ExpandDimsOp)
OPS = (*RESHAPES, CastOp, *views.OPS, *assemblies.OPS, *indexing.OPS, *selection.OPS)
