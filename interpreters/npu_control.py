"""The branches and loops of the npu dialect."""

from collections.abc import Callable, Sequence

from xdsl.dialects.func import FuncOp

from ..dialects.constraints import place_of
from ..dialects.npu.control import IfOp, WhileOp
from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError

MAX_LOOP_ITERATIONS = 100_000
"""For all the loops of one inference together, so that nesting does not multiply it."""


class NpuControl:
    """For one inference."""

    def __init__(self, call: Callable[[FuncOp, Sequence[Array]], list[Array]]) -> None:
        self._call = call
        self._iterations = 0

    def run(self, op: IfOp | WhileOp, operands: list[Array]) -> list[Array]:
        first, second = op.callees
        if isinstance(op, IfOp):
            condition, *inputs = operands
            return self._call(first if condition.item() else second, inputs)
        carried = operands[: len(op.results)]
        fixed = operands[len(op.results) :]
        while self._call(first, [*carried, *fixed])[0].item():
            self._iterations += 1
            if self._iterations > MAX_LOOP_ITERATIONS:
                raise NpuError(f"{place_of(op)}: the limit is {MAX_LOOP_ITERATIONS} loop iterations in one inference")
            carried = self._call(second, [*carried, *fixed])
        return carried
