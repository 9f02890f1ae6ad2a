"""Pointwise ops and channel sums of any rank, as the height, width and depth that a kernel has."""

import math
from collections.abc import Sequence
from itertools import groupby

from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import Dims, element_of, shape_of, size_of
from ...hardware.geometry import MAX_AXIS
from ...hardware.operations import Element
from ...hardware.output import PLAIN, Output
from ..rewriting import Pattern
from .addressing import FOLD
from .rules import may_be_tall

_ROW_AXIS = 1
_POINTWISE_OPS = (npu.ElementwiseOp, npu.RequantizeOp, npu.ReduceSumOp)


def _like(
    op: npu.AnyCompute, build: NpuBuilder, operands: Sequence[SSAValue], output: Output | None = None
) -> SSAValue:
    return build.compute(type(op), op.parameters._replace(output=output or op.output), operands, element_of(op.result))


def _keeps_channels(op: npu.AnyCompute) -> bool:
    return isinstance(op, npu.ReduceSumOp) or op.output.channels is not None


def _grouped(op: npu.AnyCompute, merges: bool) -> list[Dims]:
    """The operands' shapes without leading axes of 1. With `merges`, neighbours that broadcast alike are one axis."""
    columns = list(zip(*(shape_of(operand) or (1,) for operand in op.operands), strict=True))
    last = [columns.pop()] if _keeps_channels(op) else []
    if merges:
        alike = groupby((column for column in columns if max(column) > 1), lambda column: [n == 1 for n in column])
        columns = [tuple(map(math.prod, zip(*group, strict=True))) for _, group in alike]
    columns += last
    while len(columns) > 3 and max(columns[0]) == 1:
        columns.pop(0)
    return [tuple(column[index] for column in columns) for index in range(len(op.operands))]


class ReshapeToKernel(Pattern[npu.AnyCompute]):
    """Any rank becomes a batch of one with three axes."""

    ROOTS = _POINTWISE_OPS

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        shape = shape_of(op.result)
        if len(shape) == 4 and shape[0] == 1:
            return None
        shapes = _grouped(op, merges=False)
        if len(shapes[0]) > 3:
            shapes = _grouped(op, merges=True)
        if len(shapes[0]) > 3:
            # The operands repeat in too many places. Writing out the leading repeats leaves two axes.
            depths = [shape_of(operand)[-1] for operand in op.operands]
            operands = [build.broadcast(v, (*shape[:-1], depth)) for v, depth in zip(op.operands, depths, strict=True)]
            return _like(op, build, operands)
        operands = [
            build.reshape(v, (1,) * (4 - len(dims)) + dims) for v, dims in zip(op.operands, shapes, strict=True)
        ]
        return build.reshape(_like(op, build, operands), shape)


class SplitLongSum(Pattern[npu.ReduceSumOp]):
    """A sum over more channels than the registers hold is a sum of partial sums."""

    ROOTS = (npu.ReduceSumOp,)

    def rewrite(self, op: npu.ReduceSumOp, build: NpuBuilder) -> SSAValue | None:
        *outer, depth = shape_of(op.input)
        if depth <= MAX_AXIS:
            return None
        zero_point, axis = op.parameters.zero_point, len(outer)
        if element_of(op.input) is Element.I32:
            # A part's own sum can overflow where the running sum does not, so each part starts from the total so far.
            terms = build.slice(op.input, axis, 0, MAX_AXIS)
            for start in range(MAX_AXIS, depth, MAX_AXIS - 1):
                part = build.slice(op.input, axis, start, min(MAX_AXIS - 1, depth - start))
                terms = build.concatenate([build.reduce_sum(terms), part], axis)
            return build.reduce_sum(terms, op.output, element_of(op.result))
        padded = build.pad(op.input, [0] * (len(outer) + 1), [0] * len(outer) + [-depth % FOLD], zero_point)
        partial = build.reduce_sum(build.reshape(padded, (-1, FOLD)), PLAIN, Element.I32, zero_point)
        return build.reduce_sum(build.reshape(partial, (*outer, -1)), op.output, element_of(op.result))


def _follows_tall_layer(op: npu.AnyCompute) -> bool:
    """Such an op keeps its rows, so that it can go in the layer's stripes."""
    made = [shape_of(value) for value in op.operands if isinstance(value.owner, npu.ComputeOp)]
    return may_be_tall(op) and shape_of(op.result) in made


class FoldLongAxis(Pattern[npu.AnyCompute]):
    """An axis beyond the registers is folded onto an unused one if there is one, and otherwise cut."""

    ROOTS = _POINTWISE_OPS

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        shape = shape_of(op.result)
        first = _ROW_AXIS + 1 if _follows_tall_layer(op) else 0
        axis = next((axis for axis in range(first, len(shape)) if shape[axis] > MAX_AXIS), None)
        if axis is None:
            return None
        extent, is_channels = shape[axis], axis == 3 and _keeps_channels(op)
        spare = next(
            (other for other in (1, 2, 3) if shape[other] == 1 and not (other == 3 and _keeps_channels(op))), None
        )
        if spare is not None and not is_channels and extent % FOLD == 0:
            return build.reshape(
                _like(op, build, [_folded(build, operand, axis, spare) for operand in op.operands]), shape
            )
        step = extent // FOLD * FOLD if spare is not None and not is_channels else MAX_AXIS
        parts: list[SSAValue] = []
        for start in range(0, extent, step):
            count = min(step, extent - start)
            operands = [build.slice(v, axis, start, count) if shape_of(v)[axis] > 1 else v for v in op.operands]
            parts.append(
                _like(op, build, operands, op.output.for_channels(start, start + count) if is_channels else None)
            )
        return build.concatenate(parts, axis)


def _folded(build: NpuBuilder, operand: SSAValue, axis: int, spare: int) -> SSAValue:
    shape = [(extent,) for extent in shape_of(operand)]
    extent = shape[axis][0]
    parts: list[Dims] = [*shape]
    parts[axis], parts[spare] = (extent // FOLD, FOLD) if extent > 1 else (1, 1), ()
    return build.reshape(operand, [extent for part in parts for extent in part])


class ExpandPad(Pattern[npu.PadOp]):
    """A border is an assembly of the source and filled strips."""

    ROOTS = (npu.PadOp,)

    def rewrite(self, op: npu.PadOp, build: NpuBuilder) -> SSAValue:
        before, after, value = op.parameters
        rest = Strided.dense(shape_of(op.result))
        parts: list[tuple[SSAValue, Strided]] = []
        for axis, extent in enumerate(shape_of(op.input)):
            for start, count in ((0, before[axis]), (before[axis] + extent, after[axis])):
                if count:
                    strip = rest.sliced(axis, start, count)
                    parts.append((_filled(build, strip.shape, value, op.input), strip))
            rest = rest.sliced(axis, before[axis], extent)
        return build.assemble(shape_of(op.result), [(op.input, rest), *parts])


def _filled(build: NpuBuilder, shape: Dims, value: int, nearby: SSAValue) -> SSAValue:
    """A tensor of one value. A kernel must read something, and a tensor in SRAM is cheaper than flash."""
    element = element_of(nearby)
    while isinstance(nearby.owner, npu.ViewOp):
        nearby = nearby.owner.input
    is_kernel_shaped = math.prod(shape[:-3]) == 1 and max(shape) <= MAX_AXIS
    if element.bits == 32 or size_of(nearby) < shape[-1] or not is_kernel_shaped:
        return build.broadcast(build.constant([value] * shape[-1], element), shape)
    anything = build.view(nearby, Strided.dense(shape[-1:]).broadcast(shape))
    return build.requantize(anything, Output(clamp=(value, value)))


PATTERNS = (ExpandPad(), ReshapeToKernel(), SplitLongSum(), FoldLongAxis())
