"""The Ethos-U55 and U65, as the scheduler sees them."""

from collections.abc import Sequence
from typing import cast

from ..architecture import Architecture, Command, KernelModel, TableMemory
from ..computations import Computation
from ..feature_maps import Span
from ..systems import System
from . import commands as u55
from .accelerators import ACCELERATORS, TABLE_BYTES, TABLE_SLOT_BYTES
from .blocks import BlockSearch
from .cost import buses_of
from .encoding import WeightEncoder
from .hazards import synchronised
from .kernels import U55Kernel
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
        self._kernels: dict[Computation, KernelModel] = {}
        self.buses = buses_of(system)
        slots = TABLE_BYTES // TABLE_SLOT_BYTES
        self.table_memory = TableMemory(slots, TABLE_SLOT_BYTES, self._accelerator.shares_table_banks)

    def kernel_for(self, computation: Computation) -> KernelModel:
        kernel = self._kernels.get(computation)
        if kernel is None:
            kernel = U55Kernel(computation, self.system, self._search, self._encoder)
            self._kernels[computation] = kernel
        return kernel

    def transfer(self, source: Span, region: int | None, offset: int) -> Command:
        base = self._accelerator.table_base if region is None else 0
        return u55.Dma(source, base + offset, region)

    def _stream(self, commands: Sequence[Command]) -> tuple[list[u55.Command], list[int]]:
        """The commands with their waits, and the words that each takes."""
        issued = synchronised(cast("Sequence[u55.Command]", commands), self._accelerator)
        stream: list[u55.Command] = [each for waits, command in issued for each in (*waits, command)]
        writer = StreamWriter()
        return stream, [len(writer.words(command)) for command in stream]

    def stream_words(self, commands: Sequence[Command]) -> int:
        _, words = self._stream(commands)
        return sum(words)

    def cycles(self, commands: Sequence[Command]) -> int:
        stream, words = self._stream(commands)
        return time_commands(stream, words, self.system).cycles
