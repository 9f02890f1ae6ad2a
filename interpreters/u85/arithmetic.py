"""The Ethos-U85's integer arithmetic, on NumPy arrays of int64 from which the zero points have been taken."""

import numpy as np

from ...hardware import datapath
from ...hardware.arithmetic import Array, count_leading_zeros, look_up, wrap
from ...hardware.geometry import Window
from ...hardware.operations import Element
from ...hardware.u85.commands import Kernel, Operation, ResizeAxis, Rounding, Scaling, Table

FRACTION_BITS = 16
"""A resize and an ARGMAX give their results this far to the left."""
_SAFE_BITS = 62
_SLOPE_BITS = 7
_CURVE_PAIRS = 256
"""On each side of 0."""
_COMPARISONS = {
    Operation.EQ: np.equal,
    Operation.NE: np.not_equal,
    Operation.GE: np.greater_equal,
    Operation.GT: np.greater,
}
_PLAIN = {
    Operation.MIN: np.minimum,
    Operation.MAX: np.maximum,
    Operation.AND: np.bitwise_and,
    Operation.OR: np.bitwise_or,
    Operation.XOR: np.bitwise_xor,
}


def _nudge(values: Array, shifts: Array, rounding: Rounding, lead: int) -> Array | int:
    half: Array = (1 << shifts) >> 1
    match rounding:
        case Rounding.FLOOR:
            return 0
        case Rounding.SYMMETRIC:
            return half - ((values < 0) & (shifts > 0))
        case Rounding.TRUNCATE:
            return np.where(values < 0, (1 << shifts) - 1, 0)
        case Rounding.DOUBLE | Rounding.DOUBLE_UPWARD if shifts.max() > 31 - lead:
            second = np.where(shifts > 31 - lead, (1 << 30) >> lead, 0)
            return np.where(values < 0, half - second, half + second) if rounding is Rounding.DOUBLE else half + second
        case _:
            return half


def scale(values: Array, multiplier: Array | int, shift: Array | int, rounding: Rounding, lead: int = 0) -> Array:
    """Multiply exactly, shift right and round. Results beyond 62 bits saturate."""
    multipliers = np.atleast_1d(np.asarray(multiplier, np.int64))
    shifts = np.atleast_1d(np.asarray(shift, np.int64))
    largest = max(int(values.max()), -int(values.min())) * int(multipliers.max())
    is_huge = largest >= 1 << _SAFE_BITS or int(shifts.max()) > _SAFE_BITS
    if is_huge:
        values, multipliers, shifts = (array.astype(object) for array in (values, multipliers, shifts))
    result: Array = (values * multipliers + _nudge(values, shifts, rounding, lead)) >> shifts
    return np.clip(result, -(1 << _SAFE_BITS), 1 << _SAFE_BITS).astype(np.int64) if is_huge else result


def scaled(values: Array, scaling: Scaling) -> Array:
    return values if scaling[:2] == (1, 0) else scale(values, *scaling)


def sum_or_difference(kernel: Kernel, first: Array, second: Array) -> Array:
    """Before the output scale."""
    if kernel.ifm.element.bits < 32:
        first = scaled(first, kernel.ifm_scale)
        second = scaled(second, kernel.ifm2_scale)
    return first + second if kernel.operation is Operation.ADD else first - second


def elementwise(kernel: Kernel, first: Array, second: Array) -> Array:
    """Any but ADD and SUB, with the output scale where it applies."""
    element = kernel.ifm.element
    output_scale = kernel.scale._replace(multiplier=1) if element.bits == 32 else kernel.scale
    match kernel.operation:
        case Operation.MUL:
            return scaled(first * second, output_scale)
        case Operation.ABS:
            return scaled(np.abs(first), output_scale)
        case Operation.LEAKY_RELU:
            return np.where(first >= 0, scaled(first, kernel.ifm_scale), scaled(first, kernel.ifm2_scale))
        case Operation.CLZ:
            return count_leading_zeros(first)
        case Operation.SHR:
            return scale(first, 1, second & 63, kernel.scale.rounding)
        case Operation.SHL:
            return wrap(first << (second & 63), Element.I32)
        case Operation.LSR:
            return (first & (1 << element.bits) - 1) >> (second & 63)
        case Operation.DIV:
            return np.sign(first) * np.sign(second) * (np.abs(first) // np.maximum(np.abs(second), 1))
        case Operation.NOT:
            return ~first
        case Operation.AND_NOT:
            return first & ~second
        case operation if operation in _COMPARISONS:
            return -_COMPARISONS[operation](first, second).astype(np.int64)
        case operation:
            return _PLAIN[operation](first, second)


def _first_maximum(values: Array, window: Window, size: tuple[int, int], axis: int) -> Array:
    """The row or the column, within each window."""
    largest = datapath.pool_max(values, window, size)
    positions = np.zeros_like(largest)
    for y, x, covered in reversed(list(datapath.taps(values, window, size, Element.I64.min))):
        positions[covered == largest] = (y, x)[axis]
    return positions


def pool(operation: Operation, values: Array, window: Window, size: tuple[int, int]) -> Array:
    match operation:
        case Operation.MAX_POOL:
            return datapath.pool_max(values, window, size)
        case Operation.MIN_POOL:
            return -datapath.pool_max(-values, window, size)
        case Operation.AVERAGE_POOL:
            return datapath.pool_average(values, window, size)
        case Operation.REDUCE_SUM:
            return datapath.pool_sum(values.sum(2, keepdims=True), window, size)
        case Operation.ARGMAX_X | Operation.ARGMAX_Y:
            return _first_maximum(values, window, size, int(operation is Operation.ARGMAX_X)) << FRACTION_BITS
        case _:
            return datapath.pool_sum(values, window, size)


def matrix_product(left: Array, transposed_right: Array) -> Array:
    """Doubles hold 48-bit sums exactly."""
    return (left.astype(np.float64) @ transposed_right[0].astype(np.float64).T).astype(np.int64)


def resize(operation: Operation, values: Array, axes: tuple[ResizeAxis, ResizeAxis], size: tuple[int, int]) -> Array:
    for axis, (unit, step, offset) in enumerate(axes):
        index, fraction = np.divmod(np.arange(size[axis]) * step + offset, unit)
        if operation is Operation.BILINEAR:
            weight = fraction.reshape(-1, 1, 1) if axis == 0 else fraction.reshape(-1, 1)
            before = values.take(index, axis, mode="clip")
            after = values.take(index + 1, axis, mode="clip")
            values = before * (unit - weight) + after * weight
        elif operation is Operation.NEAREST:
            values = values.take(index + (2 * fraction >= unit), axis, mode="clip")
        else:
            values = values.take(index, axis, mode="clip")
    return values << FRACTION_BITS


def _curve(values: Array, pairs: Array, table: Table) -> Array:
    bits = 8 if table is Table.TANH else 9
    limit = (_CURVE_PAIRS << bits) - 1
    values = np.clip(values, -limit, limit)
    pair = pairs[(values >> bits) + _CURVE_PAIRS]
    level = (pair[..., 0] << bits) + pair[..., 1] * (values & (1 << bits) - 1) - (values < 0)
    result = (level + 128) >> 8 if table is Table.TANH else (level + (1 << 24) + 512) >> 10
    return np.clip(result, Element.I16.min, Element.I16.max)


def apply_table(values: Array, table: Table, data: bytes) -> Array:
    """An index that is out of range wraps."""
    if table.input.bits == 8:
        return look_up(wrap(values, table.input), np.frombuffer(data, table.output.dtype), table.input)
    pairs = np.frombuffer(data, Element.I16.dtype).reshape(-1, 2).astype(np.int64)
    if table.is_curve:
        return _curve(values, pairs, table)
    values = wrap(values, table.input)
    if table is Table.I16:
        return look_up(values, pairs, table.input)
    pair = pairs[(values - table.input.min) >> _SLOPE_BITS]
    return (pair[..., 0] << _SLOPE_BITS) + pair[..., 1] * (values & (1 << _SLOPE_BITS) - 1)
