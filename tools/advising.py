"""npu-compile's --advise and --tradeoff: the same command line, with something changed."""

import argparse
import io
import json
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from copy import copy

from xdsl.dialects.builtin import ModuleOp
from xdsl.utils.arg_spec import ArgSpec

from ..dialects.npu.target import Target, set_target
from ..driver.advice.advisor import other_memory_modes, summary_with
from ..driver.compiler import prepare_module
from ..driver.summary import kibibytes
from ..hardware.errors import NpuError
from ..hardware.systems import BUILT_IN_CONFIG, System, section_names
from ..passes.schedule.search import Point
from .target_flags import add_target_flags, target_from
from .vela_flags import with_vela_flags

_MODE_SECTION = "Memory_Mode."


class CommandLine:
    """The advisor's `Setting`. What its compiles would print is dropped, as the user has seen it once."""

    def __init__(
        self, arguments: argparse.Namespace, source: ModuleOp, compile: Callable[[ModuleOp, Target], None]
    ) -> None:
        self._arguments = arguments
        self._source = source.clone()
        self._compile = compile
        self._parser = argparse.ArgumentParser()
        add_target_flags(self._parser)

    def source(self) -> ModuleOp:
        return self._source.clone()

    def target(self, flags: Sequence[str] = ()) -> Target:
        arguments = self._parser.parse_args(flags, copy(self._arguments))
        with redirect_stderr(io.StringIO()):
            return with_vela_flags(target_from(arguments, self._source), arguments)

    def memory_modes(self) -> list[str]:
        files: list[str] = self._arguments.config
        sections = [name for file in files for name in section_names(file)]
        if self._arguments.board or not files:
            sections += section_names(BUILT_IN_CONFIG)
        return [name.removeprefix(_MODE_SECTION) for name in sections if name.startswith(_MODE_SECTION)]

    def compile(self, module: ModuleOp, target: Target, passes: Sequence[ArgSpec]) -> None:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            prepare_module(module, passes)
            set_target(module, target)
            self._compile(module, target)


def modes_that_fit(command_line: CommandLine) -> list[str]:
    """Lines for the error about a model that does not fit."""
    lines: list[str] = []
    for flags in other_memory_modes(command_line):
        with suppress(NpuError):
            summary = summary_with(command_line, flags)
            figures = f"{kibibytes(summary.sram_bytes)} of SRAM and {summary.total_milliseconds:,.3f} ms (estimated)"
            lines.append(f"advice: with {' '.join(flags)} it fits, in {figures}")
    return lines


def print_curve(curve: Sequence[Point], system: System, as_json: bool) -> None:
    if as_json:
        points = [{"sram_limit": limit, "sram_bytes": sram, "cycles": cycles} for limit, sram, cycles in curve]
        print(json.dumps({"tradeoff": points}))
        return
    print(f"{'--sram-limit':>12} {'SRAM, KiB':>10} {'Cycles (estimated)':>19} {'ms':>9}")
    for limit, sram, cycles in curve:
        print(f"{limit:>12} {sram / 1024:>10,.1f} {cycles:>19,} {1000 * cycles / system.clock:>9.3f}")
