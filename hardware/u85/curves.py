"""What goes in the U85's table memory, which tanh and sigmoid need too."""

from functools import cache

import numpy as np

from ..arithmetic import sigmoid_points
from ..computations import Computation, Encoded
from ..operations import Curve
from .operations import is_copy

_MIDDLE = 32768
_FLAT_PAIRS = 2
_FLAT_INPUT = -255 * 512
"""Above this input, a sigmoid gives the same results from the tanh's table."""


@cache
def curve_table(curve: Curve) -> bytes:
    """512 pairs of base and slope, from the sigmoid's points, mirrored and with each end repeated."""
    upper = sigmoid_points() - _MIDDLE
    levels = np.concatenate([-upper[-1:], -upper[:0:-1], upper, upper[-1:]])
    pairs = np.stack([levels[:-1], np.diff(levels)], 1)
    if curve is Curve.SIGMOID:
        # TFLite gives 1 for all the lowest inputs, where the mirrored points would give 0 at the start of each pair.
        pairs[:_FLAT_PAIRS] = (levels[0] + 1, 0)
    return pairs.astype("<i2").tobytes()


def _needs_own_table(computation: Computation) -> bool:
    """Whether a sigmoid may get an input for which the tanh's table does not serve."""
    source = computation.inputs[0]
    stage = computation.stage
    if not is_copy(computation) or stage.channels is not None:
        return True
    return int(stage.scaled(np.array([source.element.min - source.zero_point]))[0]) <= _FLAT_INPUT


def table_of(computation: Computation) -> Encoded | None:
    """What a chain needs in the table memory."""
    for each in computation.chain:
        if each.stage.table is not None:
            return Encoded(tables=(each.stage.table.data,))
        if each.stage.curve is not None:
            # One table for both curves stays loaded through the steps of a recurrent layer.
            curve = each.stage.curve if _needs_own_table(each) else Curve.TANH
            return Encoded(tables=(curve_table(curve),))
    return None
