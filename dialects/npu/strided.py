"""Strided index maps: how views and placements address the elements of a row-major tensor."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...hardware.arithmetic import Array
from ..tensors import Dims

_REMEMBERED = 4096
"""The layers of a model have few different shapes, so the same maps come up again and again."""


@lru_cache(_REMEMBERED)
def _dense_strides(shape: Dims) -> Dims:
    strides = [1] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * shape[axis]
    return tuple(strides)


class Strided(NamedTuple):
    """Element `index` is number `offset + sum(index * strides)` of the underlying tensor."""

    shape: Dims
    """The extent of each axis."""
    strides: Dims
    """For each axis, the elements between one index and the next."""
    offset: int = 0
    """The number of the first element."""

    @staticmethod
    def dense(shape: Sequence[int], offset: int = 0) -> "Strided":
        extents = tuple(shape)
        return Strided(extents, _dense_strides(extents), offset)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def axes(self) -> list[tuple[int, int]]:
        """The extent and the stride of each axis."""
        return list(zip(self.shape, self.strides, strict=True))

    @property
    def bounds(self) -> tuple[int, int]:
        """The lowest and the highest element."""
        reaches = [(extent - 1) * stride for extent, stride in self.axes]
        return self.offset + sum(r for r in reaches if r < 0), self.offset + sum(r for r in reaches if r > 0)

    @property
    def is_contiguous(self) -> bool:
        return self.coalesced().strides in ((), (1,))

    def indices(self) -> Array:
        indices = np.array(self.offset)
        for extent, stride in self.axes:
            indices = indices[..., None] + np.arange(extent) * stride
        return indices

    def sliced(self, axis: int, start: int, count: int, step: int = 1) -> "Strided":
        shape = list(self.shape)
        strides = list(self.strides)
        shape[axis] = count
        strides[axis] = strides[axis] * step
        return Strided(tuple(shape), tuple(strides), self.offset + start * self.strides[axis])

    def cropped(self, starts: Sequence[int], shape: Sequence[int]) -> "Strided":
        offset = sum(start * stride for start, stride in zip(starts, self.strides, strict=True))
        return Strided(tuple(shape), self.strides, self.offset + offset)

    def flipped(self, axis: int) -> "Strided":
        return self.sliced(axis, self.shape[axis] - 1, self.shape[axis], -1)

    def transposed(self, order: Sequence[int]) -> "Strided":
        return Strided(tuple(self.shape[i] for i in order), tuple(self.strides[i] for i in order), self.offset)

    def broadcast(self, shape: Sequence[int]) -> "Strided":
        strides = [0] * (len(shape) - len(self.shape)) + [stride * (extent > 1) for extent, stride in self.axes]
        return Strided(tuple(shape), tuple(strides), self.offset)

    def coalesced(self) -> "Strided":
        """The same elements in the same order, on as few axes as possible."""
        return _coalesced(self)

    def then(self, outer: "Strided") -> "Strided | None":
        """The view `outer` of this view as one map, if strides can express it."""
        return _composed(self.coalesced(), outer)

    def reshaped(self, shape: Sequence[int]) -> "Strided | None":
        return self.then(Strided.dense(shape))

    def undone_on(self, other: "Strided", source_shape: Dims) -> "Strided | None":
        """Given where this view's elements go, where its source's go; if the view takes each of them once."""
        view = self
        for axis, stride in enumerate(self.strides):
            if stride < 0:
                view = view.flipped(axis)
                other = other.flipped(axis)
        order = sorted(range(len(view.shape)), key=lambda axis: -view.strides[axis])
        is_permutation = view.size == math.prod(source_shape) and view.transposed(order).is_contiguous
        return other.transposed(order).reshaped(source_shape) if is_permutation else None


@lru_cache(_REMEMBERED)
def _coalesced(view: Strided) -> Strided:
    shape: list[int] = []
    strides: list[int] = []
    for extent, stride in view.axes:
        if extent == 1:
            continue
        if shape and strides[-1] == extent * stride:
            shape[-1] = shape[-1] * extent
            strides[-1] = stride
        else:
            shape.append(extent)
            strides.append(stride)
    return Strided(tuple(shape), tuple(strides), view.offset)


@lru_cache(_REMEMBERED)
def _composed(inner: Strided, outer: Strided) -> Strided | None:
    radices = Strided.dense(inner.shape).strides

    def digits(number: int) -> list[int]:
        return [number // radix % extent for radix, extent in zip(radices, inner.shape, strict=True)]

    def position(coordinates: list[int]) -> int:
        return sum(digit * stride for digit, stride in zip(coordinates, inner.strides, strict=True))

    origin = digits(outer.offset)
    lowest = list(origin)
    highest = list(origin)
    strides: list[int] = []
    for extent, stride in outer.axes:
        # Strides compose only if no step along an outer axis carries between inner axes.
        neighbour = digits(outer.offset + stride) if extent > 1 else origin
        step = [after - before for before, after in zip(origin, neighbour, strict=True)]
        for axis, change in enumerate(step):
            (highest if change > 0 else lowest)[axis] += change * (extent - 1)
        strides.append(position(step))
    if min(lowest, default=0) < 0 or any(top >= n for top, n in zip(highest, inner.shape, strict=True)):
        return None
    return Strided(outer.shape, tuple(strides), inner.offset + position(origin))
