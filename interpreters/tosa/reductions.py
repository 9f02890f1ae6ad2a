"""The reductions and ARGMAX."""

import numpy as np

from ...dialects.tosa import ops as tosa
from .numerics import Array, Kernel, Kernels, checked, is_integer, maximum_of, minimum_of, widen


def _reduce(op: tosa.ReduceOp, function: np.ufunc, value: Array) -> Array:
    return function.reduce(widen(value), op.axis, keepdims=True)


def _reduction(function: np.ufunc) -> Kernel:
    def kernel(op: tosa.ReduceOp, value: Array) -> Array:
        return _reduce(op, function, value)

    return kernel


def _max(op: tosa.ReduceMaxOp, value: Array) -> Array:
    return _reduce(op, maximum_of(op.nan_mode), value)


def _min(op: tosa.ReduceMinOp, value: Array) -> Array:
    return _reduce(op, minimum_of(op.nan_mode), value)


def _sum(op: tosa.ReduceSumOp, value: Array) -> Array:
    if is_integer(value):
        checked(op, "partial sum", np.cumsum(widen(value), op.axis))
    return widen(value).sum(op.axis, keepdims=True)


def _argmax(op: tosa.ArgMaxOp, value: Array) -> Array:
    value = widen(value)
    if op.nan_mode == "IGNORE":
        value = value == np.fmax.reduce(value, op.axis, keepdims=True)
    return np.argmax(value, op.axis)


KERNELS: Kernels = {
    tosa.ArgMaxOp: _argmax,
    tosa.ReduceAllOp: _reduction(np.logical_and),
    tosa.ReduceAnyOp: _reduction(np.logical_or),
    tosa.ReduceMaxOp: _max,
    tosa.ReduceMinOp: _min,
    tosa.ReduceProductOp: _reduction(np.multiply),
    tosa.ReduceSumOp: _sum,
}
