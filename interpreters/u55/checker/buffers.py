"""Whether a kernel's registers give its blocks the SHRAM banks that they need."""

from collections.abc import Iterator

from ....hardware.geometry import Upscale
from ....hardware.operations import Function
from ....hardware.u55.commands import Kernel
from ...checker.addresses import up
from ...checker.blocks import dilated_size
from ...findings import Fault
from .chips import BANK, Chip, channels_in_a_job

_FIRST_INPUT_BANK = 2
_SUB_KERNEL = 8


def _banks(size: int, granule: int) -> int:
    """Every buffer is there twice, so that one can fill while the other empties."""
    return up(2 * up(size, BANK) // BANK, granule)


def _input_span(kernel: Kernel, chip: Chip, axis: int) -> int:
    span = (kernel.block[axis] - 1) * kernel.window.stride[axis] + min(dilated_size(kernel.window, axis), _SUB_KERNEL)
    if kernel.window.upscale is Upscale.NEAREST:
        span = up(span + 1, 2) // 2
    elif kernel.window.upscale is Upscale.ZEROS:
        span = up(span, 2) // 2
    return up(span, chip.micro_block[axis])


def _input_banks(kernel: Kernel, chip: Chip) -> int:
    element = kernel.ifm.element
    depth = kernel.block[2]
    if kernel.function in (Function.CONV, Function.REDUCE_SUM):
        depth = up(min(kernel.ifm.shape[2], channels_in_a_job(kernel)), 4 if element.bits == 16 else 8)
    size = _input_span(kernel, chip, 0) * _input_span(kernel, chip, 1) * up(depth * element.size, 8)
    return _banks(size, chip.input_granules[element.bits])


def _accumulator_banks(kernel: Kernel, chip: Chip) -> int:
    height, width, depth = kernel.block
    if chip.micro_block[0] == 2 and kernel.ofm.shape[0] == 1 and kernel.window.size[0] == 1:
        height = 1
    size = height * width * up(depth, 8) * kernel.accumulator_bits // 8
    return _banks(size, chip.accumulator_granules[kernel.accumulator_bits])


def _room(what: str, needed: int, given: int) -> Iterator[Fault]:
    if given < needed:
        yield Fault("ShramLayout", f"there are {given} banks for {what}, and the block needs {needed}")


def buffer_faults(kernel: Kernel, chip: Chip) -> Iterator[Fault]:
    input_end, accumulator_start, second_start = kernel.shram
    top = chip.banks if chip.works_in_table_banks(kernel) else chip.tables.base // BANK
    if not input_end <= accumulator_start <= top:
        yield Fault("ShramLayout", f"IB_END {input_end}, AB_START {accumulator_start} and bank {top} are out of order")
    needed = _input_banks(kernel, chip)
    if kernel.ifm2 is None:
        yield from _room("the IFM", needed, input_end - _FIRST_INPUT_BANK)
    else:
        second_start = second_start or 0
        yield from _room("the IFM", needed, second_start - _FIRST_INPUT_BANK)
        if kernel.ifm2.shape != (1, 1, 1):
            yield from _room("the IFM2", needed, input_end - second_start)
        elif input_end - second_start < needed:
            sentence = "an IFM2 of one value has fewer banks than the IFM, as Vela gives it none of its own"
            yield Fault("ShramLayout", sentence, is_certain=False)
    if not kernel.function.is_elementwise:
        yield from _room("the accumulators", _accumulator_banks(kernel, chip), top - accumulator_start)
