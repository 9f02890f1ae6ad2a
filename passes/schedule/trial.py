"""What the later passes would make of a tiling. Each stage is worked out only when the search asks for it."""

from functools import cached_property
from typing import NamedTuple

from ...dialects.tile.schedule import Bounds
from ...dialects.tile.storage import working_space
from ...hardware.architecture import Architecture, Command
from .allocation import Allocation
from .constants import ConstantPool
from .emission import Emitted, emit
from .graph import Graph
from .prefetch import prefetched
from .steps import Tiling
from .techniques import Techniques


class Problem(NamedTuple):
    """One function to schedule."""

    graph: Graph
    architecture: Architecture
    techniques: Techniques
    earlier_constants: ConstantPool
    """Those of the functions that were scheduled before it."""


class Trial:
    def __init__(self, problem: Problem, tiling: Tiling, bounds: Bounds) -> None:
        self._problem = problem
        self.tiling = tiling
        self.bounds = bounds
        self.allocation = Allocation(problem.graph, tiling, working_space(problem.architecture.system), bounds.goal)
        self.peak = self.allocation.peak
        self.ceiling = max(bounds.ceiling, self.peak)

    @cached_property
    def emitted(self) -> Emitted:
        graph, architecture, techniques, earlier_constants = self._problem
        placed = self.tiling._replace(buffers=self.allocation.buffers())
        actions = prefetched(graph, placed, architecture, self.ceiling, techniques.early_prefetch)
        return emit(graph, placed.buffers, actions, architecture, earlier_constants)

    @cached_property
    def _streams(self) -> list[list[Command]]:
        return [self._problem.architecture.stream_of(program.commands) for program in self.emitted.programs]

    @cached_property
    def stream_words(self) -> list[int]:
        return [sum(self._problem.architecture.words(stream)) for stream in self._streams]

    @cached_property
    def cycles(self) -> int:
        return sum(map(self._problem.architecture.stream_cycles, self._streams))
