"""From the user's goal to one tiling: which memory budgets are tried, and which result wins."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

from ...dialects.npu.target import Goal
from ...dialects.tile.schedule import Bounds
from ...dialects.tile.storage import ALIGNMENT, Buffer
from ...hardware.errors import NpuError
from ..progress import tracked
from .budget import Budget, too_large
from .fusion import Fuser, Plan
from .graph import Buffers
from .layouts import with_layouts
from .spilling import undecided_buffers, with_spills
from .trial import Problem, Trial, trial_of
from .unrolling import tiling_of

_TIME_EXPONENT = 0.15
"""--optimise Size minimises memory times cycles to this power: twice the time must save a tenth of the SRAM."""
_MERIT_SLACK = 1.05
"""Larger plans are tried until even the fastest time would leave one this many times worse than the best."""
_SMALL_STEP = 1.025
_FINALISTS = 3
_RUNGS_IN_OCTAVE = 8
_LOWEST_RUNG = 128
_LOWEST_RUNG_SHARE = 64
"""No rung is below the comfortable memory divided by this."""
_DENSE_TOLERANCE = 1.25
"""When memory is short, a tensor stays dense if its kernels take at most this many times as long as with bricks."""
_RETRIES = 4
_BEYOND_WEIGHTS = 1.125
_TENSORS_NAMED = 8


class Point(NamedTuple):
    """A point on the curve of SRAM against cycles."""

    limit: int
    """The least --sram-limit under which this schedule is tried."""
    sram: int
    cycles: int


def _rungs(low: int, high: int) -> Iterator[int]:
    """Round budgets from `low` to `high`, such as 256, 288 and 320 KiB. They do not depend on the limit."""
    for power in range(max(low, _LOWEST_RUNG).bit_length() - 1, high.bit_length()):
        rungs = range(1 << power, 2 << power, (1 << power) // _RUNGS_IN_OCTAVE)
        yield from (rung for rung in rungs if low <= rung <= high)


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
        self._fusers: dict[tuple[Buffer, ...], Fuser] = {}
        self._laid_out = cache(self._buffers_with_layouts)

    def _buffers_with_layouts(self, dense: bool) -> Buffers:
        buffers = undecided_buffers(self._graph, self._system)
        if not self._problem.techniques.bricks:
            return buffers
        return with_layouts(self._graph, buffers, self._problem.architecture, _DENSE_TOLERANCE if dense else 1.0)

    def _fuser_for(self, buffers: Buffers) -> Fuser:
        key = tuple(buffers.values())
        if not self._fusers:
            self._fusers[key] = Fuser(self._graph, buffers, self._problem.architecture, self._problem.techniques)
        elif key not in self._fusers:
            self._fusers[key] = next(iter(self._fusers.values())).with_buffers(buffers)
        return self._fusers[key]

    def _fuser(self, dense: bool, cache_size: int | None = None) -> Fuser:
        """The planner for one choice of layouts, with as many tensors spilled as a dedicated cache demands."""
        fuser = self._fuser_for(self._laid_out(dense))
        if cache_size is None or not self._system.has_dedicated_cache:
            return fuser
        while fuser.largest_node() > cache_size and (tight := fuser.unfittable_nodes(cache_size)):
            fuser = self._fuser_for(with_spills(self._graph, fuser.buffers, tight, cache_size))
        return fuser

    def _trial(self, fuser: Fuser, plan: Plan, budget: int = 0) -> Trial:
        return trial_of(self._problem, fuser, plan, budget)

    def within(self, budget: int) -> Trial | None:
        """A fast schedule that fits. A dedicated cache always has one, since tensors can move to the arena."""
        dense = self._fuser(dense=False).largest_node() > budget
        aim = budget
        tries = 0
        while tries < _RETRIES or self._system.has_dedicated_cache:
            fuser = self._fuser(dense, aim)
            plan = fuser.fastest_within(aim)
            if plan is None:
                break
            trial = self._trial(fuser, plan, budget)
            if trial.peak <= budget:
                return trial
            # Packing missed a budget that the plan met, so ask for a smaller plan.
            aim = max(min(plan.memory - 1, aim - (trial.peak - budget) * tries // 2), 0)
            tries += 1
        return None

    def default(self) -> Trial:
        fuser = self._fuser(dense=False)
        budget = fuser.comfortable_memory()
        plan = fuser.fastest_within(budget)
        assert plan is not None
        # The gaps before an aligned input and output are no reason to take a slower plan.
        alignment = max((buffer.alignment for buffer in fuser.buffers.values()), default=ALIGNMENT)
        budget += 2 * (alignment - ALIGNMENT)
        trial = self._trial(fuser, plan, budget)
        return trial if trial.peak <= budget else self.within(budget) or self.smallest()

    def smallest(self, cache_size: int | None = None) -> Trial:
        """The least memory that is not bought with a multiple of the time."""
        fuser = self._fuser(True, cache_size)
        fastest = fuser.fastest_within(fuser.comfortable_memory())
        assert fastest is not None
        merits: dict[Plan, float] = {}
        for plan in _small_plans(fuser, cache_size):
            if _merit(plan.memory, fastest.cycles) > min(merits.values(), default=math.inf) * _MERIT_SLACK:
                break
            merits[plan] = _merit(plan.memory, plan.cycles)
        packed: dict[Trial, float] = {}
        for plan in sorted(merits, key=merits.__getitem__)[:_FINALISTS]:
            if merits[plan] < min(packed.values(), default=math.inf):
                trial = self._trial(fuser, plan)
                packed[trial] = _merit(trial.peak, plan.cycles)
        return min(packed, key=packed.__getitem__)

    def _least(self) -> Trial:
        fuser = self._fuser(dense=True)
        trials: list[Trial] = []
        for plan in _small_plans(fuser):
            if any(trial.peak <= plan.memory for trial in trials):
                break
            trials.append(self._trial(fuser, plan))
        return min(trials, key=lambda trial: trial.peak)

    def _budgets(self, limit: float) -> list[int]:
        comfortable = self._fuser(dense=False).comfortable_memory()
        weights = sum(node.model.room_for(node.depth) for node in self._graph.kernels if node.has_streams)
        # Beyond room for every weight at once, more memory changes nothing.
        high = int(min(limit, (comfortable + weights) * _BEYOND_WEIGHTS))
        low = comfortable // _LOWEST_RUNG_SHARE
        if self._system.has_dedicated_cache:
            return [0, *_rungs(low, high)]
        return list(_rungs(max(low, self._fuser(dense=True).least_memory()), high))

    def _candidates(self, limit: float) -> Iterator[tuple[int, Trial]]:
        """Each schedule with the least limit under which it is tried. A higher limit only adds to them."""
        makers: list[tuple[int, Callable[[], Trial | None]]] = [
            (0, self._least),
            (0, self.smallest),
            # The default schedule may take less than its plan does, and its size must be an acceptable limit.
            (self._fuser(dense=False).comfortable_memory() // 2, self.default),
            *((budget, partial(self.within, budget)) for budget in self._budgets(limit)),
        ]
        for least_limit, make in tracked(makers, "Trying budgets"):
            if least_limit <= limit and (trial := make()) is not None:
                yield least_limit, trial

    def _fastest_under(self, budget: Budget) -> Trial:
        too_big: list[Trial] = []
        within_sram: list[Trial] = []
        for _, trial in self._candidates(budget.working_limit):
            (within_sram if budget.fits_sram(trial) else too_big).append(trial)
        if not within_sram:
            raise NpuError(self._sram_refusal(budget, min(too_big, key=budget.sram)))
        fitting = list(filter(budget.fits_flash, within_sram))
        if not fitting:
            least = min(map(budget.stored, within_sram))
            raise NpuError(too_large("flash", budget.target.flash_limit or 0, least))
        return min(fitting, key=lambda trial: (trial.cycles, trial.emitted.sram))

    def _sram_refusal(self, budget: Budget, least: Trial) -> str:
        at_peak = self._least().allocation.tensors_at_peak()
        parts = [f"{size:,} bytes of {name!r}" for name, size in at_peak[:_TENSORS_NAMED]]
        if self._system.stores_in_sram:
            stored = f"{budget.stored(least):,} bytes of the model itself, which {self._system.memory_mode} puts there"
            parts.insert(0, stored)
        if apart := sum(buffer.size for buffer in self._graph.buffers.values() if buffer.space.is_apart):
            parts.insert(0, f"{apart:,} bytes of separate inputs and outputs")
        opening = too_large("SRAM", budget.target.sram_limit or 0, budget.sram(least))
        return "\n  ".join([f"{opening} At the peak are:", *parts])

    def points(self, budget: Budget) -> Iterator[Point]:
        for least_limit, trial in self._candidates(math.inf):
            sram = budget.sram(trial)
            yield Point(max(least_limit, sram), sram, trial.cycles)

    def _preferred(self, budget: Budget, goal: Goal) -> Trial | None:
        """What the goal and the cache size ask for. None if it is simply the fastest within the SRAM limit."""
        limit = budget.target.sram_limit
        cache_size = self._system.arena_cache_size
        is_dedicated = self._system.has_dedicated_cache
        if goal is Goal.SIZE:
            is_bounded = is_dedicated and math.isfinite(budget.working_limit)
            return self.smallest(int(budget.working_limit) if is_bounded else None)
        if limit is None:
            return self.default() if cache_size is None else self.within(cache_size) or self.smallest()
        if cache_size is not None and cache_size < limit and not is_dedicated:
            return self.within(cache_size)
        return None

    def best(self, budget: Budget, goal: Goal) -> Trial:
        trial = self._preferred(budget, goal)
        if trial is not None and budget.fits_sram(trial) and budget.fits_flash(trial):
            return trial
        return self._fastest_under(budget)
