"""Launches and loads to the chip's commands, with every address filled in."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, cycle, groupby, islice
from typing import NamedTuple

from xdsl.ir import Operation

from ...dialects.tile.storage import ALIGNMENT, REGIONS, Buffer, Space, feature_map, working_space
from ...hardware.architecture import Architecture, Command
from ...hardware.boxes import Box
from ...hardware.computations import Addresses, Encoded
from ...hardware.feature_maps import FeatureMap, Span
from ...hardware.systems import CONSTANTS_REGION, System
from .constants import ConstantPool
from .graph import Buffers, CpuNode, Graph, Operand
from .separate_regions import with_separate_addresses
from .steps import Action, Launch, Load, stored_operand


class Program(NamedTuple):
    commands: Sequence[Command] = ()
    ops: Sequence[Operation | None] = ()
    """For each command the op that it computes, unless it is a transfer."""


class Emitted(NamedTuple):
    programs: Sequence[Program]
    constants: ConstantPool
    """Those of the functions that were emitted before it too."""
    buffers: Buffers
    scratch_sizes: Mapping[Space, int]
    """The bytes that kernels and transfers use in each space."""
    sram: int
    """The arena with the CPU's tensors, or the cache if there is one."""


def _spaces(system: System) -> tuple[Space, ...]:
    return (Space.ARENA, Space.CACHE) if system.has_dedicated_cache else (Space.ARENA,)


def blank(graph: Graph, system: System) -> Emitted:
    """No commands, and every offset 0. Its file has the same tables as that of any real schedule."""
    buffers = {tensor: buffer._replace(offset=0) for tensor, buffer in graph.buffers.items()}
    count = 1 if graph.is_linked else len(graph.runs)
    return Emitted([Program()] * count, ConstantPool(), buffers, dict.fromkeys(_spaces(system), 0), 0)


class _Emitter:
    def __init__(self, buffers: Buffers, architecture: Architecture, constants: ConstantPool, arena_base: int) -> None:
        self._arena_base = arena_base
        self._buffers = buffers
        self._architecture = architecture
        self._constants = constants

    def program(self, actions: Iterable[Load | Launch]) -> Program:
        commands: list[Command] = []
        ops: list[Operation | None] = []
        for action in actions:
            if isinstance(action, Launch):
                own = action.node.model.commands(action.box, action.configuration, self._addresses(action))
                commands += own
                ops += islice(cycle(action.node.op.computations), len(own))
                continue
            source = self._whole(action.source or action.encoded)
            commands.append(self._architecture.transfer(source, REGIONS.get(action.space), self._address(action)))
            ops.append(None)
        return Program(commands, ops)

    def _address(self, placed: Buffer | Load) -> int:
        return (placed.offset or 0) + (self._arena_base if placed.space is Space.ARENA else 0)

    def _whole(self, constant: Encoded | Load) -> Span:
        """Where constants are stored, or where a load has put them in SRAM."""
        if isinstance(constant, Load):
            return Span(REGIONS[constant.space], self._address(constant), constant.encoded.size)
        return Span(CONSTANTS_REGION, self._constants.offset_of(b"".join(constant.parts)), constant.size)

    def _feature_map(self, operand: Operand, box: Box, copies: Mapping[bytes, Span]) -> FeatureMap:
        buffer = self._buffers[operand.tensor]
        data = operand.tensor.constant
        if data is None:
            return feature_map(buffer, self._address(buffer), operand.access, box, operand.zero_point)
        if copies and (copy := copies.get(stored_operand(data))):
            return feature_map(buffer, copy.base, operand.access, box, operand.zero_point)._replace(region=copy.region)
        base = self._constants.offset_of(data, operand.access.element.size if len(data) < ALIGNMENT else ALIGNMENT)
        return feature_map(buffer, base, operand.access, box, operand.zero_point)

    def _spans(self, whole: Span, parts: Sequence[bytes]) -> list[Span]:
        lengths = list(map(len, parts))
        starts = accumulate(lengths, initial=whole.base)
        return [Span(whole.region, start, length) for start, length in zip(starts, lengths, strict=False)]

    def _addresses(self, launch: Launch) -> Addresses:
        records: list[Span] = []
        weights: list[Span] = []
        copies: dict[bytes, Span] = {}
        table = None
        for constant in launch.constants:
            if isinstance(constant, Load) and constant.space is Space.TABLES:
                table = constant.offset
                continue
            encoded = constant.encoded if isinstance(constant, Load) else constant
            spans = self._spans(self._whole(constant), encoded.parts)
            if encoded.operands:
                copies.update(zip(encoded.operands, spans, strict=True))
            else:
                records += spans[: len(encoded.records)]
                weights += spans[len(encoded.records) :]
        node = launch.node
        inputs = tuple(self._feature_map(operand, operand.box_for(launch.box), copies) for operand in node.inputs)
        output = self._feature_map(node.output, launch.box, copies)
        return Addresses(inputs, output, tuple(records), tuple(weights), table)


def emit(
    graph: Graph,
    buffers: Buffers,
    actions: Sequence[Action],
    architecture: Architecture,
    earlier: ConstantPool,
    arena_base: int = 0,
) -> Emitted:
    """`earlier` has the constants of other functions. `arena_base` is added to each address in the arena."""
    constants = earlier.copy()
    emitter = _Emitter(with_separate_addresses(graph, buffers), architecture, constants, arena_base)
    programs: list[Program] = []
    for is_cpu, group in groupby(actions, lambda action: isinstance(action, CpuNode)):
        if not is_cpu:
            programs.append(emitter.program(action for action in group if not isinstance(action, CpuNode)))

    scratch_sizes = dict.fromkeys(_spaces(architecture.system), 0)
    for action in actions:
        if isinstance(action, Load) and action.space in scratch_sizes:
            scratch_sizes[action.space] = max(scratch_sizes[action.space], action.offset + action.encoded.size)
    working = working_space(architecture.system)
    sram = scratch_sizes[working]
    for tensor in graph.tensors:
        buffer = buffers[tensor]
        end = (buffer.offset or 0) + buffer.size
        if tensor.access_count and buffer.space in scratch_sizes:
            scratch_sizes[buffer.space] = max(scratch_sizes[buffer.space], end)
        if buffer.space is working:
            sram = max(sram, end)
    return Emitted(programs, constants, buffers, scratch_sizes, sram)
