"""From the scheduler's decisions to tile IR."""

from collections.abc import Sequence
from typing import cast

from xdsl.ir import Operation, SSAValue

from ...dialects.tfl.model import name_location
from ...dialects.tile import ops as tile
from ...dialects.tile.storage import Buffer
from ...hardware.computations import Encoded
from .graph import Buffers, CpuNode, Graph, Node
from .steps import Action, Launch, Load, Step, Tiling

_ROOM_NAME = "the subgraphs of a loop or a branch"


def write_buffers(graph: Graph, buffers: Buffers) -> None:
    for tensor in graph.tensors:
        cast(tile.BufferOp, tensor.value.owner).parameters = buffers[tensor]


def erase_reservations(graph: Graph) -> None:
    _erase(graph, (tile.ReserveOp,))


def _erase(graph: Graph, op_types: tuple[type[Operation], ...]) -> None:
    block = graph.function.body.block
    for op in [op for op in reversed(block.ops) if isinstance(op, op_types)]:
        block.erase_op(op)


class _Cursor:
    """Puts ops one after another in place of the old steps, each after the nodes that have begun."""

    def __init__(self, graph: Graph) -> None:
        _erase(graph, (tile.StepOp, tile.ReserveOp, tile.FetchOp, tile.EncodedOp))
        self._block = graph.function.body.block
        self._begun = -1
        self._waiting: list[Operation] = []

    def add(self, op: Operation) -> None:
        """The op goes just before the next step."""
        self._waiting.append(op)

    def reach(self, node: Node | CpuNode) -> None:
        if node.number > self._begun:
            self._begun = node.number
            self._last: Operation = node.op

    def add_step(self, node: Node, step: tile.Step, constants: Sequence[SSAValue] = ()) -> None:
        self.reach(node)
        self.add(tile.StepOp.build(step, [node.op.result, *constants]))
        self._block.insert_ops_after(self._waiting, self._last)
        self._last = self._waiting[-1]
        self._waiting = []


def write_tiling(graph: Graph, tiling: Tiling) -> None:
    write_buffers(graph, tiling.buffers)
    reservations = {reservation.first: reservation for reservation in tiling.reservations}
    cursor = _Cursor(graph)
    for number, step in enumerate(tiling.steps):
        if not isinstance(step, Step):
            cursor.reach(step)
            continue
        if number in reservations:
            _, last, size = reservations[number]
            cursor.add(tile.ReserveOp.build(tile.Reservation(size, last - number + 1)))
        kernel = step.node.op
        if kernel.parameters.like != step.like:
            kernel.parameters = kernel.parameters._replace(like=step.like)
        cursor.add_step(step.node, tile.Step(step.box))


def write_actions(graph: Graph, actions: Sequence[Action]) -> None:
    cursor = _Cursor(graph)
    values: dict[Encoded | Load, SSAValue] = {}

    def value_of(constant: Encoded | Load) -> SSAValue:
        if constant not in values:
            if isinstance(constant, Load):
                destination = tile.Destination(constant.space, constant.offset)
                op = tile.FetchOp.build(destination, [value_of(constant.source or constant.encoded)], [tile.DATA])
            else:
                op = tile.EncodedOp.build(constant, (), [tile.DATA])
            cursor.add(op)
            values[constant] = op.result
        return values[constant]

    for action in actions:
        if isinstance(action, Launch):
            constants = [value_of(constant) for constant in action.constants]
            cursor.add_step(action.node, tile.Step(action.box, action.configuration), constants)
        elif isinstance(action, Load):
            value_of(action)
        else:
            cursor.reach(action)


def write_room(call: Operation, size: int, alignment: int) -> None:
    """Give a call a part of the arena for its subgraphs, in place of any that it had."""
    buffer = Buffer((1, 1, size), alignment=alignment)
    if isinstance(call.prev_op, tile.RoomOp):
        cast(tile.BufferOp, call.prev_op.buffer.owner).parameters = buffer
        return
    assert call.parent is not None
    holder = tile.BufferOp.build(buffer, (), [tile.MEMORY])
    holder.location = name_location(_ROOM_NAME)
    call.parent.insert_ops_before([holder, tile.RoomOp.build(None, holder.results)], call)
