"""Operators that only move elements. Most become views and assemblies."""

from itertools import product

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import shape_of
from ...dialects.tfl import assemblies, movement, shapes, views
from ...dialects.tfl.inference import ShapedOp
from ...hardware.arithmetic import Array
from .casts import LowerCast
from .lowering import Lowering, round_half_away, scale_of, stored, zero_point_of
from .selection import LowerSelect
from .words import Word, by_words, element_view, shape_in_words


class LowerReshape(Lowering[ShapedOp]):
    """The result's shape is static, so the frame's own reshape does it all."""

    ROOTS = movement.RESHAPES

    def lower(self, op: ShapedOp, build: NpuBuilder) -> SSAValue:
        return stored(build, op.input)


class LowerView(Lowering[views.ViewOp]):
    """A strided view for each result."""

    ROOTS = (*views.OPS, shapes.FillOp)

    def lower(self, op: views.ViewOp, build: NpuBuilder) -> list[SSAValue]:
        source = stored(build, op.input)
        return [build.view(source, element_view(op.input, view)) for view in op.views()]


def _rescaling_table(part: SSAValue, result: SSAValue) -> Array:
    """Each step rounds to float32, as in the reference."""
    ratio = np.float32(scale_of(part)) * (np.float32(1) / np.float32(scale_of(result)))
    steps = np.arange(256, dtype=np.float32) * ratio + np.float32(-zero_point_of(part)) * ratio
    return np.clip([round_half_away(step) + zero_point_of(result) for step in steps.tolist()], 0, 255)


class LowerJoin(Lowering[assemblies.JoinOp]):
    """An assembly, which the parts' kernels write straight into. A uint8 part is rescaled by a table."""

    ROOTS = (assemblies.ConcatenationOp, assemblies.PackOp)

    def lower(self, op: assemblies.JoinOp, build: NpuBuilder) -> SSAValue:
        parts: list[SSAValue] = []
        for part, shape in zip(op.parts, op.part_shapes(), strict=True):
            value = build.reshape(stored(build, part), shape_in_words(part, shape))
            parts.append(build.look_up(value, _rescaling_table(part, op.result)) if op.is_rescaled(part) else value)
        return build.concatenate(parts, op.axis)


def _padded(build: NpuBuilder, op: assemblies.PadOp | assemblies.SpaceToBatchOp) -> SSAValue:
    def padded_word(word: Word) -> SSAValue:
        return build.pad(word.of(build, op.input), *op.margins(), word.of_number(op.padding))

    return by_words(build, op.input, padded_word)


class LowerPad(Lowering[assemblies.PadOp]):
    """A window's padding where one follows, and otherwise an assembly."""

    ROOTS = (assemblies.PadOp, assemblies.PadV2Op)

    def lower(self, op: assemblies.PadOp, build: NpuBuilder) -> SSAValue:
        return _padded(build, op)


def _bands(extent: int, before: int, after: int, skipped: int) -> list[tuple[int, int, int, int]]:
    """Along one axis, each band's position in the result, and then its start, count and step in the source."""
    bands = [(before, 0, extent, 1)]
    if before:
        bands.append((0, before - 1 + skipped, before, -1))
    if after:
        bands.append((before + extent, extent - 1 - skipped, after, -1))
    return bands


def _mirrored(build: NpuBuilder, source: SSAValue, margins: dict[int, tuple[int, int]], skipped: int) -> SSAValue:
    extents = shape_of(source)
    shape = [extent + sum(margins.get(axis, ())) for axis, extent in enumerate(extents)]
    bands = [_bands(extents[axis], before, after, skipped) for axis, (before, after) in margins.items()]
    parts: list[tuple[SSAValue, Strided]] = []
    for region in product(*bands):
        view = Strided.dense(extents)
        placement = Strided.dense(shape)
        for axis, (position, start, count, step) in zip(margins, region, strict=True):
            view = view.sliced(axis, start, count, step)
            placement = placement.sliced(axis, position, count)
        parts.append((build.view(source, view), placement))
    return build.assemble(shape, parts)


class LowerMirrorPad(Lowering[assemblies.MirrorPadOp]):
    """An assembly of the input and its flipped edges. Two axes at a time keep it to nine parts."""

    ROOTS = (assemblies.MirrorPadOp,)

    def lower(self, op: assemblies.MirrorPadOp, build: NpuBuilder) -> SSAValue:
        value = stored(build, op.input)
        padded = [(axis, pair) for axis, pair in enumerate(zip(*op.margins(), strict=True)) if any(pair)]
        for first in range(0, len(padded), 2):
            value = _mirrored(build, value, dict(padded[first : first + 2]), op.skipped)
        return value


class LowerTile(Lowering[assemblies.TileOp]):
    """A view with a stride of 0 in front of each axis."""

    ROOTS = (assemblies.TileOp,)

    def lower(self, op: assemblies.TileOp, build: NpuBuilder) -> SSAValue:
        return build.tile(stored(build, op.input), shape_in_words(op.input, op.derive_shapes()[0]))


class LowerSpaceToBatch(Lowering[assemblies.SpaceToBatchOp]):
    """Padding, then a view."""

    ROOTS = (assemblies.SpaceToBatchOp,)

    def lower(self, op: assemblies.SpaceToBatchOp, build: NpuBuilder) -> SSAValue:
        return build.view(_padded(build, op), element_view(op.input, op.rearrangement()))


class LowerBatchToSpace(Lowering[assemblies.BatchToSpaceOp]):
    """A view, then a view of what the crops leave."""

    ROOTS = (assemblies.BatchToSpaceOp,)

    def lower(self, op: assemblies.BatchToSpaceOp, build: NpuBuilder) -> SSAValue:
        starts, _ = op.margins()
        (shape,) = op.derive_shapes()
        kept = Strided.dense(op.uncropped_shape()).cropped(starts, shape)
        uncropped = build.view(stored(build, op.input), element_view(op.input, op.rearrangement()))
        return build.view(uncropped, element_view(op.input, kept))


LOWERINGS = (
    LowerReshape(),
    LowerCast(),
    LowerView(),
    LowerJoin(),
    LowerPad(),
    LowerMirrorPad(),
    LowerTile(),
    LowerSpaceToBatch(),
    LowerBatchToSpace(),
    LowerSelect(),
)
