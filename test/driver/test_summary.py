import json
from pathlib import Path

import numpy as np
import pytest

from support.compiling import compiled_bytes, compiled_module, load, target
from support.models import ModelBuilder, small_network
from xdsl_npu.dialects.ethosu.memory import programs_of
from xdsl_npu.driver.summary import summarise
from xdsl_npu.interpreters.u55.timing import time_program

SYSTEM = target().system


def with_cpu_operators(name="features"):
    build = ModelBuilder()
    features = build.conv(build.input([1, 4, 4, 3], np.int16), 8)
    build.graph.tensors[features].name = name
    floats = [build.tensor(build.shape(features), np.float32, name=f"scores{n}") for n in range(2)]
    return build.finish(*(build.operator("DEQUANTIZE", [features], result) for result in floats))


def test_layers_add_up_to_the_cycle_models_total():
    module = compiled_module(small_network())
    summary = summarise(module, SYSTEM)
    assert summary.cycles == time_program(programs_of(module)[0], SYSTEM).cycles
    assert summary.cycles == sum(layer.cycles for layer in summary.layers)
    assert summary.kernels == sum(layer.kernels for layer in summary.layers)
    assert all(min(layer.cycles_by_limit.values()) > 0 for layer in summary.layers)


@pytest.mark.parametrize(
    ("shape", "layer", "system", "limit"),
    [
        ([1, 32, 32, 32], lambda build, x: build.conv(x, 32), {}, "macs"),
        ([1, 512], lambda build, x: build.fully_connected(x, 128), {}, "flash_bandwidth"),
        ([1, 512], lambda build, x: build.fully_connected(x, 128), {"memory_mode": "Sram_Only"}, "sram_bandwidth"),
        (
            [1, 512],
            lambda build, x: build.fully_connected(x, 128),
            {"memory_mode": "Sram_Only", "system_config": "Ethos_U55_Deep_Embedded"},
            "weight_decoding",
        ),
        ([1, 32, 32, 32], lambda build, x: build.add(x, x), {}, "output_stage"),
    ],
)
def test_a_layer_has_its_source_name_and_its_limit(shape, layer, system, limit):
    build = ModelBuilder()
    result = layer(build, build.input(shape))
    summary = summarise(compiled_module(build.finish(result), **system), target(**system).system)
    assert [(each.name, each.limit) for each in summary.layers] == [(f"t{result}", limit)]


@pytest.mark.parametrize("accelerator", ["ethos-u55-128", "ethos-u65-256"])
def test_totals_follow_the_memory_mode(accelerator):
    summary = summarise(compiled_module(small_network(), accelerator), target(accelerator).system)
    stored = len(compiled_bytes(small_network(), accelerator))
    expected = (summary.arena_bytes, stored, 0)
    if "u65" in accelerator:
        expected = (summary.fast_scratch_bytes, 0, summary.arena_bytes + stored)
    assert (summary.sram_bytes, summary.flash_bytes, summary.dram_bytes) == expected


def test_json_groups_cpu_operators_and_documents_every_key():
    data = json.loads(json.dumps(summarise(compiled_module(with_cpu_operators()), SYSTEM).as_json()))
    (group,), (layer,) = data["cpu_groups"], data["layers"]
    assert [(member["name"], member["position"]) for member in group["members"]] == [("scores0", 1), ("scores1", 2)]
    assert "Remedy: Convert the model" in group["members"][0]["reason"]
    manual = (Path(__file__).parents[2] / "docs/report.md").read_text()
    keys = (*data, *layer, *layer["cycles_by_limit"], *group, *group["members"][0])
    assert [key for key in keys if f"`{key}`" not in manual] == []


def test_names_stay_text_and_lines_fit_the_screen():
    lines = summarise(compiled_module(with_cpu_operators("long/" * 50 + "\x1b[2J\nend")), SYSTEM).lines()
    assert all(line.isprintable() and len(line) <= 100 for line in lines)
    assert any(line.endswith(r"long/\x1b[2J\nend") for line in lines)
    assert lines[-1].lstrip().startswith("2 DEQUANTIZE (")


def test_a_compiled_file_has_numbered_kernels_and_no_reasons():
    summary = summarise(load(compiled_bytes(with_cpu_operators())), SYSTEM)
    assert summary.layers[0].name.startswith("kernel 0 (")
    assert [member.reason for member in summary.cpu_groups[0].members] == [None, None]
