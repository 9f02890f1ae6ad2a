"""The simulator on other people's command streams."""

import itertools

import numpy as np
import pytest

from support.compiling import load
from support.data import DATA, SMALL_MODELS, model_bytes, needs_data
from support.judges import run_tflite_micro, run_vela
from support.models import small_network
from xdsl_npu.backends.programs import write_npz
from xdsl_npu.dialects.constraints import ConstraintError
from xdsl_npu.dialects.ethosu.memory import programs_of
from xdsl_npu.dialects.tensors import dtype_of, shape_of
from xdsl_npu.driver.sampling import random_inputs
from xdsl_npu.frontends.programs import RawTensor, read_npz, read_raw
from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.hardware.u55.accelerators import ACCELERATORS
from xdsl_npu.interpreters.runner import Runner

VECTORS = [
    "cnn_s_u55_64",
    "cnn_s_u55_128",
    "cnn_s_u55_256",
    "dnn_m_u65_256",
    "ds_cnn_l_u55_32",
    "ds_cnn_l_u55_128",
    "ds_cnn_l_u65_512",
]
LARGE_SETTINGS = [("ethos-u55-128", "Size"), ("ethos-u65-512", "Performance")]
SMALL_SETTINGS = [
    setting for setting in itertools.product(ACCELERATORS, ["Performance", "Size"]) if setting not in LARGE_SETTINGS
]
VELA_CASES = [
    *(("mobilenet_v2", *setting) for setting in LARGE_SETTINGS),
    *((name, *setting) for name, setting in zip(itertools.cycle(SMALL_MODELS), SMALL_SETTINGS)),
]


def vector_file(name, file):
    return (DATA / "vectors" / name / file).read_bytes()


def assert_reproduces(module, name):
    runner = Runner(module)
    (argument,) = runner.inputs
    array = np.frombuffer(vector_file(name, "input.bin"), dtype_of(argument)).reshape(shape_of(argument))
    assert runner.run([array])[0].tobytes() == vector_file(name, "expected.bin")
    assert runner.notes == []


def bare_convolution(accelerator):
    module = read_raw(
        ACCELERATORS[accelerator],
        np.frombuffer(vector_file("conv1x1_raw", "stream.bin"), "<u4").tolist(),
        vector_file("conv1x1_raw", "constants.bin"),
        (1280, 0),
        [RawTensor(0, (1, 8, 8, 16), "|u1")],
        [RawTensor(1024, (1, 8, 8, 2), "|u1")],
    )
    module.verify()
    return module


def assert_equals_tflite_micro(compiled, source):
    assert len(programs_of(compiled)) == 1
    runner = Runner(compiled)
    (array,) = random_inputs(Runner(load(source)).inputs, np.random.default_rng(0))
    (output,) = runner.run([array.reshape(shape_of(runner.inputs[0]))])
    assert output.tobytes() == run_tflite_micro(source, [array])[0].tobytes()
    assert runner.notes == []


@pytest.fixture(scope="module")
def raw_output():
    return run_vela(small_network(), "ethos-u55-128", "--output-format", "raw")


@needs_data
@pytest.mark.parametrize("name", VECTORS)
def test_published_vector(name):
    assert_reproduces(load(vector_file(name, "model.tflite")), name)


@needs_data
def test_bare_stream():
    assert_reproduces(bare_convolution("ethos-u55-128"), "conv1x1_raw")


@needs_data
def test_bare_stream_is_refused_on_an_accelerator_with_another_shram_layout():
    with pytest.raises(ConstraintError, match="ShramLayout"):
        bare_convolution("ethos-u55-256")


@needs_data
@pytest.mark.parametrize(("name", "accelerator", "goal"), VELA_CASES)
@pytest.mark.slow
def test_vela_output_for_real_models(name, accelerator, goal):
    source = model_bytes(name)
    system, mode = ("Ethos_U55_High_End_Embedded", "Shared_Sram")
    if ACCELERATORS[accelerator].is_u65:
        system, mode = ("Ethos_U65_High_End", "Dedicated_Sram_384KB")
    flags = ("--config", "Arm/vela.ini", "--system-config", system, "--memory-mode", mode)
    assert_equals_tflite_micro(load(run_vela(source, accelerator, *flags, "--optimise", goal)), source)


@pytest.mark.parametrize(
    ("accelerator", "flags"),
    [
        ("ethos-u55-32", ()),
        ("ethos-u65-512", ("--cop-format", "COP2")),
        ("ethos-u55-256", ("--separate-io-regions", "--cop-format", "COP2")),
    ],
)
def test_vela_output_for_a_generated_model(accelerator, flags):
    source = small_network()
    compiled = run_vela(source, accelerator, *flags)
    assert (b"COP2" in compiled) == bool(flags)
    assert_equals_tflite_micro(load(compiled), source)


def test_vela_raw_output(raw_output):
    assert_equals_tflite_micro(load(raw_output), small_network())


def test_raw_output_survives_being_written_again(raw_output):
    rewritten = write_npz(load(raw_output))
    assert_equals_tflite_micro(load(rewritten), small_network())
    assert write_npz(load(rewritten)) == rewritten


@pytest.mark.parametrize("kept", [0, 0.1, 0.99])
def test_truncated_raw_output_is_refused(raw_output, kept):
    with pytest.raises(NpuError, match="raw format"):
        read_npz(raw_output[: int(len(raw_output) * kept)])
