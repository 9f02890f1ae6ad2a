"""--board and --list-boards."""

import json
from pathlib import Path

import pytest

from xdsl_npu.dialects.npu.target import recorded_target
from xdsl_npu.driver.api import compile_model, make_target
from xdsl_npu.driver.compiler import load_model
from xdsl_npu.hardware.boards import BOARDS
from xdsl_npu.tools import npu_compile, npu_dump, npu_opt, npu_run

pytestmark = pytest.mark.slow

KIB = 1024


@pytest.fixture
def target_for(call, model):
    def target_for(*flags, source=model):
        assert call(npu_opt, source, "-o", "target.mlir", *flags).status == 0
        return recorded_target(load_model(Path("target.mlir").read_bytes(), "target.mlir"))

    return target_for


@pytest.mark.parametrize(
    ("name", "accelerator", "megahertz", "kibibytes"),
    [
        ("corstone-300", "ethos-u55-128", 500, 2048),
        ("corstone-320", "ethos-u85-256", 500, None),
        ("alif-ensemble-e8", "ethos-u85-256", 400, 7168),
        ("alif-ensemble-hp", "ethos-u55-256", 400, 4096),
        ("alif-ensemble-he", "ethos-u55-128", 160, 4096),
        ("himax-wiseeye2", "ethos-u55-64", 400, 1924),
        ("grove-vision-ai-v2", "ethos-u55-64", 400, 1924),
        ("renesas-ra8p1", "ethos-u55-256", 500, 1664),
        ("nuvoton-m55m1", "ethos-u55-256", 200, 1344),
        ("nxp-imx93", "ethos-u65-256", 1000, 384),
    ],
)
def test_a_board_sets_accelerator_system_and_limit(call, model, target_for, name, accelerator, megahertz, kibibytes):
    target = target_for("--board", name)
    assert (target.system.accelerator_name, target.system.clock) == (accelerator, megahertz * 1e6)
    assert target.sram_limit == (kibibytes and kibibytes * KIB)
    status, out, err = call(npu_compile, model, "--board", name, "--verify", "--json")
    assert (status, err) == (0, "")
    assert (json.loads(out)["accelerator"], json.loads(out)["verified"]) == (accelerator, True)


def test_corstone_320_has_the_kits_cache_and_all_its_sram_in_other_modes(target_for):
    assert target_for("--board", "corstone-320").system.arena_cache_size == 384 * KIB
    assert target_for("--board", "corstone-320", "--memory-mode", "Shared_Sram").sram_limit == 4096 * KIB


def test_flags_override_a_board_one_by_one(target_for):
    flags = ["--accelerator-config", "ethos-u55-32", "--memory-mode", "Sram_Only", "--sram-limit", "64KiB"]
    target = target_for(*flags, "--board", "alif-ensemble-he")
    assert target.system[:3] == ("ethos-u55-32", "Alif_Ensemble_HE", "Sram_Only")
    assert target.sram_limit == 64 * KIB


def test_a_cache_size_overrides_a_boards_cache(target_for):
    target = target_for("--board", "nxp-imx93", "--arena-cache-size", "512KiB")
    assert (target.system.arena_cache_size, target.sram_limit) == (512 * KIB, None)


@pytest.mark.parametrize(("size", "limit"), [("64KiB", None), ("4MiB", 2048 * KIB)])
def test_a_smaller_arena_size_replaces_a_boards_limit(target_for, size, limit):
    assert target_for("--board", "corstone-300", "--arena-cache-size", size).sram_limit == limit


def test_a_users_file_adds_to_a_board(target_for):
    Path("fast.ini").write_text("[System_Config.Nuvoton_M55M1]\ncore_clock = 220e6\n")
    system = target_for("--board", "nuvoton-m55m1", "--config", "fast.ini").system
    assert (system.clock, system.ports[1].clock_scale) == (220e6, 0.125)


def test_a_board_overrides_a_recorded_target(target_for):
    target_for("--accelerator-config", "ethos-u55-64", "--sram-limit", "1000", "--memory-mode", "Sram_Only")
    source = Path("target.mlir").rename("recorded.mlir")
    assert target_for("--board", "himax-wiseeye2", source=source) == target_for("--board", "himax-wiseeye2")


def test_a_roomy_board_is_no_slower_than_the_default(model):
    on_board = compile_model(model, make_target(board="corstone-300")).summary
    assert on_board.cycles <= compile_model(model, make_target("ethos-u55-128")).summary.cycles


def test_a_roomy_board_leaves_size_alone(call, model):
    call(npu_compile, model, "--optimise", "Size", "--board", "corstone-300", "-o", "board.tflite")
    call(npu_compile, model, "--optimise", "Size", "--accelerator-config", "ethos-u55-128", "-o", "flags.tflite")
    assert Path("board.tflite").read_bytes() == Path("flags.tflite").read_bytes()


def test_a_compiled_model_is_checked_against_the_board(call, model):
    call(npu_compile, model, "--board", "himax-wiseeye2", "-o", "x.tflite")
    assert call(npu_dump, "x.tflite", "--board", "grove-vision-ai-v2").status == 0
    status, _, err = call(npu_dump, "x.tflite", "--board", "corstone-300")
    assert status == 1
    assert "compiled for ethos-u55-64, but corstone-300 has an ethos-u55-128" in err


@pytest.mark.parametrize("tool", [npu_compile, npu_opt, npu_run, npu_dump])
def test_the_list_needs_no_model(tool, capsys):
    with pytest.raises(SystemExit, match=r"^0$"):
        tool.main(["--list-boards"])
    out = capsys.readouterr().out
    assert [line.split()[0] for line in out.splitlines() if not line.startswith(" ")] == list(BOARDS)
    assert all(board.sources and all(source in out for source in board.sources) for board in BOARDS.values())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--board", "Corstone300"], "there is no board 'Corstone300'; did you mean corstone-300?"),
        (["--board", "toaster"], "choose from corstone-300, "),
        (["--accelerator-config", "ethos-u85-64"], "'ethos-u85-64' is not supported; choose from ethos-u55-32, "),
    ],
)
def test_an_unknown_target_is_named(flags, message, capsys):
    with pytest.raises(SystemExit, match=r"^2$"):
        npu_compile.main(["model.tflite", *flags])
    assert message in capsys.readouterr().err


def test_the_manual_has_every_board():
    manual = (Path(__file__).parents[2] / "docs/boards.md").read_text(encoding="utf-8")
    for board in BOARDS.values():
        (row,) = (line for line in manual.splitlines() if line.startswith(f"| `{board.name}` "))
        assert board.accelerator_name in row
        assert f"| {board.sram_limit // KIB} |" in row
