"""How fast the buses, the multipliers and the output stage are. docs/cycle-model.md gives the sources."""

import math
from collections.abc import Sequence
from functools import cache

from ..buses import Bus
from ..geometry import ceil_div, round_up
from ..operations import Function
from ..systems import BURST_BYTES, Memory, System
from .accelerators import Accelerator
from .shram import BufferNeeds

BURST_TURNAROUND = 4
"""Cycles from the end of a burst's latency until its slot takes another."""
FVP_SYSTEMS = ("Ethos_U55_High_End_Embedded", "Ethos_U65_High_End")
"""Those that describe the timing adapters of Arm's simulator."""
THROTTLE_PERIOD = 400
"""A timing adapter admits whole bursts until its share of this many cycles is used."""
STEP_CYCLES = 4
"""The multipliers spend this long on one step of one micro-block."""
STEP_BYTES = 32
"""The input that one step takes for each output."""
PART_KERNEL_CHANNELS = 8
"""In the part-kernel traversal, a step takes this many channels of each of several taps."""
DEPTHWISE_TAPS = 4
"""The taps in one step of a depthwise convolution, and the fewest that a pool pays for."""
POOL_TAP_CYCLES = 1
BLOCK_OVERHEAD = 55
"""Cycles that the output stage loses on each block."""
WEIGHT_BYTES_IN_FLIGHT = 1280
"""How far each core's weight reader runs ahead, which limits its rate on a memory with a long latency."""
FEATURE_MAP_BURSTS = 12
"""The bursts that the reader or the writer of one feature map keeps pending, at most."""


def _bus(memory: Memory, beat_bytes: int, is_throttled: bool) -> Bus:
    burst_bytes = max(min(memory.burst_length or BURST_BYTES, BURST_BYTES), beat_bytes)
    beats = THROTTLE_PERIOD * memory.clock_scale
    if is_throttled:
        beats = round_up(math.ceil(beats), burst_bytes // beat_bytes)
    read_cycles = memory.read_latency + BURST_TURNAROUND
    write_cycles = memory.write_latency + BURST_TURNAROUND
    reads = memory.max_reads or math.inf
    writes = memory.max_writes or math.inf
    return Bus(
        beat_bytes=beat_bytes,
        beat_cycles=THROTTLE_PERIOD / beats,
        read_latency=memory.read_latency,
        write_latency=memory.write_latency,
        read_spacing=read_cycles / min(reads, FEATURE_MAP_BURSTS),
        write_spacing=write_cycles / min(writes, FEATURE_MAP_BURSTS),
        stream_spacing=read_cycles / reads,
        burst_bytes=burst_bytes,
    )


@cache
def buses_of(system: System) -> tuple[Bus, Bus]:
    is_throttled = system.system_config in FVP_SYSTEMS
    first, second = (_bus(memory, system.accelerator.beat_bytes, is_throttled) for memory in system.ports)
    return first, second


def weight_byte_cycles(bus: Bus, cores: int) -> float:
    """For each byte of the weights and scale records that a kernel reads. Each core has a reader of its own."""
    reader_cycles = max(bus.stream_spacing / bus.burst_bytes, bus.read_latency / WEIGHT_BYTES_IN_FLIGHT)
    return max(1 / bus.bytes_per_cycle, reader_cycles / cores)


def output_cycles(accelerator: Accelerator, needs: BufferNeeds, ofm_bytes: int, has_curve: bool) -> float:
    """The output stage's cycles for each element. Its lanes grow with the multipliers; some paths do not."""
    function = needs.function
    lanes = accelerator.macs // accelerator.cores // 32
    if function.is_elementwise and needs.ifm_bytes == 4:
        cycles = (2 + function.is_binary) / lanes if lanes < 4 else (1 if function.is_binary else 0.5) + 1 / lanes
    elif function in (Function.ADD, Function.SUB):
        # Two plain factors may be faster than a rescaled operand, but nothing has measured them.
        cycles = 6 / lanes
    elif function is Function.MUL or needs.accumulator_bits == 40:
        cycles = max(3 / lanes, 0.5 if ofm_bytes == 4 else 0)
    else:
        cycles = (1 if function is Function.MAX_POOL else 2) / lanes
    return max(cycles, 1 if needs.has_table or has_curve else 0) / accelerator.cores


def convolution_steps(parts: Sequence[int], depth: int, element_bytes: int, part_kernel: bool) -> int:
    """The multipliers' steps for one micro-block, over parts of a window with so many taps each."""
    if not part_kernel:
        return sum(parts) * ceil_div(depth, STEP_BYTES // element_bytes)
    taps_in_step = STEP_BYTES // PART_KERNEL_CHANNELS // element_bytes
    return sum(ceil_div(taps, taps_in_step) for taps in parts) * ceil_div(depth, PART_KERNEL_CHANNELS)
