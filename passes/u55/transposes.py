"""Transpositions that move the channel axis, done by the multipliers.

As a copy, such a transposition moves one element in each burst. A convolution with weights of 0 and 1 shuffles a
whole run of elements at once.
"""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, size_of
from ...hardware.arithmetic import Array
from ..rewriting import Pattern

_RUN = 8
_MOST_PLANES = 16
_MOST_KERNELS = 64
_WORTH_SHUFFLING = 2048
"""The fewest elements in each kernel that repay its weights."""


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


PATTERNS = (TransposeByConvolution(),)
