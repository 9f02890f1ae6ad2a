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
from ...dialects.tensors import bytes_of, element_of, size_of
from ...hardware.arithmetic import Array
from ..rewriting import Pattern
from .room import Room

_RUN = 8
_MOST_PLANES = 16
_MOST_KERNELS = 64
_WORTH_SHUFFLING = 2048
"""The fewest elements in each kernel that repay its weights."""
_WORTH_TILES = 1024
"""The fewest elements that repay the kernels of the two copies, and the weights between them."""
_TILES_IN_ROW = 4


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


def _by_tiles(build: NpuBuilder, source: SSAValue, view: Strided, axis: int) -> SSAValue:
    """A view whose last axis, and the one that is contiguous in the source, are whole runs."""
    others = [other for other in range(len(view.shape) - 1) if other != axis]
    extents = (*(view.shape[other] for other in others), view.shape[axis] // _RUN, view.shape[-1] // _RUN, _RUN, _RUN)
    step = view.strides[-1]
    strides = (*(view.strides[other] for other in others), _RUN, _RUN * step, step, 1)
    tiles = build.view(source, Strided(extents, strides, view.offset))
    width = math.gcd(view.size // _RUN**2, _TILES_IN_ROW)
    pixels = build.reshape(tiles, (1, -1, width, _RUN**2))
    turned = build.reshape(build.conv2d(pixels, _shuffle(_RUN, _RUN).reshape(_RUN**2, 1, 1, -1)), extents)
    count = len(others)
    order = (*range(axis), count, count + 2, *range(axis, count), count + 1, count + 3)
    return build.reshape(build.transpose(turned, order), view.shape)


class TransposeByTiles(Pattern[npu.ViewOp]):
    """Any other view that moves the channel axis is turned in square tiles, by a convolution between two copies.

    Both copies move runs. Only what is left at the edges goes element by element.
    If the source outlives the first copy, the tiles take memory of their own, for which there must be room.
    """

    ROOTS = (npu.ViewOp,)

    def __init__(self, room: Room) -> None:
        self._room = room

    def rewrite(self, op: npu.ViewOp, build: NpuBuilder) -> SSAValue | None:
        view = op.parameters.coalesced()
        if not _moves_channels(op):
            return None
        axis = view.strides.index(1)
        last = len(view.shape) - 1
        rows, spare_rows = divmod(view.shape[axis], _RUN)
        columns, spare_columns = divmod(view.shape[last], _RUN)
        upper = view.sliced(axis, 0, rows * _RUN)
        tiled = upper.sliced(last, 0, columns * _RUN)
        if tiled.size < _WORTH_TILES:
            return None
        uses_up_source = op.input.has_one_use() and tiled.size == size_of(op.input)
        if not uses_up_source and bytes_of(op.input) + 2 * bytes_of(op.result) > self._room.peak_bytes:
            return None
        places = Strided.dense(view.shape)
        upper_places = places.sliced(axis, 0, rows * _RUN)
        parts = [(_by_tiles(build, op.input, tiled, axis), upper_places.sliced(last, 0, columns * _RUN))]
        if spare_columns:
            edge = (last, columns * _RUN, spare_columns)
            parts.append((build.view(op.input, upper.sliced(*edge)), upper_places.sliced(*edge)))
        if spare_rows:
            edge = (axis, rows * _RUN, spare_rows)
            parts.append((build.view(op.input, view.sliced(*edge)), places.sliced(*edge)))
        return build.reshape(build.interleave(view.shape, parts), op.parameters.shape)


PATTERNS = (TransposeByConvolution(),)
