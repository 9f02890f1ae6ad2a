"""One computation on the Ethos-U55 or U65: its cost, its constants and its commands."""

import math

from ..architecture import KernelModel
from ..arithmetic import average_scale
from ..boxes import CHANNELS, COLUMNS, ROWS, Box, window_within
from ..computations import Addresses, Choice, Computation, Configuration, Encoded, Job, Operand, Place
from ..feature_maps import Span
from ..geometry import BRICK, POINT, Interval, Shape, Upscale, Window, round_up
from ..operations import UNIT, UNSCALED, Element, Function, Rounding, Scale
from ..output import table_index_type
from ..systems import System
from ..traffic import StoredMap
from . import shram
from .accelerators import ACCELERATORS, TABLE_SLOT_BYTES
from .blocks import PART_KERNEL, BlockSearch, is_part_kernel, traversals
from .commands import Activation, Kernel
from .encoding import WeightEncoder
from .operands import arrangement_of
from .rates import buses_of, output_cycles
from .weights import RECORD_BYTES, STREAM_ALIGNMENT, WeightOrder, encode_records
from .workload import Workload

_CODES = 1
_ESTIMATE_MARGIN = 1.015
_STREAM_OVERHEAD = 24
"""The bytes that each core's streams may take beyond their channels' share."""
_BUFFERED_DEPTH = 64
"""An input up to this deep stays in SHRAM from one block of channels to the next."""
_SHOWN_SHARE = 0.5
"""The share of the time for reading an input again that the multipliers do not hide."""
_LARGE_COPY = 256
"""With fewer elements, a copy's time is all in its start."""


def _coarse(size: int) -> int:
    """Rounded up to two significant bits."""
    return round_up(size, 1 << max(size.bit_length() - 2, 0))


def _as_fast_copy(computation: Computation) -> Computation:
    """A maximum over one position copies and clamps too, and the output stage gives it twice as fast as a sum."""
    stage = computation.stage
    element = computation.output.element
    is_copy = computation.function is Function.AVERAGE_POOL and computation.window == POINT
    is_plain = stage.is_unscaled and stage.table is None and stage.curve is None
    is_large = math.prod(computation.output.shape) >= _LARGE_COPY
    if is_copy and is_plain and is_large and element.bits == 8 and computation.inputs[0].element is element:
        return computation._replace(function=Function.MAX_POOL, stage=stage._replace(scale=UNIT), divides=False)
    return computation


class U55Kernel(KernelModel):
    def __init__(self, computation: Computation, system: System, search: BlockSearch, encoder: WeightEncoder) -> None:
        computation = _as_fast_copy(computation)
        self._computation = computation
        self._system = system
        self._accelerator = ACCELERATORS[system.accelerator_name]
        self._search = search
        self._encoder = encoder
        self._arrangement = arrangement_of(computation)
        self._traversals = traversals(computation)
        self._choices: dict[tuple[Job, Configuration | None], Choice | None] = {}
        self._records: dict[Interval, tuple[bytes, ...]] = {}
        self.memory_inputs = (0, _CODES) if computation.is_coded else self._arrangement.memory_inputs
        self._source = computation.inputs[self.memory_inputs[0]]
        function = computation.function
        is_copy = function in (Function.AVERAGE_POOL, Function.MAX_POOL) and computation.window == POINT
        self.replaceable_inputs = self.memory_inputs if function.is_elementwise or is_copy else ()
        self.stream_layout = (
            computation.weights,
            function,
            computation.window.dilation,
            self._source.element.size,
            computation.output.shape,
            computation.stage.table is None,
        )

    def can_cut(self, axis: int) -> bool:
        window = self._computation.window
        if self._computation.is_coded:
            return axis == COLUMNS
        if axis == CHANNELS or window.upscale is Upscale.NONE:
            return True
        return axis == ROWS and window._replace(upscale=Upscale.NONE) == POINT

    def takes_bricks(self, input_index: int | None) -> bool:
        computation = self._computation
        if input_index is None:
            return computation.output.element.bits < 32
        if computation.is_coded:
            return False
        return computation.inputs[input_index].element.bits < 32 and computation.function is not Function.REDUCE_SUM

    def _needs(self, box: Box, part_kernel: bool) -> shram.BufferNeeds:
        computation = self._computation
        function = computation.function
        return shram.BufferNeeds(
            function=function,
            window=window_within(computation.window, box, self._source.shape),
            ifm_depth=self._source.shape[2] if function.mixes_channels else box.depth,
            ifm_bytes=self._source.element.size,
            ofm_height=box.height,
            part_kernel=part_kernel,
            accumulator_bits=40 if function.has_weights and self._source.element.bits == 16 else 32,
            has_ifm2=len(self._arrangement.memory_inputs) > 1,
            has_table=computation.stage.table is not None,
        )

    def _storage(self, operand: Operand, place: Place, shape: Shape) -> StoredMap:
        size = operand.element.size
        _, column_stride, _ = operand.strides or (0, 0, 0)
        return StoredMap(self._system.port_of(place.region), shape, size, place.in_bricks, abs(column_stride) * size)

    def _workload(self, job: Job, part_kernel: bool) -> Workload:
        computation = self._computation
        height, _, depth = job.box.shape
        inputs: list[StoredMap] = []
        for index, place in zip(self._arrangement.memory_inputs, job.inputs, strict=False):
            source = computation.inputs[index]
            channels = source.shape[2] if computation.function.mixes_channels else min(depth, source.shape[2])
            inputs.append(self._storage(source, place, (min(height, source.shape[0]), source.shape[1], channels)))
        element_bytes = computation.output.element.size
        output = self._storage(computation.output, job.output, job.box.shape)

        needs = self._needs(job.box, part_kernel)
        rate = output_cycles(self._accelerator, needs, element_bytes, computation.stage.curve is not None)

        size = round(self._channel_bytes(part_kernel) * depth)
        if job.staged:
            # In SRAM the size hardly matters, and coarse sizes let layers of one shape share a search.
            size = _coarse(size)
        port = self._system.cache_port if job.staged else self._system.constants_port
        stream_bytes = [0, size] if port else [size, 0]
        if computation.is_coded:
            stream_bytes[self._system.port_of(job.inputs[_CODES].region)] += math.prod(computation.inputs[_CODES].shape)
        return Workload(needs, tuple(inputs), output, rate, (stream_bytes[0], stream_bytes[1]))

    def _whole_depth(self) -> int | None:
        """Coded weights are in the order of one block of channels."""
        unit = self._accelerator.micro_block[2] * self._accelerator.cores
        return round_up(self._computation.output.shape[2], unit) if self._computation.is_coded else None

    def _coded_streams(self, addresses: Addresses) -> tuple[Span, ...]:
        codes = addresses.inputs[_CODES]
        _, count, length = codes.shape
        return tuple(Span(codes.region, codes.base + core * codes.strides[1], length) for core in range(count))

    def fastest(self, job: Job, like: Configuration | None = None) -> Choice | None:
        key = (job, like)
        if key not in self._choices:
            block_depth = self._whole_depth() if like is None else like.block[2]
            tried = self._traversals if like is None else (is_part_kernel(like),)
            found = (self._search.best(self._workload(job, part_kernel), block_depth) for part_kernel in tried)
            self._choices[key] = min(filter(None, found), key=lambda choice: choice.cycles, default=None)
        return self._choices[key]

    def fault_in(self, box: Box, configuration: Configuration) -> str | None:
        computation = self._computation
        is_product = computation.function.has_weights and computation.weights is None and not computation.is_coded
        if computation.is_coded and configuration != Configuration(
            (*configuration.block[:2], self._whole_depth() or 0)
        ):
            return f"coded weights are one block of channels, with no mode, got {configuration}"
        if computation.followers or computation.resizing or computation.finds_position or is_product:
            return "it has no chains, resizes, searches or products"
        if any(operand.strides and operand.strides[2] != 1 for operand in (*computation.inputs, computation.output)):
            return "its channels must be adjacent"
        for mode in configuration.modes:
            if mode != PART_KERNEL:
                return f"the only mode is '{PART_KERNEL}', got '{mode}'"
        if min(configuration.block) < 1:
            return f"a block has extents of at least 1, got {configuration.block}"
        if self._computation.window.upscale is not Upscale.NONE and box.rows[0] % 2:
            return f"an upscaled box starts on an even row, got {box.rows[0]}"
        return None

    def _order(self, block_depth: int, part_kernel: bool) -> WeightOrder:
        return WeightOrder(
            micro_depth=self._accelerator.micro_block[2],
            block_depth=block_depth,
            depthwise=self._computation.function is Function.DEPTHWISE,
            part_kernel=part_kernel,
            ifm_bytes=self._source.element.size,
            dilation=self._computation.window.dilation,
        )

    def _channel_bytes(self, part_kernel: bool) -> float:
        weights = self._computation.weights
        if weights is None:
            return RECORD_BYTES if self._computation.has_streams else 0
        return self._encoder.channel_bytes(weights, self._order(BRICK, part_kernel)) + RECORD_BYTES

    def channel_bytes(self, configuration: Configuration | None = None) -> float:
        return self._channel_bytes(is_part_kernel(configuration))

    def room_for(self, channels: int, configuration: Configuration | None = None) -> int:
        estimate = int(self.channel_bytes(configuration) * channels * _ESTIMATE_MARGIN)
        return round_up(estimate + _STREAM_OVERHEAD * self._accelerator.cores, STREAM_ALIGNMENT)

    def reread_cycles(self, configuration: Configuration) -> float:
        source = self._source
        # With blocks one brick deep, a deep input is read again for each of them whether or not there are slices.
        is_reread_anyway = configuration.block[2] <= BRICK and source.shape[2] > _BUFFERED_DEPTH
        if is_reread_anyway or not self._computation.function.mixes_channels:
            return 0
        bus = buses_of(self._system)[self._system.cache_port]
        return math.prod(source.shape) * source.element.size / bus.bytes_per_cycle * _SHOWN_SHARE

    def streams(self, channels: Interval, configuration: Configuration) -> Encoded:
        computation = self._computation
        cores = self._accelerator.cores
        if channels not in self._records:
            rows = computation.stage.channel_rows(computation.output.shape[2])[slice(*channels)]
            self._records[channels] = tuple(encode_records(*rows[core::cores].T) for core in range(cores))
        if computation.weights is None:
            return Encoded(self._records[channels])
        order = self._order(configuration.block[2] // cores, is_part_kernel(configuration))
        return Encoded(self._records[channels], self._encoder.streams(computation.weights, channels, order))

    def table(self) -> Encoded | None:
        table = self._computation.stage.table
        return None if table is None else Encoded(tables=(table.data,))

    def _scale(self, window: Window) -> Scale | None:
        computation = self._computation
        if computation.divides:
            return None if window.is_padded else average_scale(window.taps)
        return None if computation.has_streams or computation.function in UNSCALED else computation.stage.scale

    def _activation(self, table_offset: int | None) -> Activation:
        element = self._computation.output.element
        stage = self._computation.stage
        if element.bits == 32 and stage.table is None:
            # A 32-bit result ignores the clamp.
            ignored = Element.of(16, element.signed)
            return Activation(ignored.min, ignored.max)
        slot = None if table_offset is None else table_offset // TABLE_SLOT_BYTES
        clip = table_index_type(element) if element.bits == 32 else None
        return Activation(*stage.bounds(element), stage.curve, slot, clip)

    def commands(self, box: Box, configuration: Configuration, addresses: Addresses) -> tuple[Kernel]:
        computation = self._computation
        needs = self._needs(box, is_part_kernel(configuration))
        kernel = Kernel(
            function=computation.function,
            ifm=addresses.inputs[0],
            ofm=addresses.output,
            activation=self._activation(addresses.table),
            block=configuration.block,
            shram=shram.layout(self._accelerator, needs, configuration.block),
            ifm2=addresses.inputs[1] if needs.has_ifm2 else None,
            scalar=self._arrangement.scalar,
            swap_operands=self._arrangement.swapped,
            operand_scales=self._arrangement.operand_scales,
            window=needs.window,
            part_kernel=needs.part_kernel,
            weights=self._coded_streams(addresses) if computation.is_coded else addresses.weights,
            scale_records=addresses.records,
            scale=self._scale(needs.window),
            rounding=Rounding.NATURAL if computation.divides else computation.stage.rounding,
            accumulator_bits=needs.accumulator_bits,
        )
        return (kernel,)
