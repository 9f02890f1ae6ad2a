"""When an output of many short runs is better put together in a dedicated cache, and then copied out whole."""

import math

from ...dialects.npu.ops import AssembleOp
from ...dialects.npu.strided import Strided
from ...dialects.tensors import bytes_of, size_of
from ...hardware.architecture import Architecture
from ...hardware.systems import ARENA_REGION

_KERNEL_CYCLES = 150
_CACHE_SHARE = 0.5


def _run_length(placement: Strided) -> int:
    """How many adjacent elements a part has."""
    length = 1
    for stride, extent in sorted((abs(stride), extent) for extent, stride in placement.axes if extent > 1):
        length *= extent if stride == length else 1
    return length


def is_faster_copied(whole: object, architecture: Architecture) -> bool:
    """Each run of adjacent bytes is a burst of its own, and only a few can be on their way to external memory."""
    system = architecture.system
    if not isinstance(whole, AssembleOp) or not system.has_dedicated_cache:
        return False
    size = bytes_of(whole.res)
    bus = architecture.buses[system.port_of(ARENA_REGION)]
    runs = sum(placement.size // _run_length(placement) for placement in whole.parameters.placements)
    converting = size_of(whole.res) / architecture.copy_rate
    copying = max(converting, size / bus.burst_bytes * bus.write_spacing) + bus.write_latency + _KERNEL_CYCLES
    fits = size <= _CACHE_SHARE * (system.arena_cache_size or math.inf)
    return fits and runs * bus.write_spacing > converting + copying
