"""Users' own configuration files, and Vela command lines in the forms that firmware projects use."""

import csv
import json
import shlex
from pathlib import Path

import pytest

from xdsl_npu.tools import npu_compile

SYSTEMS = """\
; Figures for a made-up device.
[System_Config.Device]
core_clock=320e6
axi0_port=Sram
axi1_port=OffChipFlash
Sram_clock_scale=0.8
Sram_burst_length=16
Sram_ports_used=1
Sram_read_latency=20
Sram_write_latency=20
Dram_clock_scale=0.5
OffChipFlash_clock_scale=0.1
OffChipFlash_burst_length=64
OffChipFlash_read_latency=70

[System_Config.Device_With_Dram]
inherit=System_Config.Device
axi1_port=Dram

[System_Config.Ethos_U85_Device]
core_clock=1e9
"""
MODES = """
[Memory_Mode.Shared]
const_mem_area=Axi1
arena_mem_area=Axi0
cache_mem_area=Axi0

[Memory_Mode.Cached]
inherit=Memory_Mode.Shared
arena_mem_area=Axi1
arena_cache_size=65536
"""
DEVICE = SYSTEMS + MODES
NAMES = ("--system-config", "Device", "--memory-mode", "Shared")


def save(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode(encoding))
    return name


@pytest.fixture
def compile_with(call, model):
    def compile_with(*files, names=NAMES):
        return call(npu_compile, model, "-o", "x.tflite", "--json", *names, *(f"--config={file}" for file in files))

    return compile_with


def megahertz(outcome):
    summary = json.loads(outcome.out)
    return pytest.approx(summary["cycles"] / summary["milliseconds"] / 1000)


def test_every_way_to_save_and_name_a_file_gives_the_same_bytes(compile_with):
    clean = compile_with(save("device.ini", DEVICE))
    expected = Path("x.tflite").read_bytes()
    assert (clean.status, clean.err, megahertz(clean)) == (0, "", 320)
    for files in (
        [save("ma carte/réglages.ini", DEVICE.replace("\n", " \r\n"), "utf-8-sig")],
        [Path("device.ini").resolve()],
        ["ma carte/../device.ini"],
        [save("modes.ini", MODES), save("systems.ini", SYSTEMS)],
        ["Arm/vela.ini", "device.ini"],
        ["Arm\\vela.ini", "device.ini"],
        [save("./Arm/vela.ini", DEVICE)],
        [save("regor.ini", "[architecture]\nmacs=256\n" + DEVICE)],
    ):
        Path("x.tflite").unlink()
        assert compile_with(*files) == clean
        assert Path("x.tflite").read_bytes() == expected


def test_a_later_file_overrides_an_earlier_one(compile_with):
    files = save("device.ini", DEVICE), save("slow.ini", "[System_Config.Device]\ncore_clock=80e6")
    assert (megahertz(compile_with(*files)), megahertz(compile_with(*files[::-1]))) == (80, 320)


def test_a_change_to_a_built_in_section_leaves_the_others_alone(compile_with):
    change = save("change.ini", "[System_Config.Ethos_U55_Deep_Embedded]\nSram_clock_scale=0.01")
    assert compile_with("Arm/vela.ini", change, names=()) == compile_with(names=())


def test_velas_name_for_the_defaults(compile_with):
    names = ("--system-config", "internal-default", "--memory-mode", "internal-default")
    assert compile_with(names=names) == compile_with(names=())


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("Sram_read_latency", "Sram_read_latncy", "key 'sram_read_latncy' is ignored; did you mean Sram_read_latency"),
        ("Sram_ports_used", "vendor", "[System_Config.Device] the unknown key 'vendor' is ignored\n"),
        ("Sram_ports_used", "arena_cache_size", "it belongs in a Memory_Mode section"),
        ("Memory_Mode.Cached", "MemoryMode.Cached", "[MemoryMode.Cached] is ignored; did you mean Memory_Mode?"),
    ],
)
def test_what_vela_passes_over_is_one_warning(compile_with, old, new, warning):
    status, _, err = compile_with(save("device.ini", DEVICE.replace(old, new)))
    assert (status, err.count("\n")) == (0, 1)
    assert err.startswith("warning: ")
    assert warning in err


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("Config.Device]", "Config.Devise]", "no [System_Config.Device]; did you mean Devise"),
        ("Mode.Shared]", "Mode.SHARED]", "no [Memory_Mode.Shared]; did you mean SHARED"),
        ("[Memory_Mode.", "[Memory_mode.", "did you mean Memory_mode.Shared"),
        (
            "Dram_clock_scale=0.5",
            "inherit=System_Config.Device_With_Dram",
            "System_Config.Device -> System_Config.Device_With_Dram -> System_Config.Device",
        ),
        ("Dram_clock_scale=0.5", "inherit=System_Config.Lost", "which [System_Config.Device] inherits"),
        ("Dram_clock_scale=0.5", "inherit=System_Config.Ethos_U65_High_End", "add --config Arm/vela.ini"),
        ("arena_mem_area=Axi0", "arena_mem_area=Axi1", "puts the arena on Axi1, which is OffChipFlash"),
        ("cache_mem_area=Axi0", "cache_mem_area=Axi1", "puts the cache on Axi1, which is OffChipFlash"),
        ("Dram_clock_scale=0.5", "core_clock=1e6", "option 'core_clock' in section 'System_Config.Device' already"),
        ("Dram_clock_scale=0.5", "stray words", "[line 11]: 'stray words"),
    ],
)
def test_a_fault_is_one_line(compile_with, old, new, error):
    status, _, err = compile_with(save("device.ini", DEVICE.replace(old, new)))
    assert (status, err.count("\n")) == (1, 1)
    assert error in err
    assert not Path("x.tflite").exists()


FIRMWARE_LINES = {
    "evaluation kit, U55": "{model} --accelerator-config=ethos-u55-128 --optimise Performance --config {absolute} "
    "--memory-mode=Shared --system-config=Device --output-dir=built --arena-cache-size=2097152",
    "evaluation kit, U65": "{model} --accelerator-config=ethos-u65-256 --optimise Performance --config {absolute} "
    "--memory-mode=Cached --system-config=Device_With_Dram --output-dir=built",
    "OpenMV": "--system-config Device --accelerator-config ethos-u55-256 --memory-mode Shared --optimise Size "
    "--output-dir built --config {absolute} {model}",
    "Himax": "--accelerator-config ethos-u55-64 --config device.ini --system-config Device --memory-mode Shared "
    "--output-dir ./built ./{model}",
}


@pytest.mark.parametrize("project", FIRMWARE_LINES)
def test_a_firmware_projects_command_line(call, model, project):
    absolute = Path(save("device.ini", DEVICE)).resolve()
    line = FIRMWARE_LINES[project].format(model=shlex.quote(model.name), absolute=shlex.quote(str(absolute)))
    status, _, err = call(npu_compile, *shlex.split(line), "--verify")
    assert (status, err) == (0, "")
    assert Path("built/mon modèle_vela.tflite").is_file()


def test_the_summary_that_openmvs_build_reads(call, model):
    call(npu_compile, *NAMES, "--output-dir", "built", "--config", save("device.ini", DEVICE), model)
    (summary,) = Path("built").glob("mon modèle_summary_*.csv")
    (row,) = csv.DictReader(summary.read_text(encoding="utf-8").splitlines())
    names = [row[key] for key in ("network", "accelerator_configuration", "system_config", "memory_mode")]
    assert names == ["mon modèle", "Ethos_U55_256", "Device", "Shared"]
    assert float(row["core_clock"]) == 320e6
    assert min(float(row["sram_memory_used"]), float(row["off_chip_flash_memory_used"])) > 0
    assert float(row["inference_time"]) * float(row["inferences_per_second"]) == pytest.approx(1)
