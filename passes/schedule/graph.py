"""The scheduler's view of a function: nodes in order, and the tensors between them. None of it ever changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, cast

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ...dialects.npu.control import ControlOp
from ...dialects.tile.ops import KernelOp
from ...dialects.tile.storage import Access, Buffer
from ...hardware.architecture import KernelModel
from ...hardware.boxes import Box, BoxMap, operand_box
from ...hardware.computations import Computation
from ...hardware.geometry import Shape


@dataclass(frozen=True, eq=False)
class Tensor:
    value: SSAValue
    """Its tile.buffer, or its npu.constant."""
    shape: Shape
    constant: bytes | None
    origin: SSAValue | None
    """The argument, variable or CPU result that is bound to it."""
    is_visible: bool
    """The CPU reads or writes it."""
    is_state: bool
    first: int
    """The first node that writes it, or -1 if it exists from the start."""
    last_write: int
    last: int
    """The last node that uses it, or at least the node count if it outlives the function."""
    access_count: int
    """How many operands of kernels lie in it."""
    has_rows: bool
    """Some access keeps to the rows, so they may be made or dropped one by one."""

    @property
    def height(self) -> int:
        return self.shape[0]


Buffers = Mapping[Tensor, Buffer]
"""How and where each tensor is stored. A decision makes a new mapping."""


class Operand(NamedTuple):
    tensor: Tensor
    access: Access
    zero_point: int
    box_map: BoxMap
    by_rows: bool
    """Each of its rows lies within one of the tensor's. Otherwise each step counts as touching all of them."""

    @property
    def first_row(self) -> int:
        _, width, depth = self.tensor.shape
        return self.access.offset // (width * depth)

    def box_for(self, result_box: Box) -> Box:
        return operand_box(self.box_map, result_box, self.access.shape)


@dataclass(frozen=True, eq=False)
class Node:
    """A kernel at its full size."""

    number: int
    op: KernelOp
    computation: Computation
    model: KernelModel
    inputs: tuple[Operand, ...]
    """Those that the chip reads from memory."""
    output: Operand
    box: Box
    """All of the result."""
    height: int
    depth: int

    @property
    def operands(self) -> tuple[Operand, ...]:
        return *self.inputs, self.output

    @property
    def tensors(self) -> tuple[Tensor, ...]:
        return tuple(operand.tensor for operand in self.operands)

    @property
    def replaceable_inputs(self) -> list[Operand]:
        indices = zip(self.model.memory_inputs, self.inputs, strict=True)
        return [operand for index, operand in indices if index in self.model.replaceable_inputs]

    @property
    def has_streams(self) -> bool:
        return self.computation.has_streams


@dataclass(frozen=True, eq=False)
class CpuNode:
    """An operator of the CPU, or a branch or a loop. No transfer crosses it, and no tensor in the cache."""

    number: int
    op: Operation
    tensors: tuple[Tensor, ...]


class Graph(NamedTuple):
    function: FuncOp
    nodes: Sequence[Node | CpuNode]
    tensors: Sequence[Tensor]
    """Those that need memory, so no constants."""
    buffers: Buffers
    """As the IR had them, with the constants."""
    tensor_of: Mapping[SSAValue, Tensor]
    """For each value that the CPU sees."""
    rooms: Mapping[Operation, Tensor]
    """For each call, the part of the arena in which its subgraphs work."""

    @property
    def kernels(self) -> list[Node]:
        return [node for node in self.nodes if isinstance(node, Node)]

    @property
    def runs(self) -> list[list[Node]]:
        """The nodes of each program."""
        groups = groupby(self.nodes, lambda node: isinstance(node, Node))
        return [cast("list[Node]", list(group)) for is_kernel, group in groups if is_kernel]

    @property
    def is_linked(self) -> bool:
        """Whether the NPU takes the branches between the runs, which are then all one program."""
        return any(isinstance(node.op, ControlOp) for node in self.nodes)

    def kernels_between(self, first: int, last: int) -> Sequence[Node]:
        """For numbers that have no CPU node between them."""
        return cast("Sequence[Node]", self.nodes[first : last + 1])
