"""The report as one HTML page that loads nothing. Python writes the tables, and the page's script draws the charts."""

import json
from collections.abc import Mapping, Sequence
from enum import IntEnum
from html import escape
from typing import NamedTuple

from .html_assets import SCRIPT, STYLE
from .html_curve import Schedule, write_curve


class Content(IntEnum):
    FEATURE_MAP = 0
    WEIGHTS = 1
    FROM_CPU = 2


class Buffer(NamedTuple):
    """The bytes from `low` to `high` are live from cycle `start` to `end`."""

    start: int
    end: int
    low: int
    high: int
    content: Content
    owner: str


class Chart(NamedTuple):
    title: str
    size: int
    buffers: Sequence[Buffer]


class Lane(IntEnum):
    KERNELS = 0
    DMA = 1
    CPU = 2


class Bar(NamedTuple):
    start: int
    end: int
    lane: Lane
    limit: str
    name: str
    detail: str


class Cell(NamedTuple):
    text: str
    number: float | None = None
    """What it sorts by, if not by its text."""
    swatch: bool = False
    """Whether the text is a limit, to be shown with its colour."""
    rest: str = ""
    """It continues the text, and shows only when the cell is pointed at."""


class Row(NamedTuple):
    cells: Sequence[Cell]
    cycles: tuple[int, int] | None = None
    """Where a click on it takes the charts."""


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Row]
    note: str = ""


class Report(NamedTuple):
    title: str
    target: str
    figures: Mapping[str, str]
    cycles: int
    limits: Sequence[str]
    """Every limit, in the order of their colours."""
    memories: Sequence[Chart]
    bars: Sequence[Bar]
    layers: Table
    cpu_operators: Table
    advice: Table | None = None
    curve: Sequence[Schedule] = ()
    chosen: Schedule | None = None
    """The schedule that the rest of the report is about."""


_CONTENTS = ("feature maps, a shade for each layer", "weights brought by DMA", "inputs and CPU results")


def _swatch(colour: str, text: str) -> str:
    return f'<span class="key"><i style="background:var(--{colour})"></i>{escape(text)}</span>'


def _table(identifier: str, table: Table, limits: Sequence[str]) -> str:
    def cell(cell: Cell) -> str:
        if cell.number is not None:
            return f'<td class="number" data-number="{cell.number:.12g}">{escape(cell.text)}'
        if cell.swatch:
            return f"<td>{_swatch(f'limit{limits.index(cell.text)}', cell.text)}"
        rest = cell.rest and f"<span hidden>{escape(cell.rest)}</span>"
        return f'<td title="{escape(cell.text + cell.rest)}">{escape(cell.text)}{rest}'

    def row(row: Row) -> str:
        span = f' data-start="{row.cycles[0]}" data-end="{row.cycles[1]}"' if row.cycles else ""
        return f"<tr{span}>{''.join(map(cell, row.cells))}\n"

    if not table.rows:
        return "<p>None.</p>"
    headings = "".join(
        f'<th class="{"text" if first.number is None else "number"}"><button>{escape(heading)}</button>'
        for heading, first in zip(table.headings, table.rows[0].cells, strict=True)
    )
    rows = "".join(map(row, table.rows))
    return f'<div class="scroll"><table id="{identifier}"><thead><tr>{headings}<tbody>\n{rows}</table></div>'


def _chart_data(report: Report) -> str:
    """Names can be long and come many times, so each is stored once."""
    texts: dict[str, int] = {}

    def packed(record: Bar | Buffer) -> list[int]:
        return [texts.setdefault(field, len(texts)) if isinstance(field, str) else field for field in record]

    data = {
        "cycles": report.cycles,
        "limits": report.limits,
        "memories": [{"size": chart.size, "buffers": list(map(packed, chart.buffers))} for chart in report.memories],
        "bars": list(map(packed, report.bars)),
        "texts": list(texts),
    }
    # Nothing but "<" can end a script element.
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def _charts(report: Report) -> str:
    if not report.cycles:
        return "<p>Nothing runs on the NPU.</p>"
    contents = "".join(_swatch(f"content{index}", text) for index, text in enumerate(_CONTENTS))
    present = {bar.limit for bar in report.bars}
    limits = "".join(_swatch(f"limit{index}", text) for index, text in enumerate(report.limits) if text in present)
    memories = "".join(
        f'<h3>{escape(chart.title)}</h3><canvas class="memory" role="img" aria-label="Memory map"></canvas>'
        for chart in report.memories
    )
    return f"""<header><h2>Memory over time</h2><p>{contents}</p></header>
{memories}
<header><h2>Timeline</h2><p>limited by {limits}</p></header>
<canvas id="timeline" role="img" aria-label="Timeline of kernels and transfers"></canvas>
<p class="note">Point at a block to name it. Drag across a chart, or click a layer, to zoom.
<button id="whole" disabled>Show all</button></p>"""


def _advice(report: Report) -> str:
    if report.advice is None:
        return ""
    header = f"<header><h2>Advice</h2><p>{escape(report.advice.note)}</p></header>"
    return f"{header}\n{_table('advice', report.advice, report.limits)}\n"


def _curve(report: Report) -> str:
    if not report.curve or report.chosen is None:
        return ""
    keys = _swatch("content0", "what a --sram-limit gives") + _swatch("limit4", "this schedule")
    return f"<header><h2>SRAM against cycles</h2><p>{keys}</p></header>\n{write_curve(report.curve, report.chosen)}\n"


def write_html(report: Report) -> str:
    figures = "".join(f"<div><dt>{escape(key)}<dd>{escape(value)}</div>" for key, value in report.figures.items())
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{escape(report.title)}</title>
<style>{STYLE}</style>
<h1>{escape(report.title)}</h1>
<p class="note">{escape(report.target)}.
Cycles are estimates from a model of the NPU, not measurements, and leave out the CPU's work.</p>
<dl>{figures}</dl>
{_advice(report)}<section id="charts">{_charts(report)}</section>
{_curve(report)}<header><h2>Layers</h2><p>{escape(report.layers.note)}</p></header>
{_table("layers", report.layers, report.limits)}
<header><h2>CPU operators</h2></header>
{_table("cpu", report.cpu_operators, report.limits)}
<div id="tip" hidden></div>
<script id="data" type="application/json">{_chart_data(report)}</script>
<script>{SCRIPT}</script>
</html>
"""
