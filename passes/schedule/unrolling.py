"""From a plan's groups to the steps that the accelerator takes."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection

from ...hardware.boxes import within_registers
from .fusion import Fuser, Group, Plan
from .graph import CpuNode, Node
from .steps import Reservation, Step, Tiling
from .stripes import stripes_ending_at


class _Unroller:
    def __init__(self, fuser: Fuser) -> None:
        self._graph = fuser.graph
        self._time = fuser.time
        self.steps: list[Step | CpuNode] = []
        self.buffers = dict(fuser.buffers)
        self.reservations: list[Reservation] = []

    def add(self, group: Group, reverse: bool) -> None:
        start = len(self.steps)
        weight_bytes = group.weight_bytes
        if group.slice_depth is not None:
            self._add_slices(group, group.slice_depth)
        elif group.rate is not None:
            weight_bytes = self._add_stripes(group, group.rate, reverse)
        else:
            node = self._graph.nodes[group.first]
            if isinstance(node, Node):
                self._add_step(Step(node, node.box))
            else:
                self.steps.append(node)
        if weight_bytes:
            self.reservations.append(Reservation(start, len(self.steps) - 1, weight_bytes))

    def _add_step(self, step: Step, reverse: bool = False) -> None:
        maps = (operand.box_map for operand in step.node.inputs)
        boxes = within_registers(step.box, maps)
        self.steps += [step._replace(box=box) for box in (reversed(boxes) if reverse else boxes)]

    def _add_slices(self, group: Group, depth: int) -> None:
        nodes = self._graph.kernels_between(group.first, group.last)
        for start in range(0, nodes[0].depth, depth):
            stop = min(start + depth, nodes[0].depth)
            for node in nodes:
                self._add_step(Step(node, node.box.with_channels(start, stop)))
        for node in nodes[:-1]:
            self.buffers[node.output.tensor] = self.buffers[node.output.tensor].as_slice(depth)

    def _add_stripes(self, group: Group, rate: int, reverse: bool) -> int:
        """Returns the exact size of the streams that are staged."""
        ways = stripes_ending_at(self._graph, group.last, rate, reverse)
        stripes = next(each for each in ways if each.first == group.first)
        staged = group.weight_bytes > 0
        paces = dict(zip(stripes.nodes, stripes.paces, strict=True))
        likes = {node: self._time.stripe_choice(node, pace.rate, staged).configuration for node, pace in paces.items()}
        for tick in stripes.ticks():
            for node, pace in paces.items():
                start = pace.rows_after(tick - 1, node.height)
                stop = pace.rows_after(tick, node.height)
                if start < stop:
                    rows = (node.height - stop, node.height - start) if reverse else (start, stop)
                    self._add_step(Step(node, node.box.with_rows(*rows), likes[node]), reverse)
        for tensor in stripes.demands:
            if ring_rows := stripes.ring_rows(tensor):
                self.buffers[tensor] = self.buffers[tensor].as_ring(ring_rows)
        if not staged:
            return 0
        return sum(node.model.streams(node.box.channels, likes[node]).size for node in paces if node.has_streams)


def tiling_of(plan: Plan, fuser: Fuser, upward: Collection[Group] = ()) -> Tiling:
    """The stripes of the `upward` groups start at the bottom row."""
    unroller = _Unroller(fuser)
    for group in plan.groups:
        unroller.add(group, group in upward)
    return Tiling(unroller.steps, unroller.buffers, unroller.reservations)


def steps_of(plan: Plan, tiling: Tiling) -> dict[Group, range]:
    numbers = [(step.node if isinstance(step, Step) else step).number for step in tiling.steps]
    # The steps of a group are in no order, but come after those of the group before.
    return {group: range(bisect_left(numbers, group.first), bisect_right(numbers, group.last)) for group in plan.groups}
