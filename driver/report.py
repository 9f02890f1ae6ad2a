"""Gathering what the HTML report shows."""

import math
from collections.abc import Iterator, Sequence

from xdsl.dialects.builtin import ModuleOp

from ..backends.html import Bar, Cell, Chart, Lane, Report, Row, Table, write_html
from ..dialects import tfl
from ..dialects.ethosu.ops import ProgramOp
from ..dialects.functions import functions_of
from ..hardware.systems import System
from .cpu_time import operator_cycles
from .layers import LIMITS, TimedProgram, time_programs
from .memory_map import memory_map
from .summary import NO_REASON, CpuGroup, Summary, kibibytes, printable, summary_of

MAX_ROWS = 2000
"""A stream can have tens of thousands of unnamed kernels, and a browser stalls on a table of that length."""


def _bars(module: ModuleOp, programs: Sequence[TimedProgram]) -> Iterator[Bar]:
    timed, now = {entry.program: entry for entry in programs}, 0
    for op in (op for function in functions_of(module) for op in function.body.ops):
        if isinstance(op, tfl.OperatorOp):
            cycles = operator_cycles(op)
            estimate = "no estimate" if cycles is None else f"roughly {cycles:,} cycles, not drawn"
            yield Bar(now, now, Lane.CPU, "", printable(op.title), estimate)
        elif isinstance(op, ProgramOp):
            now = timed[op].end
            for activity, limit, start, end, layer in timed[op].steps:
                if activity.function is None:
                    lane, name, detail = Lane.DMA, "", f"transfer of {math.prod(activity.shape):,} bytes"
                else:
                    shape = "x".join(map(str, activity.shape))
                    lane, name, detail = Lane.KERNELS, printable(layer), f"{activity.function} to {shape}"
                yield Bar(start, end, lane, LIMITS[limit.name], name, detail)


def _layer_table(summary: Summary, system: System) -> Table:
    rows: list[Row] = []
    slowest = sorted(enumerate(summary.layers), key=lambda entry: -entry[1].cycles)[:MAX_ROWS]
    for number, layer in sorted(slowest):
        share = layer.cycles / max(summary.cycles, 1)
        use = layer.macs / max(layer.cycles * system.accelerator.macs, 1)
        cells = (
            Cell(str(number), number),
            Cell(printable(layer.name)),
            Cell(", ".join(layer.functions)),
            Cell(f"{layer.kernels:,}", layer.kernels),
            Cell(f"{layer.cycles:,}", layer.cycles),
            Cell(f"{share:.1%}", share),
            Cell(LIMITS[layer.limit], swatch=True),
            Cell(f"{layer.macs:,}", layer.macs),
            Cell(f"{use:.0%}", use),
        )
        rows.append(Row(cells, (layer.start, layer.end)))
    note = f"the slowest {len(rows):,} of {len(summary.layers):,}" if len(summary.layers) > len(rows) else ""
    return Table(("#", "Layer", "Work", "Kernels", "Cycles", "Share", "Limited by", "MACs", "MAC use"), rows, note)


def _cpu_table(groups: Sequence[CpuGroup]) -> Table:
    rows: list[Row] = []
    for operator, members in groups:
        for reason in dict.fromkeys(member.reason for member in members):
            names = [member.name for member in members if member.reason == reason]
            texts = (operator, ", ".join(filter(None, names)), reason or NO_REASON)
            rows.append(Row((Cell(str(len(names)), len(names)), *(Cell(printable(text)) for text in texts))))
    return Table(("Count", "Operator", "Results", "Reason"), rows)


def report_page(module: ModuleOp, system: System, title: str, beside: Sequence[CpuGroup] = ()) -> str:
    """One self-contained HTML page on a compiled module. `beside` are CPU operators that the module does not hold."""
    programs = time_programs(module, system)
    summary = summary_of(module, system, programs)
    cpu_groups = [*summary.cpu_groups, *beside]
    figures = {
        "NPU time, estimated": f"{summary.milliseconds:,.3f} ms",
        "Cycles, estimated": f"{summary.cycles:,}",
        "With the CPU, estimated": f"{summary.total_milliseconds:,.3f} ms" if summary.cpu_operators else "",
        "SRAM": kibibytes(summary.sram_bytes),
        "Flash": kibibytes(summary.flash_bytes) if summary.flash_bytes else "",
        "DRAM": kibibytes(summary.dram_bytes) if summary.dram_bytes else "",
        "Kernels": f"{summary.kernels:,}",
        "CPU operators": f"{sum(len(group.members) for group in cpu_groups):,}",
    }
    areas = (("Arena", summary.arena_bytes), ("Fast scratch", summary.fast_scratch_bytes))
    charts = [
        Chart(f"{name}, {kibibytes(size)}", size, [each._replace(owner=printable(each.owner)) for each in buffers])
        for (name, size), buffers in zip(areas, memory_map(module, programs), strict=True)
        if size
    ]
    target = f"{system.accelerator_name} at {system.clock / 1e6:g} MHz, {system.system_config}, {system.memory_mode}"
    return write_html(
        Report(
            printable(title),
            printable(target),
            {label: value for label, value in figures.items() if value},
            summary.cycles,
            list(LIMITS.values()),
            charts,
            list(_bars(module, programs)),
            _layer_table(summary, system),
            _cpu_table(cpu_groups),
        )
    )
