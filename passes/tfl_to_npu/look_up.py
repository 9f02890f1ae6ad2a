"""What float islands have become."""

import numpy as np
from xdsl.dialects.builtin import f32
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of
from ...dialects.tfl.base import required_constant
from ...dialects.tfl.look_up import LookUpOp, RescaleOp
from ...dialects.tfl.rules import I16, I32
from ...hardware.operations import Rounding
from ...hardware.output import Output
from ..composites.functions import exact_function
from .lowering import Lowering, stored, zero_point_of


class LowerLookUp(Lowering[LookUpOp]):
    """A table from 8 bits gives 8 or 32, so an i16 result is narrowed afterwards. Floats are their bit patterns."""

    ROOTS = (LookUpOp,)

    def lower(self, op: LookUpOp, build: NpuBuilder) -> SSAValue:
        source = stored(build, op.input)
        table = required_constant(op.table)
        if table.dtype == np.float32:
            bits = build.look_up(source, table.view(np.int32), I32)
            return build.bitcast(bits, shape_of(bits), f32)
        element = element_of(op.result)
        if element_of(source) is I16:
            wide = exact_function(build, source, table)
            return wide if element is I16 else build.requantize(wide, element=element)
        if element is I16:
            return build.requantize(build.look_up(source, table, I32), element=I16)
        return build.look_up(source, table, element)


class LowerRescale(Lowering[RescaleOp]):
    """The output stage alone."""

    ROOTS = (RescaleOp,)

    def lower(self, op: RescaleOp, build: NpuBuilder) -> SSAValue:
        output = Output(op.scale, rounding=Rounding.NATURAL, zero_point=zero_point_of(op.result))
        return build.requantize(stored(build, op.input), output, element_of(op.result))


LOWERINGS = (LowerLookUp(), LowerRescale())
