"""Which waits and which BLOCKDEP a command needs, given those before it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from ..accesses import Accesses, newest, newest_conflict
from ..feature_maps import FeatureMap, Span
from ..footprints import Footprint
from ..geometry import Interval, Intervals, ceil_div
from .accelerators import Accelerator
from .buffers import slice_depth
from .commands import Branch, Command, Dma, DmaSide, DmaWait, Kernel, KernelWait, Label, Operation, Storage, Unit
from .placements import PLAIN

MAX_BLOCK_DEPENDENCY = 7
OUTSTANDING_KERNELS = 2
_OUTSTANDING_TRANSFERS = 2
"""The hardware takes four, but no known-good stream has a DMA_WAIT that leaves more than one running."""
_INDEX_BYTES = 4
_PIXELS_IN_MICRO_BLOCK = 8
"""The multipliers are so many times the elements of a micro-block."""
Wait = DmaWait | KernelWait


def _side_span(dma: Dma, side: DmaSide) -> Span:
    planes, rows = dma.shape
    last_row = dma.indices.largest if side.indexed and dma.indices else rows - 1
    return Span(side.region, side.base, (planes - 1) * side.strides[0] + last_row * side.strides[1] + dma.length)


def _transfer_accesses(dma: Dma) -> Accesses:
    read = [_side_span(dma, dma.source)]
    if dma.indices is not None:
        planes, rows = dma.shape
        read.append(Span(dma.indices.region, dma.indices.base, planes * (rows * _INDEX_BYTES + dma.indices.skip)))
    return Accesses(list(map(Footprint.of_span, read)), [Footprint.of_span(_side_span(dma, dma.destination))])


def _streams(chain: Sequence[Kernel]) -> list[Footprint]:
    spans = (span for kernel in chain for span in (*kernel.weights, kernel.scale_records, kernel.table_span))
    return [Footprint.of_span(span) for span in spans if span is not None and span.length]


def _chain_accesses(chain: Sequence[Kernel]) -> Accesses:
    inputs = [Footprint.of_map(source) for kernel in chain for source in kernel.memory_inputs]
    last = chain[-1]
    return Accesses(
        inputs + _streams(chain), [Footprint.of_map(last.ofm)] if last.ofm_storage is Storage.MEMORY else []
    )


class _InFlight:
    """The commands that may still be running, as a stream is followed from its start."""

    def __init__(self) -> None:
        self._transfers: list[Accesses] = []
        self._kernels: list[Accesses] = []

    def wait(self, wait: Wait) -> None:
        if isinstance(wait, DmaWait):
            self._transfers = newest(self._transfers, wait.transfers)
        else:
            self._kernels = newest(self._kernels, wait.kernels)

    def _waits(self, kernel_age: int | None, transfer_age: int | None) -> list[Wait]:
        waits: list[Wait] = []
        if kernel_age is not None:
            waits.append(KernelWait(kernel_age))
        if transfer_age is not None:
            waits.append(DmaWait(transfer_age))
        for wait in waits:
            self.wait(wait)
        return waits

    def start_transfer(self, dma: Dma) -> list[Wait]:
        accesses = _transfer_accesses(dma)
        age = newest_conflict(self._transfers, accesses)
        if age is None and len(self._transfers) >= _OUTSTANDING_TRANSFERS:
            age = _OUTSTANDING_TRANSFERS - 1
        waits = self._waits(newest_conflict(self._kernels, accesses), age)
        self._transfers.append(accesses)
        return waits

    def start_chain(self, chain: Sequence[Kernel]) -> list[Wait]:
        accesses = _chain_accesses(chain)
        # BLOCKDEP covers a kernel's feature maps, but not its weights and scale records.
        kernel_age = newest_conflict(self._kernels, Accesses(_streams(chain), []))
        waits = self._waits(kernel_age, newest_conflict(self._transfers, accesses))
        self._kernels = newest([*self._kernels, accesses], OUTSTANDING_KERNELS)
        return waits

    def drain(self) -> list[Wait]:
        return self._waits(0 if self._kernels else None, 0 if self._transfers else None)


def _end_blocks(kernel: Kernel, from_last: bool) -> list[Intervals]:
    """The blocks at one end of a kernel that BLOCKDEP can concern."""
    axes: list[list[Interval]] = []
    for extent, step in zip(kernel.shape, kernel.block, strict=True):
        starts = range(0, extent, step)[:: -1 if from_last else 1][:MAX_BLOCK_DEPENDENCY]
        axes.append([(start, min(start + step, extent)) for start in starts])
    return list(islice(product(axes[0], axes[1], axes[2]), MAX_BLOCK_DEPENDENCY))


def _resized_rows(kernel: Kernel, rows: Interval) -> Interval:
    assert kernel.resize is not None
    unit, step, offset = kernel.resize[0]
    last = ((rows[1] - 1) * step + offset) // unit + 1
    return 0, min(last + 1, kernel.ifm.shape[0])


def _first_reads(
    head: Kernel, reader: Kernel, source: FeatureMap, accelerator: Accelerator
) -> Iterator[tuple[int, Intervals]]:
    """The number of each early job of a chain, and what it may read of an input of one of the chain's kernels."""
    height, width, depth = source.shape
    operation = reader.operation
    micro_depth = accelerator.macs // (_PIXELS_IN_MICRO_BLOCK * head.micro_block[0] * head.micro_block[1])
    step = slice_depth(accelerator, micro_depth, head.weight_format, head.ifm.element.size)
    for number, (rows, columns, channels) in enumerate(_end_blocks(head, from_last=False)):
        if operation.is_elementwise or operation is Operation.NONE:
            yield (
                number,
                (rows if height > 1 else (0, 1), columns if width > 1 else (0, 1), channels if depth > 1 else (0, 1)),
            )
        elif operation.unit is Unit.RESIZE:
            yield number, (_resized_rows(reader, rows), (0, width), channels)
        elif source is not reader.ifm:
            yield number, ((0, height), (0, width), (0, depth))
        else:
            area = (reader.window.input_range(0, *rows, height), reader.window.input_range(1, *columns, width))
            if not operation.mixes_channels:
                yield number, (*area, channels)
            elif number:
                # Later blocks may take their slices in either order.
                yield number * ceil_div(depth, step), (*area, (0, depth))
            else:
                starts = range(0, depth, step)[:MAX_BLOCK_DEPENDENCY]
                yield from ((job, (*area, (start, min(start + step, depth)))) for job, start in enumerate(starts))


def safe_block_dependency(previous: Kernel, chain: Sequence[Kernel], accelerator: Accelerator) -> int:
    """The largest BLOCKDEP with which a chain reads nothing that the kernel before has yet to write."""
    head = chain[0]
    if previous.ofm_storage is Storage.NONE:
        return MAX_BLOCK_DEPENDENCY
    if (previous.transposition, previous.reversal) != PLAIN:
        return 0
    written = Footprint.of_map(previous.ofm)
    limit = MAX_BLOCK_DEPENDENCY
    for reader in chain:
        for source in reader.memory_inputs:
            if not written.overlaps(Footprint.of_map(source)):
                continue
            if (head.transposition, head.reversal) != PLAIN:
                return 0
            blocks = [Footprint.of_map(previous.ofm, box) for box in _end_blocks(previous, from_last=True)]
            for job, box in _first_reads(head, reader, source, accelerator):
                if job >= limit:
                    break
                read = Footprint.of_map(source, box)
                clashes = (age for age, block in enumerate(blocks[: limit - job]) if block.overlaps(read))
                limit = min(limit, job + next(clashes, limit))
    return limit


def synchronised(commands: Iterable[Command], accelerator: Accelerator) -> Iterator[tuple[list[Wait], Command]]:
    """Each command with the largest safe BLOCKDEP, after the waits that it lacks."""
    in_flight = _InFlight()
    previous: Kernel | None = None
    pending: list[Kernel | Wait] = []
    for command in commands:
        if isinstance(command, Kernel) or (pending and isinstance(command, DmaWait | KernelWait)):
            pending.append(command)
            if not isinstance(command, Kernel) or command.ofm_storage is Storage.CHAINED:
                continue
            chain = [each for each in pending if isinstance(each, Kernel)]
            dependency = 0 if previous is None else safe_block_dependency(previous, chain, accelerator)
            waits = in_flight.start_chain(chain)
            for each in pending:
                yield waits, each._replace(block_dependency=dependency) if isinstance(each, Kernel) else each
                waits = []
            previous = command
            pending = []
        elif isinstance(command, Dma):
            yield in_flight.start_transfer(command), command
        elif isinstance(command, Branch | Label):
            previous = None
            yield in_flight.drain(), command
        else:
            in_flight.wait(command)
            yield [], command
