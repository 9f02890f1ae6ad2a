"""A table costs the Ethos-U85 no time, and in a chain its result needs no memory."""

from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, size_of
from ...hardware.operations import Element
from ...hardware.packed import Packed
from ...interpreters.npu import compute
from ..rewriting import Pattern
from .stages import with_output

_WORTH_A_TABLE = 256
"""With fewer elements, the table's kibibyte is more than the tensor that it saves."""
_WORTH_AN_INDEX = 1 << 16
"""With so many, a 32-bit tensor is unlikely to stay in SRAM."""


def _wide_look_up(value: SSAValue) -> tuple[npu.AnyCompute, Packed] | None:
    maker = value.owner
    if not isinstance(maker, npu.ElementwiseOp | npu.RequantizeOp) or (table := maker.output.table) is None:
        return None
    return (maker, table) if element_of(maker.input).bits == 8 and element_of(value) is Element.I32 else None


class StoreIndex(Pattern[npu.ElementwiseOp]):
    """A large look-up with several users has its index stored. As one input, that leaves a chain room for two more."""

    ROOTS = (npu.ElementwiseOp,)

    def rewrite(self, op: npu.ElementwiseOp, build: NpuBuilder) -> SSAValue | None:
        if size_of(op.res) < _WORTH_AN_INDEX or op.res.has_one_use() or (found := _wide_look_up(op.res)) is None:
            return None
        _, table = found
        index = with_output(op, build, op.output._replace(table=None), Element.I8)
        return build.look_up(index, table.array, Element.I32)


class LookUpAgain(Pattern[npu.ElementwiseOp]):
    """A function of what bytes looked up in a 32-bit table is a table of its own, as a softmax's terms are."""

    ROOTS = (npu.ElementwiseOp,)

    def rewrite(self, op: npu.ElementwiseOp, build: NpuBuilder) -> SSAValue | None:
        found = _wide_look_up(op.first)
        if found is None or element_of(op.res) is not Element.I32 or size_of(op.res) < _WORTH_A_TABLE:
            return None
        maker, table = found
        scalar = npu.constant_value(op.operands[-1])
        if scalar is None or scalar.size != 1:
            return None
        entries = compute(op, [table.array, scalar.ravel()])
        return with_output(maker, build, maker.output._replace(table=Packed.of(entries)))
