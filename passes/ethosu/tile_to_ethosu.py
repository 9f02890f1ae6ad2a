"""A schedule as ethosu programs, and the memory plan."""

from collections.abc import Mapping
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from ...backends.storage import container_bytes
from ...dialects.ethosu import ops as ethosu
from ...dialects.ethosu.memory import MemoryNeeds
from ...dialects.functions import functions_of, main_function, return_of
from ...dialects.npu.control import IfOp, WhileOp, control_ops, erase_unnamed_functions
from ...dialects.npu.ops import ConstantOp
from ...dialects.npu.target import Target, target_of
from ...dialects.tensors import MAX_TENSOR_BYTES, tensor_type
from ...dialects.tfl.model import label_of, name_location, set_labels
from ...dialects.tile.ops import is_tile_op
from ...dialects.tile.storage import ALIGNMENT, Space
from ...hardware.errors import NpuError
from ...hardware.operations import Element
from ..architectures import architecture_of
from ..schedule.arena import ArenaLayout, Edges, edges_of, exposes_state
from ..schedule.checks import check_actions
from ..schedule.constants import ConstantPool
from ..schedule.emission import Emitted, Program, blank, emit
from ..schedule.graph import Graph
from ..schedule.reading import read_actions, read_graph
from ..schedule.subgraphs import Subgraphs
from .linking import Part, linked

_SCRATCH_NAMES = {Space.ARENA: "scratch", Space.CACHE: "scratch_fast"}
_AREA_NAMES = {Space.INPUT: "inputs", Space.OUTPUT: "outputs", Space.STATE: "state"}


def _scratch(size: int, name: str) -> ethosu.ScratchOp:
    op = ethosu.ScratchOp.build(None, (), [tensor_type((max(size, ALIGNMENT),), Element.U8)])
    op.location = name_location(name)
    return op


def _constants(data: bytes) -> ethosu.ConstantsOp:
    op = ethosu.ConstantsOp.build(ethosu.Constants(data), (), [tensor_type((len(data),), Element.U8)])
    op.location = name_location("constants")
    return op


class _FunctionWriter:
    def __init__(self, graph: Graph, emitted: Emitted, target: Target) -> None:
        self._graph = graph
        self._emitted = emitted
        self._target = target
        self._block = graph.function.body.block
        self.layout = ArenaLayout(graph, emitted, target.cpu_alignment)
        self._planned = dict(self.layout.offsets)

    def _memories(self, constant_data: bytes, edges: list[Edges]) -> list[Operation]:
        """What every program takes before its inputs. Without a cache, the scratch memory is there twice."""
        scratches = [_scratch(size, _SCRATCH_NAMES[space]) for space, size in self._emitted.scratch_sizes.items()]
        self._planned.update((op.result, 0) for op in scratches)
        memories: list[Operation] = [_constants(constant_data), scratches[0], scratches[-1]]
        spans = self.layout.areas.spans
        if not spans or all(each.is_one_to_one(self._graph) for each in edges):
            return memories
        if len(edges) > 1 and Space.STATE in spans:
            raise NpuError("--separate-persistent-region needs a model that is one NPU operator")
        if len(edges) > 1:
            raise NpuError("with --separate-io-regions, each of several NPU operators needs one input and output")
        if Space.INPUT not in spans:
            memories += [scratches[0], scratches[0]]  # An operand's place is its region's number.
        for space, (offset, size) in spans.items():
            area = _scratch(size, _AREA_NAMES[space])
            memories.append(area)
            self._planned[area.result] = offset
        return memories

    def _program(self, program: Program, operands: list[SSAValue], edges: Edges) -> ethosu.ProgramOp:
        commands = [ethosu.command_op(command) for command in program.commands]
        for command, source in zip(commands, program.ops, strict=True):
            if source is not None:
                command.location = source.location
        types = [value.type for value in edges.outputs]
        accelerator = self._target.system.accelerator
        separate_state = Space.STATE in self.layout.areas.spans
        op = ethosu.ProgramOp.of(accelerator, commands, operands, types, self._target.framing, separate_state)
        set_labels(op.results, [label_of(value) for value in edges.outputs])
        for value, result in zip(edges.outputs, op.results, strict=True):
            value.replace_all_uses_with(result)
            self._planned[result] = self._planned[value]
        return op

    def write(self, constant_data: bytes, base: int) -> None:
        """`base` is where the function's part of the arena starts. Its streams address that through the scratch."""
        graph = self._graph
        block = self._block
        all_edges = edges_of(graph)
        memory_ops = self._memories(constant_data, all_edges)
        memories: list[SSAValue] = [op.results[0] for op in memory_ops]
        followers = [*(node.op for node in graph.nodes), return_of(graph.function)]
        programs: list[Operation] = []
        for program, edges in zip(self._emitted.programs, all_edges, strict=True):
            programs.append(self._program(program, [*memories, *edges.inputs], edges))
            block.insert_op_before(programs[-1], followers[edges.nodes[-1].number + 1])
        if exposes_state(graph):
            block.insert_op_before(self._program(Program(), memories, Edges((), (), ())), followers[-1])
        if programs:
            block.insert_ops_before(list(dict.fromkeys(memory_ops)), programs[0])
        for op in [op for op in reversed(block.ops) if is_tile_op(op) or isinstance(op, ConstantOp | IfOp | WhileOp)]:
            block.erase_op(op)
        for values in (block.args, *(op.results for op in block.ops)):
            offsets = [base + self._planned[value] if value in self._planned else None for value in values]
            ethosu.set_arena_offsets(values, offsets)


def blank_container_bytes(module: ModuleOp) -> int:
    """They are the same for every schedule, so they are measured on a copy that has a blank one."""
    copy = module.clone()
    target = target_of(copy)
    for function in [main_function(copy)] if any(control_ops(copy)) else Subgraphs(copy).tiled():
        graph = read_graph(function, architecture_of(module))
        emitted = blank(graph, target.system)
        _FunctionWriter(graph, emitted, target).write(emitted.constants.finish(), 0)
    erase_unnamed_functions(copy)
    return container_bytes(copy)


def _emit_functions(module: ModuleOp, bases: Mapping[FuncOp, int]) -> dict[FuncOp, Part]:
    """Each adds to the constants of those before it."""
    constants = ConstantPool()
    parts: dict[FuncOp, Part] = {}
    for function, base in bases.items():
        architecture = architecture_of(module)
        graph = read_graph(function, architecture)
        actions = read_actions(graph)
        check_actions(graph, actions, architecture)
        emitted = emit(graph, graph.buffers, actions, architecture, constants, base)
        constants = emitted.constants
        parts[function] = Part(graph, emitted, base)
    return parts


def _write_linked(module: ModuleOp, bases: Mapping[FuncOp, int], constant_data: bytes) -> None:
    """All functions then address the arena through the first one's scratch memory."""
    main = main_function(module)
    parts = _emit_functions(module, bases)
    emitted = linked(main, parts, architecture_of(module))
    _FunctionWriter(parts[main].graph, emitted, target_of(module)).write(constant_data, 0)
    for function in functions_of(module)[1:]:
        module.body.block.erase_op(function)


@dataclass(frozen=True)
class TileToEthosuPass(ModulePass):
    """Write each step as a kernel and each fetch as a transfer, with one program for each run between CPU operators.

    The functions of an `npu.if` or `npu.while` become a part of their caller's program.
    """

    name = "tile-to-ethosu"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        target = target_of(op)
        subgraphs = Subgraphs(op)
        parts = _emit_functions(op, dict.fromkeys(subgraphs.tiled(), 0))
        if not parts:
            return
        alignment = target.cpu_alignment
        arenas = {
            function: ArenaLayout(graph, emitted, alignment).size for function, (graph, emitted, _) in parts.items()
        }
        bases = subgraphs.bases(arenas, alignment)
        *_, last = parts.values()
        constant_data = last.emitted.constants.finish()
        if any(control_ops(op)):
            _write_linked(op, {function: bases[function] for function in parts}, constant_data)
        else:
            for function, base in bases.items():
                graph, emitted, _ = parts[function]
                _FunctionWriter(graph, emitted, target).write(constant_data, base)
        if (size := max(MemoryNeeds.of(op))) > MAX_TENSOR_BYTES:
            raise NpuError(f"the model is too large: it needs {size:,} bytes at once, and the limit is 2 GiB")
