"""What one kernel of the Ethos-U85 is known to do. `npu-legalize` brings every op within these rules."""

from collections.abc import Hashable
from functools import wraps
from weakref import WeakKeyDictionary

from xdsl.ir import Attribute

from ...dialects.constraints import Check, constraint, outside
from ...dialects.npu import ops as npu
from ...dialects.tensors import element_of, shape_of
from ...hardware.geometry import MAX_DILATION, MAX_STRIDE, SUB_KERNEL, Upscale
from ...hardware.operations import UNIT, UNSCALED, Element, Function, Rounding, Scale
from ..legalize.rules import depth_multiplier, kernel_shape, pool_padding
from .magnitudes import CONVOLUTIONS, Magnitudes, RoughMagnitudes, function_of, has_long_sums, pool_kind_of, span

MULTIPLIER_BITS = 31
_LONG_SUM_MULTIPLIER_BITS = 15
_RECIPROCAL_BITS = 30


def _remembered(check: Check[npu.AnyCompute]) -> Check[npu.AnyCompute]:
    """For a costly check that many patterns make. It may read an op's record, element types and input depth."""
    verdicts = WeakKeyDictionary[Attribute, dict[Hashable, str | None]]()

    @wraps(check)
    def remembering(op: npu.AnyCompute) -> str | None:
        known = verdicts.setdefault(op.properties["parameters"], {})
        key = (type(op), *map(element_of, op.operands), element_of(op.result), shape_of(op.input)[-1:])
        if key not in known:
            known[key] = check(op)
        return known[key]

    return remembering


def multiplier_bits(op: npu.AnyCompute) -> int:
    return _LONG_SUM_MULTIPLIER_BITS if has_long_sums(op) else MULTIPLIER_BITS


def dividing_scale(taps: int) -> Scale:
    """What makes a sum an average, under natural rounding. It is a trifle too large, so ties go away from zero."""
    extra = (taps - 1).bit_length()
    return Scale(((1 << _RECIPROCAL_BITS + extra) + (1 << extra)) // taps, _RECIPROCAL_BITS + extra)


@constraint("A window has a dilation of at most 2. With a stride above 3, an average has no padding.")
def phased_window(op: npu.AnyCompute) -> str | None:
    window = op.window
    if max(window.stride) > MAX_STRIDE and window.is_padded and pool_kind_of(op) is npu.PoolKind.AVERAGE:
        return f"the stride is {window.stride}"
    return outside("a dilation", window.dilation, 1, MAX_DILATION)


@constraint("Only a convolution of stride 1 upscales, and only with zeros.")
def zeros_upscale(op: npu.AnyCompute) -> str | None:
    window = op.window
    is_native = isinstance(op, npu.Conv2DOp) and window.upscale is Upscale.ZEROS and window.stride == (1, 1)
    return None if is_native or window.upscale is Upscale.NONE else f"{op.name} upscales by {window.upscale}"


@constraint("Only an 8-bit input has a zero point.")
def input_zero_point(op: npu.AnyCompute) -> str | None:
    zero_points = op.zero_points[: len(op.operands)]
    return None if element_of(op.input).bits == 8 else outside("a zero point", zero_points, 0, 0)


@constraint("Only an 8-bit result or table index has a zero point, and it lies within that type.")
def output_zero_point(op: npu.AnyCompute) -> str | None:
    element = op.output.index_type(element_of(op.result))
    low, high = (element.min, element.max) if element.bits == 8 else (0, 0)
    return outside("a zero point", op.output.zero_point, low, high)


@constraint("No clamp follows a curve.")
def bare_curve(op: npu.AnyCompute) -> str | None:
    element = element_of(op.result)
    is_clamped = op.output.curve is not None and op.output.bounds(element) != (element.min, element.max)
    return f"the clamp is {op.output.clamp}" if is_clamped else None


@constraint("An average of more than 8x8 has few enough taps for a scale of 31 bits to divide every sum exactly.")
def exact_average(op: npu.AnyCompute) -> str | None:
    if pool_kind_of(op) is not npu.PoolKind.AVERAGE or max(op.window.size) <= SUB_KERNEL:
        return None
    taps = op.window.taps
    multiplier, shift = dividing_scale(taps)
    (values,) = Magnitudes(op, by_types=True).centred()
    # Times the count, the error must stay below the gap to a tie: 1, or 1/2 for an odd count.
    error = values.magnitude * taps * (multiplier * taps - (1 << shift))
    return None if error << taps % 2 < 1 << shift else f"the window has {taps} taps of {element_of(op.input)}"


@constraint("A leaky ReLU takes and gives i16.")
def leaky_relu_type(op: npu.AnyCompute) -> str | None:
    source = element_of(op.input)
    result = element_of(op.result)
    is_native = function_of(op) is not Function.LEAKY_RELU or source is result is Element.I16
    return None if is_native else f"it takes {source} to {result}"


@constraint("A multiplier has 31 bits, or 15 on a convolution of 16 bits. On any other op a bias has 32 bits.")
@_remembered
def scale_widths(op: npu.AnyCompute) -> str | None:
    bias, multipliers, _ = op.output.channel_rows(1).T
    scales = op.parameters.operand_scales if isinstance(op, npu.ElementwiseOp) else None
    return (
        outside("a multiplier", span(multipliers), 0, (1 << multiplier_bits(op)) - 1)
        or outside("an operand multiplier", scales.first.multiplier if scales else 0, 0, (1 << MULTIPLIER_BITS) - 1)
        or (None if has_long_sums(op) else outside("a bias", span(bias), Element.I32.min, Element.I32.max))
    )


def takes_no_scale(op: npu.AnyCompute) -> bool:
    """Of the elementwise functions, only MUL can shift a 32-bit result."""
    function = function_of(op)
    if function is None:
        return pool_kind_of(op) in (npu.PoolKind.MAX, npu.PoolKind.MIN, npu.PoolKind.AVERAGE)
    if function is Function.ABS and element_of(op.input).bits == 32:
        return True
    return function in UNSCALED or (element_of(op.result).bits == 32 and function is not Function.MUL)


@constraint(
    "Maxima, minima, averages, shifts, CLZ and a 32-bit ABS have a scale of 1. So has an elementwise result of "
    "32 bits, but for the shift of a MUL. A right shift rounds naturally. A channel sum has no bias."
)
def scale_form(op: npu.AnyCompute) -> str | None:
    output = op.output
    function = function_of(op)
    is_shift_only = function is Function.MUL and element_of(op.result).bits == 32
    if (takes_no_scale(op) and output.scale != UNIT) or (is_shift_only and output.scale.multiplier != 1):
        return f"the multiplier is {output.scale.multiplier} and the shift {output.scale.shift}"
    if function is Function.SHR and output.rounding is not Rounding.NATURAL:
        return f"the rounding is {output.rounding}"
    return "it has a row for its channel" if isinstance(op, npu.ReduceSumOp) and output.channels is not None else None


@constraint("Nothing can overflow 32 bits: either the types rule it out, or the output stage says that it `fits`.")
@_remembered
def no_overflow(op: npu.AnyCompute) -> str | None:
    fault = RoughMagnitudes(op, by_types=True).overflow()
    return Magnitudes(op, by_types=True).overflow() if fault and isinstance(op, CONVOLUTIONS) else fault


@constraint("The sum over a pool's window fits 32 bits.")
def pool_sum_range(op: npu.AnyCompute) -> str | None:
    if pool_kind_of(op) is not npu.PoolKind.SUM:
        return None
    (values,) = Magnitudes(op, by_types=True).centred()
    return outside("a sum", (end * op.window.taps for end in values), Element.I32.min, Element.I32.max)


KERNEL_RULES = (
    kernel_shape,
    phased_window,
    depth_multiplier,
    pool_padding,
    zeros_upscale,
    input_zero_point,
    output_zero_point,
    bare_curve,
    exact_average,
    leaky_relu_type,
    scale_widths,
    scale_form,
    no_overflow,
    pool_sum_range,
)
