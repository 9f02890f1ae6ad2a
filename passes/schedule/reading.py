"""From tile IR to the scheduler's plain data."""

from typing import cast

from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation, SSAValue

from ...dialects.constraints import place_of
from ...dialects.effects import is_variable
from ...dialects.functions import is_source
from ...dialects.tile import ops as tile
from ...dialects.tile.storage import Access
from ...hardware.architecture import Architecture
from ...hardware.boxes import CHANNELS, COLUMNS, ROWS, AxisMap, Box, BoxMap
from ...hardware.computations import Encoded
from ...hardware.errors import NpuError
from .descriptions import constant_data, describe
from .graph import CpuNode, Graph, Node, Operand, Tensor
from .steps import Action, Launch, Load, Reservation, Step, Tiling

_IDENTITY = (AxisMap(ROWS), AxisMap(COLUMNS), AxisMap(CHANNELS))


class _Usage:
    """What is known of a buffer so far."""

    def __init__(self, value: SSAValue) -> None:
        self.value = value
        self.buffer = tile.buffer_of(value)
        self.origin: SSAValue | None = None
        self.is_visible = False
        self.first = self.last_write = self.last = -1
        self.accesses: list[Access] = []

    def write(self, number: int) -> None:
        if self.last_write < 0:
            self.first = number
        self.last_write = self.last = number

    def tensor(self, node_count: int) -> Tensor:
        buffer = self.buffer
        constant = constant_data(self.value)
        is_state = self.origin is not None and is_variable(self.origin)
        has_rows = constant is None and not is_state and buffer.shape[0] > 1
        return Tensor(
            value=self.value,
            shape=buffer.shape,
            constant=constant,
            origin=self.origin,
            is_visible=self.is_visible,
            is_state=is_state,
            first=-1 if is_state else self.first,
            last_write=self.last_write,
            last=node_count + 1 if is_state else self.last,
            access_count=len(self.accesses),
            has_rows=has_rows and any(each.keeps_to_rows(buffer.shape, buffer.element_bytes) for each in self.accesses),
        )


class _Survey:
    """One walk over a function, which finds its nodes and when each buffer is used."""

    def __init__(self, function: FuncOp) -> None:
        self.usages: dict[SSAValue, _Usage] = {}
        self.node_ops: list[Operation] = []
        self.seen: dict[SSAValue, _Usage] = {}
        """For each value that the CPU sees."""
        self.rooms: dict[Operation, _Usage] = {}
        self._room: _Usage | None = None
        for op in function.body.ops:
            if isinstance(op, tile.KernelOp):
                self._add_kernel(op)
            elif tile.is_tile_op(op):
                self._add_declaration(op)
            elif not is_source(op):
                self._add_cpu_op(op)

    def _add_kernel(self, op: tile.KernelOp) -> None:
        number = len(self.node_ops)
        self.node_ops.append(op)
        for value, access in op.accesses:
            if value not in self.usages:
                self.usages[value] = _Usage(value)
            self.usages[value].accesses.append(access)
            self.usages[value].last = number
        self.usages[op.operands[-1]].write(number)

    def _add_declaration(self, op: Operation) -> None:
        if isinstance(op, tile.BufferOp):
            self.usages[op.res] = _Usage(op.res)
        if not isinstance(op, tile.BindOp | tile.ResultOp | tile.RoomOp):
            return
        usage = self.usages[op.buffer]
        usage.is_visible = True
        if isinstance(op, tile.RoomOp):
            self._room = usage
            return
        self.seen[op.tensor] = usage
        if isinstance(op, tile.BindOp):
            usage.origin = op.tensor
            if self.node_ops and op.tensor.owner is self.node_ops[-1]:
                usage.write(len(self.node_ops) - 1)

    def _add_cpu_op(self, op: Operation) -> None:
        number = len(self.node_ops)
        for value in filter(self.seen.__contains__, op.operands):
            self.seen[value].last = number
        if self._room is not None:
            self._room.write(number)
            self.rooms[op] = self._room
            self._room = None
        if not isinstance(op, ReturnOp):
            self.node_ops.append(op)


def _operand(tensor: Tensor, access: Access, zero_point: int, box_map: BoxMap) -> Operand:
    by_rows = tensor.has_rows and access.keeps_to_rows(tensor.shape, tile.buffer_of(tensor.value).element_bytes)
    return Operand(tensor, access, zero_point, box_map, by_rows)


def _node(number: int, op: tile.KernelOp, tensors: dict[SSAValue, Tensor], architecture: Architecture) -> Node:
    *sources, target = (tensors[value] for value in op.operands)
    accesses = op.parameters
    computation, maps = describe(op)
    model = architecture.kernel_for(computation)
    operands = computation.operands
    inputs = tuple(
        _operand(sources[index], accesses.inputs[index], operands[index].zero_point, maps[index])
        for index in model.memory_inputs
    )
    output = _operand(target, accesses.output, computation.result.zero_point, _IDENTITY)
    height, _, depth = accesses.output.shape
    return Node(number, op, computation, model, inputs, output, Box.whole(accesses.output.shape), height, depth)


def read_graph(function: FuncOp, architecture: Architecture) -> Graph:
    survey = _Survey(function)
    tensors = {value: usage.tensor(len(survey.node_ops)) for value, usage in survey.usages.items()}
    tensor_of = {value: tensors[usage.value] for value, usage in survey.seen.items()}
    rooms = {call: tensors[usage.value] for call, usage in survey.rooms.items()}
    nodes: list[Node | CpuNode] = []
    for number, op in enumerate(survey.node_ops):
        if isinstance(op, tile.KernelOp):
            nodes.append(_node(number, op, tensors, architecture))
            continue
        used = [tensor_of[value] for value in (*op.operands, *op.results) if value in tensor_of]
        if op in rooms:
            used.append(rooms[op])
        nodes.append(CpuNode(number, op, tuple(used)))
    stored = [tensor for tensor in tensors.values() if tensor.constant is None]
    buffers = {tensors[value]: usage.buffer for value, usage in survey.usages.items()}
    return Graph(function, nodes, stored, buffers, tensor_of, rooms)


def read_tiling(graph: Graph) -> Tiling:
    nodes = {node.op: node for node in graph.nodes}
    steps: list[Step | CpuNode] = []
    reservations: list[Reservation] = []
    for op in graph.function.body.ops:
        if isinstance(op, tile.StepOp):
            box, configuration = op.parameters
            if configuration is not None:
                raise NpuError("the weights have their places already; run tile-fuse to start again")
            steps.append(Step(cast(Node, nodes[op.kernel]), box, op.kernel.parameters.like))
        elif isinstance(op, tile.ReserveOp):
            size, count = op.parameters
            reservations.append(Reservation(len(steps), len(steps) + count - 1, size))
        elif isinstance(node := nodes.get(op), CpuNode):
            steps.append(node)
    within = [each._replace(last=min(each.last, len(steps) - 1)) for each in reservations if each.first < len(steps)]
    return Tiling(steps, graph.buffers, within)


def read_actions(graph: Graph) -> list[Action]:
    nodes = {node.op: node for node in graph.nodes}
    constants: dict[SSAValue, Encoded | Load] = {}
    actions: list[Action] = []
    for op in graph.function.body.ops:
        if isinstance(op, tile.StepOp):
            box, configuration = op.parameters
            if configuration is None:
                raise NpuError(f"{place_of(op.kernel.computation)} has no configuration; run tile-prefetch first")
            given = tuple(constants[value] for value in op.operands[1:])
            actions.append(Launch(cast(Node, nodes[op.kernel]), box, configuration, given))
        elif isinstance(op, tile.EncodedOp):
            constants[op.res] = op.parameters
        elif isinstance(op, tile.FetchOp):
            source = constants[op.source]
            load = Load(op.encoded, *op.parameters, source if isinstance(source, Load) else None)
            constants[op.res] = load
            actions.append(load)
        elif isinstance(node := nodes.get(op), CpuNode):
            actions.append(node)
    return actions
