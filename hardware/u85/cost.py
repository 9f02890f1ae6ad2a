"""What one kernel or chain costs when it has the memories to itself. The scheduler and the timeline share this model.

Block sizes are arrays, so that a search prices every candidate in one call. docs/cycle-model.md gives the sources
and the measured error.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from ..arithmetic import Array
from ..buses import Bus
from ..geometry import BRICK, Shape, ceil_div, round_up
from ..systems import System
from ..traffic import StoredMap, TransferCost, bandwidth_limit, input_span, sub_kernel_taps, sub_kernels
from .accelerators import ACCELERATORS, BEAT_BYTES
from .buffers import Blocks, accumulator_bytes, input_bytes
from .commands import TABLE_REGION, Dma, DmaSide, Operation
from .rates import RECORD_BEATS, buses_of, rates_of, read_beat_cycles
from .workload import Workload

__all__ = ["Cost", "Workload", "buses_of", "handover", "kernel_cost", "kernel_limit", "single_cost", "transfer_cost"]

BLOCK_OVERHEAD = 10
"""Cycles that the output stage loses on each block, for each kernel of a chain."""
DRAIN_CYCLES = 80
"""From a kernel's last multiplication until its last results leave, besides their conversion."""
JOBS_AHEAD = 4
"""The most jobs whose inputs are held or on their way."""
RECORD_BYTES = 10
INDEX_BYTES = 4
DMA_ROW_CYCLES = 4
"""The least that the DMA spends on a row."""

Cycles = Array | float


class Cost(NamedTuple):
    """Cycles, for each candidate block. A job is one block's work on one slice of the input."""

    body: Array
    """From the first multiplication to the last."""
    lead: Array
    """Before it: fetching the first input."""
    stream_lead: float
    """And, at the same time, the first weights and scale records."""
    tail: Array
    """After it: the output stage's last block."""
    first_block: Array
    """Until the output stage gets its first block."""
    jobs: Array
    blocks: Array
    bus_work: tuple[Array, Array]
    """How long each port is occupied."""
    busy: dict[str, Cycles]
    """How long each part of the hardware works, by the name of the limit that it would be."""

    @property
    def total(self) -> Array:
        """With nothing overlapping it."""
        occupied = np.maximum(self.body, np.maximum(*self.bus_work))
        return np.maximum(self.lead, self.stream_lead) + occupied + self.tail


class _Traffic(NamedTuple):
    pixels: Array
    """Pieces of up to 16 bytes of one pixel."""
    beats: Array
    bursts: Array


def _traffic(stored: StoredMap, bus: Bus, rows: Cycles, columns: Cycles, segments: Array, channels: Array) -> _Traffic:
    """To move each of `rows` as `segments` that together span `columns`, `channels` at a time."""
    depth = stored.shape[2]
    size = stored.element_bytes
    positions = np.multiply(rows, columns)
    if stored.in_bricks:
        beats = positions * (ceil_div(depth, BRICK) * size)
        if stored.pixel_bytes != BRICK * size:
            return _Traffic(beats, beats, beats / size)
        runs = rows * segments * ceil_div(depth, BRICK)
        return _Traffic(beats, beats, runs * np.ceil(beats * BEAT_BYTES / runs / bus.burst_bytes))
    slices = -(-depth // channels)
    is_whole = (slices == 1) & (stored.pixel_bytes == depth * size)
    runs = np.where(is_whole, rows * segments, positions * slices)
    run = positions * (depth * size) / runs
    # A run that does not keep to beat boundaries touches part of another beat.
    grain = np.gcd(math.gcd(stored.pixel_bytes, depth * size, BEAT_BYTES), np.minimum(channels, depth) * size)
    pixels = positions * np.maximum(slices, ceil_div(depth * size, BEAT_BYTES))
    return _Traffic(pixels, runs * (run + BEAT_BYTES - grain) / BEAT_BYTES, runs * np.ceil(run / bus.burst_bytes))


class _Pricing:
    """One workload with its candidate blocks. Each step adds to the work of the ports and of the parts."""

    def __init__(self, work: Workload, system: System, block: Blocks) -> None:
        self.work = work
        self.system = system
        self.accelerator = ACCELERATORS[system.accelerator_name]
        self.rates = rates_of(system)
        self.buses = buses_of(system)
        self.block = block
        self.counts = [-(-extent // size) for extent, size in zip(work.shape, block, strict=True)]
        self.first = [np.minimum(extent, size) for extent, size in zip(work.shape, block, strict=True)]
        self.last = [(extent - 1) % size + 1 for extent, size in zip(work.shape, block, strict=True)]
        self.positions = self.counts[0] * self.counts[1]
        self.blocks = self.positions * self.counts[2]
        self.nothing = self.blocks * 0.0
        self.bus_work = [self.nothing, self.nothing]
        self.busy: dict[str, Cycles] = {}

    def _move(self, port: int, beats: Array, bursts: Array, beat_cycles: float, spacing: float) -> Array:
        """The time of one reader or writer. Pending bursts are the port's, so short ones hold up its other users."""
        occupied = np.maximum(beats * self.buses[port].beat_cycles, bursts * spacing)
        self.bus_work[port] = self.bus_work[port] + occupied
        cycles = np.maximum(occupied, beats * beat_cycles)
        limit = bandwidth_limit(self.system, port)
        self.busy[limit] = np.maximum(self.busy.get(limit, 0.0), cycles)
        return cycles

    def _read(self, port: int, beats: Array, bursts: Array, buffer_beats: int) -> Array:
        bus = self.buses[port]
        return self._move(port, beats, bursts, read_beat_cycles(bus, buffer_beats), bus.read_spacing)

    def _spans(self) -> list[Array]:
        """The rows and the columns that all blocks read of the windowed input."""
        work = self.work
        if work.resize is None:
            return [input_span(work.needs.window, axis, work.shape[axis], self.counts[axis]) for axis in (0, 1)]
        taps = 2 if work.needs.operation is Operation.BILINEAR else 1
        return [
            (extent - count) * step / unit + count * min(taps + axis, work.needs.ifm_shape[axis])
            for axis, (extent, count, (unit, step, _)) in enumerate(
                zip(work.shape, self.counts, work.resize, strict=False)
            )
        ]

    def windowed_input(self, source: StoredMap) -> tuple[Array, Array, Cycles]:
        """The cycles to fetch it, the jobs, and how many jobs' inputs fit the buffer together."""
        work = self.work
        needs = work.needs
        across = len(sub_kernels(needs.window, 1))
        jobs = len(sub_kernels(needs.window, 0)) * across
        held = 2.0
        if work.resize is None:
            held = self.accelerator.input_bytes / input_bytes(self.accelerator, needs, work.micro_block, self.block)
        channels = self.block[2]
        passes = 1.0
        if needs.operation.mixes_channels:
            depth = work.slice_depth(self.accelerator)
            channels = np.asarray(depth)
            jobs *= ceil_div(needs.ifm_shape[2], depth)
            # The slices that fit stay for the next block of channels.
            passes = 1 + (self.counts[2] - 1) * np.maximum(1 - np.floor(held) / jobs, 0)
        rows, columns = self._spans()
        moved = _traffic(source, self.buses[source.port], rows * passes, columns, self.counts[1] * across, channels)
        reading = self._read(source.port, moved.beats, moved.bursts, self.rates.ifm_beats)
        self.busy["input_buffer"] = moved.pixels / self.rates.input_pixels
        return np.maximum(reading, self.busy["input_buffer"]), self.blocks * jobs, held

    def operand(self, source: StoredMap) -> Array:
        """The cycles to fetch an input that is read element for element. Each block reads what is broadcast."""
        rows, columns = (self.work.shape[axis] if source.shape[axis] > 1 else self.counts[axis] for axis in (0, 1))
        passes = 1 if source.shape[2] > 1 else self.counts[2]
        moved = _traffic(source, self.buses[source.port], rows * passes, columns, self.counts[1], self.block[2])
        return self._read(source.port, moved.beats, moved.bursts, self.rates.dma_beats)

    def weights(self) -> Array:
        """The cycles to fetch and decode them, for each block position."""
        work = self.work
        if (matrix := work.matrix) is not None:
            depth = np.asarray(work.slice_depth(self.accelerator))
            moved = _traffic(matrix, self.buses[matrix.port], self.positions, work.shape[2], self.counts[2], depth)
            reading = self._read(matrix.port, moved.beats, moved.bursts, self.rates.dma_beats)
            self.busy["input_buffer"] = np.maximum(self.busy["input_buffer"], moved.pixels / self.rates.input_pixels)
            return np.maximum(reading, moved.pixels / self.rates.input_pixels) / self.positions
        buffer_beats = self.rates.fast_weight_beats if work.needs.weight_format.fast else self.rates.weight_beats
        cycles = self.busy["weight_decoding"] = work.decoding_cycles(self.accelerator) * self.positions
        for port, size in enumerate(work.weight_bytes):
            if size:
                bursts = self.positions * ceil_div(size, self.buses[port].burst_bytes)
                cycles = np.maximum(cycles, self._read(port, self.positions * size / BEAT_BYTES, bursts, buffer_beats))
        return cycles / self.positions

    def multipliers(self) -> Array:
        """Their cycles, with the waits for weights. A block at a ragged edge needs as many weights as any other."""
        micro_height, micro_width, micro_depth = self.work.micro_block
        height, width, depth = self.work.shape
        each = self.work.micro_block_cycles(self.accelerator) * ceil_div(depth, micro_depth)
        least = self.weights()
        cycles = self.nothing
        widths = [(self.counts[1] - 1, -(-self.first[1] // micro_width)), (1, -(-self.last[1] // micro_width))]
        for rows, tall in ((self.counts[0] - 1, self.first[0]), (1, self.last[0])):
            column = -(-tall // micro_height) * each
            for columns, wide in widths:
                cycles = cycles + rows * columns * np.maximum(column * wide, least)
        self.busy["macs"] = each * ceil_div(height, micro_height) * ceil_div(width, micro_width)
        return cycles

    def records(self, port: int) -> Array:
        """The cycles to fetch the scale records, which each block does again."""
        size = round_up(self.work.shape[2], max(BRICK, self.work.micro_block[2])) * RECORD_BYTES
        bursts = np.maximum(self.positions * ceil_div(size, self.buses[port].burst_bytes), self.blocks)
        return self._read(port, self.positions * size / BEAT_BYTES, bursts, RECORD_BEATS)

    def result(self, output: StoredMap) -> Array:
        """The cycles to write it."""
        bus = self.buses[output.port]
        _, across, along = self.work.transposition.axes
        moved = _traffic(output, bus, output.shape[0], output.shape[1], self.counts[across], self.block[along])
        if output.in_bricks and along != 2:
            moved = moved._replace(bursts=np.maximum(moved.bursts, self.blocks))
        return self._move(output.port, moved.beats, moved.bursts, bus.beat_cycles, bus.write_spacing)

    def output_stage(self, operands: Array) -> Array:
        """Its cycles, with the waits for memory."""
        work = self.work
        converting = work.output_cycles * work.shape[0] * work.shape[1]
        self.busy["output_stage"] = converting + BLOCK_OVERHEAD * work.kernels * self.blocks
        cycles = np.maximum(self.busy["output_stage"], operands)
        if work.output is not None:
            cycles = np.maximum(cycles, self.result(work.output))
        if work.record_port is not None:
            latency = self.buses[work.record_port].read_latency
            fetching = np.maximum(self.records(work.record_port), self.blocks * latency)
            # The first to arrive are asked for with the first weights.
            cycles = np.maximum(cycles, fetching - latency)
        return cycles

    def front_stage(self) -> tuple[Array, Array, Array]:
        """Its cycles from the first multiplication, those before that, and the jobs."""
        work = self.work
        if work.windowed is None:
            return self.multipliers(), self.nothing, self.blocks
        fetching, jobs, held = self.windowed_input(work.windowed)
        latency = self.buses[work.windowed.port].read_latency
        multiplying = self.multipliers()
        later_fetching = fetching - fetching / jobs
        cycles = np.maximum(np.maximum(later_fetching, multiplying), (jobs - 1) * latency / JOBS_AHEAD)
        if work.needs.operation.mixes_channels:
            # A slice is read for each micro-block in depth, so without room for two the next must wait.
            waiting = later_fetching + (jobs - 1) * latency
            cycles = np.maximum(cycles, multiplying + waiting * (held < 2))
        return cycles, latency + fetching / jobs, jobs

    def starting_sums(self, source: StoredMap, front: Array) -> Array:
        """The front stage's cycles, when it first loads each block's accumulators through the input buffer."""
        moved = _traffic(source, self.buses[source.port], *source.shape[:2], self.counts[1], self.block[2])
        reading = self._read(source.port, moved.beats, moved.bursts, self.rates.ifm_beats)
        self.busy["input_buffer"] = self.busy.get("input_buffer", 0.0) + moved.pixels / self.rates.input_pixels
        loading = np.maximum(reading, moved.pixels / self.rates.input_pixels)
        return np.maximum(front, loading) if self.work.needs.operation is Operation.NONE else front + loading

    def ragged_stalls(self, front: Array, back: Array) -> Array:
        """A short block at the end of a run is too quick to hide the other stage's work on its neighbour."""
        slower = np.maximum(front, back)
        quicker = np.minimum(front, back)
        stalls = self.nothing
        runs = self.blocks
        run_blocks = 1.0
        for axis in (2, 1, 0):
            share = self.last[axis] / self.first[axis]
            runs = runs // self.counts[axis]
            run_blocks = run_blocks * (self.counts[axis] - 1 + share)
            # The output stage's own time covers a stall in the last run.
            stalling = 1 - (back > front) / runs
            stalls = stalls + np.maximum(quicker - share * slower, 0) * stalling / run_blocks
        return stalls

    def overlapped(self, front: Array, back: Array) -> tuple[Array, Array, Array]:
        """The body, the front stage's first block, and the output stage's last."""
        work = self.work
        elements = math.prod(work.shape)
        first = front * (self.first[0] * self.first[1] * self.first[2]) / elements
        last = back * (self.last[0] * self.last[1] * self.last[2]) / elements
        body = np.maximum(front, first + back - last) + self.ragged_stalls(front, back)
        if not work.needs.operation.mixes_channels and len(sub_kernel_taps(work.needs.window)) == 1:
            # Each micro-block is finished in one go, and leaves its accumulators to the next block.
            return body, first, last
        fits_twice = 2 * accumulator_bytes(work.needs, self.block) <= self.accelerator.accumulator_bytes
        return np.where(fits_twice, body, front + back - last), first, last

    def cost(self) -> Cost:
        work = self.work
        back = self.output_stage(sum((self.operand(source) for source in work.operands), self.nothing))
        if work.needs.operation.is_elementwise:
            body, jobs = back, self.blocks
            lead = first = last = self.nothing
        else:
            front, lead, jobs = self.front_stage()
            if work.sums is not None:
                front = self.starting_sums(work.sums, front)
            body, first, last = self.overlapped(front, back)
        sources = work.operands if work.sums is None else (*work.operands, work.sums)
        lead = np.maximum(lead, max((self.buses[source.port].read_latency for source in sources), default=0))
        streams = [port for port, size in enumerate(work.weight_bytes) if size]
        streams += [work.matrix.port] if work.matrix else []
        streams += [] if work.record_port is None else [work.record_port]
        stream_lead = max((self.buses[port].read_latency for port in streams), default=0)
        tail = last + DRAIN_CYCLES + (self.buses[work.output.port].write_latency if work.output else 0)
        bus_work = (self.bus_work[0], self.bus_work[1])
        return Cost(body, lead, stream_lead, tail, first, jobs, self.blocks, bus_work, self.busy)


def kernel_cost(work: Workload, system: System, blocks: Blocks) -> Cost:
    return _Pricing(work, system, blocks).cost()


@cache
def single_cost(work: Workload, system: System, block: Shape) -> Cost:
    return kernel_cost(work, system, (np.asarray(block[0]), np.asarray(block[1]), np.asarray(block[2])))


@cache
def kernel_limit(work: Workload, system: System, block: Shape) -> str:
    """The part of the hardware that a kernel keeps busy for longest. docs/report.md lists the names."""
    cost = single_cost(work, system, block)
    busy = [(float(cycles), limit) for limit, cycles in cost.busy.items()]
    busy += [(float(cycles), bandwidth_limit(system, port)) for port, cycles in enumerate(cost.bus_work)]
    return max(busy)[1]


def handover(previous: Cost, cost: Cost, block_dependency: int) -> float:
    """The least time from the end of one kernel's body to the start of the next one's."""
    gap = max(float(previous.tail - cost.first_block) - DRAIN_CYCLES, 0.0)
    # The first job waits for all but the last few blocks, and the job after those few for all of them.
    for count, body in ((previous.blocks, previous.body), (cost.jobs, cost.body)):
        if count > block_dependency:
            gap = max(gap, float(previous.tail + cost.lead - block_dependency * body / count))
    return gap


def _row_beats(side: DmaSide, dma: Dma) -> float:
    grain = math.gcd(side.base, *side.strides, BEAT_BYTES)
    return math.ceil((dma.length + BEAT_BYTES - grain) / BEAT_BYTES)


def transfer_cost(system: System, dma: Dma) -> TransferCost:
    buses = buses_of(system)
    rows = math.prod(dma.shape)
    work = [0.0, 0.0]
    latency = 0.0
    duration = float(rows * DMA_ROW_CYCLES)
    for side, is_source in ((dma.source, True), (dma.destination, False)):
        if side.region == TABLE_REGION:
            duration = max(duration, rows * dma.length / BEAT_BYTES)
            continue
        port = system.port_of(side.region)
        bus = buses[port]
        beats = rows * _row_beats(side, dma)
        bursts = rows * ceil_div(dma.length, bus.burst_bytes)
        work[port] += max(beats * bus.beat_cycles, bursts * (bus.read_spacing if is_source else bus.write_spacing))
        latency += bus.read_latency if is_source else bus.write_latency
        if is_source:
            duration = max(duration, bus.stream_cycles(beats * BEAT_BYTES))
    if dma.indices is not None:
        # The indices are taken to have as small a buffer as the scale records.
        port = system.port_of(dma.indices.region)
        beats = dma.shape[0] * ceil_div(dma.shape[1] * INDEX_BYTES, BEAT_BYTES)
        work[port] += beats * buses[port].beat_cycles
        latency += buses[port].read_latency
        duration = max(duration, beats * read_beat_cycles(buses[port], RECORD_BEATS))
    return TransferCost(latency, max(duration, *work), (work[0], work[1]))
