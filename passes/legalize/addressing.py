"""Where a value's elements are, once views and casts are seen through."""

from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.control import ControlOp
from ...dialects.npu.definition import CompoundOp
from ...dialects.npu.strided import Strided
from ...dialects.quant import StorageCastOp
from ...dialects.remarks import REMARK
from ...dialects.tensors import bytes_of, shape_of, size_of

ALIASES = (npu.ViewOp, npu.BitcastOp, StorageCastOp)
FOLD = 4096
"""A long axis is folded into rows of this length."""


class Location(NamedTuple):
    root: SSAValue
    """The tensor that owns the bytes."""
    strided: Strided
    """Counted in the elements of the value, which after a bitcast are not the root's."""


def is_npu_work(op: object) -> bool:
    """Whether a program will take the op's place. Not so for a variable, a call, or what cannot be decomposed."""
    if isinstance(op, ControlOp):
        return False
    if isinstance(op, CompoundOp):
        return REMARK not in op.attributes
    return isinstance(op, npu.NpuOp | StorageCastOp) and not isinstance(op, npu.VariableOp)


def step(op: Operation, source: Strided) -> Strided | None:
    """Where an alias's elements are, given its source's; None if strides cannot say."""
    if isinstance(op, npu.ViewOp):
        return source.then(op.parameters)
    (operand,) = op.operands
    (result,) = op.results
    before = bytes_of(operand) // size_of(operand)
    after = bytes_of(result) // size_of(result)
    if before == after:
        return source.reshaped(shape_of(result))
    if source.is_contiguous and source.offset * before % after == 0:
        return Strided.dense(shape_of(result), source.offset * before // after)
    return None


def alias_chain(value: SSAValue) -> tuple[SSAValue, list[Operation]]:
    """A value's root, and the aliases that lead from it to the value."""
    chain: list[Operation] = []
    while isinstance(value.owner, ALIASES):
        chain.append(value.owner)
        value = value.owner.input
    return value, chain[::-1]


def locate(value: SSAValue) -> Location | None:
    root, chain = alias_chain(value)
    strided: Strided | None = Strided.dense(shape_of(root))
    for op in chain:
        strided = strided and step(op, strided)
    return strided and Location(root, strided)
