"""A convolution's time in closed form, to tell which of its shapes are worth a search."""

import math

from ..computations import ConvolutionShape
from ..geometry import OUTPUT_GROUP, ceil_div, round_up
from ..traffic import sub_kernel_taps
from .accelerators import Accelerator
from .rates import STEP_CYCLES, convolution_steps

_MACS_FOR_RESULT = 64
"""The output stage gives a result each cycle for every so many multipliers."""


def copy_rate(accelerator: Accelerator) -> float:
    """In elements for each cycle."""
    return accelerator.macs / _MACS_FOR_RESULT


def convolution_cycles(accelerator: Accelerator, shape: ConvolutionShape) -> float:
    """The slower of the multipliers and the output stage."""
    source, window, result, element_bytes = shape
    parts = sub_kernel_taps(window)
    steps = min(convolution_steps(parts, source[2], element_bytes, part_kernel) for part_kernel in (False, True))
    micro_height, micro_width, micro_depth = accelerator.micro_block
    micro_blocks = ceil_div(result[0], micro_height) * ceil_div(result[1], micro_width)
    # The decoder takes as long for a step as several micro-blocks do.
    multiplying = (
        STEP_CYCLES * steps * max(micro_blocks, micro_depth) * ceil_div(result[2], micro_depth * accelerator.cores)
    )
    results = math.prod(result[:2]) * round_up(result[2], min(OUTPUT_GROUP, micro_depth))
    return max(multiplying, results / copy_rate(accelerator))
