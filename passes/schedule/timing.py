"""The scheduler's model of time: the chip's cost for each kernel, beside the constants' port.

That port carries commands, transfers and the weights that are read in place. Work takes as long as the busier of the
two. Fusion and prefetch both count this way.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ...dialects.constraints import place_of
from ...dialects.tile.storage import REGIONS, working_space
from ...hardware.architecture import Architecture
from ...hardware.boxes import Box
from ...hardware.computations import Choice, Configuration, Job, Place
from ...hardware.errors import NpuError
from .graph import Buffers, Node, Operand

_WORD_BYTES = 4
_TRANSFER_WORDS = 10
"""Those of a transfer and its wait."""


class Work(NamedTuple):
    cycles: float = 0
    port_cycles: float = 0

    @staticmethod
    def total(parts: Iterable["Work"]) -> "Work":
        cycles, port_cycles = zip(*parts, strict=True)
        return Work(sum(cycles), sum(port_cycles))

    @property
    def duration(self) -> float:
        return max(self.cycles, self.port_cycles)

    @property
    def idle_port_cycles(self) -> float:
        """What it leaves for transfers."""
        return self.duration - self.port_cycles


class TimeModel:
    def __init__(self, architecture: Architecture, buffers: Buffers) -> None:
        system = architecture.system
        self._architecture = architecture
        self._buffers = buffers
        self._bus = architecture.buses[system.constants_port]
        self.stages = system.stages_constants
        self.read_latency = self._bus.read_latency
        self.transfer_latency = self.read_latency + architecture.buses[system.cache_port].write_latency
        self.command_cycles = self.port_cycles(_WORD_BYTES * architecture.kernel_words)
        self.transfer_command_cycles = self.port_cycles(_WORD_BYTES * _TRANSFER_WORDS)
        self._slice_cycles = self.port_cycles(_WORD_BYTES * architecture.slice_words)

    def with_constants_fetched(self) -> "TimeModel":
        """The one for steps whose constant operands are in SRAM."""
        space = working_space(self._architecture.system)
        constants = (tensor for tensor in self._buffers if tensor.constant is not None)
        fetched = {tensor: self._buffers[tensor]._replace(space=space) for tensor in constants}
        return TimeModel(self._architecture, {**self._buffers, **fetched})

    def port_cycles(self, size: float) -> float:
        return self._bus.stream_cycles(size)

    def transfer_cycles(self, size: float) -> float:
        """From the start of a transfer until its bytes can be used."""
        return self.transfer_latency + self.port_cycles(size)

    def table_cycles(self, size: float) -> float:
        """The same for a transfer from SRAM to the table memory."""
        bus = self._architecture.buses[self._architecture.system.cache_port]
        return bus.read_latency + bus.stream_cycles(size)

    def fetch(self, size: float) -> Work:
        return Work(0, self.port_cycles(size))

    def work(self, choice: Choice, share: float = 1, is_further_slice: bool = False) -> Work:
        """One command, which does a share of what the choice is for."""
        commands = self._slice_cycles if is_further_slice else self.command_cycles
        constants = choice.constant_cycles * share if self.stages else 0
        cycles = choice.cycles - choice.hidden_cycles if is_further_slice else choice.cycles
        return Work(cycles * share, commands + constants)

    def _place(self, operand: Operand) -> Place:
        buffer = self._buffers[operand.tensor]
        return Place(REGIONS[buffer.space], buffer.in_bricks)

    def choice(self, node: Node, box: Box, staged: bool = True, like: Configuration | None = None) -> Choice:
        """The fastest way to do a box of a node. With `like`, one that reads the same encoded weights."""
        job = Job(box, tuple(map(self._place, node.inputs)), self._place(node.output), staged)
        choice = node.model.fastest(job, like)
        if choice is None:
            raise NpuError(f"{place_of(node.op.computation)}: no block shape fits the accelerator's internal memory")
        return choice

    def stripe_choice(self, node: Node, height: int, staged: bool) -> Choice:
        """The choice for a typical stripe of so many rows."""
        height = min(height, node.height)
        start = (node.height - height) // 2
        return self.choice(node, node.box.with_rows(start, start + height), staged)
