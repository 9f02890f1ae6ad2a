"""Waits and block dependencies."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...dialects.ethosu import ops as ethosu
from ...dialects.ethosu.memory import programs_of
from ...dialects.npu.target import target_of
from ...hardware.architectures import architecture_for


@dataclass(frozen=True)
class SynchronizePass(ModulePass):
    """Insert the waits that hazards call for, and give each kernel the largest BLOCKDEP that is safe."""

    name = "ethosu-synchronize"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for program in programs_of(op):
            # A compiled file records no system, and hazards depend only on the accelerator.
            system = target_of(op).system._replace(accelerator_name=program.parameters.accelerator)
            commands = program.commands
            issued = architecture_for(system).synchronised([command.parameters for command in commands])
            for command, (waits, parameters) in zip(commands, issued, strict=True):
                program.regions[0].block.insert_ops_before([ethosu.command_op(wait) for wait in waits], command)
                command.parameters = parameters
