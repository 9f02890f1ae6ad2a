"""Pools and fully connected layers that read all of a tensor, taken a band of its rows at a time."""

import math
from abc import ABC, abstractmethod

import numpy as np
from xdsl.ir import Operation, SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of, size_of
from ...hardware.geometry import Interval, Upscale, Window
from ...hardware.operations import Element, Function
from ...hardware.output import FITTING
from ..decompose.interpolation import LARGEST_DIVIDEND, divided
from .rows import goes_by_rows, height_of


class RunningSum(ABC):
    def __init__(self, op: npu.AnyCompute, source: SSAValue) -> None:
        self.op = op
        self.source = source
        """What the op reads, in the shape in which it is made."""

    @abstractmethod
    def of_band(self, build: NpuBuilder, band: SSAValue, rows: Interval) -> SSAValue:
        """What these rows of the source contribute."""

    def joined(self, build: NpuBuilder, total: SSAValue, part: SSAValue) -> SSAValue:
        return build.elementwise(Function.ADD, total, part, FITTING)

    def finished(self, build: NpuBuilder, total: SSAValue) -> SSAValue:
        return build.requantize(total, self.op.output, element_of(self.op.result))


class _Pool(RunningSum):
    def _image(self, build: NpuBuilder, band: SSAValue) -> tuple[SSAValue, Window]:
        image = build.reshape(band, (1, height_of(band), -1, shape_of(self.op.result)[3]))
        _, height, width, _ = shape_of(image)
        return image, Window((height, width))


class _Sum(_Pool):
    def of_band(self, build: NpuBuilder, band: SSAValue, rows: Interval) -> SSAValue:
        return build.pool(npu.PoolKind.SUM, *self._image(build, band), FITTING, Element.I32, *self.op.zero_points)


class _Average(_Sum):
    def finished(self, build: NpuBuilder, total: SSAValue) -> SSAValue:
        return super().finished(build, divided(build, total, math.prod(self.op.window.size), Element.I32))


class _Maximum(_Pool):
    def of_band(self, build: NpuBuilder, band: SSAValue, rows: Interval) -> SSAValue:
        return build.pool(npu.PoolKind.MAX, *self._image(build, band))

    def joined(self, build: NpuBuilder, total: SSAValue, part: SSAValue) -> SSAValue:
        return build.elementwise(Function.MAX, total, part)

    def finished(self, build: NpuBuilder, total: SSAValue) -> SSAValue:
        return build.requantize(total, self.op.output, element_of(self.op.result), *self.op.zero_points)


class _Product(RunningSum):
    def of_band(self, build: NpuBuilder, band: SSAValue, rows: Interval) -> SSAValue:
        weights = self.op.parameters.weights.array
        start, stop = rows
        own = weights.reshape(len(weights), height_of(self.source), -1)[:, start:stop].reshape(len(weights), 1, 1, -1)
        vector = build.reshape(band, (1, 1, 1, -1))
        return build.conv2d(vector, own, output=FITTING, element=Element.I32, zero_point=self.op.zero_points[0])


_POOLS = {npu.PoolKind.SUM: _Sum, npu.PoolKind.AVERAGE: _Average, npu.PoolKind.MAX: _Maximum}


def running_sum_for(op: Operation) -> RunningSum | None:
    """None unless one window covers all of a tensor that is made by rows, and its sums are well within 32 bits."""
    if not isinstance(op, npu.PoolOp | npu.Conv2DOp) or op.is_extra:
        return None
    batch, height, width, depth = shape_of(op.input)
    window = op.window
    if batch != 1 or window.size != (height, width) or window.is_padded or window.upscale is not Upscale.NONE:
        return None
    source = op.input
    if isinstance(source.owner, npu.ViewOp) and source.owner.is_reshape:
        source = source.owner.input
    if not (isinstance(source.owner, Operation) and goes_by_rows(source.owner)):
        return None
    element = element_of(source)
    span = element.max - element.min
    if isinstance(op, npu.Conv2DOp):
        weights = np.abs(op.parameters.weights.array.astype(np.int64))
        return _Product(op, source) if span * weights.sum((1, 2, 3)).max() <= Element.I32.max else None
    has_whole_pixels = size_of(source) // height_of(source) % depth == 0
    is_small = span * height * width <= LARGEST_DIVIDEND
    return _POOLS[op.parameters.kind](op, source) if has_whole_pixels and is_small else None
