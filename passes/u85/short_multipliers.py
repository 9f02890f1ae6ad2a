"""Shorter multipliers that give the very same results."""

from typing import NamedTuple

import numpy as np

from ...hardware.arithmetic import Array, apply_scale
from ...hardware.operations import Rounding, Scale
from ..composites.ranges import Range

_FIRST_ROUNDING_BITS = 31
_MOST_POINTS = 1 << 17
_SAMPLED_STEPS = 64
"""Nearly every wrong candidate fails at one of so many steps."""


class Staircase(NamedTuple):
    """A scale as a function of the sums, whose results matter only within bounds."""

    scale: Scale
    rounding: Rounding
    sums: Range
    bounds: Range

    def at(self, sums: Array) -> Array:
        return np.clip(apply_scale(sums, *self.scale, self.rounding), *self.bounds)

    def _around_steps(self, levels: Array) -> Array:
        """The first sum that reaches each level, and the one before it."""
        multiplier, shift = self.scale
        levels = levels.astype(object)
        second = 1 << _FIRST_ROUNDING_BITS - 1 if _rounds_twice(self.scale, self.rounding) else 0
        nudges = np.where(levels > 0, second, -second).astype(object) + (1 << shift >> 1)
        firsts: Array = -((nudges - (levels << shift)) // multiplier)
        return np.clip(np.concatenate([firsts - 1, firsts, self.sums]), *self.sums).astype(np.int64)

    def equals(self, other: "Staircase") -> bool:
        """Neither ever falls, so they are equal if they are at both ends of each step."""

        def agree(sums: Array) -> bool:
            return bool((self.at(sums) == other.at(sums)).all())

        if self.sums.high - self.sums.low < _MOST_POINTS:
            return agree(np.arange(self.sums.low, self.sums.high + 1))
        low, high = map(int, self.at(np.array(self.sums)))
        if high - low > _MOST_POINTS:
            return False
        strides = ((high - low) // _SAMPLED_STEPS + 1, 1)
        return all(agree(self._around_steps(np.arange(high, low, -stride))) for stride in strides)


def _rounds_twice(scale: Scale, rounding: Rounding) -> bool:
    return rounding is Rounding.DOUBLE and scale.shift > _FIRST_ROUNDING_BITS


def shortened(original: Staircase, bits: int, rounding: Rounding) -> Scale | None:
    """A multiplier of at most `bits` that, under `rounding`, makes the same staircase."""
    multiplier, shift = original.scale
    dropped = max(multiplier.bit_length() - bits, 0)
    if dropped > shift:
        return None
    below = Scale(multiplier >> dropped, shift - dropped)
    is_same_factor = below.multiplier << dropped == multiplier
    rounds_once = not (_rounds_twice(original.scale, original.rounding) or _rounds_twice(below, rounding))
    if not multiplier or (is_same_factor and (rounds_once or (not dropped and rounding is original.rounding))):
        return below
    for scale in (below, Scale(below.multiplier + 1, below.shift)):
        if scale.multiplier < 1 << bits and original.equals(original._replace(scale=scale, rounding=rounding)):
            return scale
    return None
