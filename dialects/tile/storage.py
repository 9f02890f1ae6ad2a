"""Buffers, the feature maps within them, and the addresses of a box of one."""

from enum import StrEnum
from typing import NamedTuple

from ...hardware.boxes import Box
from ...hardware.feature_maps import FeatureMap, Layout, Tiles, dense_strides
from ...hardware.geometry import BRICK, Shape, round_up
from ...hardware.operations import Element
from ...hardware.payload import INPUT_REGION, OUTPUT_REGION, STATE_REGION
from ...hardware.systems import ARENA_REGION, CACHE_REGION, CONSTANTS_REGION, System

ALIGNMENT = 16


class Space(StrEnum):
    CONSTANTS = "constants"
    ARENA = "arena"
    CACHE = "cache"
    INPUT = "input"
    OUTPUT = "output"
    STATE = "state"
    TABLES = "tables"

    @property
    def is_apart(self) -> bool:
        """Whether it is a separate region, whose tensors lie one after another and are not packed."""
        return self in (Space.INPUT, Space.OUTPUT, Space.STATE)


REGIONS = {
    Space.CONSTANTS: CONSTANTS_REGION,
    Space.ARENA: ARENA_REGION,
    Space.CACHE: CACHE_REGION,
    Space.INPUT: INPUT_REGION,
    Space.OUTPUT: OUTPUT_REGION,
    Space.STATE: STATE_REGION,
}
"""The table memory is the accelerator's own, and so in no region."""


def working_space(system: System) -> Space:
    """Where feature maps and staged weights lie if they can."""
    return Space.CACHE if system.has_dedicated_cache else Space.ARENA


class Buffer(NamedTuple):
    shape: Shape
    """The height, width and depth of the tensor that it stores."""
    element_bytes: int = 1
    """The size of an element."""
    layout: Layout = Layout.NHWC
    """Channels in one run, or in bricks of 16."""
    holds: Shape | None = None
    """The part of the tensor that exists at a time, if not all: a ring of rows, or a slice of channels."""
    space: Space = Space.ARENA
    """The memory that it lies in."""
    alignment: int = ALIGNMENT
    """What its offset must be a multiple of."""
    offset: int | None = None
    """Where it starts in that memory, once that is decided."""

    @property
    def in_bricks(self) -> bool:
        return self.layout is Layout.BRICKS

    @property
    def held(self) -> Shape:
        return self.holds or self.shape

    @property
    def row_bytes(self) -> int:
        _, width, depth = self.held
        return width * (round_up(depth, BRICK) if self.in_bricks else depth) * self.element_bytes

    @property
    def size(self) -> int:
        return round_up(self.held[0] * self.row_bytes, ALIGNMENT)

    def as_ring(self, rows: int) -> "Buffer":
        _, width, depth = self.shape
        return self._replace(holds=(rows, width, depth))

    def as_slice(self, channels: int) -> "Buffer":
        height, width, _ = self.shape
        return self._replace(holds=(height, width, channels))


class Access(NamedTuple):
    """A feature map within a tensor. The offset and the strides count elements, as if the tensor were dense."""

    shape: Shape
    """Height, width and depth."""
    element: Element
    """The type of its elements, which after a bitcast is not the tensor's."""
    row_stride: int
    """The elements between one row and the next."""
    column_stride: int
    """The elements between one column and the next."""
    offset: int = 0
    """The number of its first element."""
    channel_stride: int = 1
    """The elements between one channel and the next."""

    @property
    def strides(self) -> tuple[int, int, int]:
        return self.row_stride, self.column_stride, self.channel_stride

    def origin(self, box: Box) -> int:
        """The number of a box's first element."""
        (row, _), (column, _), (channel, _) = box
        return self.offset + row * self.row_stride + column * self.column_stride + channel * self.channel_stride

    def keeps_to_rows(self, shape: Shape, element_bytes: int) -> bool:
        """Whether each of its rows lies within one row of the tensor, and the next within the next."""
        height, width, depth = self.shape
        row_elements = shape[1] * shape[2]
        start = self.offset % row_elements
        reaches = ((width - 1) * self.column_stride, (depth - 1) * self.channel_stride)
        lowest = start + sum(min(reach, 0) for reach in reaches)
        highest = start + sum(max(reach, 0) for reach in reaches)
        is_inside = lowest >= 0 and highest < row_elements
        return self.element.size == element_bytes and is_inside and (height == 1 or self.row_stride == row_elements)

    def keeps_to_bricks(self, shape: Shape, element_bytes: int) -> bool:
        """Whether it is a plain box of the tensor that starts on a brick."""
        _, width, depth = self.shape
        start = self.offset % shape[2]
        has_pixels = self.channel_stride == 1 and (width == 1 or self.column_stride == shape[2])
        is_inside = start % BRICK == 0 and start + depth <= shape[2]
        return has_pixels and is_inside and self.keeps_to_rows(shape, element_bytes)

    def spares_neighbours(self, shape: Shape) -> bool:
        """A write to bricks may destroy the rest of its last brick, so that must hold nothing else."""
        end = self.offset % shape[2] + self.shape[2]
        return end % BRICK == 0 or end == shape[2]


def feature_map(buffer: Buffer, base: int, access: Access, box: Box, zero_point: int = 0) -> FeatureMap:
    """Where a box of an access is, in a buffer that starts at `base`. In a ring, it may continue in a second tile."""
    region = REGIONS[buffer.space]
    element = access.element
    origin = access.origin(box)
    strides = (
        access.row_stride * element.size,
        access.column_stride * element.size,
        access.channel_stride * element.size,
    )
    if buffer.holds is None and not buffer.in_bricks:
        return FeatureMap(region, base + origin * element.size, box.shape, element, strides, Layout.NHWC, zero_point)

    _, width, depth = buffer.shape
    held_rows, _, held_channels = buffer.held
    row, within_row = divmod(origin, width * depth)
    if buffer.in_bricks:
        strides = dense_strides(buffer.held, element, Layout.BRICKS)
        column, channel = divmod(within_row, depth)
        base += channel % held_channels // BRICK * strides[2] + column * strides[1]
    else:
        base += within_row * element.size
    row %= held_rows
    before_wrap = held_rows - row
    tiles = Tiles(before_wrap, before_wrap, box.width, (0, base, 0)) if box.height > before_wrap else None
    start = base + row * buffer.row_bytes
    return FeatureMap(region, start, box.shape, element, strides, buffer.layout, zero_point, tiles)
