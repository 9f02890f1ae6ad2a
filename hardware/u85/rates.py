"""How fast each part of an Ethos-U85 works. docs/cycle-model.md gives the sources."""

import math
from functools import cache
from typing import NamedTuple

from ..buses import Bus
from ..geometry import round_up
from ..systems import BURST_BYTES, SRAM, System
from .accelerators import ACCELERATORS, BEAT_BYTES
from .commands import Kernel, Operation, Reversal, Storage, Transposition, Unit

EXTERNAL_BURST_BYTES = 128
BURST_TURNAROUND = 4
"""Cycles from the end of a burst's latency until its slot takes another."""
PENDING_BURSTS = 64
"""The most that one port keeps pending, whatever the memory would take."""
BUFFER_USE = 0.83
"""The share of its buffer that a reader moves in one read latency."""
RECORD_BEATS = 16
"""The buffer of the reader of scale records."""
DIVISION_CYCLES = 33
OUTPUT_GROUP = 4
"""The output stage takes a pixel's channels in groups of this many, or of its 8-bit rate if that is less."""
DENSE_DECODING = 8
"""The weights that a standard decoder gives in a cycle, while up to `FEW_ZEROS` of them are 0."""
SPARSE_DECODING = 32
"""What it gives from `MANY_ZEROS` up."""
FEW_ZEROS = 0.5
MANY_ZEROS = 0.9
NONZERO_WEIGHT_BITS = 5
"""What a weight other than 0 is taken to need of a stream. Most need more, so the share of zeros errs low."""
FAST_DECODING = 32
"""The weights that the fast decoder gives in a cycle. With a palette it gives twice as many."""
PALETTE_WEIGHT_BITS = 6
"""A fast stream with fewer bits than this for each weight has a palette."""


class Rates(NamedTuple):
    dma_beats: int
    """The buffer of the DMA, and that of the elementwise inputs."""
    weight_beats: int
    fast_weight_beats: int
    ifm_beats: int
    input_pixels: int
    """How many pieces of up to 16 bytes of a pixel the input buffer takes in a cycle."""
    least_part_kernel_cycles: int
    """For one micro-block and one slice of the input."""
    depthwise_group: int
    """The weights in the stream for each 10 taps of a depthwise window."""
    results: tuple[int, int, int, int]
    """What the output stage gives in a cycle: of 8, 16, 32 and 64 bits."""


RATES = {
    128: Rates(64, 128, 128, 104, 1, 4, 10, (2, 2, 2, 1)),
    256: Rates(104, 128, 128, 128, 1, 4, 10, (4, 4, 4, 2)),
    512: Rates(128, 256, 256, 128, 1, 6, 12, (8, 8, 4, 2)),
    1024: Rates(256, 416, 208, 256, 1, 6, 16, (16, 8, 4, 2)),
    2048: Rates(256, 512, 256, 256, 2, 6, 16, (32, 16, 8, 4)),
}
"""By the number of MACs."""


def rates_of(system: System) -> Rates:
    return RATES[ACCELERATORS[system.accelerator_name].macs]


@cache
def buses_of(system: System) -> tuple[Bus, Bus]:
    """Each stands for all the ports to one memory. `stream_cycles` is the rate of the DMA."""
    accelerator = ACCELERATORS[system.accelerator_name]
    buses: list[Bus] = []
    for memory in system.ports:
        is_sram = memory.kind == SRAM
        ports = accelerator.sram_ports if is_sram else accelerator.external_ports
        ports = min(ports, memory.ports_used or 1)
        burst_bytes = max(memory.burst_length or (BURST_BYTES if is_sram else EXTERNAL_BURST_BYTES), BEAT_BYTES)
        reads = ports * min(memory.max_reads or PENDING_BURSTS, PENDING_BURSTS)
        writes = ports * min(memory.max_writes or PENDING_BURSTS, PENDING_BURSTS)
        read_spacing = (memory.read_latency + BURST_TURNAROUND) / reads
        write_spacing = (memory.write_latency + BURST_TURNAROUND) / writes
        buffered = burst_bytes / BEAT_BYTES * memory.read_latency / (BUFFER_USE * rates_of(system).dma_beats)
        latencies = (memory.read_latency, memory.write_latency)
        spacings = (read_spacing, write_spacing, max(read_spacing, buffered))
        buses.append(Bus(BEAT_BYTES, 1 / (ports * memory.clock_scale), *latencies, *spacings, burst_bytes))
    return buses[0], buses[1]


def read_beat_cycles(bus: Bus, buffer_beats: int) -> float:
    """The cycles for each beat of a reader that has a buffer of this size."""
    return max(bus.beat_cycles, bus.read_latency / (BUFFER_USE * buffer_beats))


def decoding_cycles(weights: int, real_weights: int, stream_bytes: int, decoders: int, is_fast: bool) -> float:
    """For one pass over streams that hold so many weights, of which all but `real_weights` are padding."""
    bits = 8 * stream_bytes
    if is_fast:
        return weights / (FAST_DECODING * (2 if bits < PALETTE_WEIGHT_BITS * weights else 1))
    zeros = 1 - min(real_weights, bits / NONZERO_WEIGHT_BITS) / weights
    gain = min(max((zeros - FEW_ZEROS) / (MANY_ZEROS - FEW_ZEROS), 0), 1)
    return weights / (decoders * (DENSE_DECODING + gain * (SPARSE_DECODING - DENSE_DECODING)))


def _element_cycles(rates: Rates, kernel: Kernel) -> float:
    if kernel.ofm_storage is Storage.NONE:
        return 0.0
    if kernel.operation is Operation.DIV:
        return DIVISION_CYCLES
    size = kernel.ofm.element.size
    rate = rates.results[size.bit_length() - 1]
    has_wide_input = kernel.ifm.element.size >= 4
    if kernel.ofm_storage is Storage.CHAINED:
        is_halved = has_wide_input or size >= 4
        rate = rates.results[0] if is_halved else rate
    else:
        is_halved = has_wide_input and kernel.operation.is_binary
    is_turned = kernel.transposition in (Transposition.WHC, Transposition.WCH, Transposition.CWH)
    is_wide_resize = kernel.operation.unit is Unit.RESIZE and kernel.ifm.element.size > 1
    if is_halved or is_turned or is_wide_resize or kernel.reversal is Reversal.W:
        return 1 / min(rate, rates.results[0] / 2)
    return 1 / rate


def pixel_cycles(rates: Rates, kernel: Kernel) -> int:
    """The output stage's cycles for each pixel. No cycle serves two."""
    channels = round_up(kernel.shape[2], min(rates.results[0], OUTPUT_GROUP))
    return math.ceil(channels * _element_cycles(rates, kernel))
