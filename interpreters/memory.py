"""Simulated memory that knows which of its bytes can be relied on."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError
from ..hardware.feature_maps import FeatureMap
from .checker.addresses import Box, Piece, pieces


class Mark(IntEnum):
    """What is known of a byte. Between the first and the last, it has a value that some runtime does not keep."""

    UNWRITTEN = 0
    LENT_OUT = 1
    COPIED_OVER = 2
    CPU_ONLY = 3
    WRITTEN = 0xFF
    """So that a written element of any width reads as -1."""


def _rows(data: Array, length: int) -> Array:
    """A view in which row n has the bytes from n on."""
    return np.ndarray((len(data) - length + 1, length), np.uint8, data, 0, (1, 1))


class Memory(NamedTuple):
    data: Array
    marks: Array
    doubts: dict[Mark, str]
    """For each doubtful mark that has been read, what was read first. The parts of a memory share it."""
    is_constant: bool = False

    @staticmethod
    def blank(size: int) -> "Memory":
        return Memory(np.zeros(size, np.uint8), np.zeros(size, np.uint8), {})

    @staticmethod
    def constant(data: bytes) -> "Memory":
        return Memory(np.frombuffer(data, np.uint8), np.full(len(data), Mark.WRITTEN, np.uint8), {}, True)

    def part(self, start: int, length: int) -> "Memory":
        return self._replace(data=self.data[start : start + length], marks=self.marks[start : start + length])

    def forget(self) -> None:
        self.marks[:] = Mark.UNWRITTEN

    def _check_bounds(self, start: int, stop: int, what: str, writes: bool) -> None:
        if start < 0 or stop > len(self.data):
            raise NpuError(f"OutsideRegion: the {what} spans bytes {start}..{stop} of a region of {len(self.data)}")
        if writes and self.is_constant:
            raise NpuError(f"ConstantWritten: the {what} lies in read-only memory")

    def _note_doubts(self, marks: Array, what: str) -> None:
        for mark in np.unique(marks[marks != Mark.WRITTEN]).tolist():
            self.doubts.setdefault(Mark(mark), what)

    def read(self, start: int, length: int, what: str) -> bytes:
        self._check_bounds(start, start + length, what, writes=False)
        marks = self.marks[start : start + length]
        least = marks.min(initial=Mark.WRITTEN.value)
        if least == Mark.UNWRITTEN:
            raise NpuError(f"UnwrittenRead: the {what} includes byte {start + marks.argmin()}, which was never written")
        if least != Mark.WRITTEN:
            self._note_doubts(marks, what)
        return self.data[start : start + length].tobytes()

    def write(self, start: int, data: bytes, what: str, mark: Mark = Mark.WRITTEN) -> None:
        self._check_bounds(start, start + len(data), what, writes=True)
        self.data[start : start + len(data)] = np.frombuffer(data, np.uint8)
        self.marks[start : start + len(data)] = mark

    def copy_from(self, source: "Memory", start: int, destination: int, length: int) -> None:
        """A transfer may carry unwritten padding along; only using it is a fault."""
        source._check_bounds(start, start + length, "DMA source", writes=False)
        self._check_bounds(destination, destination + length, "DMA destination", writes=True)
        if not source.marks[start : start + length].any():
            source.read(start, length, "DMA source")
        self.data[destination : destination + length] = source.data[start : start + length]
        self.marks[destination : destination + length] = source.marks[start : start + length]

    def copy_rows_from(self, source: "Memory", starts: Array, destinations: Array, length: int) -> None:
        """The same for many rows of one length."""
        source._check_bounds(int(starts.min()), int(starts.max()) + length, "DMA source", writes=False)
        self._check_bounds(int(destinations.min()), int(destinations.max()) + length, "DMA destination", writes=True)
        marks = _rows(source.marks, length)[starts]
        if not marks.any():
            source.read(int(starts.min()), length, "DMA source")
        _rows(self.data, length)[destinations] = _rows(source.data, length)[starts]
        _rows(self.marks, length)[destinations] = marks

    def _tiles(self, feature_map: FeatureMap, what: str, writes: bool) -> Iterator[tuple[Piece, Array, Array]]:
        """Each tile, with views of its elements and their marks by row, column, brick and lane."""
        element = feature_map.element
        for piece in pieces(feature_map, Box.around(feature_map)):
            grid = piece.grid
            self._check_bounds(grid.start, grid.stop, what, writes)
            yield piece, grid.view(self.data, element.dtype), grid.view(self.marks, f"<i{element.size}")

    def read_map(self, feature_map: FeatureMap, what: str) -> Array:
        tiles = list(self._tiles(feature_map, what, writes=False))
        values = np.empty(feature_map.shape, np.int64)
        depth = feature_map.shape[2]
        for (rows, columns, _), data, marks in tiles:
            marks = marks.reshape(len(rows), len(columns), -1)[..., :depth]
            if (marks != -1).any():
                byte_marks = np.ascontiguousarray(marks)[..., None].view(np.uint8)
                if not byte_marks.all():
                    where = np.argwhere(byte_marks == Mark.UNWRITTEN)[0, :3] + (rows.start, columns.start, 0)
                    raise NpuError(f"UnwrittenRead: element {where.tolist()} of the {what} was never written")
                self._note_doubts(byte_marks, what)
            by_channel = data.reshape(len(rows), len(columns), -1)[..., :depth]
            values[rows.start : rows.stop, columns.start : columns.stop] = by_channel
        return values

    def write_map(self, feature_map: FeatureMap, values: Array) -> None:
        for (rows, columns, _), data, marks in self._tiles(feature_map, "OFM", writes=True):
            tile = values[rows.start : rows.stop, columns.start : columns.stop]
            spare_lanes = data[0, 0].size - feature_map.shape[2]
            marks[...] = -1
            if spare_lanes:
                # The hardware may destroy the unused lanes of the last brick.
                tile = np.pad(tile, ((0, 0), (0, 0), (0, spare_lanes)))
                marks[:, :, -1, -spare_lanes:] = Mark.UNWRITTEN
            data[...] = tile.reshape(data.shape)
