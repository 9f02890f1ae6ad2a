"""Integer operations and reductions, from the kernels that every chip has."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.integers import IntegerKind, IntegerOp, ReduceOp
from ...dialects.npu.ops import PoolKind
from ...dialects.tensors import element_of, shape_of
from ..composites import integers
from ..composites.bitwise import BitFunction, bitwise
from ..composites.division import divide
from ..composites.functions import interpolated_widely
from ..composites.reductions import maximum_along, minimum_along, sum_along
from ..rewriting import Pattern

_BITWISE: dict[IntegerKind, BitFunction] = {
    IntegerKind.AND: np.bitwise_and,
    IntegerKind.OR: np.bitwise_or,
    IntegerKind.XOR: np.bitwise_xor,
}
_COMPOSITES = {
    IntegerKind.EQUAL: integers.equal,
    IntegerKind.GREATER: integers.greater,
    IntegerKind.MULTIPLY: integers.wrapping_product,
    IntegerKind.DIVIDE: divide,
    IntegerKind.SHIFT_LEFT: integers.shift_left,
    IntegerKind.SHIFT_RIGHT: integers.shift_right,
    IntegerKind.SHIFT_RIGHT_LOGICAL: integers.shift_right_logically,
}
_REDUCTIONS = {PoolKind.MAX: maximum_along, PoolKind.MIN: minimum_along, PoolKind.SUM: sum_along}


def _composite(op: IntegerOp, build: NpuBuilder) -> SSAValue:
    kind, pairs = op.parameters
    first = op.operands[0]
    last = op.operands[-1]
    if pairs is not None:
        return interpolated_widely(build, first, pairs.array)
    match kind:
        case IntegerKind.TRUNCATE:
            return integers.wrapped(build, first, element_of(op.res))
        case IntegerKind.SELECT:
            return integers.select(build, *op.operands)
        case IntegerKind.GREATER_EQUAL:
            return integers.greater(build, first, last, or_equal=True)
        case IntegerKind.SHIFT_RIGHT_ROUNDED:
            return integers.shift_right(build, first, last, rounds=True)
        case IntegerKind.AND | IntegerKind.OR | IntegerKind.XOR:
            return bitwise(build, _BITWISE[kind], first, last)
        case _:
            return _COMPOSITES[kind](build, first, last)


class DecomposeInteger(Pattern[IntegerOp]):
    ROOTS = (IntegerOp,)

    def rewrite(self, op: IntegerOp, build: NpuBuilder) -> SSAValue:
        return build.reshape(_composite(op, build), shape_of(op.res))


class DecomposeReduction(Pattern[ReduceOp]):
    ROOTS = (ReduceOp,)

    def rewrite(self, op: ReduceOp, build: NpuBuilder) -> SSAValue:
        kind, axis = op.parameters
        return build.reshape(_REDUCTIONS[kind](build, op.source, axis), shape_of(op.res))


PATTERNS = (DecomposeInteger(), DecomposeReduction())
