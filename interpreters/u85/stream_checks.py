"""Faults of a command stream that a functional run cannot show."""

from collections.abc import Iterator

from xdsl.ir import Operation

from ...dialects.ethosu.ops import ProgramOp
from ...hardware.u85.commands import Kernel
from ...hardware.u85.unproven import unproven_in_stream
from ..findings import Fault, Findings
from ..simulation import first_places, report_faults


def _faults(program: ProgramOp) -> Iterator[tuple[Operation, Fault]]:
    # A compile asks only for the unproven settings, and is spared these imports.
    from .checker.buffers import buffer_faults
    from .checker.chips import CHIPS
    from .checker.hazards import HazardCheck
    from .checker.sequences import SequenceCheck

    chip = CHIPS[program.parameters.accelerator]
    hazards = HazardCheck(chip)
    sequences = SequenceCheck()
    for op in program.commands:
        command = op.parameters
        yield from ((op, fault) for fault in sequences.faults(command))
        if isinstance(command, Kernel):
            yield from ((op, fault) for fault in buffer_faults(command, chip))
        yield from ((op, fault) for fault in hazards.faults(command))
    yield from ((program.commands[-1], fault) for fault in sequences.faults(None))


def check_stream(program: ProgramOp, findings: Findings) -> None:
    report_faults(_faults(program), findings)


def unproven_notes(program: ProgramOp) -> dict[str, str]:
    ops = program.commands
    return first_places((ops[index], setting) for index, setting in unproven_in_stream(op.parameters for op in ops))
