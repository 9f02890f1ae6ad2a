"""Ethos-U55 and Ethos-U65 commands, as the summary and the report see them."""

import math
from collections.abc import Sequence

from ..profile import Activity, Limit, Profiler
from ..systems import System
from ..traffic import bandwidth_limit
from .commands import Command, Dma, Kernel
from .cost import kernel_limit, single_cost
from .hazards import destination_span
from .timeline import time_commands
from .workload import Workload


def _macs(kernel: Kernel) -> int:
    if not kernel.function.has_weights:
        return 0
    depth = kernel.ifm.shape[2] if kernel.function.mixes_channels else 1
    return math.prod(kernel.ofm.shape) * kernel.window.taps * depth


def _activity(command: Command) -> Activity | None:
    if isinstance(command, Kernel):
        reads = (*command.inputs, *command.weights, *command.scale_records)
        return Activity(command.function.value, command.ofm.shape, reads, (command.ofm,), _macs(command))
    if isinstance(command, Dma):
        writes = () if command.region is None else (destination_span(command),)
        return Activity(None, (1, 1, command.source.length), (command.source,), writes)
    return None


def _limit(command: Kernel | Dma, system: System) -> Limit:
    if isinstance(command, Dma):
        ports = [system.port_of(region) for region in (command.source.region, command.region) if region is not None]
        return Limit(bandwidth_limit(system, min(ports, key=lambda port: system.ports[port].clock_scale)))
    work = Workload.of(command, system)
    cost = single_cost(work, system, command.block)
    cycles = max(cost.body, *cost.bus_work) + cost.tail
    return Limit(kernel_limit(work, system, command.block), cycles, cost.bus_work.index(max(cost.bus_work)))


def _limits(commands: Sequence[Command], system: System) -> dict[int, Limit]:
    return {index: _limit(each, system) for index, each in enumerate(commands) if isinstance(each, Kernel | Dma)}


PROFILER = Profiler(_activity, _limits, time_commands)
