"""Faults of a command stream that a functional run cannot show."""

from collections.abc import Iterator

from xdsl.ir import Operation

from ...dialects.ethosu.ops import KernelOp, ProgramOp
from ...hardware.u55.accelerators import ACCELERATORS
from ...hardware.u55.unproven import unproven_settings
from ..findings import Fault, Findings
from ..simulation import first_places, report_faults
from .checker.buffers import buffer_faults
from .checker.chips import CHIPS
from .checker.hazards import HazardCheck


def _faults(program: ProgramOp) -> Iterator[tuple[Operation, Fault]]:
    chip = CHIPS[program.parameters.accelerator]
    hazards = HazardCheck(chip)
    for op in program.commands:
        faults = hazards.faults(op.parameters)
        if isinstance(op, KernelOp):
            faults += buffer_faults(op.parameters, chip)
        yield from ((op, fault) for fault in faults)


def check_stream(program: ProgramOp, findings: Findings) -> None:
    report_faults(_faults(program), findings)


def unproven_notes(program: ProgramOp) -> dict[str, str]:
    accelerator = ACCELERATORS[program.parameters.accelerator]
    kernels = (op for op in program.commands if isinstance(op, KernelOp))
    return first_places((op, setting) for op in kernels for setting in unproven_settings(op.parameters, accelerator))
