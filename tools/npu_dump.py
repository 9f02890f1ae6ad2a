"""npu-dump: a compiled model as ethosu or ethosu85 IR."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from xdsl.utils.exceptions import DiagnosticException

from ..backends.files import replace_file
from ..backends.mlir import print_mlir
from ..dialects.ethosu.memory import programs_of
from ..driver.compiler import errors_in
from ..driver.summary import printable, summarise
from ..frontends.files import read_model_file, read_module
from ..hardware.errors import NpuError
from ..interpreters.simulators import unproven_notes
from .common import new_parser, run_tool
from .destinations import output_path, printing_clear_of
from .target_flags import add_system_flags, system_of_compiled


def _parser() -> argparse.ArgumentParser:
    parser = new_parser(
        "npu-dump",
        "Print a compiled model, ours or Vela's, as ethosu or ethosu85 IR under a summary.",
        "npu-dump output/model_vela.tflite",
    )
    parser.add_argument("compiled", type=Path, help="a compiled .tflite or .npz")
    parser.add_argument(
        "--report", metavar="FILE.html", help="write a page on memory and time, and print only the summary"
    )
    add_system_flags(parser)
    return parser


def _dump(arguments: argparse.Namespace, report: Path | None) -> None:
    path: Path = arguments.compiled
    if report and report.is_file() and report.samefile(path):
        raise NpuError(f"{report}: the report would replace the model")
    data = read_model_file(path)
    with errors_in(path):
        module = read_module(data, path.name)
        try:
            module.verify()
        except DiagnosticException:
            # A stream that breaks a rule is the one that most needs looking at.
            print(print_mlir(module), end="")
            raise
        system = system_of_compiled(arguments, module)
        lines = summarise(module, system).lines()
    for program in programs_of(module):
        lines += [
            f"{'Not proven':<14} {setting}, first in {place}" for setting, place in unproven_notes(program).items()
        ]
    if report:
        from ..driver.report import report_page

        with errors_in(path):
            page = report_page(module, system, path.name)
        replace_file(report, page.encode())
        return print(*lines, f"{'Wrote':<14} {printable(str(report))}", sep="\n")
    print(*(f"// {' '.join(line.splitlines())}" for line in lines), print_mlir(module), sep="\n", end="")


def main(argv: Sequence[str] | None = None) -> int:
    def work(arguments: argparse.Namespace) -> None:
        report = output_path(arguments.report)
        with printing_clear_of([report]):
            _dump(arguments, report)

    return run_tool(_parser(), argv, work)
