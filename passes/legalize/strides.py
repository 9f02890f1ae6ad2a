"""Which strides a chip's kernels take, and how it copies what they cannot."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided


class CopyAxis(NamedTuple):
    extent: int
    source: int
    """Its stride in the source, which is never negative."""
    target: int


UNIT_AXIS = CopyAxis(1, 0, 0)


class StrideRules(ABC):
    @abstractmethod
    def reads(self, reader: Operation, strided: Strided) -> bool: ...

    @abstractmethod
    def writes(self, writer: Operation, strided: Strided) -> bool: ...

    @abstractmethod
    def kernel_axes(self, axes: Sequence[CopyAxis]) -> tuple[int | None, int | None, int | None]:
        """Which axes of a copy are one kernel's rows, columns and channels. Each index of the others takes a kernel."""

    @abstractmethod
    def copy(self, build: NpuBuilder, source: SSAValue, strided: Strided) -> SSAValue:
        """The op that copies one kernel's worth, which lies at `strided`."""
