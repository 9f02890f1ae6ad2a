"""`npu.resize`, with the limits within which each mode is exact."""

import math

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.constraints import constraint, outside
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.compound import I48
from ...dialects.npu.ops import PoolKind
from ...dialects.npu.resize import ResizeMode, ResizeOp, Sampling
from ...dialects.tensors import element_of, shape_of
from ...hardware.arithmetic import Array
from ...hardware.geometry import Upscale, Window
from ...hardware.operations import Element
from ...hardware.output import PLAIN
from ..composites import wide
from ..composites.resize import HEIGHT, WIDTH, growth_order
from .decomposition import Decomposition
from .gather import gather_by_copies
from .interpolation import interpolate, interpolation_fault
from .weighted_sums import Taps, weighted_sums, wide_weighted_sums

_LARGEST_SUM_UNIT = 2048
_LONGEST_SUM_STEP = 16
"""Counted in inputs."""


def _samplings(op: ResizeOp) -> dict[int, Sampling]:
    return {HEIGHT: op.parameters.rows, WIDTH: op.parameters.columns}


def _doubles(indices: Array) -> bool:
    """Whether the indices are a run of `0, 0, 1, 1, ...` that starts at its first or second entry."""
    return len(indices) > 2 and any(((np.arange(len(indices)) + skip) // 2 == indices).all() for skip in (0, 1))


def _nearest(op: ResizeOp, build: NpuBuilder) -> SSAValue:
    image = op.source
    size = shape_of(op.res)
    tables = {axis: sampling.nearest(shape_of(image)[axis], size[axis]) for axis, sampling in _samplings(op).items()}
    if all(map(_doubles, tables.values())):
        image = build.pool(PoolKind.SUM, image, Window(upscale=Upscale.NEAREST))
        for axis, indices in tables.items():
            image = build.slice(image, axis, int(indices[1]), len(indices))
        return image
    for axis in growth_order(image, size[HEIGHT], size[WIDTH]):
        image = gather_by_copies(build, image, axis, tables[axis])
    return image


def _average_taps(op: ResizeOp, axis: int) -> Taps:
    """All within the source, and with the smallest weights that have the same shares."""
    sampling = _samplings(op)[axis]
    last = (shape_of(op.source)[axis] - 1) * sampling.unit
    positions = sampling.positions(shape_of(op.res)[axis]).clip(0, last)
    divisor = math.gcd(sampling.unit, *positions.tolist())
    return Taps.at(positions // divisor, sampling.unit // divisor)


def _sum_taps(op: ResizeOp, axis: int) -> Taps:
    sampling = _samplings(op)[axis]
    return Taps.at(sampling.positions(shape_of(op.res)[axis]), sampling.unit)


def _passes_32_bits(op: ResizeOp) -> bool:
    element = element_of(op.source)
    return max(element.max, -element.min) * op.parameters.weight_total > wide.MAX_LOW


def _sum(op: ResizeOp, build: NpuBuilder) -> SSAValue:
    rows = _sum_taps(op, HEIGHT)
    columns = _sum_taps(op, WIDTH)
    if _passes_32_bits(op):
        total = wide_weighted_sums(build, op.source, rows, columns)
    elif op.has_wide_result:
        total = wide.Wide(weighted_sums(build, op.source, rows, columns, PLAIN, Element.I32))
    else:
        return weighted_sums(build, op.source, rows, columns, op.output, element_of(op.res))
    if op.has_wide_result:
        return build.bitcast(wide.as_words(build, total), shape_of(op.res), I48)
    return wide.rescale(build, total, op.output, element_of(op.res))


@constraint(
    f"A decomposed sum has units of at most {_LARGEST_SUM_UNIT}, "
    f"and steps and offsets of less than {_LONGEST_SUM_STEP} units.",
    blocking=True,
)
def sum_sampling(op: ResizeOp) -> str | None:
    if op.parameters.mode is not ResizeMode.SUM:
        return None
    for unit, step, offset in _samplings(op).values():
        longest = _LONGEST_SUM_STEP * unit - 1
        fault = (
            outside("a unit", unit, 1, _LARGEST_SUM_UNIT)
            or outside("a step", step, 0, longest)
            or outside("an offset", offset, -longest, longest)
        )
        if fault:
            return fault
    return None


@constraint(f"If a decomposed sum can pass 32 bits, {wide.SCALE_RULE} or bias.")
def wide_sum_scale(op: ResizeOp) -> str | None:
    if op.parameters.mode is not ResizeMode.SUM or not _passes_32_bits(op):
        return None
    biases = op.output.channel_rows(1)[:, 0]
    return "there is a bias" if biases.any() else wide.scale_fault(op.output)


@constraint("A decomposed average has weights that are small, or whose total along each axis is a power of two.")
def average_weights(op: ResizeOp) -> str | None:
    if op.parameters.mode is not ResizeMode.AVERAGE:
        return None
    return interpolation_fault(element_of(op.source), _average_taps(op, HEIGHT), _average_taps(op, WIDTH))


class DecomposeResize(Decomposition[ResizeOp]):
    """Nearest is a pool that upscales by 2, or strided copies along each axis in turn.

    The other modes are a kernel for each set of outputs that share weights, or weighted copies along each axis.
    """

    ROOTS = (ResizeOp,)
    SUPPORT = (sum_sampling, wide_sum_scale, average_weights)

    def decompose(self, op: ResizeOp, build: NpuBuilder) -> SSAValue:
        if op.parameters.mode is ResizeMode.SUM:
            return _sum(op, build)
        if op.parameters.mode is ResizeMode.NEAREST:
            image = _nearest(op, build)
        else:
            image = interpolate(build, op.source, _average_taps(op, HEIGHT), _average_taps(op, WIDTH))
        is_finished = op.output == PLAIN and image.type == op.res.type
        return image if is_finished else build.requantize(image, op.output, element_of(op.res))
