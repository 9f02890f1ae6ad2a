"""The simulator for a program's chip. Only that chip's code is imported."""

from ..dialects.ethosu.ops import ProgramOp
from .findings import Findings
from .simulation import Simulation


def simulator_of(program: ProgramOp, findings: Findings | None = None) -> Simulation:
    """It checks the stream at once."""
    if program.accelerator.family == "u85":
        from .u85.simulator import Simulator
    else:
        from .u55.simulator import Simulator
    return Simulator(program, findings)


def unproven_notes(program: ProgramOp) -> dict[str, str]:
    """Each setting of unknown hardware behaviour that a program uses, with the first place."""
    if program.accelerator.family == "u85":
        from .u85 import stream_checks
    else:
        from .u55 import stream_checks
    return stream_checks.unproven_notes(program)
