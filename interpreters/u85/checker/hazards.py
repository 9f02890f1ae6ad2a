"""Races between commands, found from the bytes that each reads and writes. A chain is one kernel."""

from collections.abc import Iterator

from ....hardware.feature_maps import FeatureMap
from ....hardware.geometry import POINT
from ....hardware.u85.commands import (
    Branch,
    Command,
    Dma,
    DmaSide,
    DmaWait,
    Kernel,
    KernelWait,
    Label,
    Operation,
    ResizeAxis,
    Storage,
    Unit,
)
from ...checker.addresses import Box, ByteSet, Grid, coincide
from ...checker.blocks import (
    blocks_in_order,
    broadcast_from,
    channel_slices,
    largest_blockdep,
    last_blocks,
    under_window,
)
from ...checker.queues import Queues, Traffic, any_meet, finish
from ...findings import Fault
from .chips import Chip, table_of
from .sequences import is_rearranged

INDEX_BYTES = 4
_TRANSFER_QUEUE = 4
_MAX_BLOCKDEP = 7


def _side_bytes(transfer: Dma, side: DmaSide) -> ByteSet:
    """An indexed side may touch any row that a valid index names."""
    planes, rows = transfer.shape
    if side.indexed and transfer.indices is not None:
        rows = transfer.indices.largest + 1
    return ByteSet(side.region, [Grid(side.base, (planes, rows, 1, transfer.length), (*side.strides, 0, 1))])


def _transfer_traffic(transfer: Dma) -> Traffic:
    reads = [_side_bytes(transfer, transfer.source)]
    if (indices := transfer.indices) is not None:
        planes, rows = transfer.shape
        length = rows * INDEX_BYTES
        grid = Grid(indices.base, (planes, 1, 1, length), (length + indices.skip, 0, 0, 1))
        reads.append(ByteSet(indices.region, [grid]))
    return Traffic(reads, [_side_bytes(transfer, transfer.destination)])


def _streams(kernel: Kernel) -> list[ByteSet]:
    return [ByteSet.of_span(span) for span in (*kernel.weights, kernel.scale_records, table_of(kernel)) if span]


def _named_inputs(kernel: Kernel) -> Iterator[tuple[str, FeatureMap]]:
    """Those in memory."""
    if kernel.ifm_storage is Storage.MEMORY and kernel.operation is not Operation.NONE:
        yield "IFM", kernel.ifm
    if kernel.ifm2 is not None and kernel.ifm2_storage is Storage.MEMORY:
        yield "IFM2", kernel.ifm2


def _resized_from(axis: ResizeAxis, outputs: range, extent: int, operation: Operation) -> range:
    """A tap of weight 0 is not read."""
    first = outputs[0] * axis.step + axis.offset
    last = outputs[-1] * axis.step + axis.offset
    if operation is Operation.NEAREST:
        first += axis.unit // 2
        last += axis.unit // 2
    else:
        last += axis.unit - 1
    lowest, highest = (min(max(position // axis.unit, 0), extent - 1) for position in (first, last))
    return range(lowest, highest + 1)


def _jobs(kernel: Kernel, name: str, source: FeatureMap, chip: Chip) -> Iterator[Box]:
    """The part of an input that each of a kernel's jobs reads, in order.

    A later block in depth may take its slices backwards, but the first has by then read them all.
    """
    operation = kernel.operation
    slices = channel_slices(kernel.ifm, chip.channels_in_a_job(kernel)) if operation.mixes_channels else None
    for block in blocks_in_order(kernel.shape, kernel.block):
        if operation.is_elementwise:
            yield broadcast_from(source, block)
        elif kernel.resize is not None:
            rows, columns = (
                _resized_from(kernel.resize[axis], block[axis], source.shape[axis], operation) for axis in (0, 1)
            )
            yield Box(rows, columns, block.channels)
        elif name == "IFM":
            box = under_window(kernel.window, source, block)
            yield from (box._replace(channels=part) for part in slices or [block.channels])
        elif operation is Operation.MATMUL:
            yield from (Box(range(1), block.channels, part) for part in slices or ())
        else:
            yield from (block for _ in slices or [block.channels])


def _blockdep_faults(earlier: Kernel, kernel: Kernel, chip: Chip) -> Iterator[Fault]:
    if earlier.ofm_storage is not Storage.MEMORY:
        return
    # The order of rearranged blocks in memory is not known, so any byte may be among the last.
    written = (
        [ByteSet.of_map(earlier.ofm)]
        if is_rearranged(earlier)
        else last_blocks(earlier.ofm, earlier.block, _MAX_BLOCKDEP)
    )
    for name, source in _named_inputs(kernel):
        largest = largest_blockdep(written, source, _jobs(kernel, name, source, chip), _MAX_BLOCKDEP)
        if kernel.block_dependency > largest:
            sentence = f"BLOCKDEP is {kernel.block_dependency}, and the kernel before allows at most {largest}"
            # Vela walks the weights of a matrix product as it does the IFM, by columns and not by output channels.
            is_velas_blind_spot = kernel.operation is Operation.MATMUL and name == "IFM2"
            yield Fault("BlockDependency", f"{sentence} for the {name}", is_certain=not is_velas_blind_spot)


def _overwritten_input(members: list[Kernel], written: ByteSet) -> str | None:
    last = members[-1]
    for member in members:
        operation = member.operation
        is_point_pool = operation.unit is Unit.POOL and member.window == POINT
        may_work_in_place = (operation.is_elementwise or is_point_pool) and not is_rearranged(last)
        for name, source in _named_inputs(member):
            if written.meets(ByteSet.of_map(source)) and not (may_work_in_place and coincide(source, last.ofm)):
                return name if member is last else f"{name} of an earlier kernel of the chain"
        if any_meet([written], _streams(member)):
            return "weights or scale records"
    return None


class HazardCheck:
    """Follows a stream from its start. Nothing runs at a branch, so a label is worst when it is reached from above."""

    def __init__(self, chip: Chip) -> None:
        self._chip = chip
        self._queues = Queues(_TRANSFER_QUEUE)
        self._last_kernel: Kernel | None = None
        """Of a chain, the one that writes memory."""
        self._chain: list[Kernel] = []
        self._chain_reads: list[ByteSet] = []

    def faults(self, command: Command) -> list[Fault]:
        """Take in the next command."""
        match command:
            case DmaWait(remaining):
                finish(self._queues.transfers, remaining)
            case KernelWait(remaining):
                finish(self._queues.kernels, remaining)
            case Dma():
                return list(self._start_transfer(command))
            case Kernel():
                return list(self._start_kernel(command))
            case Branch() if self._queues.kernels or self._queues.transfers:
                return [Fault("MissingWait", "a branch needs KERNEL_WAIT 0 and DMA_WAIT 0 before it")]
            case Branch() | Label():
                pass
        return []

    def _start_transfer(self, transfer: Dma) -> Iterator[Fault]:
        traffic = _transfer_traffic(transfer)
        if any_meet(traffic.writes, traffic.reads):
            yield Fault("InputOverwritten", "the transfer's destination overlaps its source or its indices")
        yield from self._queues.start_transfer(traffic)

    def _start_kernel(self, kernel: Kernel) -> Iterator[Fault]:
        streams = _streams(kernel)
        reads = streams + [ByteSet.of_map(source) for _, source in _named_inputs(kernel)]
        writes = [ByteSet.of_map(kernel.ofm)] if kernel.ofm_storage is Storage.MEMORY else []
        self._chain.append(kernel)
        self._chain_reads += reads
        if writes and (name := _overwritten_input(self._chain, writes[0])):
            yield Fault("InputOverwritten", f"the OFM overlaps the {name}, other than element for element")
        yield from self._queues.transfer_races(Traffic(reads, writes))
        # Weights and scale records are fetched without regard to BLOCKDEP.
        yield from self._queues.kernel_races(Traffic(streams, []))
        if self._queues.kernels and self._last_kernel and kernel.block_dependency:
            yield from _blockdep_faults(self._last_kernel, kernel, self._chip)
        if kernel.ofm_storage is not Storage.CHAINED:
            self._queues.kernels.append(Traffic(self._chain_reads, writes))
            self._last_kernel = kernel
            self._chain = []
            self._chain_reads = []
