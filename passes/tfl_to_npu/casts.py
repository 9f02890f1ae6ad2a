"""CAST between integers and booleans."""

from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import dtype_of, element_of
from ...dialects.tfl.movement import CastOp
from ...dialects.tfl.rules import I32, is_boolean
from ...hardware.operations import Function
from ..composites.integers import converted, is_nonzero, wrapped
from .lowering import Lowering, stored
from .words import Word, has_two_words


def _sign_extended(build: NpuBuilder, value: SSAValue) -> SSAValue:
    """Each value twice, of which the second is clamped to its sign. So no kernel writes with gaps."""
    column = build.reshape(converted(build, value, I32), (-1, 1))
    floored = build.elementwise(Function.MAX, column, build.constant([I32.min, -1], I32))
    return build.elementwise(Function.MIN, floored, build.constant([I32.max, 0], I32))


class LowerCast(Lowering[CastOp]):
    """Widening is a copy, narrowing a view of the low bytes, and a boolean says whether any bit is set."""

    ROOTS = (CastOp,)

    def lower(self, op: CastOp, build: NpuBuilder) -> SSAValue:
        if dtype_of(op.input) == dtype_of(op.result):
            return stored(build, op.input)
        low = Word.lowest(op.input).of(build, op.input)
        if has_two_words(op.result):
            return _sign_extended(build, low)
        if not is_boolean(op.result):
            return wrapped(build, low, element_of(op.result))
        if not has_two_words(op.input):
            return is_nonzero(build, low)
        high = Word.HIGH.of(build, op.input)
        return build.elementwise(Function.MAX, is_nonzero(build, low), is_nonzero(build, high))
