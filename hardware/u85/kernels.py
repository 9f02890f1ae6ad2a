"""One computation on the Ethos-U85: its cost, its constants and its commands."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..architecture import KernelModel
from ..boxes import CHANNELS, Box
from ..computations import Addresses, Choice, Computation, Configuration, Encoded, Job
from ..feature_maps import Span
from ..geometry import BRICK, POINT, Interval, Shape, Upscale, ceil_div, round_up
from ..systems import ARENA_REGION, CACHE_REGION, CONSTANTS_REGION, System
from .accelerators import Accelerator
from .blocks import BlockSearch
from .buffers import BufferNeeds, micro_blocks
from .chains import Chain
from .commands import STANDARD, Kernel, Operation, WeightFormat
from .cost import buses_of
from .curves import table_of
from .encoding import WeightEncoder
from .modes import Modes, modes_by_spelling
from .placements import is_nested
from .weights import FAST_ALIGNMENT, RECORD_BYTES, WeightOrder, encode_records, multiplier_cycles, record_count

_ESTIMATE_MARGIN = 1.015
_STREAM_OVERHEAD = 32
"""The bytes that each decoder's stream may take beyond its channels' share."""
_SLACK = 1.15
"""A traversal or a micro-block is searched if it takes at most this many times the steps of the best."""
_STANDARD_RATE = 8
"""The weights that one standard decoder gives in a cycle, unless most are 0."""
_FAST_RATE = 32
_DECODING_SHARE = 0.7
"""The fast decoder is tried where the standard ones would be busy for this share of a kernel's time."""
_SHOWN_SHARE = 0.5
"""The share of the time for reading an input again that the multipliers do not hide."""
_IN_PLACE = (Operation.SUM_POOL, Operation.NONE)


class Tools(NamedTuple):
    """What all kernels of one architecture share."""

    system: System
    accelerator: Accelerator
    search: BlockSearch
    encoder: WeightEncoder


def _coarse(size: int) -> int:
    """Rounded up to three significant bits, so that layers of one shape share a search."""
    return round_up(size, 1 << max(size.bit_length() - 3, 0))


def padded_size(shape: Shape, micro: Shape) -> int:
    return math.prod(map(round_up, shape, micro))


class U85Kernel(KernelModel):
    def __init__(self, computation: Computation, tools: Tools) -> None:
        self._computation = computation
        self._system, self._accelerator, self._search, self._encoder = tools
        self._chain = Chain(computation)
        self._head = self._chain.kernels[0]
        self._modes = modes_by_spelling(self._accelerator)
        self._formats = self._formats_worth_trying()
        self._choices: dict[tuple[Job, Configuration | None], Choice | None] = {}
        self._records: dict[tuple[Interval, int], bytes] = {}
        self.memory_inputs = tuple(self._chain.readers)
        is_pointwise = self._head.operation.is_elementwise or (
            self._head.operation in _IN_PLACE and self._head.window == POINT
        )
        self.replaceable_inputs = self.memory_inputs if is_pointwise else ()
        self.stream_layout = (
            computation.weights,
            BufferNeeds.of(self._head),
            computation.result.shape,
            self._chain.placement,
        )

    def _formats_worth_trying(self) -> list[WeightFormat]:
        weights = self._computation.weights
        if weights is None or self._head.operation is not Operation.CONV:
            return [STANDARD]
        sparsities = (False, True) if self._encoder.traits(weights).is_sparse else (False,)
        formats = [WeightFormat(part_kernel, sparse) for sparse in sparsities for part_kernel in (False, True)]
        cycles = {format: multiplier_cycles(self._head.window, weights.shape[-1], format) for format in formats}
        return [
            format
            for format in sorted(formats, key=cycles.__getitem__)
            if cycles[format] <= _SLACK * min(cycles.values())
        ]

    def _modes_of(self, configuration: Configuration | None) -> Modes:
        if configuration is None:
            return self._modes_worth_trying(self._computation.result.shape)[0]
        return self._modes[configuration.modes]

    def _allowed_micro_blocks(self, format: WeightFormat) -> list[Shape]:
        micros = micro_blocks(self._accelerator, BufferNeeds.of(self._head)._replace(weight_format=format))
        reverses_channels = self._chain.placement is not None and self._chain.placement.reversal == "c"
        return [micro for micro in micros if micro[2] <= BRICK or not reverses_channels]

    def _modes_worth_trying(self, shape: Shape) -> list[Modes]:
        found: list[Modes] = []
        for format in self._formats:
            micros = sorted(self._allowed_micro_blocks(format), key=lambda micro: padded_size(shape, micro))
            least = padded_size(shape, micros[0])
            if self._head.operation is not Operation.CONV:
                return [Modes(micros[0], format)]
            # Of two with one depth, the one that wastes less is better.
            by_depth = {micro[2]: micro for micro in reversed(micros) if padded_size(shape, micro) <= _SLACK * least}
            found += [Modes(micro, format) for micro in reversed(by_depth.values())]
        return found

    def can_cut(self, axis: int) -> bool:
        return axis == CHANNELS or self._head.window.upscale is Upscale.NONE

    def takes_bricks(self, input_index: int | None) -> bool:
        computation = self._computation
        operand = computation.result if input_index is None else computation.operands[input_index]
        return operand.element.bits < 32

    def _with_streams(self, kernel: Kernel, depth: int, staged: bool, modes: Modes) -> Kernel:
        """With streams of about the right length."""
        if not self._computation.has_streams:
            return kernel
        staging = CACHE_REGION if self._system.has_dedicated_cache else ARENA_REGION
        region = staging if staged else CONSTANTS_REGION
        records = Span(region, 0, record_count(depth, modes.micro[2]) * RECORD_BYTES)
        count = 1 if modes.format.fast else self._accelerator.decoders
        size = ceil_div(round(self._weight_bytes(modes) * depth), count)
        weights = (Span(region, 0, _coarse(size) if staged else size),) * count if size else ()
        return kernel._replace(scale_records=records, weights=weights, weight_format=modes.format)

    def _tried(self, job: Job, kernels: Sequence[Kernel], modes: Modes, block_depth: int | None) -> Choice | None:
        chain = [kernel._replace(micro_block=modes.micro[:2]) for kernel in kernels]
        chain[0] = self._with_streams(chain[0], job.box.depth, job.staged, modes)
        found = self._search.best(chain, modes.micro, block_depth)
        return found and Choice(Configuration(found.block, modes.spelled()), found.cycles, found.constant_cycles)

    def _may_gain_from_fast_decoder(self, box: Box, choice: Choice) -> bool:
        weights = self._computation.weights
        if weights is None or self._head.operation is not Operation.CONV:
            return False
        traits = self._encoder.traits(weights)
        has_palette = traits.has_palette and not self._modes_of(choice.configuration).format.sparse
        rate = _STANDARD_RATE * self._accelerator.decoders
        if not (has_palette or (traits.fits_raw and rate < _FAST_RATE)):
            return False
        height, width, _ = choice.configuration.block
        decoded = math.prod(weights.shape[1:]) * box.depth * ceil_div(box.height, height) * ceil_div(box.width, width)
        return decoded / rate > _DECODING_SHARE * choice.cycles

    def _search_all(self, job: Job, like: Configuration | None) -> Choice | None:
        kernels = self._chain.in_places(job.box, job.inputs, job.output)
        if like is not None:
            return self._tried(job, kernels, self._modes_of(like), like.block[2])
        found = (self._tried(job, kernels, modes, None) for modes in self._modes_worth_trying(job.box.shape))
        best = min(filter(None, found), key=lambda choice: choice.cycles, default=None)
        if best is None or not self._may_gain_from_fast_decoder(job.box, best):
            return best
        standard = self._modes_of(best.configuration)
        fast = standard._replace(format=standard.format._replace(fast=True))
        other = self._tried(job, kernels, fast, None)
        # Staged weights have to be fetched first, and fixed-width ones are mostly longer.
        longer = (self._weight_bytes(fast) - self._weight_bytes(standard)) * job.box.depth if job.staged else 0
        fetching = buses_of(self._system)[self._system.constants_port].stream_cycles(longer)
        return other if other is not None and other.cycles + fetching < best.cycles else best

    def fastest(self, job: Job, like: Configuration | None = None) -> Choice | None:
        key = (job, like)
        if key not in self._choices:
            self._choices[key] = self._search_all(job, like)
        return self._choices[key]

    def fault_in(self, box: Box, configuration: Configuration) -> str | None:
        modes = self._modes.get(configuration.modes)
        if modes is None:
            return (
                f"the modes are a micro-block and any of {', '.join(WeightFormat._fields)}, got {configuration.modes}"
            )
        if min(configuration.block) < 1 or (
            self._head.operation.has_weights and configuration.block[2] % modes.micro[2]
        ):
            return f"a block is a multiple of the micro-block, got {configuration.block}"
        for index, kernel in self._chain.readers.items():
            operand = self._computation.operands[index]
            if not kernel.operation.is_elementwise and not is_nested(operand.shape, operand.strides or (0, 0, 0)):
                return f"an input has the strides {operand.strides}"
        return self._format_fault(modes.format) or self._chain.fault()

    def _format_fault(self, format: WeightFormat) -> str | None:
        weights = self._computation.weights
        if format == STANDARD:
            return None
        if weights is None or self._head.operation is not Operation.CONV:
            return "only a convolution has a format of weights"
        traits = self._encoder.traits(weights)
        is_fast = traits.fits_raw or (traits.has_palette and not format.sparse)
        fits = (traits.is_sparse or not format.sparse) and (is_fast or not format.fast)
        return None if fits else "the weights do not fit their format"

    def _order(self, block_depth: int, modes: Modes) -> WeightOrder:
        head = self._head
        return WeightOrder(
            accelerator=self._accelerator,
            micro_depth=modes.micro[2],
            block_depth=block_depth,
            depthwise=head.operation is Operation.DEPTHWISE,
            format=modes.format,
            ifm_bytes=head.ifm.element.size,
            stride=head.window.stride,
            dilation=head.window.dilation,
        )

    def _weight_bytes(self, modes: Modes) -> float:
        weights = self._computation.weights
        return 0 if weights is None else self._encoder.channel_bytes(weights, self._order(modes.micro[2], modes))

    def channel_granule(self, configuration: Configuration | None = None) -> int:
        return max(self._modes_of(configuration).micro[2], BRICK)

    def channel_bytes(self, configuration: Configuration | None = None) -> float:
        return self._weight_bytes(self._modes_of(configuration)) + RECORD_BYTES if self._computation.has_streams else 0

    def room_for(self, channels: int, configuration: Configuration | None = None) -> int:
        modes = self._modes_of(configuration)
        weights = int(self._weight_bytes(modes) * channels * _ESTIMATE_MARGIN)
        records = record_count(channels, modes.micro[2]) * RECORD_BYTES
        return round_up(weights + records + _STREAM_OVERHEAD * self._accelerator.decoders, FAST_ALIGNMENT)

    def reread_cycles(self, configuration: Configuration) -> float:
        source = self._head.ifm
        size = math.prod(source.shape) * source.element.size
        if not self._head.operation.mixes_channels or size > self._accelerator.input_bytes:
            # An input that the buffer cannot hold is read again for each block of channels in any case.
            return 0
        return size / buses_of(self._system)[self._system.cache_port].bytes_per_cycle * _SHOWN_SHARE

    def streams(self, channels: Interval, configuration: Configuration) -> Encoded:
        computation = self._computation
        modes = self._modes_of(configuration)
        key = (channels, modes.micro[2])
        if key not in self._records:
            rows = computation.stage.channel_rows(computation.output.shape[2])[slice(*channels)]
            self._records[key] = encode_records(rows, self._head.accumulators.bits, modes.micro[2])
        if computation.weights is None:
            return Encoded((self._records[key],))
        order = self._order(configuration.block[2], modes)
        return Encoded((self._records[key],), self._encoder.streams(computation.weights, channels, order))

    def table(self) -> Encoded | None:
        return table_of(self._computation)

    def commands(self, box: Box, configuration: Configuration, addresses: Addresses) -> list[Kernel]:
        modes = self._modes_of(configuration)
        kernels: list[Kernel] = []
        for kernel in self._chain.at(box, addresses.inputs, addresses.output):
            activation = kernel.activation
            if activation.table is not None and addresses.table is not None:
                activation = activation._replace(table_number=addresses.table // activation.table.size)
            kernels.append(
                kernel._replace(block=configuration.block, micro_block=modes.micro[:2], activation=activation)
            )
        records = addresses.records[0] if addresses.records else None
        kernels[0] = kernels[0]._replace(weight_format=modes.format, weights=addresses.weights, scale_records=records)
        return kernels
