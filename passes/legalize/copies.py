"""Cutting a strided copy into kernels."""

import math
from collections.abc import Iterator
from itertools import product

from ...dialects.npu.strided import Strided
from ...hardware.geometry import MAX_AXIS, OUTPUT_GROUP
from ..growth import expect_kernels
from .addressing import FOLD
from .strides import UNIT_AXIS, CopyAxis, StrideRules

_Copies = Iterator[tuple[Strided, Strided]]
_KERNEL_AXES = 3


def _merged(axes: list[CopyAxis]) -> list[CopyAxis]:
    merged: list[CopyAxis] = []
    for extent, source, target in axes:
        if merged and (merged[-1].source, merged[-1].target) == (extent * source, extent * target):
            merged[-1] = CopyAxis(merged[-1].extent * extent, source, target)
        else:
            merged.append(CopyAxis(extent, source, target))
    return merged


def copies(source: Strided, target: Strided, rules: StrideRules) -> _Copies:
    """As few kernels as possible, each of three axes that the hardware can read and write."""
    for axis, stride in enumerate(source.strides):
        if stride < 0:
            source = source.flipped(axis)
            target = target.flipped(axis)
    axes = [axis for axis in map(CopyAxis, source.shape, source.strides, target.strides) if axis.extent > 1]
    axes.sort(key=lambda axis: -abs(axis.target))
    # The tensor's own three axes are kept if they are efficient, since they allow bricks and stripes.
    has_pixels = bool(axes) and axes[-1].source == axes[-1].target == 1 and axes[-1].extent >= OUTPUT_GROUP
    if len(axes) > _KERNEL_AXES or not has_pixels:
        axes = _merged(axes)
    return _short_copies(axes, source.offset, target.offset, rules)


def _short_copies(axes: list[CopyAxis], source_offset: int, target_offset: int, rules: StrideRules) -> _Copies:
    """Fold each axis that is beyond the registers into rows and a rest, as often as it takes."""
    index = next((index for index, axis in enumerate(axes) if axis.extent > MAX_AXIS), None)
    if index is None:
        yield from _kernel_copies(axes, source_offset, target_offset, rules)
        return
    extent, source_step, target_step = axes[index]
    rows, rest = divmod(extent, FOLD)
    pieces = {0: [CopyAxis(rows, source_step * FOLD, target_step * FOLD), CopyAxis(FOLD, source_step, target_step)]}
    if rest:
        pieces[extent - rest] = [CopyAxis(rest, source_step, target_step)]
    for start, piece in pieces.items():
        folded = [*axes[:index], *piece, *axes[index + 1 :]]
        yield from _short_copies(
            folded, source_offset + start * source_step, target_offset + start * target_step, rules
        )


def _kernel_copies(axes: list[CopyAxis], source_offset: int, target_offset: int, rules: StrideRules) -> _Copies:
    chosen = rules.kernel_axes(axes)
    rows, columns, channels = (UNIT_AXIS if index is None else axes[index] for index in chosen)
    if channels.extent == 1:
        channels = CopyAxis(1, 1, 1)
    outer = [axis for index, axis in enumerate(axes) if index not in chosen]
    expect_kernels(math.prod(axis.extent for axis in outer))
    shape, source_strides, target_strides = zip(UNIT_AXIS, rows, columns, channels, strict=True)
    for position in product(*(range(axis.extent) for axis in outer)):
        source_start = sum(at * axis.source for at, axis in zip(position, outer, strict=True))
        target_start = sum(at * axis.target for at, axis in zip(position, outer, strict=True))
        yield (
            Strided(shape, source_strides, source_offset + source_start),
            Strided(shape, target_strides, target_offset + target_start),
        )
