"""The closed forms that fusion compares say what the steps of its plan then need."""

import pytest

from support.compiling import load, target
from support.data import model_bytes, needs_data
from support.models import chain, small_network
from xdsl_npu.dialects.functions import main_function
from xdsl_npu.dialects.npu.target import set_target
from xdsl_npu.driver.compiler import run_passes
from xdsl_npu.passes.architectures import architecture_of
from xdsl_npu.passes.plugins import passes_of
from xdsl_npu.passes.schedule.fusion import Fuser
from xdsl_npu.passes.schedule.layouts import with_layouts
from xdsl_npu.passes.schedule.lifetimes import shared_extents
from xdsl_npu.passes.schedule.packing import live_totals
from xdsl_npu.passes.schedule.reading import read_graph
from xdsl_npu.passes.schedule.techniques import Techniques
from xdsl_npu.passes.schedule.unrolling import tiling_of


def fuser_of(source):
    module = load(source)
    set_target(module, target())
    names = passes_of("compile", module)
    run_passes(module, names[: names.index("tile-fuse")])
    architecture = architecture_of(module)
    graph = read_graph(main_function(module), architecture)
    return Fuser(graph, with_layouts(graph, graph.buffers, architecture, 1), architecture, Techniques())


def assert_memory_agrees(source):
    fuser = fuser_of(source)
    least = fuser.least_memory()
    for budget in (least, least * 5 // 4, least * 2, fuser.comfortable_memory()):
        plan = fuser.fastest_within(budget)
        tiling = tiling_of(plan, fuser)
        live = live_totals(list(shared_extents(fuser.graph, tiling).values()))
        nodes = [getattr(step, "node", step).number for step in tiling.steps]
        for group in plan.groups:
            needed = max(size for size, node in zip(live, nodes, strict=True) if group.first <= node <= group.last)
            assert needed <= group.memory - group.weight_bytes
        # The closed forms count a ring, and a row that nothing reads, from a group's first tick to its last.
        assert live.max() >= 0.93 * max(group.memory - group.weight_bytes for group in plan.groups)


@pytest.mark.parametrize("source", [small_network(), chain([4, 64, 4], 16), chain([16, 16, 16], 24)], ids=range(3))
def test_memory(source):
    assert_memory_agrees(source)


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize("name", ["resnet8", "vww", "mcunet_imagenet", "yolo_fastest"])
def test_memory_of_a_public_model(name):
    assert_memory_agrees(model_bytes(name))
