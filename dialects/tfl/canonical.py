"""When `canonicalize` may rewrite an operator."""

from ..tensors import is_tensor
from .base import OperatorOp
from .open_shapes import has_open_shape


def is_before_partition(op: OperatorOp) -> bool:
    """Whether the operator and its readers are still free of the NPU, whose rules look at what makes an operand."""
    readers = [use.operation for result in op.results for use in result.uses]
    return all(
        each.parameters.partition is None if isinstance(each, OperatorOp) else each.dialect_name() == "func"
        for each in (op, *readers)
    )


def has_true_shapes(op: OperatorOp) -> bool:
    """Whether the stored shapes are those at run time. Older files have no signature that says when they are not."""
    if any(map(has_open_shape, filter(is_tensor, (*op.inputs, *op.results)))):
        return False
    waiting = list(op.inputs)
    seen = set(waiting)
    for value in waiting:
        if isinstance(maker := value.owner, OperatorOp):
            if maker.sizes_when_running(value):
                return False
            waiting += [source for source in maker.inputs if source not in seen]
            seen.update(maker.inputs)
    return True
