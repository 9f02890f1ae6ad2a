"""The accelerator's arithmetic against Python's unbounded integers and fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xdsl_npu.hardware import arithmetic
from xdsl_npu.hardware.operations import ELEMENTS, Curve, Element, Rounding

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
HALF = Fraction(1, 2)


def signed(bits):
    return st.integers(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


def round_away(value):
    return math.floor(abs(value) + HALF) * (1 if value >= 0 else -1)


def exact_scale(value, multiplier, shift, rounding):
    if rounding is Rounding.DOUBLE and shift > 31:
        high_half = math.floor(Fraction(value * multiplier, 2**31) + HALF)
        return round_away(Fraction(high_half, 2 ** (shift - 31)))
    quotient = Fraction(value * multiplier, 2**shift)
    return math.trunc(quotient) if rounding is Rounding.TRUNCATE else math.floor(quotient + HALF)


@pytest.mark.parametrize("rounding", Rounding)
@seeded
@given(
    st.sampled_from([8, 24, 32, 48]).flatmap(lambda bits: st.lists(signed(bits), min_size=1, max_size=6)),
    st.integers(0, 2**32 - 1) | st.sampled_from([1, 2**30, 2**31, 2**32 - 1]),
    st.integers(0, 63) | st.integers(30, 34),
)
def test_apply_scale(rounding, values, multiplier, shift):
    expected = [max(-(2**62), min(exact_scale(v, multiplier, shift, rounding), 2**62)) for v in values]
    assert arithmetic.apply_scale(np.array(values), multiplier, shift, rounding).tolist() == expected


@seeded
@given(st.floats(2.0**-31, 2.0**30))
def test_quantise_scale_gives_the_nearest_31_bit_multiplier(factor):
    multiplier, shift = arithmetic.quantise_scale(factor)
    assert 2**30 <= multiplier < 2**31
    assert abs(Fraction(factor) * 2**shift - multiplier) <= HALF


@seeded
@given(st.integers(1, 65536), signed(9))
def test_average_scale_rounds_ties_away_from_zero(taps, mean):
    totals = [mean * taps + taps // 2 + step for step in (-1, 0, 1)]
    averages = arithmetic.apply_scale(np.array(totals), *arithmetic.average_scale(taps), Rounding.NATURAL)
    assert averages.tolist() == [round_away(Fraction(total, taps)) for total in totals]


def test_count_leading_zeros():
    values = [sign * (2**bit - less) for bit in range(32) for less in (0, 1) for sign in (1, -1)]
    expected = [32 - (value % 2**32).bit_length() for value in values]
    assert arithmetic.count_leading_zeros(np.array(values)).tolist() == expected


@seeded
@given(signed(64), st.sampled_from(ELEMENTS))
def test_wrap(value, element):
    assert arithmetic.wrap(np.array([value]), element)[0] == (value - element.min) % 2**element.bits + element.min


@seeded
@given(signed(16), signed(16), signed(16))
def test_16_bit_tables_interpolate(value, base, slope):
    entry, fraction = divmod(value + 32768, 128)
    table = np.zeros((512, 2), np.int16)
    table[entry] = base, slope
    expected = base + math.floor(Fraction(slope * fraction, 128) + HALF)
    assert arithmetic.look_up(np.array([value]), table.ravel(), Element.I16)[0] == expected


@pytest.mark.parametrize(
    ("curve", "function"), [(Curve.TANH, np.tanh), (Curve.SIGMOID, lambda x: 1 / (1 + np.exp(-x)))]
)
def test_curves_follow_their_functions(curve, function):
    values = np.arange(-200_000, 200_000, 7)
    assert np.abs(arithmetic.apply_curve(values, curve) - 32768 * function(values / 0x3000)).max() < 2
