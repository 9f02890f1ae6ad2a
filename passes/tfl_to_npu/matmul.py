"""Products of two matrices."""

import math

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.scale_product import scale_product_of
from ...dialects.tensors import element_of, shape_of
from ...dialects.tfl import matmul as tfl
from ...dialects.tfl.base import constant_value
from ...hardware.arithmetic import Array
from ...hardware.operations import Scale
from ...hardware.output import PLAIN, Output
from ..composites.matmul import constant_times, times_constant
from .lowering import Lowering, stored, zero_point_of
from .sum_scales import sum_scales

_LHS = 0
_RHS = 1
_FEW_MATRICES = 8
_FEW_PRODUCTS = 256
"""A convolution for each of many smaller matrices is slower than multiplying them all elementwise."""


def _zero_point(op: tfl.BatchMatMulOp, index: int) -> int:
    return 0 if op.gives_sums else zero_point_of(op.operands[index])


def _output(op: tfl.BatchMatMulOp) -> Output:
    if op.gives_sums:
        return PLAIN
    multipliers, shifts, rounding = sum_scales(op, scale_product_of(op))
    return Output(Scale(int(multipliers[0]), int(shifts[0])), rounding=rounding, zero_point=zero_point_of(op.result))


def _matrices(op: tfl.BatchMatMulOp, build: NpuBuilder, index: int) -> SSAValue:
    """An operand with its adjoint taken, and a single batch axis."""
    value = stored(build, op.operands[index])
    matrix = op.matrix_shape(index)[-2:]
    shape = (*shape_of(op.result)[:-2], *matrix)
    value = build.with_rank(build.transpose(value, op.axis_order(index)), len(shape))
    return build.reshape(build.broadcast(value, shape), (-1, *matrix))


def _weights(op: tfl.BatchMatMulOp, index: int) -> Array | None:
    """The same for an operand that is best made a convolution's weights, without its zero point."""
    operand = op.operands[index]
    *batch, rows, columns = shape_of(op.result)
    array = constant_value(operand)
    if array is None or array.dtype != np.int8:
        return None
    array = array.transpose(op.axis_order(index)).astype(np.int16) - _zero_point(op, index)
    matrix = array.shape[-2:]
    if array.size == math.prod(matrix):
        return array.reshape(1, *matrix)
    if math.prod(batch) > _FEW_MATRICES and rows * columns * op.matrix_shape(_LHS)[-1] < _FEW_PRODUCTS:
        return None
    return np.broadcast_to(array, (*batch, *matrix)).reshape(-1, *matrix)


class LowerBatchMatMul(Lowering[tfl.BatchMatMulOp]):
    """1x1 convolutions if an operand is an i8 constant, and otherwise `npu.matmul`."""

    ROOTS = (tfl.BatchMatMulOp,)

    def lower(self, op: tfl.BatchMatMulOp, build: NpuBuilder) -> SSAValue:
        output = _output(op)
        element = element_of(op.result)
        first_zero = _zero_point(op, _LHS)
        second_zero = _zero_point(op, _RHS)
        if (weights := _weights(op, _RHS)) is not None:
            return times_constant(build, _matrices(op, build, _LHS), weights, output, element, first_zero)
        if (weights := _weights(op, _LHS)) is not None:
            return constant_times(build, weights, _matrices(op, build, _RHS), output, element, second_zero)
        first = _matrices(op, build, _LHS)
        second = _matrices(op, build, _RHS)
        return build.matmul(first, second, (first_zero, second_zero), output, element)


LOWERINGS = (LowerBatchMatMul(),)
