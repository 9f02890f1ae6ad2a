"""Convolutions with constant weights."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.constraints import constraint
from ...dialects.npu.builder import NpuBuilder
from ...dialects.sum_bounds import weighted_sums
from ...dialects.tensors import shape_of
from ...dialects.tosa import ops as tosa
from ...hardware.arithmetic import Array
from ...hardware.geometry import Window
from ...hardware.operations import Element
from ...hardware.output import Output
from ..composites.convolutions import Depth, convolution_3d, transposed_convolution
from .lowering import constant, constants, scalar, stored, types
from .sums import SumLowering, accumulator_fault, is_wide, wide_users


def _weights(op: tosa.ConvolutionOp) -> Array:
    """With the output channels first and no zero point."""
    weights, zero_point = constant(op, "weight"), scalar(op, "weight_zp")
    if isinstance(op, tosa.DepthwiseConv2DOp):
        weights = weights.reshape(*weights.shape[:2], 1, -1).transpose(3, 0, 1, 2)
    return weights.astype(np.int16) - zero_point if zero_point else weights


def _window(op: tosa.ConvolutionOp) -> Window:
    """Along the last two spatial axes."""
    top, bottom, left, right = op.attr("pad")[-4:]
    stride, dilation = tuple(op.attr("stride")[-2:]), tuple(op.attr("dilation")[-2:])
    return Window(stride=stride, dilation=dilation, pad_before=(top, left), pad_after=(bottom, right))


@constraint(
    "No i16 input can take a channel's sum, with or without its bias, past 40 bits; or past 32 if it is returned."
)
def accumulator_range(op: tosa.ConvolutionOp) -> str | None:
    if not is_wide(op):
        return None
    weights = _weights(op)
    sums = weighted_sums(weights.reshape(len(weights), -1), (Element.I16.min, Element.I16.max))
    return accumulator_fault(op, sums, constant(op, "bias"))


class _ConvolutionLowering(SumLowering[tosa.ConvolutionOp]):
    SUPPORT = (
        types("i4", "i8", "i16", "i32", "i48"),
        constants("weight", "bias", "input_zp", "weight_zp"),
        wide_users,
        accumulator_range,
    )

    def bias(self, op: tosa.ConvolutionOp) -> Array:
        return constant(op, "bias").astype(np.int64)


class LowerConv2D(_ConvolutionLowering):
    """One convolution, with the bias in its output stage."""

    ROOTS = (tosa.Conv2DOp, tosa.DepthwiseConv2DOp)

    def sums(self, op: tosa.ConvolutionOp, build: NpuBuilder, output: Output, element: Element) -> SSAValue:
        source, is_depthwise = stored(build, op.input), isinstance(op, tosa.DepthwiseConv2DOp)
        return build.conv2d(source, _weights(op), _window(op), output, element, scalar(op, "input_zp"), is_depthwise)


class LowerConv3D(_ConvolutionLowering):
    """A convolution of each output plane, whose input planes are stacked as channels."""

    ROOTS = (tosa.Conv3DOp,)

    def sums(self, op: tosa.ConvolutionOp, build: NpuBuilder, output: Output, element: Element) -> SSAValue:
        source, depth = (
            stored(build, op.input),
            Depth(op.attr("stride")[0], op.attr("dilation")[0], *op.attr("pad")[:2]),
        )
        return convolution_3d(build, source, _weights(op), depth, _window(op), output, element, scalar(op, "input_zp"))


class LowerTransposeConv2D(_ConvolutionLowering):
    """A convolution for each phase of the stride, with their results interleaved."""

    ROOTS = (tosa.TransposeConv2DOp,)

    def sums(self, op: tosa.ConvolutionOp, build: NpuBuilder, output: Output, element: Element) -> SSAValue:
        source, offset, size = stored(build, op.input), op.attr("out_pad")[::2], shape_of(op.result)[1:3]
        return transposed_convolution(
            build, source, _weights(op), op.attr("stride"), offset, size, output, element, scalar(op, "input_zp")
        )


LOWERINGS = (LowerConv2D(), LowerConv3D(), LowerTransposeConv2D())
