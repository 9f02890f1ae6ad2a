"""A kernel's ops as the plain data that a chip is asked about."""

from collections.abc import Hashable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.coded import CodedDotOp
from ...dialects.npu.kernels import DotOp, MovesRows, RowArgMaxOp, TakeRowsOp
from ...dialects.npu.resize import ResizeOp
from ...dialects.tensors import element_of
from ...dialects.tile.ops import KernelOp
from ...dialects.tile.storage import Access
from ...hardware.boxes import BoxMap
from ...hardware.computations import Computation, Operand, RowMove
from ...hardware.operations import Function

_SINGLE = (1, 1, 1)


class Description(NamedTuple):
    computation: Computation
    maps: tuple[BoxMap, ...]


_KNOWN = WeakKeyDictionary[KernelOp, tuple[Hashable, Description]]()
"""Each pass reads every kernel. What the pass before found still holds if all that it came from is the same."""


def constant_data(value: SSAValue) -> bytes | None:
    return value.owner.parameters.value.data if isinstance(value.owner, npu.ConstantOp) else None


def _operand(access: Access, constant: bytes | None = None) -> Operand:
    scalar = None
    if constant is not None and access.shape == _SINGLE:
        scalar = int(np.frombuffer(constant, access.element.dtype, 1, access.offset * access.element.size)[0])
    return Operand(access.shape, access.element, access.strides, 0, constant is not None, scalar)


def _computation(op: npu.AnyTiled, operands: dict[SSAValue, Operand]) -> Computation:
    zero_points = zip(op.operands, op.zero_points, strict=False)
    inputs = tuple(operands[value]._replace(zero_point=zero_point) for value, zero_point in zero_points)
    output = operands[op.result]._replace(zero_point=op.output.zero_point)
    # A sum over one position is a copy.
    copy = Computation(Function.AVERAGE_POOL, inputs, output, op.window, op.output)
    if isinstance(op, npu.ElementwiseOp):
        return copy._replace(function=op.parameters.function, operand_scales=op.parameters.operand_scales)
    if isinstance(op, npu.Conv2DOp):
        return copy._replace(function=Function.CONV, weights=op.parameters.weights)
    if isinstance(op, npu.DepthwiseOp):
        return copy._replace(function=Function.DEPTHWISE, weights=op.parameters.weights)
    if isinstance(op, npu.ReduceSumOp):
        return copy._replace(function=Function.REDUCE_SUM)
    if isinstance(op, DotOp | CodedDotOp):
        return copy._replace(function=Function.CONV, is_coded=isinstance(op, CodedDotOp))
    if isinstance(op, RowArgMaxOp):
        return copy._replace(function=Function.MAX_POOL, finds_position=True)
    if isinstance(op, MovesRows):
        return copy._replace(row_move=RowMove.GATHER if isinstance(op, TakeRowsOp) else RowMove.SCATTER)
    if isinstance(op, ResizeOp):
        return copy._replace(resizing=op.resizing)
    if not isinstance(op, npu.PoolOp):
        return copy
    if op.parameters.kind is npu.PoolKind.MAX:
        return copy._replace(function=Function.MAX_POOL)
    if op.parameters.kind is npu.PoolKind.MIN:
        return copy._replace(function=Function.MIN_POOL)
    return copy._replace(divides=op.parameters.kind is npu.PoolKind.AVERAGE)


def _described(kernel: KernelOp, constants: tuple[bytes | None, ...]) -> Description:
    accesses = kernel.parameters
    ops = kernel.computations
    operands: dict[SSAValue, Operand] = dict(
        zip(kernel.body.block.args, map(_operand, accesses.inputs, constants), strict=True)
    )
    for op in ops[:-1]:
        operands[op.result] = Operand(accesses.output.shape, element_of(op.result), None)
    operands[ops[-1].result] = _operand(accesses.output)
    head, *followers = (_computation(op, operands) for op in ops)
    return Description(head._replace(followers=tuple(followers)), kernel.operand_maps())


def describe(kernel: KernelOp) -> Description:
    accesses = kernel.parameters
    constants = tuple(map(constant_data, kernel.operands[:-1]))
    # The accesses have the ops' shapes and types.
    sources = (
        tuple(op.RECORD and op.parameters for op in kernel.computations),
        accesses.inputs,
        accesses.output,
        constants,
    )
    known = _KNOWN.get(kernel)
    if known is None or known[0] != sources:
        known = (sources, _described(kernel, constants))
        _KNOWN[kernel] = known
    return known[1]
