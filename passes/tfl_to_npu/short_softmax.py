"""An 8-bit softmax of few classes, with about half the reference's steps.

The reference normalises the sum of exponentials, takes three Newton steps from a straight line, and rounds twice.
Here the sum stays as it is, a table starts the iteration, and one product gives the share. Both ways are so close to
the true quotient that they can differ only where that is almost on a rounding boundary. Those cases are few enough
to list. They are made to agree by nudging the exponentials, in bits that the sum does not see, and the first estimates.
"""

from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...hardware.arithmetic import Array, count_leading_zeros
from ...hardware.operations import Element, Function, Scale
from ...hardware.output import FITTING, Output
from ...hardware.packed import Packed
from ..composites.integers import BYTE_VALUES, product
from .fixed_point import FRACTION_BITS, reciprocals

SUM_INTEGER_BITS = 12
_ONE = 1 << FRACTION_BITS - SUM_INTEGER_BITS
"""The largest logit's term of the sum."""
MOST_CLASSES = 16
_MOST_FOR_TWO_STEPS = 5
"""Up to so many classes, the table is fine enough for two Newton steps."""

_ESTIMATE_BITS = 49
"""An estimate is 2^49 over the sum. The last is twice that and negative, which just fits."""
_FACTOR_BITS = 29
"""The fraction bits of the sum times an estimate, and of the factor that corrects it."""
_TWO = 2 << _FACTOR_BITS
_SHARE_SHIFT = _ESTIMATE_BITS + 1 + SUM_INTEGER_BITS - Element.U8.bits
_INDEX_SHIFT = 30

_NUDGES = np.array(sorted(range(-12, 13), key=abs))
_DETUNINGS = np.array(sorted(np.linspace(-1, 1, 129), key=abs))
"""The errors to try in a first estimate, as parts of the greatest that the steps can take."""
_EXCESSES = (1, 2, 0, 4, 8)
"""What to add to the last step's 2. An error in a first estimate can only lower the result, and this raises it."""
_GREATEST_SHORTFALL = 0.25
"""How far the error that the steps leave may move a boundary, in units of the sum's last bit."""
_MARGIN = _GREATEST_SHORTFALL + 0.125
"""The roundings in the two reciprocals move it by less than the second number."""


class ShortForm(NamedTuple):
    classes: int
    negated_powers: Array
    first_estimates: Array
    excess: int


def _shifted(first: Array, second: Array | int, shift: Array | int) -> Array:
    return (first * second + (1 << shift - 1)) >> shift


def terms_of(powers: Array) -> Array:
    """The exponentials as they are summed."""
    return _shifted(powers, 1, SUM_INTEGER_BITS)


def reference_shares(powers: Array, totals: Array) -> Array:
    """The reference's 8-bit results, counted from the lowest, for exponentials and the sums of their rows."""
    zeros = count_leading_zeros(totals)
    shares = _shifted(powers, reciprocals(totals << zeros - 1), FRACTION_BITS)
    shifts = SUM_INTEGER_BITS + FRACTION_BITS - Element.U8.bits - zeros
    return np.minimum(_shifted(shares, 1, shifts), Element.U8.max)


def _step_count(classes: int) -> int:
    return 2 if classes <= _MOST_FOR_TWO_STEPS else 3


def _indexing(classes: int) -> tuple[int, Output]:
    """A factor and an output stage that spread the possible sums over a table's index."""
    factor = (Element.U8.max << _INDEX_SHIFT) // ((classes - 1) * _ONE)
    zero_point = Element.I8.min - int(_shifted(np.array(_ONE), factor, _INDEX_SHIFT))
    return factor, Output(Scale(1, _INDEX_SHIFT), zero_point=zero_point)


def entries_for(totals: Array, classes: int) -> Array:
    """Which first estimate each sum gets."""
    factor, stage = _indexing(classes)
    return stage.finished(stage.scaled(totals * factor), Element.I8).astype(np.int64) - Element.I8.min


def _first_estimates(classes: int) -> Array:
    """For each entry of the table, a row of estimates that are good enough for all its sums, best first."""
    factor, stage = _indexing(classes)
    width = 2**_INDEX_SHIFT / factor
    centres = (BYTE_VALUES - stage.zero_point) * width
    # Each step squares the error. The index gives away half an entry, and may saturate at the top.
    greatest = (_GREATEST_SHORTFALL / (centres + width)) ** 0.5 ** _step_count(classes)
    spare = np.maximum((1 + greatest) / (1 + width / centres) - 1, 0)
    return (2.0**_ESTIMATE_BITS / centres[:, None] * (1 + spare[:, None] * _DETUNINGS)).astype(np.int64)


def negated_reciprocals(totals: Array, estimates: Array, classes: int, excess: int) -> Array:
    """What the Newton steps of `short_shares` give."""
    for _ in range(_step_count(classes) - 1):
        near_one = _shifted(totals, estimates, _ESTIMATE_BITS - _FACTOR_BITS)
        estimates = _shifted(estimates, _TWO - near_one, _FACTOR_BITS)
    near_one = _shifted(totals, estimates, _ESTIMATE_BITS - _FACTOR_BITS)
    return _shifted(estimates, near_one - (_TWO + excess), _FACTOR_BITS - 1)


def short_shares(build: NpuBuilder, form: ShortForm, negated_powers: SSAValue, element: Element) -> SSAValue:
    """Of a matrix that holds `form.negated_powers`."""
    apply = build.elementwise
    total = build.reshape(build.reduce_sum(product(build, negated_powers, -1, SUM_INTEGER_BITS)), (-1,))
    spread, stage = _indexing(form.classes)
    look_up = stage._replace(table=Packed.of(form.first_estimates.astype(np.int32)))
    estimate = apply(Function.MUL, total, spread, look_up)
    for _ in range(_step_count(form.classes) - 1):
        near_one = product(build, total, estimate, _ESTIMATE_BITS - _FACTOR_BITS)
        estimate = product(build, estimate, apply(Function.SUB, _TWO, near_one, FITTING), _FACTOR_BITS)
    near_one = product(build, total, estimate, _ESTIMATE_BITS - _FACTOR_BITS)
    factor = apply(Function.SUB, near_one, _TWO + form.excess, FITTING)
    reciprocal = build.reshape(product(build, estimate, factor, _FACTOR_BITS - 1), (-1, 1))
    output = Output(Scale(1, _SHARE_SHIFT), zero_point=element.min)
    return apply(Function.MUL, negated_powers, reciprocal, output, element)


def _close_calls(powers: Array, classes: int) -> tuple[Array, Array]:
    """Each index of an exponential and each sum whose quotient could round either way."""
    # So much of an exponential moves the sum at each boundary by 1.
    slopes = (np.arange(Element.U8.max) + 0.5) * 2 ** (SUM_INTEGER_BITS - Element.U8.bits)
    boundaries = powers[:, None] / slopes
    # The reference's first rounding of a share counts as one more nudge.
    reaches = np.broadcast_to((_NUDGES.max() + 1) / slopes + _MARGIN, boundaries.shape)
    indices, levels = np.nonzero((boundaries > _ONE - reaches) & (boundaries < classes * _ONE + reaches))
    boundaries = boundaries[indices, levels, None]
    totals = np.floor(boundaries).astype(np.int64) + np.arange(-1, 3)
    # The row holds its largest logit, and this one.
    least = _ONE + np.where(indices == len(powers) - 1, 0, terms_of(powers)[indices])[:, None]
    most = (classes - 1) * _ONE + terms_of(powers)[indices, None]
    is_close = (np.abs(totals - boundaries) <= reaches[indices, levels, None]) & (totals >= least) & (totals <= most)
    return indices[np.nonzero(is_close)[0]], totals[is_close]


def _nudged(powers: Array, indices: Array, reciprocals: Array, wanted: Array) -> Array:
    """The negated exponentials with the fewest wrong shares. One too high is better, as an estimate can lower it."""
    choices = powers[:, None] + _NUDGES
    is_allowed = (terms_of(choices) == terms_of(powers)[:, None]) & (choices >= 0) & (-choices >= Element.I32.min)
    errors = _shifted(-choices[indices], reciprocals[:, None], _SHARE_SHIFT) - wanted[:, None]
    costs = np.where(is_allowed, 0, np.inf)
    np.add.at(costs, indices, (errors > 0) + (errors < 0) * float(len(indices)))
    return -(powers + _NUDGES[costs.argmin(1)])


def short_form(powers: Array, classes: int) -> ShortForm | None:
    """A form that gives the reference's result for every row, if one is found. `powers` ends in the largest."""
    indices, totals = _close_calls(powers, classes)
    wanted = reference_shares(powers[indices], totals)
    entries = entries_for(totals, classes)
    choices = _first_estimates(classes)
    for excess in _EXCESSES:
        reciprocals = negated_reciprocals(totals, choices[entries, 0], classes, excess)
        negated_powers = _nudged(powers, indices, reciprocals, wanted)
        is_wrong = _shifted(negated_powers[indices], reciprocals, _SHARE_SHIFT) != wanted

        is_right = np.ones(choices.shape, bool)
        is_right[0] = negated_reciprocals(np.array(_ONE), choices[0], classes, excess) >= Element.I32.min
        doubtful = np.flatnonzero(np.isin(entries, [0, *entries[is_wrong]]))
        reciprocals = negated_reciprocals(totals[doubtful, None], choices[entries[doubtful]], classes, excess)
        shares = _shifted(negated_powers[indices[doubtful], None], reciprocals, _SHARE_SHIFT)
        np.logical_and.at(is_right, entries[doubtful], shares == wanted[doubtful, None])
        if is_right.any(1).all():
            return ShortForm(classes, negated_powers, choices[np.arange(len(choices)), is_right.argmax(1)], excess)
    return None
