"""npu-compile: a model in, a file for the firmware out."""

import argparse
import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from xdsl.dialects.builtin import ModuleOp
from xdsl.utils.arg_spec import ArgSpec

from ..backends.files import is_null_device, is_stream, replace_files, write_module
from ..dialects.ethosu.memory import programs_of
from ..dialects.npu.target import Target, set_target
from ..driver.compiler import (
    Observer,
    compile_module,
    errors_in,
    holds_tosa,
    load_model,
    prepare_module,
    read_for_passes,
    refuse_unproven,
    unobserved,
)
from ..driver.preparation import prepare_to_run
from ..driver.summary import summarise
from ..driver.warnings import warnings_for
from ..frontends.files import format_of, read_model_file
from ..hardware.errors import DoesNotFit, NpuError
from ..hardware.systems import System
from ..passes.pipelines import PIPELINES
from .common import (
    add_frames_flag,
    format_by_extension,
    frames_from,
    new_parser,
    run_tool,
    tell,
    tell_remarks,
)
from .destinations import is_standard_output, output_path, printing_clear_of, refuse_overwriting
from .graph_flags import add_graph_flags, graph_passes, spec_text
from .pass_flags import add_pipeline_flag, expanded
from .target_flags import add_target_flags, target_from
from .text_errors import errors_shown_in
from .vela_flags import add_vela_flags, note_flags_without_effect, with_vela_flags
from .vela_reports import Stopwatch, answer_query, cpu_operator_lines, summary_csv, summary_csv_name, system_lines

if TYPE_CHECKING:
    from ..driver.advice.record import Advice
    from ..driver.report import Extras
    from ..passes.schedule.search import Point

_EXTENSIONS = {"tflite": "tflite", "raw": "npz", "c": "c", "mlir": "mlir"}
_SYNCHRONIZE = ArgSpec("ethosu-synchronize", {})


def _parser() -> argparse.ArgumentParser:
    parser = new_parser(
        "npu-compile",
        "Compile a quantised model for an Arm Ethos-U55, Ethos-U65 or Ethos-U85.",
        "npu-compile model.tflite --accelerator-config ethos-u55-128 --verify",
    )
    parser.usage = "%(prog)s MODEL [options]\n       %(prog)s --probe -o probe.c [options]\n"
    parser.usage += "       %(prog)s --shared-arena FILE [FILE ...] -o shared.h"
    parser.add_argument("model", type=Path, nargs="?", help="a .tflite or .tosa model, or MLIR text")
    destination = parser.add_mutually_exclusive_group()
    destination.add_argument("-o", "--output", metavar="FILE", help="the file to write, or - for standard output")
    destination.add_argument(
        "--output-dir",
        type=Path,
        default=Path("output"),
        metavar="DIR",
        help="write DIR/NAME_vela.tflite or .npz (default: output)",
    )
    parser.add_argument(
        "--output-format",
        choices=_EXTENSIONS,
        help="raw is a .npz file, c a .c and .h pair (default: by the extension of -o; else raw for TOSA, or tflite)",
    )
    parser.add_argument(
        "--verify", action="store_true", help="simulate the result, and fail unless it equals the source"
    )
    parser.add_argument("--self-test", action="store_true", help="add three inputs and their outputs to the C files")
    without_model = parser.add_mutually_exclusive_group()
    without_model.add_argument(
        "--shared-arena",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="take no source, and write a C header that sizes one arena for these compiled models or their headers",
    )
    without_model.add_argument(
        "--probe",
        action="store_true",
        help="take no model, and write a C file that tries our rarer commands on a board",
    )
    parser.add_argument("--report", metavar="FILE.html", help="also write a page on time and memory")
    parser.add_argument("--tradeoff", action="store_true", help="only print the cycles that each --sram-limit gives")
    parser.add_argument(
        "--advise", action="store_true", help="try what you could change, and print what would gain most"
    )
    parser.add_argument("--json", action="store_true", help="print the summary as one JSON object")
    add_pipeline_flag(parser, "passes to run before compiling, or in its place if they compile the model")
    add_frames_flag(parser)
    add_target_flags(parser)
    add_graph_flags(parser)
    add_vela_flags(parser)
    return parser


def _requested_extension(arguments: argparse.Namespace) -> str | None:
    extension = _EXTENSIONS.get(arguments.output_format) or format_by_extension(
        arguments.output, _EXTENSIONS.values(), "--output-format"
    )
    if arguments.self_test and extension != "c":
        raise NpuError("--self-test needs --output-format c")
    if extension == "c" and arguments.output and is_stream(arguments.output) and not is_null_device(arguments.output):
        raise NpuError(f"{arguments.output}: C output is a .c and a .h file, so it cannot go to a device or a pipe")
    return extension


def _report(
    arguments: argparse.Namespace, source: ModuleOp, module: ModuleOp, system: System, extras: "Extras"
) -> bytes:
    from ..driver.layer_sizes import source_shapes
    from ..driver.report import report_page

    return report_page(module, system, arguments.model.name, extras._replace(shapes=source_shapes(source))).encode()


def _print_tradeoff(arguments: argparse.Namespace, module: ModuleOp, target: Target) -> None:
    from ..driver.report import Extras
    from ..driver.tradeoff import tradeoff
    from .advising import print_curve

    if arguments.separate_io_regions or arguments.cpu_tensor_alignment or arguments.ignore_ops:
        raise NpuError("--tradeoff cannot take --separate-io-regions, --cpu-tensor-alignment or --ignore-ops")
    if arguments.passes:
        raise NpuError("--tradeoff cannot take -p; run the passes with npu-opt, and give its output")
    if arguments.advise:
        raise NpuError("--tradeoff only prints the curve; --advise alone computes it too, and --report shows it")
    with errors_in(arguments.model):
        curve = tradeoff(module.clone(), target)
        if arguments.report:
            compiled = module.clone()
            compile_module(compiled, target)
            prepare_to_run(module)
            page = _report(arguments, module, compiled, target.system, Extras(curve=curve))
            refuse_overwriting(arguments.model, [arguments.report])
            replace_files({arguments.report: page})
    print_curve(curve, target.system, arguments.json)


def _pass_names(arguments: argparse.Namespace, module: ModuleOp) -> list[str]:
    chosen = [*graph_passes(arguments), *expanded(arguments.passes, module)]
    rest = ["and then whatever compiling still needs"] if arguments.passes else PIPELINES["compile"](module)
    return [*map(spec_text, chosen), *rest]


def _compile_in_place(
    arguments: argparse.Namespace, module: ModuleOp, target: Target, after: Observer = unobserved
) -> None:
    chosen = [] if programs_of(module) else expanded(arguments.passes, module)
    with redirect_stdout(sys.stderr if arguments.json else sys.stdout):
        prepare_module(module, chosen, after)
    if chosen and programs_of(module):
        if _SYNCHRONIZE not in chosen:
            prepare_module(module, [_SYNCHRONIZE], after)  # Without its waits, a program gives wrong results.
        refuse_unproven(module)
    else:
        compile_module(module, target, after)
    tell_remarks(module)


def _compile_and_advise(
    arguments: argparse.Namespace, module: ModuleOp, target: Target, after: Observer
) -> "tuple[list[Advice], list[Point]]":
    """The advice, and the curve that was computed for it."""
    from ..driver.advice.advisor import Advisor
    from .advising import CommandLine, modes_that_fit

    command_line = CommandLine(arguments, module, partial(_compile_in_place, arguments))
    try:
        _compile_in_place(arguments, module, target, after)
    except DoesNotFit as error:
        raise DoesNotFit("\n".join([str(error), *modes_that_fit(command_line)])) from None
    advisor = Advisor(command_line, module, summarise(module, target.system))
    return advisor.advice(), advisor.curve


def _c_files(output: Path, texts: dict[str, str]) -> list[tuple[Path, bytes]]:
    header = output if is_null_device(output) else output.with_suffix(".h")
    return [(output, texts[".c"].encode()), (header, texts[".h"].encode())]


def _compile(arguments: argparse.Namespace) -> None:
    path: Path = arguments.model
    requested, source = _requested_extension(arguments), read_model_file(path)
    first, watch = graph_passes(arguments), Stopwatch(frames_from(arguments))
    with errors_shown_in(path, source):
        module = read_for_passes(source, path.name, [*first, *arguments.passes])
        module.verify()
        watch.after("input", module)
        with redirect_stdout(sys.stderr if arguments.json else sys.stdout):
            prepare_module(module, first, watch.after)
    is_tosa = format_of(source, path.name) == "tosa" or holds_tosa(module)
    target = with_vela_flags(target_from(arguments, module), arguments)
    system, extension = target.system, requested or ("npz" if is_tosa else "tflite")
    note_flags_without_effect(arguments)
    if arguments.tradeoff:
        return _print_tradeoff(arguments, module, target)
    output: Path = arguments.output or arguments.output_dir / f"{path.stem}_vela.{extension}"
    with errors_shown_in(path, source):
        if arguments.verbose_all:
            tell("note", f"the passes are {', '.join(_pass_names(arguments, module))}")
            print(*system_lines(system), sep="\n", file=sys.stderr)
        set_target(module, target)  # The reference follows its product of scales.
        reference = module.clone() if arguments.verify or arguments.self_test or arguments.report else None
        if arguments.ignore_ops:
            from ..passes.tfl.keeping import keep_on_cpu

            keep_on_cpu(module, arguments.ignore_ops)
        advice, curve = None, []
        if arguments.advise:
            advice, curve = _compile_and_advise(arguments, module, target, watch.after)
        else:
            _compile_in_place(arguments, module, target, watch.after)
        if reference is not None:
            prepare_to_run(reference)
        container = "tflite" if extension == "c" else extension
        compiled, inferences = write_module(module, container), 0
        warnings = warnings_for(module, target)
        if reference is not None and arguments.verify:
            from ..driver.verification import verify_compiled

            reloaded = load_model(compiled, f"compiled.{container}")
            set_target(reloaded, target)  # So do the operators that stay on the CPU.
            if arguments.passes:
                tell("note", "--verify compares with the model as it was before the passes of -p")
            inferences = verify_compiled(reference, reloaded, target, warnings.append)
        files = [(output, compiled)]
        if extension == "c":
            from ..driver.firmware import c_sources

            tested = reference if arguments.self_test else None
            texts = c_sources(module, compiled, output.stem, system, tested, warnings.append)
            files = _c_files(output, texts)
        if reference is not None and arguments.report:
            from ..driver.report import Extras

            extras = Extras(advice=advice, curve=curve)
            files.append((arguments.report, _report(arguments, reference, module, system, extras)))
    for text in warnings:
        tell("warning", text)
    summary = summarise(module, system)
    outputs = list(files)
    if output.suffix and not is_stream(output):
        outputs.append((output.parent / summary_csv_name(path.stem, system), summary_csv(path.stem, summary, system)))
    refuse_overwriting(path, [place for place, _ in outputs])
    replace_files(dict(outputs))

    for line in (
        *(system_lines(system) if arguments.verbose_config else ()),
        *(cpu_operator_lines(module) if arguments.show_cpu_operations else ()),
        *(watch.lines if arguments.timing else ()),
    ):
        print(line, file=sys.stderr if arguments.json else sys.stdout)
    if arguments.json:
        outcome = {"output": str(output), "output_bytes": len(files[0][1]), "verified": arguments.verify}
        advised = {} if advice is None else {"advice": [each._asdict() for each in advice]}
        print(json.dumps(outcome | {"warnings": warnings} | summary.as_json() | advised))
        return
    print(*summary.lines(), sep="\n")
    if advice is not None:
        from ..driver.advice.record import advice_lines

        print(*advice_lines(advice), sep="\n")
    if inferences:
        print(f"{'Verified':<14} equal to the source on {inferences} random inputs")
    for written, data in files:
        print(f"{'Wrote':<14} {written} ({len(data):,} bytes)")


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()

    def work(arguments: argparse.Namespace) -> None:
        if answer_query(arguments):
            return
        if arguments.model is None and not (arguments.probe or arguments.shared_arena):
            parser.error("the following arguments are required: model")
        arguments.output = output_path(arguments.output)
        arguments.report = output_path(arguments.report)
        named = [path for path in (None if arguments.tradeoff else arguments.output, arguments.report) if path]
        if arguments.json and any(map(is_standard_output, named)):
            raise NpuError("--json needs standard output for itself, so a file cannot be written there too")
        with printing_clear_of(named):
            if not (arguments.probe or arguments.shared_arena):
                return _compile(arguments)
            from .without_model import write_probe, write_shared_arena

            (write_probe if arguments.probe else write_shared_arena)(arguments)

    return run_tool(parser, argv, work)
