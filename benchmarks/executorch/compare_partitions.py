"""Compile what keep_partitions.py has kept with both compilers, and check ours against TOSA's reference model."""

import argparse
import contextlib
import io
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from ethosu.vela import vela
from xdsl.utils.exceptions import DiagnosticException

from xdsl_npu.dialects.tfl.model import label_of
from xdsl_npu.driver.compiler import load_model
from xdsl_npu.driver.preparation import prepare_to_run
from xdsl_npu.driver.sampling import sample
from xdsl_npu.driver.summary import summarise
from xdsl_npu.driver.verification import replay
from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.hardware.systems import load_system
from xdsl_npu.interpreters.runner import Runner
from xdsl_npu.tools import npu_compile

REFERENCE = Path(next(iter(find_spec("tosa_tools").submodule_search_locations)), "bin/tosa_reference_model")
INFERENCES = 2
SHOWN = 10


def flag(flags: list[str], name: str) -> str:
    return [each.partition("=")[2] for each in flags if each.startswith(f"{name}=")][-1]


def quiet_vela(argv: list[str]) -> None:
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
    vela.main(argv)


def compile_with_vela(argv: list[str]) -> None:
    """In a process of its own, as it may crash."""
    process = multiprocessing.get_context("fork").Process(target=quiet_vela, args=[argv])
    process.start()
    process.join()


def reference_outputs(graph: Path, source: Runner, inputs: list[np.ndarray], folder: Path) -> list[np.ndarray]:
    for index, array in enumerate(inputs):
        np.save(folder / f"in{index}.npy", array)
    description = {
        "tosa_file": str(graph.resolve()),
        "ifm_name": [label_of(value).name for value in source.inputs],
        "ifm_file": [f"in{index}.npy" for index in range(len(inputs))],
        "ofm_name": [label_of(value).name for value in source.outputs],
        "ofm_file": [f"out{index}.npy" for index in range(len(source.outputs))],
    }
    (folder / "test.json").write_text(json.dumps(description))
    # With a PATH, it would start a debugger on an error.
    subprocess.run([REFERENCE, "--test_desc", folder / "test.json"], env={"PATH": ""}, check=True, capture_output=True)
    return [np.load(folder / name) for name in description["ofm_file"]]


def verdict(graph: Path, compiled: Path, folder: Path) -> str:
    source = load_model(graph.read_bytes(), graph.name)
    prepare_to_run(source)
    try:
        runner, runs, _ = sample(source, INFERENCES, seed=0)
    except NpuError as error:
        return f"not checked: {error}"
    simulated = Runner(load_model(compiled.read_bytes(), compiled.name), strict=True)
    for run in runs:
        expected = reference_outputs(graph, runner, run.inputs, folder)
        for wanted, found in zip(expected, replay(simulated, run), strict=True):
            if not np.array_equal(wanted.ravel().astype(found.dtype), found.ravel()):
                return "differs"
    return "equal"


def figures(compiled: Path, flags: list[str]) -> tuple[int, int] | None:
    """Estimated cycles, and bytes of scratch memory. None if there is no file, or our verifier refuses its stream."""
    system = load_system(*(flag(flags, name) for name in ("--accelerator-config", "--system-config", "--memory-mode")))
    try:
        summary = summarise(load_model(compiled.read_bytes(), compiled.name), system)
    except (OSError, NpuError, DiagnosticException):
        return None
    return summary.cycles, summary.arena_bytes


def measure(graph: Path) -> dict:
    case = json.loads(graph.with_suffix(".json").read_text())
    flags = case["flags"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours, theirs = folder / "ours.npz", folder / f"{graph.stem}_vela.npz"
        compile_with_vela([*flags, f"--output-dir={folder}", str(graph)])
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as messages:
            status = npu_compile.main([*flags, "-o", str(ours), str(graph)])
        return case | {
            "vela_compiles": theirs.exists(),
            "verdict": f"refused: {messages.getvalue().strip()}" if status else verdict(graph, ours, folder),
            "ours": figures(ours, flags),
            "vela": figures(theirs, flags),
        }


def print_table(results: dict[str, dict]) -> None:
    by_accelerator = defaultdict(list)
    for result in results.values():
        by_accelerator[flag(result["flags"], "--accelerator-config")].append(result)
    print("| | Partitions | Vela compiles | We compile | Equal to the reference | Cycles | Scratch |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for accelerator, own in sorted(by_accelerator.items()):
        both = [result for result in own if result["ours"] and result["vela"]]
        ratios = [
            geometric_mean(each["ours"][index] / max(each["vela"][index], 1) for each in both) for index in (0, 1)
        ]
        counts = [
            len(own),
            sum(result["vela_compiles"] for result in own),
            sum(bool(result["ours"]) for result in own),
            sum(result["verdict"] == "equal" for result in own),
        ]
        print("|", " | ".join([accelerator, *map(str, counts), *(f"{ratio:.2f}" for ratio in ratios)]), "|")


def print_exceptions(results: dict[str, dict]) -> None:
    for name, result in results.items():
        if result["verdict"] != "equal":
            by_vela = "" if result["vela_compiles"] else " (and Vela fails)"
            print(f"- {name} {result['test']}{by_vela}: {result['verdict']}")
    timed = {
        name: each["ours"][0] / max(each["vela"][0], 1)
        for name, each in results.items()
        if each["ours"] and each["vela"]
    }
    for name in sorted(timed, key=timed.get, reverse=True)[:SHOWN]:
        print(f"- {name} {results[name]['test']}: {timed[name]:.2f} of Vela's cycles")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="results are kept there; delete *.result to measure again")
    results = {}
    for graph in sorted(parser.parse_args().folder.glob("*.tosa")):
        kept = graph.with_suffix(".result")
        if not kept.exists():
            kept.write_text(json.dumps(measure(graph)))
        results[graph.stem] = json.loads(kept.read_text())
    print_table(results)
    print()
    print_exceptions(results)
    return int(any(result["verdict"] == "differs" for result in results.values()))


if __name__ == "__main__":
    sys.exit(main())
