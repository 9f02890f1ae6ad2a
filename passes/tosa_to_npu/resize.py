"""RESIZE."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import shape_of
from ...dialects.tosa import ops as tosa
from ...hardware.operations import Element
from ...hardware.output import Output
from ..composites import wide
from ..composites.resize import Taps, resize_nearest, resize_weighted, resize_weighted_wide
from .lowering import constant, constants, stored, types
from .sums import SumLowering, is_wide, wide_users


def _taps(op: tosa.ResizeOp, axis: int) -> Taps:
    numerator, denominator = constant(op, "scale")[2 * axis : 2 * axis + 2]
    positions = np.arange(shape_of(op.result)[1 + axis]) * denominator + constant(op, "offset")[axis]
    first, fraction = np.divmod(positions, numerator)
    return Taps(first, np.stack((numerator - fraction, fraction), 1))


def _passes_32_bits(op: tosa.ResizeOp) -> bool:
    return is_wide(op) and -Element.I16.min * int(constant(op, "scale")[::2].prod()) > wide.MAX_LOW


class LowerResize(SumLowering[tosa.ResizeOp]):
    """Nearest is the hardware's 2x upscaling, or strided copies.

    Bilinear is a depthwise convolution for each phase of a small scale, or weighted copies along each axis in turn.
    """

    ROOTS = (tosa.ResizeOp,)
    SUPPORT = (types("i8", "i16", "i32", "i48"), constants("scale", "offset", "border"), wide_users)

    def wide_sums(self, op: tosa.ResizeOp, build: NpuBuilder) -> wide.Wide:
        if _passes_32_bits(op):
            return resize_weighted_wide(build, stored(build, op.input), _taps(op, 0), _taps(op, 1))
        return super().wide_sums(op, build)

    def sums(self, op: tosa.ResizeOp, build: NpuBuilder, output: Output, element: Element) -> SSAValue:
        if _passes_32_bits(op):
            return wide.rescale(build, self.wide_sums(op, build), output, element)
        source, taps = stored(build, op.input), (_taps(op, 0), _taps(op, 1))
        if op.attr("mode") == "BILINEAR":
            return resize_weighted(build, source, *taps, output, element)
        rows, columns = (
            (first + (weights[:, 1] >= weights[:, 0])).clip(0, extent - 1)
            for (first, weights), extent in zip(taps, shape_of(source)[1:3], strict=True)
        )
        return resize_nearest(build, source, rows, columns)


LOWERINGS = (LowerResize(),)
