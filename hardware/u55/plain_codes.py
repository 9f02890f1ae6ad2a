"""An uncompressed weight stream with a byte for each weight, which kernels can write while the model runs.

No header ends on a byte boundary by itself. So the first weight is a slice of its own, and is held in an entry of that
slice's palette which does start on one.
"""

from functools import cache

import numpy as np

from ..arithmetic import Array
from ..geometry import round_up
from .weights import STREAM_ALIGNMENT

FIRST_CODE = 9
"""The byte that holds the first weight."""
HEADER_BYTES = 15
"""The second weight follows them."""
MOST_CODES = 1 + 32767
LARGEST_WEIGHT = 127
"""The code of -0 is in no known-good stream, so a byte gives only 255 values."""
GROUP = 8
"""The input channels that are adjacent in the stream."""
_NO_ZERO_RUNS = 6
_UNCOMPRESSED = 7
_END = b"\xff"
_PALETTE = (2, 3, 4, 5, 0)
_ENTRY_BITS = 9
_INDEX_BITS = 3
_Field = tuple[int, int]
"""A value and its bits."""


def _slice_header(count: int, palette: tuple[int, ...], width: int) -> list[_Field]:
    coding = [(_NO_ZERO_RUNS, 3), (count - 1, 15), (_UNCOMPRESSED, 3), (0, 1), (1, 1)]
    return [*coding, (0, 5), (max(len(palette) - 1, 0), 5), (width - 2, 3), *((entry, width) for entry in palette)]


@cache
def header(count: int) -> bytes:
    """For so many weights in all, with 0 for the first."""
    first = [*_slice_header(1, _PALETTE, _ENTRY_BITS), (len(_PALETTE) - 1, _INDEX_BITS)]
    packed = 0
    for value, bits in reversed([*first, *_slice_header(count - 1, (), 8)]):
        packed = packed << bits | value
    return packed.to_bytes(HEADER_BYTES, "little")


def trailer(count: int) -> bytes:
    size = HEADER_BYTES + count - 1
    return _END * (round_up(size + 1, STREAM_ALIGNMENT) - size)


def terms_of(weights: Array) -> list[Array]:
    """The codes of as few terms as sum to each of the weights."""
    terms: list[Array] = []
    while weights.any() or not terms:
        term = np.clip(weights, -LARGEST_WEIGHT, LARGEST_WEIGHT)
        terms.append(2 * np.abs(term) + (term < 0))
        weights = weights - term
    return terms
