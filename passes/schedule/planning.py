"""From one budget to one tiling: its layouts and spills, the fastest plan, and a packing that fits."""

import math
from functools import cache, cached_property

from ...dialects.tile.storage import Buffer
from .fusion import Fuser, Plan
from .graph import Buffers
from .layouts import with_layouts
from .spilling import undecided_buffers, with_few_spills, with_spills
from .trial import Problem, Trial, trial_of

_DENSE_TOLERANCE = 1.25
"""When memory is short, a tensor stays dense if its kernels take at most this many times as long as with bricks."""
_RETRIES = 4
_SPARING_ROUNDS = 4


def _unfittable_nodes(fuser: Fuser, cache_size: int) -> tuple[int, ...]:
    return fuser.unfittable_nodes(cache_size) if fuser.largest_node() > cache_size else ()


class Planner:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.graph = problem.graph
        self.system = problem.architecture.system
        self._laid_out = cache(self._buffers_with_layouts)
        buffers = self._laid_out(1.0)
        self.roomy = Fuser(self.graph, buffers, problem.architecture, problem.techniques)
        """With the fastest layouts, and nothing spilled."""
        self._fusers: dict[tuple[Buffer, ...], Fuser] = {tuple(buffers.values()): self.roomy}
        self._planned = cache(self._fuser_and_plan)
        self._unfittable = cache(_unfittable_nodes)
        self.within = cache(self._fitting_trial)

    def _buffers_with_layouts(self, tolerance: float) -> Buffers:
        buffers = undecided_buffers(self.graph, self.system)
        if not self.problem.techniques.bricks:
            return buffers
        return with_layouts(self.graph, buffers, self.problem.architecture, tolerance)

    def _fuser_for(self, buffers: Buffers) -> Fuser:
        key = tuple(buffers.values())
        if key not in self._fusers:
            self._fusers[key] = self.roomy.with_buffers(buffers)
        return self._fusers[key]

    def fuser(self, dense: bool, cache_size: int | None = None, sparing_rounds: int = 0) -> Fuser:
        """For one choice of layouts, with as many tensors spilled as a dedicated cache demands."""
        fuser = self._fuser_for(self._laid_out(_DENSE_TOLERANCE if dense else 1.0))
        if cache_size is None or not self.system.has_dedicated_cache:
            return fuser
        while tight := self._unfittable(fuser, cache_size):
            spill = with_few_spills if sparing_rounds > 0 else with_spills
            sparing_rounds -= 1
            fuser = self._fuser_for(spill(self.graph, fuser.buffers, tight, cache_size))
        return fuser

    @cached_property
    def tight_fusers(self) -> list[Fuser]:
        """For the least memory: with the tensors dense that lose little by it, and with no padding to bricks at all."""
        return list(dict.fromkeys([self.fuser(dense=True), self._fuser_for(self._laid_out(math.inf))]))

    @cached_property
    def comfortable_memory(self) -> int:
        return self.roomy.comfortable_memory()

    @cached_property
    def staged_bytes(self) -> int:
        """Room for all weights and scale records at once, if they are fetched at all."""
        staged = [node for node in self.graph.kernels if node.has_streams and self.system.stages_constants]
        return sum({node.computation.weights or node: node.model.room_for(node.depth) for node in staged}.values())

    def _fuser_and_plan(self, dense: bool, budget: int) -> tuple[Fuser, Plan | None]:
        """Fewer spills mean finer stripes, and either may be the faster."""
        fusers = dict.fromkeys(self.fuser(dense, budget, rounds) for rounds in (0, _SPARING_ROUNDS))
        planned = [(fuser, fuser.fastest_within(budget)) for fuser in fusers]
        return min(planned, key=lambda each: each[1].cycles if each[1] else math.inf)

    def _is_short(self, budget: int) -> bool:
        return self.roomy.largest_node() > budget

    def plan_within(self, budget: int) -> Plan | None:
        _, plan = self._planned(self._is_short(budget), min(budget, self.comfortable_memory))
        return plan

    def _fitting_trial(self, budget: int) -> Trial | None:
        """A fast schedule that fits. A dedicated cache always has one, since tensors can move to the arena."""
        # Beyond the comfortable memory the feature maps stay where they are, and the rest is one piece for weights.
        goal = min(budget, self.comfortable_memory)
        aim = goal
        tries = 0
        while tries < _RETRIES or self.system.has_dedicated_cache:
            fuser, plan = self._planned(self._is_short(budget), aim)
            if plan is None:
                break
            trial = trial_of(self.problem, fuser, plan, goal, budget)
            if trial.peak <= budget:
                return trial
            # Packing missed a budget that the plan met, so ask for a smaller plan.
            aim = max(min(plan.memory - 1, aim - (trial.peak - budget) * tries // 2), 0)
            tries += 1
        return None
