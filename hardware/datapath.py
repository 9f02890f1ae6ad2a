"""What each kernel function computes before the output stage, on NHWC arrays with no zero point."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from .arithmetic import Array, apply_scale, count_leading_zeros, wrap
from .geometry import Upscale, Window
from .operations import RESCALES_BOTH, Element, Function, OperandScales, Rounding, Scale

_BELOW_ANY_VALUE = -(1 << 40)
_COMPARISONS = {Function.EQ: np.equal, Function.GE: np.greater_equal, Function.GT: np.greater}
_BITWISE = {Function.AND: np.bitwise_and, Function.OR: np.bitwise_or, Function.XOR: np.bitwise_xor}


def _padded(values: Array, window: Window, fill: int) -> Array:
    """`np.pad` takes longer than a small kernel does."""
    *batch, height, width, depth = values.shape
    (top, left), (bottom, right) = window.pad_before, window.pad_after
    padded = np.full((*batch, top + height + bottom, left + width + right, depth), fill, values.dtype)
    padded[..., top : top + height, left : left + width, :] = values
    return padded


def taps(values: Array, window: Window, size: tuple[int, int], fill: int) -> Iterator[tuple[int, int, Array]]:
    """For each position in the window, the input that it covers over the whole output."""
    if window.upscale is Upscale.NEAREST:
        values = values.repeat(2, -3).repeat(2, -2)
    elif window.upscale is Upscale.ZEROS:
        *batch, height, width, depth = values.shape
        spread = np.zeros((*batch, 2 * height, 2 * width, depth), values.dtype)
        spread[..., ::2, ::2, :] = values
        values = spread
    spans = [(size[axis] - 1) * window.stride[axis] + 1 for axis in (0, 1)]
    rows, columns = (
        spans[axis] + window.reach(axis) - 1 - window.pad_before[axis] - window.pad_after[axis] for axis in (0, 1)
    )
    if window.stride == (1, 1):
        # An upscaled input may have one position more than the window reads.
        values = values[..., :rows, :columns, :]
    if window.is_padded:
        values = _padded(values, window, fill)
    for y, x in product(*map(range, window.size)):
        top, left = y * window.dilation[0], x * window.dilation[1]
        yield (y, x, values[..., top : top + spans[0] : window.stride[0], left : left + spans[1] : window.stride[1], :])


def convolve(values: Array, weights: Array, window: Window, size: tuple[int, int]) -> Array:
    """`weights` is OHWI. Doubles hold 40-bit sums exactly, and let NumPy use its fast matrix product."""
    factors = weights.astype(np.float64)
    shape = (*values.shape[:-3], *size, len(weights))
    total = np.zeros(shape).reshape(-1, len(weights))
    for y, x, covered in taps(values.astype(np.float64), window, size, 0):
        total += covered.reshape(-1, covered.shape[-1]) @ factors[:, y, x].T
    return total.astype(np.int64).reshape(shape)


def convolve_depthwise(values: Array, weights: Array, window: Window, size: tuple[int, int]) -> Array:
    """`weights` is OHW1. Each input channel feeds an equal run of output channels."""
    if len(weights) != values.shape[-1]:
        values = values.repeat(len(weights) // values.shape[-1], -1)
    total = np.zeros((*values.shape[:-3], *size, len(weights)), np.int64)
    for y, x, covered in taps(values, window, size, 0):
        total += covered * weights[:, y, x, 0]
    return total


def pool_max(values: Array, window: Window, size: tuple[int, int]) -> Array:
    largest = np.full((*values.shape[:-3], *size, values.shape[-1]), _BELOW_ANY_VALUE, np.int64)
    for _, _, covered in taps(values, window, size, _BELOW_ANY_VALUE):
        np.maximum(largest, covered, out=largest)
    return largest


def pool_min(values: Array, window: Window, size: tuple[int, int]) -> Array:
    return -pool_max(-values, window, size)


def pool_sum(values: Array, window: Window, size: tuple[int, int]) -> Array:
    total = np.zeros((*values.shape[:-3], *size, values.shape[-1]), np.int64)
    for _, _, covered in taps(values, window, size, 0):
        total += covered
    return total


def pool_average(values: Array, window: Window, size: tuple[int, int]) -> Array:
    """Divide by the count of taps that are not padding; ties go away from zero."""
    total = pool_sum(values, window, size)
    counts = np.maximum(pool_sum(np.ones((*values.shape[-3:-1], 1), np.int64), window, size), 1)
    return np.sign(total) * ((np.abs(total) + counts // 2) // counts)


def operand_shift(element: Element) -> int:
    """The headroom that ADD and SUB give to their operands when they rescale one."""
    return 20 if element.bits == 8 else 15


def align_operands(first: Array, second: Array, scales: OperandScales, element: Element) -> tuple[Array, Array]:
    if scales.mode == 0:
        return first * scales.first.multiplier, second * scales.second
    if scales.mode == RESCALES_BOTH:
        first_scale, second_scale = scales.both
        return apply_scale(first, *first_scale, scales.rounding), apply_scale(second, *second_scale, scales.rounding)
    left = operand_shift(element)
    chosen, other = (first, second) if scales.mode == 1 else (second, first)
    chosen = apply_scale(chosen << left, scales.first.multiplier, scales.first.shift + left, scales.rounding)
    other = other << left - 1
    return (chosen, other) if scales.mode == 1 else (other, chosen)


def elementwise(
    function: Function,
    operands: tuple[Array, ...],
    element: Element,
    operand_scales: OperandScales | None,
    scale: Scale,
    rounding: Rounding,
) -> Array:
    """An elementwise function of operands of type `element`, with the output scale applied."""
    first, second = operands[0], operands[-1]

    def scaled(values: Array) -> Array:
        return apply_scale(values, 1 if element.bits == 32 else scale.multiplier, scale.shift, rounding)

    match function:
        case Function.MUL:
            return scaled(first * second)
        case Function.ADD | Function.SUB:
            first, second = align_operands(first, second, operand_scales or OperandScales(), element)
            return scaled(first + second if function is Function.ADD else first - second)
        case Function.MIN:
            return np.minimum(first, second)
        case Function.MAX:
            return np.maximum(first, second)
        case Function.LEAKY_RELU if operand_scales:
            return np.where(first >= 0, *align_operands(first, first, operand_scales, element))
        case Function.LEAKY_RELU:
            return np.where(first >= 0, first, scaled(first))
        case Function.ABS:
            return scaled(np.abs(first))
        case Function.CLZ:
            return count_leading_zeros(first)
        case Function.SHR:
            return apply_scale(first, 1, second & 63, rounding)
        case Function.SHL:
            return wrap(first << (second & 63), Element.of(element.bits))
        case Function.ASR:
            return first >> (second & 63)
        case Function.LSR:
            return wrap((first & (1 << element.bits) - 1) >> (second & 63), element)
        case Function.DIV:
            return np.sign(first) * np.sign(second) * (np.abs(first) // np.maximum(np.abs(second), 1))
        case Function.EQ | Function.GE | Function.GT:
            return -_COMPARISONS[function](first, second).astype(np.int64)
        case Function.AND | Function.OR | Function.XOR:
            return _BITWISE[function](first, second)
        case _:
            raise AssertionError(f"{function} is not elementwise")
