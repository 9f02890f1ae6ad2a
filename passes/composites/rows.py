"""The shape in which a pointwise computation can go in stripes."""

import math

from ...dialects.tensors import Dims

_ENOUGH_ROWS = 32
_MOST_ROWS = 256


def shape_in_rows(shape: Dims) -> Dims:
    """NHWC. An image that is tall enough keeps its own rows, which its neighbours have too."""
    if len(shape) == 4 and shape[0] == 1 and shape[1] >= _ENOUGH_ROWS:
        return shape
    size = math.prod(shape)
    rows = max(count for count in range(1, min(_MOST_ROWS, math.isqrt(size)) + 1) if size % count == 0)
    return 1, rows, 1, size // rows
