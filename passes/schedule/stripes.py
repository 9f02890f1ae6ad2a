"""Running consecutive nodes together, a stripe of rows at a time.

Time advances in ticks. After tick t a node has made `rate * t + lead` rows, which is just enough for the nodes after
it. Ticks below 0 fill the halos, so that no stripe is taller than its rate. In reverse, rows count from the bottom.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...hardware.geometry import Upscale, ceil_div
from .graph import CpuNode, Node, Operand, Tensor

MAX_FUSED = 14


class Pace(NamedTuple):
    rate: int
    lead: int

    def rows_after(self, tick: int, height: int) -> int:
        return min(max(self.rate * tick + self.lead, 0), height)


class Demand(NamedTuple):
    """In tick t the readers of a tensor need its rows from `rate * t + low` up to `rate * t + high`."""

    rate: int
    low: int
    high: int
    last_reader: int


class Stripes(NamedTuple):
    first: int
    """The index of the first node."""
    paces: tuple[Pace, ...]
    demands: dict[Tensor, Demand | None]
    """For each tensor that the nodes read; None if they do not read it in step."""


def _demand(node: Node, index: int, operand: Operand, pace: Pace, reverse: bool) -> Demand | None:
    if not node.follows_rows(operand):
        return None
    if node.window.upscale is not Upscale.NONE:
        start = operand.tensor.shape[0] - operand.first_row - node.height // 2 if reverse else operand.first_row
        return Demand(pace.rate // 2, start + (pace.lead - pace.rate) // 2, start + pace.lead // 2, index)
    stride, reach = node.window.stride[0], node.window.reach(0)
    start = operand.first_row - node.window.pad_before[0]
    if reverse:
        start = operand.tensor.shape[0] - (start + (node.height - 1) * stride + reach)
    low, high = start + (pace.lead - pace.rate) * stride, start + (pace.lead - 1) * stride + reach
    return Demand(pace.rate * stride, low, high, index)


def _joined(first: Demand | None, second: Demand | None) -> Demand | None:
    if first is None or second is None or first.rate != second.rate:
        return None
    return Demand(
        first.rate, min(first.low, second.low), max(first.high, second.high), max(first.last_reader, second.last_reader)
    )


def writes_whole_rows(node: Node) -> bool:
    return node.output.tensor.has_rows and node.height == node.output.tensor.shape[0]


def stripes_ending_at(nodes: list[Node | CpuNode], last: int, rate: int, reverse: bool = False) -> Iterator[Stripes]:
    """The ways to stripe ever longer runs of nodes that end at `last`, which makes `rate` rows a tick."""
    paces: list[Pace] = []
    demands: dict[Tensor, Demand | None] = {}
    written: set[Tensor] = set()
    ticks = 0.0
    for index in range(last, max(last - MAX_FUSED, -1), -1):
        node = nodes[index]
        if not isinstance(node, Node) or not node.can_stripe:
            return
        # A variable's readers must be done before a later node starts to write it.
        if any(operand.tensor in written for operand in node.inputs):
            return
        written.add(node.output.tensor)
        ticks = ticks or node.height / rate
        if node.output.tensor in demands:
            demand = demands[node.output.tensor]
            if demand is None or not writes_whole_rows(node):
                return
            pace = Pace(demand.rate, demand.high)
        else:
            pace = Pace(*[max(round(node.height / ticks), 1)] * 2)
        if node.window.upscale is not Upscale.NONE:
            # Each input row makes two output rows, so stripes start on even rows.
            if pace.rate % 2:
                return
            pace = Pace(pace.rate, pace.lead + pace.lead % 2)
            if demand := demands.get(node.output.tensor):
                demands[node.output.tensor] = demand._replace(high=pace.lead)
        paces.append(pace)
        for operand in node.inputs:
            demand = _demand(node, index, operand, pace, reverse)
            demands[operand.tensor] = _joined(demands[operand.tensor], demand) if operand.tensor in demands else demand
        yield Stripes(index, tuple(paces[::-1]), dict(demands))


def tick_range(paces: tuple[Pace, ...], heights: list[int]) -> range:
    first = min(-((pace.lead - 1) // pace.rate) for pace in paces)
    return range(
        first, max(ceil_div(height - pace.lead, pace.rate) for pace, height in zip(paces, heights, strict=True)) + 1
    )
