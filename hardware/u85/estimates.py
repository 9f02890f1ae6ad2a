"""A convolution's time in closed form, to tell which of its shapes are worth a search."""

import math

from ..computations import ConvolutionShape
from ..geometry import BRICK, ceil_div, round_up
from ..systems import System
from .accelerators import ACCELERATORS
from .buffers import BufferNeeds, micro_blocks
from .commands import Operation, WeightFormat
from .rates import rates_of
from .weights import multiplier_cycles

_ALWAYS_SPARSE_DEPTH = 2
_HALO = 1.25
"""Neighbouring blocks read some of the same inputs."""
_OUTPUT_GROUP = 8


def convolution_cycles(system: System, shape: ConvolutionShape) -> float:
    """The slowest of the multipliers, the input buffer and the output stage."""
    source, window, result, element_bytes = shape
    rates = rates_of(system)
    sparse = source[2] <= _ALWAYS_SPARSE_DEPTH
    steps = min(multiplier_cycles(window, source[2], WeightFormat(each, sparse)) for each in (False, True))
    micros = micro_blocks(ACCELERATORS[system.accelerator_name], BufferNeeds(Operation.CONV, window, source, 1))
    micro_count = min(math.prod(map(ceil_div, result, micro)) for micro in micros)
    pixels = source[0] * source[1] * ceil_div(source[2] * element_bytes, BRICK)
    rate = rates.results[element_bytes - 1]
    results = result[0] * result[1] * round_up(result[2], min(rate, _OUTPUT_GROUP))
    return max(steps * element_bytes * micro_count, _HALO * pixels / rates.input_pixels, results / rate)
