"""npu-run: inferences of a model at any stage."""

import argparse
import io
import json
import math
import sys
from collections.abc import Sequence
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue
from xdsl.utils.arg_spec import ArgSpec

from ..backends.files import replace_files
from ..dialects.ethosu.memory import programs_of
from ..dialects.tensors import dtype_of, format_shape, is_tensor, shape_of
from ..dialects.tfl.model import label_of
from ..driver.compiler import errors_in, load_model, prepare_module
from ..driver.input_files import read_inputs
from ..driver.preparation import prepare_to_run
from ..driver.sampling import Run, sample
from ..driver.scale_product import share_scale_product
from ..driver.summary import summarise
from ..driver.verification import INFERENCES, Difference, output_differences, replay, signature_differences
from ..frontends.files import format_of, read_model_file
from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError
from ..interpreters.runner import Runner
from .common import new_parser, run_tool, tell
from .data_sets import Loaded, Outcome, on_data_set
from .graph_flags.cutting import add_input_shapes_flag
from .target_flags import add_scale_product_flag, add_system_flags, system_of_compiled
from .text_errors import errors_shown_in

_SHOWN_DIFFERENCES = 3


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a positive integer, got {text!r}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = new_parser(
        "npu-run",
        "Run a source model, IR at any stage, or a compiled model, ours or Vela's.",
        "npu-run output/model_vela.tflite --input image.npy --compare model.tflite",
    )
    parser.usage = "%(prog)s MODEL [options]\n       %(prog)s --write-host-driver DIR\n       %(prog)s --serve"
    task = parser.add_mutually_exclusive_group()
    task.add_argument("model", type=Path, nargs="?", help="a .tflite, .tosa, .npz or .mlir file")
    task.add_argument(
        "--write-host-driver",
        type=Path,
        metavar="DIR",
        help="write the C files that stand in for the Ethos-U driver, so that firmware runs on this PC",
    )
    task.add_argument("--serve", action="store_true", help="simulate that driver's jobs; it starts this itself")
    parser.add_argument(
        "--input",
        type=Path,
        nargs="+",
        action="extend",
        metavar="FILE",
        help="a .npy or raw .bin file for each input, in order, or a .npz with all (default: seeded random values)",
    )
    parser.add_argument(
        "--labels",
        type=Path,
        metavar="FILE.npy",
        help="print top-1 accuracy: --input then has samples along axis 0, and float ones are quantised",
    )
    parser.add_argument(
        "--compare",
        type=Path,
        metavar="SOURCE",
        help=f"also run this model, and exit with 1 if an output differs (default: on {INFERENCES} random inputs)",
    )
    parser.add_argument(
        "--output-dir",
        type=Path,
        default=Path("output"),
        metavar="DIR",
        help="write DIR/output_0.npy and so on (default: output)",
    )
    parser.add_argument(
        "--inferences",
        type=_count,
        metavar="N",
        help="run N in a row, keeping state; each output gets a leading axis of N (default: 1, or the inputs' axis)",
    )
    parser.add_argument("--seed", type=int, default=0, help="for the random inputs (default: 0)")
    parser.add_argument("--profile", action="store_true", help="estimate a compiled model's cycles")
    parser.add_argument("--json", action="store_true", help="print the results as one JSON object")
    add_input_shapes_flag(parser.add_argument)
    add_scale_product_flag(parser)
    add_system_flags(parser)
    return parser


def _as_raw_input(array: Array, argument: SSAValue) -> Array:
    """The raw format pads shapes with ones and records no signedness."""
    shape, dtype = shape_of(argument), dtype_of(argument)
    fits = dtype is not None and array.itemsize == dtype.itemsize and array.dtype.kind in "iub"
    return (
        array.view(dtype).reshape(shape) if fits and (1,) * (len(shape) - array.ndim) + array.shape == shape else array
    )


def _is_sequence(array: Array, argument: SSAValue) -> bool:
    return is_tensor(argument) and array.ndim > 0 and array.shape[1:] == shape_of(argument)


def _run_given(runner: Runner, given: list[Array], count: int | None, is_raw: bool) -> tuple[list[Run], bool]:
    """Each inference, and whether any input has an inference axis. One without it is used every time."""
    given = list(map(_as_raw_input, given, runner.inputs)) if is_raw else given
    has_axis = list(map(_is_sequence, given, runner.inputs))
    counts = {len(array) for array in compress(given, has_axis)} | ({count} if count else set[int]())
    if len(counts) > 1 or 0 in counts:
        raise NpuError(f"expected one positive number of inferences, got {' and '.join(map(str, sorted(counts)))}")
    runs: list[Run] = []
    for step in range(max(counts, default=1)):
        inputs = [array[step, ...] if many else array for array, many in zip(given, has_axis, strict=True)]
        inputs = list(map(_as_raw_input, inputs, runner.inputs)) if is_raw else inputs
        runs.append(Run(inputs, runner.run(inputs)))
    return runs, any(has_axis)


def _stacked(runs: list[list[Array]]) -> list[Array]:
    outputs = list(zip(*runs, strict=True))
    for index, arrays in enumerate(outputs):
        if len({array.shape for array in arrays}) > 1:
            raise NpuError(f"output {index} changes its shape between inferences, so it cannot go into one file")
    return [np.stack(arrays) for arrays in outputs]


def _infer(arguments: argparse.Namespace, module: ModuleOp, is_raw: bool) -> tuple[Runner, list[Run], bool]:
    """The inferences on the given or random inputs, and whether the saved outputs get an axis for them."""
    count: int | None = arguments.inferences
    if not arguments.input:
        default = INFERENCES if arguments.compare else 1
        runner, runs, caveat = sample(module, count or default, abs(arguments.seed))
        if caveat and arguments.compare:
            tell("warning", caveat)
        return runner, runs, bool(count)
    runner = Runner(module)
    runs, has_axis = _run_given(runner, read_inputs(arguments.input, runner.inputs, count), count, is_raw)
    return runner, runs, has_axis or bool(count)


def _load(path: Path, shapes: list[str]) -> Loaded:
    data = read_model_file(path)
    with errors_shown_in(path, data):
        module = load_model(data, path.name)
        if shapes and not programs_of(module):
            prepare_module(module, [ArgSpec("tfl-set-input-shapes", {"shapes": tuple(shapes)})])
        prepare_to_run(module)
        return Loaded(path, module, format_of(data, path.name) == "npz")


def _comparison(source: Path, outcome: Outcome) -> dict[str, Any]:
    found = outcome.differences
    entries = [d._asdict() | {"largest": d.largest if math.isfinite(d.largest) else None} for d in found]
    report = {"source": str(source), "inferences": outcome.inferences, "equal": not found, "differences": entries}
    return report if outcome.source_accuracy is None else report | {"accuracy": outcome.source_accuracy}


def _on_inputs(arguments: argparse.Namespace, model: Loaded, source: Loaded) -> Outcome:
    with errors_in(source.path):
        reference, runs, has_axis = _infer(arguments, source.module, source.is_raw)
    with errors_in(model.path):
        runner = Runner(model.module) if arguments.compare else reference
        results = [replay(runner, run) if arguments.compare else run.outputs for run in runs]
        outputs = _stacked(results) if has_axis else results[0]
    found = [d for step, run in enumerate(runs) for d in output_differences(reference, step, run, results[step])]
    if arguments.compare and not arguments.input:
        with errors_in(model.path):
            seed = abs(arguments.seed)
            found += signature_differences(
                source.module, model.module, len(runs), seed, False, partial(tell, "warning")
            )
    return Outcome(runner, outputs, len(runs), found)


def _save(outcome: Outcome, folder: Path) -> list[dict[str, Any]]:
    """Returns a description of each file."""
    entries: list[dict[str, Any]] = []
    files: dict[Path, bytes] = {}
    for index, (value, array) in enumerate(zip(outcome.runner.outputs, outcome.outputs, strict=True)):
        file, stream = folder / f"output_{index}.npy", io.BytesIO()
        # The .npy format has no name for bf16 and fp8, so they are saved as raw bytes.
        np.save(stream, array if array.dtype.isbuiltin != 2 else array.view(f"V{array.itemsize}"))
        files[file] = stream.getvalue()
        entries.append(
            {"file": str(file), "name": label_of(value).name, "shape": array.shape, "dtype": str(array.dtype)}
        )
    replace_files(files)
    return entries


def _print_accuracy(outcome: Outcome, source: Path | None) -> None:
    line = f"top-1 accuracy: {outcome.accuracy:.2%} of {outcome.samples:,} samples"
    print(f"{line}; {source} has {outcome.source_accuracy:.2%}" if source else line)


def _print_comparison(outcome: Outcome, source: Path) -> None:
    found = outcome.differences
    count = f"{outcome.inferences} inference{'s' * (outcome.inferences > 1)}"
    if outcome.accuracy is not None and len(found) > _SHOWN_DIFFERENCES:
        differing = len({difference.inference for difference in found})
        print(*found[:_SHOWN_DIFFERENCES], f"and so on: {differing} of {count} differ", sep="\n")
    else:
        print(*found or [f"equal to {source} in {count}"], sep="\n")


def _run(arguments: argparse.Namespace) -> list[Difference]:
    model = _load(arguments.model, arguments.input_shapes)
    source = _load(arguments.compare, arguments.input_shapes) if arguments.compare else model
    with errors_in(model.path):
        summary = summarise(model.module, system_of_compiled(arguments, model.module)) if arguments.profile else None
        share_scale_product([model.module, source.module], arguments.scale_product)
    if arguments.labels:
        outcome = on_data_set(arguments.input, arguments.labels, model, source)
    else:
        outcome = _on_inputs(arguments, model, source)
    entries = _save(outcome, arguments.output_dir)

    for note in outcome.runner.notes:
        tell("note", note)
    if arguments.compare and programs_of(source.module):
        tell("note", f"{arguments.compare} is a compiled model, not a source")
    if arguments.json:
        report = {"outputs": entries, "notes": outcome.runner.notes, **(summary.as_json() if summary else {})}
        scores = {"accuracy": outcome.accuracy, "samples": outcome.samples} if arguments.labels else {}
        comparison = {"comparison": _comparison(arguments.compare, outcome)} if arguments.compare else {}
        print(json.dumps(report | scores | comparison))
        return outcome.differences
    for entry in entries:
        print(f"{entry['file']}: {entry['name']!r}, {format_shape(entry['shape'])} of {entry['dtype']}")
    if summary:
        print(*summary.lines(), sep="\n")
    if arguments.compare:
        _print_comparison(outcome, arguments.compare)
    if arguments.labels:
        _print_accuracy(outcome, arguments.compare)
    return outcome.differences


def _write_host_driver(arguments: argparse.Namespace) -> None:
    from ..driver.firmware import host_driver_sources

    folder: Path = arguments.write_host_driver
    files = {folder / name: text.encode() for name, text in host_driver_sources().items()}
    for path, data in files.items():
        # The header has the name of the real driver's.
        if path.is_file() and path.read_bytes() != data:
            raise NpuError(f"{path}: another file has this name; remove it, or name another folder")
    replace_files(files)
    if arguments.json:
        print(json.dumps({"files": list(map(str, files))}))
    else:
        print(*files, sep="\n")


def _serve() -> None:
    from ..driver.server import serve

    if sys.stdin.isatty():
        raise NpuError("--serve is for the stand-in driver to start; get that with --write-host-driver DIR")
    serve(sys.stdin.buffer, sys.stdout.buffer, tell)


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    found: list[Difference] = []

    def work(arguments: argparse.Namespace) -> None:
        if arguments.serve:
            _serve()
        elif arguments.write_host_driver:
            _write_host_driver(arguments)
        elif arguments.labels and (arguments.inferences or not arguments.input):
            parser.error("--labels needs the samples in --input, and takes no --inferences")
        elif arguments.model:
            found.extend(_run(arguments))
        else:
            parser.error("the following arguments are required: model")

    return run_tool(parser, argv, work) or int(bool(found))
