import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from support.compiling import compiled_bytes, compiled_module, load, target
from support.models import ModelBuilder, small_network
from support.models import chain as layers_of_depths
from xdsl_npu.backends.html import Content
from xdsl_npu.dialects.ethosu.memory import MemoryNeeds
from xdsl_npu.driver.layers import time_programs
from xdsl_npu.driver.memory_map import memory_map
from xdsl_npu.driver.report import report_page
from xdsl_npu.tools import npu_compile, npu_dump

SYSTEM = target().system
MARKUP = "</script><!--<img src=x onerror=\"document.title='run'\">&amp;"
PROBE = """<script>
const rows = () => [...byId("layers").tBodies[0].rows], names = rows().map(row => row.cells[1].textContent);
byId("layers").tHead.rows[0].cells[4].click();
const boxes = charts.map(chart => chart.shown.length), {left, top: upper} = charts[1].shown[0];
showTip(charts[1], {offsetX: left, offsetY: upper + 1, clientX: 0, clientY: 0});
rows()[0].cells[1].click();
document.body.textContent = JSON.stringify({
  names, boxes, title: document.title, images: document.images.length, tip: byId("tip").textContent,
  cycles: rows().map(row => +row.cells[4].dataset.number), zoomed: charts[1].shown.length,
});
</script>"""


def chain(length):
    build = ModelBuilder()
    value = build.input([1, 4, 4, 8], np.int16, name=MARKUP)
    for index in range(length):
        value = build.conv(value, 8 + 8 * (index % 3), (1, 1))
        build.graph.tensors[value].name = f"{MARKUP}{index}"
    floats = build.tensor(build.shape(value), np.float32, name=f"{MARKUP}\x1b")
    return build.finish(build.operator("DEQUANTIZE", [value], floats))


def test_a_buffer_lives_from_its_write_to_its_last_read():
    module = compiled_module(small_network())
    programs = time_programs(module, SYSTEM)
    arena, fast = memory_map(module, programs)
    kernels = [step for step in programs[0].steps if step.is_kernel]
    addition = next(step for step in kernels if step.activity.function == "add")
    stem = [buffer for buffer in arena if buffer.owner == kernels[0].layer]
    assert (min(each.start for each in stem), max(each.end for each in stem)) == (kernels[0].start, addition.end)
    assert sum(each.high - each.low for each in arena if each.content is Content.FROM_CPU) == 24 * 24 * 3
    assert (max(each.high for each in arena) <= MemoryNeeds.of(module).arena, fast) == (True, [])


def test_names_stay_text_and_nothing_is_loaded():
    page = report_page(compiled_module(chain(2)), SYSTEM, MARKUP)
    assert (page.count("</script>"), page.count("<img"), page.count("<!--"), page.count("\x1b")) == (2, 0, 0, 0)
    assert not re.search(r"https?:|url\(|href=", page)
    assert "Cycles are estimates" in page
    assert "Remedy: Convert the model" in page


def test_a_long_table_keeps_the_slowest_layers(monkeypatch):
    monkeypatch.setattr("xdsl_npu.driver.report.MAX_ROWS", 2)
    page = report_page(compiled_module(chain(3)), SYSTEM, "")
    assert (page.count("<tr data-start"), "the slowest 2 of 3" in page) == (2, True)


def layer_rows(page):
    table = re.search('<table id="layers">(.*?)</table>', page, re.DOTALL)[1]
    headings = re.findall("<button>(.*?)</button>", table)
    rows = (re.findall("<td[^>]*>(.*?)(?=<td|$)", row) for row in table.splitlines()[1:])
    return [dict(zip(headings, row, strict=True)) for row in rows]


def test_a_fused_layer_shows_its_own_name():
    build = ModelBuilder()
    value = build.conv(build.input([1, 4, 4, 8]), 8)
    name = build.graph.tensors[value].name = "block_1/Relu6;" + "block_9/Conv2D;" * 5
    page = report_page(compiled_module(build.finish(value)), SYSTEM, "")
    assert f'title="{name}">block_1/Relu6<span hidden>' in page


def number(text):
    return int(text.replace(",", ""))


@pytest.mark.parametrize("flags", [("ethos-u55-128",), ("ethos-u55-128", "--optimise", "Size"), ("ethos-u85-256",)])
def test_a_layer_has_its_shapes_weights_and_live_sram(tmp_path, capsys, flags):
    model, page = tmp_path / "m.tflite", tmp_path / "r.html"
    model.write_bytes(layers_of_depths([16, 32, 64], size=24))
    arguments = [model, "--accelerator-config", *flags, "--report", page, "--output-dir", tmp_path, "--json"]
    assert npu_compile.main(list(map(str, arguments))) == 0
    summary = json.loads(capsys.readouterr().out)
    rows = layer_rows(page.read_text("utf-8"))
    assert [(row["Input"], row["Output"]) for row in rows] == [
        ("1x24x24x16", "1x24x24x32"),
        ("1x24x24x32", "1x24x24x64"),
    ]
    first, second = (number(row["Weight bytes"]) for row in rows)
    assert (first + second, round(second / first)) == (summary["constant_bytes"], 4)
    live = [number(row["Live SRAM"]) for row in rows]
    assert 0.8 * summary["sram_bytes"] < max(live) <= summary["sram_bytes"]
    assert flags != ("ethos-u55-128",) or live[0] < live[1]


def test_a_compiled_file_has_the_shapes_of_its_kernels():
    module = load(compiled_bytes(layers_of_depths([16, 32], size=8), memory_mode="Sram_Only"))
    (row,) = layer_rows(report_page(module, target(memory_mode="Sram_Only").system, ""))
    assert np.prod(list(map(int, row["Input"].split("x")))) == 8 * 8 * 16
    assert (row["Output"], number(row["Live SRAM"])) == ("8x8x32", 8 * 8 * (16 + 32))


def test_a_model_with_no_npu_work_has_a_page():
    build = ModelBuilder()
    source = build.input([1, 4], np.float32)
    page = report_page(compiled_module(build.finish(build.operator("ABS", [source], build.like(source)))), SYSTEM, "")
    assert "Nothing runs on the NPU" in page


def test_npu_dump_writes_the_report_but_not_over_the_model(tmp_path):
    model, page = tmp_path / "modèle.tflite", tmp_path / "r.html"
    model.write_bytes(data := compiled_bytes(small_network()))
    assert npu_dump.main([str(model), "--report", str(page)]) == 0
    assert "<h1>modèle.tflite</h1>" in page.read_text(encoding="utf-8")
    assert (npu_dump.main([str(model), "--report", str(model)]), model.read_bytes()) == (1, data)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_500_layers_in_a_browser(tmp_path):
    path = tmp_path / "report.html"
    path.write_text(report_page(compiled_module(chain(500)), SYSTEM, MARKUP) + PROBE, encoding="utf-8")
    flags = ["--headless", "--no-first-run", f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    flags += [f"--disable-{part}" for part in ("gpu", "quic", "background-networking", "component-update", "sync")]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    dom = subprocess.run(["chromium", *flags, path.as_uri()], capture_output=True, check=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search("<body>(.*)</body>", dom.decode(), re.DOTALL)[1]))
    assert seen["names"] == [f"{MARKUP}{index}" for index in range(500)]
    assert (seen["title"], seen["images"]) == (MARKUP, 0)
    assert seen["cycles"] == sorted(seen["cycles"], reverse=True)
    assert seen["cycles"][0] > seen["cycles"][-1]
    assert min(seen["boxes"]) >= 500 > seen["zoomed"] > 0
    assert "cycles" in seen["tip"]
