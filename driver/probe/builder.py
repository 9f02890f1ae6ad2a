"""Writing a tiny program command by command, so that no optimisation can take away what it is there to try."""

import math
from typing import NamedTuple

import numpy as np

from ...hardware.arithmetic import Array
from ...hardware.feature_maps import FeatureMap, Layout, Span, Tiles, dense_strides
from ...hardware.geometry import BRICK, Shape, Window, round_up
from ...hardware.operations import UNIT, UNSCALED, Element, Function, OperandScales, Rounding, Scale
from ...hardware.systems import ARENA_REGION, CONSTANTS_REGION
from ...hardware.u55 import shram
from ...hardware.u55.accelerators import Accelerator
from ...hardware.u55.commands import Activation, Command, Dma, DmaWait, Kernel, Shram
from ...hardware.u55.weights import WeightOrder, encode_records, encode_weights

_ALIGNMENT = 16
_BLOCK: Shape = (2, 4, BRICK)
"""It fits every accelerator, and is small enough for a tiny kernel to have several."""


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

    def __init__(self, accelerator: Accelerator) -> None:
        self.accelerator = accelerator
        self.commands: list[Command] = []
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

    def constant(self, data: bytes) -> Span:
        start = len(self.constants)
        self.constants += _padded(data)
        return Span(CONSTANTS_REGION, start, len(self.constants) - start)

    def _laid_out(self, kernel: Kernel) -> Kernel:
        return kernel._replace(shram=shram.layout(self.accelerator, shram.BufferNeeds.of(kernel), kernel.block))

    def _kernel(self, function: Function, source: FeatureMap, result: FeatureMap) -> Kernel:
        # A 32-bit output is not clamped, and the registers have 16 bits.
        limits = Element.I16 if result.element is Element.I32 else result.element
        activation = Activation(limits.min, limits.max)
        return Kernel(function, source, result, activation, _BLOCK, Shram(0, 0), rounding=Rounding.NATURAL)

    def copy(self, source: FeatureMap, result: FeatureMap) -> None:
        kernel = self._kernel(Function.AVERAGE_POOL, source, result)
        self.commands.append(self._laid_out(kernel._replace(scale=UNIT)))

    def elementwise(
        self,
        function: Function,
        first: FeatureMap,
        second: FeatureMap,
        result: FeatureMap,
        *,
        scale: Scale = UNIT,
        rounding: Rounding = Rounding.DOUBLE,
        swapped: bool = False,
        table: Array | None = None,
    ) -> None:
        kernel = self._kernel(function, first, result)._replace(
            ifm2=second,
            scale=None if function in UNSCALED else scale,
            operand_scales=OperandScales() if function in (Function.ADD, Function.SUB) else None,
            rounding=rounding,
            swap_operands=swapped,
        )
        if table is not None:
            entries = self.constant(table.astype(result.element.dtype).tobytes())
            self.commands += [Dma(entries, self.accelerator.table_base), DmaWait()]
            activation = kernel.activation._replace(table_slot=0)
            if result.element is Element.I32:
                activation = Activation(Element.I8.min, Element.I8.max, table_slot=0, clip=Element.I8)
            kernel = kernel._replace(activation=activation)
        self.commands.append(self._laid_out(kernel))

    def convolve(self, function: Function, source: FeatureMap, layer: Layer, result: FeatureMap) -> None:
        """The weights are OHWI. There is no padding."""
        cores = self.accelerator.cores
        kernel = self._kernel(function, source, result)._replace(window=Window(layer.weights.shape[1:3]))
        order = WeightOrder(
            micro_depth=self.accelerator.micro_block[2],
            block_depth=kernel.block[2] // cores,
            depthwise=function is Function.DEPTHWISE,
            part_kernel=kernel.part_kernel,
            ifm_bytes=source.element.size,
            dilation=kernel.window.dilation,
        )
        records: list[Span] = []
        weights: list[Span] = []
        for core in range(cores):
            bias = layer.bias[core::cores]
            records.append(self.constant(encode_records(bias, np.ones_like(bias), np.full_like(bias, layer.shift))))
            weights.append(self.constant(encode_weights(layer.weights[core::cores], order)))
        self.commands.append(self._laid_out(kernel._replace(weights=tuple(weights), scale_records=tuple(records))))
