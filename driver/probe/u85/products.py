"""Programs that try the multipliers: formats of weights, matrices, and where the sums start."""

import numpy as np

from ....hardware.arithmetic import Array
from ....hardware.geometry import BRICK, Window
from ....hardware.operations import Element, Function
from ....hardware.u85.commands import Accumulators, Operation, Start, Storage, WeightFormat
from ..answers import convolved, divided, stored
from ..builder import SHAPE, Layer
from .builder import BLOCK, U85Builder, dividing, kernel

_SPARSE_GROUP = 4
_DEEP_WEIGHTS = (72, 1, 1, 72)
"""They take two blocks of channels and two slices of inputs on every size, so some slices are read backwards."""
_WIDE_WEIGHTS = (20, 3, 3, 4)


def _convolve(build: U85Builder, layer: Layer, weight_format: WeightFormat, stride: int = 1) -> Array:
    _, height, width, depth = layer.weights.shape
    values = build.values((2 * stride + height, 4 * stride + width, depth))
    expected = convolved(values, layer)[::stride, ::stride]
    build.add(build.convolution(build.input(values), layer, build.output(expected.shape), weight_format, stride))
    return stored(expected)


def weights(weight_format: WeightFormat, build: U85Builder) -> Array:
    """The stride changes the order of part-kernel weights."""
    layer = build.layer(_WIDE_WEIGHTS if weight_format.part_kernel else _DEEP_WEIGHTS, shift=10)
    if weight_format.sparse:
        groups = layer.weights.reshape(-1, _SPARSE_GROUP)
        places = build.random(groups.shape, 0, 999).argsort(1)
        groups[places % 2 == 0] = 0
    return _convolve(build, layer, weight_format, stride=2 if weight_format.part_kernel else 1)


def weights_from_palette(entries: int, build: U85Builder) -> Array:
    layer = build.layer(_DEEP_WEIGHTS, shift=10)
    palette = np.append(build.random((entries - 1,), -127, 127), 0)
    return _convolve(build, layer._replace(weights=palette[layer.weights % entries]), WeightFormat(fast=True))


def depthwise_weights(build: U85Builder) -> Array:
    values = build.values(SHAPE)
    layer = build.layer((SHAPE[2], 3, 4, 1), shift=9)
    expected = convolved(values, layer, Function.DEPTHWISE)
    source = build.input(values)
    build.add(build.convolution(source, layer, build.output(expected.shape), operation=Operation.DEPTHWISE))
    return stored(expected)


def conv_16_bit_to_32_bit(build: U85Builder) -> Array:
    values = build.values(SHAPE, Element.I16)
    layer = build.layer((8, 2, 2, SHAPE[2]), shift=1)
    expected = convolved(values, layer)
    build.add(build.convolution(build.input(values, Element.I16), layer, build.output(expected.shape, Element.I32)))
    return stored(expected, Element.I32)


def weights_from_ifm2(element: Element, build: U85Builder) -> Array:
    left = build.values((1, 7, 70), element)
    transposed_right = build.values((1, 20, 70), element)
    shift = element.bits + 2
    expected = divided(left @ transposed_right[0].T, shift)
    operands = [build.input(values, element) for values in (left, transposed_right)]
    product = kernel(Operation.MATMUL, operands[0], build.output(expected.shape, element), operands[1])
    build.add(product._replace(scale=dividing(shift), accumulators=Accumulators(32 if element.bits == 8 else 48)))
    return stored(expected, element)


def start_from_ifm2(build: U85Builder) -> Array:
    values = build.values(SHAPE)
    layer = build.layer((8, 1, 1, SHAPE[2]), shift=10)
    earlier = build.random((*SHAPE[:2], 8), -50000, 50000)
    source = build.input(values)
    start = build.input(earlier, Element.I32)
    made = build.convolution(source, layer, build.output(earlier.shape))
    build.add(made._replace(ifm2=start, accumulators=Accumulators(start=Start.IFM2)))
    return stored(convolved(values, layer._replace(bias=layer.bias + earlier)))


def kept_accumulators(build: U85Builder) -> Array:
    """Three kernels add up their windows, and the last divides."""
    height, width, _ = BLOCK
    parts = [build.values((height, width + 1, BRICK)) for _ in range(3)]
    sources = [build.input(part) for part in parts]
    result = build.output(BLOCK)
    first, second, last = (
        kernel(Operation.SUM_POOL, source, result)._replace(window=Window((1, 2))) for source in sources
    )
    build.add(
        first._replace(ofm_storage=Storage.NONE, accumulators=Accumulators(has_output=False)),
        second._replace(ofm_storage=Storage.NONE, accumulators=Accumulators(start=Start.KEEP, has_output=False)),
        last._replace(scale=dividing(2), accumulators=Accumulators(start=Start.KEEP)),
    )
    total: Array = np.sum(parts, 0)
    return stored(divided(total[:, 1:] + total[:, :-1], 2))
