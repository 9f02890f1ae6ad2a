"""Undoing how a loop fills a tensor: each step cuts it in two, and joins the parts again around a new row.

Unrolled as it stands, that would copy the whole tensor in every step. Here it becomes one concatenation of the rows.
"""

from xdsl.ir import SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects import tfl
from ...dialects.tensors import Dims, element_type_of, shape_of, tensor_type
from ...dialects.tfl.assemblies import ConcatenationOp
from ...dialects.tfl.base import Operator, constant_value
from ...dialects.tfl.builtins import Builtin
from ...dialects.tfl.inference import replaced
from ...dialects.tfl.model import label_of, set_labels
from ...dialects.tfl.open_shapes import open_axes
from ...dialects.tfl.tables import Table
from ...dialects.tfl.views import SliceOp
from .constants import insert_constant


def _is_plain_join(op: object) -> bool:
    if not isinstance(op, ConcatenationOp) or op.activation != "NONE":
        return False
    return all(element_type_of(part) == element_type_of(op.result) and shape_of(part) for part in op.sources)


def _parts(value: SSAValue, axis: int) -> list[SSAValue]:
    """The tensors that lie side by side in a value."""
    op = value.owner
    is_joined = isinstance(op, ConcatenationOp) and _is_plain_join(op) and op.axis == axis
    parts = op.sources if isinstance(op, ConcatenationOp) and is_joined else [value]
    return [part for part in parts if shape_of(part)[axis]]


def _parts_within(value: SSAValue, axis: int, start: int, stop: int, user: tfl.OperatorOp) -> list[SSAValue] | None:
    """None if the range cuts through a part that is not a constant."""
    found: list[SSAValue] = []
    offset = 0
    for part in _parts(value, axis):
        extent = shape_of(part)[axis]
        wanted = range(max(start - offset, 0), min(stop - offset, extent))
        offset += extent
        if len(wanted) == extent:
            found.append(part)
        elif wanted:
            if (array := constant_value(part)) is None:
                return None
            found.append(insert_constant(array.take(wanted, axis), user, element_type_of(part)))
    return found


def _joined(parts: list[SSAValue], axis: int, like: tfl.OperatorOp) -> SSAValue:
    if len(parts) == 1:
        return parts[0]
    shape = replaced(shape_of(like.result), axis, sum(shape_of(part)[axis] for part in parts))
    version = like.parameters.version if isinstance(like, ConcatenationOp) else 1
    record = Operator(options=Table.of("ConcatenationOptions", axis=axis), version=version)
    join = ConcatenationOp.build(record, parts, [tensor_type(shape, element_type_of(like.result))])
    Rewriter.insert_op(join, InsertPoint.before(like))
    set_labels(join.results, [label_of(like.result)])
    return join.result


def _only_axis_that_differs(part: Dims, whole: Dims) -> int | None:
    axes = [axis for axis, extent in enumerate(whole) if len(part) != len(whole) or part[axis] != extent]
    return axes[0] if len(axes) == 1 else None


def _sliced(op: SliceOp) -> SSAValue | None:
    axis = _only_axis_that_differs(shape_of(op.result), shape_of(op.input))
    begins = constant_value(op.begin)
    if axis is None or begins is None:
        return None
    start = int(begins[axis])
    parts = _parts_within(op.input, axis, start, start + shape_of(op.result)[axis], op)
    return _joined(parts, axis, op) if parts else None


def _updated(op: tfl.OperatorOp) -> SSAValue | None:
    whole, update, position = op.operands
    begins = constant_value(position)
    if shape_of(update) == shape_of(whole):
        return update
    axis = _only_axis_that_differs(shape_of(update), shape_of(whole))
    if axis is None or begins is None or begins.size != len(shape_of(whole)):
        return None
    extent = shape_of(whole)[axis]
    count = shape_of(update)[axis]
    start = min(max(int(begins.ravel()[axis]), 0), extent - count)
    before = _parts_within(whole, axis, 0, start, op)
    after = _parts_within(whole, axis, start + count, extent, op)
    return None if before is None or after is None else _joined([*before, update, *after], axis, op)


def simplified(op: tfl.OperatorOp) -> SSAValue | None:
    """A value to use in place of the operator's result, if it slices, joins or updates a concatenation."""
    is_update = op.code == Builtin.DYNAMIC_UPDATE_SLICE and len(op.operands) == 3 and len(op.results) == 1
    if not (is_update or isinstance(op, SliceOp | ConcatenationOp)) or any(map(open_axes, (*op.operands, op.result))):
        return None
    moved = op.operands[:2] if is_update else op.operands[:1]
    if any(element_type_of(value) != element_type_of(op.result) for value in moved):
        return None
    if isinstance(op, ConcatenationOp):
        parts = [part for source in op.sources for part in _parts(source, op.axis)] if _is_plain_join(op) else []
        return _joined(parts, op.axis, op) if parts and parts != list(op.sources) else None
    return _sliced(op) if isinstance(op, SliceOp) else _updated(op)
