"""Pools and ARGMAX."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.constraints import constraint, outside
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.compound import MAX_SEARCHED_EXTENT
from ...dialects.npu.ops import PoolKind
from ...dialects.tensors import shape_of
from ...dialects.tosa import ops as tosa
from ...hardware.geometry import MAX_TAPS, Window
from ...hardware.operations import Scale
from ...hardware.output import Output
from .lowering import Lowering, constants, scalar, storage_of, stored, types

_NARROW = types("i8", "i16")


def _window(op: tosa.TosaOp) -> Window:
    top, bottom, left, right = op.attr("pad")
    return Window(tuple(op.attr("kernel")), tuple(op.attr("stride")), pad_before=(top, left), pad_after=(bottom, right))


@constraint(f"A window has at most {MAX_TAPS} taps.", blocking=True)
def window_taps(op: tosa.TosaOp) -> str | None:
    return outside("a tap count", _window(op).taps, 1, MAX_TAPS)


@constraint("A padded window is small enough that TOSA's reciprocals and ours both round as a true division does.")
def padded_division(op: tosa.AvgPool2dOp) -> str | None:
    window, fewest, most = _window(op), 1, 1
    if not window.is_padded:
        return None
    for axis in (0, 1):
        starts = np.arange(shape_of(op.result)[1 + axis]) * window.stride[axis] - window.pad_before[axis]
        counts = np.minimum(starts + window.size[axis], shape_of(op.input)[1 + axis]) - np.maximum(starts, 0)
        fewest, most = fewest * int(counts.min()), most * int(counts.max())
    # A quotient that is no tie is at least 1 / (2 * taps) from one, and a reciprocal's error must stay below that.
    margin = 2 * most * (255 if storage_of(op.input).bits == 8 else 32768)
    is_exact = margin < 1 << 30 and margin * most < 1 << 29 + fewest.bit_length()
    return None if is_exact else f"windows cover {fewest} to {most} inputs"


class LowerAvgPool(Lowering[tosa.AvgPool2dOp]):
    """A sum scaled by TOSA's reciprocal, or with padding the hardware's own division."""

    ROOTS = (tosa.AvgPool2dOp,)
    SUPPORT = (_NARROW, constants("input_zp", "output_zp"), window_taps, padded_division)

    def lower(self, op: tosa.AvgPool2dOp, build: NpuBuilder) -> SSAValue:
        window, kind, output = _window(op), PoolKind.AVERAGE, Output(zero_point=scalar(op, "output_zp"))
        if not window.is_padded:
            extra = (window.taps - 1).bit_length()
            reciprocal = Scale((((1 << 30) + 1) << extra) // window.taps, 30 + extra)
            kind, output = PoolKind.SUM, output._replace(scale=reciprocal)
        return build.pool(kind, stored(build, op.input), window, output, zero_point=scalar(op, "input_zp"))


class LowerMaxPool(Lowering[tosa.MaxPool2dOp]):
    """The hardware's maximum, which ignores padding as TOSA's does."""

    ROOTS = (tosa.MaxPool2dOp,)
    SUPPORT = (_NARROW, window_taps)

    def lower(self, op: tosa.MaxPool2dOp, build: NpuBuilder) -> SSAValue:
        return build.pool(PoolKind.MAX, stored(build, op.input), _window(op))


@constraint(f"The axis has at most {MAX_SEARCHED_EXTENT} elements.")
def axis_extent(op: tosa.ArgMaxOp) -> str | None:
    return outside("an extent", shape_of(op.input)[int(op.attr("axis"))], 1, MAX_SEARCHED_EXTENT)


class LowerArgMax(Lowering[tosa.ArgMaxOp]):
    """`npu.argmax`."""

    ROOTS = (tosa.ArgMaxOp,)
    SUPPORT = (types("i8", "i16", "i32"), axis_extent)

    def lower(self, op: tosa.ArgMaxOp, build: NpuBuilder) -> SSAValue:
        return build.argmax(stored(build, op.input), op.attr("axis"))


LOWERINGS = (LowerAvgPool(), LowerMaxPool(), LowerArgMax())
