"""The command lines on an Ethos-U85, for our streams and Vela's."""

import csv
import json
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

from support.judges import run_vela
from support.models import small_network
from xdsl_npu.hardware.systems import load_system, section_names
from xdsl_npu.hardware.u85.rates import buses_of
from xdsl_npu.tools import npu_compile, npu_dump, npu_run

VELAS_CONFIG = str(files("ethosu") / "config_files" / "Arm" / "vela.ini")
KIT_CONFIG = """
[System_Config.Ethos_U85_SYS_DRAM_Mid_1024]
core_clock=1e9
axi0_port=Sram
axi1_port=Dram
Sram_ports_used=2
Sram_burst_length=32
Sram_read_latency=32
Dram_clock_scale=0.75
Dram_ports_used=2
Dram_read_latency=500

[Memory_Mode.Dedicated_Sram]
const_mem_area=Axi1
arena_mem_area=Axi1
cache_mem_area=Axi0
arena_cache_size=4096
"""


@pytest.mark.parametrize("section", [name for name in section_names(VELAS_CONFIG) if "U85" in name or "Mode" in name])
def test_each_built_in_section_is_velas(section):
    part, name = section.split(".")
    names = (name, "Shared_Sram") if part == "System_Config" else (None, name)
    ours, theirs = (load_system("ethos-u85-2048", *names, config) for config in ([], [VELAS_CONFIG]))
    assert buses_of(ours) == buses_of(theirs)
    assert ours._replace(ports=()) == theirs._replace(ports=())


def test_the_defaults_are_velas():
    assert load_system("ethos-u85-128")[1:3] == ("Ethos_U85_SYS_DRAM_Mid", "Dedicated_Sram_384KB")


def test_a_memory_has_one_port_unless_more_are_named_and_the_chip_has_them():
    def bytes_per_cycle(*names):
        return [bus.bytes_per_cycle for bus in buses_of(load_system(*names))]

    assert bytes_per_cycle("ethos-u85-2048", "Ethos_U65_Client_Server") == [16, 12]
    assert bytes_per_cycle("ethos-u85-2048", "Ethos_U85_SYS_DRAM_High") == [64, 24]
    assert bytes_per_cycle("ethos-u85-512", "Ethos_U85_SYS_DRAM_High") == [32, 12]


def test_the_evaluation_kits_line(call, model):
    Path("default_vela.ini").write_text(KIT_CONFIG)
    line = (
        "--accelerator-config=ethos-u85-1024 --optimise Performance --config default_vela.ini "
        "--memory-mode=Dedicated_Sram --system-config=Ethos_U85_SYS_DRAM_Mid_1024 --output-dir=."
    )
    status, out, err = call(npu_compile, model, *line.split(), "--verify", "--json")
    summary = json.loads(out)
    assert (status, err, summary["verified"]) == (0, "", True)
    assert Path("mon modèle_vela.tflite").is_file()
    assert 0 < summary["fast_scratch_bytes"] <= 4096
    table = Path("mon modèle_summary_Ethos_U85_SYS_DRAM_Mid_1024.csv").read_text("utf-8")
    (row,) = csv.DictReader(table.splitlines())
    assert [float(row[f"{kind}_bandwidth"]) * 2**30 for kind in ("sram", "dram")] == pytest.approx([32e9, 24e9])


def test_a_compiled_file_takes_the_time_that_the_compiler_gave(call, model):
    _, out, _ = call(npu_compile, model, "--board", "corstone-320", "--json", "-o", "x.tflite", "--report", "x.html")
    compiled = json.loads(out)
    profiled = json.loads(call(npu_run, "x.tflite", "--board", "corstone-320", "--profile", "--json").out)
    assert profiled["cycles"] == compiled["cycles"] == sum(layer["cycles"] for layer in compiled["layers"])
    assert sum(layer["macs"] for layer in profiled["layers"]) == sum(layer["macs"] for layer in compiled["layers"]) > 0
    assert f"{compiled['cycles']:,}" in Path("x.html").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--cop-format", "COP2", "--separate-io-regions"]])
def test_the_raw_format_is_framed_as_velas_and_both_are_reported_on(call, model, flags):
    flags = ["--output-format", "raw", *flags]
    Path("theirs.npz").write_bytes(run_vela(small_network(), "ethos-u85-512", *flags))
    assert call(npu_compile, model, "--accelerator-config", "ethos-u85-512", *flags, "-o", "ours.npz").status == 0
    with np.load("ours.npz") as ours, np.load("theirs.npz") as theirs:
        assert set(ours) == set(theirs)
        for key in (key for key in theirs if key.endswith(("_region", "put_shape", "_elem_size"))):
            assert ours[key].tolist() == theirs[key].tolist()
        payloads = [archive["cmd_data"].tobytes() for archive in (ours, theirs)]
    versions = bytes.fromhex("19110020 00700020")
    assert len({(payload[:4], payload.index(versions)) for payload in payloads}) == 1
    for name in ("ours.npz", "theirs.npz"):
        status, out, _ = call(npu_dump, name, "--report", "page.html")
        assert (status, out.split()[:2]) == (0, ["Target", "ethos-u85-512,"])
        assert "ethosu85.kernel" in call(npu_dump, name).out
