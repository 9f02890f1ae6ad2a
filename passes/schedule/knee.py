"""The default schedule: at the knee of the curve of SRAM against cycles.

That is at the comfortable memory, unless a little more would save much time, or much less would cost none.
"""

from bisect import bisect_left
from collections import Counter

from ...dialects.tile.storage import ALIGNMENT
from .ladder import rung_within, size_of_rung
from .planning import Planner
from .trial import Trial

_WORTH_KEEPING = 1.5
"""Shared weights stay in SRAM if the plan is then so many times as fast..."""
_MOST_GROWTH = 4
_LITTLE_SRAM = 16 << 10
"""...and takes at most so many times the SRAM, or at most this much."""
_WORTH_SAVING = 128 << 10
"""Less memory must save half of the SRAM, and at least this..."""
_AS_FAST = 1.003
"""...and take at most so many times as long."""
_PLANNED_AS_FAST = 1.007
"""A plan overrates what stripes cost."""
_FEW_WEIGHTS = 0.5
"""Of the smaller budget, the most that all weights together may take."""
_MOST_RUNGS_DOWN = 32


def _room_for_shared_weights(planner: Planner) -> int:
    """For all that several kernels read, or none: each part saves time at one rate, so the knee is at the end."""
    weighted = [node for node in planner.graph.kernels if node.computation.weights is not None]
    uses = Counter(node.computation.weights for node in weighted)
    readers = [node for node in weighted if uses[node.computation.weights] > 1]
    plan = planner.plan_within(planner.comfortable_memory)
    if plan is None or not planner.system.stages_constants:
        return 0
    time = planner.roomy.time
    durations = {group.first: cycles for group, cycles in zip(plan.groups, plan.durations, strict=True)}
    room = sum({node.computation.weights: node.model.room_for(node.depth) for node in readers}.values())
    cycles = plan.cycles + time.port_cycles(room)
    for node in readers:
        cycles -= max(durations.get(node.number, 0) - time.work(time.choice(node, node.box)).duration, 0)
    is_affordable = plan.memory + room <= max(_MOST_GROWTH * plan.memory, _LITTLE_SRAM)
    return room if is_affordable and _WORTH_KEEPING * cycles <= plan.cycles else 0


def _much_smaller_budgets(planner: Planner) -> list[int]:
    """Of those up to half of the comfortable memory whose plans are as fast, the least and the most."""
    half = planner.comfortable_memory // 2
    roomy = planner.plan_within(planner.comfortable_memory)
    # Free memory is not idle if weights are fetched into it long before they are used.
    if half < _WORTH_SAVING or planner.staged_bytes > half * _FEW_WEIGHTS or roomy is None:
        return []

    def is_as_fast(rung: int) -> bool:
        plan = planner.plan_within(size_of_rung(rung))
        return plan is not None and plan.cycles <= _PLANNED_AS_FAST * roomy.cycles

    highest = rung_within(half)
    if not is_as_fast(highest):
        return []
    lower = range(highest - _MOST_RUNGS_DOWN, highest)
    lowest = lower.start + bisect_left(lower, True, key=is_as_fast)
    return [size_of_rung(rung) for rung in sorted({lowest, highest})]


def least_budget(planner: Planner) -> int:
    """The default schedule has no smaller one."""
    return min(_much_smaller_budgets(planner), default=planner.comfortable_memory)


def at_knee(planner: Planner) -> Trial | None:
    """None if no plan packs into the comfortable memory."""
    # The gaps before an aligned input and output are no reason to take a slower plan.
    alignment = max((buffer.alignment for buffer in planner.roomy.buffers.values()), default=ALIGNMENT)
    gaps = 2 * (alignment - ALIGNMENT)
    room = _room_for_shared_weights(planner)
    roomy = planner.within(planner.comfortable_memory + gaps + room)
    for budget in [] if room else _much_smaller_budgets(planner):
        smaller = planner.within(budget)
        # A plan does not know what prefetching gains from memory that is free.
        if smaller is not None and (roomy is None or smaller.cycles <= _AS_FAST * roomy.cycles):
            return smaller
    return roomy
