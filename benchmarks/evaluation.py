"""Time npu-run on a data set beside LiteRT's reference kernels: python evaluation.py MODEL.tflite"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from xdsl_npu.driver.api import compile_model, make_target

SAMPLES = 1000
ACCELERATORS = ("ethos-u55-128", "ethos-u85-256")


def litert_seconds(interpreter: Interpreter, samples: np.ndarray) -> float:
    """The inferences alone."""
    index = interpreter.get_input_details()[0]["index"]
    start = time.perf_counter()
    for sample in samples:
        interpreter.set_tensor(index, sample[np.newaxis])
        interpreter.invoke()
    return time.perf_counter() - start


def our_seconds(model: Path, folder: Path) -> float:
    """The whole command, with its start-up."""
    command = ["npu-run", model.resolve(), "--input", "samples.npy", "--labels", "labels.npy"]
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a classifier with one int8 input")
    source = parser.parse_args().model
    interpreter = Interpreter(str(source), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    _, *shape = interpreter.get_input_details()[0]["shape"]
    samples = np.random.default_rng(0).integers(-128, 128, (SAMPLES, *shape), np.int8)
    reference = litert_seconds(interpreter, samples)
    print(f"LiteRT: {reference:.1f} s")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "samples.npy", samples)
        np.save(folder / "labels.npy", np.zeros(SAMPLES, np.int64))
        models = {"source": source}
        for accelerator in ACCELERATORS:
            models[accelerator] = folder / f"{accelerator}.tflite"
            models[accelerator].write_bytes(compile_model(source, make_target(accelerator)).data)
        for label, model in models.items():
            seconds = our_seconds(model, folder)
            print(f"{label}: {seconds:.1f} s, {seconds / reference:.1f} times as long")


if __name__ == "__main__":
    main()
