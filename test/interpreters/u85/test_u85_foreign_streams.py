"""The Ethos-U85's simulator, reader and writer on other people's command streams."""

import numpy as np
import pytest

from support.compiling import load
from support.data import DATA, model_bytes, needs_data
from support.judges import run_vela
from support.models import small_network
from xdsl_npu.backends.files import write_module
from xdsl_npu.backends.mlir import print_mlir
from xdsl_npu.dialects.ethosu.memory import programs_of
from xdsl_npu.dialects.tensors import dtype_of, shape_of
from xdsl_npu.driver.verification import differences
from xdsl_npu.hardware.u85.accelerators import ACCELERATORS
from xdsl_npu.interpreters.runner import Runner
from xdsl_npu.interpreters.simulators import unproven_notes
from xdsl_npu.tools import npu_dump, npu_run

VECTOR = DATA / "vectors" / "cnn_s_u85_256"
MODELS = ["ds_cnn_int16", "resnet8", "micro_wake_word", "rnnoise", "vww"]


def commands_of(module):
    return [[op.parameters for op in program.commands] for program in programs_of(module)]


def assert_is_sound_and_survives_text(compiled, source):
    module = load(compiled)
    assert list(differences(load(source), module, 1, strict=True)) == []
    assert not any(map(unproven_notes, programs_of(module)))
    written = write_module(module, "tflite")
    assert commands_of(load(written)) == commands_of(module) != []
    assert write_module(load(print_mlir(module)), "tflite") == written


@needs_data
def test_published_vector():
    runner = Runner(load((VECTOR / "model.tflite").read_bytes()), strict=True)
    (argument,) = runner.inputs
    array = np.fromfile(VECTOR / "input.bin", dtype_of(argument)).reshape(shape_of(argument))
    assert runner.run([array])[0].tobytes() == (VECTOR / "expected.bin").read_bytes()
    assert runner.notes == []


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize(("name", "accelerator"), list(zip(MODELS, ACCELERATORS, strict=True)))
def test_vela_output_for_real_models(name, accelerator):
    source = model_bytes(name)
    assert_is_sound_and_survives_text(run_vela(source, accelerator), source)


@pytest.fixture(scope="module")
def generated():
    return run_vela(small_network(), "ethos-u85-1024")


def test_vela_output_for_a_generated_model(generated):
    assert_is_sound_and_survives_text(generated, small_network())


def test_the_tools_take_it(generated, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "source.tflite").write_bytes(small_network())
    (tmp_path / "compiled.tflite").write_bytes(generated)
    assert npu_run.main(["compiled.tflite", "--compare", "source.tflite"]) == 0
    assert npu_dump.main(["compiled.tflite"]) == 0
    printed = capsys.readouterr().out
    assert "ethosu85.kernel <operation = conv" in printed
    assert "Not proven" not in printed
