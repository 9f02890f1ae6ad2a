"""What float islands have become."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of, size_of
from ...dialects.tfl.base import required_constant
from ...dialects.tfl.look_up import LookUpOp, QuantizeBitsOp, RescaleOp
from ...dialects.tfl.rules import I16, I32
from ...hardware.operations import Rounding
from ...hardware.output import Output
from ..composites.functions import exact_function
from ..composites.rows import shape_in_rows
from .float_bits import quantise_bits
from .lowering import Lowering, scale_of, stored, zero_point_of

_LEAST_STRIPED = 1 << 12


def _in_rows(build: NpuBuilder, value: SSAValue) -> SSAValue:
    """Floats take four times the memory. With rows, they and their integers can share it a stripe at a time."""
    return build.reshape(value, shape_in_rows(shape_of(value))) if size_of(value) >= _LEAST_STRIPED else value


class LowerLookUp(Lowering[LookUpOp]):
    """A table from 8 bits gives 8 or 32, so an i16 result is narrowed afterwards. Floats are their bit patterns."""

    ROOTS = (LookUpOp,)

    def lower(self, op: LookUpOp, build: NpuBuilder) -> SSAValue:
        source = stored(build, op.input)
        table = required_constant(op.table)
        if table.dtype == np.float32:
            return build.look_up(_in_rows(build, source), table.view(np.int32), I32)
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


class LowerQuantizeBits(Lowering[QuantizeBitsOp]):
    """A table estimates each result from the float's top half, and comparisons of all its bits correct that."""

    ROOTS = (QuantizeBitsOp,)

    def lower(self, op: QuantizeBitsOp, build: NpuBuilder) -> SSAValue:
        bits = _in_rows(build, build.bitcast(op.input, shape_of(op.input), I32))
        return quantise_bits(build, bits, scale_of(op.result), zero_point_of(op.result), element_of(op.result))


LOWERINGS = (LowerLookUp(), LowerRescale(), LowerQuantizeBits())
