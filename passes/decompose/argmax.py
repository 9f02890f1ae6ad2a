"""`npu.argmax`: the position of the first largest or smallest value along an axis."""

import math
from itertools import pairwise

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.constraints import constraint, outside
from ...dialects.lowering_limits import MAX_SEARCHED_EXTENT
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.compound import ArgMaxOp
from ...dialects.tensors import bytes_of, element_of, element_type_of, shape_of, size_of
from ...hardware.arithmetic import quantise_scale
from ...hardware.geometry import ceil_div
from ...hardware.operations import Element, Function, Scale
from ...hardware.output import Output
from ..composites.reductions import maximum_along, reflected
from .decomposition import Decomposition

_PIECE = 1 << 14
_LONGEST_PACKED = 255
_BAND_VALUES = 1 << 15
_MOST_BANDS = 32
_LONGEST_PACKED_ROW = 512
"""Packing has a scale record for each value of a row, which must not outweigh the work."""
_LANES = 8
_TURNED_DEPTH = 64
"""A convolution of so many channels takes no longer than its output stage."""
_LEAST_TURNED_ROWS = 256


def _countdown(build: NpuBuilder, like: SSAValue, axis: int, last: int, element: Element) -> SSAValue:
    """Numbers along an axis that fall to `last`."""
    shape = [extent if index == axis else 1 for index, extent in enumerate(shape_of(like))]
    return build.constant((last + np.arange(shape[axis])[::-1]).reshape(shape), element)


def _keys(build: NpuBuilder, rows: SSAValue, smallest: bool, group: int) -> SSAValue:
    """For three axes: the value in the high byte, and 255 less its place on the middle axis in the low one.

    A `group` of rows with a last axis of 1 becomes the last axis of one row, so that a pool fills its lanes.
    """
    outer, extent, inner = shape_of(rows)
    depth = extent * inner * group
    # A weight cannot be 256. It is 255, and the scale that makes up for that leaves a bias within 127 as it is.
    biases = np.repeat(127 - np.arange(extent), inner * group)
    output = Output(channels=Output.pack_channels(biases, *quantise_scale(256 / 255), depth), zero_point=128)
    weights = np.ones(depth, np.int16)
    if group > 1:
        weights = np.eye(depth, dtype=np.int16).reshape(group, extent, depth).swapaxes(0, 1)
    weights = weights.reshape(depth, 1, 1, -1) * (-255 if smallest else 255)
    image = build.reshape(rows, (1, -1, math.gcd(outer // group, _LANES), depth))
    middle = element_of(rows).min + 128 - smallest
    keys = build.conv2d(image, weights, output=output, element=Element.I16, zero_point=middle, depthwise=group == 1)
    return build.reshape(keys, (outer // group, extent, inner * group))


def _places(build: NpuBuilder, keys: SSAValue, words: int) -> SSAValue:
    """The places in some keys, each as `words` i32. A convolution picks the low bytes without a strided read."""
    count = size_of(keys)
    group = math.gcd(count, _LANES // words)
    weights = np.zeros((group, words, group, 2), np.int8)
    weights[:, 0, :, 0] = -np.eye(group)
    image = build.bitcast(keys, (1, 1, count // group, 2 * group), Element.U8)
    places = build.conv2d(image, weights.reshape(-1, 1, 1, 2 * group), element=Element.I32, zero_point=255)
    return build.reshape(places, (-1,))


def _by_packing(build: NpuBuilder, rows: SSAValue, smallest: bool, words: int) -> SSAValue:
    """A value and its place share 16 bits, so that one maximum finds both. Working in bands keeps the keys few."""
    outer, extent, inner = shape_of(rows)
    group = max(min(_TURNED_DEPTH // extent, _LANES), 1) if inner == 1 and outer >= _LEAST_TURNED_ROWS else 1
    granule = _LANES * group
    bands = min(ceil_div(size_of(rows), _BAND_VALUES), _MOST_BANDS)
    grouped = outer - outer % granule if group > 1 else outer
    edges = sorted({*range(0, grouped, granule * ceil_div(outer, granule * bands)), grouped, outer})
    parts: list[SSAValue] = []
    for start, stop in pairwise(edges):
        band = build.slice(rows, 0, start, stop - start)
        keys = _keys(build, band, smallest, group if start < grouped else 1)
        parts.append(_places(build, maximum_along(build, keys, 1), words))
    return build.concatenate(parts, 0)


def _by_scoring(build: NpuBuilder, source: SSAValue, axis: int) -> SSAValue:
    """The largest values score their distance from the end of a piece of the axis, and all others less than 0."""
    extent = shape_of(source)[axis]
    pieces = [build.slice(source, axis, start, min(_PIECE, extent - start)) for start in range(0, extent, _PIECE)]
    largest, *others = (maximum_along(build, piece, axis) for piece in pieces)
    for other in others:
        largest = build.elementwise(Function.MAX, largest, other)
    found: list[SSAValue] = []
    for index, piece in enumerate(pieces):
        penalties = build.elementwise(Function.SUB, piece, largest, Output(Scale(1 << 15, 0)), Element.I16)
        scores = build.elementwise(Function.ADD, penalties, _countdown(build, piece, axis, 0, Element.I16))
        best = maximum_along(build, scores, axis)
        last = shape_of(piece)[axis] - 1
        position = build.elementwise(Function.SUB, last, best, element=Element.I32)
        if others:
            # A piece without a largest value scores below -2**14, which puts its position beyond any axis.
            beyond = build.elementwise(Function.MUL, best, Element.I16.min, element=Element.I32)
            position = build.elementwise(Function.ADD, position, index * _PIECE)
            position = build.elementwise(Function.MAX, position, beyond)
        found.append(build.elementwise(Function.MIN, found[-1], position) if found else position)
    return found[-1]


def _first_extreme(build: NpuBuilder, source: SSAValue, axis: int, smallest: bool, words: int) -> SSAValue:
    """For a source of 8 or 16 bits. Each position is one i32, or the two of an i64, in any shape."""
    shape = shape_of(source)
    rows = build.reshape(source, (math.prod(shape[:axis]), shape[axis], -1))
    if (
        element_of(source).bits == 8
        and shape[axis] <= _LONGEST_PACKED
        and math.prod(shape[axis:]) <= _LONGEST_PACKED_ROW
    ):
        return _by_packing(build, rows, smallest, words)
    if shape_of(rows)[2] == 1:
        rows = build.reshape(rows, (-1, shape[axis]))
    positions = _by_scoring(build, reflected(build, rows) if smallest else rows, 1)
    if words == 1:
        return positions
    positions = build.reshape(positions, (-1, 1))
    return build.concatenate([positions, build.elementwise(Function.MUL, positions, 0)], 1)


@constraint(f"A decomposed search is along at most {MAX_SEARCHED_EXTENT} elements.")
def searched_extent(op: ArgMaxOp) -> str | None:
    return outside("an extent", shape_of(op.source)[op.parameters.axis], 1, MAX_SEARCHED_EXTENT)


class DecomposeArgMax(Decomposition[ArgMaxOp]):
    """A maximum of keys that hold both a value's rank and its position."""

    ROOTS = (ArgMaxOp,)
    SUPPORT = (searched_extent,)

    def decompose(self, op: ArgMaxOp, build: NpuBuilder) -> SSAValue:
        axis, smallest = op.parameters
        words = bytes_of(op.res) // size_of(op.res) // Element.I32.size
        positions = _first_extreme(build, op.source, axis, smallest, words)
        if words == 1:
            return build.reshape(positions, shape_of(op.res))
        return build.bitcast(positions, shape_of(op.res), element_type_of(op.res))
