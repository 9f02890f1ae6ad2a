"""Where a compiled model's time goes: each cycle is charged to one source layer, and to what limits it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from xdsl.dialects.builtin import FileLineColLoc, ModuleOp

from ..dialects.constraints import names_in
from ..dialects.ethosu.memory import programs_of
from ..dialects.ethosu.ops import CommandOp, ProgramOp
from ..hardware.profile import Activity, Limit
from ..hardware.profilers import profiler_for
from ..hardware.systems import System
from ..hardware.traffic import bandwidth_limit

LIMITS = {
    "macs": "MACs",
    "weight_decoding": "weight decoding",
    "output_stage": "output stage",
    "sram_bandwidth": "SRAM bandwidth",
    "flash_bandwidth": "flash bandwidth",
    "dram_bandwidth": "DRAM bandwidth",
    "start_up": "start-up",
    "input_buffer": "input buffer",
}
"""Each limit's name in JSON, and in text."""


class Step(NamedTuple):
    """A kernel or a transfer, in cycles from the start of the model."""

    activity: Activity
    limit: Limit
    start: int
    end: int
    layer: str
    """A transfer has that of the kernel after it, which is the first that it can hold up."""

    @property
    def is_kernel(self) -> bool:
        return self.activity.function is not None


class TimedProgram(NamedTuple):
    program: ProgramOp
    start: int
    end: int
    stream_bytes: int
    steps: list[Step]


class Layer(NamedTuple):
    name: str
    functions: list[str]
    kernels: int
    macs: int
    start: int
    end: int
    cycles: int
    limit: str
    cycles_by_limit: dict[str, int]


def _source_name(op: CommandOp[Any]) -> str:
    if isinstance(op.location, FileLineColLoc):
        return f"line {op.location.line.data}"
    return next(filter(None, names_in(op.location)), "")


def time_programs(module: ModuleOp, system: System) -> list[TimedProgram]:
    """The programs end to end, without the CPU operators between them."""
    timed: list[TimedProgram] = []
    profiler = profiler_for(system.accelerator.family)
    now = kernels = 0
    for program in programs_of(module):
        ops, words = program.commands, program.stream_words()
        commands = [op.parameters for op in ops]
        activities = {index: each for index, command in enumerate(commands) if (each := profiler.activity(command))}
        names: dict[int, str] = {}
        for index, activity in activities.items():
            if activity.function is not None:
                shape = "x".join(map(str, activity.shape))
                names[index] = _source_name(ops[index]) or f"kernel {kernels} ({shape})"
                kernels += 1
        limits = profiler.limits(commands, system)
        timeline = profiler.timeline(commands, words, system)
        steps: list[Step] = []
        name = next(reversed(names.values()), "transfers")
        for index, start, end in reversed(timeline.events):
            name = names.get(index, name)
            steps.append(Step(activities[index], limits[index], now + round(start), now + round(end), name))
        timed.append(TimedProgram(program, now, now + timeline.cycles, 4 * sum(words), steps[::-1]))
        now += timeline.cycles
    return timed


def _charges(timed: TimedProgram, system: System) -> Iterator[tuple[str, str, int]]:
    """A layer, a limit and cycles. A kernel pays for all the time since the one before it ended."""
    now, transfers = timed.start, list[Step]()
    for step in timed.steps:
        if not step.is_kernel:
            transfers.append(step)
            continue
        while transfers and transfers[0].end <= step.start:
            if (transfer := transfers.pop(0)).end > now:
                yield step.layer, transfer.limit.name, transfer.end - now
                now = transfer.end
        if step.start > now:
            yield step.layer, "start_up", step.start - now
            now = step.start
        alone = min(step.end - now, math.ceil(step.limit.cycles))
        yield step.layer, step.limit.name, alone
        # The rest is lost to transfers that share a port with the kernel.
        yield step.layer, bandwidth_limit(system, step.limit.port), step.end - now - alone
        now = step.end
    limit = transfers[-1].limit.name if transfers else "start_up"
    yield timed.steps[-1].layer if timed.steps else "transfers", limit, timed.end - now


def layers_of(programs: Sequence[TimedProgram], system: System) -> list[Layer]:
    """In the order that they start. Their cycles add up to the model's."""
    steps: defaultdict[str, list[Step]] = defaultdict(list)
    charged: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for timed in programs:
        for step in timed.steps:
            steps[step.layer].append(step)
        for name, limit, cycles in _charges(timed, system):
            charged[name][limit] += cycles

    def layer(name: str) -> Layer:
        own = [step for step in steps[name] if step.is_kernel] or steps[name]
        kernels = [step.activity for step in own if step.is_kernel]
        shares = charged[name].most_common()
        return Layer(
            name,
            list(dict.fromkeys(kernel.function for kernel in kernels if kernel.function)),
            len(kernels),
            sum(kernel.macs for kernel in kernels),
            own[0].start if own else 0,
            own[-1].end if own else 0,
            charged[name].total(),
            shares[0][0],
            {limit: cycles for limit, cycles in shares if cycles},
        )

    return list(map(layer, charged))
