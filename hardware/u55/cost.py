"""What one kernel costs when it has the memories to itself. The scheduler and the timeline share this model.

With two sets of accumulators, a kernel goes in turns: one block is multiplied while the block before it is converted
and written, and each turn lasts as long as its slowest part. Time that one turn has to spare is no use to another, so
turns are priced apart, one for each kind of block. docs/cycle-model.md gives the sources and the measured error.
"""

import math
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ..geometry import OUTPUT_GROUP, SUB_KERNEL, Shape
from ..systems import System
from ..traffic import TransferCost, bandwidth_limit
from .accelerators import ACCELERATORS
from .rates import BLOCK_OVERHEAD, buses_of, weight_byte_cycles
from .shram import ifm_slice_depth
from .workload import (
    FIRST,
    IS_FIRST_IN_DEPTH,
    LAST,
    Cut,
    Cuts,
    Floats,
    Workload,
    input_traffic,
    job_steps,
    output_traffic,
    step_cycles,
)

INPUT_BUFFERS = 2
WEIGHT_SHARE = 0.44
"""What weights get of a port while feature maps move on it: between a half, beside one, and a third, beside two."""
EXPOSED_LATENCY = 64
"""The most of a read's latency that a short job leaves exposed. The Ethos-U65's counts have no room for all DRAM's."""
DECODING_SHARE = 0.75
"""Multipliers that work for less than this share of their time are said to wait for the weight decoder."""


def _kind_before(row: int, column: int, layer: int) -> tuple[int, int, int]:
    """A kind with the extents of the block before. Blocks go by channels first, then by columns, then by rows."""
    if layer != FIRST:
        return row, column, FIRST
    return (FIRST, LAST, LAST) if column == FIRST else (row, FIRST, LAST)


_BEFORE = tuple(np.array([_kind_before(*kind) for kind in product(range(3), repeat=3)]).T.reshape(3, 3, 3, 3))
"""An index that gives each kind of block the figure of the block before it."""
_OPENING = (FIRST, FIRST, FIRST)
_CLOSING = (LAST, LAST, LAST)
_NOTHING: Floats = np.zeros((1, 1, 1, 1))


class Cost(NamedTuple):
    """Cycles."""

    body: float
    """From the first multiplication to the last."""
    lead: float
    """Before it: fetching the first input."""
    tail: float
    """After it: the output stage's last block."""
    first_block: float
    """Until the output stage gets its first block."""
    job: float
    block: float
    bus_work: tuple[float, float]
    """How long each port is occupied."""


class Turns:
    """A kernel's turns, for each of several block shapes. `blocks` has their heights, widths and depths as rows.

    `reading`, `streaming`, `multiplying`, `converting` and `writing` are the cycles of each part for each kind of
    block, if nothing held it up. Streaming is reading the weights and scale records, and converting includes writing.
    """

    def __init__(self, work: Workload, system: System, blocks: Floats) -> None:
        self._work = work
        self._accelerator = ACCELERATORS[system.accelerator_name]
        self._buses = buses_of(system)
        rows, columns, layers = (Cut.of(axis, extent, blocks[axis]) for axis, extent in enumerate(work.output.shape))
        self._cuts: Cuts = (rows, columns, layers)
        self._counts = rows.counts * columns.counts * layers.counts
        self._depth_share = layers.extents / work.output.shape[2]
        self._job_steps = job_steps(work.needs)
        self._steps = sum(steps * count for steps, count in self._job_steps)
        self._jobs = sum(count for _, count in self._job_steps)
        """Those of one block."""
        self._price_input()
        self._price_multipliers()
        self._price_output()
        self._price_kernel()

    def _price_input(self) -> None:
        needs = self._work.needs
        self.reading: Floats = _NOTHING
        self._read_work: dict[int, Floats] = {}
        for source in self._work.inputs:
            occupied, cycles = input_traffic(needs, source, self._buses[source.port], self._cuts)
            self.reading = self.reading + cycles
            self._read_work[source.port] = self._read_work.get(source.port, 0) + occupied
        self._first_read = self.reading[_OPENING]
        self._latency = max(self._buses[port].read_latency for port in self._read_work)
        self._waiting: Floats | int = self._latency * self._jobs
        is_one_part = max(needs.window.reach(0), needs.window.reach(1)) <= SUB_KERNEL
        self._stays_buffered = needs.function.mixes_channels and is_one_part and self._jobs <= INPUT_BUFFERS
        if self._stays_buffered:
            # A single slice leaves a buffer free, which fills while all the blocks in depth are multiplied.
            share = IS_FIRST_IN_DEPTH if self._jobs == INPUT_BUFFERS else self._depth_share
            self.reading = self.reading * share
            self._waiting = self._waiting * share
            self._read_work = {port: occupied * share for port, occupied in self._read_work.items()}

    def _price_multipliers(self) -> None:
        work = self._work
        is_idle = work.needs.function.is_elementwise
        self.multiplying: Floats = _NOTHING if is_idle else self._multiplying(decodes=True)
        self.streaming: Floats = _NOTHING
        self._stream_work: dict[int, Floats] = {}
        for port, size in enumerate(work.stream_bytes):
            if size:
                bus = self._buses[port]
                cycles = size * weight_byte_cycles(bus, self._accelerator.cores)
                self.streaming = np.maximum(self.streaming, self._depth_share * cycles)
                self._stream_work[port] = self._depth_share * (size / bus.bytes_per_cycle)

    def _multiplying(self, decodes: bool) -> Floats:
        return step_cycles(self._accelerator, self._work, self._cuts, decodes) * float(self._steps)

    def _price_output(self) -> None:
        work = self._work
        rows, columns, layers = self._cuts
        group = min(OUTPUT_GROUP, self._accelerator.macs // 8)
        pixel_cycles = np.ceil(layers.extents / group) * (group * work.output_cycles)
        self._write_work, self.writing = output_traffic(work.output, self._buses[work.output.port], self._cuts)
        cycles = np.maximum(rows.extents * columns.extents * pixel_cycles, self.writing)
        self.converting: Floats = np.add(cycles, BLOCK_OVERHEAD)

    def _with_input(self, busy: Floats) -> Floats:
        """The time of a block that takes `busy` once it has its input. A buffer is either being filled or in use."""
        cycles = np.maximum(np.maximum(busy, self.reading), (self._waiting + self.reading + busy) / INPUT_BUFFERS)
        if self._stays_buffered and self._jobs == INPUT_BUFFERS:
            # Neither buffer is free for the next position until the last block in depth is half done.
            refilling = self._waiting / INPUT_BUFFERS + self.reading + busy - np.minimum(self.reading, busy) / 2
            before = np.broadcast_to(busy, self._counts.shape)[_BEFORE]
            cycles = np.maximum(cycles, refilling - before / 2)
        fewest_steps, short_jobs = min(self._job_steps)
        if len(self._job_steps) > 1:
            # A short job hides little of the reading for the long one after it.
            short_jobs = min(short_jobs, self._jobs // 2)
            long_jobs = busy * (1 - short_jobs * fewest_steps / self._steps)
            exposed = min(self._latency, EXPOSED_LATENCY) + self.reading * self._largest_read_share()
            cycles = np.maximum(cycles, long_jobs + short_jobs * exposed)
        return cycles

    def _largest_read_share(self) -> float:
        """The most of a block's input that one job reads."""
        needs = self._work.needs
        slices = max(needs.ifm_depth / ifm_slice_depth(needs.part_kernel, needs.ifm_bytes), 1)
        return (math.ceil(slices) / slices if needs.function.mixes_channels else 1) / self._jobs

    def _turns(self) -> Floats:
        converting = self.converting[_BEFORE]
        maps = dict(self._read_work)
        maps[self._work.output.port] = maps.get(self._work.output.port, 0) + self._write_work[_BEFORE]
        alone = converting if self._work.needs.function.is_elementwise else np.maximum(self.multiplying, self.streaming)
        busy = alone
        turns = converting
        for port, occupied in maps.items():
            streams = self._stream_work.get(port)
            if streams is not None:
                # Weights that want more than their share fall behind, and the multipliers cannot catch up later.
                busy = busy + occupied * np.maximum(1 / WEIGHT_SHARE - alone / streams, 0)
            turns = np.maximum(turns, occupied if streams is None else occupied + streams)
        return np.maximum(turns, self._with_input(busy))

    def _opening_turn(self) -> Floats:
        """No block is converted beside it, and its first job's input has arrived before it."""
        if self._work.needs.function.is_elementwise:
            return self._first_read
        busy = np.maximum(self.multiplying[_OPENING], self.streaming[_OPENING])
        later = 1 - 1 / self._jobs
        held_by_reads = self._first_read * later + busy / self._jobs
        held_by_buffers = (self._latency * self._jobs + self._first_read + busy) * (later / INPUT_BUFFERS)
        return np.maximum(busy, np.maximum(held_by_reads, held_by_buffers))

    def _port_work(self, port: int) -> Floats:
        written = self._write_work if port == self._work.output.port else 0
        return self.summed(self._read_work.get(port, _NOTHING) + self._stream_work.get(port, 0) + written)

    def _price_kernel(self) -> None:
        """The figures of a `Cost`, for each block shape."""
        self.first_block = self._opening_turn()
        turns = self._turns()
        turns[_OPENING] = self.first_block
        self.body = self.summed(turns)
        latency = max(self._buses[port].read_latency for port in (*self._read_work, *self._stream_work))
        self.lead = latency + self._first_read * (0 if self._work.needs.function.is_elementwise else 1 / self._jobs)
        self.tail = self.converting[_CLOSING] + self._buses[self._work.output.port].write_latency
        self.bus_work = (self._port_work(0), self._port_work(1))

    def summed(self, cycles: Floats) -> Floats:
        """The total over all blocks of a figure for each kind."""
        return (cycles * self._counts).sum(axis=(0, 1, 2))

    @property
    def total(self) -> Floats:
        """With nothing overlapping the kernel."""
        return self.lead + np.maximum(self.body, np.maximum(*self.bus_work)) + self.tail

    def multiplying_alone(self) -> Floats:
        """What `multiplying` would be if the weight decoder kept up."""
        return self._multiplying(decodes=False)

    def cost(self, index: int) -> Cost:
        body = float(self.body[index])
        blocks = math.prod(float(cut.blocks[index]) for cut in self._cuts)
        return Cost(
            body=body,
            lead=float(self.lead[index]),
            tail=float(self.tail[index]),
            first_block=float(self.first_block[index]),
            job=body / blocks / self._jobs,
            block=body / blocks,
            bus_work=(float(self.bus_work[0][index]), float(self.bus_work[1][index])),
        )


@lru_cache(1)
def _turns_of(work: Workload, system: System, block: Shape) -> Turns:
    """A summary asks for a kernel's cost and then for its limit."""
    return Turns(work, system, np.array(block, np.float64)[:, np.newaxis])


@cache
def single_cost(work: Workload, system: System, block: Shape) -> Cost:
    return _turns_of(work, system, block).cost(0)


@cache
def kernel_limit(work: Workload, system: System, block: Shape) -> str:
    """The part of the hardware that a kernel keeps busy for longest. docs/report.md lists the names."""
    turns = _turns_of(work, system, block)

    def total(cycles: Floats) -> float:
        return turns.summed(cycles).item()

    buses = buses_of(system)
    input_port = max((source.port for source in work.inputs), key=lambda port: buses[port].read_latency)
    stream_port = max((0, 1), key=lambda port: buses[port].stream_cycles(work.stream_bytes[port]))
    ports = [*enumerate(turns.cost(0).bus_work)]
    ports += [(input_port, total(turns.reading)), (stream_port, total(turns.streaming))]
    busy = [(cycles, bandwidth_limit(system, port)) for port, cycles in ports]
    is_held_by_writes = total(turns.writing) > work.output_cycles * math.prod(work.output.shape)
    output_limit = bandwidth_limit(system, work.output.port) if is_held_by_writes else "output_stage"
    cycles, limit = max([*busy, (total(turns.converting), output_limit)])
    multiplying = total(turns.multiplying)
    if cycles > multiplying:
        return limit
    return "weight_decoding" if total(turns.multiplying_alone()) < DECODING_SHARE * multiplying else "macs"


def handover(previous: Cost, cost: Cost, block_dependency: int) -> float:
    """The least time from the end of one kernel's body to the start of the next one's."""
    if block_dependency == 3:
        waits = previous.tail + cost.lead - 3 * max(previous.block, cost.job)
    else:
        waits = previous.tail + cost.lead - block_dependency * min(previous.block, cost.job)
    return max(waits, previous.tail - cost.first_block, 0)


def transfer_cost(system: System, size: int, source_port: int, destination_port: int | None) -> TransferCost:
    """A DMA transfer; into SHRAM if there is no destination port."""
    buses = buses_of(system)
    work = [0.0, 0.0]
    work[source_port] += size / buses[source_port].bytes_per_cycle
    latency = buses[source_port].read_latency
    if destination_port is not None:
        work[destination_port] += size / buses[destination_port].bytes_per_cycle
        latency += buses[destination_port].write_latency
    return TransferCost(latency, max(*work, buses[source_port].stream_cycles(size)), (work[0], work[1]))
