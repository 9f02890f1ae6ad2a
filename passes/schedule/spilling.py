"""With a dedicated cache: which tensors lie in the arena instead."""

from bisect import bisect_right
from collections.abc import Iterable

from ...dialects.tile.storage import Buffer, Space, working_space
from ...hardware.systems import System
from .graph import Buffers, CpuNode, Graph


def undecided_buffers(graph: Graph, system: System) -> Buffers:
    """Every tensor whole and dense, and in the working space if it may be."""
    cpu_nodes = [node.number for node in graph.nodes if isinstance(node, CpuNode)]
    buffers = dict(graph.buffers)
    for tensor in graph.tensors:
        old = buffers[tensor]
        # Other users of the NPU may overwrite the cache between two of our programs.
        following = bisect_right(cpu_nodes, tensor.first)
        outlives_program = following < len(cpu_nodes) and cpu_nodes[following] < tensor.last
        space = Space.ARENA if outlives_program else working_space(system)
        space = old.space if tensor.is_visible else space
        buffers[tensor] = Buffer(old.shape, old.element_bytes, space=space, alignment=old.alignment)
    return buffers


def with_spills(graph: Graph, buffers: Buffers, tight_nodes: Iterable[int], cache_size: int) -> Buffers:
    """At each of these nodes that is still over the size, the largest tensor leaves the cache."""
    spilled = dict(buffers)
    for number in tight_nodes:
        live = [each for each in graph.tensors if each.first <= number <= each.last]
        sizes = {tensor: spilled[tensor].size for tensor in live if spilled[tensor].space is Space.CACHE}
        if sum(sizes.values()) > cache_size:
            largest = max(sizes, key=lambda tensor: (sizes[tensor], tensor.last))
            spilled[largest] = spilled[largest]._replace(space=Space.ARENA)
    return spilled
