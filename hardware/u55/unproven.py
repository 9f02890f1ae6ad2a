"""Settings that the registers allow, but that no known-good stream vouches for. We never emit them."""

from collections.abc import Iterator

from ..feature_maps import Layout
from ..geometry import MAX_CONVOLUTION_ROWS, MAX_TAPS, MAX_WINDOW_ROWS, POINT, Upscale
from ..operations import UNIT, Element, Function, OperandScales, Rounding
from .accelerators import Accelerator
from .commands import Kernel


def _window_settings(kernel: Kernel, accelerator: Accelerator) -> Iterator[tuple[bool, str]]:
    function, window, ifm = kernel.function, kernel.window, kernel.ifm
    is_scaled = bool(kernel.scale_records) or kernel.scale not in (None, UNIT)
    yield (window.reach(0) > MAX_WINDOW_ROWS or window.taps > MAX_TAPS, "a window of over 256 rows or 65536 taps")
    yield window.upscale is not Upscale.NONE and window.stride != (1, 1), "upscaling with a stride"
    if function.has_weights:
        yield kernel.scale is not None, "a global scale on a convolution"
        yield window.reach(0) > MAX_CONVOLUTION_ROWS, "a convolution of over 64 rows"
        yield len(kernel.weights) < accelerator.cores, "one core of two"
        return
    yield window.upscale is Upscale.ZEROS, "zero insertion before pooling"
    if function is Function.AVERAGE_POOL:
        is_wide = ifm.element.bits == 32 or (kernel.ofm.element.bits == 32 and not kernel.table_bytes)
        yield is_wide, "a 32-bit average"
        yield window.is_padded and is_scaled, "a padded average with a scale"
    elif function is Function.MAX_POOL:
        yield is_scaled or ifm.element is not kernel.ofm.element, "a maximum with a scale or a change of type"
    else:
        yield window != POINT, "a channel sum with a window"
        yield ifm.layout is Layout.BRICKS and accelerator.cores > 1, "a channel sum of bricks on two cores"


def _elementwise_settings(kernel: Kernel) -> Iterator[tuple[bool, str]]:
    is_scalable = kernel.function in (Function.MUL, Function.ADD, Function.SUB, Function.LEAKY_RELU, Function.ABS)
    wide_input, wide_output = kernel.ifm.element.bits == 32, kernel.ofm.element.bits == 32
    mode, first, second, *_ = kernel.operand_scales or OperandScales()
    multiplier = (kernel.scale or UNIT).multiplier
    is_bitwise = kernel.function in (Function.CLZ, Function.SHL)
    yield is_bitwise and not (wide_input and wide_output), "CLZ or SHL on other than 32 bits"
    yield wide_input and kernel.scalar is not None, "a 32-bit scalar"
    yield is_scalable and kernel.scale is None, "an elementwise function without its global scale"
    yield (wide_input or wide_output) and (mode, first, second) != (0, UNIT, 1), "operand scales at 32 bits"
    yield wide_output and not wide_input and multiplier != 1, "a multiplier from narrow inputs to 32 bits"
    yield (kernel.swap_operands and mode == 0 and first.multiplier != second, "unequal scales on swapped operands")


def unproven_settings(kernel: Kernel, accelerator: Accelerator) -> list[str]:
    activation, output = kernel.activation, kernel.ofm.element
    index_type = activation.clip or output
    has_table = activation.table_slot is not None
    operand_rounding = kernel.operand_scales and kernel.operand_scales.rounding
    settings = [
        (Rounding.TRUNCATE in (kernel.rounding, operand_rounding), "truncating rounding"),
        (kernel.accumulator_bits == 40 and kernel.ifm.element.bits != 16, "40-bit accumulators without a 16-bit IFM"),
        (any(fm.element.bits == 32 and fm.zero_point for fm in kernel.inputs), "a zero point on a 32-bit input"),
        (activation.curve is not None and output.bits != 16, "a built-in curve without a 16-bit OFM"),
        (has_table and output.bits == 32 and index_type is not Element.I8, "a 32-bit table without an i8 index"),
        (has_table and (activation.min > index_type.min or activation.max < index_type.max), "a clamp with a table"),
        *(_elementwise_settings(kernel) if kernel.function.is_elementwise else _window_settings(kernel, accelerator)),
    ]
    return [description for is_used, description in settings if is_used]
