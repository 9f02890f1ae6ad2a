"""Separate I/O regions: a program reads its inputs through region 3, and writes its outputs through region 4."""

from collections.abc import Sequence
from itertools import groupby

from xdsl.ir import SSAValue

from ...dialects.effects import is_mutable
from ...hardware.errors import NpuError
from ...hardware.geometry import round_up
from ...hardware.payload import INPUT_REGION, OUTPUT_REGION
from ..legalize.addressing import is_npu_work
from .graph import ALIGNMENT, Graph, Node, Tensor


def set_apart(graph: Graph) -> None:
    """Take the tensors that both the CPU and a kernel use out of the scratch memory."""
    for tensor in graph.tensors:
        tensor.is_apart = tensor.is_visible and bool(tensor.accesses)
        if tensor.is_apart and is_mutable(tensor.value):
            raise NpuError("--separate-io-regions is not supported for a model that keeps state on the NPU")


def _region_of(tensor: Tensor) -> int:
    return OUTPUT_REGION if is_npu_work(tensor.value.owner) else INPUT_REGION


def _lay_out(graph: Graph, region: int) -> tuple[dict[Tensor, int], int]:
    """Offsets for a region's tensors, one after another, and the bytes that they take."""
    offsets: dict[Tensor, int] = {}
    end = 0
    for tensor in dict.fromkeys(graph.tensor_of.values()):
        if tensor.is_apart and _region_of(tensor) == region:
            offsets[tensor] = round_up(end, tensor.alignment)
            end = offsets[tensor] + tensor.size
    return offsets, max(end, ALIGNMENT)


def io_addresses(graph: Graph) -> dict[Tensor, tuple[int, int]]:
    """Each program has its own addresses. Several programs have one input and one output each, at offset 0."""
    is_alone = sum(is_npu for is_npu, _ in groupby(isinstance(node, Node) for node in graph.nodes)) == 1
    return {
        tensor: (region, offset if is_alone else 0)
        for region in (INPUT_REGION, OUTPUT_REGION)
        for tensor, offset in _lay_out(graph, region)[0].items()
    }


class IoAreas:
    """Room in the arena, from `start` on, for all inputs and then for all outputs."""

    def __init__(self, graph: Graph, start: int, alignment: int) -> None:
        self.spans: list[tuple[int, int]] = []
        self.offsets: dict[Tensor, int] = {}
        for region in (INPUT_REGION, OUTPUT_REGION):
            (offsets, size), start = _lay_out(graph, region), round_up(start, alignment)
            self.spans.append((start, size))
            self.offsets |= {tensor: start + offset for tensor, offset in offsets.items()}
            start += size
        self.end = start


def is_one_to_one(graph: Graph, nodes: Sequence[Node], inputs: Sequence[SSAValue], outputs: Sequence[SSAValue]) -> bool:
    """Whether a program's only input and only output are regions 3 and 4 by their places among its operands."""
    used = {operand.tensor for node in nodes for operand in (*node.inputs, node.output) if operand.tensor.is_apart}
    return len(inputs) == len(outputs) == 1 and used == {graph.tensor_of.get(value) for value in (*inputs, *outputs)}
