"""Stripes of columns. The scheduler stripes only rows, so the layers of a wide image run on its transposition."""

from xdsl.dialects.builtin import ModuleOp

from ...dialects.npu.ops import WINDOW_OPS, MergeViews
from ...dialects.tensors import bytes_of, shape_of
from ..optimize.swapping import SwapAxes
from ..optimize.views import SinkView
from ..rewriting import apply_patterns

_LEAST_WIDTH = 32
_LEAST_ASPECT = 2


def _is_wide(height: int, width: int) -> bool:
    """A single row is for `npu-fill-lanes` to turn."""
    return height > 1 and width >= max(_LEAST_WIDTH, _LEAST_ASPECT * height)


def widest_layer_bytes(module: ModuleOp) -> int:
    """The input and the result of the largest layer that is wide."""
    layers = (op for op in module.walk() if isinstance(op, WINDOW_OPS) and _is_wide(*shape_of(op.result)[1:3]))
    return max((bytes_of(op.input) + bytes_of(op.result) for op in layers), default=0)


def turn_wide_layers(module: ModuleOp) -> None:
    apply_patterns(module, [SwapAxes(_is_wide, may_scatter=True), MergeViews(), SinkView()])
