"""Where the elements of a feature map are, and sets of bytes."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...hardware.arithmetic import Array
from ...hardware.errors import NpuError
from ...hardware.feature_maps import FeatureMap, Layout, Span

LANES = 16
MAX_ELEMENTS = 1 << 28
"""Zero strides let a damaged stream describe maps far larger than its memory."""
_MAX_REACH = 1 << 31


def up(value: int, multiple: int) -> int:
    return value + -value % multiple


class Box(NamedTuple):
    rows: range
    columns: range
    channels: range

    @staticmethod
    def around(feature_map: FeatureMap) -> "Box":
        return Box(*map(range, feature_map.shape))


class Grid(NamedTuple):
    """Elements at regular strides: by row, column, brick and lane. NHWC has one brick with every channel."""

    base: int
    shape: tuple[int, int, int, int]
    strides: tuple[int, int, int, int]
    """The last is also the size of an element."""

    def _reaches(self) -> list[int]:
        return [(count - 1) * stride for count, stride in zip(self.shape, self.strides, strict=True)]

    @property
    def start(self) -> int:
        return self.base + sum(reach for reach in self._reaches() if reach < 0)

    @property
    def stop(self) -> int:
        return self.base + sum(reach for reach in self._reaches() if reach > 0) + self.strides[-1]

    def view(self, memory: Array, dtype: str, origin: int = 0) -> Array:
        """The elements within `memory`, whose first byte has the address `origin`."""
        return np.ndarray(self.shape, dtype, memory, self.base - origin, self.strides)


class Piece(NamedTuple):
    """The part of a box that lies in one tile."""

    rows: range
    columns: range
    grid: Grid


def _common(first: range, second: range) -> range:
    return range(max(first.start, second.start), min(first.stop, second.stop))


def _tiles(feature_map: FeatureMap) -> list[tuple[int, range, range]]:
    height, width, _ = feature_map.shape
    if feature_map.tiles is None:
        return [(feature_map.base, range(height), range(width))]
    left_height, right_height, left_width, (top_right, bottom_left, bottom_right) = feature_map.tiles
    left = range(left_width)
    right = range(left_width, width)
    return [
        (feature_map.base, range(left_height), left),
        (top_right, range(right_height), right),
        (bottom_left, range(left_height, height), left),
        (bottom_right, range(right_height, height), right),
    ]


def pieces(feature_map: FeatureMap, box: Box) -> Iterator[Piece]:
    """Bricks count whole, as the hardware may touch their unused lanes."""
    size = feature_map.element.size
    row_stride, column_stride, brick_stride = feature_map.strides
    if feature_map.layout is Layout.BRICKS:
        column_stride = LANES * size
        first_brick = box.channels.start // LANES
        channel_offset = first_brick * brick_stride
        bricks = box.channels[-1] // LANES - first_brick + 1
        lanes = LANES
    else:
        channel_offset = box.channels.start * size
        bricks = 1
        lanes = len(box.channels)
    for base, tile_rows, tile_columns in _tiles(feature_map):
        rows = _common(box.rows, tile_rows)
        columns = _common(box.columns, tile_columns)
        if rows and columns:
            base += (rows.start - tile_rows.start) * row_stride
            base += (columns.start - tile_columns.start) * column_stride
            shape = (len(rows), len(columns), bricks, lanes)
            strides = (row_stride, column_stride, brick_stride, size)
            yield Piece(rows, columns, Grid(base + channel_offset, shape, strides))


def _element_addresses(feature_map: FeatureMap) -> Array:
    addresses = np.empty(feature_map.shape, np.int64)
    depth = feature_map.shape[2]
    for rows, columns, grid in pieces(feature_map, Box.around(feature_map)):
        indices = np.indices(grid.shape, sparse=True)
        offsets = np.asarray(sum(index * stride for index, stride in zip(indices, grid.strides, strict=True)))
        by_channel = offsets.reshape(len(rows), len(columns), -1)[..., :depth]
        addresses[rows.start : rows.stop, columns.start : columns.stop] = grid.base + by_channel
    return addresses


class ByteSet:
    """Bytes of one region. They are spelt out one by one only if their range meets another set's."""

    def __init__(self, region: int, grids: list[Grid]) -> None:
        self._region = region
        self._grids = grids
        self._start = min((grid.start for grid in grids), default=0)
        self._stop = max((grid.stop for grid in grids), default=0)

    @staticmethod
    def of_span(span: Span) -> "ByteSet":
        grid = Grid(span.base, (1, 1, 1, span.length), (0, 0, 0, 1))
        return ByteSet(span.region, [grid] if span.length else [])

    @staticmethod
    def of_map(feature_map: FeatureMap, box: Box | None = None) -> "ByteSet":
        return ByteSet(
            feature_map.region, [piece.grid for piece in pieces(feature_map, box or Box.around(feature_map))]
        )

    @cached_property
    def _members(self) -> Array:
        """Other than 0 for each byte from the start of the range that is in the set."""
        elements = sum(math.prod(grid.shape) for grid in self._grids)
        if elements > MAX_ELEMENTS or self._stop - self._start > _MAX_REACH:
            raise NpuError(f"a feature map is beyond the simulator's limit of {MAX_ELEMENTS} elements within 2 GiB")
        members = np.zeros(self._stop - self._start, np.uint8)
        for grid in self._grids:
            grid.view(members, f"<i{grid.strides[-1]}", self._start)[...] = -1
        return members

    def meets(self, other: "ByteSet") -> bool:
        start = max(self._start, other._start)
        stop = min(self._stop, other._stop)
        if self._region != other._region or start >= stop:
            return False
        mine = self._members[start - self._start : stop - self._start]
        theirs = other._members[start - other._start : stop - other._start]
        return bool((mine & theirs).any())


def coincide(first: FeatureMap, second: FeatureMap) -> bool:
    """Whether each element of one has the bytes of the same element of the other."""
    is_same_size = first.element.size == second.element.size
    return is_same_size and np.array_equal(_element_addresses(first), _element_addresses(second))
