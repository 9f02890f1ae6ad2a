"""Making only some rows of a tensor, with copies of the ops that make all of it."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from xdsl.ir import Operation, SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import element_of, shape_of
from ...hardware.boxes import ROWS, AxisMap, Box, window_within
from ...hardware.geometry import Interval, Upscale

ROW_AXIS = 1
_POINTWISE = (npu.ElementwiseOp, npu.RequantizeOp)


def is_image(value: SSAValue) -> bool:
    shape = shape_of(value)
    return len(shape) == 4 and shape[0] == 1


def height_of(value: SSAValue) -> int:
    return shape_of(value)[ROW_AXIS]


def goes_by_rows(op: Operation) -> bool:
    """Whether some rows of its result can be made from some rows of its operands."""
    if not isinstance(op, (*npu.WINDOW_OPS, *_POINTWISE, npu.ViewOp)):
        return False
    if not all(map(is_image, (*op.operands, op.result))) or height_of(op.result) == 1:
        return False
    if isinstance(op, npu.ViewOp):
        return op.is_reshape and height_of(op.input) == height_of(op.result)
    window = op.window
    has_inputs = max(window.pad_before[0], window.pad_after[0]) < window.reach(0)
    return window.upscale is Upscale.NONE and has_inputs


def _box(op: Operation, rows: Interval) -> Box:
    _, _, width, depth = shape_of(op.results[0])
    return Box(rows, (0, width), (0, depth))


def _rows_read(op: Operation, rows: Interval) -> list[Interval]:
    box = _box(op, rows)
    maps = [each[ROWS] for each in op.operand_maps()] if isinstance(op, npu.TiledOp) else [AxisMap(ROWS)]
    return [reads.interval(box, height_of(operand)) for reads, operand in zip(maps, op.operands, strict=True)]


class Band(NamedTuple):
    """Some rows of the last op's result. Each op is one that `goes_by_rows`, and a later one reads it."""

    ops: Sequence[Operation]
    rows: Interval

    def needs(self) -> dict[SSAValue, Interval]:
        """The rows of each tensor that go into it."""
        needs: dict[SSAValue, Interval] = {self.ops[-1].results[0]: self.rows}
        for op in reversed(self.ops):
            for operand, (start, stop) in zip(op.operands, _rows_read(op, needs[op.results[0]]), strict=True):
                known_start, known_stop = needs.get(operand, (start, stop))
                needs[operand] = (min(start, known_start), max(stop, known_stop))
        return needs

    def build(self, build: NpuBuilder) -> SSAValue:
        needs = self.needs()
        copies: dict[SSAValue, SSAValue] = {}

        def part(value: SSAValue, rows: Interval) -> SSAValue:
            start, stop = rows
            if value not in copies:
                return build.slice(value, ROW_AXIS, start, stop - start)
            return build.slice(copies[value], ROW_AXIS, start - needs[value][0], stop - start)

        for op in self.ops:
            rows = needs[op.results[0]]
            operands = list(map(part, op.operands, _rows_read(op, rows)))
            copies[op.results[0]] = _copy(build.for_layer_of(op), op, operands, rows)
        return copies[self.ops[-1].results[0]]


def _copy(build: NpuBuilder, op: Operation, operands: Sequence[SSAValue], rows: Interval) -> SSAValue:
    box = _box(op, rows)
    if isinstance(op, npu.ViewOp):
        return build.view(operands[0], Strided.dense((1, *box.shape)))
    op = cast(npu.AnyCompute, op)
    record = op.parameters
    if isinstance(op, npu.WINDOW_OPS):
        _, height, width, depth = shape_of(op.input)
        record = record._replace(window=window_within(op.window, box, (height, width, depth)))
    return build.compute(type(op), record, operands, element_of(op.result))
