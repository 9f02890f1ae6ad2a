"""What a pass demands of tile IR beyond its verifier: that the passes before it have run, and that it suits the chip.

The scheduler's own decisions always pass. These are for IR that someone has edited, or given another target.
"""

from collections.abc import Sequence

from ...dialects.constraints import place_of
from ...dialects.tile.storage import Space
from ...hardware.architecture import Architecture
from ...hardware.boxes import CHANNELS, COLUMNS, ROWS
from ...hardware.computations import Encoded
from ...hardware.errors import NpuError
from ...hardware.systems import System
from .graph import CpuNode, Graph
from .steps import Action, Launch, Load
from .tables import TableSlots


def check_allocated(graph: Graph) -> None:
    for tensor in graph.tensors:
        buffer = graph.buffers[tensor]
        if buffer.offset is None and not buffer.space.is_apart:
            raise NpuError("a buffer has no offset; run tile-allocate first")


def check_storage(graph: Graph, system: System) -> None:
    for tensor in graph.tensors:
        if graph.buffers[tensor].space is Space.CACHE and not system.has_dedicated_cache:
            raise NpuError(f"a buffer is in the cache, and {system.memory_mode} has none; run tile-fuse again")
    for node in graph.kernels:
        for index, operand in zip((*node.model.memory_inputs, None), node.operands, strict=True):
            if graph.buffers[operand.tensor].in_bricks and not node.model.takes_bricks(index):
                raise NpuError(f"{place_of(node.op.computation)} has an operand in bricks, where the chip needs NHWC")


def _box_fault(launch: Launch) -> str | None:
    node, box, configuration, _ = launch
    for name, axis in (("rows", ROWS), ("columns", COLUMNS), ("channels", CHANNELS)):
        if box[axis] != node.box[axis] and not node.model.can_cut(axis):
            return f"its {name} cannot be cut"
    return node.model.fault_in(box, configuration)


def _constants_fault(launch: Launch) -> str | None:
    node, box, configuration, constants = launch
    given = [constant.encoded if isinstance(constant, Load) else constant for constant in constants]
    records, weights, tables, _ = (sum(parts, ()) for parts in zip(Encoded(), *given, strict=True))
    streams = node.model.streams(box.channels, configuration) if node.has_streams else Encoded()
    if Encoded(records, weights) != streams or Encoded(tables=tables) != (node.model.table() or Encoded()):
        return "its constants are not those of its op, box and configuration"
    spaces = [constant.space if isinstance(constant, Load) else None for constant in constants]
    if any(encoded.tables and space is not Space.TABLES for encoded, space in zip(given, spaces, strict=True)):
        return "its table is not fetched"
    return None


def check_actions(graph: Graph, actions: Sequence[Action], architecture: Architecture) -> None:
    check_allocated(graph)
    check_storage(graph, architecture.system)
    tables = TableSlots(architecture.table_memory)
    for action in actions:
        if isinstance(action, CpuNode):
            tables.forget()
        elif isinstance(action, Load):
            _check_load(action, tables, architecture.system)
        elif fault := _box_fault(action) or _constants_fault(action) or _table_fault(action, tables):
            raise NpuError(f"a step of {place_of(action.node.op.computation)} does not suit the chip: {fault}")


def _check_load(load: Load, tables: TableSlots, system: System) -> None:
    if load.space is Space.CACHE and not system.has_dedicated_cache:
        raise NpuError(f"constants are fetched to the cache, and {system.memory_mode} has none; run tile-fuse again")
    if load.space is Space.TABLES:
        if load.offset not in tables.offsets_for(load.encoded):
            raise NpuError(f"the chip has no place for a table of {load.encoded.size} bytes at offset {load.offset}")
        tables.put(load)


def _table_fault(launch: Launch, tables: TableSlots) -> str | None:
    loads = [each for each in launch.constants if isinstance(each, Load) and each.space is Space.TABLES]
    if not loads:
        tables.run_without_table(0)
    return None if all(map(tables.holds, loads)) else "its table has been lost since it was fetched"
