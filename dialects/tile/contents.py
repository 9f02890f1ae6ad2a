"""Following a schedule op by op, to see what each byte of memory holds.

Each byte has a mark: the buffer or the fetch that wrote it, with the lap of a ring or the number of a slice.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from xdsl.ir import Block, Operation, SSAValue

from ...hardware.arithmetic import Array
from ...hardware.boxes import Box, operand_box
from ...hardware.feature_maps import FeatureMap, Layout
from ...hardware.geometry import BRICK, Interval
from ..constraints import place_of
from ..effects import is_variable
from ..functions import is_source
from ..tensors import bytes_of, format_shape
from ..tfl.model import label_of
from . import ops as tile
from .storage import Access, Buffer, Space, feature_map

_UNWRITTEN = 0


class _Piece(NamedTuple):
    """Bytes of one holder that have one mark."""

    holder: SSAValue
    lap: tuple[int, int]
    start: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


def _laps(interval: Interval, origin: int, held: int) -> Iterator[tuple[int, Interval]]:
    """Cut an interval, whose start is position `origin` of its tensor, where it goes round a buffer."""
    start, stop = interval
    shift = origin - start
    while start < stop:
        lap = (start + shift) // held
        end = min((lap + 1) * held - shift, stop)
        yield lap, (start, end)
        start = end


def _byte_pieces(holder: SSAValue, lap: tuple[int, int], where: FeatureMap) -> Iterator[_Piece]:
    height, width, depth = where.shape
    row_stride, column_stride, brick_stride = where.strides
    size = where.element.size
    if where.layout is Layout.NHWC:
        yield _Piece(holder, lap, where.base, (*where.shape, size), (*where.strides, 1))
        return
    bricks, rest = divmod(depth, BRICK)
    if bricks:
        yield _Piece(holder, lap, where.base, (height, bricks, width * column_stride), (row_stride, brick_stride, 1))
    if rest:
        start = where.base + bricks * brick_stride
        yield _Piece(holder, lap, start, (height, width, rest * size), (row_stride, column_stride, 1))


def _pieces(holder: SSAValue, buffer: Buffer, access: Access, box: Box) -> Iterator[_Piece]:
    if buffer.holds is None:
        yield from _byte_pieces(holder, (0, 0), feature_map(buffer, 0, access, box))
        return
    _, width, depth = buffer.shape
    origin = access.origin(box)
    slices = [(0, box.channels)]
    if buffer.in_bricks:
        slices = list(_laps(box.channels, origin % depth, buffer.held[2]))
    for row_lap, rows in _laps(box.rows, origin // (width * depth), buffer.held[0]):
        for channel_lap, channels in slices:
            where = feature_map(buffer, 0, access, Box(rows, box.columns, channels))
            yield from _byte_pieces(holder, (row_lap, channel_lap), where)


def _run(holder: SSAValue, size: int) -> _Piece:
    return _Piece(holder, (0, 0), 0, (size,), (1,))


def _home(op: Operation) -> tuple[Space | None, int, int]:
    """A holder's space, offset and size. One that has no offset yet is in no space, and so overlaps nothing."""
    if isinstance(op, tile.FetchOp):
        return op.parameters.space, op.parameters.offset, op.encoded.size
    assert isinstance(op, tile.BufferOp)
    buffer = op.parameters
    if buffer.offset is None or buffer.space.is_apart:
        return None, 0, buffer.size
    return buffer.space, buffer.offset, buffer.size


def _name(holder: SSAValue) -> str:
    if isinstance(holder.owner, tile.FetchOp):
        return f"the constants at offset {holder.owner.parameters.offset}"
    if name := label_of(holder).name or holder.name_hint:
        return f"buffer {name!r}"
    return f"a buffer of {format_shape(tile.buffer_of(holder).shape)}"


class _Memory:
    def __init__(self, block: Block) -> None:
        homes = {op.result: _home(op) for op in block.ops if isinstance(op, tile.BufferOp | tile.FetchOp)}
        self._homes = {value: (space or value, offset) for value, (space, offset, _) in homes.items()}
        sizes: dict[Space | SSAValue, int] = {}
        for value, (space, offset, size) in homes.items():
            sizes[space or value] = max(sizes.get(space or value, 0), offset + size)
        most_marks = len(homes) + sum(_lap_count(value) for value in homes)
        self._marks = {key: np.zeros(size, np.min_scalar_type(most_marks)) for key, size in sizes.items()}
        self._numbers: dict[tuple[SSAValue, tuple[int, int]], int] = {}

    def view(self, piece: _Piece) -> Array:
        key, offset = self._homes[piece.holder]
        marks = self._marks[key]
        strides = [stride * marks.itemsize for stride in piece.strides]
        return np.ndarray(piece.shape, marks.dtype, marks, (offset + piece.start) * marks.itemsize, strides)

    def place(self, piece: _Piece) -> object:
        """Equal for two pieces that have the same bytes in the same order."""
        key, offset = self._homes[piece.holder]
        steps = [stride for extent, stride in zip(piece.shape, piece.strides, strict=True) if extent > 1]
        return key, offset + piece.start, piece.shape, steps

    def write(self, piece: _Piece) -> None:
        self.view(piece)[...] = self._numbers.setdefault((piece.holder, piece.lap), len(self._numbers) + 1)

    def fault_in_reading(self, piece: _Piece) -> str | None:
        marks = self.view(piece)
        expected = self._numbers.get((piece.holder, piece.lap))
        if expected is not None and (marks == expected).all():
            return None
        found = _UNWRITTEN if expected is None else int(marks[marks != expected][0])
        if found == _UNWRITTEN:
            return f"reads a part of {_name(piece.holder)} that is not written yet"
        holder, _ = list(self._numbers)[found - 1]
        other = "another part of it" if holder is piece.holder else _name(holder)
        return f"reads a part of {_name(piece.holder)} whose bytes hold {other}"


def _lap_count(holder: SSAValue) -> int:
    if not isinstance(holder.owner, tile.BufferOp):
        return 0
    buffer = holder.owner.parameters
    return buffer.shape[0] // buffer.held[0] * (buffer.shape[2] // buffer.held[2])


class _Traffic(NamedTuple):
    """What one op does. It writes before it reads, but for `replaced`, which it overwrites element for element."""

    reads: list[_Piece]
    writes: list[_Piece]
    replaced: list[_Piece]


def _step_traffic(step: tile.StepOp, memory: _Memory) -> _Traffic:
    box = step.parameters.box
    *inputs, (target, output) = step.kernel.accesses
    writes = list(_pieces(target, tile.buffer_of(target), output, box))
    traffic = _Traffic([], writes, [])
    for (source, access), box_map in zip(inputs, step.kernel.operand_maps(), strict=True):
        if isinstance(source.owner, tile.BufferOp):
            reads = list(_pieces(source, source.owner.parameters, access, operand_box(box_map, box, access.shape)))
            is_pointwise = all(axis.is_pointwise for axis in box_map)
            is_replaced = is_pointwise and list(map(memory.place, reads)) == list(map(memory.place, writes))
            (traffic.replaced if is_replaced else traffic.reads).extend(reads)
    for value in step.constants:
        if isinstance(value.owner, tile.FetchOp):
            traffic.reads.append(_run(value, value.owner.encoded.size))
    return traffic


def first_fault(block: Block) -> str | None:
    """The first read of bytes that do not hold what it expects."""
    memory = _Memory(block)
    bound = {op.tensor: op.buffer for op in block.ops if isinstance(op, tile.BindOp)}
    seen = bound | {op.tensor: op.buffer for op in block.ops if isinstance(op, tile.ResultOp)}
    variables = [value for value in bound if is_variable(value)]

    def whole(values: Iterable[SSAValue]) -> list[_Piece]:
        return [_run(seen[value], bytes_of(value)) for value in values if value in seen]

    for piece in whole([*block.args, *variables]):
        memory.write(piece)
    rooms: list[_Piece] = []
    for op in block.ops:
        if isinstance(op, tile.StepOp):
            traffic = _step_traffic(op, memory)
        elif isinstance(op, tile.FetchOp):
            copies = [_run(op.source, op.encoded.size)] if isinstance(op.source.owner, tile.FetchOp) else []
            traffic = _Traffic(copies, [_run(op.res, op.encoded.size)], [])
        elif isinstance(op, tile.RoomOp):
            rooms.append(_run(op.buffer, tile.buffer_of(op.buffer).size))
            continue
        elif isinstance(op, tile.TileOp) or is_source(op):
            continue
        else:
            # The next inference reads the variables.
            reads = whole([*op.operands, *(variables if op is block.last_op else ())])
            traffic = _Traffic(reads, whole(op.results) + rooms, [])
            rooms = []
        if fault := _fault_in(traffic, memory):
            subject = f"a step of {place_of(op.kernel.computation)}" if isinstance(op, tile.StepOp) else place_of(op)
            return f"{subject} {fault}"
    return None


def _fault_in(traffic: _Traffic, memory: _Memory) -> str | None:
    for piece in traffic.replaced:
        if fault := memory.fault_in_reading(piece):
            return fault
    for piece in traffic.writes:
        memory.write(piece)
    return next(filter(None, map(memory.fault_in_reading, traffic.reads)), None)
