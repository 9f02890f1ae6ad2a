"""The commands that the manual shows run, each page's in order, in a folder with a space and an accent."""

import re
import shlex
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from support.models import small_network
from xdsl_npu.backends.files import write_module
from xdsl_npu.driver.api import compile_model
from xdsl_npu.driver.compiler import load_model

ROOT = Path(__file__).parents[2]
# Their examples need special models or a plug-in, and have tests of their own.
TESTED_ELSEWHERE = ("graph-tools.md", "python-api.md")
TOSA = b"""func.func @main(%x: tensor<4xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %z = tosa.maximum %x, %y : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %z : tensor<4xi32>
}"""


def commands_in(page):
    text = page.read_text("utf-8").replace("\\\n", " ")
    return [shlex.split(line, comments=True) for line in re.findall(r"^(?: {4})?(npu-\w+ .*)", text, re.MULTILINE)]


PAGES = [p for p in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if p.name not in TESTED_ELSEWHERE]


def write_inputs(page):
    model, image = small_network(), np.zeros((1, 24, 24, 3), np.int8)
    tosa = write_module(load_model(TOSA), "tosa")
    files = {"model.tflite": model, "kws.tflite": model, "model.tosa": tosa}
    files |= dict.fromkeys(("model_vela.tflite", "output/model_vela.tflite"), compile_model(model).data)
    files["image.bin"] = image.tobytes()
    files["board.ini"] = "".join(re.findall(r"```ini\n(.*?)```", page.read_text("utf-8"), re.DOTALL)).encode()
    Path("output").mkdir()
    for name, data in files.items():
        Path(name).write_bytes(data)
    for name, array in (("image", image), ("x", np.zeros(4, np.int32)), ("y", np.ones(4, np.int32))):
        np.save(name, array)
    np.save("samples", np.zeros((2, 24, 24, 3), np.float32))
    np.save("labels", np.arange(2))


def status_of(tool, arguments):
    try:
        return import_module(f"xdsl_npu.tools.{tool.replace('-', '_')}").main(arguments)
    except SystemExit as exit:
        return exit.code


@pytest.mark.parametrize("page", list(filter(commands_in, PAGES)), ids=lambda page: page.stem)
def test_commands_run(page, tmp_path, monkeypatch):
    (folder := tmp_path / "mes modèles").mkdir()
    monkeypatch.chdir(folder)
    write_inputs(page)
    for tool, *arguments in commands_in(page):
        assert status_of(tool, arguments) == 0, arguments


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.stem)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
