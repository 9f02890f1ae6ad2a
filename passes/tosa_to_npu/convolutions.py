"""Convolutions with constant weights."""

from typing import TypeVar

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.tosa import ops as tosa
from ...hardware.arithmetic import Array
from ...hardware.geometry import Window
from ...hardware.operations import Element
from ...hardware.output import Output
from ..composites.convolutions import Depth, convolution_3d, transposed_convolution
from .lowering import stored
from .sums import SumLowering

ConvolutionT = TypeVar("ConvolutionT", bound=tosa.ConvolutionOp)


def _window(op: tosa.ForwardConvolutionOp) -> Window:
    """Along the last two spatial axes."""
    *_, top, bottom, left, right = op.pad
    *_, stride_y, stride_x = op.stride
    *_, dilation_y, dilation_x = op.dilation
    return Window(
        stride=(stride_y, stride_x),
        dilation=(dilation_y, dilation_x),
        pad_before=(top, left),
        pad_after=(bottom, right),
    )


class _ConvolutionLowering(SumLowering[ConvolutionT]):
    def bias(self, op: ConvolutionT) -> Array:
        return tosa.constant_of(op.bias).astype(np.int64)


class LowerConv2D(_ConvolutionLowering[tosa.ForwardConvolutionOp]):
    """One convolution, with the bias in its output stage."""

    ROOTS = (tosa.Conv2DOp, tosa.DepthwiseConv2DOp)

    def sums(self, op: tosa.ForwardConvolutionOp, build: NpuBuilder, output: Output, element: Element) -> SSAValue:
        source = stored(build, op.input)
        zero_point = tosa.scalar_of(op.input_zp)
        is_depthwise = isinstance(op, tosa.DepthwiseConv2DOp)
        return build.conv2d(source, op.filters(), _window(op), output, element, zero_point, is_depthwise)


class LowerConv3D(_ConvolutionLowering[tosa.Conv3DOp]):
    """A convolution of each output plane, whose input planes are stacked as channels."""

    ROOTS = (tosa.Conv3DOp,)

    def sums(self, op: tosa.Conv3DOp, build: NpuBuilder, output: Output, element: Element) -> SSAValue:
        source = stored(build, op.input)
        zero_point = tosa.scalar_of(op.input_zp)
        front, back, *_ = op.pad
        depth = Depth(op.stride[0], op.dilation[0], front, back)
        return convolution_3d(build, source, op.filters(), depth, _window(op), output, element, zero_point)


class LowerTransposeConv2D(_ConvolutionLowering[tosa.TransposeConv2DOp]):
    """A convolution for each phase of the stride, with their results interleaved."""

    ROOTS = (tosa.TransposeConv2DOp,)

    def sums(self, op: tosa.TransposeConv2DOp, build: NpuBuilder, output: Output, element: Element) -> SSAValue:
        source = stored(build, op.input)
        zero_point = tosa.scalar_of(op.input_zp)
        top, _, left, _ = op.out_pad
        return transposed_convolution(
            build, source, op.filters(), op.stride, (top, left), op.output_size(), output, element, zero_point
        )


LOWERINGS = (LowerConv2D(), LowerConv3D(), LowerTransposeConv2D())
