"""Batched products of an activation and a constant. The first operand is BxMxK, the second BxKxN."""

from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import shape_of
from ...hardware.arithmetic import Array
from ...hardware.operations import Element
from ...hardware.output import Output
from ..growth import expect_kernels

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
