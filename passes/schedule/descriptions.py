"""A kernel's op as the plain data that a chip is asked about."""

from collections.abc import Hashable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...dialects.npu import ops as npu
from ...dialects.tile.ops import Accesses
from ...dialects.tile.storage import Access
from ...hardware.boxes import BoxMap
from ...hardware.computations import Computation, Operand
from ...hardware.operations import Function

_SINGLE = (1, 1, 1)


class Description(NamedTuple):
    computation: Computation
    maps: tuple[BoxMap, ...]


_KNOWN = WeakKeyDictionary[npu.AnyCompute, tuple[Hashable, Description]]()
"""Each pass reads every kernel. What the pass before found still holds if all that it came from is the same."""


def _input(access: Access, zero_point: int, constant: bytes | None) -> Operand:
    scalar = None
    if constant is not None and access.shape == _SINGLE:
        scalar = int(np.frombuffer(constant, access.element.dtype, 1, access.offset * access.element.size)[0])
    return Operand(access.shape, access.element, zero_point, constant is not None, scalar)


def _computation(op: npu.AnyCompute, accesses: Accesses, constants: tuple[bytes | None, ...]) -> Computation:
    inputs = tuple(map(_input, accesses.inputs, op.zero_points, constants))
    output = Operand(accesses.output.shape, accesses.output.element, op.output.zero_point)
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
    if not isinstance(op, npu.PoolOp):
        return copy
    if op.parameters.kind is npu.PoolKind.MAX:
        return copy._replace(function=Function.MAX_POOL)
    return copy._replace(divides=op.parameters.kind is npu.PoolKind.AVERAGE)


def describe(op: npu.AnyCompute, accesses: Accesses, constants: tuple[bytes | None, ...]) -> Description:
    """`constants` has the bytes of each operand that is one. The accesses have the op's shapes and types."""
    sources = (op.parameters, accesses.inputs, accesses.output, constants)
    known = _KNOWN.get(op)
    if known is None or known[0] != sources:
        known = (sources, Description(_computation(op, accesses, constants), op.operand_maps()))
        _KNOWN[op] = known
    return known[1]
