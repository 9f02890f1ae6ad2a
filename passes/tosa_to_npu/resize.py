"""RESIZE."""

from xdsl.ir import Attribute, SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.resize import I48, ResizeMode, Sampling
from ...dialects.tensors import shape_of
from ...dialects.tosa import ops as tosa
from ...hardware.operations import Element
from ...hardware.output import PLAIN, Output
from .lowering import constant, constants, stored, types
from .sums import SumLowering, is_wide, wide_users


class LowerResize(SumLowering[tosa.ResizeOp]):
    """`npu.resize`, which takes in the RESCALE of an i48 result."""

    ROOTS = (tosa.ResizeOp,)
    SUPPORT = (types("i8", "i16", "i32", "i48"), constants("scale", "offset", "border"), wide_users)

    def sums(self, op: tosa.ResizeOp, build: NpuBuilder, output: Output, element: Element | Attribute) -> SSAValue:
        mode = ResizeMode.SUM if op.attr("mode") == "BILINEAR" else ResizeMode.NEAREST
        row_unit, row_step, column_unit, column_step = constant(op, "scale").tolist()
        row_offset, column_offset = constant(op, "offset").tolist()
        rows = Sampling(row_unit, row_step, row_offset)
        columns = Sampling(column_unit, column_step, column_offset)
        _, height, width, _ = shape_of(op.result)
        return build.resize(mode, stored(build, op.input), (height, width), rows, columns, output, element)

    def lower(self, op: tosa.ResizeOp, build: NpuBuilder) -> SSAValue:
        return self.sums(op, build, PLAIN, I48) if is_wide(op) else super().lower(op, build)


LOWERINGS = (LowerResize(),)
