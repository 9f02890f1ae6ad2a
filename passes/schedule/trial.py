"""What the later passes would make of a tiling. Each stage is worked out only when the search asks for it."""

from functools import cached_property
from typing import NamedTuple

from ...dialects.tile.schedule import Bounds
from ...dialects.tile.storage import working_space
from ...hardware.architecture import Architecture, Command
from .allocation import Allocation
from .constants import ConstantPool
from .emission import Emitted, emit
from .fusion import Fuser, Plan
from .graph import Graph
from .prefetch import prefetched
from .steps import Tiling
from .techniques import Techniques
from .unrolling import steps_of, tiling_of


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


def trial_of(problem: Problem, fuser: Fuser, plan: Plan, goal: int = 0, ceiling: int = 0) -> Trial:
    """A plan with the directions of its stripes chosen, so that it packs into the goal or as tightly as it can.

    An output that takes over its input's rows starts below it going down, and above it going up.
    """
    bounds = Bounds(max(goal, plan.memory), ceiling)
    overlapping = [group for group in plan.groups if group.overlaps]
    tiling = tiling_of(plan, fuser)
    if not overlapping:
        return Trial(problem, tiling, bounds)
    steps = steps_of(plan, tiling)
    allocation = Allocation(problem.graph, tiling, working_space(problem.architecture.system), bounds.goal)
    mirrored = allocation.steps_to_mirror([steps[group] for group in overlapping])
    upward = [group for group in overlapping if steps[group] in mirrored]
    return Trial(problem, tiling_of(plan, fuser, upward) if upward else tiling, bounds)
