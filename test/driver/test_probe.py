import json
import re
from pathlib import Path

import pytest

from support.firmware import (
    LANGUAGES,
    STRICT,
    build_on_host_driver,
    needs_compilers,
    needs_cross_compiler,
    run,
    run_firmware,
)
from xdsl_npu.backends.c_probe import write_probes
from xdsl_npu.dialects.ethosu.memory import programs_of
from xdsl_npu.driver.probe.programs import probes_for
from xdsl_npu.driver.probe.u55.kinds import KINDS
from xdsl_npu.driver.probe.u85.kinds import KINDS as U85_KINDS
from xdsl_npu.frontends.programs import read_raw
from xdsl_npu.hardware.operations import Element, Function, Rounding
from xdsl_npu.hardware.payload import pack_payload, unpack_payload
from xdsl_npu.hardware.systems import load_system
from xdsl_npu.hardware.u55.accelerators import ACCELERATORS
from xdsl_npu.hardware.u55.commands import DmaWait, Kernel
from xdsl_npu.hardware.u55.stream_reader import read_stream
from xdsl_npu.hardware.u55.stream_writer import write_stream
from xdsl_npu.interpreters.findings import Findings
from xdsl_npu.interpreters.memory import Memory
from xdsl_npu.interpreters.u55.simulator import Simulator
from xdsl_npu.tools import npu_compile

CONV, DEPTHWISE, ADD, SUB, MUL = Function.CONV, Function.DEPTHWISE, Function.ADD, Function.SUB, Function.MUL


def kernel(function, condition):
    return lambda command: isinstance(command, Kernel) and command.function is function and condition(command)


def repeats(feature_map):
    return any(feature_map.strides[axis] == 0 and feature_map.shape[axis] > 1 for axis in (0, 1))


def is_tiled(feature_map):
    return feature_map.tiles is not None and feature_map.tiles.height0 < feature_map.shape[0]


def rounds_naturally(k):
    return k.rounding is Rounding.NATURAL and k.scale.shift > 31


def has_16_bit_zero_point(k):
    return k.ofm.element is Element.I16 and k.ofm.zero_point != 0


RECOGNISERS = {
    "zero_stride_pool": kernel(Function.AVERAGE_POOL, lambda k: repeats(k.ifm)),
    "zero_stride_elementwise": kernel(ADD, lambda k: repeats(k.ifm) and repeats(k.ifm2)),
    "conv_overlapping_pixels": kernel(CONV, lambda k: k.ifm.shape[1] > 1 and 0 < k.ifm.strides[1] < k.ifm.shape[2]),
    "conv_swapped_strides": kernel(CONV, lambda k: min(k.ifm.shape) > 1 and 0 < k.ifm.strides[0] < k.ifm.strides[1]),
    "shl_swapped": kernel(Function.SHL, lambda k: k.swap_operands),
    "min_32_bit": kernel(Function.MIN, lambda k: k.ifm.element is Element.I32),
    "max_32_bit": kernel(Function.MAX, lambda k: k.ifm.element is Element.I32),
    "natural_rounding_add": kernel(ADD, rounds_naturally),
    "natural_rounding_sub": kernel(SUB, rounds_naturally),
    "natural_rounding_mul": kernel(MUL, rounds_naturally),
    "natural_rounding_mul_32_bit": kernel(MUL, lambda k: rounds_naturally(k) and k.ifm.element is Element.I32),
    "two_tiles_elementwise_input": kernel(ADD, lambda k: is_tiled(k.ifm) and is_tiled(k.ifm2)),
    "two_tiles_elementwise_output": kernel(ADD, lambda k: is_tiled(k.ofm)),
    "two_tiles_depthwise_output": kernel(DEPTHWISE, lambda k: is_tiled(k.ofm)),
    "table_after_mul": kernel(MUL, lambda k: k.table_bytes == 256),
    "table_after_sub": kernel(SUB, lambda k: k.table_bytes == 256),
    "table_16_bit_after_sub": kernel(SUB, lambda k: k.table_bytes == 2048),
    "table_32_bit_after_sub": kernel(SUB, lambda k: k.table_bytes == 1024),
    "zero_point_16_bit_depthwise": kernel(DEPTHWISE, has_16_bit_zero_point),
    "zero_point_16_bit_sub": kernel(SUB, has_16_bit_zero_point),
    "written_weights": kernel(CONV, lambda k: k.weights[0].region == 1 and repeats(k.ifm)),
    "dma_wait_1": lambda command: isinstance(command, DmaWait) and command.transfers == 1,
    "tall_map": kernel(Function.AVERAGE_POOL, lambda k: k.ofm.shape[0] > 8192),
    "wide_map": kernel(Function.AVERAGE_POOL, lambda k: k.ofm.shape[1] > 8192),
}
OWN_COUNTER = r"""
#include "ethosu_driver.h"
static uint64_t jobs;
void npu_probe_start_counter(struct ethosu_driver *driver) { jobs += driver != 0; }
uint64_t npu_probe_stop_counter(struct ethosu_driver *driver) { return driver ? 1000 + jobs : 0; }
"""
# The names that the probe uses of the core driver's PMU interface.
PMU_HEADER = r"""
enum event { ETHOSU_PMU_NPU_IDLE, ETHOSU_PMU_NPU_ACTIVE };
#define ETHOSU_PMU_CCNT_Msk (1u << 31)
void ETHOSU_PMU_Enable(struct ethosu_driver *), ETHOSU_PMU_Disable(struct ethosu_driver *);
void ETHOSU_PMU_PMCCNTR_CFG_Set_Start_Event(struct ethosu_driver *, enum event);
void ETHOSU_PMU_PMCCNTR_CFG_Set_Stop_Event(struct ethosu_driver *, enum event);
void ETHOSU_PMU_CNTR_Enable(struct ethosu_driver *, uint32_t);
void ETHOSU_PMU_CNTR_Disable(struct ethosu_driver *, uint32_t);
void ETHOSU_PMU_CYCCNT_Reset(struct ethosu_driver *);
uint64_t ETHOSU_PMU_Get_CCNTR(struct ethosu_driver *);
"""


def commands_of(probe):
    accelerator, words = unpack_payload(probe.payload)
    return [command for command, _ in read_stream(words, accelerator)]


def with_kernels_changed(probe, **fields):
    accelerator, _ = unpack_payload(probe.payload)
    commands = [c._replace(**fields) if isinstance(c, Kernel) else c for c in commands_of(probe)]
    return probe._replace(payload=pack_payload(write_stream(commands, accelerator), accelerator))


@pytest.mark.parametrize("accelerator", ACCELERATORS)
def test_each_program_holds_its_kind_of_command_and_gives_numpys_answer(accelerator):
    probes = probes_for(load_system(accelerator))
    assert {probe.name for probe in probes} == set(RECOGNISERS) - ({"dma_wait_1"} if "u55" in accelerator else set())
    for probe in probes:
        assert any(map(RECOGNISERS[probe.name], commands_of(probe))), probe.name
        assert len(set(probe.expected)) > 15, probe.name
        (program,) = programs_of(read_raw(*unpack_payload(probe.payload), b"", (1, 0), (), ()))
        arena = Memory.blank(probe.arena_bytes)
        arena.write(0, probe.inputs, "input")
        simulator = Simulator(program, Findings(strict=True))
        simulator.run([Memory.constant(probe.constants), arena])
        assert arena.read(probe.output_offset, len(probe.expected), "output") == probe.expected, probe.name
        assert not simulator.notes, probe.name


def test_the_manual_lists_every_kind():
    manual = (Path(__file__).parents[2] / "docs/probe.md").read_text("utf-8")
    first_cells = "".join(re.findall(r"^\| (`[a-z].*?) \|", manual, re.MULTILINE))
    assert re.findall(r"`(\w+)`", first_cells) == [*KINDS, *U85_KINDS]


@needs_compilers
@pytest.mark.parametrize(
    ("flags", "compiler", "count"),
    [
        ("--board corstone-300", "gcc", 23),
        ("--accelerator-config ethos-u65-512 --cop-format COP2", "g++", 24),
        ("--board corstone-320", "gcc", len(U85_KINDS)),
    ],
)
def test_passes_on_the_stand_in_driver(tmp_path, capsys, flags, compiler, count):
    assert npu_compile.main(["--probe", "--json", "-o", str(tmp_path / "probe.c"), *flags.split()]) == 0
    estimates = json.loads(capsys.readouterr().out)["probes"]
    build_on_host_driver(tmp_path, "-DNPU_PROBE_MAIN", "probe.c", compiler=compiler)
    result = run_firmware(tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    _, *rows, total = result.stdout.splitlines()
    assert total == f"{count} of {count} pass"
    assert [row.split() for row in rows] == [
        ["PASS", entry["name"], "-", "cycles,", str(entry["cycles"]), "estimated"] for entry in estimates
    ]


@needs_compilers
def test_an_npu_that_behaves_otherwise_fails_by_name(tmp_path):
    system = load_system("ethos-u55-128")
    probes = {probe.name: probe for probe in probes_for(system)}
    faults = {name: {"rounding": Rounding.DOUBLE} for name in probes if name.startswith("natural_rounding")}
    faults["shl_swapped"] = {"swap_operands": False}
    probes |= {name: with_kernels_changed(probes[name], **fields) for name, fields in faults.items()}
    probes["tall_map"] = probes["tall_map"]._replace(payload=pack_payload([0xFFFF0000], system.accelerator))
    probes["wide_map"] = probes["wide_map"]._replace(payload=b"COP9")
    (tmp_path / "probe.c").write_text(write_probes(list(probes.values()), system))
    (tmp_path / "counter.c").write_text(OWN_COUNTER)
    build_on_host_driver(tmp_path, "-DNPU_PROBE_MAIN", "-DNPU_PROBE_OWN_COUNTER", "probe.c", "counter.c")
    result = run_firmware(tmp_path)
    assert result.returncode == 1
    assert set(re.findall(r"^FAIL (\w+)", result.stdout, re.MULTILINE)) == {*faults, "tall_map", "wide_map"}
    assert re.search(r"^PASS zero_stride_pool +1001 cycles", result.stdout, re.MULTILINE)
    assert re.search(r"tall_map .* 8300 of 8300 bytes are wrong\n.*wide_map +the driver reports", result.stdout)
    assert result.stdout.endswith("16 of 23 pass\n")


@needs_cross_compiler
@pytest.mark.parametrize("language", LANGUAGES)
def test_cross_compiles_with_the_pmu_into_sections_of_ones_choice(tmp_path, language):
    assert npu_compile.main(["--probe", "--output-dir", str(tmp_path)]) == 0
    header = (Path(__file__).parents[2] / "backends/c_files/ethosu_driver.h").read_text()
    (tmp_path / "ethosu_driver.h").write_text(header.replace("#define ETHOSU_HOST_DRIVER 1", ""))
    (tmp_path / "pmu_ethosu.h").write_text(PMU_HEADER)
    sections = [f'-DNPU_PROBE_{part}_ATTRIBUTE=__attribute__((section("nn_{part}")))' for part in ("DATA", "ARENA")]
    run(tmp_path, "arm-none-eabi-gcc", *LANGUAGES[language], *STRICT, "-mcpu=cortex-m55", *sections, "-c", "probe.c")
    listing = run(tmp_path, "arm-none-eabi-objdump", "-ht", "probe.o")
    assert re.findall(r"^ +\d+ (nn_\w+) .* (2\*\*\d+)$", listing, re.MULTILINE) == [
        ("nn_DATA", "2**5"),
        ("nn_ARENA", "2**5"),
    ]
    assert "ETHOSU_PMU_Get_CCNTR" in listing


@pytest.mark.parametrize("flags", ["model.tflite", "--verify", "-o probe.tflite", "--output-format raw"])
def test_flags_for_a_model_are_refused(tmp_path, monkeypatch, capsys, flags):
    monkeypatch.chdir(tmp_path)
    assert npu_compile.main(["--probe", *flags.split()]) == 1
    assert "error: --probe " in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
