"""Which waits and which BLOCKDEP a command needs, given those before it."""

from collections.abc import Iterable, Iterator
from itertools import islice, product

from ..accesses import Accesses, newest, newest_conflict
from ..feature_maps import FeatureMap, Span
from ..footprints import Footprint, have_same_addresses
from ..geometry import POINT, Intervals
from .accelerators import TABLE_BYTES, TABLE_SLOT_BYTES, Accelerator
from .commands import SHRAM_REGION, Command, Dma, DmaWait, Kernel, KernelWait
from .shram import ifm_slice_depth

MAX_BLOCK_DEPENDENCY = 3
OUTSTANDING_KERNELS = 2


def table_span(kernel: Kernel, accelerator: Accelerator) -> Span:
    """The SHRAM bytes of a kernel's table; none if it has no table."""
    slot = kernel.activation.table_slot or 0
    return Span(SHRAM_REGION, accelerator.table_base + slot * TABLE_SLOT_BYTES, kernel.table_bytes)


def destroyed_tables(kernel: Kernel, accelerator: Accelerator) -> Span:
    """The SHRAM table bytes that a kernel takes as working space."""
    destroys = accelerator.shares_table_banks and kernel.activation.table_slot is None
    return Span(SHRAM_REGION, accelerator.table_base, TABLE_BYTES if destroys else 0)


def destination_span(dma: Dma) -> Span:
    return Span(SHRAM_REGION if dma.region is None else dma.region, dma.destination, dma.source.length)


def accesses_of(command: Kernel | Dma, accelerator: Accelerator) -> Accesses:
    if isinstance(command, Dma):
        return Accesses([Footprint.of_span(command.source)], [Footprint.of_span(destination_span(command))])
    read = (*command.weights, *command.scale_records, table_span(command, accelerator))
    written = (destroyed_tables(command, accelerator),)
    return Accesses(
        [*map(Footprint.of_map, command.inputs), *(Footprint.of_span(span) for span in read if span.length)],
        [Footprint.of_map(command.ofm), *(Footprint.of_span(span) for span in written if span.length)],
    )


class InFlight:
    """The commands that may still be running, as a stream is followed from its start."""

    def __init__(self, accelerator: Accelerator) -> None:
        self._accelerator = accelerator
        self._transfers: list[Accesses] = []
        self._kernels: list[Accesses] = []

    def issue(self, command: Command) -> list[DmaWait | KernelWait]:
        """Record a command, and return the waits that it needs before it and did not get."""
        if isinstance(command, DmaWait):
            self._transfers = newest(self._transfers, command.transfers)
            return []
        if isinstance(command, KernelWait):
            self._kernels = newest(self._kernels, command.kernels)
            return []
        accesses = accesses_of(command, self._accelerator)
        waits = [wait for wait in (self._kernel_wait(command, accesses), self._dma_wait(command, accesses)) if wait]
        for wait in waits:
            self.issue(wait)
        if isinstance(command, Dma):
            self._transfers.append(accesses)
        else:
            self._kernels = newest([*self._kernels, accesses], OUTSTANDING_KERNELS)
        return waits

    def _kernel_wait(self, command: Kernel | Dma, accesses: Accesses) -> KernelWait | None:
        if isinstance(command, Kernel):
            # BLOCKDEP covers a kernel's feature maps, but not its weights and scale records.
            accesses = Accesses([Footprint.of_span(span) for span in command.weights + command.scale_records], [])
        age = newest_conflict(self._kernels, accesses)
        return None if age is None else KernelWait(age)

    def _dma_wait(self, command: Kernel | Dma, accesses: Accesses) -> DmaWait | None:
        age = newest_conflict(self._transfers, accesses)
        if age is not None:
            return DmaWait(age)
        # Nothing shows that starting a transfer ends the one whose place it takes in the queue.
        queue = self._accelerator.outstanding_transfers
        return DmaWait(queue - 1) if isinstance(command, Dma) and len(self._transfers) >= queue else None


def _end_blocks(kernel: Kernel, from_last: bool) -> list[Intervals]:
    """The blocks at one end of a kernel that BLOCKDEP can concern."""
    axes: list[list[tuple[int, int]]] = []
    for extent, step in zip(kernel.ofm.shape, kernel.block, strict=True):
        starts = range(0, extent, step)[:: -1 if from_last else 1][:MAX_BLOCK_DEPENDENCY]
        axes.append([(start, min(start + step, extent)) for start in starts])
    return list(islice(product(axes[0], axes[1], axes[2]), MAX_BLOCK_DEPENDENCY))


def _first_jobs(kernel: Kernel, source: FeatureMap) -> list[Intervals]:
    """The parts of `source` that a kernel's first jobs read."""
    height, width, depth = source.shape
    jobs: list[Intervals] = []
    for rows, columns, channels in _end_blocks(kernel, from_last=False):
        if kernel.function.is_elementwise:
            rows, columns = rows if height > 1 else (0, 1), columns if width > 1 else (0, 1)
            jobs.append((rows, columns, channels if depth > 1 else (0, 1)))
            continue
        rows, columns = (kernel.window.input_range(0, *rows, height), kernel.window.input_range(1, *columns, width))
        if kernel.function.mixes_channels:
            step = ifm_slice_depth(kernel.part_kernel, source.element.size)
            starts = range(0, depth, step)[:MAX_BLOCK_DEPENDENCY]
            jobs += [(rows, columns, (start, min(start + step, depth))) for start in starts]
        else:
            jobs.append((rows, columns, channels))
    return jobs[:MAX_BLOCK_DEPENDENCY]


def safe_block_dependency(previous: Kernel, kernel: Kernel, accelerator: Accelerator) -> int:
    """The largest BLOCKDEP with which `kernel` reads nothing that `previous` has yet to write."""
    if previous.table_bytes and destroyed_tables(kernel, accelerator).length:
        return 0
    written = Footprint.of_map(previous.ofm)
    limit = MAX_BLOCK_DEPENDENCY
    for source in kernel.inputs:
        if not written.overlaps(Footprint.of_map(source)):
            continue
        blocks = [Footprint.of_map(previous.ofm, box) for box in _end_blocks(previous, from_last=True)]
        for job, box in enumerate(_first_jobs(kernel, source)):
            if job < limit:
                read = Footprint.of_map(source, box)
                clashes = (age for age, block in enumerate(blocks[: limit - job]) if block.overlaps(read))
                limit = min(limit, job + next(clashes, limit))
    return limit


def synchronised(
    commands: Iterable[Command], accelerator: Accelerator
) -> Iterator[tuple[list[DmaWait | KernelWait], Command]]:
    """Each command with the largest safe BLOCKDEP, after the waits that it lacks."""
    in_flight, previous = InFlight(accelerator), None
    for command in commands:
        if isinstance(command, Kernel):
            if previous is not None:
                command = command._replace(block_dependency=safe_block_dependency(previous, command, accelerator))
            previous = command
        yield in_flight.issue(command), command


def overwritten_input(kernel: Kernel) -> str | None:
    """The input that a kernel overwrites other than element for element, if any."""
    written = Footprint.of_map(kernel.ofm)
    one_to_one = kernel.function.is_elementwise or (
        kernel.function.is_pooling and not kernel.function.mixes_channels and kernel.window == POINT
    )
    for name, source in zip(("IFM", "IFM2"), kernel.inputs, strict=False):
        in_place = one_to_one and have_same_addresses(source, kernel.ofm)
        if not in_place and written.overlaps(Footprint.of_map(source)):
            return name
    if any(written.overlaps(Footprint.of_span(span)) for span in kernel.weights + kernel.scale_records):
        return "weights or scale records"
    return None
