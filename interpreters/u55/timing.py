"""The estimated timeline of a program."""

from ...dialects.ethosu.ops import ProgramOp
from ...hardware.systems import System
from ...hardware.timeline import Timeline
from ...hardware.u55.timeline import time_commands


def time_program(program: ProgramOp, system: System) -> Timeline:
    return time_commands([op.parameters for op in program.commands], program.stream_words(), system)
