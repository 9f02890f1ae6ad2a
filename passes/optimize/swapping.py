"""Exchanging a layer's height and width. The exchanges between neighbours cancel, and those at the ends are strides."""

from collections.abc import Callable

from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import bytes_of, element_of, shape_of
from ...hardware.geometry import Window
from ...hardware.packed import Packed
from ..rewriting import Pattern

_LONG_ROW = 64
_EFFICIENT_BURST = 32


def is_one_long_row(height: int, width: int) -> bool:
    """Only rows can be striped, so when SRAM is short such a layer becomes a column."""
    return height == 1 and width >= _LONG_ROW


def _is_swap(view: npu.ViewOp) -> bool:
    shape = shape_of(view.input)
    if len(shape) != 4 or shape[1] == shape[2]:
        return False
    swapped = Strided.dense(shape).transposed((0, 2, 1, 3))
    return view.parameters.shape == swapped.shape and view.parameters.coalesced() == swapped.coalesced()


class SwapAxes(Pattern[npu.AnyCompute]):
    """A window op runs on the transposed image, if `is_better_swapped` says so of its result's height and width.

    Without `may_scatter`, one stays whose reads would then be short.
    """

    ROOTS = npu.WINDOW_OPS

    def __init__(self, is_better_swapped: Callable[[int, int], bool], may_scatter: bool = False) -> None:
        self._may_scatter = may_scatter
        self._is_better_swapped = is_better_swapped

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        (_, height, width, _), source = shape_of(op.result), op.input.owner
        # A window that ends in one pixel is indifferent, and follows the layer before.
        is_after_swap = (
            isinstance(source, npu.ViewOp) and _is_swap(source) and isinstance(source.input.owner, npu.ComputeOp)
        )
        if not (is_after_swap if height == width == 1 else self._is_better_swapped(height, width)):
            return None
        # Reading shallow pixels across the rows makes a burst of each.
        *_, columns, depth = shape_of(op.input)
        is_scattered = columns > 1 and depth * element_of(op.input).size < _EFFICIENT_BURST and not is_after_swap
        if is_scattered and not self._may_scatter and (width == 1 or bytes_of(op.input) > bytes_of(op.result)):
            return None
        size, stride, dilation, before, after = ((across, down) for down, across in op.window[:5])
        record = op.parameters._replace(window=Window(size, stride, dilation, before, after, op.window.upscale))
        if not isinstance(op, npu.PoolOp):
            record = record._replace(weights=Packed.of(record.weights.array.swapaxes(1, 2)))
        swapped = build.compute(type(op), record, [build.transpose(op.input, (0, 2, 1, 3))], element_of(op.result))
        return build.transpose(swapped, (0, 2, 1, 3))
