"""Shapes and windows, with the limits on them that every Ethos-U has."""

from enum import StrEnum
from typing import NamedTuple

Shape = tuple[int, int, int]
"""Height, width and depth."""
Interval = tuple[int, int]
"""A start and a stop."""
Intervals = tuple[Interval, Interval, Interval]
"""Rows, columns and channels."""

BRICK = 16
OUTPUT_GROUP = 8
"""The output stage works on this many channels at a time."""
SUB_KERNEL = 8
"""A window is walked in parts that reach at most this far along each axis."""
MAX_AXIS = 65536
MAX_STRIDE = 3
MAX_DILATION = 2
MAX_WINDOW_ROWS = 256
MAX_CONVOLUTION_ROWS = 64
MAX_TAPS = 65536


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def ceil_div(value: int, divisor: int) -> int:
    return -(-value // divisor)


class Upscale(StrEnum):
    NONE = "none"
    NEAREST = "nearest"
    ZEROS = "zeros"


class Window(NamedTuple):
    """Pairs are height, width."""

    size: tuple[int, int] = (1, 1)
    """The taps along each axis."""
    stride: tuple[int, int] = (1, 1)
    """The inputs between one output and the next."""
    dilation: tuple[int, int] = (1, 1)
    """The inputs between one tap and the next."""
    pad_before: tuple[int, int] = (0, 0)
    """Rows above and columns to the left, which are not stored."""
    pad_after: tuple[int, int] = (0, 0)
    """Rows below and columns to the right."""
    upscale: Upscale = Upscale.NONE
    """Whether the input is first doubled, by repeating or with zeros between."""

    @property
    def is_padded(self) -> bool:
        return self.pad_before != (0, 0) or self.pad_after != (0, 0)

    @property
    def taps(self) -> int:
        return self.size[0] * self.size[1]

    def reach(self, axis: int) -> int:
        """The dilated size."""
        return (self.size[axis] - 1) * self.dilation[axis] + 1

    def input_extent(self, axis: int, outputs: int) -> int:
        """How many stored positions the hardware reads to make `outputs` positions."""
        extent = (outputs - 1) * self.stride[axis] + self.reach(axis)
        extent -= self.pad_before[axis] + self.pad_after[axis]
        return extent if self.upscale is Upscale.NONE else ceil_div(extent, 2)

    def input_range(self, axis: int, start: int, stop: int, extent: int) -> tuple[int, int]:
        """The stored positions that outputs `start` to `stop` read, out of `extent`."""
        first = start * self.stride[axis] - self.pad_before[axis]
        last = (stop - 1) * self.stride[axis] - self.pad_before[axis] + self.reach(axis)
        if self.upscale is not Upscale.NONE:
            first, last = first // 2, ceil_div(last, 2)
        return max(first, 0), min(last, extent)


POINT = Window()
