"""From the user's goal to one tiling: which memory budgets are tried, and which result wins."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ...dialects.npu.target import Goal
from ...dialects.tile.storage import ALIGNMENT
from ...hardware.errors import DoesNotFit
from .budget import Budget, too_large
from .fusion import Fuser, Plan
from .knee import at_knee, least_budget
from .ladder import Ladder
from .planning import Planner
from .trial import Problem, Trial, trial_of

_TIME_EXPONENT = 0.3
"""--optimise Size minimises memory times cycles to this power: twice the time must save a fifth of the SRAM."""
_MERIT_SLACK = 1.05
"""Larger plans are tried until even the fastest time would leave one this many times worse than the best."""
_SMALL_STEP = 1.025
_FINALISTS = 3
_PACKING_SLACK = 1.25
"""Packing stays well within so many times a plan's memory."""
_PATIENCE = 2
"""The search down the ladder ends when so many schedules in a row are clearly slower than the best..."""
_CLEAR_KERNELS = 0.6
"""...that is, by the time of so many average kernels."""
_TENSORS_NAMED = 8


class Point(NamedTuple):
    """A point on the curve of SRAM against cycles."""

    limit: int
    """The least --sram-limit under which this schedule is tried."""
    sram: int
    cycles: int


def _merit(memory: int, cycles: float) -> float:
    """The less the better, under --optimise Size."""
    return (memory + 1) * (cycles + 1) ** _TIME_EXPONENT


def _small_plans(fuser: Fuser, cache_size: int | None = None) -> Iterator[Plan]:
    """Plans from the smallest upwards."""
    budget = fuser.least_memory()
    most = fuser.comfortable_memory()
    if cache_size is not None:
        most = min(most, cache_size)
    while True:
        if plan := fuser.fastest_within(budget):
            yield plan
        if budget >= most:
            return
        budget = int(min(budget * _SMALL_STEP + ALIGNMENT, most))


class Scheduler:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._graph = problem.graph
        self._system = problem.architecture.system
        self._planner = Planner(problem)

    def default(self) -> Trial:
        return at_knee(self._planner) or self.smallest()

    def _merits(self, cache_size: int | None) -> dict[tuple[Fuser, Plan], float]:
        fusers = self._planner.tight_fusers if cache_size is None else [self._planner.fuser(True, cache_size)]
        merits: dict[tuple[Fuser, Plan], float] = {}
        for fuser in fusers:
            fastest = fuser.fastest_within(fuser.comfortable_memory())
            assert fastest is not None
            for plan in _small_plans(fuser, cache_size):
                if _merit(plan.memory, fastest.cycles) > min(merits.values(), default=math.inf) * _MERIT_SLACK:
                    break
                merits[fuser, plan] = _merit(plan.memory, plan.cycles)
        return merits

    def smallest_plan(self) -> Plan:
        """About what `smallest` gives, at a fraction of the cost."""
        merits = self._merits(None)
        _, plan = min(merits, key=merits.__getitem__)
        return plan

    def planned_cycles(self, memory: float) -> float:
        """Of the fastest plan within so much, or else of the least one."""
        if plan := self._planner.plan_within(int(min(memory, self._planner.comfortable_memory))):
            return plan.cycles
        return next(_small_plans(self._planner.tight_fusers[-1])).cycles

    def can_fit(self, budget: Budget) -> bool:
        """Whether some schedule keeps to the limit on SRAM. Only a close call is packed and emitted."""
        least = min(fuser.least_memory() for fuser in self._planner.tight_fusers)
        if least > budget.working_limit:
            return False
        is_clear = least * _PACKING_SLACK <= budget.working_limit and not self._system.stores_in_sram
        return is_clear or budget.fits_sram(self._least)

    def smallest(self, cache_size: int | None = None) -> Trial:
        """The least memory that is not bought with a multiple of the time."""
        merits = self._merits(cache_size)
        packed: dict[Trial, float] = {}
        for fuser, plan in sorted(merits, key=merits.__getitem__)[:_FINALISTS]:
            if merits[fuser, plan] < min(packed.values(), default=math.inf):
                trial = trial_of(self._problem, fuser, plan)
                packed[trial] = _merit(trial.peak, plan.cycles)
        return min(packed, key=packed.__getitem__)

    @cached_property
    def _least(self) -> Trial:
        trials: list[Trial] = []
        for fuser in self._planner.tight_fusers:
            for plan in _small_plans(fuser):
                if any(trial.peak <= plan.memory for trial in trials):
                    break
                trials.append(trial_of(self._problem, fuser, plan))
        return min(trials, key=lambda trial: trial.peak)

    def _usual(self, limit: float) -> Iterator[tuple[int, Trial]]:
        """The schedule that no flag would give, with the least limit under which it is tried."""
        size = self._system.usual_cache_size if self._system.has_dedicated_cache else None
        budget = least_budget(self._planner) if size is None else min(size, self._planner.comfortable_memory)
        # It may take less than its budget, and its size must be an acceptable limit.
        least_limit = budget // 2
        if least_limit <= limit and (trial := self.default() if size is None else self._planner.within(size)):
            yield least_limit, trial

    def _descending(self, limit: float) -> Iterator[tuple[int, Trial]]:
        """Ever smaller schedules, each with the least limit under which it is tried."""
        for size in Ladder(self._planner).down_from(limit):
            if trial := self._planner.within(size):
                yield size, trial
        yield 0, self.smallest()
        yield 0, self._least

    def _fastest_under(self, budget: Budget) -> Trial | None:
        """Less memory is mostly slower, but not always, so the search goes on down the ladder while it may gain."""
        clearly = 1 + _CLEAR_KERNELS / max(len(self._graph.kernels), 1)
        fitting = [trial for _, trial in self._usual(budget.working_limit) if budget.fits(trial)]
        fastest = math.inf
        misses = 0
        for _, trial in self._descending(budget.working_limit):
            if not budget.fits(trial):
                continue
            fitting.append(trial)
            misses = misses + 1 if trial.cycles > clearly * fastest else 0
            fastest = min(fastest, trial.cycles)
            if misses == _PATIENCE:
                break
        return min(fitting, key=lambda trial: (trial.cycles, trial.emitted.sram), default=None)

    def _candidates(self, limit: float) -> list[tuple[int, Trial]]:
        return [*self._usual(limit), *self._descending(limit)]

    def _refusal(self, budget: Budget) -> str:
        trials = [trial for _, trial in self._candidates(budget.working_limit)]
        if within_sram := list(filter(budget.fits_sram, trials)):
            return too_large("flash", budget.target.flash_limit or 0, min(map(budget.stored, within_sram)))
        return self._sram_refusal(budget, min(trials, key=budget.sram))

    def _sram_refusal(self, budget: Budget, least: Trial) -> str:
        at_peak = self._least.allocation.tensors_at_peak()
        parts = [f"{size:,} bytes of {name!r}" for name, size in at_peak[:_TENSORS_NAMED]]
        if self._system.stores_in_sram:
            stored = f"{budget.stored(least):,} bytes of the model itself, which {self._system.memory_mode} puts there"
            parts.insert(0, stored)
        if apart := sum(buffer.size for buffer in self._graph.buffers.values() if buffer.space.is_apart):
            parts.insert(0, f"{apart:,} bytes in separate regions, for inputs, outputs or state")
        opening = too_large("SRAM", budget.target.sram_limit or 0, budget.sram(least))
        return "\n  ".join([f"{opening} At the peak are:", *parts])

    def points(self, budget: Budget) -> Iterator[Point]:
        for least_limit, trial in self._candidates(math.inf):
            sram = budget.sram(trial)
            yield Point(max(least_limit, sram), sram, trial.cycles)

    def _preferred(self, budget: Budget, goal: Goal) -> Trial | None:
        """What the goal and the cache size ask for. None if it is simply the fastest within the limits."""
        limit = budget.target.sram_limit
        cache_size = self._system.arena_cache_size
        is_dedicated = self._system.has_dedicated_cache
        if goal is Goal.SIZE:
            is_bounded = is_dedicated and math.isfinite(budget.working_limit)
            return self.smallest(int(budget.working_limit) if is_bounded else None)
        if cache_size is None:
            return self.default() if limit is None else None
        if is_dedicated:
            is_usual = limit is None and self._system.replaced_cache_size is None
            return self._planner.within(cache_size) if is_usual else None
        if limit is not None and limit <= cache_size:
            return None
        return self._fastest_under(budget.with_cache_as_limit()) or (self.smallest() if limit is None else None)

    def best(self, budget: Budget, goal: Goal) -> Trial:
        trial = self._preferred(budget, goal)
        if trial is None or not budget.fits(trial):
            trial = self._fastest_under(budget)
        if trial is None:
            raise DoesNotFit(self._refusal(budget))
        return trial
