"""Boxes of a feature map, and the maps from a box of an op's result to the boxes of its operands."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from .geometry import MAX_AXIS, Interval, Shape, Upscale, Window, ceil_div

ROWS, COLUMNS, CHANNELS = -3, -2, -1
"""Axes count from the last, so that they mean the same with a batch and without one."""


class Box(NamedTuple):
    rows: Interval
    """The first row, and the one after the last."""
    columns: Interval
    """The same for columns."""
    channels: Interval
    """The same for channels."""

    @staticmethod
    def whole(shape: Shape) -> "Box":
        height, width, depth = shape
        return Box((0, height), (0, width), (0, depth))

    @property
    def height(self) -> int:
        return self.rows[1] - self.rows[0]

    @property
    def width(self) -> int:
        return self.columns[1] - self.columns[0]

    @property
    def depth(self) -> int:
        return self.channels[1] - self.channels[0]

    @property
    def shape(self) -> Shape:
        return self.height, self.width, self.depth

    def with_rows(self, start: int, stop: int) -> "Box":
        return Box((start, stop), self.columns, self.channels)

    def with_channels(self, start: int, stop: int) -> "Box":
        return Box(self.rows, self.columns, (start, stop))


class AxisMap(NamedTuple):
    """Position p of the result's `axis` reads `reach` positions of an operand's axis, from `p * step + first` on."""

    axis: int | None
    """None if every position of the result reads all of the operand's axis."""
    step: int = 1
    first: int = 0
    reach: int = 1
    divisor: int = 1
    """Those positions are so many times finer than the operand's own."""

    @staticmethod
    def of_window(window: Window, axis: int) -> "AxisMap":
        index = axis - ROWS
        divisor = 1 if window.upscale is Upscale.NONE else 2
        return AxisMap(axis, window.stride[index], -window.pad_before[index], window.reach(index), divisor)

    @property
    def is_pointwise(self) -> bool:
        """Whether each position reads the operand's position of the same number, and no other."""
        return self.axis is not None and self == AxisMap(self.axis)

    @property
    def period(self) -> int:
        """After so many positions of the result, a whole number of the operand's has gone by."""
        return self.divisor // math.gcd(self.step, self.divisor)

    def interval(self, box: Box, extent: int) -> Interval:
        """What a box of the result reads, out of `extent` positions."""
        if self.axis is None:
            return 0, extent
        start, stop = box[self.axis]
        low = (start * self.step + self.first) // self.divisor
        high = ceil_div((stop - 1) * self.step + self.first + self.reach, self.divisor)
        # A position beyond an edge may stand for the edge.
        return min(max(low, 0), extent - 1), min(max(high, 1), extent)


WHOLE_AXIS = AxisMap(None)
BoxMap = tuple[AxisMap, ...]
"""One map for each axis of an operand."""


def operand_box(box_map: BoxMap, box: Box, shape: Shape) -> Box:
    """What a box of the result reads of an operand of this shape."""
    return Box(
        box_map[ROWS].interval(box, shape[ROWS]),
        box_map[COLUMNS].interval(box, shape[COLUMNS]),
        box_map[CHANNELS].interval(box, shape[CHANNELS]),
    )


def within_registers(box: Box, box_maps: Iterable[BoxMap]) -> list[Box]:
    """A box of a result, in as few runs of rows as leave no feature map taller than a kernel's registers hold."""
    most = MAX_AXIS
    for box_map in box_maps:
        axis, step, _, reach, divisor = box_map[ROWS]
        if axis == ROWS and divisor == 1:
            most = min(most, max((MAX_AXIS - reach) // max(step, 1), 0) + 1)
    if box.height <= most:
        return [box]
    count = ceil_div(box.height, most)
    edges = (box.rows[0] + box.height * index // count for index in range(count + 1))
    return [box.with_rows(start, stop) for start, stop in pairwise(edges)]


def window_within(window: Window, box: Box, input_shape: Shape) -> Window:
    """The window with just the padding that a box of the result consumes."""
    if not window.is_padded:
        return window

    def padding(axis: int) -> tuple[int, int]:
        reads = AxisMap.of_window(window, axis)
        start, stop = box[axis]
        before = -(start * reads.step + reads.first)
        after = (stop - 1) * reads.step + reads.first + reads.reach - reads.divisor * input_shape[axis]
        return max(before, 0), max(after, 0)

    top, bottom = padding(ROWS)
    left, right = padding(COLUMNS)
    return window._replace(pad_before=(top, left), pad_after=(bottom, right))
