"""CAST between integers and booleans."""

from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.integers import IntegerKind
from ...dialects.tosa import ops as tosa
from ...dialects.tosa.types import type_name
from ..composites.integers import converted, is_nonzero
from .lowering import Lowering, storage_of, stored


class LowerCast(Lowering[tosa.CastOp]):
    """Widening is a copy, narrowing a copy or a view of the low bytes, and a boolean comes from a table."""

    ROOTS = (tosa.CastOp,)

    def lower(self, op: tosa.CastOp, build: NpuBuilder) -> SSAValue:
        value = stored(build, op.input)
        if type_name(op.result) == "i1":
            return is_nonzero(build, value)
        element = storage_of(op.result)
        if element.bits < storage_of(op.input).bits:
            return build.integer(IntegerKind.TRUNCATE, value, element=element)
        return converted(build, value, element)


LOWERINGS = (LowerCast(),)
