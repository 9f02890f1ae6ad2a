"""A plan with an address for every tensor, and then with every command."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ...dialects.tfl.model import label_of
from ...hardware.accelerators import Accelerator
from ...hardware.systems import ARENA_REGION, CACHE_REGION, System
from ...hardware.u55.commands import Command, Dma, Kernel
from ...hardware.u55.hazards import synchronised
from ...hardware.u55.stream_writer import StreamWriter
from ...hardware.u55.timeline import time_commands
from .allocation import allocate, live_totals
from .blocks import BlockSearch
from .emission import Emitter
from .fusion import Plan
from .graph import Graph, Node, Tensor
from .io_regions import io_addresses
from .lifetimes import Buffer, buffers_of
from .occupancy import Occupancy
from .prefetch import Prefetcher
from .steps import sequence_of
from .streams import ConstantPool
from .techniques import Techniques


class Program(NamedTuple):
    commands: list[tuple[Dma | Kernel, Node]]
    """Each with the node whose kernel it is or precedes."""


class Schedule(NamedTuple):
    programs: list[Program]
    constants: ConstantPool
    """Those of the functions that were scheduled before it too."""
    addresses: dict[Tensor, tuple[int, int]]
    """Each tensor's region and offset."""
    scratch_sizes: dict[int, int]
    """The bytes that kernels and transfers use in each region."""
    sram: int
    """The arena with the CPU's tensors, or the cache if there is one."""

    def streams(self, accelerator: Accelerator) -> Iterator[tuple[list[Command], list[int]]]:
        """Each program's commands with their waits, and the words that each takes."""
        for program in self.programs:
            issued = synchronised((command for command, _ in program.commands), accelerator)
            commands: list[Command] = [each for waits, command in issued for each in (*waits, command)]
            writer = StreamWriter()
            yield commands, [len(writer.words(command)) for command in commands]

    def cycles(self, system: System) -> int:
        streams = self.streams(system.accelerator)
        return sum(time_commands(commands, words, system).cycles for commands, words in streams)


class Placement:
    """`peak` is the SRAM that the plan really needs, which packing may put above the plan's own figure."""

    def __init__(
        self,
        graph: Graph,
        search: BlockSearch,
        plan: Plan,
        constants: ConstantPool,
        techniques: Techniques,
        good_enough: int = 0,
    ) -> None:
        self._techniques = techniques
        self._earlier_constants = constants
        has_cache = search.system.has_dedicated_cache
        self._search, self._sequence = search, sequence_of(graph.nodes, plan.groups, search)
        self._io_addresses = io_addresses(graph)
        self._sram_region = CACHE_REGION if has_cache else ARENA_REGION
        self._buffers: dict[int, list[Buffer]] = {ARENA_REGION: [], self._sram_region: []}
        for buffer in buffers_of(graph, self._sequence, has_cache):
            if buffer.tensors[0].is_apart:
                continue
            in_arena = any(tensor.is_visible or tensor.is_spilled for tensor in buffer.tensors)
            self._buffers[ARENA_REGION if in_arena else self._sram_region].append(buffer)
        reserved = [Buffer(size, first, last) for first, last, size in self._sequence.reservations]
        self.peak = allocate(self._buffers[self._sram_region] + reserved, max(good_enough, plan.memory))

    def tensors_at_peak(self) -> list[tuple[str, int]]:
        """The name and the live bytes of each tensor at the fullest step, largest first."""
        buffers = self._buffers[self._sram_region]
        if not buffers:
            return []
        step = int(live_totals(buffers).argmax())
        found: list[tuple[str, int]] = []
        for buffer in buffers:
            if buffer.first <= step <= buffer.last:
                (start,), (stop,) = buffer.live_bytes(step, step)
                tensor = buffer.tensors[0]
                name = label_of(tensor.value).name or "x".join(map(str, tensor.shape))
                found += [(name, int(stop - start))] * int(stop > start)
        return sorted(found, key=lambda entry: -entry[1])

    def scheduled(self, ceiling: int = 0) -> Schedule:
        """Prefetch weights into what is free below `ceiling`, or below the peak, and emit the commands."""
        steps, sram_region = self._sequence.steps, self._sram_region
        if sram_region != ARENA_REGION:
            allocate(self._buffers[ARENA_REGION])
        occupancy = Occupancy(self._buffers[sram_region], len(steps), max(ceiling, self.peak))
        launches = Prefetcher(steps, occupancy, self._search, self._techniques).launches
        addresses = {t: (region, b.offset) for region, group in self._buffers.items() for b in group for t in b.tensors}
        addresses |= self._io_addresses
        sizes = {
            region: max((b.offset + b.size for b in group if any(tensor.accesses for tensor in b.tensors)), default=0)
            for region, group in self._buffers.items()
        }
        staged = (load.destination + len(load.data) for each in launches for load in each.loads if not load.is_table)
        sizes[sram_region] = max(sizes[sram_region], max(staged, default=0))
        emitter = Emitter(self._search.system, addresses, self._sequence, self._earlier_constants.copy())
        programs: list[Program] = []
        for is_npu, group in groupby(launches, lambda launch: isinstance(launch.step.node, Node)):
            run = [(launch, launch.step.node) for launch in group if isinstance(launch.step.node, Node)]
            if is_npu:
                commands = [(command, node) for launch, node in run for command in emitter.commands(launch)]
                programs.append(Program(commands))
        sram = max([sizes[sram_region], *(buffer.offset + buffer.size for buffer in self._buffers[sram_region])])
        return Schedule(programs, emitter.constants, addresses, sizes, sram)
