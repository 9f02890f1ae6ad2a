"""The limits of every chip's kernels, within which the patterns on windows and shapes bring each op."""

from ...dialects.constraints import constraint, mismatch, outside
from ...dialects.npu import ops as npu
from ...dialects.tensors import format_shape, shape_of
from ...hardware.geometry import MAX_AXIS, MAX_DILATION, MAX_STRIDE, SUB_KERNEL, Upscale

_KERNEL_RANK = 4
_CUT_BY_ROWS = (*npu.WINDOW_OPS, npu.ElementwiseOp, npu.RequantizeOp)


def may_be_tall(op: npu.AnyCompute) -> bool:
    """Whether the scheduler can cut it into steps of fewer rows. It then stays whole, so that it can be striped."""
    window = op.window
    return isinstance(op, _CUT_BY_ROWS) and window.upscale is Upscale.NONE and max(window.stride) <= MAX_STRIDE


@constraint(
    "A kernel's tensors have a batch of 1 and three more axes. Its result's are at most 65,536, "
    "but for rows that can be cut into steps.",
    blocking=True,
)
def kernel_shape(op: npu.AnyCompute) -> str | None:
    for shape in map(shape_of, (*op.operands, op.result)):
        if len(shape) != _KERNEL_RANK or shape[0] != 1:
            return f"a tensor is {format_shape(shape)}"
    _, height, *others = shape_of(op.result)
    return outside("an extent", others if may_be_tall(op) else [height, *others], 1, MAX_AXIS)


@constraint("A window has a stride of at most 3, and a dilation of at most 2.")
def kernel_window(op: npu.AnyCompute) -> str | None:
    window = op.window
    return outside("a stride", window.stride, 1, MAX_STRIDE) or outside("a dilation", window.dilation, 1, MAX_DILATION)


@constraint("A depthwise convolution has one output for each input channel.")
def depth_multiplier(op: npu.AnyCompute) -> str | None:
    if not isinstance(op, npu.DepthwiseOp):
        return None
    return mismatch("a depth of", shape_of(op.source)[-1], shape_of(op.res)[-1])


@constraint("A sum over a window has no padding, and a padded average has a window of at most 8x8.")
def pool_padding(op: npu.AnyCompute) -> str | None:
    if not isinstance(op, npu.PoolOp) or not op.window.is_padded or op.parameters.kind is npu.PoolKind.MAX:
        return None
    if op.parameters.kind is npu.PoolKind.SUM:
        return "a sum is padded"
    return outside("a window size", op.window.size, 1, SUB_KERNEL)
