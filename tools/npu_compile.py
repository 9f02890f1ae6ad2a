"""npu-compile: a model in, a file for the firmware out."""

import argparse
import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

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
)
from ..driver.preparation import prepare_to_run
from ..driver.summary import summarise
from ..driver.warnings import warnings_for
from ..frontends.files import format_of, read_model_file
from ..hardware.errors import NpuError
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

_EXTENSIONS = {"tflite": "tflite", "raw": "npz", "c": "c", "mlir": "mlir"}
_SYNCHRONIZE = ArgSpec("ethosu-synchronize", {})


def _parser() -> argparse.ArgumentParser:
    parser = new_parser(
        "npu-compile",
        "Compile a quantised model for an Arm Ethos-U55, Ethos-U65 or Ethos-U85.",
        "npu-compile model.tflite --accelerator-config ethos-u55-128 --verify",
    )
    parser.usage = "%(prog)s MODEL [options]\n       %(prog)s --probe -o probe.c [options]"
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
    parser.add_argument(
        "--probe",
        action="store_true",
        help="take no model, and write a C file that tries our rarer commands on a board",
    )
    parser.add_argument("--report", metavar="FILE.html", help="also write a page on time and memory")
    parser.add_argument("--tradeoff", action="store_true", help="only print the cycles that each --sram-limit gives")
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


def _print_tradeoff(arguments: argparse.Namespace, module: ModuleOp, target: Target) -> None:
    from ..driver.tradeoff import tradeoff

    if arguments.separate_io_regions or arguments.cpu_tensor_alignment or arguments.ignore_ops:
        raise NpuError("--tradeoff cannot take --separate-io-regions, --cpu-tensor-alignment or --ignore-ops")
    if arguments.passes:
        raise NpuError("--tradeoff cannot take -p; run the passes with npu-opt, and give its output")
    with errors_in(arguments.model):
        curve = tradeoff(module, target)
    if arguments.json:
        points = [{"sram_limit": limit, "sram_bytes": sram, "cycles": cycles} for limit, sram, cycles in curve]
        print(json.dumps({"tradeoff": points}))
        return
    print(f"{'--sram-limit':>12} {'SRAM, KiB':>10} {'Cycles (estimated)':>19} {'ms':>9}")
    for limit, sram, cycles in curve:
        print(f"{limit:>12} {sram / 1024:>10,.1f} {cycles:>19,} {1000 * cycles / target.system.clock:>9.3f}")


def _pass_names(arguments: argparse.Namespace, module: ModuleOp) -> list[str]:
    chosen = [*graph_passes(arguments), *expanded(arguments.passes, module)]
    rest = ["and then whatever compiling still needs"] if arguments.passes else PIPELINES["compile"](module)
    return [*map(spec_text, chosen), *rest]


def _compile_in_place(arguments: argparse.Namespace, module: ModuleOp, target: Target, after: Observer) -> None:
    if arguments.ignore_ops:
        from ..passes.tfl.keeping import keep_on_cpu

        keep_on_cpu(module, arguments.ignore_ops)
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
        reference = module.clone() if arguments.verify or arguments.self_test else None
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
        if arguments.report:
            from ..driver.report import report_page

            files.append((arguments.report, report_page(module, system, path.name).encode()))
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
        print(json.dumps(outcome | {"warnings": warnings} | summary.as_json()))
        return
    print(*summary.lines(), sep="\n")
    if inferences:
        print(f"{'Verified':<14} equal to the source on {inferences} random inputs")
    for written, data in files:
        print(f"{'Wrote':<14} {written} ({len(data):,} bytes)")


def _write_probe(arguments: argparse.Namespace) -> None:
    from ..backends.c_probe import write_probes
    from ..driver.probe.programs import probes_for

    if arguments.model or arguments.verify or arguments.self_test or arguments.report or arguments.tradeoff:
        raise NpuError("--probe takes no model, and none of --verify, --self-test, --report and --tradeoff")
    output: Path = arguments.output or arguments.output_dir / "probe.c"
    if arguments.output_format not in (None, "c") or output.suffix.lower() not in ("", ".c", ".cc", ".cpp"):
        raise NpuError("--probe writes C source, so give -o a name such as probe.c, and no other --output-format")
    target = with_vela_flags(target_from(arguments, ModuleOp([])), arguments)
    probes = probes_for(target.system, target.framing)
    data = write_probes(probes, target.system).encode()
    replace_files({output: data})
    if arguments.json:
        cycles = [{"name": probe.name, "cycles": probe.estimated_cycles} for probe in probes]
        print(json.dumps({"output": str(output), "output_bytes": len(data), "probes": cycles}))
    else:
        print(f"{'Wrote':<14} {output} ({len(probes)} programs for {target.system.accelerator_name})")


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()

    def work(arguments: argparse.Namespace) -> None:
        if answer_query(arguments):
            return
        if arguments.model is None and not arguments.probe:
            parser.error("the following arguments are required: model")
        arguments.output = output_path(arguments.output)
        arguments.report = output_path(arguments.report)
        named = [] if arguments.tradeoff else [path for path in (arguments.output, arguments.report) if path]
        if arguments.json and any(map(is_standard_output, named)):
            raise NpuError("--json needs standard output for itself, so a file cannot be written there too")
        with printing_clear_of(named):
            if arguments.probe:
                _write_probe(arguments)
            else:
                _compile(arguments)

    return run_tool(parser, argv, work)
