"""Padding that a window can supply by itself."""

from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of
from ...hardware.geometry import Upscale
from ..legalize.windows import has_native_padding
from ..rewriting import Pattern


def _neutral_value(op: npu.AnyCompute) -> int | None:
    """The stored value that a window's own padding stands for."""
    if not isinstance(op, npu.PoolOp) or op.parameters.kind is npu.PoolKind.SUM:
        return op.zero_points[0]
    return element_of(op.input).min if op.parameters.kind is npu.PoolKind.MAX else None


class FoldPadIntoWindow(Pattern[npu.AnyCompute]):
    """A spatial border of the neutral value becomes the window's padding."""

    ROOTS = npu.WINDOW_OPS

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        pad = op.input.owner
        window = op.window
        if not isinstance(pad, npu.PadOp) or window.upscale is not Upscale.NONE:
            return None
        before, after, value = pad.parameters
        if value != _neutral_value(op) or before[0] or before[3] or after[0] or after[3]:
            return None
        window = window._replace(
            pad_before=(window.pad_before[0] + before[1], window.pad_before[1] + before[2]),
            pad_after=(window.pad_after[0] + after[1], window.pad_after[1] + after[2]),
        )
        if not has_native_padding(window):
            return None
        return build.compute(type(op), op.parameters._replace(window=window), [pad.input], element_of(op.result))


PATTERNS = (FoldPadIntoWindow(),)
