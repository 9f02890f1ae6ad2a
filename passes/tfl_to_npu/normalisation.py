"""Operators that scale each row as a whole."""

from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of
from ...dialects.tfl.normalisation import L2NormalizationOp
from ...hardware.operations import Element, Function, Scale
from ...hardware.output import Output
from ..composites.integers import product
from .fixed_point import as_column, inverse_root
from .lowering import Lowering, stored, zero_point_of


class LowerL2Normalization(Lowering[L2NormalizationOp]):
    """Each value times the inverse root of its row's sum of squares.

    That root is a fraction times `gain`, a power of two. The reference rounds the product once if the gain is at
    least `pivot`. Otherwise it rounds at the pivot, and again after dividing by what is missing.
    """

    ROOTS = (L2NormalizationOp,)

    def lower(self, op: L2NormalizationOp, build: NpuBuilder) -> SSAValue:
        apply = build.elementwise
        element = element_of(op.input)
        zero_point = zero_point_of(op.input)
        depth = shape_of(op.input)[-1]
        pivot = 1 << (4 if element.signed else 11)
        rows = build.reshape(stored(build, op.input), (-1, depth))

        squares = apply(Function.MUL, rows, rows, element=Element.I32, zero_points=(zero_point, zero_point))
        total = build.reshape(build.reduce_sum(squares), (-1,))
        # The total times the gain's square is in 2^27..2^29.
        gain = apply(Function.SHL, 1, apply(Function.ADD, apply(Function.CLZ, total), -4, Output(Scale(1, 1))))
        fraction = as_column(build, inverse_root(build, product(build, product(build, total, gain, 0), gain, 2)))

        largest_total = depth * max(element.max - zero_point, zero_point - element.min) ** 2
        rounds_once = largest_total * pivot**2 < 1 << 29
        values = build.requantize(rows, element=Element.I32, zero_point=zero_point)
        values = product(build, values, as_column(build, gain if rounds_once else apply(Function.MAX, gain, pivot)), 0)
        output = Output(zero_point=zero_point_of(op.result))
        if rounds_once:
            return apply(Function.MUL, values, fraction, output._replace(scale=Scale(1, 35)), element)
        # A factor that is a trifle too large sends ties away from zero.
        missing = apply(Function.ADD, product(build, apply(Function.MIN, gain, pivot), (1 << 30) // pivot, 0), 1)
        values = product(build, values, fraction, 35)
        return apply(
            Function.MUL, values, as_column(build, missing), output._replace(scale=Scale(1, 30), fits=True), element
        )


LOWERINGS = (LowerL2Normalization(),)
