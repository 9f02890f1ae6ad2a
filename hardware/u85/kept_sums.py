"""A stride above 3: each block of the result stays in the accumulators while a kernel for each phase adds to it."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from ..architecture import KernelModel
from ..boxes import CHANNELS, Box
from ..computations import Addresses, Choice, Computation, Configuration, Encoded, Job
from ..feature_maps import FeatureMap, Span
from ..geometry import BRICK, Interval, Window, ceil_div, round_up
from ..packed import Packed
from ..phases import Phase, phases_of, reading
from ..systems import ARENA_REGION, CACHE_REGION, CONSTANTS_REGION
from .buffers import BufferNeeds, micro_blocks
from .chains import in_place
from .commands import NO_ACTIVATION, STANDARD, UNSCALED, Kernel, Operation, Start, Storage, WeightFormat
from .curves import table_of
from .kernels import Tools, padded_size
from .modes import Modes, modes_by_spelling
from .operations import as_sum, kernel_of
from .placements import is_nested, with_nested_strides
from .rates import buses_of
from .weights import FAST_ALIGNMENT, RECORD_BYTES, WeightOrder, encode_records, multiplier_cycles

_KERNEL_CYCLES = 120
"""About what each of these kernels costs besides its work and the wait for its input."""
_STREAM_OVERHEAD = 48


class _Part(NamedTuple):
    rows: Phase
    columns: Phase
    weights: Packed | None

    @property
    def window(self) -> Window:
        rows, columns, _ = self
        return Window(
            (len(rows.taps), len(columns.taps)), (rows.stride, columns.stride), (rows.dilation, columns.dilation)
        )


def _parts(computation: Computation) -> Iterator[_Part]:
    weights = computation.weights
    for rows, columns in product(phases_of(computation.window, 0), phases_of(computation.window, 1)):
        yield _Part(rows, columns, weights and Packed.of(weights.array[:, rows.taps][:, :, columns.taps]))


def _cut(extent: int, size: int) -> list[Interval]:
    return [(start, min(start + size, extent)) for start in range(0, extent, size)]


def _within(whole: FeatureMap, box: Box, steps: tuple[int, int] = (1, 1)) -> FeatureMap:
    """The box counts from its start in steps."""
    row_stride, column_stride, channel_stride = whole.strides
    base = whole.base + sum(start * stride for (start, _), stride in zip(box, whole.strides, strict=True))
    strides = (row_stride * steps[0], column_stride * steps[1], channel_stride)
    return with_nested_strides(whole._replace(base=base, shape=box.shape, strides=strides))


class U85KeptSums(KernelModel):
    memory_inputs = (0,)
    replaceable_inputs = ()

    def __init__(self, computation: Computation, tools: Tools) -> None:
        self._computation = computation
        self._system, self._accelerator, self._search, self._encoder = tools
        self._kernel = as_sum(kernel_of(computation))
        self._parts = list(_parts(computation))
        self._modes = self._best_modes()
        self.stream_layout = (computation.weights, BufferNeeds.of(self._kernel), computation.output.shape)

    def _best_modes(self) -> Modes:
        window = self._parts[0].window
        format = STANDARD
        if self._kernel.operation is Operation.CONV:
            formats = (STANDARD, WeightFormat(part_kernel=True))
            format = min(formats, key=lambda each: multiplier_cycles(window, self._kernel.ifm.shape[2], each))
        needs = BufferNeeds.of(self._kernel)._replace(window=window, weight_format=format)
        micros = micro_blocks(self._accelerator, needs)
        return Modes(min(micros, key=lambda micro: padded_size(self._kernel.shape, micro)), format)

    def can_cut(self, axis: int) -> bool:
        return axis == CHANNELS

    def takes_bricks(self, input_index: int | None) -> bool:
        return False

    def fastest(self, job: Job, like: Configuration | None = None) -> Choice | None:
        """Each phase is priced as the first, which has the most taps."""
        computation = self._computation
        (source,) = computation.inputs
        depth = source.shape[2] if self._kernel.operation.mixes_channels else job.box.depth
        ifm = in_place(source, job.inputs[0], (*source.shape[:2], depth))
        ofm = in_place(computation.output, job.output, job.box.shape)
        kernel = self._phase_kernel(self._parts[0], Box.whole(job.box.shape), ifm, ofm, must_read=False)
        assert kernel is not None
        if computation.has_streams:
            staging = CACHE_REGION if self._system.has_dedicated_cache else ARENA_REGION
            region = staging if job.staged else CONSTANTS_REGION
            size = round(self._weight_bytes() * job.box.depth / len(self._parts))
            kernel = kernel._replace(weights=(Span(region, 0, size),), scale_records=Span(region, 0, RECORD_BYTES))
        overhead = _KERNEL_CYCLES + buses_of(self._system)[self._system.port_of(ifm.region)].read_latency
        found = self._search.best([kernel], self._modes.micro, like and like.block[2], overhead)
        count = len(self._parts)
        return found and Choice(
            Configuration(found.block, self._modes.spelled()), count * found.cycles, count * found.constant_cycles
        )

    def fault_in(self, box: Box, configuration: Configuration) -> str | None:
        if modes_by_spelling(self._accelerator).get(configuration.modes) != self._modes:
            return f"the modes are {self._modes.spelled()}, got {configuration.modes}"
        if min(configuration.block) < 1 or configuration.block[2] % self._modes.micro[2]:
            return f"a block is a multiple of the micro-block, got {configuration.block}"
        for operand in (*self._computation.inputs, self._computation.output):
            if not is_nested(operand.shape, operand.strides or (0, 0, 0)):
                return f"an operand has the strides {operand.strides}"
        return None

    def _order(self, part: _Part, block_depth: int) -> WeightOrder:
        return WeightOrder(
            accelerator=self._accelerator,
            micro_depth=self._modes.micro[2],
            block_depth=block_depth,
            depthwise=self._kernel.operation is Operation.DEPTHWISE,
            format=self._modes.format,
            ifm_bytes=self._kernel.ifm.element.size,
            stride=part.window.stride,
            dilation=part.window.dilation,
        )

    def _weight_bytes(self) -> float:
        depth = self._modes.micro[2]
        parts = (part for part in self._parts if part.weights is not None)
        return sum(self._encoder.channel_bytes(part.weights, self._order(part, depth)) for part in parts)

    def channel_granule(self, configuration: Configuration | None = None) -> int:
        return max(self._modes.micro[2], BRICK)

    def channel_bytes(self, configuration: Configuration | None = None) -> float:
        return self._weight_bytes() + RECORD_BYTES if self._computation.has_streams else 0

    def room_for(self, channels: int, configuration: Configuration | None = None) -> int:
        granule = self.channel_granule()
        streams = ceil_div(channels, granule) * len(self._parts) * self._accelerator.decoders
        size = int(self.channel_bytes() * round_up(channels, granule)) + streams * _STREAM_OVERHEAD
        return round_up(size, FAST_ALIGNMENT)

    def reread_cycles(self, configuration: Configuration) -> float:
        return 0

    def streams(self, channels: Interval, configuration: Configuration) -> Encoded:
        """For each block of channels, its records, and the weights of each phase."""
        computation = self._computation
        rows = computation.stage.channel_rows(computation.output.shape[2])
        depth = configuration.block[2]
        first, stop = channels
        records: list[bytes] = []
        weights: list[bytes] = []
        for start in range(first, stop, depth):
            own = (start, min(start + depth, stop))
            records.append(encode_records(rows[slice(*own)], self._kernel.accumulators.bits, self._modes.micro[2]))
            for part in self._parts:
                if part.weights is not None:
                    weights += self._encoder.streams(part.weights, own, self._order(part, depth))
        return Encoded(tuple(records), tuple(weights))

    def table(self) -> Encoded | None:
        return table_of(self._computation)

    def _phase_kernel(
        self, part: _Part, block: Box, ifm: FeatureMap, ofm: FeatureMap, must_read: bool = True
    ) -> Kernel | None:
        """None if the block meets only padding in this phase."""
        rows = reading(part.rows, block.rows, ifm.shape[0])
        columns = reading(part.columns, block.columns, ifm.shape[1])
        if must_read and min(rows.length, columns.length) < 1:
            return None
        channels = (0, ifm.shape[2]) if self._kernel.operation.mixes_channels else block.channels
        area = ((each.start, each.start + max(each.length, 1)) for each in (rows, columns))
        return self._kernel._replace(
            shape=block.shape,
            ifm=_within(ifm, Box(next(area), next(area), channels), (part.rows.step, part.columns.step)),
            ofm=_within(ofm, block),
            micro_block=self._modes.micro[:2],
            weight_format=self._modes.format,
            window=part.window._replace(
                pad_before=(rows.pad_before, columns.pad_before), pad_after=(rows.pad_after, columns.pad_after)
            ),
        )

    def _block_kernels(self, block: Box, number: int, addresses: Addresses) -> list[Kernel]:
        """`number` counts the blocks of channels."""
        decoders = self._accelerator.decoders
        kernels: list[Kernel] = []
        for index, part in enumerate(self._parts, number * len(self._parts)):
            if kernel := self._phase_kernel(part, block, addresses.inputs[0], addresses.output):
                kernels.append(kernel._replace(weights=addresses.weights[index * decoders : (index + 1) * decoders]))
        # A maximum then starts from real values, if any phase has them for every output.
        *earlier, last = sorted(kernels, key=lambda kernel: kernel.window.is_padded)
        activation = last.activation
        if activation.table is not None and addresses.table is not None:
            activation = activation._replace(table_number=addresses.table // activation.table.size)
        last = last._replace(
            activation=activation, scale_records=addresses.records[number] if addresses.records else None
        )
        return [
            _continued(kernel, is_first=index == 0)
            for index, kernel in enumerate([*map(_without_output, earlier), last])
        ]

    def commands(self, box: Box, configuration: Configuration, addresses: Addresses) -> list[Kernel]:
        height, width, depth = configuration.block
        kernels: list[Kernel] = []
        for rows, columns in product(_cut(box.height, height), _cut(box.width, width)):
            for number, channels in enumerate(_cut(box.depth, depth)):
                kernels += self._block_kernels(Box(rows, columns, channels), number, addresses)
        return [kernel._replace(block=configuration.block) for kernel in kernels]


def _without_output(kernel: Kernel) -> Kernel:
    return kernel._replace(
        ofm=FeatureMap(0, 0, kernel.shape, kernel.ofm.element, (0, 0, 0)),
        ofm_storage=Storage.NONE,
        accumulators=kernel.accumulators._replace(has_output=False),
        scale=UNSCALED,
        activation=NO_ACTIVATION,
    )


def _continued(kernel: Kernel, is_first: bool) -> Kernel:
    return kernel if is_first else kernel._replace(accumulators=kernel.accumulators._replace(start=Start.KEEP))
