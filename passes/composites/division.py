"""Division of 32-bit integers, toward zero.

The work is on minus the magnitudes, since 2^31 has no positive form. A reciprocal that is never too large gives
an estimate of the quotient, and the remainder gives the rest.
"""

from collections.abc import Callable

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...hardware.operations import Function, Scale
from ...hardware.output import Output
from .integers import BYTE_VALUES, I8, I32, converted, product, saturated_product
from .ranges import uniform_value

_Estimate = Callable[[SSAValue], SSAValue]
_MIDDLE_INDEX = 192
"""The top bits of a normalised divisor are 128 to 256. Less this, they index an i8 table."""


def _reciprocal(build: NpuBuilder, normalised: SSAValue) -> SSAValue:
    """2^60 / x for x from 2^30 to 2^31, at most 4 too small: a table's 8 bits, and two steps of Newton's method."""
    apply = build.elementwise
    index = apply(Function.MUL, normalised, 1, Output(Scale(1, 23), zero_point=-_MIDDLE_INDEX), I8)
    guess = build.look_up(index, (1 << 37) // np.maximum(BYTE_VALUES + _MIDDLE_INDEX, 128), I32)
    for _ in range(2):
        guess = product(build, guess, apply(Function.SUB, 1 << 30, product(build, normalised, guess, 31)), 29)
    return apply(Function.SUB, guess, 2)


def _estimates(build: NpuBuilder, magnitude: SSAValue, known: int | None) -> list[_Estimate]:
    """Rounded divisions by `magnitude`. After them all, the quotient lacks at most 1."""
    apply = build.elementwise
    if known:
        shift = 30 + (abs(known) - 1).bit_length()
        return [lambda value: product(build, value, (1 << shift) // abs(known), shift)]
    zeros = apply(Function.CLZ, magnitude)
    reciprocal = _reciprocal(build, apply(Function.SHL, magnitude, apply(Function.SUB, zeros, 1)))
    exponent = apply(Function.SUB, 31, zeros)
    return [lambda value: apply(Function.SHR, product(build, value, reciprocal, 30), exponent)] * 2


def divide(build: NpuBuilder, dividend: SSAValue, divisor: SSAValue) -> SSAValue:
    """No divisor is 0, and the quotient fits 32 bits."""
    apply = build.elementwise
    remainder, step = (apply(Function.MIN, value, saturated_product(build, value, -1)) for value in (dividend, divisor))
    # This saturates for -2^31, where every estimate is 0 anyway.
    magnitude = saturated_product(build, step, -1)
    parts: list[SSAValue] = []
    for estimate in _estimates(build, magnitude, uniform_value(divisor)):
        # One divisor is held back, so that an estimate that rounds up cannot overshoot.
        parts.append(estimate(apply(Function.SUB, remainder, apply(Function.MAX, remainder, step))))
        remainder = apply(Function.SUB, remainder, product(build, parts[-1], magnitude))
    last = apply(Function.SUB, step, remainder, Output(zero_point=1, clamp=(0, 1)), I8)
    total = apply(Function.SUB, parts.pop(), converted(build, last, I32))
    for part in parts:
        total = apply(Function.ADD, total, part)
    sign = apply(Function.MUL, dividend, divisor, Output(clamp=(-1, 1)), I8)
    return product(build, total, apply(Function.SUB, 0, sign, element=I32))
