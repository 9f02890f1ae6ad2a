"""MATMUL."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.compound import I48
from ...dialects.tosa import ops as tosa
from ...hardware.arithmetic import Array
from ...hardware.operations import Element
from ...hardware.output import Output
from ..composites.matmul import constant_times, times_constant
from .lowering import stored
from .sums import SumLowering


def _weights(operand: SSAValue, zero_point: int) -> Array:
    return tosa.constant_of(operand).astype(np.int16) - zero_point


class LowerMatMul(SumLowering[tosa.MatMulOp]):
    """A 1x1 convolution if an operand is an i8 constant, and otherwise `npu.matmul`, which takes in an i48 RESCALE."""

    ROOTS = (tosa.MatMulOp,)

    def lower(self, op: tosa.MatMulOp, build: NpuBuilder) -> SSAValue:
        if op.is_wide:
            return build.matmul(stored(build, op.a), stored(build, op.b), element=I48)
        return super().lower(op, build)

    def sums(self, op: tosa.MatMulOp, build: NpuBuilder, output: Output, element: Element) -> SSAValue:
        first = stored(build, op.a)
        second = stored(build, op.b)
        first_zero = tosa.scalar_of(op.a_zp)
        second_zero = tosa.scalar_of(op.b_zp)
        if op.can_be_weights(op.b):
            return times_constant(build, first, _weights(op.b, second_zero), output, element, first_zero)
        if op.can_be_weights(op.a):
            return constant_times(build, _weights(op.a, first_zero), second, output, element, second_zero)
        return build.matmul(first, second, (first_zero, second_zero), output, element)


LOWERINGS = (LowerMatMul(),)
