"""Constants, data layout operators, GATHER and SCATTER."""

import numpy as np

from ...dialects.constraints import place_of
from ...dialects.tosa import ops as tosa
from ...hardware.errors import NpuError
from .errors import require, require_within
from .numerics import Array, Kernels, integers, result_dims, widen


def _constant(op: tosa.ConstantOp) -> Array:
    if (value := tosa.constant_value(op.result)) is None:
        raise NpuError(f"{place_of(op)} has no value")
    return value


def _identity(_: tosa.TosaOp, value: Array) -> Array:
    return value


def _concat(op: tosa.ConcatOp, *values: Array) -> Array:
    return np.concatenate(values, op.axis)


def _pad(op: tosa.TosaOp, value: Array, padding: Array, fill: Array) -> Array:
    result = np.full(result_dims(op), fill.reshape(()), value.dtype)
    starts = integers(padding)[::2]
    result[tuple(slice(start, start + size) for start, size in zip(starts, value.shape, strict=True))] = value
    return result


def _reshape(op: tosa.TosaOp, value: Array, _: Array) -> Array:
    return value.reshape(result_dims(op))


def _reverse(op: tosa.ReverseOp, value: Array) -> Array:
    return np.flip(value, op.axis)


def _slice(op: tosa.TosaOp, value: Array, starts: Array, _: Array) -> Array:
    spans = zip(integers(starts), result_dims(op), strict=True)
    return value[tuple(slice(start, start + size) for start, size in spans)]


def _tile(op: tosa.TosaOp, value: Array, _: Array) -> Array:
    return np.tile(value, [after // before for after, before in zip(result_dims(op), value.shape, strict=True)])


def _transpose(op: tosa.TransposeOp, value: Array) -> Array:
    return value.transpose(op.perms)


def _gather(op: tosa.TosaOp, values: Array, indices: Array) -> Array:
    require_within(op, "index", widen(indices), 0, values.shape[1] - 1)
    return values[np.arange(len(values))[:, None], indices]


def _scatter(op: tosa.TosaOp, values: Array, indices: Array, updates: Array) -> Array:
    require_within(op, "index", widen(indices), 0, values.shape[1] - 1)
    batches = np.arange(len(values))[:, None]
    uses = np.zeros(values.shape[:2], np.int64)
    np.add.at(uses, (batches, indices), 1)
    require(op, uses[batches, indices] == 1, "an index must not repeat within a batch", index=indices)
    result = values.copy()
    result[batches, indices] = updates
    return result


KERNELS: Kernels = {
    tosa.ConcatOp: _concat,
    tosa.ConstOp: _constant,
    tosa.ConstShapeOp: _constant,
    tosa.GatherOp: _gather,
    tosa.IdentityOp: _identity,
    tosa.PadOp: _pad,
    tosa.ReshapeOp: _reshape,
    tosa.ReverseOp: _reverse,
    tosa.ScatterOp: _scatter,
    tosa.SliceOp: _slice,
    tosa.TileOp: _tile,
    tosa.TransposeOp: _transpose,
}
