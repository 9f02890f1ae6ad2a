"""Which bytes a feature map, or a box within it, occupies."""

import math
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from .arithmetic import Array
from .errors import NpuError
from .feature_maps import FeatureMap, Layout, Span
from .geometry import BRICK, Intervals

_MAX_RUNS = 1 << 25
"""A damaged stream can describe billions of runs, which would exhaust memory."""
_RECENT_MAPS = 16
"""A map is looked at several times as the commands next to it go by."""


class Tile(NamedTuple):
    base: int
    rows: tuple[int, int]
    columns: tuple[int, int]


def tiles_of(feature_map: FeatureMap) -> list[Tile]:
    """The tiles that hold any element."""
    height, width, _ = feature_map.shape
    if feature_map.tiles is None:
        return [Tile(feature_map.base, (0, height), (0, width))]
    height0, height1, width0, bases = feature_map.tiles
    height0, height1, width0 = min(height0, height), min(height1, height), min(width0, width)
    tiles = (
        Tile(feature_map.base, (0, height0), (0, width0)),
        Tile(bases[0], (0, height1), (width0, width)),
        Tile(bases[1], (height0, height), (0, width0)),
        Tile(bases[2], (height1, height), (width0, width)),
    )
    return [tile for tile in tiles if tile.rows[0] < tile.rows[1] and tile.columns[0] < tile.columns[1]]


class _Lattice(NamedTuple):
    """Runs of `run` bytes, repeated from `start` along axes given as a positive stride and a count."""

    start: int
    run: int
    axes: tuple[tuple[int, int], ...] = ()

    @property
    def stop(self) -> int:
        stop = self.start + self.run
        for stride, count in self.axes:
            stop += stride * (count - 1)
        return stop

    def starts(self) -> Array:
        if math.prod(count for _, count in self.axes) > _MAX_RUNS:
            raise NpuError(f"a feature map is beyond the limit of {_MAX_RUNS} separate runs of bytes")
        starts = np.array([self.start])
        for stride, count in self.axes:
            starts = (np.arange(count)[:, None] * stride + starts).ravel()
        return starts


def _lattice(start: int, run: int, axes: list[tuple[int, int]]) -> _Lattice:
    for stride, count in axes:
        if stride < 0:
            start += stride * (count - 1)
    remaining: list[tuple[int, int]] = []
    for stride, count in sorted([(abs(stride), count) for stride, count in axes if count > 1]):
        if stride <= run:
            run += stride * (count - 1)
        else:
            remaining.append((stride, count))
    return _Lattice(start, run, tuple(remaining))


def _lattices(feature_map: FeatureMap, box: Intervals) -> Iterator[_Lattice]:
    stride_y, stride_x, stride_c = feature_map.strides
    size = feature_map.element.size
    rows, columns, (first, last) = box
    for tile in tiles_of(feature_map):
        top, left = max(rows[0], tile.rows[0]), max(columns[0], tile.columns[0])
        height, width = min(rows[1], tile.rows[1]) - top, min(columns[1], tile.columns[1]) - left
        if height <= 0 or width <= 0:
            continue
        start = tile.base + (top - tile.rows[0]) * stride_y
        left -= tile.columns[0]
        if feature_map.layout is Layout.NHWC:
            start += left * stride_x + first * size
            yield _lattice(start, (last - first) * size, [(stride_y, height), (stride_x, width)])
        else:
            # A write may touch the unused lanes of a brick, so whole bricks count.
            bricks = (last - 1) // BRICK - first // BRICK + 1
            start += first // BRICK * stride_c + left * BRICK * size
            yield _lattice(start, width * BRICK * size, [(stride_y, height), (stride_c, bricks)])


class Footprint:
    """A set of bytes in one region."""

    def __init__(self, region: int, lattices: list[_Lattice]) -> None:
        self.region = region
        self._lattices = lattices
        if len(lattices) == 1:
            self.start = lattices[0].start
            self.stop = lattices[0].stop
        else:
            self.start = min([lattice.start for lattice in lattices], default=0)
            self.stop = max([lattice.stop for lattice in lattices], default=0)

    @staticmethod
    def of_span(span: Span) -> "Footprint":
        return Footprint(span.region, [_Lattice(span.base, span.length)] if span.length else [])

    @staticmethod
    @lru_cache(_RECENT_MAPS)
    def of_map(feature_map: FeatureMap, box: Intervals | None = None) -> "Footprint":
        height, width, depth = feature_map.shape
        lattices = _lattices(feature_map, box or ((0, height), (0, width), (0, depth)))
        return Footprint(feature_map.region, list(lattices))

    @property
    def _is_solid(self) -> bool:
        return len(self._lattices) == 1 and not self._lattices[0].axes

    @cached_property
    def _runs(self) -> tuple[Array, Array]:
        """The sorted starts of all runs, and the furthest stop of any run so far."""
        starts = [lattice.starts() for lattice in self._lattices]
        stops = [start + lattice.run for start, lattice in zip(starts, self._lattices, strict=True)]
        every_start = np.concatenate(starts)
        order = every_start.argsort(kind="stable")
        return every_start[order], np.maximum.accumulate(np.concatenate(stops)[order])

    def overlaps(self, other: "Footprint") -> bool:
        if self.region != other.region or self.start >= other.stop or other.start >= self.stop:
            return False
        if not (self._lattices and other._lattices):
            return False
        if self._is_solid and other._is_solid:
            return True
        starts, stops = self._runs
        other_starts, other_stops = other._runs
        begun = other_starts.searchsorted(stops)
        return bool(((begun > 0) & (other_stops[begun - 1] > starts)).any())


def have_same_addresses(first: FeatureMap, second: FeatureMap) -> bool:
    def addressing(feature_map: FeatureMap) -> tuple[object, ...]:
        height, width, depth = feature_map.shape
        stride_y, stride_x, stride_c = feature_map.strides
        inner = (width > 1) * stride_x if feature_map.layout is Layout.NHWC else (depth > BRICK) * stride_c
        return feature_map.base, feature_map.shape, feature_map.layout, (height > 1) * stride_y, inner

    same_size = first.element.size == second.element.size
    return same_size and first.tiles == second.tiles and addressing(first) == addressing(second)
