import io
import struct

import pytest

from support.compiling import compiled_module, load, target
from support.firmware import build_on_host_driver, needs_compilers, run_firmware
from support.models import ModelBuilder, small_network
from xdsl_npu.backends.c import byte_array
from xdsl_npu.backends.files import write_module
from xdsl_npu.backends.programs import driver_payload
from xdsl_npu.dialects.ethosu.memory import programs_of
from xdsl_npu.dialects.ethosu.ops import arena_offset
from xdsl_npu.dialects.tensors import bytes_of, size_of
from xdsl_npu.driver import server
from xdsl_npu.driver.compiler import compile_module
from xdsl_npu.driver.firmware import c_sources
from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.hardware.payload import Framing
from xdsl_npu.tools import npu_run

# It calls the driver as TFLite Micro does. Each argument changes something, and runs the self-test.
MAIN = r"""
#include <stdio.h>
#include <string.h>
#include "ethosu_driver.h"
#include "m.h"
#include "operator.h"

static uint8_t arena[M_ARENA_BYTES] __attribute__((aligned(16)));
static uint8_t fast[M_FAST_SCRATCH_BYTES + 16] __attribute__((aligned(16)));

static const char *self_test(const char *change) {
    for (size_t inference = 0; inference < M_SELF_TEST_INFERENCES; inference++) {
        uint64_t addresses[] = {(uintptr_t)constants, (uintptr_t)arena, (uintptr_t)arena,
                                (uintptr_t)(arena + INPUT), (uintptr_t)(arena + OUTPUT)};
        size_t sizes[] = SIZES;
        if (!strcmp(change, "small-arena")) sizes[1] = 16;
        if (!strcmp(change, "misaligned")) addresses[1] += 8;
        m_self_test_fill_at(inference, 0, arena + INPUT);
        if (!strcmp(change, "stale-input")) m_self_test_fill(0, arena + INPUT);
        struct ethosu_driver *driver = ethosu_reserve_driver();
        int status = ethosu_invoke_v3(driver, payload, sizeof payload, addresses, sizes, 5, NULL);
        ethosu_release_driver(driver);
        if (status) return status == -1 ? "error" : "other";
        if (m_self_test_check_at(inference, 0, arena + OUTPUT)) return inference ? "later-FAIL" : "FAIL";
    }
    return "PASS";
}

int main(int count, char **arguments) {
    static struct ethosu_driver driver;
    for (int i = 1; i < count; i++) {
        if (!strcmp(arguments[i], "fast")) ethosu_init(&driver, NULL, fast, sizeof fast, 1, 1);
        if (!strcmp(arguments[i], "small-fast")) ethosu_init(&driver, NULL, fast, 16, 1, 1);
        if (!strcmp(arguments[i], "no-fast")) ethosu_init(&driver, NULL, NULL, 0, 1, 1);
        printf("%s ", self_test(arguments[i]));
    }
    ethosu_deinit(&driver);
    return 0;
}
"""


def build_firmware(folder, source, chosen, compiler="gcc"):
    module = load(source)
    compile_module(module, chosen)
    for suffix, text in c_sources(module, write_module(module, "tflite"), "m", chosen.system, load(source)).items():
        (folder / f"m{suffix}").write_text(text)
    (program,) = programs_of(module)
    constants, _, _, source_tensor = program.operands
    aligned = "__attribute__((aligned(16)))"
    sizes = ", ".join(str(size_of(value)) for value in (*program.operands, program.result))
    lines = [
        byte_array("static const uint8_t payload", aligned, driver_payload(program)),
        byte_array("static const uint8_t constants", aligned, constants.owner.parameters.data),
        f"#define INPUT {arena_offset(source_tensor)}",
        f"#define OUTPUT {arena_offset(program.result)}",
        f"#define SIZES {{{sizes}}}\n",
    ]
    (folder / "operator.h").write_text("\n".join(lines))
    (folder / "main.c").write_text(MAIN)
    build_on_host_driver(folder, "main.c", "m.c", compiler=compiler)
    return program


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mon modèle")
    build_firmware(folder, small_network(), target())
    return folder


@needs_compilers
def test_the_self_test_passes_and_faults_are_told(firmware):
    result = run_firmware(firmware, "plain", "stale-input", "small-arena", "misaligned", "no-fast")
    assert result.stdout == "PASS later-FAIL error error PASS "
    too_small, misaligned = result.stderr.splitlines()
    assert too_small.startswith("npu-run: error: job 5: the stream uses ")
    assert too_small.endswith(" bytes of region 1, which has 16")
    assert misaligned.endswith("the driver needs a multiple of 16")


@needs_compilers
@pytest.mark.parametrize("accelerator", ["ethos-u65-512", pytest.param("ethos-u85-512", marks=pytest.mark.slow)])
def test_fast_scratch_is_apart_from_the_arena_unless_the_firmware_gives_none(tmp_path, accelerator):
    program = build_firmware(tmp_path, small_network(), target(accelerator), "g++")
    result = run_firmware(tmp_path, "plain", "fast", "small-fast", "no-fast")
    assert result.stdout == "PASS PASS error error "
    needed = bytes_of(program.fast_scratch)
    assert f"was given 16 bytes of fast memory, and {needed} are needed" in result.stderr
    assert f"needs {needed} bytes of fast memory outside the arena" in result.stderr


@needs_compilers
def test_cop2_with_16_bit_tensors_in_regions_of_their_own(tmp_path):
    build = ModelBuilder()
    source = build.finish(build.conv(build.input([1, 6, 6, 4], "int16"), 8))
    program = build_firmware(tmp_path, source, target()._replace(framing=Framing.SEPARATE_IO))
    assert driver_payload(program).startswith(b"COP2")
    assert run_firmware(tmp_path, "plain").stdout == "PASS "


@needs_compilers
@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "Put npu-run on the PATH, or set NPU_RUN"),
        ("exit 3", "did not finish the job, and ended with status 3"),
        ("kill -9 $$", "did not finish the job, and ended with signal 9"),
        ("echo This is no simulator, and it says so at length.", "did not finish the job"),
    ],
)
def test_a_missing_or_dead_server_fails_each_job_with_a_message(firmware, tmp_path, script, message):
    program = tmp_path / "a server"
    if script:
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    result = run_firmware(firmware, "plain", "plain", server=program)
    assert (result.returncode, result.stdout) == (0, "error error ")
    assert result.stderr.count(message) == 2
    assert str(program) in result.stderr


def job(payload, regions):
    """What the C file sends, with a payload at address 0."""
    addresses, sizes = zip(*regions, *[(0, 0)] * (8 - len(regions)), strict=True)
    return struct.pack("=23Q", 0x4E50554A4F420001, 0, len(payload), 0, 0, 0, len(regions), *addresses, *sizes) + payload


def test_a_stream_is_decoded_once_for_all_its_jobs(monkeypatch):
    (program,) = programs_of(compiled_module(small_network()))
    decoded, told = [], []
    simulator_of = server.simulator_of
    monkeypatch.setattr(server, "simulator_of", lambda program: decoded.append(program) or simulator_of(program))
    server.serve(io.BytesIO(job(driver_payload(program), []) * 3), io.BytesIO(), lambda *line: told.append(line))
    assert len(decoded) == 1
    assert [text for _, text in told] == [
        f"job {n}: the stream uses region 0, and the job has 0 regions" for n in range(3)
    ]


@pytest.mark.parametrize(
    ("data", "message"), [(b"some text\n", "not from this release's"), (job(b"COP1", [])[:-1], "middle of a job")]
)
def test_other_input_is_refused(data, message):
    with pytest.raises(NpuError, match=message):
        server.serve(io.BytesIO(data), io.BytesIO(), print)


def test_the_real_drivers_header_is_not_replaced(tmp_path, capsys):
    (tmp_path / "ethosu_driver.h").write_text("the SDK's")
    assert npu_run.main(["--write-host-driver", str(tmp_path)]) == 1
    assert "another file has this name" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["the SDK's"]
