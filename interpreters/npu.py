"""What the ops of the npu dialect compute."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..dialects.constraints import place_of
from ..dialects.npu import ops as npu
from ..dialects.npu.coded import CodedDotOp
from ..dialects.npu.compound import ArgMaxOp, MatMulOp, is_wide_tensor
from ..dialects.npu.indexing import GatherOp, ScatterOp, index_fault
from ..dialects.npu.integers import IntegerKind, IntegerOp, ReduceOp
from ..dialects.npu.kernels import DotOp, MovesRows, RowArgMaxOp
from ..dialects.npu.resize import ResizeMode, ResizeOp
from ..dialects.tensors import dtype_of, element_of, shape_of, size_of
from ..hardware import datapath
from ..hardware.arithmetic import Array, interpolate, wrap
from ..hardware.errors import NpuError
from ..hardware.operations import Function

_PLANE_AXIS = 1
_ROW_AXIS = 2
_POOLS = {
    npu.PoolKind.MAX: datapath.pool_max,
    npu.PoolKind.SUM: datapath.pool_sum,
    npu.PoolKind.AVERAGE: datapath.pool_average,
    npu.PoolKind.MIN: datapath.pool_min,
}
_REDUCTIONS = {npu.PoolKind.MAX: np.maximum, npu.PoolKind.MIN: np.minimum, npu.PoolKind.SUM: np.add}
_INTEGER_FUNCTIONS: dict[IntegerKind, Callable[..., Array]] = {
    IntegerKind.AND: np.bitwise_and,
    IntegerKind.OR: np.bitwise_or,
    IntegerKind.XOR: np.bitwise_xor,
    IntegerKind.EQUAL: np.equal,
    IntegerKind.GREATER: np.greater,
    IntegerKind.GREATER_EQUAL: np.greater_equal,
    IntegerKind.SELECT: np.where,
    IntegerKind.MULTIPLY: np.multiply,
    IntegerKind.SHIFT_LEFT: np.left_shift,
    IntegerKind.SHIFT_RIGHT: np.right_shift,
    IntegerKind.TRUNCATE: np.asarray,
}


def _decoded(op: CodedDotOp, streams: Array) -> Array:
    """The weights, as channel, row and input channel."""
    order, first, channels, _, _ = op.parameters
    positions = order.indices()
    positions.flat[0] = first
    codes = streams[0, 0][:, positions].reshape(streams.shape[2], -1, order.shape[2], math.prod(order.shape[3:]))
    by_channel = codes.swapaxes(0, 1).reshape(-1, *codes.shape[2:])[:channels, :, : shape_of(op.source)[3]]
    return np.where(by_channel & 1, -(by_channel >> 1), by_channel >> 1)


def _scaled(op: npu.AnyCompute, operands: Sequence[Array]) -> Array:
    output = op.output
    values = [operand.astype(np.int64) - zero for operand, zero in zip(operands, op.zero_points, strict=False)]
    if isinstance(op, npu.ElementwiseOp):
        function, _, scales, _ = op.parameters
        if function is Function.WRAP:
            return wrap(values[0], element_of(op.result))
        return datapath.elementwise(
            function, tuple(values), element_of(op.input), scales, output.scale, output.rounding
        )
    if isinstance(op, CodedDotOp):
        source, streams = values
        return output.scaled((source @ _decoded(op, streams).transpose(1, 2, 0)).sum(1))
    if isinstance(op, npu.RequantizeOp | npu.ReduceSumOp):
        return output.scaled(values[0] if isinstance(op, npu.RequantizeOp) else values[0].sum(-1, keepdims=True))
    _, height, width, _ = shape_of(op.result)
    if isinstance(op, npu.PoolOp):
        return output.scaled(_POOLS[op.parameters.kind](values[0], op.window, (height, width)))
    convolve = datapath.convolve if isinstance(op, npu.Conv2DOp) else datapath.convolve_depthwise
    return output.scaled(convolve(values[0], op.parameters.weights.array, op.window, (height, width)))


def _integer_function(op: IntegerOp, operands: Sequence[Array]) -> Array:
    """Before it is cut to the result's bits."""
    kind, pairs = op.parameters
    values = [np.atleast_1d(operand).astype(np.int64) for operand in operands]
    first = values[0]
    last = values[-1]
    if pairs is not None:
        return interpolate(first, pairs.array)
    match kind:
        case IntegerKind.DIVIDE:
            return np.sign(first) * np.sign(last) * (np.abs(first) // np.maximum(np.abs(last), 1))
        case IntegerKind.SHIFT_RIGHT_ROUNDED:
            return (first + ((1 << last) >> 1)) >> last
        case IntegerKind.SHIFT_RIGHT_LOGICAL:
            return (first & (1 << element_of(op.res).bits) - 1) >> last
        case _:
            return _INTEGER_FUNCTIONS[kind](*values)


def _assemble(op: npu.AssembleOp, parts: Sequence[Array]) -> Array:
    result = np.empty(size_of(op.result), parts[0].dtype)
    covered = np.zeros(size_of(op.result), bool)
    for part, placement in zip(parts, op.parameters.placements, strict=True):
        indices = placement.indices()
        result[indices] = part
        covered[indices] = True
    if not covered.all():
        raise NpuError(f"{place_of(op)}: the parts overlap, and leave element {covered.argmin()} out")
    return result


def _product(op: MatMulOp | DotOp, operands: Sequence[Array]) -> Array:
    first, second = (array.astype(np.int64) - zero for array, zero in zip(operands, op.zero_points, strict=True))
    sums = first @ second
    return sums if is_wide_tensor(op.res) else op.output.finished(op.output.scaled(sums), element_of(op.res))


def _positions(op: ArgMaxOp, source: Array) -> Array:
    search = np.argmin if op.parameters.smallest else np.argmax
    return np.asarray(search(source, op.parameters.axis), dtype_of(op.res))


def _resized(op: ResizeOp, source: Array) -> Array:
    mode, rows, columns, output = op.parameters
    values = source.astype(np.int64)
    for axis, sampling in ((1, rows), (2, columns)):
        before, fractions = np.divmod(sampling.positions(shape_of(op.res)[axis]), sampling.unit)
        fractions = fractions.reshape([-1 if index == axis else 1 for index in range(values.ndim)])
        earlier = values.take(before, axis, mode="clip")
        later = values.take(before + 1, axis, mode="clip")
        if mode is ResizeMode.NEAREST:
            values = np.where(2 * fractions >= sampling.unit, later, earlier)
        else:
            values = earlier * (sampling.unit - fractions) + later * fractions
    if mode is ResizeMode.AVERAGE:
        total = op.parameters.weight_total
        values = np.sign(values) * ((2 * np.abs(values) + total) // (2 * total))
    return values if op.has_wide_result else output.finished(output.scaled(values), element_of(op.res))


def _moved(op: GatherOp | ScatterOp | MovesRows, source: Array, indices: Array, *updates: Array) -> Array:
    """A gather, or with updates a scatter."""
    axis = _ROW_AXIS if isinstance(op, MovesRows) else op.parameters.axis
    if fault := index_fault(indices, source.shape[axis], may_repeat=not updates):
        raise NpuError(f"{place_of(op)} has no result: {fault}")
    # NumPy's functions along an axis take the indices in the source's rank.
    shape = [1] * source.ndim
    shape[_PLANE_AXIS if isinstance(op, MovesRows) else 0] = indices.size // indices.shape[-1]
    shape[axis] = indices.shape[-1]
    if not updates:
        return np.take_along_axis(source, indices.reshape(shape), axis)
    result = source.copy()
    np.put_along_axis(result, indices.reshape(shape), updates[0], axis)
    return result


def compute(op: npu.AnyCompute, operands: Sequence[Array]) -> Array:
    """A computing op's result. A pointwise op may be given operands of any shape."""
    return op.output.finished(_scaled(op, [np.atleast_1d(operand) for operand in operands]), element_of(op.result))


def evaluate(op: npu.NpuOp[Any], operands: Sequence[Array]) -> Array:
    if isinstance(op, npu.ComputeOp):
        result = compute(op, operands)
    elif isinstance(op, IntegerOp):
        result = _integer_function(op, operands).astype(dtype_of(op.res))
    elif isinstance(op, ReduceOp):
        result = _REDUCTIONS[op.parameters.kind].reduce(operands[0], op.parameters.axis, dtype_of(op.res))
    elif isinstance(op, MatMulOp):
        result = _product(op, operands)
    elif isinstance(op, DotOp):
        result = _product(op, [operands[0], operands[1].swapaxes(-1, -2)])
    elif isinstance(op, RowArgMaxOp):
        result = operands[0].argmax(-2).astype(dtype_of(op.res))
    elif isinstance(op, ArgMaxOp):
        result = _positions(op, operands[0])
    elif isinstance(op, ResizeOp):
        result = _resized(op, operands[0])
    elif isinstance(op, GatherOp | ScatterOp | MovesRows):
        result = _moved(op, *operands)
    elif isinstance(op, npu.ViewOp):
        result = operands[0].ravel()[op.parameters.indices()]
    elif isinstance(op, npu.AssembleOp):
        result = _assemble(op, operands)
    elif isinstance(op, npu.PadOp):
        before, after, value = op.parameters
        result = np.pad(operands[0], list(zip(before, after, strict=True)), constant_values=value)
    elif isinstance(op, npu.ConstantOp):
        result = op.parameters.value.array
    else:
        result = np.frombuffer(operands[0].tobytes(), dtype_of(op.result))
    return np.asarray(result).reshape(shape_of(op.result))
