"""A schedule as IR: ethosu programs in place of the npu ops, and the memory plan."""

from itertools import groupby
from typing import Any, cast

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ...dialects.ethosu import ops as ethosu
from ...dialects.functions import return_of
from ...dialects.npu.target import Target
from ...dialects.records import RecordOp
from ...dialects.tensors import bytes_of, tensor_type
from ...dialects.tfl.model import label_of, name_location, set_labels
from ...hardware.errors import NpuError
from ...hardware.operations import Element
from ...hardware.payload import Framing
from ...hardware.systems import ARENA_REGION, CACHE_REGION, System
from ..legalize.addressing import is_npu_work
from .graph import ALIGNMENT, CpuNode, Graph, Node, Tensor
from .io_regions import IoAreas, is_one_to_one
from .placement import Program, Schedule
from .streams import ConstantPool

_SCRATCH_NAMES = {ARENA_REGION: "scratch", CACHE_REGION: "scratch_fast"}


def _byte_tensor(op_type: type[RecordOp[Any]], record: object, size: int, name: str) -> Operation:
    op = op_type.build(record, (), [tensor_type((size,), Element.U8)])
    op.location = name_location(name)
    return op


def _runs(graph: Graph) -> list[tuple[list[Node], int]]:
    """The nodes of each program, and the index of its last."""
    runs: list[tuple[list[Node], int]] = []
    count = 0
    for is_npu, group in groupby(graph.nodes, lambda node: isinstance(node, Node)):
        nodes = list(group)
        count += len(nodes)
        if is_npu:
            runs.append((cast(list[Node], nodes), count - 1))
    return runs


def exposes_state(graph: Graph) -> bool:
    """TFLite Micro lends the scratch memory to CPU kernels after the last operator that takes it, state and all.

    A last program that only stops prevents that.
    """
    return graph.has_state and isinstance(graph.nodes[-1], CpuNode)


def blank_schedule(graph: Graph, system: System) -> Schedule:
    """No commands, and every address 0. Its file has the same tables as that of any real schedule."""
    regions = (ARENA_REGION, CACHE_REGION) if system.has_dedicated_cache else (ARENA_REGION,)
    programs = [Program([]) for _ in _runs(graph)]
    addresses: dict[Tensor, tuple[int, int]] = dict.fromkeys(graph.tensors, (ARENA_REGION, 0))
    return Schedule(programs, ConstantPool(), addresses, dict.fromkeys(regions, 0), 0)


def _arena_layout(graph: Graph, schedule: Schedule, alignment: int) -> tuple[dict[Tensor, int], IoAreas]:
    offsets = {tensor: offset for tensor, (region, offset) in schedule.addresses.items() if region == ARENA_REGION}
    ends = [offset + tensor.size for tensor, offset in offsets.items() if tensor.is_visible]
    areas = IoAreas(graph, max(schedule.scratch_sizes[ARENA_REGION], ALIGNMENT, *ends), alignment)
    return offsets | areas.offsets, areas


def arena_bytes(graph: Graph, schedule: Schedule, alignment: int) -> int:
    """The arena of the model that `write_programs` would make."""
    offsets, areas = _arena_layout(graph, schedule, alignment)
    ends = [offsets[tensor] + bytes_of(value) for value, tensor in graph.tensor_of.items()]
    ends += [offsets[room] + room.shape[2] for room in graph.rooms.values()]
    if areas.offsets and not all(is_one_to_one(graph, *edges) for edges in _edges(graph)):
        ends.append(areas.end)
    return max(schedule.scratch_sizes[ARENA_REGION], ALIGNMENT, *ends)


def _edges(graph: Graph) -> list[tuple[list[Node], list[SSAValue], list[SSAValue]]]:
    """Each program's nodes, inputs and outputs."""
    edges: list[tuple[list[Node], list[SSAValue], list[SSAValue]]] = []
    unmade = [value for value in graph.tensor_of if is_npu_work(value.owner)]
    for nodes, last in _runs(graph):
        used = dict.fromkeys(operand.tensor.value for node in nodes for operand in (*node.inputs, node.output))
        inputs = [value for value in used if not is_npu_work(value.owner)]
        outputs = [value for value in unmade if graph.tensor_of[value].last_write <= last]
        unmade = [value for value in unmade if graph.tensor_of[value].last_write > last]
        edges.append((nodes, inputs, outputs))
    return edges


def _command_ops(program: Program) -> list[ethosu.CommandOp[Any]]:
    ops = [ethosu.command_op(command) for command, _ in program.commands]
    for op, (_, node) in zip(ops, program.commands, strict=True):
        if isinstance(op, ethosu.KernelOp):
            op.location = node.op.location
    return ops


def write_programs(
    function: FuncOp, graph: Graph, schedule: Schedule, target: Target, constant_data: bytes, base: int
) -> None:
    """`base` is where the function's part of the arena starts. Its streams address that through the scratch tensor."""
    block = function.body.block
    accelerator = target.system.accelerator
    replaced = [op for op in block.ops if is_npu_work(op)]
    constants = _byte_tensor(ethosu.ConstantsOp, ethosu.Constants(constant_data), len(constant_data), "constants")
    scratches = [
        _byte_tensor(ethosu.ScratchOp, None, max(size, ALIGNMENT), _SCRATCH_NAMES[region])
        for region, size in schedule.scratch_sizes.items()
    ]
    memories: list[SSAValue] = [constants.results[0], scratches[0].results[0], scratches[-1].results[0]]
    offsets, areas = _arena_layout(graph, schedule, target.cpu_alignment)
    planned: dict[SSAValue, int] = {value: offsets[tensor] for value, tensor in graph.tensor_of.items()}
    planned.update((op.results[0], 0) for op in scratches)

    programs: list[ethosu.ProgramOp] = []
    for commands, (_, last), (nodes, inputs, outputs) in zip(
        schedule.programs, _runs(graph), _edges(graph), strict=True
    ):
        if target.framing is Framing.SEPARATE_IO and not is_one_to_one(graph, nodes, inputs, outputs):
            if len(schedule.programs) > 1:
                raise NpuError("with --separate-io-regions, each of several NPU operators needs one input and output")
            for name, (offset, size) in zip(("inputs", "outputs"), areas.spans, strict=True):
                scratches.append(_byte_tensor(ethosu.ScratchOp, None, size, name))
                memories.append(scratches[-1].results[0])
                planned[memories[-1]] = offset
        types = [value.type for value in outputs]
        program = ethosu.ProgramOp.of(accelerator, _command_ops(commands), [*memories, *inputs], types, target.framing)
        following = graph.nodes[last + 1].op if last + 1 < len(graph.nodes) else return_of(function)
        block.insert_op_before(program, following)
        set_labels(program.results, [label_of(value) for value in outputs])
        for value, result in zip(outputs, program.results, strict=True):
            value.replace_all_uses_with(result)
            planned[result] = planned[value]
        programs.append(program)
    if exposes_state(graph):
        block.insert_op_before(ethosu.ProgramOp.of(accelerator, [], memories, [], target.framing), return_of(function))

    for op in reversed(replaced):
        block.erase_op(op)
    if programs:
        block.insert_ops_before([constants, *scratches], programs[0])
    for values in (function.args, *(op.results for op in block.ops)):
        ethosu.set_arena_offsets(values, [base + planned[value] if value in planned else None for value in values])
