"""What a TOSA graph has beyond single operators: inputs, control flow and variables."""

from collections.abc import Callable, Sequence

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from ...dialects.constraints import place_of
from ...dialects.tosa import ops
from ...dialects.tosa.types import dims_of, has_numpy_dtype, numpy_dtype, type_name
from ...hardware.errors import NpuError
from ..npu_control import MAX_LOOP_ITERATIONS
from .errors import RequireError
from .numerics import Array, signed_range
from .operators import evaluate

BlockRunner = Callable[[Block, Sequence[Array]], list[Array]]


class GraphState:
    """Runs the tosa ops of a module. The caller runs their blocks, which may hold other dialects."""

    def __init__(self, module: ModuleOp) -> None:
        self._variables: dict[str, Array | None] = {
            op.sym_name: op.initial_value for op in module.walk() if isinstance(op, ops.VariableOp)
        }
        self._iterations = 0

    def start_inference(self) -> None:
        self._iterations = 0

    def run(self, op: Operation, operands: Sequence[Array], run_block: BlockRunner) -> list[Array]:
        match op:
            case ops.IfOp():
                condition, *inputs = operands
                block = op.then_graph if condition.item() else op.else_graph
                return run_block(block, inputs if block.args else ())
            case ops.WhileOp():
                return self._loop(op, list(operands), run_block)
            case ops.VariableOp():
                return []
            case ops.VariableWriteOp():
                self._variables[op.variable] = operands[0].copy()
                return []
            case ops.VariableReadOp():
                if (value := self._variables.get(op.variable)) is None:
                    raise RequireError(op, f"variable {op.variable!r} is read before it has a value")
                return [value.copy()]
            case ops.TosaOp():
                return evaluate(op, operands)
            case _:
                raise NpuError(f"{place_of(op)} cannot be run")

    def _loop(self, op: ops.WhileOp, carried: list[Array], run_block: BlockRunner) -> list[Array]:
        while run_block(op.cond_graph, carried)[0].item():
            self._iterations += 1
            if self._iterations > MAX_LOOP_ITERATIONS:
                raise NpuError(f"{place_of(op)}: the limit is {MAX_LOOP_ITERATIONS} loop iterations in one inference")
            carried = run_block(op.body_graph, carried)
        return carried


def as_input(argument: SSAValue, array: Array, label: str) -> tuple[Array, tuple[int, ...], np.dtype[np.generic]]:
    """For an input of a type that NumPy lacks: the array as operators take it, and the shape and dtype it needs."""
    name = type_name(argument)
    if not has_numpy_dtype(name):
        raise NpuError(f"{label}: a value of {argument.type} cannot be given")
    dtype = numpy_dtype(name)
    if dtype.kind != "i" and array.dtype == np.dtype(f"V{dtype.itemsize}"):
        array = array.view(dtype)  # how .npy files hold bf16 and fp8
    if name in ("i4", "i48") and array.dtype == dtype:
        low, high = signed_range(int(name[1:]))
        if (outside := array[(array < low) | (array > high)]).size:
            raise NpuError(f"{label}: expected {name} values in [{low}, {high}], got {outside[0]}")
    return array, dims_of(argument), dtype
