import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support.compiling import compiled_bytes
from support.models import ModelBuilder, small_network
from xdsl_npu.tools import npu_compile

ROOT = Path(__file__).parents[2]


def test_the_output_has_velas_name_and_default_target(call, model):
    status, out, err = call(npu_compile, model, "--verify")
    assert (status, err) == (0, "")
    assert "equal to the source on 3 random inputs" in out
    expected = compiled_bytes(small_network(), "ethos-u55-256")
    assert Path("output/mon modèle_vela.tflite").read_bytes() == expected


def test_json_is_the_only_output(call, model):
    flags = ["--accelerator-config", "ethos-u65-256", "--config", "Arm/vela.ini"]
    summary = json.loads(call(npu_compile, model, "-o", "x.tflite", "--json", *flags).out)
    assert summary["output_bytes"] == Path(summary["output"]).stat().st_size
    assert (summary["accelerator"], summary["memory_mode"]) == ("ethos-u65-256", "Dedicated_Sram_384KB")
    assert (summary["cpu_operators"], summary["npu_operators"], summary["verified"]) == ([], 1, False)
    assert summary["milliseconds"] == pytest.approx(summary["cycles"] / 1e6)
    manual = (
        (ROOT / "docs/command-lines.md").read_text()
        + (ROOT / "docs/report.md").read_text()
        + (ROOT / "docs/report.md").read_text()
    )
    assert [key for key in summary if f"`{key}`" not in manual] == []


def test_raw_output(call, model):
    assert call(npu_compile, model, "--output-format", "raw", "--output-dir", "a/b", "--verify").status == 0
    with np.load("a/b/mon modèle_vela.npz") as archive:
        assert archive["cmd_data"].tobytes().startswith(b"COP1")
        assert archive["input_shape"].tolist() == [[1, 1, 1, 24, 24, 3]]


def test_verify_fails_on_a_difference_and_writes_nothing(call, model, monkeypatch):
    monkeypatch.setattr(npu_compile, "write_module", lambda *_: compiled_bytes(small_network(seed=1)))
    status, out, err = call(npu_compile, model, "--verify")
    assert (status, out) == (1, "")
    assert "verification failed: output 0" in err
    assert list(model.parent.iterdir()) == [model]


def test_cpu_operator_gets_a_remark(call, model):
    build = ModelBuilder()
    features = build.conv(build.input([1, 4, 4, 3], np.int16), 8)
    floats = build.tensor(build.shape(features), np.float32, name="scores")
    model.write_bytes(build.finish(build.operator("DEQUANTIZE", [features], floats)))
    status, out, err = call(npu_compile, model, "--verify", "--json")
    assert (status, json.loads(out)["cpu_operators"]) == (0, ["DEQUANTIZE"])
    assert "operator 1 (DEQUANTIZE) at tensor 'scores': stays on the CPU" in err
    assert "Remedy: Convert the model with integer inputs and outputs." in err


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "the file is empty"),
        (b"<html>Not found</html>", "not a TFLite model"),
        (small_network()[:8], "truncated"),
        (small_network()[:3000], "truncated"),
        (small_network()[:-20], "truncated"),
    ],
    ids=["empty", "html", "header", "half", "nearly whole"],
)
def test_bad_input_is_named_and_an_earlier_output_is_kept(call, model, data, cause):
    model.write_bytes(data)
    status, out, err = call(npu_compile, model)
    assert (status, out) == (1, "")
    assert cause in err
    assert model.name in err
    assert list(model.parent.iterdir()) == [model]
    Path("earlier.tflite").write_bytes(b"earlier")
    status, out, _ = call(npu_compile, model, "-o", "earlier.tflite", "--json")
    assert status == 1
    assert cause in json.loads(out)["error"]
    assert Path("earlier.tflite").read_bytes() == b"earlier"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--memory-mode", "Roomy"], "no [Memory_Mode.Roomy]"),
        (["--config", "absent.ini"], "absent.ini: No such file"),
        (["-o", "mon modèle.tflite"], "would replace the source"),
        (["-o", "."], "Is a directory"),
    ],
)
def test_bad_flags_are_named(call, model, flags, cause):
    status, _, err = call(npu_compile, model, *flags)
    assert status == 1
    assert cause in err
    assert model.read_bytes() == small_network()


def test_bad_usage_exits_with_2(call, model):
    with pytest.raises(SystemExit, match="2"):
        call(npu_compile, model, "--accelerator-config", "ethos-u99")


def test_runs_give_the_same_bytes_and_import_no_interpreter_or_judge(model):
    for seed in "12":
        result = subprocess.run(
            [Path(sys.executable).with_name("npu-compile"), model, "-o", f"{seed}.tflite"],
            env=os.environ | {"PYTHONHASHSEED": seed, "PYTHONPROFILEIMPORTTIME": "1"},
            check=True,
            capture_output=True,
            text=True,
        )
        assert "numpy" in result.stderr
        for unwanted in ("ai_edge_litert.interpreter", "pywrap", "ethosu.vela", "tflite_micro", "tosa"):
            assert unwanted not in result.stderr
    assert Path("1.tflite").read_bytes() == Path("2.tflite").read_bytes()


def test_the_example_compiles_and_verifies(call, model):
    subprocess.run([sys.executable, ROOT / "examples/make_model.py", "demo/tiny.tflite"], check=True)
    assert json.loads(call(npu_compile, "demo/tiny.tflite", "--verify", "--json").out)["verified"]


@pytest.mark.parametrize("accelerator", ["ethos-u55-128", pytest.param("ethos-u85-256", marks=pytest.mark.slow)])
def test_each_limit_of_the_tradeoff_gives_its_cycles(tmp_path, capsys, accelerator):
    model = tmp_path / "model.tflite"
    model.write_bytes(small_network(size=10))
    flags = [str(model), "--accelerator-config", accelerator, "--memory-mode", "Shared_Sram"]
    flags += ["--json", "--output-dir", str(tmp_path / "out")]
    assert npu_compile.main([*flags, "--tradeoff"]) == 0
    curve = json.loads(capsys.readouterr().out)["tradeoff"]
    assert len(curve) > 2
    assert not (tmp_path / "out").exists()
    for point in (curve[0], curve[len(curve) // 2], curve[-1]):
        assert npu_compile.main([*flags, "--sram-limit", str(point["sram_limit"])]) == 0
        summary = json.loads(capsys.readouterr().out)
        assert (summary["cycles"], summary["arena_bytes"]) == (point["cycles"], point["sram_bytes"])
    assert npu_compile.main([*flags, "--sram-limit", "0.25KiB"]) == 1
    assert "does not fit in 256 bytes" in capsys.readouterr().err


def test_c_output_warns_of_a_kernel_that_tflite_micro_lacks(call, model):
    build = ModelBuilder()
    model.write_bytes(
        build.finish(build.operator("SIGN", [build.input([4], np.float32)], build.tensor([4], np.float32)))
    )
    status, _, err = call(npu_compile, model, "--output-format", "c")
    assert status == 0
    assert "warning: TFLite Micro has no kernel for SIGN" in err
