"""Print how the CPU time and the memory of a whole npu-compile process grow when a model is ten times as large."""

import os
import sys
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from compare_with_vela import run

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
models: Any = import_module("support.models")

GROWTH = 10


def chain(layers: int) -> bytes:
    """Inverted residual blocks of four layers each."""
    build = models.ModelBuilder()
    tensor = build.input([1, 16, 16, 16])
    for _ in range(layers // 4):
        expanded = build.conv(tensor, 32, (1, 1), activation=models.RELU)
        tensor = build.add(tensor, build.conv(build.depthwise(expanded), 16, (1, 1)))
    return build.finish(tensor)


def unrolled_rnn(steps: int) -> bytes:
    """Every step shares the weights, takes its own row of the input, and gives a row of the output."""
    build = models.ModelBuilder()
    sequence = build.input([steps, 32])
    rows = [build.like(sequence, [1, 32]) for _ in range(steps)]
    build.operator("SPLIT", [build.constant(0), sequence], rows, "SplitOptions", numSplits=steps)
    state = build.fully_connected(rows[0], 32)
    _, weights, _ = build.graph.operators[-1].inputs
    states = [state]
    for row in rows[1:]:
        mixed = build.operator("FULLY_CONNECTED", [states[-1], weights, -1], build.like(row), "FullyConnectedOptions")
        total = build.add(mixed, row)
        states.append(build.operator("TANH", [total], build.like(state)))
    output = build.like(state, [steps, 32])
    return build.finish(build.operator("CONCATENATION", states, output, "ConcatenationOptions", axis=0))


def audio(samples: int) -> bytes:
    """Convolutions along one row of samples."""
    build = models.ModelBuilder()
    tensor = build.input([1, 1, samples, 1])
    for _ in range(4):
        tensor = build.conv(tensor, 16, (1, 3), activation=models.RELU)
    return build.finish(build.conv(tensor, 1, (1, 1)))


class Case(NamedTuple):
    unit: str
    model: Callable[[int], bytes]
    size: int
    optimise: str = "Performance"


CASES = (
    Case("layers of a chain", chain, 200),
    Case("steps of an RNN", unrolled_rnn, 80),
    Case("steps of an RNN", unrolled_rnn, 80, "Size"),
    Case("samples of audio", audio, 6400),
    Case("samples of audio", audio, 6400, "Size"),
)


def children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def cost(case: Case, size: int) -> tuple[float, float]:
    """CPU seconds and peak MiB."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.tflite")
        model.write_bytes(case.model(size))
        flags = ("--accelerator-config", "ethos-u55-128", "--optimise", case.optimise, "--output-dir", folder)
        before = children_seconds()
        _, _, memory = run("npu-compile", model, *flags)
        return children_seconds() - before, memory


def main() -> None:
    print("| Model | `--optimise` | CPU time, s | Peak memory, MiB |")
    print("|---|---|--:|--:|")
    for case in CASES:
        seconds, memory = cost(case, case.size)
        more_seconds, more_memory = cost(case, GROWTH * case.size)
        model = f"{case.size:,} and {GROWTH * case.size:,} {case.unit}"
        time_cell = f"{seconds:.1f} and {more_seconds:.1f} ({more_seconds / seconds:.1f} times)"
        memory_cell = f"{memory:.0f} and {more_memory:.0f} ({more_memory / memory:.1f} times)"
        print(f"| {model} | {case.optimise} | {time_cell} | {memory_cell} |", flush=True)


if __name__ == "__main__":
    main()
