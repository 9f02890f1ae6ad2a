"""The commands of a probe for the Ethos-U55 or the Ethos-U65."""

import numpy as np

from ....hardware.arithmetic import Array
from ....hardware.feature_maps import FeatureMap, Span
from ....hardware.geometry import BRICK, Shape, Window
from ....hardware.operations import UNIT, UNSCALED, Element, Function, OperandScales, Rounding, Scale
from ....hardware.u55 import shram
from ....hardware.u55.accelerators import Accelerator
from ....hardware.u55.commands import Activation, Command, Dma, DmaWait, Kernel, KernelWait, Shram
from ....hardware.u55.weights import WeightOrder, encode_records, encode_weights
from ..builder import Layer, ProbeBuilder

_BLOCK: Shape = (2, 4, BRICK)
"""It fits every accelerator, and is small enough for a tiny kernel to have several."""


class U55Builder(ProbeBuilder):
    def __init__(self, accelerator: Accelerator) -> None:
        super().__init__()
        self.accelerator = accelerator
        self.commands: list[Command] = []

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

    def convolve_by_streams(self, source: FeatureMap, streams: FeatureMap, shift: int, result: FeatureMap) -> None:
        """With a row of taps for each row of the source, and a row of `streams` for each core that kernels wrote."""
        cores = self.accelerator.cores
        depth = result.shape[2]
        ones = np.ones(depth // cores, np.int64)
        records = self.constant(encode_records(0 * ones, ones, shift * ones))
        length = streams.shape[2]
        kernel = self._kernel(Function.CONV, source, result)._replace(
            window=Window((source.shape[0], 1)),
            block=(*_BLOCK[:2], depth),
            weights=tuple(Span(streams.region, streams.base + core * length, length) for core in range(cores)),
            scale_records=(records,) * cores,
        )
        self.commands += [KernelWait(), self._laid_out(kernel)]
