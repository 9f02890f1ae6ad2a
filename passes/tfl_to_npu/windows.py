"""Convolutions, fully connected layers and pools."""

from collections.abc import Callable

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.ops import PoolKind
from ...dialects.quant import quantisation_of
from ...dialects.scale_product import scale_product_of
from ...dialects.tensors import element_of, shape_of
from ...dialects.tfl import windows as tfl
from ...dialects.tfl.base import ConstantOp, constant_value
from ...dialects.tfl.weights import weight_values
from ...hardware.arithmetic import Array
from ...hardware.geometry import POINT
from ...hardware.operations import Element, Rounding, Scale
from ...hardware.output import PLAIN, Output
from ..composites.integers import wrapping_total
from . import computed_weights
from .lowering import Lowering, fused_clamp, stored, zero_point_of
from .sum_scales import sum_scales

Convolve = Callable[[SSAValue, Array, Output, Element], SSAValue]
"""A layer's kernels, for an input, weights, an output stage and the result's type."""


def centred_weights(op: tfl.WeightedOp) -> Array:
    """Without their zero point. A channel with a negative scale is negated, as the hardware's scales have no sign."""
    weights = weight_values(op.weights)
    assert weights is not None
    scales = quantisation_of(op.weights).scales
    if (scales < 0).any():
        signs = np.sign(scales).astype(np.int16)
        return weights * signs.reshape([-1 if axis == op.CHANNEL_AXIS else 1 for axis in range(weights.ndim)])
    return weights if weights.dtype == np.int8 else weights.astype(np.int16) - zero_point_of(op.weights)


def weighted_output(op: tfl.WeightedOp) -> Output:
    bias = constant_value(op.bias)
    clamp = fused_clamp(op)
    multipliers, shifts, rounding = sum_scales(op, scale_product_of(op))
    signs = np.sign(quantisation_of(op.weights).scales).astype(np.int64)
    channels = Output.pack_channels(0 if bias is None else bias.ravel() * signs, multipliers, shifts, op.channels)
    return Output(channels=channels, rounding=rounding, zero_point=zero_point_of(op.result), clamp=clamp)


def weighted_layer(
    build: NpuBuilder, op: tfl.WeightedOp, convolve: Convolve, source: SSAValue, weights: Array, output: Output
) -> SSAValue:
    """If the reference's 32-bit sum can wrap, it is put together from parts of the input's depth, and then scaled."""
    element = element_of(op.result)
    parts = tfl.sum_parts(op) if tfl.sum_overflow(op) else None
    if parts is None:
        return convolve(source, weights, output, element)
    sums: list[SSAValue] = []
    for part in parts:
        start, stop, _ = part.indices(shape_of(source)[3])
        sums.append(convolve(build.slice(source, 3, start, stop - start), weights[..., part], PLAIN, Element.I32))
    bias, multipliers, shifts = output.channel_rows(len(weights)).T
    unbiased = output._replace(channels=Output.pack_channels(0, multipliers, shifts, len(weights)))
    return build.requantize(wrapping_total(build, sums, bias), unbiased, element)


def _convolution(build: NpuBuilder, op: tfl.WeightedOp) -> Convolve:
    window = op.geometry()[0] if isinstance(op, tfl.WindowOp) else POINT
    is_depthwise = isinstance(op, tfl.DepthwiseConv2DOp)

    def convolve(source: SSAValue, weights: Array, output: Output, element: Element) -> SSAValue:
        return build.conv2d(source, weights, window, output, element, zero_point_of(op.input), is_depthwise)

    return convolve


class LowerConv2D(Lowering[tfl.Conv2DOp]):
    """One convolution for each group of channels; or with computed weights, `npu.matmul` on a copy of the windows."""

    ROOTS = (tfl.Conv2DOp,)

    def lower(self, op: tfl.Conv2DOp, build: NpuBuilder) -> SSAValue:
        if not isinstance(op.weights.owner, ConstantOp):
            return computed_weights.convolution(build, op, weighted_output(op))
        source = stored(build, op.input)
        weights = centred_weights(op)
        output = weighted_output(op)
        depth = weights.shape[3]
        count = op.channels * depth // shape_of(source)[3]
        parts = [
            weighted_layer(
                build,
                op,
                _convolution(build, op),
                build.slice(source, 3, start // count * depth, depth),
                weights[start : start + count],
                output.for_channels(start, start + count),
            )
            for start in range(0, op.channels, count)
        ]
        return build.concatenate(parts, 3)


class LowerDepthwise(Lowering[tfl.DepthwiseConv2DOp]):
    """The weights' channel axis moves to the front. Computed weights take a product and a sum for each tap.

    At 16 bits, an i32 bias counts as the i64 that runtimes need.
    """

    ROOTS = (tfl.DepthwiseConv2DOp,)

    def lower(self, op: tfl.DepthwiseConv2DOp, build: NpuBuilder) -> SSAValue:
        if not isinstance(op.weights.owner, ConstantOp):
            return computed_weights.depthwise(build, op, weighted_output(op))
        weights = centred_weights(op).transpose(3, 1, 2, 0)
        return weighted_layer(build, op, _convolution(build, op), stored(build, op.input), weights, weighted_output(op))


def _rounded_once(op: tfl.FullyConnectedOp, output: Output) -> Output:
    scales: list[Scale] = []
    for factor in tfl.over_result_scale(op, tfl.scale_products(op)).tolist():
        scale = tfl.single_rounding_scale(factor, op.result)
        assert scale is not None
        scales.append(scale)
    multipliers, shifts = np.array(scales).T
    bias = output.channel_rows(op.channels)[:, 0]
    channels = Output.pack_channels(bias, multipliers, shifts, op.channels)
    return output._replace(channels=channels, rounding=Rounding.NATURAL)


class LowerFullyConnected(Lowering[tfl.FullyConnectedOp]):
    """A 1x1 convolution over one row of pixels; or if the weights are an activation, products and their sums.

    With 16-bit feature maps, i4 weights count as the i8 that TFLite Micro needs.
    """

    ROOTS = (tfl.FullyConnectedOp,)

    def lower(self, op: tfl.FullyConnectedOp, build: NpuBuilder) -> SSAValue:
        depth = shape_of(op.weights)[-1]
        source = build.reshape(stored(build, op.input), (1, 1, -1, depth))
        output = weighted_output(op)
        if op.scales_in_floating_point:
            output = _rounded_once(op, output)
        if isinstance(op.weights.owner, ConstantOp):
            weights = centred_weights(op).reshape(-1, 1, 1, depth)
            return weighted_layer(build, op, _convolution(build, op), source, weights, output)
        rows = build.reshape(source, shape_of(source)[1:])
        matrix = build.reshape(stored(build, op.weights), (-1, depth))
        columns = build.with_rank(build.transpose(matrix, (1, 0)), 3)
        return build.matmul(rows, columns, (zero_point_of(op.input), zero_point_of(op.weights)), output)


class LowerPool(Lowering[tfl.PoolOp]):
    """TFLite pools stored values, whatever their quantisation."""

    ROOTS = (tfl.AveragePool2DOp, tfl.MaxPool2DOp)

    def lower(self, op: tfl.PoolOp, build: NpuBuilder) -> SSAValue:
        kind = PoolKind.MAX if isinstance(op, tfl.MaxPool2DOp) else PoolKind.AVERAGE
        return build.pool(kind, stored(build, op.input), op.geometry()[0], Output(clamp=fused_clamp(op)))


LOWERINGS = (LowerConv2D(), LowerDepthwise(), LowerFullyConnected(), LowerPool())
