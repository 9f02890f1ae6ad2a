"""The strides of the Ethos-U55 and U65: adjacent channels, and rows and columns any distance apart."""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import element_of
from ...hardware.operations import Function
from ..legalize.strides import CopyAxis, StrideRules


class U55Strides(StrideRules):
    def reads(self, reader: Operation, strided: Strided) -> bool:
        """Negative strides are proven only for writing."""
        return self.writes(reader, strided) and all(stride >= 0 for extent, stride in strided.axes if extent > 1)

    def writes(self, writer: Operation, strided: Strided) -> bool:
        return strided.shape[-1] == 1 or strided.strides[-1] == 1

    def kernel_axes(self, axes: Sequence[CopyAxis]) -> tuple[int | None, int | None, int | None]:
        others = list(range(len(axes)))
        channels = others.pop() if axes and axes[-1].source == axes[-1].target == 1 else None
        longest = sorted(others, key=lambda index: -axes[index].extent)[:2]
        *_, rows, columns = (None, None, *sorted(longest))
        return rows, columns, channels

    def copy(self, build: NpuBuilder, source: SSAValue, strided: Strided) -> SSAValue:
        is_wide = element_of(source).bits == 32
        return build.elementwise(Function.ADD, source, 0) if is_wide else build.requantize(source)
