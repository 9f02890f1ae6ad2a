"""Operators that change the size of an image."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import shape_of
from ...dialects.tfl import resampling as tfl
from ...hardware.arithmetic import Array
from ...hardware.operations import Element
from ...hardware.output import Output
from ..composites.convolutions import transposed_convolution
from ..composites.interpolation import interpolate
from ..composites.resize import Taps, resize_nearest
from .lowering import Lowering, stored, zero_point_of
from .windows import centred_weights, weighted_layer, weighted_output


def _taps(positions: tfl.Positions) -> Taps:
    first, fraction = np.divmod(positions.numerators, positions.denominator)
    return Taps(first, np.stack((positions.denominator - fraction, fraction), 1))


class LowerResizeBilinear(Lowering[tfl.ResizeBilinearOp]):
    """A narrow kernel for each set of outputs that share weights, or weighted copies along each axis in turn."""

    ROOTS = (tfl.ResizeBilinearOp,)

    def lower(self, op: tfl.ResizeBilinearOp, build: NpuBuilder) -> SSAValue:
        return interpolate(build, stored(build, op.input), _taps(op.positions(1)), _taps(op.positions(2)))


class LowerResizeNearest(Lowering[tfl.ResizeNearestNeighborOp]):
    """The hardware's 2x upscaling, or strided copies along each axis in turn."""

    ROOTS = (tfl.ResizeNearestNeighborOp,)

    def lower(self, op: tfl.ResizeNearestNeighborOp, build: NpuBuilder) -> SSAValue:
        return resize_nearest(build, stored(build, op.input), op.nearest(1), op.nearest(2))


class LowerTransposeConv(Lowering[tfl.TransposeConvOp]):
    """A convolution for each phase of the stride."""

    ROOTS = (tfl.TransposeConvOp,)

    def lower(self, op: tfl.TransposeConvOp, build: NpuBuilder) -> SSAValue:
        window, _ = op.geometry()
        offset = [-padding for padding in window.pad_before]
        size = shape_of(op.result)[1:3]

        def convolve(source: SSAValue, weights: Array, output: Output, element: Element) -> SSAValue:
            zero_point = zero_point_of(op.input)
            return transposed_convolution(
                build, source, weights, window.stride, offset, size, output, element, zero_point
            )

        return weighted_layer(build, op, convolve, stored(build, op.input), centred_weights(op), weighted_output(op))


LOWERINGS = (LowerResizeBilinear(), LowerResizeNearest(), LowerTransposeConv())
