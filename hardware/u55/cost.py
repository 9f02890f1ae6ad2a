"""What one kernel costs when it has the memories to itself. The scheduler and the timeline share this model.

Block sizes may be arrays, so that a search prices every candidate in one call. docs/cycle-model.md gives
the sources and the measured error.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..buses import Bus
from ..geometry import BRICK, OUTPUT_GROUP, SUB_KERNEL, Shape, ceil_div, round_up
from ..operations import Function
from ..systems import BURST_BYTES, System
from ..traffic import StoredMap, TransferCost, bandwidth_limit, input_span, sub_kernel_taps, sub_kernels
from .accelerators import ACCELERATORS, Accelerator
from .commands import Kernel
from .shram import BufferNeeds, Sizes, ifm_slice_depth

BURST_TURNAROUND = 4
"""Cycles from the end of a burst's latency until its slot takes another."""
THROTTLE_PERIOD = 400
"""A slow memory admits whole bursts until its share of this many cycles is used."""
STEP_CYCLES = 4
"""The multipliers spend this long on one step of one micro-block."""
STEP_BYTES = 32
"""The input that one step takes for each output."""
PART_KERNEL_CHANNELS = 8
"""In the part-kernel traversal, a step takes this many channels of each of several taps."""
BLOCK_OVERHEAD = 55
"""Cycles that the output stage loses on each block."""
WEIGHT_BYTES_IN_FLIGHT = 1280
"""How far each core's weight reader runs ahead, which limits its rate on a memory with a long latency."""
FEATURE_MAP_BURSTS = 12
"""The bursts that the reader or the writer of one feature map keeps pending, at most."""
POOL_TAP_CYCLES = 1
DECODING_SHARE = 0.75
"""Multipliers that work for less than this share of their time are said to wait for the weight decoder."""

_maximum: Any = np.maximum
_minimum: Any = np.minimum


@cache
def buses_of(system: System) -> tuple[Bus, Bus]:
    beat = system.accelerator.beat_bytes
    buses: list[Bus] = []
    for memory in system.ports:
        burst_beats = BURST_BYTES // beat
        beats = round_up(math.ceil(THROTTLE_PERIOD * memory.clock_scale), burst_beats)
        read, write = memory.read_latency + BURST_TURNAROUND, memory.write_latency + BURST_TURNAROUND
        reads, writes = memory.max_reads or math.inf, memory.max_writes or math.inf
        spacings = (read / min(reads, FEATURE_MAP_BURSTS), write / min(writes, FEATURE_MAP_BURSTS), read / reads)
        buses.append(Bus(beat, THROTTLE_PERIOD / beats, memory.read_latency, memory.write_latency, *spacings))
    return buses[0], buses[1]


class Workload(NamedTuple):
    """Everything but the block shape that decides a kernel's time."""

    needs: BufferNeeds
    inputs: tuple[StoredMap, ...]
    output: StoredMap
    output_cycles: float
    """For each element, in the output stage."""
    stream_bytes: tuple[int, int] = (0, 0)
    """The weights and scale records on each port."""

    @staticmethod
    def of(kernel: Kernel, system: System) -> "Workload":
        needs, streams = BufferNeeds.of(kernel), kernel.weights + kernel.scale_records
        rescales = kernel.operand_scales is not None and kernel.operand_scales.mode != 0
        has_curve = kernel.activation.curve is not None
        first, second = (sum(s.length for s in streams if system.port_of(s.region) == port) for port in (0, 1))
        return Workload(
            needs,
            tuple(StoredMap.of(feature_map, system) for feature_map in kernel.inputs),
            StoredMap.of(kernel.ofm, system),
            output_cycles(ACCELERATORS[system.accelerator_name], needs, kernel.ofm.element.size, rescales, has_curve),
            (first, second),
        )


def output_cycles(
    accelerator: Accelerator, needs: BufferNeeds, ofm_bytes: int, rescales_operand: bool, has_curve: bool
) -> float:
    """The output stage's cycles for each element. Its lanes grow with the multipliers; some paths do not."""
    function, lanes = needs.function, accelerator.macs // accelerator.cores // 32
    if function.is_elementwise and needs.ifm_bytes == 4:
        cycles = (2 + function.is_binary) / lanes if lanes < 4 else (1 if function.is_binary else 0.5) + 1 / lanes
    elif function in (Function.ADD, Function.SUB):
        cycles = (6 if rescales_operand else 4) / lanes
    elif function is Function.MUL or needs.accumulator_bits == 40:
        cycles = max(3 / lanes, 0.5 if ofm_bytes == 4 else 0)
    else:
        cycles = (1 if function is Function.MAX_POOL else 2) / lanes
    return max(cycles, 1 if needs.has_table or has_curve else 0) / accelerator.cores


class Cost(NamedTuple):
    """Cycles. The fields are arrays if the block sizes were."""

    body: Any
    """From the first multiplication to the last."""
    lead: Any
    """Before it: fetching the first input."""
    tail: Any
    """After it: the output stage's last block."""
    first_block: Any
    """Until the output stage gets its first block."""
    job: Any
    block: Any
    bus_work: tuple[Any, Any]
    """How long each port is occupied."""
    multipliers: Any
    output_stage: Any
    reading: Any = 0.0
    """The inputs, if nothing else held the kernel up. So too the next two."""
    streaming: Any = 0.0
    """The weights and scale records."""
    writing: Any = 0.0

    @property
    def total(self) -> Any:
        """With nothing overlapping it."""
        return self.lead + _maximum(self.body, _maximum(*self.bus_work)) + self.tail


def _pieces(extent: int, block: Sizes) -> tuple[Sizes, Sizes, Sizes]:
    """How many blocks cover an axis, the extent of the first, and that of the last."""
    count = -(-extent // block)
    return count, _minimum(block, extent), extent - (count - 1) * block


def convolution_steps(parts: Sequence[int], depth: int, element_bytes: int, part_kernel: bool) -> int:
    """The multipliers' steps for one micro-block, over parts of a window with so many taps each."""
    if not part_kernel:
        return sum(parts) * ceil_div(depth, STEP_BYTES // element_bytes)
    taps_in_step = STEP_BYTES // PART_KERNEL_CHANNELS // element_bytes
    return sum(ceil_div(taps, taps_in_step) for taps in parts) * ceil_div(depth, PART_KERNEL_CHANNELS)


def _multiplier_cycles(accelerator: Accelerator, work: Workload, rows: Any, columns: Any, decodes: bool = True) -> Any:
    needs, (height, width, depth) = work.needs, work.output.shape
    function = needs.function
    micro_height, micro_width, micro_depth = accelerator.micro_block
    if micro_height == 2 and function is Function.CONV and height == needs.window.size[0] == 1 and width % 2 == 0:
        micro_height, micro_width = 1, 4
    parts = sub_kernel_taps(needs.window)
    # The weight decoder needs this long for one step, however few pixels share it.
    least, each = STEP_CYCLES * micro_depth * decodes, STEP_CYCLES
    if function is Function.DEPTHWISE:
        steps, each = sum(ceil_div(taps, 4) for taps in parts), STEP_CYCLES * needs.ifm_bytes
    elif not function.mixes_channels:
        steps, least, each = sum(max(taps, 4) for taps in parts), 0, POOL_TAP_CYCLES * needs.ifm_bytes
    else:
        steps = convolution_steps(parts, needs.ifm_depth, needs.ifm_bytes, needs.part_kernel)
    cycles = 0
    for row_count, tall in ((rows[0] - 1, rows[1]), (1, rows[2])):
        for column_count, wide in ((columns[0] - 1, columns[1]), (1, columns[2])):
            micro_blocks = -(-tall // micro_height) * -(-wide // micro_width)
            cycles = cycles + row_count * column_count * _maximum(least, each * micro_blocks)
    return cycles * steps * ceil_div(depth, micro_depth * accelerator.cores)


def _traffic(storage: StoredMap, bus: Bus, rows: Any, columns: Any, segments: Any, channels: Any) -> tuple[Any, Any]:
    """The beats and the bursts to move each of `rows` as `segments` that span `columns`, `channels` at a time."""
    depth, size = storage.shape[2], storage.element_bytes
    width = columns / segments
    if storage.in_bricks:
        runs, run = rows * segments * ceil_div(depth, BRICK), width * BRICK * size
        return runs * run / bus.beat_bytes, runs * np.ceil(run / BURST_BYTES)
    slices = -(-depth // channels)
    is_whole = (slices == 1) & (storage.pixel_bytes == depth * size)
    runs = rows * np.where(is_whole, segments, columns * slices)
    run = np.where(is_whole, width * depth * size, depth * size / slices)
    # A run that does not keep to beat boundaries touches part of another beat.
    grain = math.gcd(storage.pixel_bytes, depth * size, bus.beat_bytes)
    return runs * (run + bus.beat_bytes - grain) / bus.beat_bytes, runs * np.ceil(run / BURST_BYTES)


def _input_traffic(
    work: Workload, source: StoredMap, bus: Bus, blocks: tuple[Any, Any, Any], depth: Any
) -> tuple[Any, Any]:
    needs, (height, width, _) = work.needs, work.output.shape
    rows, columns = input_span(needs.window, 0, height, blocks[0]), input_span(needs.window, 1, width, blocks[1])
    segments, passes = blocks[1] * len(sub_kernels(needs.window, 1)), 1
    if needs.function.mixes_channels:
        depth = ifm_slice_depth(needs.part_kernel, needs.ifm_bytes)
        stays_buffered = (
            needs.ifm_depth <= 2 * depth and max(needs.window.reach(0), needs.window.reach(1)) <= SUB_KERNEL
        )
        passes = 1 if stays_buffered else blocks[2]
    elif needs.function.is_elementwise:
        rows, columns = (rows if source.shape[0] > 1 else blocks[0], columns if source.shape[1] > 1 else blocks[1])
        passes = 1 if source.shape[2] > 1 else blocks[2]
    return _traffic(source, bus, rows * passes, columns, segments, depth)


def kernel_cost(work: Workload, system: System, block: tuple[Sizes, Sizes, Sizes]) -> Cost:
    accelerator, buses, needs = ACCELERATORS[system.accelerator_name], buses_of(system), work.needs
    height, width, depth = work.output.shape
    rows, columns, layers = _pieces(height, block[0]), _pieces(width, block[1]), _pieces(depth, block[2])
    counts = (rows[0], columns[0], layers[0])
    blocks = rows[0] * columns[0] * layers[0]
    jobs = blocks
    if needs.function.mixes_channels:
        jobs = blocks * ceil_div(needs.ifm_depth, ifm_slice_depth(needs.part_kernel, needs.ifm_bytes))

    bus_work: list[Any] = [0.0, 0.0]
    fetching, latency = 0, 0
    for source in work.inputs:
        bus = buses[source.port]
        beats, bursts = _input_traffic(work, source, bus, counts, block[2])
        bus_work[source.port] = bus_work[source.port] + beats * bus.beat_cycles
        fetching = fetching + _maximum(beats * bus.beat_cycles, bursts * bus.read_spacing)
        latency = max(latency, bus.read_latency)
    # With two input buffers, at most two jobs share one latency.
    reading = _maximum(fetching, (fetching + jobs * latency) / 2)

    multipliers = 0 if needs.function.is_elementwise else _multiplier_cycles(accelerator, work, rows, columns)
    streaming = 0
    for port, bus in enumerate(buses):
        if not work.stream_bytes[port]:
            continue
        size = work.stream_bytes[port] * rows[0] * columns[0]
        bus_work[port] = bus_work[port] + size / bus.bytes_per_cycle
        limited = size * bus.read_latency / (WEIGHT_BYTES_IN_FLIGHT * accelerator.cores)
        streaming = _maximum(streaming, _maximum(size / bus.bytes_per_cycle, limited))
        latency = max(latency, bus.read_latency)
    front = _maximum(_maximum(reading, multipliers), streaming)

    bus = buses[work.output.port]
    beats, bursts = _traffic(work.output, bus, height, width, columns[0], block[2])
    bus_work[work.output.port] = bus_work[work.output.port] + beats * bus.beat_cycles
    group = min(OUTPUT_GROUP, accelerator.macs // 8)
    writing = _maximum(bursts * bus.write_spacing, beats * bus.beat_cycles)
    converting = _maximum(work.output_cycles * height * width * round_up(depth, group), writing)
    back = converting + BLOCK_OVERHEAD * blocks

    # The two stages overlap, but for the first block of one and the last block of the other.
    elements = height * width * depth
    first = front * (rows[1] * columns[1] * layers[1]) / elements
    last = converting * (rows[2] * columns[2] * layers[2]) / elements + BLOCK_OVERHEAD
    body = _maximum(front, first + back - last)
    lead = latency + (0 if needs.function.is_elementwise else fetching / jobs)
    return Cost(
        body,
        lead,
        last + bus.write_latency,
        first,
        body / jobs,
        body / blocks,
        (bus_work[0], bus_work[1]),
        multipliers,
        back,
        reading,
        streaming,
        writing,
    )


@cache
def single_cost(work: Workload, system: System, block: Shape) -> Cost:
    cost = kernel_cost(work, system, block)
    first_port, second_port = cost.bus_work
    plain = {name: float(cycles) for name, cycles in cost._asdict().items() if name != "bus_work"}
    return Cost(bus_work=(float(first_port), float(second_port)), **plain)


@cache
def kernel_limit(work: Workload, system: System, block: Shape) -> str:
    """The part of the hardware that a kernel keeps busy for longest. docs/report.md lists the names."""
    cost, (height, width, _) = single_cost(work, system, block), work.output.shape
    buses = buses_of(system)
    input_port = max((source.port for source in work.inputs), key=lambda port: buses[port].read_latency)
    stream_port = max((0, 1), key=lambda port: buses[port].stream_cycles(work.stream_bytes[port]))
    ports = (*enumerate(cost.bus_work), (input_port, cost.reading), (stream_port, cost.streaming))
    busy = [(cycles, bandwidth_limit(system, port)) for port, cycles in ports]
    is_held_by_writes = cost.writing > work.output_cycles * math.prod(work.output.shape)
    busy.append((cost.output_stage, bandwidth_limit(system, work.output.port) if is_held_by_writes else "output_stage"))
    cycles, limit = max(busy)
    if cycles > cost.multipliers:
        return limit
    rows, columns = _pieces(height, block[0]), _pieces(width, block[1])
    multiplying = _multiplier_cycles(ACCELERATORS[system.accelerator_name], work, rows, columns, decodes=False)
    return "weight_decoding" if multiplying < DECODING_SHARE * cost.multipliers else "macs"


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
