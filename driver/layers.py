"""Where a compiled model's time goes: each cycle is charged to one source layer, and to what limits it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from xdsl.dialects.builtin import FileLineColLoc, ModuleOp

from ..dialects.constraints import names_in
from ..dialects.ethosu.memory import programs_of
from ..dialects.ethosu.ops import CommandOp, ProgramOp
from ..hardware.systems import System
from ..hardware.traffic import bandwidth_limit
from ..hardware.u55.commands import Dma, Kernel
from ..hardware.u55.cost import Workload, kernel_limit, single_cost
from ..hardware.u55.timeline import time_commands

LIMITS = {
    "macs": "MACs",
    "weight_decoding": "weight decoding",
    "output_stage": "output stage",
    "sram_bandwidth": "SRAM bandwidth",
    "flash_bandwidth": "flash bandwidth",
    "dram_bandwidth": "DRAM bandwidth",
    "start_up": "start-up",
}
"""Each limit's name in JSON, and in text."""


class Step(NamedTuple):
    """A kernel or a transfer, in cycles from the start of the model."""

    command: Kernel | Dma
    start: int
    end: int
    layer: str
    """A transfer has that of the kernel after it, which is the first that it can hold up."""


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
    now = kernels = 0
    for program in programs_of(module):
        ops, words = program.commands, program.stream_words()
        commands = [op.parameters for op in ops]
        names: dict[int, str] = {}
        for index, command in enumerate(commands):
            if isinstance(command, Kernel):
                shape = "x".join(map(str, command.ofm.shape))
                names[index] = _source_name(ops[index]) or f"kernel {kernels} ({shape})"
                kernels += 1
        timeline = time_commands(commands, words, system)
        steps: list[Step] = []
        name = next(reversed(names.values()), "transfers")
        for index, start, end in reversed(timeline.events):
            name = names.get(index, name)
            steps.append(Step(commands[index], now + round(start), now + round(end), name))
        timed.append(TimedProgram(program, now, now + timeline.cycles, 4 * sum(words), steps[::-1]))
        now += timeline.cycles
    return timed


def step_limit(command: Kernel | Dma, system: System) -> str:
    if isinstance(command, Kernel):
        return kernel_limit(Workload.of(command, system), system, command.block)
    ports = [system.port_of(region) for region in (command.source.region, command.region) if region is not None]
    return bandwidth_limit(system, min(ports, key=lambda port: system.ports[port].clock_scale))


def _charges(timed: TimedProgram, system: System) -> Iterator[tuple[str, str, int]]:
    """A layer, a limit and cycles. A kernel pays for all the time since the one before it ended."""
    now, transfers = timed.start, list[Step]()
    for step in timed.steps:
        if isinstance(kernel := step.command, Dma):
            transfers.append(step)
            continue
        while transfers and transfers[0].end <= step.start:
            if (transfer := transfers.pop(0)).end > now:
                yield step.layer, step_limit(transfer.command, system), transfer.end - now
                now = transfer.end
        if step.start > now:
            yield step.layer, "start_up", step.start - now
            now = step.start
        work = Workload.of(kernel, system)
        cost = single_cost(work, system, kernel.block)
        alone = min(step.end - now, math.ceil(max(cost.body, *cost.bus_work) + cost.tail))
        yield step.layer, kernel_limit(work, system, kernel.block), alone
        # The rest is lost to transfers that share a port with the kernel.
        yield step.layer, bandwidth_limit(system, cost.bus_work.index(max(cost.bus_work))), step.end - now - alone
        now = step.end
    limit = step_limit(transfers[-1].command, system) if transfers else "start_up"
    yield timed.steps[-1].layer if timed.steps else "transfers", limit, timed.end - now


def _macs(kernel: Kernel) -> int:
    if not kernel.function.has_weights:
        return 0
    depth = kernel.ifm.shape[2] if kernel.function.mixes_channels else 1
    return math.prod(kernel.ofm.shape) * kernel.window.taps * depth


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
        own = [step for step in steps[name] if isinstance(step.command, Kernel)] or steps[name]
        kernels = [step.command for step in own if isinstance(step.command, Kernel)]
        shares = charged[name].most_common()
        return Layer(
            name,
            list(dict.fromkeys(kernel.function.value for kernel in kernels)),
            len(kernels),
            sum(map(_macs, kernels)),
            own[0].start if own else 0,
            own[-1].end if own else 0,
            charged[name].total(),
            shares[0][0],
            {limit: cycles for limit, cycles in shares if cycles},
        )

    return list(map(layer, charged))
