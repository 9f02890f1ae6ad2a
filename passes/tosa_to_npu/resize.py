"""RESIZE."""

from xdsl.ir import Attribute, SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.compound import I48
from ...dialects.npu.resize import ResizeMode, Sampling
from ...dialects.tensors import shape_of
from ...dialects.tosa import ops as tosa
from ...hardware.operations import Element
from ...hardware.output import PLAIN, Output
from .lowering import stored
from .sums import SumLowering


class LowerResize(SumLowering[tosa.ResizeOp]):
    """`npu.resize`, which takes in the RESCALE of an i48 result."""

    ROOTS = (tosa.ResizeOp,)

    def sums(self, op: tosa.ResizeOp, build: NpuBuilder, output: Output, element: Element | Attribute) -> SSAValue:
        mode = ResizeMode.SUM if op.mode == "BILINEAR" else ResizeMode.NEAREST
        row_unit, row_step, column_unit, column_step = tosa.constant_of(op.scale).tolist()
        row_offset, column_offset = tosa.constant_of(op.offset).tolist()
        rows = Sampling(row_unit, row_step, row_offset)
        columns = Sampling(column_unit, column_step, column_offset)
        _, height, width, _ = shape_of(op.result)
        return build.resize(mode, stored(build, op.input), (height, width), rows, columns, output, element)

    def lower(self, op: tosa.ResizeOp, build: NpuBuilder) -> SSAValue:
        return self.sums(op, build, PLAIN, I48) if op.is_wide else super().lower(op, build)


LOWERINGS = (LowerResize(),)
