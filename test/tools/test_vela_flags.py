import csv
import io
import json
import os
import re
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

from support.compiling import compiled_bytes, load
from support.judges import run_vela
from support.models import ModelBuilder, small_network
from support.random_tflite import random_model
from xdsl_npu.backends.files import write_module
from xdsl_npu.dialects.ethosu.memory import planned_values, programs_of
from xdsl_npu.dialects.ethosu.ops import KernelOp
from xdsl_npu.driver.verification import differences
from xdsl_npu.tools import npu_compile
from xdsl_npu.tools.vela_flags import WITHOUT_EFFECT

pytestmark = pytest.mark.slow

GUIDE = Path(__file__).parents[2] / "docs/from-vela.md"
OUTPUT = Path("output/mon modèle_vela.tflite")
SEPARATE = ("--separate-io-regions", "--cop-format", "COP2")


def two_in_two_out():
    build = ModelBuilder()
    first, second = build.input([1, 5, 5, 3]), build.input([1, 5, 5, 3])
    total = build.add(first, second)
    return build.finish(total, build.conv(build.conv(total, 8), 5))


def npu_cpu_npu():
    build = ModelBuilder()
    features = build.conv(build.input([1, 6, 6, 3]), 7)
    return build.finish(build.conv(build.pool("MAX_POOL_2D", features), 5))


def raw_entries(data):
    with np.load(io.BytesIO(data)) as archive:
        return {key: archive[key] for key in archive if "quantization" not in key}


def test_every_flag_of_vela_is_known_and_in_the_guide():
    usage = subprocess.run([Path(sys.executable).with_name("vela"), "--help"], capture_output=True, text=True).stdout
    flags = set(re.findall(r"(?m)^  (--[a-z0-9-]+)", usage))
    assert len(flags) == 50
    assert flags - set(npu_compile._parser()._option_string_actions) == set()
    assert [flag for flag in flags if f"`{flag}`" not in GUIDE.read_text()] == []


def test_flags_without_effect_give_one_note_and_the_same_bytes(call, model):
    values = {"--tensor-allocator": "Greedy", "--max-block-dependency": "0"}
    flags = {flag: settings for group in WITHOUT_EFFECT.values() for flag, settings in group.items()}
    words = [flag if "action" in flags[flag] else f"{flag}={values.get(flag, 9)}" for flag in flags]
    status, _, err = call(npu_compile, model, *words)
    assert (status, err.count("\n")) == (0, 1)
    assert [flag for flag in flags if flag not in err] == []
    assert OUTPUT.read_bytes() == compiled_bytes(small_network(), "ethos-u55-256")


def test_abbreviations(call, model):
    flags = "--accel=ethos-u55-64 --optim Size --conf Arm/vela.ini --mem Shared_Sram --output-d o --separate-io-region"
    assert json.loads(call(npu_compile, model, *flags.split(), "--json").out)["accelerator"] == "ethos-u55-64"


@pytest.mark.parametrize("flag", ["--sep", "--separate", "--separate-", "--separate-i"])
def test_a_newer_flag_leaves_the_short_forms_of_an_older_one(call, model, flag):
    assert "--separate-io-regions needs" in call(npu_compile, model, flag, "--cop-format", "COP1").err


@pytest.mark.parametrize("flags", [("--cop-format", "COP2"), SEPARATE])
@pytest.mark.parametrize("accelerator", ["ethos-u55-128", "ethos-u65-256"])
def test_cop2_has_velas_header(call, model, accelerator, flags):
    assert call(npu_compile, model, "--accelerator-config", accelerator, "-o", "x.npz", "--verify", *flags).status == 0
    ours = raw_entries(Path("x.npz").read_bytes())
    theirs = raw_entries(run_vela(small_network(), accelerator, "--output-format", "raw", *flags))
    for entries in (ours, theirs):
        payload = entries["cmd_data"].tobytes()
        words = np.frombuffer(payload, "<u4")
        assert (words[2], words[5]) == (len(payload) - 16, len(payload) - 24)
        # With shared SRAM, Vela asks for fast memory all the same, which a driver without any refuses.
        assert words[13] == (entries["scratch_fast_size"] or (0 if entries is ours else entries["scratch_size"]))
        entries["header"] = np.delete(words[:16], [2, 5, 13])
    for key in ("header", "input_region", "output_region"):
        assert ours[key].tolist() == theirs[key].tolist()


def test_separate_regions_hold_several_tensors_one_after_another(call, model):
    model.write_bytes(two_in_two_out())
    assert call(npu_compile, model, "-o", "x.npz", "--verify", *SEPARATE).status == 0
    entries = raw_entries(Path("x.npz").read_bytes())
    assert (entries["input_region"].tolist(), entries["output_region"].tolist()) == ([3, 3], [4, 4])
    assert (entries["input_offset"].tolist(), entries["output_offset"].tolist()) == ([0, 80], [0, 80])
    theirs = run_vela(two_in_two_out(), "ethos-u55-128", "--output-format", "raw", *SEPARATE)
    assert list(differences(load(two_in_two_out()), load(theirs))) == []
    status, _, err = call(npu_compile, model, *SEPARATE)
    assert status == 1
    assert "use --output-format raw" in err


def test_each_npu_operator_has_its_own_regions(call, model):
    model.write_bytes(npu_cpu_npu())
    status, out, err = call(
        npu_compile, model, "--verify", "--ignore-ops", "max_pool_2d,ARGMAX", "--show-cpu-operations", *SEPARATE
    )
    assert status == 0
    assert "On the CPU     operator 1 (MAX_POOL_2D)" in out
    assert "--ignore-ops names it" in err
    programs = programs_of(load(OUTPUT.read_bytes()))
    kernels = [op.parameters for program in programs for op in program.commands if isinstance(op, KernelOp)]
    assert len(programs) == 2
    assert {(kernel.ifm.region, kernel.ifm.base, kernel.ofm.region) for kernel in kernels} == {(3, 0, 4)}


def test_printed_ir_keeps_the_framing(call, model):
    model.write_bytes(two_in_two_out())
    for name in ("x.mlir", "x.npz"):
        assert call(npu_compile, model, "-o", name, "--verify", *SEPARATE).status == 0
    assert "framing = separate_io" in Path("x.mlir").read_text()
    assert write_module(load(Path("x.mlir").read_bytes()), "npz") == Path("x.npz").read_bytes()


def test_the_sram_limit_counts_separate_regions(call, model):
    assert json.loads(call(npu_compile, model, "--sram-limit=12000", "--json", *SEPARATE).out)["arena_bytes"] <= 12000
    assert "does not fit" in call(npu_compile, model, "--sram-limit=1000", *SEPARATE).err


@pytest.mark.parametrize("seed", range(6))
def test_cpu_tensors_are_aligned(call, model, seed):
    model.write_bytes(random_model(seed) if seed else two_in_two_out())
    flags = ["--optimise", "Size"] * (seed % 2) + ["--accelerator-config", "ethos-u65-256"] * (seed % 3 == 2)
    assert call(npu_compile, model, "--cpu-tensor-alignment", 256, "--verify", *flags).status == 0
    assert {offset % 256 for offset in planned_values(load(OUTPUT.read_bytes())).values()} == {0}


@pytest.mark.parametrize(
    "flags", [["--cpu-tensor-alignment", "8"], ["--cpu-tensor-alignment", "48"], ["--ignore-ops", "CONV"]]
)
def test_bad_values_exit_with_2(call, model, flags):
    with pytest.raises(SystemExit, match="2"):
        call(npu_compile, model, *flags)


def test_summary_csv_has_velas_name_and_columns(call, model):
    source = model.rename("=1+1, é.tflite")
    summary = json.loads(call(npu_compile, source, "--json").out)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([Path(sys.executable).with_name("vela"), source, "--output-dir", folder], capture_output=True)
        (table,) = Path(folder).glob("*.csv")
        (theirs,), (ours,) = (
            csv.DictReader(path.read_text("utf-8").splitlines()) for path in (table, Path("output", table.name))
        )
    assert list(ours) == list(theirs)
    same = ("accelerator_configuration", "core_clock", "sram_bandwidth", "off_chip_flash_bandwidth", "memory_mode")
    for key in (*same, "weights_storage_area", "feature_map_storage_area"):
        assert ours[key] == theirs[key]
    assert ours["network"] == "'=1+1, é"
    assert float(ours["sram_memory_used"]) * 1024 == summary["arena_bytes"]
    assert int(ours["cycles_total"]) == summary["cycles"]


def test_flags_that_need_no_model(call, model):
    assert call(npu_compile, "--version").out == f"{version('xdsl-npu')}\n"
    assert call(npu_compile, "--list-config-files").out == "Arm/vela.ini\n"
    assert "Memory_Mode.Shared_Sram\n" in call(npu_compile, "--list-configs", "Arm/vela.ini").out
    assert call(npu_compile, "--supported-ops-report").status == 0
    assert "## CONV_2D\n\n- " in Path("SUPPORTED_OPS.md").read_text()
    assert "- On Ethos-U55 and Ethos-U65 only: The copy is no slower" in Path("SUPPORTED_OPS.md").read_text()
    with pytest.raises(SystemExit, match="2"):
        call(npu_compile)


def test_extra_listings_leave_json_alone(call, model):
    _, out, err = call(npu_compile, model, "--timing", "--verbose-config", "--json")
    assert json.loads(out)["cycles"]
    assert " s  tile-fuse\n" in err
    assert "axi1_port=OffChipFlash\n" in err


@pytest.mark.parametrize(
    ("accelerator", "format"), [("ethos-u55-64", "tflite"), ("ethos-u65-512", "raw"), ("ethos-u85-256", "tflite")]
)
def test_a_compiled_model_is_refused(call, model, accelerator, format):
    model.write_bytes(run_vela(small_network(), accelerator, "--output-format", format))
    status, _, err = call(npu_compile, model.rename("x.npz") if format == "raw" else model)
    assert status == 1
    assert f"already compiled, for {accelerator}" in err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["absent.tflite"], "absent.tflite: No such file"),
        (["output"], "output: Is a directory"),
        (["MODEL", "--output-dir", OUTPUT], "Not a directory"),
        (["MODEL", "--report", OUTPUT / "page.html"], "page.html: Not a directory"),
        (["MODEL", "--report", OUTPUT], "two outputs would have this name"),
        (["MODEL", "--self-test"], "--self-test needs --output-format c"),
        (["MODEL", "--separate-io-regions", "--cop-format", "COP1"], "needs --cop-format COP2"),
    ],
)
def test_a_failure_is_one_line_and_keeps_earlier_outputs(call, model, words, cause):
    OUTPUT.parent.mkdir()
    OUTPUT.write_bytes(b"earlier")
    status, out, err = call(npu_compile, *(model if word == "MODEL" else word for word in words))
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err
    assert (os.listdir("output"), OUTPUT.read_bytes()) == ([OUTPUT.name], b"earlier")


def test_ctrl_c_while_writing_is_one_line_and_keeps_earlier_outputs(model):
    OUTPUT.parent.mkdir()
    OUTPUT.write_bytes(b"earlier")
    script = (
        "import pathlib, signal; from xdsl_npu.tools import launch; write = pathlib.Path.write_bytes;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "pathlib.Path.write_bytes = lambda path, data: (write(path, data[:9]), signal.raise_signal(signal.SIGINT));"
        "launch.npu_compile()"
    )
    result = subprocess.run([sys.executable, "-c", script, model], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (130, "npu-compile: interrupted\n")
    assert (os.listdir("output"), OUTPUT.read_bytes()) == ([OUTPUT.name], b"earlier")
