"""The frame around operators that give sums of 32 or 48 bits. The NPU stores no 48-bit tensor."""

from abc import abstractmethod

from xdsl.dialects.func import ReturnOp
from xdsl.ir import SSAValue

from ...dialects.constraints import constraint, outside, violations
from ...dialects.functions import is_returned
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import shape_of
from ...dialects.tosa import ops as tosa
from ...dialects.tosa.types import type_name
from ...hardware.arithmetic import Array
from ...hardware.operations import Element
from ...hardware.output import PLAIN, Output
from ..composites import wide
from .lowering import Lowering, OpT, is_candidate, static_shapes, storage_of
from .rescale import RESCALE_CONSTANTS, rescale_output

MAX_ACCUMULATOR = (1 << 39) - 1


def is_wide(op: tosa.TosaOp) -> bool:
    return type_name(op.result) == "i48"


def fused_rescales(op: tosa.TosaOp) -> list[tosa.RescaleOp]:
    users = (use.operation for use in op.result.uses) if is_wide(op) else ()
    return [user for user in users if isinstance(user, tosa.RescaleOp)]


@constraint(
    "An i48 result is used only by RESCALEs with valid constant scales, or as an output of the graph.", blocking=True
)
def wide_users(op: tosa.TosaOp) -> str | None:
    for user in (use.operation for use in op.result.uses if is_wide(op)):
        is_rescale = isinstance(user, tosa.RescaleOp) and is_candidate(user) and not RESCALE_CONSTANTS.check(user)
        if not is_rescale and not isinstance(user, ReturnOp):
            return f"it feeds {user.name}"
    return None


def _beyond(what: str, ends: Array, limit: int) -> str | None:
    return outside(what, (int(ends.min()), int(ends.max())), -limit - 1, limit) if ends.size else None


def accumulator_fault(op: tosa.TosaOp, sums: Array, bias: Array) -> str | None:
    """Whether the accumulators, and the 32-bit tensor of a returned result, hold every possible i48 sum.

    `sums` are the lowest and the highest of each channel, as two rows.
    """
    if is_returned(op.result) and (fault := _beyond("a sum", sums, wide.MAX_LOW)):
        return fault
    if not fused_rescales(op):
        return None
    return _beyond("a sum", sums, MAX_ACCUMULATOR) or _beyond("a biased sum", sums + bias, MAX_ACCUMULATOR)


class SumLowering(Lowering[OpT]):
    """An i48 result is computed once for each RESCALE of it, and as 64-bit words if the graph returns it."""

    @abstractmethod
    def sums(self, op: OpT, build: NpuBuilder, output: Output, element: Element, /) -> SSAValue:
        """The result without its bias, through an output stage."""

    def bias(self, op: OpT, /) -> Array | None:
        return None

    def wide_sums(self, op: OpT, build: NpuBuilder, /) -> wide.Wide:
        return wide.Wide(self.sums(op, build, PLAIN, Element.I32))

    def _biased(self, op: OpT, build: NpuBuilder, output: Output, element: Element) -> SSAValue:
        if (bias := self.bias(op)) is not None:
            depth = shape_of(op.result)[-1]
            _, multipliers, shifts = output.channel_rows(depth).T
            output = output._replace(scale=PLAIN.scale, channels=Output.pack_channels(bias, multipliers, shifts, depth))
        return self.sums(op, build, output, element)

    def lower(self, op: OpT, build: NpuBuilder, /) -> SSAValue:
        if is_wide(op):
            return wide.as_words(build, self.wide_sums(op, build), self.bias(op))
        return self._biased(op, build, PLAIN, storage_of(op.result))

    def rewrite(self, op: OpT, build: NpuBuilder, /) -> SSAValue | None:
        rescales = fused_rescales(op) if is_candidate(op) else []
        if rescales and not violations(op, (static_shapes, *self.SUPPORT)):
            for rescale in rescales:
                value = self._biased(op, build, *rescale_output(rescale))
                rescale.result.replace_all_uses_with(value)
            if not is_returned(op.result):
                return None
        return super().rewrite(op, build)
