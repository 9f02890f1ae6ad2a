"""What goes in the U85's table memory, which tanh and sigmoid need too."""

from functools import cache

import numpy as np

from ..arithmetic import sigmoid_points
from ..computations import Computation, Encoded
from ..operations import Curve

_MIDDLE = 32768


@cache
def curve_table(curve: Curve) -> bytes:
    """512 pairs of base and slope, from the sigmoid's points, mirrored and with each end repeated."""
    upper = sigmoid_points() - _MIDDLE
    levels = np.concatenate([-upper[-1:], -upper[:0:-1], upper, upper[-1:]])
    pairs = np.stack([levels[:-1], np.diff(levels)], 1)
    if curve is Curve.SIGMOID:
        # Then the lowest inputs give 1 and not 0, as they do in TFLite.
        pairs[0, 1] = 1
    return pairs.astype("<i2").tobytes()


def table_of(computation: Computation) -> Encoded | None:
    """What a chain needs in the table memory."""
    for each in computation.chain:
        if each.stage.table is not None:
            return Encoded(tables=(each.stage.table.data,))
        if each.stage.curve is not None:
            return Encoded(tables=(curve_table(each.stage.curve),))
    return None
