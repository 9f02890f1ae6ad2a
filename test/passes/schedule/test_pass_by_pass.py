"""Each pass leaves all of its decisions in the IR: through text, one pass at a time gives the compiler's bytes."""

import pytest

from support.compiling import load, target
from support.data import DATA, needs_data
from support.lstm import lstm_model
from support.models import chain, small_network
from support.runtime_cases import crop_after_cpu, state_then_cpu
from xdsl_npu.backends.files import write_module
from xdsl_npu.dialects.npu.target import set_target
from xdsl_npu.driver.api import compile_model
from xdsl_npu.driver.compiler import run_passes
from xdsl_npu.driver.verification import differences
from xdsl_npu.hardware.payload import Framing
from xdsl_npu.passes.plugins import passes_of
from xdsl_npu.tools import npu_compile, npu_opt

U65 = "ethos-u65-256"


def assert_same_through_text(source, chosen, format="tflite", check=lambda name, module: None):
    module = load(source)
    set_target(module, chosen)
    for name in passes_of("compile", module):
        run_passes(module, [name])
        module = load(write_module(module, "mlir").decode())
        check(name, module)
    assert write_module(module, format) == compile_model(source, chosen, format=format).data


@pytest.mark.parametrize(
    ("model", "chosen"),
    [
        (small_network, target()),
        (small_network, target(U65)._replace(framing=Framing.SEPARATE_IO)),
        (lambda: chain([4, 64, 4], 16), target(goal="size")),
        (lambda: chain([4, 64, 4], 16), target(U65, arena_cache_size=4096)),
        (lambda: chain([4, 64, 4], 16), target()._replace(sram_limit=12_000)),
        (small_network, target("ethos-u85-512")),
        (crop_after_cpu, target()),
        (state_then_cpu, target()),
        (lambda: lstm_model(batch=1, steps=2), target("ethos-u55-32")),
    ],
)
def test_each_stage_runs_and_compiles_to_the_same_bytes(model, chosen):
    source = model()
    expected = compile_model(source, chosen).data

    def check(name, module):
        if any(op.dialect_name() == "tile" for op in module.walk()):
            assert list(differences(load(source), module)) == [], name
            assert compile_model(write_module(module, "mlir")).data == expected, name

    assert_same_through_text(source, chosen, check=check)


def test_npu_opt_gives_the_bytes_of_npu_compile(tmp_path):
    source = tmp_path / "model.tflite"
    source.write_bytes(small_network())
    flags = [str(source), "--accelerator-config", "ethos-u55-128"]
    assert npu_compile.main([*flags, "--output-dir", str(tmp_path)]) == 0
    assert npu_opt.main([*flags, "--compile", "-o", str(tmp_path / "opt.tflite")]) == 0
    assert (tmp_path / "opt.tflite").read_bytes() == (tmp_path / "model_vela.tflite").read_bytes()


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize("chosen", [target(), target(U65, goal="size")], ids=["default", "size"])
@pytest.mark.parametrize(
    "name", ["models/dtln_lstm.tflite", "models/micro_wake_word.tflite", "tosa/networks/et_attention/model.tosa"]
)
def test_public_model(name, chosen):
    assert_same_through_text((DATA / name).read_bytes(), chosen, "npz" if name.endswith(".tosa") else "tflite")
