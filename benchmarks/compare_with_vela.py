"""Compile models with npu-compile and with Vela, and print a Markdown table of the two."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

SIX_MODELS = ("ad01", "resnet8", "kws", "vww", "streaming_wakeword", "mobilenet_v2")
EXAMPLE = Path(__file__).parents[1] / "examples" / "make_model.py"
# A field of Result, its heading and its format.
COLUMNS = (
    ("cycles", "NPU cycles (estimated)", ",d"),
    ("arena", "Arena, bytes", ",d"),
    ("file_size", "File, bytes", ",d"),
    ("seconds", "Compile time, s", ".2f"),
    ("peak_mebibytes", "Peak memory, MiB", ".0f"),
)
SYSTEMS = {
    "ethos-u55": ("Ethos_U55_High_End_Embedded", "Shared_Sram"),
    "ethos-u65": ("Ethos_U65_High_End", "Dedicated_Sram_384KB"),
    "ethos-u85-128": ("Ethos_U85_SYS_DRAM_Low", "Dedicated_Sram_384KB"),
    "ethos-u85-256": ("Ethos_U85_SYS_DRAM_Low", "Dedicated_Sram_384KB"),
    "ethos-u85": ("Ethos_U85_SYS_DRAM_Mid", "Dedicated_Sram_384KB"),
}


class Result(NamedTuple):
    cycles: int
    arena: int
    file_size: int
    seconds: float
    peak_mebibytes: float
    cpu_operators: int


class Compiled(NamedTuple):
    path: Path
    seconds: float
    peak_mebibytes: float


class ToolFailed(Exception):
    pass


class VelaFailed(ToolFailed):
    pass


def run(tool: str, *arguments: str | Path) -> tuple[str, float, float]:
    """A whole process's output, seconds and peak MiB."""
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen([Path(sys.executable).with_name(tool), *arguments], stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if process.returncode:
        lines = output.strip().splitlines() or [f"exit {process.returncode}"]
        failure = VelaFailed if tool == "vela" else ToolFailed
        raise failure(next((line for line in lines if "error:" in line), f"{tool}: {lines[-1]}"))
    return output, seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def system_names(options: argparse.Namespace) -> tuple[str, str]:
    accelerator = options.accelerator_config
    system_config, memory_mode = next(names for prefix, names in SYSTEMS.items() if accelerator.startswith(prefix))
    return system_config, options.memory_mode or memory_mode


def compile_with_both(model: Path, folder: Path, options: argparse.Namespace, runs: int) -> list[Compiled]:
    """Ours, and then Vela's."""
    system_config, memory_mode = system_names(options)
    flags = ["--accelerator-config", options.accelerator_config, "--optimise", options.optimise]
    flags += ["--config", "Arm/vela.ini", "--system-config", system_config, "--memory-mode", memory_mode]
    suffix = ".npz" if model.suffix == ".tosa" else ".tflite"
    flags += ["--output-format", "raw"] if suffix == ".npz" else []
    figures: dict[str, list[tuple[float, float]]] = {"npu-compile": [], "vela": []}
    # The two take turns, so that a busy machine slows both alike.
    for _ in range(runs):
        for tool, own in figures.items():
            own.append(run(tool, model, *flags, "--output-dir", folder / tool)[1:])
    return [Compiled(folder / tool / f"{model.stem}_vela{suffix}", *min(own)) for tool, own in figures.items()]


def summary_of(path: Path, options: argparse.Namespace):
    # Imported after the last timed compile: a child's peak memory starts from its parent's.
    from xdsl_npu.driver.compiler import load_model
    from xdsl_npu.driver.summary import summarise
    from xdsl_npu.hardware.systems import load_system

    system = load_system(options.accelerator_config, *system_names(options))
    return summarise(load_model(path.read_bytes(), path.name), system)


def measure(model: Path, both: list[Compiled], options: argparse.Namespace) -> tuple[Result, Result]:
    """Cycles are those of the model without its float edges, which only we would convert on the NPU."""
    summaries = timed = [summary_of(each.path, options) for each in both]
    if edge_type := summaries[1].inference_type:
        folder = both[0].path.parents[1] / "integer"
        folder.mkdir()
        run("npu-opt", model, "--inference-type", edge_type, "-o", folder / model.name)
        timed = [summary_of(each.path, options) for each in compile_with_both(folder / model.name, folder, options, 1)]
    ours, vela = (
        Result(
            cycles=integer.cycles,
            arena=summary.arena_bytes,
            file_size=each.path.stat().st_size,
            seconds=each.seconds,
            peak_mebibytes=each.peak_mebibytes,
            cpu_operators=len(integer.cpu_operators),
        )
        for each, summary, integer in zip(both, summaries, timed, strict=True)
    )
    return ours, vela


def table(results: dict[str, tuple[Result, Result]]) -> list[str]:
    rows = [["Model", *(heading for _, heading, _ in COLUMNS), "CPU operators"]]
    rows.append(["---", *["---:"] * (len(COLUMNS) + 1)])
    ratios: dict[str, list[float]] = {field: [] for field, _, _ in COLUMNS}
    for name, (ours, vela) in results.items():
        rows.append([name])
        for field, _, style in COLUMNS:
            first, second = getattr(ours, field), getattr(vela, field)
            cell = f"{first:{style}} / {second:{style}}"
            if first and second:
                ratios[field].append(first / second)
                cell += f" ({first / second:.2f})"
            rows[-1].append(cell)
        rows[-1].append(f"{ours.cpu_operators} / {vela.cpu_operators}")
    means = (f"**{geometric_mean(values):.2f}**" if values else "" for values in ratios.values())
    rows.append(["**Geometric mean**", *means, ""])
    return [f"| {' | '.join(row)} |" for row in rows]


def corpus() -> list[Path]:
    """The quantised models in $NPU_TEST_DATA/models."""
    models = Path(os.environ["NPU_TEST_DATA"], "models").glob("*.tflite")
    return sorted(model for model in models if not model.stem.endswith("_float"))


def find_models(names: list[str], folder: Path) -> list[Path]:
    data = os.environ.get("NPU_TEST_DATA")
    if not names and not data:
        subprocess.run([sys.executable, EXAMPLE, folder / "tiny.tflite"], check=True)
        return [folder / "tiny.tflite"]
    return [
        Path(name) if name.endswith((".tflite", ".tosa")) else Path(data or ".", "models", f"{name}.tflite")
        for name in names or SIX_MODELS
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "models",
        nargs="*",
        help=".tflite or .tosa files, or names in $NPU_TEST_DATA/models (default: six of those, or else the example)",
    )
    parser.add_argument("--corpus", action="store_true", help="every quantised model there that Vela compiles")
    parser.add_argument("--accelerator-config", default="ethos-u55-128")
    parser.add_argument("--memory-mode", help="default: Shared_Sram on the U55, and otherwise Dedicated_Sram_384KB")
    parser.add_argument("--optimise", choices=("Performance", "Size"), default="Performance")
    parser.add_argument("--runs", type=int, choices=range(1, 100), metavar="N", default=3, help="keep the best")
    options = parser.parse_args()
    if options.corpus and (options.models or "NPU_TEST_DATA" not in os.environ):
        parser.error("--corpus needs NPU_TEST_DATA, and takes no model names")
    compiled, failures, has_failed = {}, [], False
    with tempfile.TemporaryDirectory() as folder:
        models = corpus() if options.corpus else find_models(options.models, Path(folder))
        for index, model in enumerate(models):
            try:
                name = str(model) if model.stem in compiled else model.stem
                compiled[name] = (model, compile_with_both(model, Path(folder, str(index)), options, options.runs))
            except ToolFailed as error:
                failures.append(f"- {model.stem}: {error}")
                has_failed |= not (options.corpus and isinstance(error, VelaFailed))
        results = {name: measure(model, both, options) for name, (model, both) in compiled.items()}
    target = ", ".join((options.accelerator_config, *system_names(options)))
    print(f"{target}, --optimise {options.optimise}.")
    print(f"Each cell is ours / Vela {version('ethos-u-vela')} (ratio). Our cycle model times both streams.")
    print(f"Compile times are whole processes, best of {options.runs}.\n")
    print(*table(results), sep="\n")
    if failures:
        print("\nNot compiled:\n", *failures, sep="\n")
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
