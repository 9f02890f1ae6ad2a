"""Any function from i16 to i16, exactly.

The hardware's 16-bit table draws a line through each segment of 128 inputs. What the lines miss is a correction for
each input, packed into the words of 32-bit tables with as few bits as its segment needs.
"""

from math import ceil
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...hardware.arithmetic import Array
from ...hardware.operations import Element, Function
from ...hardware.output import Output

I8, I16, I32 = Element.I8, Element.I16, Element.I32
_SEGMENTS = 512
_SEGMENT_LENGTH = 128
_OFFSETS = np.arange(_SEGMENT_LENGTH)
_WORD_BITS = 32
_WIDTHS = np.array([0, 1, 2, 4, 8, 16])
"""Corrections of these widths never straddle two words."""
_SLOPE_TRIES = (0, -1, 1, -2, 2)
_WORDS_IN_TABLE = 254
"""The first and the last entry are 0, which an index beyond them saturates to."""
_FIRST_BIT = _WORD_BITS // 2
"""A table rounds where a word's index needs a floor. That is the same if the bits start half a word in."""


class _Lines(NamedTuple):
    """For each segment, a table's entry and the bits that its corrections take."""

    bases: Array
    slopes: Array
    widths: Array


def segments_between(points: Array) -> Array:
    """A 16-bit table that draws lines between 513 points: a base and a slope for each segment."""
    points = points.astype(np.int64)
    return np.stack([points[:-1], np.diff(points)], 1)


def interpolated_widely(build: NpuBuilder, source: SSAValue, pairs: Array) -> SSAValue:
    """A 16-bit table's result with all the bits of the fraction, from its base, slope and fraction."""
    bases, slopes = pairs.T
    slope = _interpolated(build, source, slopes, 0)
    fraction = _interpolated(build, source, 0, _SEGMENT_LENGTH)
    rise = build.elementwise(Function.MUL, slope, fraction, element=I32)
    base = build.elementwise(Function.MUL, _interpolated(build, source, bases, 0), _SEGMENT_LENGTH, element=I32)
    return build.elementwise(Function.ADD, base, rise)


def _rises(slopes: Array) -> Array:
    return (slopes[:, None] * _OFFSETS + _SEGMENT_LENGTH // 2) // _SEGMENT_LENGTH


def _lines_with(segments: Array, slopes: Array) -> _Lines:
    """A line that is of no use gets the greatest width."""
    rises = _rises(slopes)
    errors = segments - rises
    spreads: Array = errors.max(1) - errors.min(1)
    too_narrow: Array = np.sum(spreads[:, None] >> _WIDTHS[:-1] > 0, 1)
    widths = _WIDTHS[too_narrow]
    bases = errors.min(1) + ((1 << widths) >> 1)
    fits = np.all([(each >= I16.min) & (each <= I16.max) for each in (bases, bases + rises[:, -1], slopes)], 0)
    is_useful = fits & (widths < I16.bits)
    return _Lines(np.where(is_useful, bases, 0), np.where(is_useful, slopes, 0), np.where(is_useful, widths, I16.bits))


def _best_lines(segments: Array) -> _Lines:
    span = _SEGMENT_LENGTH - 1
    chords: Array = ((segments[:, -1] - segments[:, 0]) * _SEGMENT_LENGTH + span // 2) // span
    tries = [_lines_with(segments, chords + change) for change in _SLOPE_TRIES]
    best = np.argmin([lines.widths for lines in tries], 0)
    return _Lines(*(np.choose(best, field) for field in zip(*tries, strict=True)))


def _packed(corrections: Array, widths: Array, starts: Array) -> Array:
    """Words from which a shift that rounds brings each correction to the low bits. `starts` counts bits."""
    addresses = starts[:, None] + widths[:, None] * _OFFSETS + _FIRST_BIT
    indices, positions = np.divmod(addresses, _WORD_BITS)
    masks = np.broadcast_to((1 << widths[:, None]) - 1, corrections.shape)
    words = np.zeros(indices.max() + 1, np.int64)
    for position in range(_WORD_BITS):
        is_here = (positions == position) & (masks > 0)
        here = indices[is_here]
        rounded_up = (2 * words[here] >> position) & 1
        words[here] |= ((corrections[is_here] - rounded_up) & masks[is_here]) << position
    return words


def _interpolated(build: NpuBuilder, source: SSAValue, bases: Array | int, slopes: Array | int) -> SSAValue:
    table = np.empty((_SEGMENTS, 2), np.int64)
    table[:, 0] = bases
    table[:, 1] = slopes
    return build.look_up(source, table)


def _word_at(build: NpuBuilder, index: SSAValue, words: Array, first_index: int) -> SSAValue:
    """The sum of what each table holds. All but one give 0."""
    total: SSAValue | None = None
    for start in range(0, len(words), _WORDS_IN_TABLE):
        held = words[start : start + _WORDS_IN_TABLE]
        table = np.pad(held, (1, _WORDS_IN_TABLE + 1 - len(held)))
        entry = build.requantize(index, Output(zero_point=I8.min + 1), I8, zero_point=first_index + start)
        word = build.look_up(entry, table, I32)
        total = word if total is None else build.elementwise(Function.ADD, total, word)
    assert total is not None
    return total


def _corrections(build: NpuBuilder, source: SSAValue, corrections: Array, widths: Array) -> SSAValue:
    apply = build.elementwise
    bit_counts = widths * _SEGMENT_LENGTH
    word_counts = bit_counts // _WORD_BITS
    starts = np.cumsum(bit_counts) - bit_counts
    words = _packed(corrections, widths, starts)
    # Indices start at the lowest i16, so that all fit. An exact segment reads past the end, which gives 0.
    first_indices = np.where(widths, starts // _WORD_BITS, len(words)) + I16.min
    word = _word_at(build, _interpolated(build, source, first_indices, word_counts), words, I16.min)

    bits_passed = _interpolated(build, source, _FIRST_BIT, bit_counts)
    words_passed = _interpolated(build, source, 0, word_counts)
    position = apply(Function.SUB, bits_passed, apply(Function.MUL, words_passed, _WORD_BITS), element=I32)
    spare_bits = _interpolated(build, source, _WORD_BITS - np.maximum(widths, 1), 0)
    spare_bits = build.requantize(spare_bits, element=I32)
    at_top = apply(Function.SHL, apply(Function.SHR, word, position), spare_bits)
    return apply(Function.SHR, at_top, spare_bits, element=I16)


def _segments_of(results: Array) -> Array:
    return results.astype(np.int64).reshape(_SEGMENTS, _SEGMENT_LENGTH)


def correction_tables(results: Array) -> int:
    """How many tables of corrections `exact_function` needs. Each takes 1 KiB and three kernels."""
    bits = int(_best_lines(_segments_of(results)).widths.sum()) * _SEGMENT_LENGTH
    return ceil(bits / (_WORD_BITS * _WORDS_IN_TABLE))


def exact_function(build: NpuBuilder, source: SSAValue, results: Array) -> SSAValue:
    """`results` has a value for each of the 65536 inputs, lowest first."""
    segments = _segments_of(results)
    bases, slopes, widths = _best_lines(segments)
    estimate = _interpolated(build, source, bases, slopes)
    if not widths.any():
        return estimate
    corrections = segments - bases[:, None] - _rises(slopes)
    return build.elementwise(Function.ADD, estimate, _corrections(build, source, corrections, widths))
