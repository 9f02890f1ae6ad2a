"""From a plan's groups to the steps that the accelerator takes."""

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
        self._goes_up = False

    def add(self, group: Group) -> None:
        start = len(self.steps)
        weight_bytes = group.weight_bytes
        if group.slice_depth is not None:
            self._add_slices(group, group.slice_depth)
        elif group.rate is not None:
            weight_bytes = self._add_stripes(group, group.rate)
        else:
            node = self._graph.nodes[group.first]
            self.steps.append(Step(node, node.box) if isinstance(node, Node) else node)
        if weight_bytes:
            self.reservations.append(Reservation(start, len(self.steps) - 1, weight_bytes))

    def _add_slices(self, group: Group, depth: int) -> None:
        nodes = self._graph.kernels_between(group.first, group.last)
        for start in range(0, nodes[0].depth, depth):
            stop = min(start + depth, nodes[0].depth)
            self.steps += [Step(node, node.box.with_channels(start, stop)) for node in nodes]
        for node in nodes[:-1]:
            self.buffers[node.output.tensor] = self.buffers[node.output.tensor].as_slice(depth)

    def _add_stripes(self, group: Group, rate: int) -> int:
        """Returns the exact size of the streams that are staged."""
        # An output that takes over its input's rows starts below it going down, and above it going up.
        # Alternating keeps a chain of them from drifting through memory.
        reverse = self._goes_up and group.overlaps
        self._goes_up ^= group.overlaps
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
                    self.steps.append(Step(node, node.box.with_rows(*rows), likes[node]))
        for tensor in stripes.demands:
            if ring_rows := stripes.ring_rows(tensor):
                self.buffers[tensor] = self.buffers[tensor].as_ring(ring_rows)
        if not staged:
            return 0
        return sum(node.model.streams(node.box.channels, likes[node]).size for node in paces if node.has_streams)


def tiling_of(plan: Plan, fuser: Fuser) -> Tiling:
    unroller = _Unroller(fuser)
    for group in plan.groups:
        unroller.add(group)
    return Tiling(unroller.steps, unroller.buffers, unroller.reservations)
