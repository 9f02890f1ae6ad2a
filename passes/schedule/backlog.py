"""How far ahead of the kernels the constants' port must be, for later layers whose weights take longer than they do."""

from collections.abc import Callable, Sequence

from .graph import CpuNode
from .occupancy import Occupancy
from .steps import Step
from .timing import TimeModel


def backlogs(
    steps: Sequence[Step | CpuNode], time: TimeModel, occupancy: Occupancy, is_fetched: Callable[[int], bool]
) -> list[float]:
    """For each step, the port's time before its end that later steps need, as far as SRAM could hold their weights.

    `is_fetched` says whether a step is the first to use its streams.
    """
    cycles = [0.0] * len(steps)
    for number in range(len(steps) - 1, 0, -1):
        step = steps[number]
        if isinstance(step, CpuNode):
            continue
        choice = time.choice(step.node, step.box, like=step.like)
        wanted = cycles[number] - time.work(choice).idle_port_cycles
        if is_fetched(number):
            wanted += time.port_cycles(step.node.model.channel_bytes(choice.configuration) * step.box.depth)
        if wanted > 0:
            room = occupancy.free_bytes(occupancy.steps[number - 1] | occupancy.steps[number])
            cycles[number - 1] = min(wanted, time.port_cycles(room))
    return cycles
