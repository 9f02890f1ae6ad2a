"""Operators that change the size of an image."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.resize import ResizeMode, Sampling
from ...dialects.tensors import shape_of
from ...dialects.tfl import resampling as tfl
from ...hardware.arithmetic import Array
from ...hardware.operations import Element
from ...hardware.output import Output
from ..composites.convolutions import transposed_convolution
from ..composites.resize import HEIGHT, WIDTH, growth_order
from .lowering import Lowering, stored, zero_point_of
from .windows import centred_weights, weighted_layer, weighted_output


def _bilinear_sampling(op: tfl.ResizeBilinearOp, axis: int) -> Sampling:
    positions, unit = op.unclamped_positions(axis)
    step = positions[1] - positions[0] if len(positions) > 1 else unit
    return Sampling(unit, int(step), int(positions[0]))


class LowerResizeBilinear(Lowering[tfl.ResizeBilinearOp]):
    """`npu.resize`, at the reference's own positions."""

    ROOTS = (tfl.ResizeBilinearOp,)

    def lower(self, op: tfl.ResizeBilinearOp, build: NpuBuilder) -> SSAValue:
        _, height, width, _ = shape_of(op.result)
        rows = _bilinear_sampling(op, HEIGHT)
        columns = _bilinear_sampling(op, WIDTH)
        return build.resize(ResizeMode.AVERAGE, stored(build, op.input), (height, width), rows, columns)


def _nearest_sampling(op: tfl.ResizeNearestNeighborOp, axis: int) -> Sampling | None:
    """None if the reference, which works in float32, takes other inputs than the true positions give."""
    step = op.step(axis)
    offset = step.numerator if op.half_pixel_centers else 0
    if not op.align_corners:
        # Then the reference rounds down.
        offset -= step.denominator
    sampling = Sampling(2 * step.denominator, 2 * step.numerator, offset)
    taken = sampling.nearest(shape_of(op.input)[axis], shape_of(op.result)[axis])
    return sampling if np.array_equal(taken, op.nearest(axis)) else None


class LowerResizeNearest(Lowering[tfl.ResizeNearestNeighborOp]):
    """`npu.resize`; or where float32 errors space the reference's positions unevenly, a gather along each axis."""

    ROOTS = (tfl.ResizeNearestNeighborOp,)

    def lower(self, op: tfl.ResizeNearestNeighborOp, build: NpuBuilder) -> SSAValue:
        image = stored(build, op.input)
        _, height, width, _ = shape_of(op.result)
        rows = _nearest_sampling(op, HEIGHT)
        columns = _nearest_sampling(op, WIDTH)
        if rows and columns:
            return build.resize(ResizeMode.NEAREST, image, (height, width), rows, columns)
        for axis in growth_order(image, height, width):
            image = build.take(image, op.nearest(axis), axis)
        return image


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
