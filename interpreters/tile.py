"""What the tile dialect computes.

Each kernel runs whole, on tensors that have memory of their own. That the steps, rings and offsets come to the same is
the dialect's verifier's to show.
"""

import math
from collections.abc import Callable

import numpy as np
from xdsl.ir import Operation, SSAValue

from ..dialects.effects import is_variable
from ..dialects.npu.ops import ConstantOp
from ..dialects.tensors import dtype_of, shape_of
from ..dialects.tile import ops as tile
from ..dialects.tile.storage import Access
from ..hardware.arithmetic import Array
from . import npu


def _view(memory: Array, access: Access) -> Array:
    size = access.element.size
    strides = [stride * size for stride in access.strides]
    return np.ndarray(access.shape, access.element.dtype, memory, access.offset * size, strides)


def _as_tensor(memory: Array, value: SSAValue) -> Array:
    return np.frombuffer(memory.tobytes(), dtype_of(value)).reshape(shape_of(value))


class TileMachine:
    """`load` and `store` reach the values that are outside the dialect."""

    def __init__(self, load: Callable[[SSAValue], Array], store: Callable[[SSAValue, Array], None]) -> None:
        self._load = load
        self._store = store
        self._memories: dict[SSAValue, Array] = {}
        self._bound: dict[SSAValue, SSAValue] = {}

    def _memory(self, value: SSAValue) -> Array:
        if isinstance(value.owner, ConstantOp):
            return np.frombuffer(value.owner.parameters.value.data, np.uint8)
        if value in self._bound:
            return np.frombuffer(self._load(self._bound[value]).tobytes(), np.uint8).copy()
        return self._memories[value]

    def _run_kernel(self, kernel: tile.KernelOp) -> None:
        *inputs, (target, output) = kernel.accesses
        arrays = (_view(self._memory(source), access)[None] for source, access in inputs)
        values: dict[SSAValue, Array] = dict(zip(kernel.body.block.args, arrays, strict=True))
        for op in kernel.computations:
            values[op.result] = npu.evaluate(op, [values[operand] for operand in op.operands])
        memory = self._memory(target)
        _view(memory, output)[...] = values[kernel.computations[-1].result][0]
        if target in self._bound and is_variable(variable := self._bound[target]):
            self._store(variable, _as_tensor(memory, variable))

    def run(self, op: Operation) -> None:
        if isinstance(op, tile.BufferOp):
            buffer = op.parameters
            self._memories[op.res] = np.zeros(math.prod(buffer.shape) * buffer.element_bytes, np.uint8)
        elif isinstance(op, tile.BindOp):
            self._bound[op.buffer] = op.tensor
        elif isinstance(op, tile.KernelOp):
            self._run_kernel(op)
        elif isinstance(op, tile.ResultOp):
            self._store(op.tensor, _as_tensor(self._memory(op.buffer), op.tensor))
