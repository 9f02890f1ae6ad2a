"""Which tensors are stored in 16-channel bricks."""

from ...hardware.geometry import BRICK
from ...hardware.operations import Function
from .blocks import BlockSearch
from .graph import Graph, Node, Operand, Tensor


def _is_box(operand: Operand) -> bool:
    """Whether an access is a plain box that starts on a brick."""
    tensor = operand.tensor
    depth, start = tensor.shape[2], operand.offset % tensor.shape[2]
    has_pixels = operand.shape[1] == 1 or operand.column_stride == depth
    return operand.keeps_to_rows and has_pixels and start % BRICK == 0 and start + operand.shape[2] <= depth


def _allows_bricks(tensor: Tensor, nodes: list[Node]) -> bool:
    _, width, depth = tensor.shape
    if tensor.is_visible or tensor.element_bytes == 4 or depth <= BRICK or not all(map(_is_box, tensor.accesses)):
        return False
    if width == 1 or any(node.function is Function.REDUCE_SUM and node.inputs[0].tensor is tensor for node in nodes):
        return False
    # A write may destroy the rest of its last brick.
    ends = (node.output.offset % depth + node.depth for node in nodes if node.output.tensor is tensor)
    return all(end % BRICK == 0 or end == depth for end in ends)


def choose_layouts(graph: Graph, search: BlockSearch, tolerance: float) -> None:
    """Bricks pad the depth to 16. A tensor stays dense if its kernels then take at most `tolerance` times as long."""
    users: dict[Tensor, list[Node]] = {tensor: [] for tensor in graph.tensors}
    for node in graph.nodes:
        if isinstance(node, Node):
            for tensor in dict.fromkeys(operand.tensor for operand in (*node.inputs, node.output)):
                users.get(tensor, []).append(node)
    for tensor, nodes in users.items():
        tensor.in_bricks = _allows_bricks(tensor, nodes)

    # Tensors that an elementwise kernel joins share a layout, so that it can work in place.
    groups = {tensor: [tensor] for tensor in users if tensor.in_bricks and tensor.shape[2] % BRICK}
    for node in graph.nodes:
        if isinstance(node, Node) and node.is_one_to_one and node.output.tensor in groups:
            for source in node.inputs:
                mine, theirs = groups[node.output.tensor], groups.get(source.tensor)
                if theirs is not None and theirs is not mine and source.tensor.shape == node.output.tensor.shape:
                    theirs += mine
                    groups.update(dict.fromkeys(mine, theirs))
    for group in {id(group): group for group in groups.values()}.values():
        nodes = list(dict.fromkeys(node for tensor in group for node in users[tensor]))
        cycles: dict[bool, float] = {}
        for in_bricks in (True, False):
            for tensor in group:
                tensor.in_bricks = in_bricks
            cycles[in_bricks] = sum(search.best(node).cycles for node in nodes)
        for tensor in group:
            tensor.in_bricks = cycles[False] > tolerance * cycles[True]
