"""The Ethos-U55 and U65, as the scheduler sees them."""

from collections.abc import Iterator, Sequence
from typing import cast

from ..architecture import Architecture, Command, KernelModel, TableMemory
from ..computations import Computation, ConvolutionShape
from ..feature_maps import Span
from ..systems import System
from . import commands as u55
from .accelerators import ACCELERATORS, TABLE_BYTES, TABLE_SLOT_BYTES
from .blocks import BlockSearch
from .encoding import WeightEncoder
from .estimates import convolution_cycles, copy_rate
from .hazards import synchronised
from .kernels import U55Kernel
from .rates import buses_of
from .stream_writer import StreamWriter
from .timeline import time_commands


class U55Architecture(Architecture):
    kernel_words = 24
    slice_words = 20

    def __init__(self, system: System) -> None:
        super().__init__(system)
        self._accelerator = ACCELERATORS[system.accelerator_name]
        self._search = BlockSearch(system)
        self._encoder = WeightEncoder(self._accelerator)
        self.buses = buses_of(system)
        self.copy_rate = copy_rate(self._accelerator)
        slots = TABLE_BYTES // TABLE_SLOT_BYTES
        self.table_memory = TableMemory(slots, TABLE_SLOT_BYTES, self._accelerator.shares_table_banks)

    def _new_kernel(self, computation: Computation) -> KernelModel:
        return U55Kernel(computation, self.system, self._search, self._encoder)

    def convolution_cycles(self, shape: ConvolutionShape) -> float:
        return convolution_cycles(self._accelerator, shape)

    def transfer(self, source: Span, region: int | None, offset: int) -> Command:
        base = self._accelerator.table_base if region is None else 0
        return u55.Dma(source, base + offset, region)

    def synchronised(self, commands: Sequence[Command]) -> Iterator[tuple[Sequence[Command], Command]]:
        return synchronised(cast("Sequence[u55.Command]", commands), self._accelerator)

    def words(self, stream: Sequence[Command]) -> list[int]:
        writer = StreamWriter()
        return [len(writer.words(command)) for command in cast("Sequence[u55.Command]", stream)]

    def stream_cycles(self, stream: Sequence[Command]) -> int:
        return time_commands(cast("Sequence[u55.Command]", stream), self.words(stream), self.system).cycles
