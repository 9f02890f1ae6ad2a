"""With a dedicated cache: which tensors lie in the arena instead."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence

from ...dialects.tile.storage import Buffer, Space, working_space
from ...hardware.systems import System
from .graph import Buffers, CpuNode, Graph, Tensor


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


def _cached_at(number: int, graph: Graph, buffers: Buffers) -> dict[Tensor, int]:
    """The size of each tensor that is in the cache while a node runs."""
    live = [each for each in graph.tensors if each.first <= number <= each.last]
    return {tensor: buffers[tensor].size for tensor in live if buffers[tensor].space is Space.CACHE}


def _largest(sizes: Mapping[Tensor, int]) -> Tensor:
    return max(sizes, key=lambda tensor: (sizes[tensor], tensor.last))


def with_spills(graph: Graph, buffers: Buffers, tight_nodes: Sequence[int], cache_size: int) -> Buffers:
    """At each of these nodes that is still over the size, the largest tensor leaves the cache."""
    spilled = dict(buffers)
    for number in tight_nodes:
        sizes = _cached_at(number, graph, spilled)
        if sum(sizes.values()) > cache_size:
            largest = _largest(sizes)
            spilled[largest] = spilled[largest]._replace(space=Space.ARENA)
    return spilled


def _cheapest(sizes: Mapping[Tensor, int], tight_nodes: Sequence[int], cache_size: int) -> Tensor:
    """The one that does most for the tight nodes, for each byte that then crosses the slower bus."""
    if max(sizes.values()) > cache_size:
        return _largest(sizes)
    excess = sum(sizes.values()) - cache_size

    def worth(tensor: Tensor) -> tuple[float, int]:
        helped = bisect_right(tight_nodes, tensor.last) - bisect_left(tight_nodes, tensor.first)
        # Squared, since a tensor that makes only part of the room leaves another to be spilled as well.
        relief = min(sizes[tensor], excess) ** 2
        return helped * relief / max(sizes[tensor] * tensor.access_count, 1), tensor.last

    return max(sizes, key=worth)


def with_few_spills(graph: Graph, buffers: Buffers, tight_nodes: Sequence[int], cache_size: int) -> Buffers:
    """Only one tensor leaves for all the tight nodes at which it is live, in the hope that stripes do the rest."""
    spilled = dict(buffers)
    helped_until = -1
    for number in tight_nodes:
        if number <= helped_until:
            continue
        sizes = _cached_at(number, graph, spilled)
        if sum(sizes.values()) > cache_size:
            cheapest = _cheapest(sizes, tight_nodes, cache_size)
            spilled[cheapest] = spilled[cheapest]._replace(space=Space.ARENA)
            helped_until = cheapest.last
    return spilled
