"""Gathers and scatters in the form that the Ethos-U85's indexed transfers take."""

import math

from xdsl.ir import Operation, SSAValue

from ...dialects.constraints import constraint, outside
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.indexing import GatherOp, ScatterOp
from ...dialects.npu.kernels import PutRowsOp, TakeRowsOp
from ...dialects.npu.ops import constant_value
from ...dialects.tensors import element_of, shape_of, tensor_type
from ...hardware.u85.row_transfers import MAX_ROWS
from ..decompose.gather import copy_count
from ..rewriting import Pattern

_COPY_CYCLES = 150
_TRANSFER_CYCLES = 600
"""About what each takes besides its bytes. A transfer waits for the kernels before it, and those after it wait too."""
_ROW_CYCLES = 4


def _rows(op: GatherOp | ScatterOp) -> tuple[int, int, int]:
    """The source as planes of rows."""
    shape = shape_of(op.source)
    axis = op.parameters.axis
    return math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])


def has_transfer_for(op: GatherOp | ScatterOp) -> bool:
    """A few copies are faster, where the indices allow them."""
    indices = constant_value(op.indices)
    if indices is None or indices.ndim > 1:
        return True
    planes, _, _ = _rows(op)
    return copy_count(indices) * _COPY_CYCLES > _TRANSFER_CYCLES + planes * indices.size * _ROW_CYCLES


def _indices_of_each_plane(op: GatherOp | ScatterOp, build: NpuBuilder) -> SSAValue:
    """A transfer cannot read its indices again, so planes that share theirs each get a copy."""
    planes, _, _ = _rows(op)
    *batch, count = shape_of(op.indices)
    groups = math.prod(batch)
    repeated = build.broadcast(build.reshape(op.indices, (groups, 1, count)), (groups, planes // groups, count))
    return build.reshape(repeated, (1, 1, planes, count))


def _pieces(extent: int) -> list[tuple[int, int]]:
    return [(start, min(MAX_ROWS, extent - start)) for start in range(0, extent, MAX_ROWS)]


class MoveRows(Pattern[GatherOp | ScatterOp]):
    """The axes before the indexed one become planes, and those after it a row."""

    ROOTS = (GatherOp, ScatterOp)

    def rewrite(self, op: GatherOp | ScatterOp, build: NpuBuilder) -> SSAValue | None:
        if not has_transfer_for(op):
            return None
        planes, extent, depth = _rows(op)
        operands = [build.reshape(op.source, (1, planes, extent, depth))]
        if isinstance(op, ScatterOp):
            operands.append(build.reshape(op.updates, (1, planes, -1, depth)))
        indices = _indices_of_each_plane(op, build)
        parts: list[SSAValue] = []
        for start, count in _pieces(planes):
            source, *updates = (build.slice(operand, 1, start, count) for operand in operands)
            own = build.slice(indices, 2, start, count)
            parts.append(_put(build, source, own, *updates) if updates else _take(build, source, own))
        return build.reshape(build.concatenate(parts, 1), shape_of(op.res))


def _take(build: NpuBuilder, source: SSAValue, indices: SSAValue) -> SSAValue:
    _, planes, _, depth = shape_of(source)
    parts: list[SSAValue] = []
    for start, count in _pieces(shape_of(indices)[-1]):
        type = tensor_type((1, planes, count, depth), element_of(source))
        parts.append(build.insert(TakeRowsOp, None, [source, build.slice(indices, 3, start, count)], type))
    return build.concatenate(parts, 2)


def _put(build: NpuBuilder, source: SSAValue, indices: SSAValue, updates: SSAValue) -> SSAValue:
    for start, count in _pieces(shape_of(indices)[-1]):
        operands = [source, build.slice(indices, 3, start, count), build.slice(updates, 2, start, count)]
        source = build.insert(PutRowsOp, None, operands, source.type)
    return source


@constraint("A transfer has at most 65,535 planes, and as many indices for each.")
def transfer_form(op: Operation) -> str | None:
    if isinstance(op, TakeRowsOp | PutRowsOp):
        return outside("a count", shape_of(op.indices), 1, MAX_ROWS)
    return f"it is still {op.name}" if isinstance(op, GatherOp | ScatterOp) else None
