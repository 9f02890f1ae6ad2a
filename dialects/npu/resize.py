"""The op that changes the size of an image."""

import math
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from xdsl.dialects.builtin import TensorType
from xdsl.irdl import operand_def, prop_def, result_def

from ...hardware.arithmetic import Array
from ...hardware.boxes import CHANNELS, COLUMNS, ROWS, AxisMap, BoxMap
from ...hardware.computations import Resizing
from ...hardware.output import PLAIN, Output
from ..constraints import constraint, mismatch, outside
from ..records import RecordAttr
from ..tensors import format_shape, shape_of
from .compound import NARROW, is_wide_tensor, sum_output
from .definition import CompoundOp, npu_op_definition
from .ops import TiledOp, is_integer_tensor

_IMAGE_RANK = 4
_LARGEST_FIELD = (1 << 31) - 1
_WEIGHT_TOTAL_BITS = 36


class ResizeMode(StrEnum):
    NEAREST = "nearest"
    SUM = "sum"
    AVERAGE = "average"


class Sampling(NamedTuple):
    """Along one axis, output `i` lies at `(i * step + offset) / unit` in the input. Beyond an edge is the edge."""

    unit: int
    """The distance from one input to the next. TOSA calls it the scale's numerator."""
    step: int
    """The distance from one output to the next. TOSA calls it the scale's denominator."""
    offset: int = 0
    """Where the first output lies."""

    def in_lowest_terms(self) -> "Sampling":
        divisor = math.gcd(*self)
        return Sampling(*(number // divisor for number in self))

    def positions(self, outputs: int) -> Array:
        return np.arange(outputs) * self.step + self.offset

    def nearest(self, inputs: int, outputs: int) -> Array:
        """The input that is nearest to each output. A tie goes to the later one."""
        return ((2 * self.positions(outputs) + self.unit) // (2 * self.unit)).clip(0, inputs - 1)


class Resize(NamedTuple):
    mode: ResizeMode
    """`nearest` copies an input, the later one at a tie. `sum` adds the 2x2 inputs around a position, with bilinear
    weights whose total is the product of the units. `average` divides that by the total, with ties away from zero."""
    rows: Sampling
    """Where the result's rows lie."""
    columns: Sampling
    """Where the result's columns lie."""
    output: Output = PLAIN
    """What follows the computation. Its scale must bring each value within 32 bits."""

    @property
    def weight_total(self) -> int:
        return self.rows.unit * self.columns.unit


class ResizeAttr(RecordAttr[Resize]):
    name = "npu.resizing"


@constraint("The source has 8 or 16 bits. The result has 8, 16 or 32, or it is an i48 sum.", blocking=True)
def image_types(op: "ResizeOp") -> str | None:
    if not is_integer_tensor(op.source, NARROW):
        return f"the source is {op.source.type}"
    is_wide_sum = op.has_wide_result and op.parameters.mode is ResizeMode.SUM
    return None if is_wide_sum or is_integer_tensor(op.res) else f"the result is {op.res.type}"


@constraint("The source and the result are NHWC, with the same batch and depth.", blocking=True)
def image_shapes(op: "ResizeOp") -> str | None:
    source = shape_of(op.source)
    result = shape_of(op.res)
    if fault := outside("a rank", (len(source), len(result)), _IMAGE_RANK, _IMAGE_RANK):
        return fault
    batch, _, _, depth = source
    return mismatch("a result of", format_shape((batch, *result[1:3], depth)), format_shape(result))


@constraint(
    "A unit is positive, and a step is not negative. They and the offsets fit i32, "
    f"and the product of the units is at most 2^{_WEIGHT_TOTAL_BITS}."
)
def sampling_range(op: "ResizeOp") -> str | None:
    _, rows, columns, _ = op.parameters
    return (
        outside("a unit", (rows.unit, columns.unit), 1, _LARGEST_FIELD)
        or outside("a step", (rows.step, columns.step), 0, _LARGEST_FIELD)
        or outside("an offset", (rows.offset, columns.offset), -_LARGEST_FIELD, _LARGEST_FIELD)
        or outside("a product of the units", op.parameters.weight_total, 1, 1 << _WEIGHT_TOTAL_BITS)
    )


@npu_op_definition
class ResizeOp(CompoundOp[Resize], TiledOp[Resize]):
    """An NHWC image, sampled at evenly spaced positions. The result's type says how many there are."""

    name = "npu.resize"
    source = operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(ResizeAttr, prop_name="parameters")
    RECORD = ResizeAttr
    CONSTRAINTS = (image_types, image_shapes, sampling_range, sum_output)

    @property
    def has_wide_result(self) -> bool:
        return is_wide_tensor(self.res)

    @property
    def zero_points(self) -> tuple[int, ...]:
        return (0,)

    @property
    def resizing(self) -> Resizing:
        mode, rows, columns, _ = self.parameters
        if mode is not ResizeMode.SUM:
            rows = rows.in_lowest_terms()
            columns = columns.in_lowest_terms()
        return Resizing(mode is not ResizeMode.NEAREST, rows, columns, divides=mode is ResizeMode.AVERAGE)

    def operand_maps(self) -> tuple[BoxMap, ...]:
        def between_neighbours(axis: int, sampling: Sampling) -> AxisMap:
            unit, step, offset = sampling.in_lowest_terms()
            return AxisMap(axis, step, offset, reach=unit, divisor=unit)

        rows = between_neighbours(ROWS, self.parameters.rows)
        return ((AxisMap(ROWS - 1), rows, between_neighbours(COLUMNS, self.parameters.columns), AxisMap(CHANNELS)),)
