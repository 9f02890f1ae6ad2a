"""CAST and RESCALE."""

import numpy as np

from ...dialects.tosa import ops as tosa
from ...dialects.tosa.types import type_name
from .errors import require
from .numerics import (
    Array,
    Kernels,
    apply_scale_16,
    apply_scale_32,
    checked,
    is_integer,
    result_bits,
    saturate,
    widen,
    zero_point,
)


def _cast(op: tosa.CastOp, value: Array) -> Array:
    target = type_name(op.result)
    if is_integer(value) or target == "i1" or not target.startswith("i"):
        return widen(value)
    return saturate(op, np.rint(np.nan_to_num(widen(value)))).astype(np.int64)


def _extend(array: Array, unsigned: bool) -> Array:
    return widen(array) % (1 << 8 * array.itemsize) if unsigned else widen(array)


def _rescale_zero_point(op: tosa.TosaOp, array: Array, unsigned: bool) -> Array:
    if not unsigned:
        return zero_point(op, array)
    value = _extend(array, unsigned).reshape(())
    if array.dtype == np.int16:
        require(op, value % 32768 == 0, "an unsigned i16 zero point must be 0 or 32768", zero_point=value)
    return value


def _rescale(
    op: tosa.RescaleOp, value: Array, multiplier: Array, shift: Array, input_zp: Array, output_zp: Array
) -> Array:
    centred = _extend(value, op.input_unsigned) - _rescale_zero_point(op, input_zp, op.input_unsigned)
    channels = (-1,) if op.per_channel else ()
    multiplier = widen(multiplier).reshape(channels)
    shift = widen(shift).reshape(channels)
    if op.scale32:
        scaled = apply_scale_32(op, centred, multiplier, shift, op.rounding_mode == "DOUBLE_ROUND")
    else:
        scaled = apply_scale_16(op, centred, multiplier, shift)
    result = checked(op, "result", scaled + _rescale_zero_point(op, output_zp, op.output_unsigned), 32, input=value)
    return np.clip(result, 0, (1 << result_bits(op)) - 1) if op.output_unsigned else saturate(op, result)


KERNELS: Kernels = {tosa.CastOp: _cast, tosa.RescaleOp: _rescale}
