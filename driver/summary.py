"""What a compiled model needs, and how long it takes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from xdsl.dialects.builtin import ModuleOp

from ..backends.storage import stored_bytes
from ..dialects import tfl
from ..dialects.constraints import names_in
from ..dialects.ethosu.memory import memory_needs
from ..dialects.functions import functions_of
from ..dialects.remarks import remark_of
from ..dialects.tfl.base import ConstantOp
from ..hardware.geometry import ceil_div
from ..hardware.host import HANDOVER_CYCLES
from ..hardware.systems import SRAM, System
from .cpu_time import float_edges, inference_cycles, initialisers_in
from .layers import LIMITS, Layer, TimedProgram, layers_of, time_programs

SHOWN = 5
"""How many layers, and how many groups of CPU operators, fit on the screen."""
NO_REASON = "a compiled file does not record why"
_NAME_WIDTH = 44
LINE_WIDTH = 100
LABEL_WIDTH = 15


def printable(text: str) -> str:
    """Control characters in a name would act on a terminal, or hide in a page."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def kibibytes(count: int) -> str:
    """Rounded up, so that the figure is enough as a limit."""
    return f"{ceil_div(10 * count, 1024) / 10:,.1f} KiB"


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."


def short_name(name: str) -> str:
    """The converter joins the names of fused layers with semicolons, and each is a path whose end says most."""
    first, joined, _ = name.partition(";")
    text = printable(name if len(name) <= _NAME_WIDTH else first + (joined and ";..."))
    return text if len(text) <= _NAME_WIDTH else f"...{text[3 - _NAME_WIDTH :]}"


class CpuOperator(NamedTuple):
    name: str
    position: int | None
    reason: str | None


class CpuGroup(NamedTuple):
    """Operators of one kind that break the same rule first."""

    operator: str
    members: list[CpuOperator]


class Summary(NamedTuple):
    """docs/report.md explains each field."""

    accelerator: str
    system_config: str
    memory_mode: str
    cycles: int
    """An estimate, for the NPU's operators alone."""
    milliseconds: float
    arena_bytes: int
    fast_scratch_bytes: int
    constant_bytes: int
    npu_operators: int
    kernels: int
    transfers: int
    cpu_operators: list[str]
    command_bytes: int = 0
    cpu_constant_bytes: int = 0
    sram_bytes: int = 0
    flash_bytes: int = 0
    dram_bytes: int = 0
    layers: Sequence[Layer] = ()
    cpu_groups: Sequence[CpuGroup] = ()
    cpu_operator_cycles: Sequence[int | None] = ()
    cpu_cycles: int = 0
    handover_cycles: int = 0
    total_cycles: int = 0
    total_milliseconds: float = 0.0
    subgraphs: int = 1
    inference_type: str | None = None
    inference_type_cycles: int = 0

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {
            "layers": [layer._asdict() for layer in self.layers],
            "cpu_groups": [
                {"operator": operator, "members": [member._asdict() for member in members]}
                for operator, members in self.cpu_groups
            ],
        }

    def lines(self) -> list[str]:
        memories = {"SRAM": self.sram_bytes, "flash": self.flash_bytes, "DRAM": self.dram_bytes}
        rows = {
            "Target": [f"{self.accelerator}, {self.system_config}, {self.memory_mode}"],
            "NPU time": [f"{self.cycles:,} cycles, {self.milliseconds:.3f} ms (estimated)"],
            "CPU time": self._cpu_time_lines(),
            "Inference": self._inference_lines(),
            "Memory": [", ".join(f"{kibibytes(size)} {kind}" for kind, size in memories.items() if size)],
            "Arena": [kibibytes(self.arena_bytes)],
            "Fast scratch": [kibibytes(self.fast_scratch_bytes)] if self.fast_scratch_bytes else [],
            "Constants": [f"{kibibytes(self.constant_bytes)}, and {kibibytes(self.command_bytes)} of commands"],
            "NPU operators": [f"{self.npu_operators} ({self.kernels} kernels, {self.transfers} transfers)"],
            "Slowest layers": self._slowest_lines(),
            "CPU operators": self._cpu_lines(),
        }
        return [
            f"{'' if index else label:<{LABEL_WIDTH}}{printable(value)}"
            for label, values in rows.items()
            for index, value in enumerate(values)
            if value
        ]

    def _cpu_time_lines(self) -> list[str]:
        if not self.cpu_operators:
            return []
        handover = f", and {self.handover_cycles:,} to hand over" if self.handover_cycles else ""
        lines = [f"{self.cpu_cycles:,} cycles{handover} (roughly, on a Cortex-M55)"]
        if self.inference_type:
            saved = f"{self.inference_type_cycles:,}"
            lines.append(f"--inference-type {self.inference_type} saves the {saved} that convert float edges")
        return lines

    def _inference_lines(self) -> list[str]:
        if not self.cpu_operators and self.subgraphs == 1:
            return []
        lines = [f"{self.total_cycles:,} cycles, {self.total_milliseconds:.3f} ms (estimated, at the NPU's clock)"]
        if self.subgraphs > 1:
            lines.append("counting each loop body, branch and signature once")
        timed = zip(self.cpu_operators, self.cpu_operator_cycles, strict=False)
        if unknown := dict.fromkeys(operator for operator, cycles in timed if cycles is None):
            lines.append(_cut(printable(f"with no estimate for {', '.join(unknown)}"), LINE_WIDTH - LABEL_WIDTH))
        return lines

    def _slowest_lines(self) -> list[str]:
        slowest = sorted(self.layers, key=lambda layer: -layer.cycles)[:SHOWN]
        digits = max((len(f"{layer.cycles:,}") for layer in slowest), default=0)
        limits = max((len(LIMITS[layer.limit]) for layer in slowest), default=0)
        return [
            f"{layer.cycles / max(self.cycles, 1):5.1%}  {layer.cycles:>{digits},} cycles  "
            f"{LIMITS[layer.limit]:<{limits}}  {short_name(layer.name)}"
            for layer in slowest
        ]

    def _cpu_lines(self) -> list[str]:
        if not self.cpu_operators:
            return ["none"]
        lines = [str(len(self.cpu_operators))]
        for operator, members in self.cpu_groups[:SHOWN]:
            # The remarks have the rule's whole text.
            reason = (members[0].reason or "").partition(". ")[0]
            lines.append(f"{len(members)} {operator}{f' ({reason})' if reason else ''}")
        if rest := self.cpu_groups[SHOWN:]:
            lines.append(", ".join(f"{len(members)} {operator}" for operator, members in rest))
        return [_cut(printable(line), LINE_WIDTH - LABEL_WIDTH) for line in lines]


def _cpu_groups(operators: Sequence[tfl.OperatorOp], module: ModuleOp) -> list[CpuGroup]:
    groups: defaultdict[tuple[str, str], list[CpuOperator]] = defaultdict(list)
    for op in operators:
        reason = (remark_of(op) or remark_of(module) or "").removeprefix("stays on the CPU: ")
        member = CpuOperator(next(iter(names_in(op.location)), ""), op.parameters.position, reason or None)
        groups[op.title, reason.partition(":")[0]].append(member)
    largest_first = sorted(groups.items(), key=lambda group: -len(group[1]))
    return [CpuGroup(operator, members) for (operator, _), members in largest_first]


def summarise(module: ModuleOp, system: System) -> Summary:
    return summary_of(module, system, time_programs(module, system))


def summary_of(module: ModuleOp, system: System, programs: Sequence[TimedProgram]) -> Summary:
    ops = [op for function in functions_of(module) for op in function.body.ops]
    operators = [op for op in ops if isinstance(op, tfl.OperatorOp)]
    are_kernels = [step.is_kernel for timed in programs for step in timed.steps]
    cycles = programs[-1].end if programs else 0
    needs = memory_needs(module, system)
    command_bytes = sum(timed.stream_bytes for timed in programs)
    cpu_constant_bytes = sum(len(op.parameters.value.data) for op in ops if isinstance(op, ConstantOp))
    held = system.bytes_by_memory(needs.arena, needs.fast_scratch, stored_bytes(module))
    operator_cycles = inference_cycles(module, operators)
    cpu_cycles = sum(filter(None, operator_cycles))
    handover_cycles = HANDOVER_CYCLES * len(programs)
    total_cycles = cycles + cpu_cycles + handover_cycles
    inference_type, inference_type_cycles = float_edges(module)
    return Summary(
        system.accelerator_name,
        system.system_config,
        system.memory_mode,
        cycles,
        1000 * cycles / system.clock,
        *needs,
        len(programs),
        are_kernels.count(True),
        are_kernels.count(False),
        [op.title for op in operators],
        command_bytes,
        cpu_constant_bytes,
        held[SRAM],
        held["OnChipFlash"] + held["OffChipFlash"],
        held["Dram"],
        layers_of(programs, system),
        _cpu_groups(operators, module),
        cpu_operator_cycles=operator_cycles,
        cpu_cycles=cpu_cycles,
        handover_cycles=handover_cycles,
        total_cycles=total_cycles,
        total_milliseconds=1000 * total_cycles / system.clock,
        subgraphs=len(functions_of(module)) - len(initialisers_in(module)),
        inference_type=inference_type,
        inference_type_cycles=inference_type_cycles,
    )
