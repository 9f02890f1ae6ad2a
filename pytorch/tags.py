"""Corrections to the tags by which Arm's partitioner assigns nodes to delegates."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

from .upstream import ExportedProgram, GraphModule, Node

TAG = "delegation_tag"


def _has_cycle(module: GraphModule) -> bool:
    """Whether a delegate would wait for a node that waits for it."""
    needs: defaultdict[object, set[object]] = defaultdict(set)
    for node in module.graph.nodes:
        own = node.meta.get(TAG, node)
        needs[own] |= {source.meta.get(TAG, source) for source in node.all_input_nodes} - {own}
    try:
        TopologicalSorter(needs).prepare()
    except CycleError:
        return True
    return False


def _rounds(module: GraphModule) -> dict[Node, int]:
    """For each node, how often the work has come back to the CPU before it."""
    rounds: dict[Node, int] = {}
    for node in module.graph.nodes:
        is_on_cpu = TAG not in node.meta
        after = (rounds[source] + (is_on_cpu and TAG in source.meta) for source in node.all_input_nodes)
        rounds[node] = max(after, default=0)
    # A constant or a dequantisation must be in the delegate that reads it.
    for node in reversed(module.graph.nodes):
        if all(TAG in each.meta for each in (node, *node.users)):
            rounds[node] = min((rounds[user] for user in node.users), default=rounds[node])
    return rounds


def without_cycles(module: GraphModule, tags: set[str]) -> set[str]:
    """Arm's partitioner takes nodes out of delegates that it has formed, which can leave one on both sides of them."""
    if not _has_cycle(module):
        return tags
    tagged = [node for node in module.graph.nodes if TAG in node.meta]
    old = {node.meta[TAG] for node in tagged}
    rounds = _rounds(module)
    for node in tagged:
        node.meta[TAG] = f"{min(old)}_{rounds[node]}"
    return tags - old | {node.meta[TAG] for node in tagged}


def disown_wide_buffers(program: ExportedProgram) -> None:
    """A TOSA variable holds 8-bit integers. The program keeps any other state, and passes it in and out."""
    signature = program.graph_signature
    mutated = set(signature.buffers_to_mutate.values())
    for node in program.graph.nodes:
        if signature.inputs_to_buffers.get(node.name) in mutated and str(node.meta["val"].dtype) != "torch.int8":
            node.meta.pop(TAG, None)
