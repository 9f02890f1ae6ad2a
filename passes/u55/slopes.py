"""Weights and output stages that give tables which are straight, or straight on each side of a knee.

A table's entries count from the result's zero point. Everything found here is checked on every entry.
"""

from typing import NamedTuple

import numpy as np

from ...hardware.arithmetic import MAX_WEIGHT, Array, apply_scale, quantise_scale
from ...hardware.operations import Rounding
from ...hardware.output import Output

_SHIFTS = np.arange(31, 39)
_LEANS = np.where(_SHIFTS > 31, 2.0 ** (30 - _SHIFTS), 0)
"""How far double rounding leans away from zero at each of those shifts. Beyond them it hardly does."""
_BY_LEAN = _LEANS.argsort()
_LONGEST_MULTIPLIER = 1 << 31
_STEEPEST = 1 << 16
_NARROWEST = 1e-7
"""A multiplier cannot be sure to hit a narrower range of slopes."""
_RATIOS_TO_TRY = 6
_LARGER_WEIGHTS = np.arange(MAX_WEIGHT, MAX_WEIGHT // 4, -1)


class Table(NamedTuple):
    entries: Array
    """A row for each channel."""
    low: int
    high: int
    """Results saturate at these two."""

    def of_channels(self, channels: Array) -> "Table":
        return self._replace(entries=self.entries[channels])

    def before_rounding(self) -> tuple[Array, Array]:
        """The least and the greatest real number that gives each entry."""
        entries = self.entries
        return np.where(entries > self.low, entries - 0.5, -np.inf), np.where(
            entries < self.high, entries + 0.5, np.inf
        )


class TwoTaps(NamedTuple):
    """For each channel, a row of two weights and a row of bias, multiplier and shift."""

    weights: Array
    records: Array


def _factor_range(inputs: Array, least: Array, most: Array, leans: Array) -> tuple[Array, Array]:
    """The factors that bring all inputs along the last axis between their bounds."""
    is_negative = inputs < 0
    sizes = np.maximum(np.abs(inputs), 1e-9)
    lower = (np.where(is_negative, -most, least) - leans) / sizes
    upper = (np.where(is_negative, -least, most) - leans) / sizes
    return lower.max(-1), upper.min(-1)


def _slopes(inputs: Array, table: Table) -> tuple[Array, Array]:
    """For each of `_LEANS` and each channel, the middle and the width of the slopes that give the entries."""
    used = inputs != 0
    table = table._replace(entries=table.entries[:, used])
    # A lean is away from zero, so against the input where the slope is negative.
    leans = _LEANS[:, None, None] * np.sign(table.entries @ inputs[used])[:, None]
    lower, upper = _factor_range(inputs[used], *table.before_rounding(), leans)
    with np.errstate(invalid="ignore"):
        slopes = np.where(np.isinf(upper), lower + 1, np.where(np.isinf(lower), upper - 1, (lower + upper) / 2))
    return np.nan_to_num(slopes, posinf=0, neginf=0), upper - lower


def straight_stage(inputs: Array, table: Table) -> tuple[Output, float] | None:
    """One scale that takes the inputs to a table of one channel, and that scale as a number."""
    if not inputs.any():
        return None
    slopes, widths = _slopes(inputs, table)
    for slope in slopes[(widths >= 0) & (slopes > 1 / _STEEPEST) & (slopes < _STEEPEST)].tolist():
        for rounding in (Rounding.NATURAL, Rounding.DOUBLE):
            stage = Output(quantise_scale(slope), rounding=rounding)
            if (np.clip(stage.scaled(inputs), table.low, table.high) == table.entries).all():
                return stage, slope
    return None


def slopes_of(inputs: Array, table: Table) -> tuple[Array, Array]:
    """For each channel, the slope of the entries whose inputs are not 0, and the index of the least lean that suits."""
    slopes, widths = _slopes(inputs, table)
    leans = _BY_LEAN[(widths[_BY_LEAN] > _NARROWEST).argmax(0)]
    return np.choose(leans, slopes), leans


def _weight_pairs(factors: Array) -> Array:
    """For each pair of factors, the pairs of weights that are closest to its ratio, closest first."""
    exact = (factors / np.abs(factors).max(1, keepdims=True))[:, None] * _LARGER_WEIGHTS[:, None]
    errors = np.abs(np.rint(exact) - exact).sum(-1) / _LARGER_WEIGHTS
    closest = np.argsort(errors, 1, kind="stable")[:, :_RATIOS_TO_TRY]
    return np.rint(np.take_along_axis(exact, closest[..., None], 1)).astype(np.int64)


def _best_forms(taps: Array, table: Table, weights: Array, leans: Array) -> tuple[TwoTaps, Array]:
    """For each channel, the candidate with most to spare, and whether it is exact."""
    sums = weights @ taps
    least, most = table.before_rounding()
    lower, upper = _factor_range(sums, least[:, None], most[:, None], _LEANS[leans][..., None])
    multipliers = (np.maximum(lower, 0) + upper) / 2 * 2.0 ** _SHIFTS[leans]
    is_usable = (multipliers > 0) & (multipliers < _LONGEST_MULTIPLIER)
    best = (np.arange(len(weights)), np.where(is_usable, upper - lower, -np.inf).argmax(1))
    multipliers = np.where(is_usable, multipliers, 0)[best].astype(np.int64)
    shifts = _SHIFTS[leans[best]]
    results = apply_scale(sums[best], multipliers[:, None], shifts[:, None], Rounding.DOUBLE)
    is_exact: Array = (np.clip(results, table.low, table.high) == table.entries).all(1)
    return TwoTaps(weights[best], np.stack([np.zeros_like(shifts), multipliers, shifts], 1)), is_exact


def two_taps(taps: Array, factors: Array, leans: Array, table: Table) -> TwoTaps | None:
    """Weights near `factors` for two rows of values, and scales that take their sums to the table with double rounding.

    The closest weights with the given leans nearly always do. Only the other channels try more.
    """
    pairs = _weight_pairs(factors)
    found, is_exact = _best_forms(taps, table, pairs[:, :1], leans[:, None])
    if len(left := np.flatnonzero(~is_exact)) == 0:
        return found
    every_lean = np.tile(np.arange(len(_LEANS)), (len(left), _RATIOS_TO_TRY))
    rest, is_exact = _best_forms(taps, table.of_channels(left), pairs[left].repeat(len(_LEANS), 1), every_lean)
    found.weights[left] = rest.weights
    found.records[left] = rest.records
    return found if is_exact.all() else None
