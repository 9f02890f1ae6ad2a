"""Writing a tiny program command by command, so that no optimisation can take away what it is there to try."""

import math
from typing import NamedTuple

import numpy as np

from ...hardware.arithmetic import Array
from ...hardware.feature_maps import FeatureMap, Layout, Span, Tiles, dense_strides
from ...hardware.geometry import Shape, round_up
from ...hardware.operations import Element
from ...hardware.systems import ARENA_REGION, CONSTANTS_REGION

SHAPE: Shape = (5, 6, 20)
"""No extent is a multiple of a block's."""
_ALIGNMENT = 16


class Layer(NamedTuple):
    """The constants of a convolution. Its sums are divided by `1 << shift`, with ties rounded up."""

    weights: Array
    bias: Array
    shift: int


def _dense_map(base: int, shape: Shape, element: Element) -> FeatureMap:
    return FeatureMap(ARENA_REGION, base, shape, element, dense_strides(shape, element, Layout.NHWC))


def _padded(data: bytes) -> bytes:
    return data.ljust(round_up(len(data), _ALIGNMENT), b"\0")


def rotated(feature_map: FeatureMap, rows: int) -> FeatureMap:
    """A rolling buffer in two tiles: the map begins `rows` rows into its memory, and wraps round to the start."""
    height, width, _ = feature_map.shape
    tiles = Tiles(height - rows, height - rows, width, (0, feature_map.base, 0))
    return feature_map._replace(base=feature_map.base + rows * feature_map.strides[0], tiles=tiles)


class ProbeBuilder:
    """Lays the arena out in the order of the calls: first the inputs, then one output, then any working space."""

    def __init__(self) -> None:
        self.constants = b""
        self.inputs = b""
        self.output_offset = 0
        self.arena_bytes = 0
        self._generator = np.random.default_rng(0)

    def random(self, shape: tuple[int, ...], low: int, high: int) -> Array:
        return self._generator.integers(low, high, shape, endpoint=True)

    def values(self, shape: Shape, element: Element = Element.I8) -> Array:
        return self.random(shape, element.min, element.max)

    def space(self, shape: Shape, element: Element = Element.I8) -> FeatureMap:
        feature_map = _dense_map(self.arena_bytes, shape, element)
        self.arena_bytes += round_up(math.prod(shape) * element.size, _ALIGNMENT)
        return feature_map

    def input(self, values: Array, element: Element = Element.I8) -> FeatureMap:
        assert len(self.inputs) == self.arena_bytes, "the inputs come first"
        self.inputs += _padded(values.astype(element.dtype).tobytes())
        return self.space(values.shape, element)

    def output(self, shape: Shape, element: Element = Element.I8) -> FeatureMap:
        self.output_offset = self.arena_bytes
        return self.space(shape, element)

    def small(self, shape: Shape = SHAPE) -> Array:
        """The sum or the difference of two fits 8 bits."""
        return self.random(shape, -63, 63)

    def layer(self, shape: tuple[int, int, int, int], shift: int) -> Layer:
        return Layer(self.random(shape, -127, 127), self.random(shape[:1], -999, 999), shift)

    def constant(self, data: bytes) -> Span:
        start = len(self.constants)
        self.constants += _padded(data)
        return Span(CONSTANTS_REGION, start, len(self.constants) - start)
