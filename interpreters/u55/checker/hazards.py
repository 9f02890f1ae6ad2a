"""Races between commands, found from the bytes that each reads and writes."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ....hardware.feature_maps import FeatureMap, Span
from ....hardware.geometry import Upscale, Window
from ....hardware.operations import Function
from ....hardware.u55.commands import Command, Dma, DmaWait, Kernel, KernelWait
from ...findings import Fault
from .addresses import Box, ByteSet, element_addresses
from .chips import SHRAM, Chip, channels_in_a_job, dilated_size

_KERNEL_QUEUE = 2
_MAX_BLOCKDEP = 3
_MAX_UNAWAITED = 64
"""Following more transfers than this would take quadratic time."""
_VELA_LOOKS_AT = (32, 64)
"""The rows and columns of a window from which Vela's Python core works out BLOCKDEP."""
_SHIPPED = "; Vela overlooks this for such an input, and boards run its streams"
_ACROSS_CHANNELS = (Function.CONV, Function.REDUCE_SUM)


def _any_meet(first: Iterable[ByteSet], second: list[ByteSet]) -> bool:
    return any(one.meets(other) for one in first for other in second)


class _Traffic(NamedTuple):
    reads: list[ByteSet]
    writes: list[ByteSet]

    def races_with(self, other: "_Traffic") -> bool:
        return _any_meet(self.writes, other.reads + other.writes) or _any_meet(self.reads, other.writes)


def _streams(kernel: Kernel) -> list[ByteSet]:
    return [ByteSet.of_span(span) for span in kernel.weights + kernel.scale_records]


def _kernel_traffic(kernel: Kernel, chip: Chip) -> _Traffic:
    reads = [*map(ByteSet.of_map, kernel.inputs), *_streams(kernel)]
    writes = [ByteSet.of_map(kernel.ofm)]
    if table := chip.table_of(kernel):
        reads.append(ByteSet.of_span(table))
    if chip.works_in_table_banks(kernel):
        writes.append(ByteSet.of_span(chip.tables))
    return _Traffic(reads, writes)


def _transfer_traffic(transfer: Dma) -> _Traffic:
    region = SHRAM if transfer.region is None else transfer.region
    destination = Span(region, transfer.destination, transfer.source.length)
    return _Traffic([ByteSet.of_span(transfer.source)], [ByteSet.of_span(destination)])


def _block(kernel: Kernel, number: int) -> Box:
    """Blocks are numbered with the depth running fastest, and then the width."""
    axes: list[range] = []
    for extent, step in zip(kernel.ofm.shape[::-1], kernel.block[::-1], strict=True):
        number, index = divmod(number, len(range(0, extent, step)))
        axes.insert(0, range(index * step, min((index + 1) * step, extent)))
    return Box(*axes)


def _block_count(kernel: Kernel) -> int:
    rows, columns, slices = (len(range(0, *axis)) for axis in zip(kernel.ofm.shape, kernel.block, strict=True))
    return rows * columns * slices


def _under_window(kernel: Kernel, axis: int, outputs: range) -> range:
    """The stored positions that some outputs read."""
    window = kernel.window
    lowest = outputs[0] * window.stride[axis] - window.pad_before[axis]
    highest = outputs[-1] * window.stride[axis] - window.pad_before[axis] + dilated_size(kernel, axis) - 1
    factor = 1 if window.upscale is Upscale.NONE else 2
    return range(max(lowest, 0) // factor, min(highest // factor + 1, kernel.ifm.shape[axis]))


def _jobs(kernel: Kernel, source: FeatureMap) -> Iterator[Box]:
    """The part of an input that each of a kernel's jobs reads, in order."""
    for number in range(_block_count(kernel)):
        block = _block(kernel, number)
        if kernel.function.is_elementwise:
            yield Box(*(range(1) if extent == 1 else axis for axis, extent in zip(block, source.shape, strict=True)))
            continue
        rows = _under_window(kernel, 0, block.rows)
        columns = _under_window(kernel, 1, block.columns)
        if kernel.function not in _ACROSS_CHANNELS:
            yield Box(rows, columns, block.channels)
            continue
        channels = range(source.shape[2])
        step = channels_in_a_job(kernel)
        for start in channels[::step]:
            yield Box(rows, columns, channels[start : start + step])


def _largest_blockdep(earlier: Kernel, kernel: Kernel, chip: Chip) -> int:
    if chip.table_of(earlier) and chip.works_in_table_banks(kernel):
        return 0
    last_numbers = range(_block_count(earlier))[::-1][:_MAX_BLOCKDEP]
    last_blocks = [ByteSet.of_map(earlier.ofm, _block(earlier, number)) for number in last_numbers]
    largest = _MAX_BLOCKDEP
    for source in kernel.inputs:
        for job, box in enumerate(islice(_jobs(kernel, source), _MAX_BLOCKDEP)):
            read = ByteSet.of_map(source, box)
            for age, written in enumerate(last_blocks):
                if job + age < largest and read.meets(written):
                    largest = job + age
    return largest


def _is_velas_blind_spot(kernel: Kernel) -> bool:
    """Vela's Python core misjudges an input whose tiles repeat its edges, and windows that are very large."""
    is_large = any(dilated_size(kernel, axis) > _VELA_LOOKS_AT[axis] for axis in (0, 1))
    tiles = kernel.ifm.tiles
    return is_large or (tiles is not None and tiles.width0 < kernel.ifm.shape[1])


def _overwritten_input(kernel: Kernel) -> str | None:
    written = ByteSet.of_map(kernel.ofm)
    is_point_pool = kernel.function in (Function.MAX_POOL, Function.AVERAGE_POOL) and kernel.window == Window()
    may_work_in_place = kernel.function.is_elementwise or is_point_pool
    for name, source in zip(("IFM", "IFM2"), kernel.inputs, strict=False):
        if not written.meets(ByteSet.of_map(source)):
            continue
        if not may_work_in_place or source.element.size != kernel.ofm.element.size:
            return name
        if not np.array_equal(element_addresses(source), element_addresses(kernel.ofm)):
            return name
    return "weights or scale records" if _any_meet([written], _streams(kernel)) else None


def _age_of_race(running: deque[_Traffic], traffic: _Traffic) -> int | None:
    """How many commands were started after the newest one that races with `traffic`."""
    return next((age for age, other in enumerate(reversed(running)) if other.races_with(traffic)), None)


def _missing_wait(kind: str, wait: str, age: int) -> Fault:
    return Fault("MissingWait", f"it conflicts with a {kind} that may be running, and needs {wait} {age} before it")


class HazardCheck:
    """Follows a stream from its start. Only a wait ends a transfer; a third kernel also ends the first."""

    def __init__(self, chip: Chip) -> None:
        self._chip = chip
        self._transfers = deque[_Traffic]()
        self._kernels = deque[_Traffic](maxlen=_KERNEL_QUEUE)
        self._last_kernel: Kernel | None = None

    def faults(self, command: Command) -> list[Fault]:
        """Take in the next command."""
        match command:
            case DmaWait(remaining):
                _finish(self._transfers, remaining)
                return []
            case KernelWait(remaining):
                _finish(self._kernels, remaining)
                return []
            case Dma():
                return list(self._start_transfer(command))
            case Kernel():
                return list(self._start_kernel(command))

    def _transfer_races(self, traffic: _Traffic) -> Iterator[Fault]:
        age = _age_of_race(self._transfers, traffic)
        if age is None:
            return
        if age < self._chip.transfer_queue:
            yield _missing_wait("transfer", "DMA_WAIT", age)
        else:
            sentence = "it conflicts with a transfer that no DMA_WAIT covers, as if a later DMA_START had finished it"
            yield Fault("UncoveredTransfer", sentence, is_certain=False)

    def _start_transfer(self, transfer: Dma) -> Iterator[Fault]:
        traffic = _transfer_traffic(transfer)
        if (age := _age_of_race(self._kernels, traffic)) is not None:
            yield _missing_wait("kernel", "KERNEL_WAIT", age)
        yield from self._transfer_races(traffic)
        self._transfers.append(traffic)
        if len(self._transfers) > _MAX_UNAWAITED:
            _finish(self._transfers, self._chip.transfer_queue)
            yield Fault(
                "UncoveredTransfer", f"over {_MAX_UNAWAITED} transfers start with no DMA_WAIT", is_certain=False
            )

    def _start_kernel(self, kernel: Kernel) -> Iterator[Fault]:
        if name := _overwritten_input(kernel):
            yield Fault("InputOverwritten", f"the OFM overlaps the {name}, other than element for element")
        traffic = _kernel_traffic(kernel, self._chip)
        yield from self._transfer_races(traffic)
        # Weights and scale records are fetched without regard to BLOCKDEP.
        if (age := _age_of_race(self._kernels, _Traffic(_streams(kernel), []))) is not None:
            yield _missing_wait("kernel", "KERNEL_WAIT", age)
        if self._kernels and self._last_kernel and kernel.block_dependency:
            largest = _largest_blockdep(self._last_kernel, kernel, self._chip)
            if kernel.block_dependency > largest:
                sentence = f"BLOCKDEP is {kernel.block_dependency}, and the kernel before allows at most {largest}"
                is_known = _is_velas_blind_spot(kernel)
                yield Fault("BlockDependency", sentence + (_SHIPPED if is_known else ""), is_certain=not is_known)
        self._kernels.append(traffic)
        self._last_kernel = kernel


def _finish(running: deque[_Traffic], remaining: int) -> None:
    while len(running) > remaining:
        running.popleft()
