"""The scheduler's view of a function: nodes in order, and the tensors between them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Operation, Region, SSAValue

from ...dialects.constraints import place_of
from ...dialects.effects import is_mutable
from ...dialects.functions import is_source
from ...dialects.npu import ops as npu
from ...dialects.tensors import bytes_of, element_of, is_tensor, shape_of, size_of, tensor_type
from ...dialects.tfl.model import TensorLabel, set_labels
from ...hardware.errors import NpuError
from ...hardware.geometry import BRICK, POINT, Shape, Upscale, Window, round_up
from ...hardware.operations import Element, Function, OperandScales, Scale
from ...hardware.output import PLAIN, Output
from ...hardware.packed import Packed
from ...hardware.u55.commands import Scalar
from ..legalize.addressing import is_npu_work, is_readable, is_writable, locate

ALIGNMENT = 16
_POOLS = {
    npu.PoolKind.MAX: Function.MAX_POOL,
    npu.PoolKind.SUM: Function.AVERAGE_POOL,
    npu.PoolKind.AVERAGE: Function.AVERAGE_POOL,
}
_COMMUTATIVE = (Function.ADD, Function.MUL, Function.MIN, Function.MAX)


@dataclass(eq=False)
class Tensor:
    value: SSAValue
    shape: Shape
    element_bytes: int
    constant: bytes | None = None
    is_visible: bool = False
    """The CPU reads or writes it, so it is dense and lies in the arena."""
    first: int = -1
    """The first node that writes it, or -1 if it exists from the start."""
    last_write: int = -1
    last: int = -1
    """The last node that uses it, or the node count if it outlives the function."""
    accesses: list["Operand"] = field(default_factory=list["Operand"])
    has_rows: bool = False
    """Every access keeps to the rows, so they can be made and dropped one by one."""
    in_bricks: bool = False
    is_spilled: bool = False
    """With a dedicated cache: it lies in the arena, not the cache."""
    alignment: int = ALIGNMENT
    is_apart: bool = False
    """With separate I/O regions: kernels reach it through the input region or the output region."""

    @property
    def row_elements(self) -> int:
        return self.shape[1] * self.shape[2]

    @property
    def row_bytes(self) -> int:
        _, width, depth = self.shape
        return width * (round_up(depth, BRICK) if self.in_bricks else depth) * self.element_bytes

    @property
    def size(self) -> int:
        return round_up(self.shape[0] * self.row_bytes, ALIGNMENT)


class Operand(NamedTuple):
    """A feature map within a tensor. The offset and the strides count elements of the dense tensor."""

    tensor: Tensor
    shape: Shape
    offset: int
    row_stride: int
    column_stride: int
    element: Element
    zero_point: int = 0

    @property
    def first_row(self) -> int:
        return self.offset // self.tensor.row_elements

    @property
    def keeps_to_rows(self) -> bool:
        (height, width, depth), row = self.shape, self.tensor.row_elements
        start, reach = self.offset % row, (width - 1) * self.column_stride
        is_inside = start + min(reach, 0) >= 0 and start + max(reach, 0) + depth <= row
        return self.element.size == self.tensor.element_bytes and is_inside and (height == 1 or self.row_stride == row)

    def has_same_addresses(self, other: "Operand") -> bool:
        """Whether the two would be the same bytes if their tensors started at one address."""
        mine, theirs = self.tensor, other.tensor
        same_layout = mine.in_bricks == theirs.in_bricks and (mine.shape == theirs.shape or not mine.in_bricks)
        is_whole = math.prod(self.shape) * self.element.size == math.prod(mine.shape) * mine.element_bytes
        return (
            same_layout
            and is_whole
            and mine.size == theirs.size
            and self[1:5] == other[1:5]
            and self.element.size == other.element.size
        )


@dataclass(eq=False)
class Node:
    """A kernel at its full size."""

    op: Operation
    function: Function
    inputs: list[Operand]
    output: Operand
    window: Window = POINT
    stage: Output = PLAIN
    weights: Packed | None = None
    divides: bool = False
    scalar: Scalar | None = None
    swapped: bool = False
    operand_scales: OperandScales | None = None

    @property
    def height(self) -> int:
        return self.output.shape[0]

    @property
    def depth(self) -> int:
        return self.output.shape[2]

    @property
    def has_streams(self) -> bool:
        return self.weights is not None or self.stage.channels is not None

    @property
    def is_one_to_one(self) -> bool:
        return self.function.is_elementwise or (self.function is Function.AVERAGE_POOL and self.window == POINT)

    @property
    def can_stripe(self) -> bool:
        return self.height > 1 and (
            self.window.upscale is Upscale.NONE or self.window._replace(upscale=Upscale.NONE) == POINT
        )

    def follows_rows(self, operand: Operand) -> bool:
        """Whether a stripe of the output needs only a stripe of this input."""
        return operand.tensor.has_rows and not (self.function.is_elementwise and operand.shape[0] != self.height)

    def input_rows(self, operand: Operand, rows: tuple[int, int]) -> tuple[int, int]:
        if self.function.is_elementwise:
            return rows if operand.shape[0] == self.height else (0, 1)
        return self.window.input_range(0, *rows, operand.shape[0])


class CpuNode(NamedTuple):
    op: Operation
    tensors: list[Tensor]


class Graph(NamedTuple):
    nodes: list[Node | CpuNode]
    tensors: list[Tensor]
    """Those that need memory, so no constants."""
    tensor_of: dict[SSAValue, Tensor]
    """For each value that the CPU sees."""
    rooms: dict[Operation, Tensor]
    """For each call, the part of the arena in which its subgraphs work."""

    @property
    def has_kernels(self) -> bool:
        return any(isinstance(node, Node) for node in self.nodes)

    @property
    def has_state(self) -> bool:
        return any(is_mutable(tensor.value) for tensor in self.tensors)


def _three_axes(shape: tuple[int, ...]) -> Shape:
    *outer, width, depth = (1, 1, *shape)
    return math.prod(outer), width, depth


class _GraphBuilder:
    def __init__(self, function: FuncOp) -> None:
        self.nodes: list[Node | CpuNode] = []
        self.roots: dict[SSAValue, Tensor] = {}
        self.visible: dict[SSAValue, Tensor] = {}
        self._homes = {
            part: (op.result, placement)
            for op in function.body.ops
            if isinstance(op, npu.AssembleOp)
            for part, placement in zip(op.operands, op.parameters.placements, strict=True)
        }

        self._stored = {op.operands[1]: op.input for op in function.body.ops if isinstance(op, npu.StoreOp)}

    def root(self, value: SSAValue) -> Tensor:
        value = self._stored.get(value, value)
        if value not in self.roots:
            constant = value.owner.parameters.value.data if isinstance(value.owner, npu.ConstantOp) else None
            self.roots[value] = Tensor(value, _three_axes(shape_of(value)), bytes_of(value) // size_of(value), constant)
        return self.roots[value]

    def _use(self, tensor: Tensor, writes: bool) -> Tensor:
        tensor.last = len(self.nodes)
        if writes:
            tensor.first, tensor.last_write = (tensor.last if tensor.last_write < 0 else tensor.first, tensor.last)
        return tensor

    def _operand(self, op: Operation, value: SSAValue, zero_point: int, writes: bool = False) -> Operand:
        location = locate(value)
        if location is not None and location.root in self._homes:
            root, placement = self._homes[location.root]
            inner = placement if value is location.root else placement.then(location.strided)
            location = inner and location._replace(root=root, strided=inner)
        is_legal = is_writable if writes else is_readable
        if location is None or len(shape_of(value)) != 4 or shape_of(value)[0] != 1 or not is_legal(location.strided):
            raise NpuError(f"{place_of(op)} is not one kernel; run npu-legalize and npu-materialize first")
        (_, height, width, depth), (_, row_stride, column_stride, _), offset = location.strided
        tensor = self._use(self.root(location.root), writes)
        if not tensor.accesses and not is_npu_work(location.root.owner) and location.strided.is_contiguous:
            # The CPU gives an input any shape. What matters is how its first reader sees it.
            is_whole = size_of(value) == math.prod(tensor.shape) and element_of(value).size == tensor.element_bytes
            tensor.shape = (height, width, depth) if is_whole else tensor.shape
        column_stride = column_stride if width > 1 else depth
        row_stride = row_stride if height > 1 else width * depth
        operand = Operand(
            tensor, (height, width, depth), offset, row_stride, column_stride, element_of(value), zero_point
        )
        tensor.accesses.append(operand)
        return operand

    def add_kernel(self, op: npu.AnyCompute) -> None:
        operands = list(zip(op.operands, op.zero_points, strict=False))
        output = self._operand(op, op.result, op.output.zero_point, writes=True)
        node = Node(op, Function.AVERAGE_POOL, [], output, op.window, op.output)
        if isinstance(op, npu.ElementwiseOp):
            operands = _arrange_elementwise(op, node, operands)
        elif isinstance(op, npu.PoolOp):
            node.function, node.divides = (_POOLS[op.parameters.kind], op.parameters.kind is npu.PoolKind.AVERAGE)
        elif isinstance(op, npu.Conv2DOp | npu.DepthwiseOp):
            node.function = Function.CONV if isinstance(op, npu.Conv2DOp) else Function.DEPTHWISE
            node.weights = op.parameters.weights
        elif isinstance(op, npu.ReduceSumOp):
            node.function = Function.REDUCE_SUM
        node.inputs = [self._operand(op, value, zero_point) for value, zero_point in operands]
        self.nodes.append(node)

    def show(self, op: Operation, value: SSAValue, writes: bool) -> Tensor | None:
        """Record that the CPU uses a value. Constants and values of unknown size get no memory from us."""
        if not is_tensor(value) or not bytes_of(value):
            return None
        root = value
        if is_npu_work(value.owner):
            location = locate(value)
            if location is None or not location.strided.is_contiguous or location.root in self._homes:
                raise NpuError(f"{place_of(op)} reads a view; run npu-materialize first")
            root = location.root
        elif not writes and value not in self.roots:
            return None
        tensor = self.visible[value] = self._use(self.root(root), writes)
        tensor.is_visible = True
        return tensor

    def add_cpu_op(self, op: Operation) -> None:
        # A custom operator may size a result when it runs, and leave its shape empty in the file.
        is_custom = getattr(getattr(op, "parameters", None), "custom_code", None) is not None
        results = [result for result in op.results if not is_custom or shape_of(result)]
        tensors = [
            *(self.show(op, value, False) for value in op.operands),
            *(self.show(op, value, True) for value in results),
        ]
        if not isinstance(op, ReturnOp):
            self.nodes.append(CpuNode(op, [tensor for tensor in tensors if tensor]))


def _arrange_elementwise(
    op: npu.ElementwiseOp, node: Node, operands: list[tuple[SSAValue, int]]
) -> list[tuple[SSAValue, int]]:
    """Only the second input can be broadcast or a scalar. Returns the operands that stay in memory."""
    node.function, node.operand_scales = op.parameters.function, op.parameters.operand_scales
    if node.function in (Function.ADD, Function.SUB):
        node.operand_scales = node.operand_scales or OperandScales()
    if len(operands) == 1:
        return operands
    is_small = [size_of(value) < size_of(op.result) or isinstance(value.owner, npu.ConstantOp) for value, _ in operands]
    scales = node.operand_scales
    has_two_scales = scales is not None and scales.mode == 0 and scales.first.multiplier != scales.second
    may_swap = size_of(op.operands[1]) == size_of(op.result) and not (has_two_scales and node.function is Function.SUB)
    if is_small[0] and may_swap:
        operands, node.swapped = operands[::-1], node.function not in _COMMUTATIVE
        if scales is not None and not node.swapped:
            exchanged = OperandScales(0, Scale(scales.second), scales.first.multiplier, scales.rounding)
            node.operand_scales = scales._replace(mode=3 - scales.mode) if scales.mode else exchanged
    value, zero_point = operands[1]
    if (array := npu.constant_value(value)) is not None and array.size == 1 and element_of(value).bits < 32:
        node.scalar = Scalar(int(array.item()), element_of(value), zero_point)
        return operands[:1]
    return operands


def _room(size: int, index: int) -> Tensor:
    holder = Block(arg_types=[tensor_type((size,), Element.U8)])
    holder_function = FuncOp("room", (holder.arg_types, ()), Region(holder))
    set_labels(holder_function.args, [TensorLabel("the subgraphs of a loop or a branch")])
    return Tensor(holder.args[0], (1, 1, size), 1, is_visible=True, first=index, last_write=index, last=index)


def build_graph(function: FuncOp, room_sizes: Mapping[Operation, int]) -> Graph:
    builder = _GraphBuilder(function)
    for argument in function.args:
        if is_tensor(argument) and bytes_of(argument):
            builder.visible[argument] = builder.root(argument)
            builder.root(argument).is_visible = True
    for op in function.body.ops:
        if isinstance(op, npu.PadOp | npu.LoadOp):
            raise NpuError(f"{place_of(op)} is not one kernel; run npu-legalize and npu-materialize first")
        if isinstance(op, npu.ComputeOp):
            builder.add_kernel(cast(npu.ComputeOp[Any], op))
        elif not is_npu_work(op) and not is_source(op):
            builder.add_cpu_op(op)
    tensors = [tensor for tensor in builder.roots.values() if tensor.constant is None]
    for tensor in tensors:
        if is_mutable(tensor.value):
            tensor.first, tensor.last, tensor.is_visible = -1, len(builder.nodes) + 1, True
            builder.visible[tensor.value] = tensor
            continue
        tensor.has_rows = tensor.shape[0] > 1 and all(access.keeps_to_rows for access in tensor.accesses)
    rooms: dict[Operation, Tensor] = {}
    for index, node in enumerate(builder.nodes):
        if isinstance(node, CpuNode) and room_sizes.get(node.op):
            rooms[node.op] = _room(room_sizes[node.op], index)
            node.tensors.append(rooms[node.op])
    return Graph(builder.nodes, [*tensors, *rooms.values()], builder.visible, rooms)
