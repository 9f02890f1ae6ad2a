"""The curve of SRAM against cycles, as an SVG element of the report."""

import math
from collections.abc import Sequence
from typing import NamedTuple

_WIDTH, _HEIGHT = 900, 230
_LEFT, _RIGHT, _TOP, _BOTTOM = 84, 40, 14, 38
_MOST_TICKS = 6
_HEADROOM = 1.08
_KIB = 1024


class Schedule(NamedTuple):
    sram_bytes: int
    cycles: int


def _ticks(end: float) -> list[float]:
    """Round values from 0 on."""
    power = 10 ** math.floor(math.log10(end / _MOST_TICKS))
    step = next(power * factor for factor in (1, 2, 5, 10) if end / (power * factor) <= _MOST_TICKS)
    return [step * count for count in range(int(end / step) + 1)]


def write_curve(curve: Sequence[Schedule], chosen: Schedule) -> str:
    """A limit between two points gives the schedule of the lower one, so the line goes in steps."""
    widest = _HEADROOM * max(point.sram_bytes for point in (*curve, chosen)) or 1
    tallest = _HEADROOM * max(point.cycles for point in (*curve, chosen)) or 1
    floor = _HEIGHT - _BOTTOM

    def across(size: float) -> float:
        return round(_LEFT + (_WIDTH - _LEFT - _RIGHT) * size / widest, 1)

    def up(cycles: float) -> float:
        return round(floor - (floor - _TOP) * cycles / tallest, 1)

    def dot(point: Schedule, kind: str, radius: int) -> str:
        tip = f"{point.sram_bytes:,} bytes of SRAM, {point.cycles:,} cycles"
        place = f'cx="{across(point.sram_bytes)}" cy="{up(point.cycles)}"'
        return f'<circle class="{kind}" {place} r="{radius}"><title>{tip}</title></circle>'

    parts: list[str] = []
    for cycles in _ticks(tallest):
        parts.append(f'<path class="grid" d="M{_LEFT} {up(cycles)}H{_WIDTH - _RIGHT}"/>')
        parts.append(f'<text x="{_LEFT - 6}" y="{up(cycles) + 4}" text-anchor="end">{cycles:,.0f}</text>')
    for size in _ticks(widest / _KIB):
        parts.append(f'<text x="{across(size * _KIB)}" y="{floor + 16}" text-anchor="middle">{size:,g} KiB</text>')
    parts.append(f'<text x="{_LEFT}" y="{_HEIGHT - 4}">The NPU\'s cycles, estimated, against SRAM</text>')
    steps = "".join(f"H{across(point.sram_bytes)}V{up(point.cycles)}" for point in curve[1:])
    start = f"M{across(curve[0].sram_bytes)} {up(curve[0].cycles)}"
    parts.append(f'<path class="line" d="{start}{steps}H{across(widest)}"/>')
    parts += [*(dot(point, "point", 3) for point in curve), dot(chosen, "chosen", 5)]
    opening = f'<svg id="curve" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="Cycles against SRAM">'
    return "".join([opening, *parts, "</svg>"])
