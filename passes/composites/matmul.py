"""Batched products with a constant, and steps that others share. The first operand is BxMxK, the second BxKxN."""

from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.ops import ViewOp
from ...dialects.npu.strided import Strided
from ...dialects.tensors import shape_of
from ...hardware.arithmetic import Array
from ...hardware.operations import Element, Function
from ...hardware.output import FITTING, Output
from ..growth import expect_kernels
from . import wide
from .wide import Wide

SWAPPED = (0, 2, 1)
"""The order of axes that transposes each matrix."""


def times_constant(
    build: NpuBuilder, source: SSAValue, weights: Array, output: Output, element: Element, zero_point: int
) -> SSAValue:
    """A 1x1 convolution for each matrix of the weights, or one for all if they are equal."""
    batch, rows, depth = shape_of(source)
    if (weights == weights[0]).all():
        weights = weights[:1]
    expect_kernels(len(weights))
    images = build.reshape(source, (len(weights), 1, -1, depth))
    parts: list[SSAValue] = []
    for index, matrix in enumerate(weights):
        image = build.slice(images, 0, index, 1)
        parts.append(
            build.conv2d(image, matrix.T[:, None, None], output=output, element=element, zero_point=zero_point)
        )
    return build.reshape(build.concatenate(parts, 0), (batch, rows, -1))


def constant_times(
    build: NpuBuilder, weights: Array, source: SSAValue, output: Output, element: Element, zero_point: int
) -> SSAValue:
    """The same with everything transposed. So the output stage has one scale for all channels."""
    columns = build.transpose(source, SWAPPED)
    product = times_constant(build, columns, weights.transpose(SWAPPED), output, element, zero_point)
    return build.transpose(product, SWAPPED)


def with_dense_rows(build: NpuBuilder, value: SSAValue) -> SSAValue:
    """A transposed operand is copied once, and not for each tile."""
    if not isinstance(value.owner, ViewOp) or value.owner.parameters.strides[-1] == 1:
        return value
    return build.assemble(shape_of(value), [(value, Strided.dense(shape_of(value)))])


def joined_bytes(build: NpuBuilder, low: SSAValue, middle: SSAValue) -> Wide:
    """`low + 256 * middle`."""
    high, rest = wide.split(build, middle, 8)
    return Wide(build.elementwise(Function.ADD, low, build.elementwise(Function.MUL, rest, 1 << 8, FITTING)), high)
