"""Which tensors are stored in 16-channel bricks."""

from ...hardware.architecture import Architecture
from ...hardware.feature_maps import Layout
from ...hardware.geometry import BRICK
from .graph import Buffers, Graph, Node, Tensor
from .timing import TimeModel


def _allows_bricks(tensor: Tensor, element_bytes: int, users: list[Node]) -> bool:
    _, width, depth = tensor.shape
    if tensor.is_visible or depth <= BRICK or width == 1:
        return False
    for node in users:
        for index, operand in zip((*node.model.memory_inputs, None), node.operands, strict=True):
            if operand.tensor is not tensor:
                continue
            if not node.model.takes_bricks(index) or not operand.access.keeps_to_bricks(tensor.shape, element_bytes):
                return False
            if index is None and not operand.access.spares_neighbours(tensor.shape):
                return False
    return True


def _joined_in_place(graph: Graph, tensors: list[Tensor]) -> list[list[Tensor]]:
    """Tensors that an elementwise kernel joins share a layout, so that it can work in place."""
    groups = {tensor: [tensor] for tensor in tensors}
    for node in graph.kernels:
        target = node.output.tensor
        if target not in groups:
            continue
        for source in node.replaceable_inputs:
            mine = groups[target]
            theirs = groups.get(source.tensor)
            if theirs is not None and theirs is not mine and source.tensor.shape == target.shape:
                theirs += mine
                groups.update(dict.fromkeys(mine, theirs))
    return list({id(group): group for group in groups.values()}.values())


def with_layouts(graph: Graph, buffers: Buffers, architecture: Architecture, tolerance: float) -> Buffers:
    """Bricks pad the depth to 16. A tensor stays dense if its kernels then take at most `tolerance` times as long."""
    users: dict[Tensor, list[Node]] = {tensor: [] for tensor in buffers}
    for node in graph.kernels:
        for tensor in dict.fromkeys(operand.tensor for operand in node.operands):
            users[tensor].append(node)
    allowed = [each for each in graph.tensors if _allows_bricks(each, buffers[each].element_bytes, users[each])]
    chosen = dict(buffers)
    chosen.update((tensor, buffers[tensor]._replace(layout=Layout.BRICKS)) for tensor in allowed)

    def cycles(nodes: list[Node], changed: Buffers) -> float:
        nearby = {operand.tensor: chosen[operand.tensor] for node in nodes for operand in node.operands}
        time = TimeModel(architecture, nearby | dict(changed))
        return sum(time.choice(node, node.box).cycles for node in nodes)

    padded = [tensor for tensor in allowed if tensor.shape[2] % BRICK]
    for group in _joined_in_place(graph, padded):
        nodes = list(dict.fromkeys(node for tensor in group for node in users[tensor]))
        dense = {tensor: buffers[tensor] for tensor in group}
        if cycles(nodes, dense) <= tolerance * cycles(nodes, {}):
            chosen.update(dense)
    return chosen
