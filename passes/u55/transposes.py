"""Transpositions that move the channel axis, done by the multipliers.

As a copy, such a transposition moves one element in each burst. A convolution with weights of 0 and 1 shuffles a
whole run of elements at once.
"""

import math

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import bytes_of, element_of, shape_of, size_of
from ...hardware.arithmetic import Array
from ...hardware.geometry import round_up
from ..rewriting import Pattern
from .room import Room

_RUN = 8
_MOST_PLANES = 16
_MOST_KERNELS = 64
_WORTH_SHUFFLING = 2048
"""The fewest elements in each kernel that repay its weights."""
_WORTH_TILES = 768
"""The fewest elements that repay the kernels of the two copies, and the weights between them."""
_TILES_IN_ROW = 4
_NEGLIGIBLE_GROWTH = 1.04


def _shuffle(rows: int, columns: int) -> Array:
    """Weights that turn a small matrix into its transpose, as output, row and column."""
    size = rows * columns
    return np.eye(size, dtype=np.int8).reshape(rows, columns, size).swapaxes(0, 1).reshape(size, rows, columns)


def _interleaved(build: NpuBuilder, source: SSAValue, planes: int, length: int) -> SSAValue:
    """Images of `planes` rows of `length` elements, each as `length` pixels of `planes` channels."""
    runs = build.reshape(source, (-1, planes, length // _RUN, _RUN))
    return build.reshape(build.conv2d(runs, _shuffle(planes, _RUN)[:, :, None, :]), (-1, length, planes))


class TransposeByConvolution(Pattern[npu.ViewOp]):
    """A view that exchanges the last two axes of its source becomes a convolution, if their extents suit."""

    ROOTS = (npu.ViewOp,)

    def rewrite(self, op: npu.ViewOp, build: NpuBuilder) -> SSAValue | None:
        view, size = op.parameters.coalesced(), size_of(op.input)
        if element_of(op.input).bits == 32 or view.size != size or len(view.shape) not in (2, 3):
            return None
        *_, columns, rows = view.shape
        images = size // (rows * columns)
        if view.strides != (rows * columns, 1, columns)[-len(view.shape) :] or size < _WORTH_SHUFFLING:
            return None
        planes = next((count for count in (rows, 16, 8) if count <= _MOST_PLANES and rows % count == 0), None)
        kernels = planes and images * rows // planes
        if planes and kernels and columns % _RUN == 0 and kernels <= min(_MOST_KERNELS, size // _WORTH_SHUFFLING):
            groups = build.reshape(_interleaved(build, op.input, planes, columns), (images, -1, columns, planes))
            return build.reshape(build.transpose(groups, (0, 2, 1, 3)), op.parameters.shape)
        if columns <= _MOST_PLANES and rows % (2 * _RUN) == 0:
            pixels = build.reshape(op.input, (1, images, -1, 2 * _RUN * columns))
            weights = _shuffle(2 * _RUN, columns).reshape(2 * _RUN * columns, 1, 1, -1)
            runs = build.reshape(build.conv2d(pixels, weights), (images, -1, columns, 2 * _RUN))
            return build.reshape(build.transpose(runs, (0, 2, 1, 3)), op.parameters.shape)
        return None


def _moves_channels(op: npu.ViewOp) -> bool:
    """Whether a narrow view has the source's contiguous axis elsewhere than last, and goes forward along all."""
    strides = op.parameters.coalesced().strides
    return 1 in strides[:-1] and strides[-1] > 1 and min(strides) > 0 and element_of(op.input).bits < 32


def memory_for_tiles(module: ModuleOp) -> int:
    """What the largest transposition takes in tiles, which cannot be striped."""
    views = (op for op in module.walk() if isinstance(op, npu.ViewOp) and size_of(op.result) >= _WORTH_TILES)
    return max((2 * bytes_of(op.result) for op in views if _moves_channels(op)), default=0)


def _gathered_tiles(build: NpuBuilder, source: SSAValue, view: Strided, axis: int) -> SSAValue:
    """The view's other axes, the runs along `axis`, the last axis padded to whole tiles, and the elements of a run.

    If runs do not fill `axis`, the last one overlaps the one before.
    """
    *others, (length, step) = (each for index, each in enumerate(view.axes) if index != axis)
    extent = view.shape[axis]

    def runs(start: int, count: int) -> SSAValue:
        shape, strides = zip(*others, (count, _RUN), (length, step), (_RUN, 1), strict=True)
        return build.view(source, Strided(shape, strides, view.offset + start))

    parts = [runs(0, extent // _RUN), *([runs(extent - _RUN, 1)] if extent % _RUN else [])]
    unpadded = [0] * (len(others) + 1)
    return build.pad(build.concatenate(parts, len(others)), [*unpadded, 0, 0], [*unpadded, -length % _RUN, 0], 0)


def _by_tiles(build: NpuBuilder, source: SSAValue, view: Strided, axis: int) -> SSAValue:
    tiles = _gathered_tiles(build, source, view, axis)
    *others, runs, length, _ = shape_of(tiles)
    width = math.gcd(size_of(tiles) // _RUN**2, _TILES_IN_ROW)
    pixels = build.reshape(tiles, (1, -1, width, _RUN**2))
    turned = build.conv2d(pixels, _shuffle(_RUN, _RUN).reshape(_RUN**2, 1, 1, -1))
    count = len(others)
    order = (*range(axis), count, count + 2, *range(axis, count), count + 1, count + 3)
    placed = Strided.dense((*others, runs, length // _RUN, _RUN, _RUN)).transposed(order)
    whole_runs, spare = divmod(view.shape[axis], _RUN)
    pieces = [placed.sliced(axis, 0, whole_runs)]
    if spare:
        pieces.append(placed.sliced(axis, whole_runs, 1).sliced(axis + 1, _RUN - spare, spare))
    shape = (*others[:axis], -1, *others[axis:], length)
    padded = build.concatenate([build.reshape(build.view(turned, piece), shape) for piece in pieces], axis)
    return build.slice(padded, len(shape) - 1, 0, view.shape[-1])


class TransposeByTiles(Pattern[npu.ViewOp]):
    """Any other view that moves the channel axis is turned in square tiles, by a convolution between two copies.

    Both copies move runs. If the source outlives the first, the tiles take memory of their own, which needs room.
    """

    ROOTS = (npu.ViewOp,)

    def __init__(self, room: Room) -> None:
        self._room = room

    def rewrite(self, op: npu.ViewOp, build: NpuBuilder) -> SSAValue | None:
        view = op.parameters.coalesced()
        if not _moves_channels(op):
            return None
        axis = view.strides.index(1)
        rows = view.shape[axis]
        columns = view.shape[-1]
        if view.size < _WORTH_TILES or min(rows, columns) < _RUN:
            return None
        growth = round_up(rows, _RUN) * round_up(columns, _RUN) / (rows * columns)
        uses_up_source = op.input.has_one_use() and view.size == size_of(op.input)
        needed = 2 * growth * bytes_of(op.result) + (0 if uses_up_source else bytes_of(op.input))
        if needed > _NEGLIGIBLE_GROWTH * max(self._room.peak_bytes, bytes_of(op.input) + bytes_of(op.result)):
            return None
        return build.reshape(_by_tiles(build, op.input, view, axis), op.parameters.shape)


PATTERNS = (TransposeByConvolution(),)
