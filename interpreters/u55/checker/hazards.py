"""Races between commands, found from the bytes that each reads and writes."""

from collections.abc import Iterator

from ....hardware.feature_maps import FeatureMap, Span
from ....hardware.geometry import Window
from ....hardware.operations import Function
from ....hardware.u55.commands import Command, Dma, DmaWait, Kernel, KernelWait
from ...checker.addresses import Box, ByteSet, coincide
from ...checker.blocks import (
    blocks_in_order,
    broadcast_from,
    channel_slices,
    dilated_size,
    largest_blockdep,
    last_blocks,
    under_window,
)
from ...checker.queues import Queues, Traffic, any_meet, finish
from ...findings import Fault
from .chips import SHRAM, Chip, channels_in_a_job

_MAX_BLOCKDEP = 3
_VELA_LOOKS_AT = (32, 64)
"""The rows and columns of a window from which Vela's Python core works out BLOCKDEP."""
_SHIPPED = "; Vela overlooks this for such an input, and boards run its streams"
_ACROSS_CHANNELS = (Function.CONV, Function.REDUCE_SUM)


def _streams(kernel: Kernel) -> list[ByteSet]:
    return [ByteSet.of_span(span) for span in kernel.weights + kernel.scale_records]


def _kernel_traffic(kernel: Kernel, chip: Chip) -> Traffic:
    reads = [*map(ByteSet.of_map, kernel.inputs), *_streams(kernel)]
    writes = [ByteSet.of_map(kernel.ofm)]
    if table := chip.table_of(kernel):
        reads.append(ByteSet.of_span(table))
    if chip.works_in_table_banks(kernel):
        writes.append(ByteSet.of_span(chip.tables))
    return Traffic(reads, writes)


def _transfer_traffic(transfer: Dma) -> Traffic:
    region = SHRAM if transfer.region is None else transfer.region
    destination = Span(region, transfer.destination, transfer.source.length)
    return Traffic([ByteSet.of_span(transfer.source)], [ByteSet.of_span(destination)])


def _jobs(kernel: Kernel, source: FeatureMap) -> Iterator[Box]:
    """The part of an input that each of a kernel's jobs reads, in order."""
    for block in blocks_in_order(kernel.ofm.shape, kernel.block):
        if kernel.function.is_elementwise:
            yield broadcast_from(source, block)
            continue
        box = under_window(kernel.window, source, block)
        if kernel.function in _ACROSS_CHANNELS:
            yield from (box._replace(channels=part) for part in channel_slices(source, channels_in_a_job(kernel)))
        else:
            yield box


def _largest_blockdep(earlier: Kernel, kernel: Kernel, chip: Chip) -> int:
    if chip.table_of(earlier) and chip.works_in_table_banks(kernel):
        return 0
    written = last_blocks(earlier.ofm, earlier.block, _MAX_BLOCKDEP)
    return min(largest_blockdep(written, source, _jobs(kernel, source), _MAX_BLOCKDEP) for source in kernel.inputs)


def _is_velas_blind_spot(kernel: Kernel) -> bool:
    """Vela's Python core misjudges an input whose tiles repeat its edges, and windows that are very large."""
    is_large = any(dilated_size(kernel.window, axis) > _VELA_LOOKS_AT[axis] for axis in (0, 1))
    tiles = kernel.ifm.tiles
    return is_large or (tiles is not None and tiles.width0 < kernel.ifm.shape[1])


def _overwritten_input(kernel: Kernel) -> str | None:
    written = ByteSet.of_map(kernel.ofm)
    is_point_pool = kernel.function in (Function.MAX_POOL, Function.AVERAGE_POOL) and kernel.window == Window()
    may_work_in_place = kernel.function.is_elementwise or is_point_pool
    for name, source in zip(("IFM", "IFM2"), kernel.inputs, strict=False):
        if written.meets(ByteSet.of_map(source)) and not (may_work_in_place and coincide(source, kernel.ofm)):
            return name
    return "weights or scale records" if any_meet([written], _streams(kernel)) else None


class HazardCheck:
    """Follows a stream from its start."""

    def __init__(self, chip: Chip) -> None:
        self._chip = chip
        self._queues = Queues(chip.transfer_queue)
        self._last_kernel: Kernel | None = None

    def faults(self, command: Command) -> list[Fault]:
        """Take in the next command."""
        match command:
            case DmaWait(remaining):
                finish(self._queues.transfers, remaining)
                return []
            case KernelWait(remaining):
                finish(self._queues.kernels, remaining)
                return []
            case Dma():
                return list(self._queues.start_transfer(_transfer_traffic(command)))
            case Kernel():
                return list(self._start_kernel(command))

    def _start_kernel(self, kernel: Kernel) -> Iterator[Fault]:
        if name := _overwritten_input(kernel):
            yield Fault("InputOverwritten", f"the OFM overlaps the {name}, other than element for element")
        traffic = _kernel_traffic(kernel, self._chip)
        yield from self._queues.transfer_races(traffic)
        # Weights and scale records are fetched without regard to BLOCKDEP.
        yield from self._queues.kernel_races(Traffic(_streams(kernel), []))
        if self._queues.kernels and self._last_kernel and kernel.block_dependency:
            largest = _largest_blockdep(self._last_kernel, kernel, self._chip)
            if kernel.block_dependency > largest:
                sentence = f"BLOCKDEP is {kernel.block_dependency}, and the kernel before allows at most {largest}"
                is_known = _is_velas_blind_spot(kernel)
                yield Fault("BlockDependency", sentence + (_SHIPPED if is_known else ""), is_certain=not is_known)
        self._queues.kernels.append(traffic)
        self._last_kernel = kernel
