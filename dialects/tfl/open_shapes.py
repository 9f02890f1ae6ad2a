"""Stored shapes that are only placeholders, and the faults that inferring the true ones can meet."""

from xdsl.ir import OpResult, SSAValue

from ..constraints import outside
from ..tensors import Dims, broadcast_shape, format_shape, shape_of
from .model import label_of


class InconsistentError(Exception):
    """An operator's operands and options contradict each other."""


class NotConstantError(Exception):
    """A parameter is only known at run time."""


class NoShapeRuleError(NotConstantError):
    """Only the operator's kernel knows."""


def require(fault: str | None) -> None:
    if fault:
        raise InconsistentError(fault)


def ranked_shape(value: SSAValue, least: int, most: int | None = None) -> Dims:
    """The shape of a tensor of the rank `least`, or of one from that to `most`."""
    require(outside("a rank", len(shape_of(value)), least, most or least))
    return shape_of(value)


def common_shape(*shapes: Dims) -> Dims:
    shape = broadcast_shape(*shapes)
    if shape is None:
        raise InconsistentError(f"{' and '.join(map(format_shape, shapes))} do not broadcast")
    return shape


def open_axes(value: SSAValue) -> list[int]:
    """The axes that the tensor's signature leaves to the runtime."""
    details = label_of(value).details
    signature: Dims = (details and details.get("shape_signature")) or ()
    return [axis for axis, extent in enumerate(signature) if extent < 0]


def has_open_shape(value: SSAValue) -> bool:
    """Whether the stored shape may be a stand-in: its signature has a -1, or it is computed and states no rank."""
    if open_axes(value):
        return True
    details = label_of(value).details
    is_computed = isinstance(value, OpResult) and bool(value.op.operands)
    return is_computed and not shape_of(value) and not (details and details.get("has_rank"))
