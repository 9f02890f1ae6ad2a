"""How much memory a faster form of an op may take without raising the model's peak."""

from functools import cached_property

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.tensors import bytes_of


def bytes_read(value: SSAValue) -> int:
    """From the arena, by the kernel that makes a value."""
    maker = value.owner
    operands = maker.operands if isinstance(maker, npu.ComputeOp) else ()
    return sum(bytes_of(operand) for operand in operands if not isinstance(operand.owner, npu.ConstantOp))


class Room:
    def __init__(self, module: ModuleOp) -> None:
        self._module = module

    @cached_property
    def peak_bytes(self) -> int:
        """The most that one kernel reads and writes."""
        results = (op.result for op in self._module.walk() if isinstance(op, npu.ComputeOp))
        return max((bytes_read(result) + bytes_of(result) for result in results), default=0)
