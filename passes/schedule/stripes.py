"""Running consecutive nodes together, a stripe of rows at a time.

Time advances in ticks. After tick t a node has made `rate * t + lead` rows, which is just enough for the nodes after
it. Ticks below 0 fill the halos, so that no stripe is taller than its rate. In reverse, rows count from the bottom.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...hardware.boxes import ROWS
from ...hardware.geometry import ceil_div, round_up
from .graph import Graph, Node, Operand, Tensor

MAX_FUSED = 14


class Pace(NamedTuple):
    rate: int
    lead: int

    def rows_after(self, tick: int, height: int) -> int:
        return min(max(self.rate * tick + self.lead, 0), height)

    def ticks(self, height: int) -> tuple[int, int]:
        """The first and the last in which it makes a row."""
        return -((self.lead - 1) // self.rate), ceil_div(height - self.lead, self.rate)


class Demand(NamedTuple):
    """In tick t the readers of a tensor need its rows from `rate * t + low` up to `rate * t + high`."""

    rate: int
    low: int
    high: int
    last_reader: int

    @property
    def has_halo(self) -> bool:
        return self.high - self.low > self.rate


class Stripes(NamedTuple):
    nodes: Sequence[Node]
    paces: Sequence[Pace]
    demands: Mapping[Tensor, Demand | None]
    """For each tensor that the nodes read; None if they do not read it in step."""

    @property
    def first(self) -> int:
        return self.nodes[0].number

    @property
    def last(self) -> int:
        return self.nodes[-1].number

    def ring_rows(self, tensor: Tensor) -> int | None:
        """How many rows exist at a time of a tensor that only these nodes use, and in step."""
        demand = self.demands.get(tensor)
        if demand is None or tensor.first < self.first or tensor.last > self.last or tensor.is_visible:
            return None
        return min(max(demand.high - demand.low, demand.rate), tensor.height)

    def ticks(self) -> range:
        firsts, lasts = zip(*map(Pace.ticks, self.paces, (node.height for node in self.nodes)), strict=True)
        return range(min(firsts), max(lasts) + 1)


def _demand(node: Node, operand: Operand, pace: Pace, reverse: bool) -> Demand | None:
    """The operand's map, composed with the pace."""
    axis, step, first, reach, divisor = operand.box_map[ROWS]
    if axis != ROWS or not operand.by_rows:
        return None
    start = operand.first_row * divisor + first
    if reverse:
        end = start + (node.height - 1) * step + reach
        start = operand.tensor.height * divisor - end
    low = start + (pace.lead - pace.rate) * step
    high = start + (pace.lead - 1) * step + reach
    return Demand(pace.rate * step // divisor, low // divisor, ceil_div(high, divisor), node.number)


def _joined(first: Demand | None, second: Demand | None) -> Demand | None:
    if first is None or second is None or first.rate != second.rate:
        return None
    last_reader = max(first.last_reader, second.last_reader)
    return Demand(first.rate, min(first.low, second.low), max(first.high, second.high), last_reader)


def writes_whole_rows(node: Node) -> bool:
    return node.output.by_rows and node.height == node.output.tensor.height


def stripes_ending_at(graph: Graph, last: int, rate: int, reverse: bool = False) -> Iterator[Stripes]:
    """The ways to stripe ever longer runs of nodes that end at `last`, which makes `rate` rows a tick."""
    paces: tuple[Pace, ...] = ()
    demands: dict[Tensor, Demand | None] = {}
    written: set[Tensor] = set()
    tick_count = 0.0
    for number in range(last, max(last - MAX_FUSED, -1), -1):
        node = graph.nodes[number]
        if not isinstance(node, Node) or node.height == 1 or not node.model.can_cut(ROWS):
            return
        # A variable's readers must be done before a later node starts to write it.
        if any(operand.tensor in written for operand in node.inputs):
            return
        target = node.output.tensor
        written.add(target)
        tick_count = tick_count or node.height / rate
        demand = demands.get(target)
        if target not in demands:
            rows = max(round(node.height / tick_count), 1)
            pace = Pace(rows, rows)
        elif demand is not None and writes_whole_rows(node):
            pace = Pace(demand.rate, demand.high)
        else:
            return
        # Where one input row makes several output rows, a stripe takes all of them.
        granule = math.lcm(*(operand.box_map[ROWS].period for operand in node.inputs))
        if pace.rate % granule:
            return
        if pace.lead % granule:
            pace = Pace(pace.rate, round_up(pace.lead, granule))
            demands[target] = demand and demand._replace(high=pace.lead)
        paces = (pace, *paces)
        for operand in node.inputs:
            own = _demand(node, operand, pace, reverse)
            demands[operand.tensor] = _joined(demands[operand.tensor], own) if operand.tensor in demands else own
        yield Stripes(graph.kernels_between(number, last), paces, dict(demands))
