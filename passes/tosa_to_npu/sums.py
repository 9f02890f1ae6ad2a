"""The frame around operators that give sums of 32 or 48 bits."""

from abc import abstractmethod
from typing import TypeVar

from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import shape_of
from ...dialects.tosa import ops as tosa
from ...dialects.tosa.rules.support import is_candidate
from ...hardware.arithmetic import Array
from ...hardware.operations import Element
from ...hardware.output import PLAIN, Output
from ..composites import wide
from .lowering import Lowering, storage_of
from .rescale import rescale_output

OpT = TypeVar("OpT", bound=tosa.SumOp)


class SumLowering(Lowering[OpT]):
    """An i48 result is computed once for each RESCALE of it, and as 64-bit words for any other user."""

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
        if op.is_wide:
            return wide.as_words(build, self.wide_sums(op, build), self.bias(op))
        return self._biased(op, build, PLAIN, storage_of(op.result))

    def rewrite(self, op: OpT, build: NpuBuilder, /) -> SSAValue | None:
        rescales = op.fused_rescales if is_candidate(op) else []
        if rescales and not op.unsupported():
            for rescale in rescales:
                value = self._biased(op, build, *rescale_output(rescale))
                rescale.result.replace_all_uses_with(value)
            if all(use.operation in rescales for use in op.result.uses):
                return None
        return super().rewrite(op, build)
