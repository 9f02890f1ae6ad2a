"""Forms of windows and views that take fewer kernels on the Ethos-U85, where each costs a memory's latency."""

import math

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import element_of, shape_of, size_of
from ...hardware.geometry import MAX_DILATION, Upscale
from ..legalize.windows import dilation_phase_count, has_native_padding
from ..rewriting import Pattern

_KERNEL_CYCLES = 500
"""About what one more kernel costs, with its weights."""
_DEPTHWISE_SHARE = 8
"""A depthwise convolution uses one multiplier in so many."""
_FEW_KERNELS = 2


class SpreadTaps(Pattern[npu.Conv2DOp | npu.DepthwiseOp]):
    """On a small input, zeros between the taps cost less than a kernel for each phase of a large dilation."""

    ROOTS = (npu.Conv2DOp, npu.DepthwiseOp)

    def __init__(self, macs: int) -> None:
        self._macs = macs

    def rewrite(self, op: npu.Conv2DOp | npu.DepthwiseOp, build: NpuBuilder) -> SSAValue | None:
        weights, window, zero_point, output = op.parameters
        if max(window.dilation) <= MAX_DILATION or window.upscale is not Upscale.NONE or not has_native_padding(window):
            return None
        rows, columns = (MAX_DILATION if dilation % MAX_DILATION == 0 else 1 for dilation in window.dilation)
        row_gap = window.dilation[0] // rows
        column_gap = window.dilation[1] // columns
        size = ((window.size[0] - 1) * row_gap + 1, (window.size[1] - 1) * column_gap + 1)
        is_depthwise = isinstance(op, npu.DepthwiseOp)
        steps = _DEPTHWISE_SHARE if is_depthwise else weights.shape[3]
        added = (math.prod(size) - window.taps) * steps * size_of(op.res) * element_of(op.source).size / self._macs
        if added > _KERNEL_CYCLES * (dilation_phase_count(op, 0) * dilation_phase_count(op, 1) - 1):
            return None
        spread = np.zeros((weights.shape[0], *size, weights.shape[3]), weights.array.dtype)
        spread[:, ::row_gap, ::column_gap] = weights.array
        window = window._replace(dilation=(rows, columns))
        return build.conv2d(op.source, spread, window, output, element_of(op.res), zero_point, is_depthwise)


class ReverseInTurn(Pattern[npu.ViewOp]):
    """A kernel reverses one axis. Two copies are faster than a kernel for each position of another."""

    ROOTS = (npu.ViewOp,)

    def rewrite(self, op: npu.ViewOp, build: NpuBuilder) -> SSAValue | None:
        backwards = [axis for axis, (extent, stride) in enumerate(op.parameters.axes) if stride < 0 and extent > 1]
        shape = shape_of(op.res)
        if math.prod(sorted(shape[axis] for axis in backwards)[:-1]) <= _FEW_KERNELS:
            return None
        whole = Strided.dense(shape)
        first = build.view(op.source, op.parameters.flipped(backwards[0]))
        return build.view(build.assemble(shape, [(first, whole)]), whole.flipped(backwards[0]))
