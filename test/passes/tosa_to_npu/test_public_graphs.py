"""The public suite and networks, compiled and simulated, against the reference model's outputs."""

from itertools import cycle

import numpy as np
import pytest

from support.compiling import compiled_module, load, target
from support.data import model_bytes
from support.models import pack, unpack
from support.tosa_suite import networks, valid_cases
from xdsl_npu.backends.files import write_module
from xdsl_npu.dialects.tensors import dtype_of, shape_of
from xdsl_npu.driver.summary import summarise
from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.hardware.u85.accelerators import ACCELERATORS as U85_SIZES
from xdsl_npu.interpreters.runner import Runner


def assert_runs_exactly(module, case):
    runner = Runner(load(write_module(module, "npz")))
    pairs = zip(case.arrays("input"), runner.inputs, strict=True)
    outputs = runner.run([np.frombuffer(array.tobytes(), dtype_of(v)).reshape(shape_of(v)) for array, v in pairs])
    assert [array.tobytes() for array in outputs] == [array.tobytes() for array in case.arrays("expected")], case.name
    assert runner.notes == [], case.name


@pytest.mark.parametrize(
    ("accelerators", "least"), [(["ethos-u55-128"], 720), (list(U85_SIZES), 936)], ids=["u55", "u85"]
)
@pytest.mark.slow
def test_most_integer_cases_compile_and_none_is_wrong(accelerators, least):
    compiled, refusals = 0, []
    for case, accelerator in zip((case for case in valid_cases() if case.profile == "int"), cycle(accelerators)):
        try:
            module = compiled_module((case.folder / "model.tosa").read_bytes(), accelerator)
        except NpuError as error:
            refusals.append(str(error))
            continue
        assert_runs_exactly(module, case)
        compiled += 1
    assert compiled >= least
    assert all("no CPU fallback" in refusal for refusal in refusals)


@pytest.mark.parametrize("accelerator", ["ethos-u55-128", "ethos-u65-512", "ethos-u85-1024"])
@pytest.mark.slow
def test_networks_are_exact(accelerator):
    for network in networks():
        assert_runs_exactly(compiled_module((network.folder / "model.tosa").read_bytes(), accelerator), network)


@pytest.mark.parametrize(("graph", "model"), [("kws", "kws"), ("resnet", "resnet8"), ("vww", "vww")])
def test_a_network_costs_the_same_through_tosa(graph, model):
    (network,) = (network for network in networks() if network.name == f"{graph}_logits")
    logits = unpack(model_bytes(model))
    logits.subgraphs[0].outputs, logits.signatureDefs = [int(logits.subgraphs[0].operators.pop().inputs[0])], None
    sources = (network.folder / "model.tosa").read_bytes(), pack(logits)
    tosa, tflite = (summarise(compiled_module(source), target().system) for source in sources)
    assert tosa.cycles <= 1.05 * tflite.cycles
    assert tosa.arena_bytes <= 1.05 * tflite.arena_bytes
