"""Operators that compute shapes and constants."""

import numpy as np

from ...hardware.arithmetic import Array
from ..constraints import constraint, mismatch, outside
from ..npu.strided import Strided
from ..tensors import MAX_TENSOR_BYTES, Dims, shape_of, size_of
from .accessors import Operand
from .base import integers_in, operator_traits
from .inference import ShapedOp, copy_support, shape_rule
from .open_shapes import require
from .traits import SizedByOperand
from .views import ViewOp


@constraint("A shape is folded into a constant, which needs a static input and a result that is no graph output.")
def folded_shape(op: "ShapeOp") -> str | None:
    return "this SHAPE was not folded into a constant"


class ShapeOp(ShapedOp):
    """The extents of the input's axes."""

    name = "tfl.shape"
    OPTIONS = "ShapeOptions"
    CONSTRAINTS = (shape_rule("ShapeLength", "The result has a value for each of the input's axes."),)
    SUPPORT = (folded_shape,)

    def derive_shapes(self) -> list[Dims]:
        return [(len(shape_of(self.input)),)]

    def fold(self) -> list[Array]:
        """The input need not be constant."""
        return [np.array(shape_of(self.input))]


class FillOp(ViewOp):
    """A tensor of the given shape, in which every element is the one value of the input."""

    name = "tfl.fill"
    shape = Operand(0)
    input = Operand(1)
    CONSTRAINTS = (shape_rule("FillShapes", "There is one value, and the result has the given shape."),)
    SUPPORT = copy_support((input,))
    traits = operator_traits(SizedByOperand())

    def views(self) -> list[Strided]:
        shape = integers_in(self.shape, "shape")
        require(mismatch("a count of values of", 1, size_of(self.input)))
        require(outside("an extent", shape, 0, MAX_TENSOR_BYTES))
        return [Strided.dense(()).broadcast(shape)]


OPS = (ShapeOp, FillOp)
