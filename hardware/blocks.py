"""Candidate extents for the blocks in which an accelerator goes through a result."""

from collections.abc import Sequence

from .geometry import ceil_div, round_up

_SMALL_EXTENTS = (1, 2, 4, 6, 8, 12, 16)
_MORE_BLOCKS = 4
"""An axis is tried in up to about this many times the fewest blocks that cover it."""


def balanced_extents(extent: int, step: int, limit: int, small: Sequence[int] = _SMALL_EXTENTS) -> list[int]:
    """The smallest multiple of `step` for each number of blocks, and some small ones."""
    fewest = ceil_div(extent, limit)
    most = min(extent, _MORE_BLOCKS * (fewest + 1))
    balanced = {round_up(ceil_div(extent, count), step) for count in range(fewest, most + 1)}
    return sorted(balanced | {size for size in small if size % step == 0 and size < extent})
