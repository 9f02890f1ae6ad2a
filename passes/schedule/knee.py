"""The default schedule: at the knee of the curve of SRAM against cycles.

That is at the comfortable memory, unless a little more would save much time, or much less would cost none.
"""

from bisect import bisect_left
from collections import defaultdict

from ...dialects.tile.storage import ALIGNMENT
from .graph import Node
from .ladder import rung_within, size_of_rung
from .planning import Planner
from .trial import Trial

_OTHER_SRAM = 24 << 10
"""More memory must shorten the time by a larger factor than it grows the SRAM, counted with this much for the rest."""
_WORTH_SAVING = 128 << 10
"""Less memory must save half of the SRAM, and at least this..."""
_AS_FAST = 1.002
"""...and take at most this many times as long."""
_MOST_RUNGS_DOWN = 32


def _shared_weights(planner: Planner, durations: dict[int, float]) -> list[tuple[int, float]]:
    """For each set that several kernels read, its bytes and the cycles that are saved if it stays in SRAM."""
    time = planner.roomy.time
    readers: dict[object, list[Node]] = defaultdict(list)
    for node in planner.graph.kernels:
        if node.computation.weights is not None and node.number in durations:
            readers[node.computation.weights].append(node)
    found: list[tuple[int, float]] = []
    for first, *others in readers.values():
        if others:
            savings = (durations[node.number] - time.work(time.choice(node, node.box)).duration for node in others)
            found.append((first.model.room_for(first.depth), sum(savings)))
    return found


def _room_for_shared_weights(planner: Planner) -> int:
    plan = planner.plan_within(planner.comfortable_memory)
    if plan is None or not planner.system.stages_constants:
        return 0
    timed = zip(plan.groups, plan.durations, strict=True)
    durations = {group.first: cycles for group, cycles in timed if group.first == group.last}
    room = 0
    cycles = plan.cycles
    choices = {room: cycles}
    for size, saving in sorted(_shared_weights(planner, durations), key=lambda each: -each[1] / each[0]):
        room += size
        cycles -= saving
        choices[room] = cycles
    return min(choices, key=lambda room: (_OTHER_SRAM + plan.memory + room) * choices[room])


def _much_smaller_budget(planner: Planner) -> int | None:
    """The least whose plan is as fast, if there is one below half of the comfortable memory."""
    half = planner.comfortable_memory // 2
    roomy = planner.plan_within(planner.comfortable_memory)
    if half < _WORTH_SAVING or roomy is None:
        return None

    def is_as_fast(rung: int) -> bool:
        plan = planner.plan_within(size_of_rung(rung))
        return plan is not None and plan.cycles <= _AS_FAST * roomy.cycles

    highest = rung_within(half)
    if not is_as_fast(highest):
        return None
    lower = range(highest - _MOST_RUNGS_DOWN, highest)
    return size_of_rung(lower.start + bisect_left(lower, True, key=is_as_fast))


def least_budget(planner: Planner) -> int:
    """The default schedule has no smaller one."""
    return _much_smaller_budget(planner) or planner.comfortable_memory


def at_knee(planner: Planner) -> Trial | None:
    """None if no plan packs into the comfortable memory."""
    # The gaps before an aligned input and output are no reason to take a slower plan.
    alignment = max((buffer.alignment for buffer in planner.roomy.buffers.values()), default=ALIGNMENT)
    gaps = 2 * (alignment - ALIGNMENT)
    room = _room_for_shared_weights(planner)
    roomy = planner.within(planner.comfortable_memory + gaps + room)
    budget = None if room else _much_smaller_budget(planner)
    smaller = None if budget is None else planner.within(budget)
    # A plan does not know what prefetching gains from memory that is free.
    if smaller is not None and (roomy is None or smaller.cycles <= _AS_FAST * roomy.cycles):
        return smaller
    return roomy
