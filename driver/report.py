"""Gathering what the HTML report shows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from ..backends.html import Bar, Buffer, Cell, Chart, Lane, Report, Row, Table, write_html
from ..backends.html_curve import Schedule
from ..dialects import tfl
from ..dialects.ethosu.ops import ProgramOp
from ..dialects.functions import functions_of
from ..dialects.tensors import format_shape
from ..hardware.systems import System
from ..passes.schedule.search import Point
from .advice.record import Advice
from .cpu_time import operator_cycles
from .layer_sizes import Shapes, kernel_shapes, live_bytes, weight_bytes
from .layers import LIMITS, TimedProgram, time_programs
from .memory_map import memory_map
from .summary import NO_REASON, CpuGroup, Summary, kibibytes, printable, summary_of

MAX_ROWS = 2000
"""A stream can have tens of thousands of unnamed kernels, and a browser stalls on a table of that length."""
_LAYER_HEADINGS = (
    *("#", "Layer", "Work", "Kernels", "Cycles", "Share", "Limited by", "MACs", "MAC use"),
    *("Input", "Output", "Weight bytes", "Live SRAM"),
)


class Extras(NamedTuple):
    """What a compiled module does not know."""

    shapes: Mapping[str, Shapes] = {}
    cpu_groups: Sequence[CpuGroup] = ()
    """The CPU operators of a program in which the module is one delegate."""
    advice: Sequence[Advice] | None = None
    curve: Sequence[Point] = ()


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


def _name_cell(name: str) -> Cell:
    """The converter joins the names of fused layers with semicolons, and only the first is the layer's own."""
    first, joined, others = printable(name).partition(";")
    return Cell(first, rest=joined + others)


def _layer_table(
    summary: Summary, system: System, programs: Sequence[TimedProgram], sram: Sequence[Buffer], extras: Extras
) -> Table:
    shapes = kernel_shapes(programs) | dict(extras.shapes)
    weights = weight_bytes(programs)
    live = live_bytes(programs, sram)
    rows: list[Row] = []
    slowest = sorted(enumerate(summary.layers), key=lambda entry: -entry[1].cycles)[:MAX_ROWS]
    for number, layer in sorted(slowest):
        share = layer.cycles / max(summary.cycles, 1)
        use = layer.macs / max(layer.cycles * system.accelerator.macs, 1)
        inputs, output = shapes.get(layer.name, Shapes((), ()))
        cells = (
            Cell(str(number), number),
            _name_cell(layer.name),
            Cell(", ".join(layer.functions)),
            Cell(f"{layer.kernels:,}", layer.kernels),
            Cell(f"{layer.cycles:,}", layer.cycles),
            Cell(f"{share:.1%}", share),
            Cell(LIMITS[layer.limit], swatch=True),
            Cell(f"{layer.macs:,}", layer.macs),
            Cell(f"{use:.0%}", use),
            Cell(", ".join(map(format_shape, inputs))),
            Cell(format_shape(output) if layer.kernels else ""),
            Cell(f"{weights[layer.name]:,}", weights[layer.name]),
            Cell(f"{live[layer.name]:,}", live[layer.name]),
        )
        rows.append(Row(cells, (layer.start, layer.end)))
    note = f"the slowest {len(rows):,} of {len(summary.layers):,}" if len(summary.layers) > len(rows) else ""
    return Table(_LAYER_HEADINGS, rows, note)


def _cpu_table(groups: Sequence[CpuGroup]) -> Table:
    rows: list[Row] = []
    for operator, members in groups:
        for reason in dict.fromkeys(member.reason for member in members):
            names = [member.name for member in members if member.reason == reason]
            texts = (operator, ", ".join(filter(None, names)), reason or NO_REASON)
            rows.append(Row((Cell(str(len(names)), len(names)), *(Cell(printable(text)) for text in texts))))
    return Table(("Count", "Operator", "Results", "Reason"), rows)


def _advice_table(advice: Sequence[Advice]) -> Table:
    rows: list[Row] = []
    for each in advice:
        figures = Cell(each.time_text, each.total_cycles), Cell(each.sram_text, each.sram_bytes)
        rows.append(Row((Cell(printable(each.change)), *figures, Cell(each.condition))))
    return Table(("Change", "Inference, estimated", "SRAM", "Condition"), rows, "each change alone")


def report_page(module: ModuleOp, system: System, title: str, extras: Extras | None = None) -> str:
    """One self-contained HTML page on a compiled module."""
    extras = extras or Extras()
    programs = time_programs(module, system)
    summary = summary_of(module, system, programs)
    cpu_groups = [*summary.cpu_groups, *extras.cpu_groups]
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
    arena, fast = memory_map(module, programs)
    charts = [
        Chart(f"{name}, {kibibytes(size)}", size, [each._replace(owner=printable(each.owner)) for each in buffers])
        for (name, size), buffers in zip(areas, (arena, fast), strict=True)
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
            _layer_table(summary, system, programs, fast if system.has_dedicated_cache else arena, extras),
            _cpu_table(cpu_groups),
            None if extras.advice is None else _advice_table(extras.advice),
            [Schedule(point.sram, point.cycles) for point in extras.curve],
            Schedule(summary.sram_bytes, summary.cycles),
        )
    )
