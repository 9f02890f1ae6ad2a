"""How a rule of an op's `REQUIREMENTS` reads its constants. Such rules are for ops that verify."""

from xdsl.ir import SSAValue

from ....hardware.arithmetic import Array
from ...constraints import outside
from ..base import TosaOp, constant_of
from ..traits import KeepsEveryValue
from .arguments import given


def filled_constant(value: SSAValue) -> Array:
    array = constant_of(value)
    given(array.size)
    return array


def values_in(value: SSAValue) -> Array:
    """The values that an operand holds, in no order, if it is a constant or a rearrangement of one."""
    while isinstance(value.owner, TosaOp) and value.owner.has_trait(KeepsEveryValue):
        value = value.owner.input
    return filled_constant(value)


def beyond(what: str, values: Array, low: int, high: int) -> str | None:
    return outside(what, (int(values.min()), int(values.max())), low, high) if values.size else None
