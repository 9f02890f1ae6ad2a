"""SOFTMAX and LOG_SOFTMAX, with every rounding of the reference kernels."""

import math

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.ops import PoolKind
from ...dialects.tensors import element_of, shape_of
from ...dialects.tfl.reductions import MAX_SUMMED_POWERS, LogSoftmaxOp, SoftmaxOp
from ...hardware.arithmetic import Array, apply_scale, quantise_scale
from ...hardware.operations import Element, Function, Rounding, Scale
from ...hardware.output import Output
from ...hardware.packed import Packed
from ..composites.integers import product, saturated_product
from .fixed_point import (
    FRACTION_BITS,
    as_column,
    exp_of_negative,
    half_reciprocal,
    interpolation_table,
    logarithm,
)
from .lowering import Lowering, scale_of, stored
from .short_softmax import MOST_CLASSES, SUM_INTEGER_BITS, reference_shares, short_form, short_shares, terms_of

_TERMS_AT_A_TIME = 2048
_FLAT_TOTAL = 1024 << 31 - SUM_INTEGER_BITS
"""From this sum of exponentials on, every 8-bit share rounds to 0."""
_PAIRS_AT_A_TIME = 8
"""So many rows of two classes are read as the channels of one pixel, to fill the output stage."""


def _exponents(steepness: float) -> tuple[Array, Array]:
    """steepness * d in Q5.26 for the differences d from -255 to 0, and whether each is large enough to count."""
    scale = quantise_scale(min(steepness * 2**26, 2**31 - 1))
    differences = np.arange(-255, 1)
    counts = differences >= -((31 << 26) >> 31 - scale.shift)
    return apply_scale(differences * counts, *scale, Rounding.NATURAL), counts


def _exponentials(steepness: float) -> Array:
    exponents, counts = _exponents(steepness)
    return exp_of_negative(exponents) * counts


def _rows(build: NpuBuilder, source: SSAValue) -> tuple[SSAValue, SSAValue]:
    """The logits as a matrix, and the largest of each row."""
    logits = build.reshape(stored(build, source), (-1, shape_of(source)[-1]))
    return logits, build.reduce_along(PoolKind.MAX, logits, 1)


def _by_difference(build: NpuBuilder, logits: SSAValue, largest: SSAValue, table: Array) -> SSAValue:
    output = Output(zero_point=127, table=Packed.of(table.astype(np.int32)))
    return build.elementwise(Function.SUB, logits, largest, output, Element.I32)


def _row_sums(build: NpuBuilder, terms: SSAValue) -> SSAValue:
    """Along the channels, where they fill the output stage."""
    return build.reshape(build.reduce_sum(terms), (-1,))


def _capped_row_sums(build: NpuBuilder, terms: SSAValue) -> SSAValue:
    """A row that is long enough to overflow is summed in runs, up to where the total stops mattering."""
    depth = shape_of(terms)[1]
    if depth <= MAX_SUMMED_POWERS:
        return _row_sums(build, terms)
    total = _row_sums(build, build.slice(terms, 1, 0, _TERMS_AT_A_TIME))
    for start in range(_TERMS_AT_A_TIME, depth, _TERMS_AT_A_TIME):
        run = build.slice(terms, 1, start, min(_TERMS_AT_A_TIME, depth - start))
        capped = build.elementwise(Function.MIN, total, _FLAT_TOTAL)
        total = build.elementwise(Function.ADD, capped, _row_sums(build, run))
    return total


def _softmax_of_pairs(build: NpuBuilder, source: SSAValue, steepness: float, element: Element) -> SSAValue:
    """With two classes, each share is a table of the difference from the other logit."""
    powers = _exponentials(steepness)
    terms = terms_of(powers)
    totals = terms + terms[-1]
    behind = reference_shares(powers, totals) + element.min
    ahead = reference_shares(powers[-1:], totals[::-1]) + element.min
    pairs = math.gcd(math.prod(shape_of(source)[:-1]), _PAIRS_AT_A_TIME)
    logits = build.reshape(stored(build, source), (1, -1, 1, 2 * pairs))
    if shape_of(logits)[1] % 2 == 0:
        logits = build.reshape(logits, (1, -1, 2, 2 * pairs))
    weights = np.kron(np.eye(pairs), [[1, -1], [-1, 1]]).astype(np.int8)[:, None, None]

    def by_difference(lowest: int, table: Array) -> SSAValue:
        output = Output(zero_point=element.min - lowest, table=Packed.of(table.astype(element.dtype)))
        return build.conv2d(logits, weights, output=output, element=element)

    half = len(powers) // 2
    if (behind[:half] == behind[0]).all() and (ahead[half - 1 :] == ahead[-1]).all():
        return by_difference(-half, np.concatenate([behind[half - 1 : -1], ahead[:half]]))
    # One table cannot hold every difference. Each of two gives the even share for those of the other.
    even = int(ahead[0])
    halves = (by_difference(1 - len(behind), behind), by_difference(0, ahead))
    return build.elementwise(Function.ADD, *halves, zero_points=(even, 0))


def _softmax_of_bytes(build: NpuBuilder, source: SSAValue, steepness: float, element: Element) -> SSAValue:
    apply = build.elementwise
    powers = _by_difference(build, *_rows(build, source), _exponentials(steepness))
    total = _capped_row_sums(build, product(build, powers, 1, SUM_INTEGER_BITS))
    # Multiplying by a power of two stands for both shifts, and has no limit of 31 bits.
    headroom = apply(Function.SHL, 1, apply(Function.CLZ, total))
    reciprocal = saturated_product(build, half_reciprocal(build, product(build, total, headroom, 1)), 2)
    shares = product(build, powers, as_column(build, reciprocal), FRACTION_BITS)
    output = Output(Scale(1, SUM_INTEGER_BITS + 31 - element.bits), zero_point=element.min)
    return apply(Function.MUL, shares, as_column(build, headroom), output, element)


def _softmax_of_i16(build: NpuBuilder, source: SSAValue, steepness: float) -> SSAValue:
    """Both functions are interpolated: e^x from -10 to 0, and 1 / x from 1 to 2."""
    apply = build.elementwise
    element = Element.I16
    exponential = Output(
        quantise_scale(steepness / (10 / 65535)),
        rounding=Rounding.DOUBLE,
        zero_point=element.max,
        table=Packed.of(interpolation_table(np.exp, -10, 0)),
    )
    powers = apply(Function.SUB, *_rows(build, source), exponential)
    total = _row_sums(build, powers)
    headroom = apply(Function.CLZ, total)
    # The leading 1 lands in the sign, so that adding 2^30 centres the fraction on 0.
    inverse = Output(Scale(1, 15), table=Packed.of(interpolation_table(np.reciprocal, 1, 2)), fits=True)
    reciprocal = apply(Function.ADD, apply(Function.SHL, total, headroom), 1 << 30, inverse, element)
    shift = apply(Function.SUB, 31, headroom)
    shares = apply(Function.MUL, powers, as_column(build, reciprocal), element=Element.I32)
    return apply(Function.SHR, shares, as_column(build, shift), element=element)


class LowerSoftmax(Lowering[SoftmaxOp]):
    """Look up e^(x - max), sum it, take the sum's reciprocal, and multiply. Few classes take fewer steps."""

    ROOTS = (SoftmaxOp,)

    def lower(self, op: SoftmaxOp, build: NpuBuilder) -> SSAValue:
        steepness = op.beta * scale_of(op.input)
        if element_of(op.input) is Element.I16:
            return _softmax_of_i16(build, op.input, steepness)
        element = element_of(op.result)
        classes = shape_of(op.input)[-1]
        if classes == 2 and element.bits == 8:
            return _softmax_of_pairs(build, op.input, steepness, element)
        may_be_short = 2 < classes <= MOST_CLASSES and element.bits == 8
        if may_be_short and (form := short_form(_exponentials(steepness), classes)):
            negated_powers = _by_difference(build, *_rows(build, op.input), form.negated_powers)
            return short_shares(build, form, negated_powers, element)
        return _softmax_of_bytes(build, op.input, steepness, element)


class LowerLogSoftmax(Lowering[LogSoftmaxOp]):
    """x - max, less the logarithm of the sum of its exponentials."""

    ROOTS = (LogSoftmaxOp,)

    def lower(self, op: LogSoftmaxOp, build: NpuBuilder) -> SSAValue:
        rows = _rows(build, op.input)
        steepness = scale_of(op.input)
        element = element_of(op.result)
        terms = terms_of(_exponentials(steepness))
        log_total = logarithm(build, _row_sums(build, _by_difference(build, *rows, terms)))
        exponents, counts = _exponents(steepness)
        # From -16 down the result saturates. Taking 1 off sends ties away from zero; then Q5.26 becomes Q6.25.
        table = (np.where(counts, exponents, -16 << 26) - 1) >> 1
        output = Output(Scale(1, 21), zero_point=element.max, fits=True)
        differences = _by_difference(build, *rows, table)
        return build.elementwise(Function.SUB, differences, as_column(build, log_total), output, element)


LOWERINGS = (LowerSoftmax(), LowerLogSoftmax())
