"""Launches to commands, with every address filled in."""

from collections.abc import Iterator
from itertools import accumulate

from ...hardware.arithmetic import average_scale
from ...hardware.feature_maps import FeatureMap, Layout, Span, Tiles, dense_strides
from ...hardware.geometry import BRICK, Window
from ...hardware.operations import UNSCALED, Element, Rounding, Scale
from ...hardware.output import table_index_type
from ...hardware.systems import ARENA_REGION, CACHE_REGION, CONSTANTS_REGION, System
from ...hardware.u55 import shram
from ...hardware.u55.accelerators import TABLE_SLOT_BYTES
from ...hardware.u55.commands import Activation, Dma, Kernel
from .blocks import buffer_needs
from .graph import Node, Operand, Tensor
from .prefetch import Launch, Load
from .steps import Sequence
from .streams import ConstantPool


def _scale(node: Node, window: Window) -> Scale | None:
    if node.divides:
        return None if window.is_padded else average_scale(window.taps)
    return None if node.has_streams or node.function in UNSCALED else node.stage.scale


def _activation(node: Node, table_slot: int | None) -> Activation:
    element, stage = node.output.element, node.stage
    if element.bits == 32 and stage.table is None:
        # A 32-bit result ignores the clamp.
        ignored = Element.of(16, element.signed)
        return Activation(ignored.min, ignored.max)
    return Activation(
        *stage.bounds(element), stage.curve, table_slot, table_index_type(element) if element.bits == 32 else None
    )


def _spans(region: int, base: int, streams: tuple[bytes, ...]) -> tuple[Span, ...]:
    starts = accumulate(map(len, streams), initial=base)
    return tuple(Span(region, start, len(stream)) for start, stream in zip(starts, streams, strict=False))


class Emitter:
    def __init__(
        self, system: System, addresses: dict[Tensor, tuple[int, int]], sequence: Sequence, constants: ConstantPool
    ) -> None:
        """`addresses` has each tensor's region and offset."""
        self.constants = constants
        self._accelerator = system.accelerator
        self._staging_region = CACHE_REGION if system.has_dedicated_cache else ARENA_REGION
        self._addresses = addresses
        self._rolling, self._sliced = sequence.rolling, sequence.sliced

    def commands(self, launch: Launch) -> Iterator[Dma | Kernel]:
        yield from map(self._transfer, launch.loads)
        yield self._kernel(launch)

    def _transfer(self, load: Load) -> Dma:
        source = Span(CONSTANTS_REGION, self.constants.offset_of(load.data), len(load.data))
        if load.is_table:
            return Dma(source, self._accelerator.table_base + load.destination * TABLE_SLOT_BYTES)
        return Dma(source, load.destination, self._staging_region)

    def _feature_map(
        self, operand: Operand, rows: tuple[int, int], width: int, channels: tuple[int, int]
    ) -> FeatureMap:
        tensor, size = operand.tensor, operand.element.size
        if tensor.constant is None:
            region, base = self._addresses[tensor]
        else:
            region, base = (
                CONSTANTS_REGION,
                self.constants.offset_of(tensor.constant, size if len(tensor.constant) < 16 else 16),
            )
        shape, offset = (
            (rows[1] - rows[0], width, channels[1] - channels[0]),
            operand.offset + rows[0] * operand.row_stride + channels[0],
        )
        layout, strides = Layout.NHWC, (operand.row_stride * size, operand.column_stride * size, size)
        if not tensor.in_bricks and tensor not in self._rolling:
            return FeatureMap(region, base + offset * size, shape, operand.element, strides, layout, operand.zero_point)
        if tensor in self._sliced:
            strides = dense_strides((*tensor.shape[:2], self._sliced[tensor]), operand.element, Layout.BRICKS)
            return FeatureMap(
                region, base + rows[0] * strides[0], shape, operand.element, strides, Layout.BRICKS, operand.zero_point
            )
        row, within = divmod(offset, tensor.row_elements)
        if tensor.in_bricks:
            layout, strides = Layout.BRICKS, dense_strides(tensor.shape, operand.element, Layout.BRICKS)
            column, channel = divmod(within, tensor.shape[2])
            base += channel // BRICK * strides[2] + column * strides[1]
        else:
            base += within * size
        ring = self._rolling.get(tensor, tensor.shape[0])
        row, before_wrap = row % ring, ring - row % ring
        tiles = Tiles(before_wrap, before_wrap, width, (0, base, 0)) if shape[0] > before_wrap else None
        return FeatureMap(
            region, base + row * tensor.row_bytes, shape, operand.element, strides, layout, operand.zero_point, tiles
        )

    def _inputs(self, node: Node, launch: Launch, window: Window) -> Iterator[FeatureMap]:
        for operand in node.inputs:
            _, width, depth = operand.shape
            if not node.function.is_elementwise:
                width = window.input_extent(1, node.output.shape[1])
            channels = (0, depth) if node.function.mixes_channels or depth < node.depth else launch.channels
            yield self._feature_map(operand, node.input_rows(operand, launch.step.rows), width, channels)

    def _streams(self, launch: Launch) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
        """The spans of the scale records and of the weights."""
        if launch.streams is None:
            return (), ()
        records, weights = launch.streams
        together = records * launch.stages_records + weights
        if launch.staged_at is None:
            spans = _spans(CONSTANTS_REGION, self.constants.offset_of(b"".join(together)), together)
        else:
            spans = _spans(self._staging_region, launch.staged_at, together)
        if launch.stages_records:
            return spans[: len(records)], spans[len(records) :]
        return _spans(CONSTANTS_REGION, self.constants.offset_of(b"".join(records)), records), spans

    def _kernel(self, launch: Launch) -> Kernel:
        node, rows, choice = launch.step.node, launch.step.rows, launch.choice
        assert isinstance(node, Node)
        assert choice is not None
        needs = buffer_needs(node, rows, launch.channels[1] - launch.channels[0], choice.part_kernel)
        ifm, *second = self._inputs(node, launch, needs.window)
        records, weights = self._streams(launch)
        return Kernel(
            node.function,
            ifm,
            self._feature_map(node.output, rows, node.output.shape[1], launch.channels),
            _activation(node, launch.table_slot),
            choice.block,
            shram.layout(self._accelerator, needs, choice.block),
            ifm2=second[0] if second else None,
            scalar=node.scalar,
            swap_operands=node.swapped,
            operand_scales=node.operand_scales,
            window=needs.window,
            part_kernel=choice.part_kernel,
            weights=weights,
            scale_records=records,
            scale=_scale(node, needs.window),
            rounding=Rounding.NATURAL if node.divides else node.stage.rounding,
            accumulator_bits=needs.accumulator_bits,
        )
