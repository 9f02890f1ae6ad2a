"""Where in memory a kernel finds its operands."""

from enum import StrEnum
from typing import NamedTuple

from .geometry import BRICK, Shape, round_up
from .operations import Element
from .records import equal_only_to_its_kind


class Layout(StrEnum):
    NHWC = "nhwc"
    BRICKS = "nhcwb16"


class Tiles(NamedTuple):
    """Where a feature map continues: tile 1 is to the right of tile 0, and tiles 2 and 3 are below them."""

    height0: int
    """The rows of tile 0."""
    height1: int
    """The rows of tile 1."""
    width0: int
    """The columns of tile 0."""
    bases: tuple[int, int, int]
    """The offsets of tiles 1, 2 and 3."""


class FeatureMap(NamedTuple):
    region: int
    """The operand of the program that holds it."""
    base: int
    """The offset of its first element, in bytes."""
    shape: Shape
    """Height, width and depth."""
    element: Element
    """The type of its elements."""
    strides: tuple[int, int, int]
    """Bytes between rows, between columns and between bricks."""
    layout: Layout = Layout.NHWC
    """Channels in one run, or in bricks of 16."""
    zero_point: int = 0
    """What is subtracted from an input, or added to an output."""
    tiles: Tiles | None = None
    """Where it continues, if it is not in one piece."""


@equal_only_to_its_kind
class Span(NamedTuple):
    region: int
    """The operand of the program that holds it."""
    base: int
    """Its offset in bytes."""
    length: int
    """Its size in bytes."""


def dense_strides(shape: Shape, element: Element, layout: Layout) -> tuple[int, int, int]:
    _, width, depth = shape
    size = element.size
    if layout is Layout.BRICKS:
        return width * round_up(depth, BRICK) * size, BRICK * size, width * BRICK * size
    return width * depth * size, depth * size, size
