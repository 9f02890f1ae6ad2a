"""Systems from the built-in configuration and from users' files."""

import pytest

from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.hardware.systems import Memory, System, load_system

BOARD = """\
[System_Config.Base]
core_clock=100e6
axi0_port=Sram
axi1_port=OffChipFlash
OffChipFlash_clock_scale=0.25
OffChipFlash_read_latency=64

; Vela's keys that the cycle model has no use for are allowed.
[System_Config.Board]
inherit=System_Config.Base
core_clock=400e6
Sram_burst_length=32
Sram_ports_used=2

[Memory_Mode.Mode]
const_mem_area=Axi1
arena_mem_area=Axi0
cache_mem_area=Axi0
arena_cache_size=4096
"""
PORTS = (Memory("Sram", burst_length=32), Memory("OffChipFlash", 0.25, 64))
EXPECTED = System("ethos-u55-128", "Board", "Mode", 400e6, PORTS, 1, 0, 0, 4096)


def load_board(folder, *contents, **options):
    paths = [folder / f"carte évaluée {index}.ini" for index in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    return load_system("ethos-u55-128", "Board", "Mode", paths, **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_file_as_users_save_it(tmp_path, encoding, newline):
    assert load_board(tmp_path, BOARD.replace("\n", newline).encode(encoding)) == EXPECTED


def test_a_section_inherits_from_another_file(tmp_path):
    assert load_board(tmp_path, *BOARD.encode().split(b"\n\n")) == EXPECTED


def test_the_argument_overrides_the_files_cache_size(tmp_path):
    assert load_board(tmp_path, BOARD.encode(), arena_cache_size=0).arena_cache_size == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("400e6", "fast", "core_clock is 'fast'"),
        ("400e6", "nan", "core_clock is 'nan'"),
        ("400e6", "0", "core_clock must be above 0"),
        ("0.25", "0", "OffChipFlash_clock_scale must be above 0"),
        ("=64", "=-1", "read_latency is '-1'"),
        ("4096", "inf", "arena_cache_size is 'inf'"),
        ("=Sram", "=Tape", "axi0_port is 'Tape'"),
        ("=Axi1", "=Axi2", "const_mem_area is 'Axi2'"),
        ("inherit=System_Config.Base", "inherit=System_Config.Board", "inherits from itself"),
        ("inherit=System_Config.Base", "inherit=System_Config.Lost", r"no \[System_Config.Lost\]"),
        ("Memory_Mode.Mode", "Memory_Mode.Other", "it has Other"),
        ("[System_Config.Base]", "", "not a configuration file"),
        ("Vela", "V\xe9la", "not a configuration file"),
    ],
)
def test_bad_file(tmp_path, old, new, message):
    with pytest.raises(NpuError, match=message):
        load_board(tmp_path, BOARD.replace(old, new).encode("latin-1"))


def test_defaults():
    u55, u65 = load_system("ethos-u55-32"), load_system("ethos-u65-512")
    assert (u55.clock, [u55.port_of(region) for region in range(3)]) == (500e6, [1, 0, 0])
    assert (u65.clock, [u65.port_of(region) for region in range(3)]) == (1e9, [1, 1, 0])
    assert (u55.has_dedicated_cache, u65.has_dedicated_cache) == (False, True)
    assert u65.arena_cache_size == 384 * 1024


def test_unknown_accelerator():
    with pytest.raises(NpuError, match="'ethos-u85-64' is not supported"):
        load_system("ethos-u85-64")
