"""The memory that a compiled model needs."""

from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ...hardware.systems import CACHE_REGION, System
from ..functions import functions_of
from ..tensors import bytes_of
from .ops import ProgramOp, arena_offset


def programs_of(module: ModuleOp) -> list[ProgramOp]:
    return [op for function in functions_of(module) for op in function.body.ops if isinstance(op, ProgramOp)]


def planned_values(module: ModuleOp) -> dict[SSAValue, int]:
    """The offset of each tensor in the arena. Fast scratch memory is elsewhere, whatever the plan says."""
    elsewhere = {program.fast_scratch for program in programs_of(module)}
    return {
        value: offset
        for function in functions_of(module)
        for value in (*function.args, *(result for op in function.body.ops for result in op.results))
        if value not in elsewhere and (offset := arena_offset(value)) is not None
    }


class MemoryNeeds(NamedTuple):
    arena: int
    fast_scratch: int
    constants: int

    @staticmethod
    def of(module: ModuleOp) -> "MemoryNeeds":
        programs = programs_of(module)
        ends = [offset + bytes_of(value) for value, offset in planned_values(module).items()]
        return MemoryNeeds(
            max(ends + [bytes_of(program.operands[1]) for program in programs], default=0),
            max((bytes_of(program.fast_scratch) for program in programs if program.fast_scratch), default=0),
            sum(map(len, {program.constants_data for program in programs})),
        )


def memory_needs(module: ModuleOp, system: System) -> MemoryNeeds:
    """Older versions of Vela always write a fast scratch tensor. With no cache to go to, it is part of the arena."""
    needs = MemoryNeeds.of(module)
    programs = [program for program in programs_of(module) if program.fast_scratch]
    mirrors_scratch = all(bytes_of(program.operands[1]) == bytes_of(program.operands[2]) for program in programs)
    commands = (command for program in programs for command in program.commands)
    is_unused = mirrors_scratch and not any(CACHE_REGION in command.regions_used for command in commands)
    if system.has_dedicated_cache and not is_unused:
        return needs
    ends = [(arena_offset(program.operands[2]) or 0) + bytes_of(program.operands[2]) for program in programs]
    return needs._replace(arena=max([needs.arena, *ends]), fast_scratch=0)
