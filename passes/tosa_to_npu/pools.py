"""Pools and ARGMAX."""

from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.ops import PoolKind
from ...dialects.tosa import ops as tosa
from ...dialects.tosa.ops.pools import RECIPROCAL_BITS
from ...hardware.geometry import Window
from ...hardware.operations import Scale
from ...hardware.output import Output
from .lowering import Lowering, stored


def _window(op: tosa.PoolOp) -> Window:
    height, width = op.kernel
    stride_y, stride_x = op.stride
    top, bottom, left, right = op.pad
    return Window((height, width), (stride_y, stride_x), pad_before=(top, left), pad_after=(bottom, right))


def _reciprocal(count: int) -> Scale:
    extra = (count - 1).bit_length()
    return Scale((((1 << RECIPROCAL_BITS) + 1) << extra) // count, RECIPROCAL_BITS + extra)


class LowerAvgPool(Lowering[tosa.AvgPool2dOp]):
    """A sum scaled by TOSA's reciprocal, or with padding the hardware's own division."""

    ROOTS = (tosa.AvgPool2dOp,)

    def lower(self, op: tosa.AvgPool2dOp, build: NpuBuilder) -> SSAValue:
        window = _window(op)
        kind = PoolKind.AVERAGE
        output = Output(zero_point=tosa.scalar_of(op.output_zp))
        if not window.is_padded:
            kind = PoolKind.SUM
            output = output._replace(scale=_reciprocal(window.taps))
        return build.pool(kind, stored(build, op.input), window, output, zero_point=tosa.scalar_of(op.input_zp))


class LowerMaxPool(Lowering[tosa.MaxPool2dOp]):
    """The hardware's maximum, which ignores padding as TOSA's does."""

    ROOTS = (tosa.MaxPool2dOp,)

    def lower(self, op: tosa.MaxPool2dOp, build: NpuBuilder) -> SSAValue:
        return build.pool(PoolKind.MAX, stored(build, op.input), _window(op))


class LowerArgMax(Lowering[tosa.ArgMaxOp]):
    """`npu.argmax`."""

    ROOTS = (tosa.ArgMaxOp,)

    def lower(self, op: tosa.ArgMaxOp, build: NpuBuilder) -> SSAValue:
        return build.argmax(stored(build, op.input), op.axis)


LOWERINGS = (LowerAvgPool(), LowerMaxPool(), LowerArgMax())
