"""npu-opt: passes on IR, as in mlir-opt."""

import argparse
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.utils.arg_spec import ArgSpec
from xdsl.utils.exceptions import DiagnosticException

from ..backends.files import BINARY_FORMATS, STANDARD_OUTPUT_PATH, replace_file, write_module
from ..backends.mlir import print_mlir
from ..dialects.context import create_context
from ..dialects.ethosu.memory import programs_of
from ..dialects.npu.target import set_target, target_of
from ..driver.compiler import Observer, errors_in, instantiate, read_for_passes
from ..frontends.files import read_model_file
from ..frontends.mlir import parse_mlir
from ..frontends.mlir_diagnostics import Source, diagnose
from ..hardware.errors import NpuError
from ..passes.plugins import find_pass
from .common import (
    add_frames_flag,
    format_by_extension,
    frames_from,
    new_parser,
    report_error,
    run_tool,
    tell,
    tell_remarks,
)
from .destinations import (
    is_standard_output,
    output_path,
    refuse_mixing_with_messages,
    write_standard_output,
)
from .expected_errors import expects_errors, surprises
from .graph_flags import add_graph_flags, graph_passes, spec_text
from .pass_flags import PassFlagParser, add_pipeline_flag, expanded
from .target_flags import add_target_flags, has_target_flags, target_from
from .text_errors import shown_in_text, text_of

_TOOL = "npu-opt"
_CODE_LINE = re.compile(r"^[ \t]*(?!//)\S", re.MULTILINE)
_SEPARATOR = "// -----"
_FORMATS = ("mlir", "dot", *BINARY_FORMATS)


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a number of elements, got '{text}'")
    return int(text)


def _parser() -> PassFlagParser:
    parser = new_parser(
        _TOOL,
        "Run passes on a model and print the IR. Each pass and pipeline is a flag; they run in order.\n"
        'So are those of xDSL and of plug-ins, such as --cse. Options go as in --tosa-validate="level=none".',
        "npu-opt model.tflite --lower-tfl --npu-optimize",
        PassFlagParser,
    )
    parser.usage = "%(prog)s [INPUT] [passes] [options]"
    add = parser.add_argument
    add(
        "input",
        type=Path,
        nargs="?",
        default=Path("-"),
        help="a .mlir, .tflite, .tosa or .npz file (default: standard input)",
    )
    add(
        "-o",
        "--output-file",
        metavar="FILE",
        help="its extension gives the format (default: standard output)",
    )
    add_pipeline_flag(parser, "passes with commas between, bare or within builtin.module(...)")
    add("-t", "--target", choices=_FORMATS, help="the output format, whatever the extension")
    for flag, purpose in (
        ("--print-pipeline", "only list the passes that would run"),
        ("--print-between-passes", "print the IR after each pass but the last"),
        ("--mlir-print-ir-after-all", "print the IR after each pass, on standard error"),
        ("--print-custom-form", "print TOSA as tosa-opt does"),
        ("--split-input-file", f"treat the parts between '{_SEPARATOR}' lines separately"),
        ("--verify-diagnostics", "check the expected-error comments; without any, print an error and carry on"),
        ("--parsing-diagnostics", "print a syntax error and carry on"),
        ("--allow-unregistered-dialect", "accept ops of unknown dialects"),
        ("--disable-verify", "skip the verifiers"),
        ("--time-passes", "print each pass's time on standard error"),
    ):
        add(flag, action="store_true", help=purpose)
    add("--print-op-generic", "--mlir-print-op-generic", action="store_true", help="print every op in the generic form")
    add("--print-debuginfo", "--mlir-print-debuginfo", action="store_true", help="print every location, not only names")
    add(
        "--mlir-elide-elementsattrs-if-larger",
        dest="most_elements",
        type=_count,
        metavar="N",
        help="leave out the constants of more than N elements",
    )
    add_frames_flag(parser)
    parser.add_our_passes()
    add_target_flags(parser)
    add_graph_flags(parser)
    return parser


def _in_order(first: Sequence[ArgSpec], rest: Sequence[ArgSpec], module: ModuleOp) -> Iterator[ArgSpec]:
    """A pipeline's passes depend on the module, so they are chosen once the graph tools have run."""
    yield from first
    yield from expanded(rest, module)


def _written(module: ModuleOp, format: str) -> bytes:
    if format == "tosa":
        from ..passes.tosa.infer_shapes import infer_shapes

        infer_shapes(module)  # The file holds static shapes.
    return write_module(module, format)


def _tell_warnings(module: ModuleOp) -> None:
    from ..driver.warnings import warnings_for

    for warning in warnings_for(module, target_of(module)):
        tell("warning", warning)


def _text(arguments: argparse.Namespace, module: ModuleOp) -> str:
    if arguments.print_custom_form and not arguments.print_op_generic:
        from ..backends.tosa_text import print_custom_form

        return print_custom_form(module, arguments.print_debuginfo, arguments.most_elements)
    return print_mlir(module, arguments.print_op_generic, arguments.print_debuginfo, arguments.most_elements)


def _transform(
    arguments: argparse.Namespace, context: Context, module: ModuleOp, format: str, after: Observer
) -> bytes:
    def verify() -> None:
        if not arguments.disable_verify:
            module.verify()

    verify()
    if has_target_flags(arguments):
        set_target(module, target_from(arguments, module))
    first = graph_passes(arguments)
    if arguments.print_pipeline:
        return "".join(f"{spec_text(spec)}\n" for spec in (*first, *expanded(arguments.passes, module))).encode()
    after("input", module)
    previous = None
    is_scheduled = False
    for spec in _in_order(first, arguments.passes, module):
        if arguments.print_between_passes and previous:
            print(f"// IR after {previous}:\n{_text(arguments, module)}")
        started = time.perf_counter()
        pass_type = find_pass(spec.name)
        instantiate(pass_type, spec).apply(context, module)
        if arguments.time_passes:
            print(f"Pass {spec.name} took {time.perf_counter() - started:.3f} seconds", file=sys.stderr)
        if arguments.mlir_print_ir_after_all:
            banner = f"// -----// IR Dump After {pass_type.__name__} ({spec.name}) //----- //"
            print(banner, _text(arguments, module), sep="\n", file=sys.stderr)
        verify()
        after(previous := spec.name, module)
        is_scheduled |= spec.name.startswith("tile-to-")
    tell_remarks(module)
    result = _text(arguments, module).encode() if format == "mlir" else _written(module, format)
    if is_scheduled or (format in BINARY_FORMATS and programs_of(module)):
        _tell_warnings(module)
    return result


def _parts(name: str, text: str) -> Iterator[Source]:
    line = 1
    for part in re.split(rf"(?m)^[ \t]*{_SEPARATOR}-*", text):
        yield Source(name, part, line)
        line += part.count("\n")


def _read_input(path: Path) -> tuple[str, bytes]:
    """The input's name and its bytes."""
    if path != Path("-"):
        return str(path), read_model_file(path)
    try:
        return "stdin", sys.stdin.buffer.read()
    except OSError as error:
        raise NpuError(f"standard input: {error.strerror}") from error


class _Run:
    """Takes the parts of one input through the passes."""

    def __init__(self, arguments: argparse.Namespace, format: str) -> None:
        self._arguments = arguments
        self._format = format
        self._name, self._data = _read_input(arguments.input)
        self._context = create_context(arguments.allow_unregistered_dialect)
        self._after = frames_from(arguments)
        text = text_of(self._data, self._name)
        whole = None if text is None else Source(self._name, text)
        self.parts = list(_parts(whole.name, whole.text)) if whole and arguments.split_input_file else [whole]
        """None stands for a file that is not text."""
        self._checks_comments = arguments.verify_diagnostics and whole is not None and expects_errors(whole)
        if format in BINARY_FORMATS and len(self.parts) > 1:
            raise NpuError(f"{self._name}: a .{format} file holds one model, and the input has {len(self.parts)} parts")

    def result_of(self, part: Source | None) -> bytes:
        if part and len(self.parts) > 1 and not _CODE_LINE.search(part.text):
            self._check_comments(part, None)
            return b""
        is_expected = self._arguments.parsing_diagnostics
        try:
            module = self._read(part)
            is_expected = self._arguments.verify_diagnostics
            result = _transform(self._arguments, self._context, module, self._format, self._after)
        except (NpuError, DiagnosticException) as error:
            if self._format in BINARY_FORMATS or not (is_expected or self._checks_comments):
                raise self._shown(error, part) from error
            self._check_comments(part, error)
            return b"" if self._checks_comments else f"{error}\n".encode()
        self._check_comments(part, None)
        return result

    def _read(self, part: Source | None) -> ModuleOp:
        if part:
            return parse_mlir(part.text, self._context, part.name, part.first_line)
        specs = [*graph_passes(self._arguments), *self._arguments.passes]
        return read_for_passes(self._data, self._name, specs, self._context)

    def _shown(self, error: Exception, part: Source | None) -> NpuError:
        if part is None:
            return NpuError(f"{self._name}: {error}")
        return shown_in_text(error, part.name, part.text, self._context, part.first_line)

    def _check_comments(self, part: Source | None, error: Exception | None) -> None:
        if part is None or not self._checks_comments:
            return
        diagnostics = diagnose(error, part, self._context) if error else []
        with errors_in(self._name):
            found = surprises(part, diagnostics)
        if found:
            failure = NpuError(f"{self._name}: the errors differ from those that its comments expect")
            for diagnostic in found:
                failure.add_note(part.show(diagnostic))
            raise failure


def _result(arguments: argparse.Namespace, format: str) -> tuple[bytes, NpuError | None]:
    """What the good parts give, and the error to end with if there were others."""
    run = _Run(arguments, format)
    results: list[bytes] = []
    failures = 0
    for part in run.parts:
        try:
            results.append(run.result_of(part))
        except NpuError as error:
            if len(run.parts) == 1:
                raise
            report_error(_TOOL, str(error), getattr(error, "__notes__", ()))
            results.append(b"")
            failures += 1
    failure = NpuError(f"{failures} of the input's {len(results)} parts failed") if failures else None
    return f"{_SEPARATOR}\n".encode().join(results), failure


def _optimise(arguments: argparse.Namespace) -> None:
    output = None if arguments.print_pipeline else output_path(arguments.output_file)
    format: str = arguments.target or format_by_extension(output, _FORMATS, "-t") or "mlir"
    if output and is_standard_output(output):
        output = None
    arguments.output_file = output
    if format in BINARY_FORMATS and not arguments.print_pipeline:
        refuse_mixing_with_messages(output or STANDARD_OUTPUT_PATH)
    # Only MLIR text can share standard output with the IR between passes.
    with redirect_stdout(sys.stdout if output or format == "mlir" else sys.stderr):
        result, failure = _result(arguments, format)
    if output is None:
        write_standard_output(result)
    elif failure is None:
        replace_file(output, result)
    if failure:
        raise failure


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    return run_tool(parser, parser.respelled(sys.argv[1:] if argv is None else argv), _optimise)
