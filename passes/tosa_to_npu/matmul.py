"""MATMUL."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.constraints import constraint, outside
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.compound import MAX_PRODUCT_DEPTH
from ...dialects.tensors import shape_of
from ...dialects.tosa import ops as tosa
from ...hardware.arithmetic import Array
from ...hardware.operations import Element
from ...hardware.output import Output
from ..composites import wide
from ..composites.matmul import constant_times, times_constant
from ..decompose.matmul import matmul_16_bit
from .lowering import constants, scalar, stored, types
from .sums import SumLowering, is_wide, wide_users


def _weights(op: tosa.MatMulOp, name: str) -> Array | None:
    """An operand that can be a convolution's weights, without its zero point."""
    array = None if is_wide(op) else tosa.constant_value(op.operand(name))
    return None if array is None else array.astype(np.int16) - scalar(op, f"{name}_zp")


@constraint(f"Unless an operand is an i8 constant, at most {MAX_PRODUCT_DEPTH} products are summed.")
def product_count(op: tosa.MatMulOp) -> str | None:
    has_weights = any(_weights(op, name) is not None for name in "AB")
    return None if has_weights else outside("a depth", shape_of(op.input)[2], 1, MAX_PRODUCT_DEPTH)


class LowerMatMul(SumLowering[tosa.MatMulOp]):
    """A 1x1 convolution if an operand is an i8 constant, and otherwise `npu.matmul`, or at 48 bits its composite."""

    ROOTS = (tosa.MatMulOp,)
    SUPPORT = (types("i8", "i16", "i32", "i48"), constants("A_zp", "B_zp"), wide_users, product_count)

    def wide_sums(self, op: tosa.MatMulOp, build: NpuBuilder) -> wide.Wide:
        return matmul_16_bit(build, stored(build, op.operand("A")), stored(build, op.operand("B")))

    def sums(self, op: tosa.MatMulOp, build: NpuBuilder, output: Output, element: Element) -> SSAValue:
        if is_wide(op):
            return wide.rescale(build, self.wide_sums(op, build), output, element)
        first = stored(build, op.operand("A"))
        second = stored(build, op.operand("B"))
        first_zero = scalar(op, "A_zp")
        second_zero = scalar(op, "B_zp")
        if (weights := _weights(op, "B")) is not None:
            return times_constant(build, first, weights, output, element, first_zero)
        if (weights := _weights(op, "A")) is not None:
            return constant_times(build, weights, second, output, element, second_zero)
        return build.matmul(first, second, (first_zero, second_zero), output, element)


LOWERINGS = (LowerMatMul(),)
