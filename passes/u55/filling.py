"""Reshaping layers so that they fill the multipliers and the output stage."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.npu.target import target_of
from ...dialects.tensors import element_of, shape_of, size_of
from ...hardware.geometry import Upscale, Window, ceil_div
from ...hardware.traffic import sub_kernel_taps
from ...hardware.u55.rates import convolution_steps
from ..chip import Tuning, WindowLimits
from ..legalize.windows import ExpandDepthMultiplier
from ..optimize import views
from ..optimize.narrow_channels import FoldNarrowChannels
from ..optimize.regrouping import ReshapeConvolution
from ..rewriting import Pattern
from . import sums, transposes
from .channel_constants import ApplyConstantsByDepthwise
from .narrow_constants import NarrowConstantOperand
from .orientation import is_short_of_memory, orientation_for
from .padded_sums import SkipPaddedChannels
from .rectifiers import RectifyByDepthwise
from .room import Room

_SMALL_INPUT = 4096
"""Padding an input of up to this many elements costs little time and SRAM."""


def _steps(size: tuple[int, int], depth: int, element_bytes: int) -> int:
    """The multiplier steps for one micro-block of a convolution, under the better traversal."""
    parts = sub_kernel_taps(Window(size))
    return min(convolution_steps(parts, depth, element_bytes, part_kernel) for part_kernel in (False, True))


def _is_shallow(op: npu.Conv2DOp) -> bool:
    return shape_of(op.input)[3] < 8 and op.window.dilation == (1, 1) and op.window.upscale is Upscale.NONE


class GatherShallowRows(Pattern[npu.Conv2DOp]):
    """On a small, shallow input, an overlapping view makes each row of taps into channels."""

    ROOTS = (npu.Conv2DOp,)

    def rewrite(self, op: npu.Conv2DOp, build: NpuBuilder) -> SSAValue | None:
        (weights, window, zero_point, output), (batch, height, _, depth) = op.parameters, shape_of(op.input)
        (rows, columns), size = window.size, element_of(op.input).size
        if not _is_shallow(op) or size_of(op.input) > _SMALL_INPUT or size_of(op.input) > size_of(op.result) // 4:
            return None
        if 2 * _steps((rows, 1), columns * depth, size) > _steps(window.size, depth, size):
            return None
        padded = build.pad(op.input, (0, 0, window.pad_before[1], 0), (0, 0, window.pad_after[1], 0), zero_point)
        image, row, *_ = Strided.dense(shape_of(padded)).strides
        gathered = Strided(
            (batch, height, shape_of(op.result)[2], columns * depth), (image, row, window.stride[1] * depth, 1)
        )
        tall = Window((rows, 1), (window.stride[0], 1), (1, 1), (window.pad_before[0], 0), (window.pad_after[0], 0))
        factors = weights.array.reshape(-1, rows, 1, columns * depth)
        return build.conv2d(build.view(padded, gathered), factors, tall, output, element_of(op.result), zero_point)


class FoldStrideIntoDepth(Pattern[npu.Conv2DOp]):
    """The columns that one stride covers are adjacent in memory, so they can be read as channels."""

    ROOTS = (npu.Conv2DOp,)

    def rewrite(self, op: npu.Conv2DOp, build: NpuBuilder) -> SSAValue | None:
        (weights, window, zero_point, output), (batch, height, width, depth) = op.parameters, shape_of(op.input)
        stride, size = window.stride[1], element_of(op.input).size
        if not _is_shallow(op) or stride == 1 or width % stride:
            return None
        lead = -window.pad_before[1] % stride
        columns, before = ceil_div(lead + window.size[1], stride), ceil_div(window.pad_before[1], stride)
        after = shape_of(op.result)[2] - 1 + columns - before - width // stride
        if after < 0 or _steps((window.size[0], columns), stride * depth, size) >= _steps(window.size, depth, size):
            return None
        factors = np.pad(weights.array, ((0, 0), (0, 0), (lead, columns * stride - lead - window.size[1]), (0, 0)))
        folded = Window(
            stride=(window.stride[0], 1),
            pad_before=(window.pad_before[0], before),
            pad_after=(window.pad_after[0], after),
        )
        source = build.reshape(op.input, (batch, height, width // stride, stride * depth))
        factors = factors.reshape(-1, window.size[0], columns, stride * depth)
        return build.conv2d(source, factors, folded, output, element_of(op.result), zero_point)


def tuning_rounds(module: ModuleOp, options: Tuning) -> Sequence[Sequence[Pattern[Any]]]:
    reshaping = (GatherShallowRows(), FoldStrideIntoDepth()) if options.reshape_shallow else ()
    swapping = (orientation_for(module, target_of(module)),) if options.swap_axes else ()
    factoring = sums.PATTERNS if options.plain_factors else ()
    regrouping = (
        (ExpandDepthMultiplier(), ReshapeConvolution(module, WindowLimits())) if options.reshape_shallow else ()
    )
    skipping = (SkipPaddedChannels(),) if options.skip_padding else ()
    room = None if is_short_of_memory(module, target_of(module)) else Room(module)
    rectifying = (RectifyByDepthwise(room),) if room and options.depthwise_rectifiers else ()
    with_room = (ApplyConstantsByDepthwise(room), transposes.TransposeByTiles(room)) if room else ()
    return (
        (NarrowConstantOperand(), *reshaping, *swapping, views.SinkView()),
        (*regrouping, views.SinkView()),
        (*skipping, *rectifying),
        (*transposes.PATTERNS, *with_room, *factoring, FoldNarrowChannels()),
    )
