"""--version, and the mark in printed IR."""

from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import pytest

from xdsl_npu.tools import npu_compile, npu_dump, npu_opt, npu_run

MARK = f"// Printed by xdsl-npu {version('xdsl-npu')}, in IR format 2.\n"


@pytest.mark.parametrize("tool", [npu_compile, npu_dump, npu_opt, npu_run])
def test_every_command_prints_the_package_s_version(capsys, tool):
    with suppress(SystemExit):
        tool.main(["--version"])
    assert capsys.readouterr().out == f"{version('xdsl-npu')}\n"


def test_printed_ir_has_one_mark_however_often_it_is_read_back(call, model):
    first = call(npu_opt, model, "--lower-tfl").out
    Path("first.mlir").write_text(first, "utf-8")
    assert (first.endswith(MARK), call(npu_opt, "first.mlir").out) == (True, first)
    call(npu_compile, "first.mlir", "-o", "compiled.tflite")
    assert call(npu_dump, "compiled.tflite").out.endswith(MARK)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_later_format_is_refused_by_name(call, model, newline):
    Path("later.mlir").write_text("npu.unheard_of\n// Printed by xdsl-npu 3.1.0, in IR format 7.\n", newline=newline)
    outcome = call(npu_opt, "later.mlir")
    assert (outcome.status, "xdsl-npu 3.1.0 printed this in IR format 7" in outcome.err) == (1, True)
