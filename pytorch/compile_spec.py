"""The compile spec: Arm's arguments and ours, as a target."""

import argparse
from collections.abc import Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import NoReturn

from xdsl.dialects.builtin import ModuleOp

from ..dialects.npu.target import Target
from ..hardware.boards import board_named
from ..hardware.errors import NpuError
from ..tools.target_flags import add_target_flags, target_from
from ..tools.vela_flags import add_vela_flags, with_vela_flags
from .upstream import ArmCompileSpec, CompileSpec, TosaSpecification

OUTPUT_FORMAT = "xdsl-npu"
"""It marks a delegate as ours, and makes Arm's backend refuse it rather than call Vela."""
_INTEGER_TOSA = "TOSA-1.0+INT+int16+int4"
_CONTROL_FLOW = "+cf"


class _FlagParser(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__(add_help=False)
        self.add_argument("--output-format", choices=["raw"])
        add_target_flags(self)
        add_vela_flags(self)

    def error(self, message: str) -> NoReturn:
        raise NpuError(f"the compile spec is not valid: {message}")


def _parsed(flags: Sequence[str]) -> Target:
    arguments = _FlagParser().parse_args(flags)
    return with_vela_flags(target_from(arguments, ModuleOp([])), arguments)


class EthosUCompileSpec(ArmCompileSpec):
    """Takes the arguments of Arm's class. `board` and `sram_limit` mean what the flags of `npu-compile` do.

    With `verify`, each delegate is simulated and compared with its TOSA graph. `report` names an HTML file.
    """

    def __init__(
        self,
        target: str | None = None,
        system_config: str | None = None,
        memory_mode: str | None = None,
        extra_flags: Sequence[str] | None = None,
        config_ini: str | PathLike[str] | None = None,
        *,
        board: str | None = None,
        sram_limit: int | str | None = None,
        verify: bool = False,
        report: str | PathLike[str] | None = None,
        **newer: object,
    ) -> None:
        flags = [flag for entry in extra_flags or () for flag in entry.split()]
        if board is not None:
            preset = board_named(board)
            target = target or preset.accelerator_name
            system_config = system_config or preset.system_config
            memory_mode = memory_mode or preset.memory_mode
            flags.append(f"--board={board}")
        if target is None:
            raise NpuError("the compile spec needs a target such as 'ethos-u55-128', or a board")
        if sram_limit is not None:
            flags.append(f"--sram-limit={sram_limit}")
        accelerator = _parsed([f"--accelerator-config={target.lower()}"]).system.accelerator
        config = None if config_ini is None else fspath(config_ini)
        super().__init__(accelerator.name, system_config, memory_mode, flags, config, **newer)
        # Arm's subset for the Ethos-U55 is what Vela can compile. Our partitioner finds out what we can.
        self.tosa_spec = TosaSpecification.create_from_string(
            _INTEGER_TOSA + (_CONTROL_FLOW if accelerator.family == "u85" else "")
        )
        self.verify = verify
        self.report = None if report is None else Path(report)
        target_of_spec(self)  # A wrong argument should not wait for the export.

    @classmethod
    def _get_output_format(cls) -> str:
        return OUTPUT_FORMAT


def is_ours(entries: Sequence[CompileSpec]) -> bool:
    return any(entry.key == "output_format" and entry.value == OUTPUT_FORMAT.encode() for entry in entries)


# ExecuTorch 1.6 added these settings.


def scratch_limit_of(spec: EthosUCompileSpec) -> int | None:
    return getattr(spec, "max_scratch_size", None)


def placements_of(spec: EthosUCompileSpec) -> dict[str, str]:
    placements = getattr(spec, "external_block_placements", None)
    return {} if placements is None else placements.to_block_placements()


def target_of_spec(spec: EthosUCompileSpec) -> Target:
    """From the flags as they are now, as Arm's methods add to them."""
    target = _parsed(spec.compiler_flags)
    system = target.system
    limit = scratch_limit_of(spec)
    if limit is None or system.has_dedicated_cache:
        return target
    return target._replace(system=system.with_cache_size(min(limit, system.arena_cache_size or limit)))
