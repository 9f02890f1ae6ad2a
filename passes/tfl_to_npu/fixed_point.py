"""The reference kernels' fixed-point functions, as tables and as npu ops. Qm.n has m integer bits."""

import math
from collections.abc import Callable

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...hardware.arithmetic import Array, apply_scale
from ...hardware.operations import Element, Function, Rounding, Scale
from ...hardware.output import Output
from ..composites.functions import segments_between
from ..composites.integers import product, saturated_product

FRACTION_BITS = 31
"""Of Q0.31. A product of two fixed-point numbers is shifted right by so many."""


def _fixed(value: float, fraction_bits: int = FRACTION_BITS) -> int:
    return round(value * 2**fraction_bits)


def _times(first: Array, second: Array | int) -> Array:
    return (first * second + (1 << 30)) >> 31


def halving(times: int) -> Scale:
    """A right shift that, under double rounding, takes ties away from zero."""
    return Scale(1 << FRACTION_BITS, FRACTION_BITS + times)


def halved(values: Array, times: int) -> Array:
    return apply_scale(values, *halving(times), Rounding.DOUBLE)


def exp_of_negative(values: Array) -> Array:
    """e^x in Q0.31 for Q5.26 values of at most 0.

    A Taylor series about -1/8, times e^-(2^k) for each higher bit.
    """
    quarter = 1 << 24
    fraction = (values & quarter - 1) - quarter
    x = (fraction << 5) + (1 << 28)
    square = _times(x, x)
    higher_terms = _times(halved(_times(square, square), 2) + _times(square, x), _fixed(1 / 3))
    centre = _fixed(math.exp(-1 / 8))
    result = centre + _times(x + halved(higher_terms + square, 1), centre)
    for power in range(-2, 5):
        result = np.where(
            (fraction - values) & 1 << 26 + power, _times(result, _fixed(math.exp(-(2.0**power)))), result
        )
    return np.where(values == 0, (1 << 31) - 1, result)


def interpolation_table(function: Callable[[Array], Array], low: float, high: float) -> Array:
    """A function from low..high to Q0.15 as 512 pairs of base and slope. Each base makes up half of its chord's sag."""

    def rounded(values: Array) -> Array:
        return np.sign(values) * np.floor(np.abs(values) + 0.5)

    exact = function(np.linspace(low, high, 1025)) * 2**15
    points = rounded(exact[::2])
    middles = rounded(exact[1::2])
    points[:-1] -= rounded((rounded((exact[2::2] + points[:-1]) / 2) - middles) / 2)
    points = np.clip(points, Element.I16.min, Element.I16.max)
    return segments_between(points).astype(np.int16)


def as_column(build: NpuBuilder, values: SSAValue) -> SSAValue:
    """One value for each row, in a shape that broadcasts along the rows."""
    return build.reshape(values, (-1, 1))


def half_reciprocal(build: NpuBuilder, denominator: SSAValue) -> SSAValue:
    """1 / 2d in Q1.30 for a Q0.31 denominator d in [0.5, 1), by three Newton steps in Q2.29."""
    apply = build.elementwise
    estimate = product(build, denominator, _fixed(-32 / 17, 29), FRACTION_BITS)
    estimate = apply(Function.ADD, estimate, _fixed(48 / 17, 29))
    for _ in range(3):
        error = apply(Function.SUB, _fixed(1, 29), product(build, denominator, estimate, FRACTION_BITS))
        correction = product(build, product(build, estimate, error, FRACTION_BITS), 4)
        estimate = apply(Function.ADD, estimate, correction)
    return estimate


def reciprocals(denominators: Array) -> Array:
    """Twice what `half_reciprocal` gives, saturated: 1 / 2d in Q0.31."""
    estimates = _times(denominators, _fixed(-32 / 17, 29)) + _fixed(48 / 17, 29)
    for _ in range(3):
        errors = _fixed(1, 29) - _times(denominators, estimates)
        estimates = estimates + 4 * _times(estimates, errors)
    return np.minimum(2 * estimates, Element.I32.max)


def logarithm(build: NpuBuilder, value: SSAValue) -> SSAValue:
    """ln x in Q6.25 for a Q12.19 value of at least 1.

    x is r times a power of the root of 2, with r between that root's inverse and 1. A rational function gives ln r.
    """
    apply = build.elementwise
    root = _fixed(0.5**0.5)
    fourth_root = 2**0.25

    def add(first: SSAValue, second: SSAValue | int) -> SSAValue:
        return apply(Function.ADD, first, second)

    def times(first: SSAValue, second: SSAValue | int, shift: int = FRACTION_BITS) -> SSAValue:
        return product(build, first, second, shift)

    # Of the two candidates for r, the wrong one saturates.
    zeros = [apply(Function.CLZ, each) for each in (value, times(value, root))]
    odd, even = (saturated_product(build, value, apply(Function.SHL, 1, count), 1) for count in zeros)
    rest = apply(Function.MIN, saturated_product(build, times(odd, root), 2), even)
    quarters = add(times(add(*zeros), -2, 0), 51)
    whole = times(quarters, _fixed(math.log(2)), 8)

    centre = _fixed(1 / fourth_root)
    offset = add(rest, -centre)
    mean = add(times(offset, 1, 1), centre)
    step = add(offset, offset)
    square = times(step, step)
    numerator = add(times(step, rest), times(times(step, square), _fixed(11 / 240 * fourth_root)))
    series = add(add(step, _fixed(2 / fourth_root - fourth_root)), times(square, _fixed(fourth_root / 20)))
    excess = add(times(mean, series), times(step, _fixed(fourth_root / 4)))
    reciprocal = half_reciprocal(build, add(apply(Function.ADD, excess, -1, Output(Scale(1, 1), fits=True)), 1 << 30))
    # The numerator is below 1/2, so the first of the two roundings leaves it as it is.
    numerator = apply(Function.MUL, numerator, Element.I32.max, Output(Scale(1, 37), rounding=Rounding.DOUBLE))
    return add(whole, times(numerator, reciprocal, 30))


def inverse_root(build: NpuBuilder, half: SSAValue) -> SSAValue:
    """1 / sqrt(2x) in Q3.28, given x / 2 in Q3.28 for x in [0.25, 1). Five Newton steps from 1, in Q6.25."""
    estimate = build.elementwise(Function.SUB, _fixed(1.5, 25), product(build, half, 1, 3))
    for _ in range(4):
        cube = product(build, product(build, estimate, estimate, 25), estimate, 28)
        estimate = build.elementwise(Function.SUB, product(build, estimate, 3, 1), product(build, half, cube, 25))
    return product(build, estimate, _fixed(0.5**0.5), 28)
