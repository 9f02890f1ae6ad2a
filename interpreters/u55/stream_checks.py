"""Faults of a command stream that a functional run cannot show."""

from ...dialects.constraints import place_of
from ...dialects.ethosu.ops import KernelOp, ProgramOp
from ...hardware.u55.unproven import unproven_settings
from ..findings import Findings
from .checker.buffers import buffer_faults
from .checker.chips import CHIPS
from .checker.hazards import HazardCheck


def check_stream(program: ProgramOp, findings: Findings) -> None:
    chip = CHIPS[program.parameters.accelerator]
    hazards = HazardCheck(chip)
    reported: set[str] = set()
    for op in program.commands:
        faults = hazards.faults(op.parameters)
        if isinstance(op, KernelOp):
            faults += buffer_faults(op.parameters, chip)
        for fault in faults:
            # Finding a command's place takes time in proportion to the stream.
            if fault.is_certain or fault.check not in reported:
                reported.add(fault.check)
                findings.report(place_of(op), fault)


def unproven_notes(program: ProgramOp) -> dict[str, str]:
    """Each setting of unknown hardware behaviour that a program uses, with the first place."""
    notes: dict[str, str] = {}
    for op in program.commands:
        if isinstance(op, KernelOp):
            for setting in unproven_settings(op.parameters, program.accelerator):
                if setting not in notes:
                    notes[setting] = place_of(op)
    return notes
