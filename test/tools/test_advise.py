"""npu-compile --advise. Each kind of advice is followed, and must give what it promised."""

import json
from pathlib import Path

import numpy as np
import pytest

from support.models import RELU, ModelBuilder, chain, small_network
from support.runtime_cases import through_floats
from support.tosa_graphs import TosaGraph
from xdsl_npu.driver.advice.widths import rounder_width
from xdsl_npu.tools import npu_compile

U55 = ("--accelerator-config", "ethos-u55-128")


@pytest.fixture
def compile_json(call, model):
    def compile_json(data, *flags):
        path = model.with_suffix(".mlir") if data.startswith(b"builtin.module") else model
        path.write_bytes(data)
        outcome = call(npu_compile, path, "--json", *flags)
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    return compile_json


def of_kind(result, kind):
    return [advice for advice in result["advice"] if advice["kind"] == kind]


def heavy_classifier():
    """Its time goes into reading weights."""
    build = ModelBuilder()
    features = build.conv(build.input([1, 8, 8, 8]), 16)
    return build.finish(build.fully_connected(build.reshape(features, [1, 1024]), 64))


def with_float_edges():
    build = ModelBuilder()
    value = build.conv(build.quantize(build.input([1, 16, 16, 8], np.float32), np.int8), 16)
    return build.finish(build.operator("DEQUANTIZE", [value], build.tensor(build.shape(value), np.float32)))


def wide_then_heavy():
    """More SRAM would let the last layer's weights arrive early, and less would do for the first ones."""
    build = ModelBuilder()
    value = build.conv(build.conv(build.input([1, 24, 24, 8]), 16), 16, stride=(3, 3))
    return build.finish(build.fully_connected(build.reshape(value, [1, 1024]), 24))


@pytest.mark.parametrize(
    ("kind", "make", "flags"),
    [
        ("memory_mode", heavy_classifier, ("--board", "grove-vision-ai-v2")),
        ("memory_mode", heavy_classifier, ("--board", "corstone-320")),
        ("memory_mode", heavy_classifier, ("--accelerator-config", "ethos-u65-256")),
        ("more_sram", wide_then_heavy, U55),
        ("more_sram", wide_then_heavy, (*U55, "--optimise", "Size")),
        ("more_sram", wide_then_heavy, ("--accelerator-config", "ethos-u65-256", "--arena-cache-size", "4096")),
        ("less_sram", lambda: chain([8, 32, 32, 8]), (*U55, "--memory-mode", "Sram_Only")),
        ("integer_edges", with_float_edges, U55),
    ],
)
def test_flags_give_exactly_what_they_promise(compile_json, kind, make, flags):
    result = compile_json(make(), *flags, "--advise")
    assert of_kind(result, kind)
    for advice in (each for each in result["advice"] if each["flags"]):
        followed = compile_json(make(), *flags, *advice["flags"])
        assert (followed["total_cycles"], followed["sram_bytes"]) == (advice["total_cycles"], advice["sram_bytes"])
        assert result["total_cycles"] - followed["total_cycles"] == advice["saved_cycles"]
        assert result["sram_bytes"] - followed["sram_bytes"] == advice["saved_sram_bytes"]


def plain(width):
    return chain([16, width, width, 16], size=24)


def residual(width):
    build = ModelBuilder()
    stem = build.conv(build.input([1, 24, 24, 8]), width, activation=RELU)
    block = build.conv(build.depthwise(build.conv(stem, 48, (1, 1))), width, (1, 1))
    pooled = build.pool("MAX_POOL_2D", build.add(stem, block), (4, 4), (4, 4))
    return build.finish(build.fully_connected(build.reshape(pooled, [1, 36 * width]), 8))


def branching(width):
    build = ModelBuilder()
    image = build.input([1, 24, 24, 16])
    narrow = build.conv(image, width)
    other = build.conv(image, 16, (1, 1))
    build.graph.tensors[other].quantization = build.graph.tensors[narrow].quantization
    joined = build.like(narrow, [1, 24, 24, width + 16])
    build.operator("CONCATENATION", [other, narrow], joined, "ConcatenationOptions", axis=3)
    return build.finish(build.mean(build.conv(joined, 16)))


def in_tosa(width):
    graph = TosaGraph(((1, 24, 24, 16), "i8"))
    random = np.random.default_rng(0)
    value = graph.arguments[0]
    for inputs, outputs in ((16, width), (width, 16)):
        weights = random.integers(-60, 60, (outputs, 3, 3, inputs))
        value = graph.rescale(graph.conv2d(value, weights, np.zeros(outputs)), 0.002, "i8")
    return graph.text(value).encode()


@pytest.mark.parametrize(
    ("make", "old", "new", "accelerator"),
    [
        (plain, 17, 16, "ethos-u55-128"),
        (plain, 34, 32, "ethos-u85-256"),
        (residual, 18, 16, "ethos-u55-128"),
        (branching, 9, 8, "ethos-u55-128"),
        (in_tosa, 17, 16, "ethos-u55-256"),
    ],
)
def test_a_model_that_is_built_narrower_takes_the_promised_time(compile_json, make, old, new, accelerator):
    flags = ("--accelerator-config", accelerator)
    (advice,) = of_kind(compile_json(make(old), *flags, "--advise"), "channels")
    assert f"with {new} channels in place of {old}" in advice["change"]
    # The new model has other weights, which compress a little differently.
    assert compile_json(make(new), *flags)["total_cycles"] == pytest.approx(advice["total_cycles"], rel=0.01)


def test_a_width_that_the_output_shows_is_not_for_changing(compile_json):
    assert not of_kind(compile_json(chain([16, 16, 17]), *U55, "--advise"), "channels")


@pytest.mark.parametrize(
    ("width", "rounder"), [(17, 16), (20, 16), (21, None), (9, 8), (11, None), (26, 24), (3, None), (64, None)]
)
def test_what_is_just_past_a_multiple(width, rounder):
    assert rounder_width(width) == rounder


def test_removing_what_splits_the_graph_saves_the_promised_time(compile_json):
    def make(is_split):
        build = ModelBuilder()
        value = build.input([1, 8, 8, 16])
        for _ in range(2):
            value = build.conv(value, 16)
            value = through_floats(build, value) if is_split else value
        return build.finish(build.conv(value, 16))

    result = compile_json(make(True), *U55, "--advise")
    (advice,) = of_kind(result, "split")
    assert advice["change"].startswith("Remove SOFTMAX at 't5' and in 1 more place,")
    saved = result["total_cycles"] - compile_json(make(False), *U55)["total_cycles"]
    # In one stream, weights can be fetched a little earlier too.
    assert advice["saved_cycles"] <= saved <= 1.03 * advice["saved_cycles"]


def test_quantising_a_float_model_gives_the_promised_time(compile_json):
    build = ModelBuilder()
    weights = build.constant(build.random.normal(0, 0.1, (128, 256)), np.float32)
    operands = [build.input([1, 256], np.float32), weights, build.constant(np.zeros(128), np.float32)]
    result = build.operator("FULLY_CONNECTED", operands, build.tensor([1, 128], np.float32), "FullyConnectedOptions")
    data = build.finish(result)
    (advice,) = of_kind(compile_json(data, *U55, "--advise"), "quantise")
    np.save("samples.npy", build.random.normal(0, 1, (8, 256)))
    followed = compile_json(data, *U55, "--quantize", "int8", "--calibration", "samples.npy")
    assert followed["total_cycles"] == pytest.approx(advice["total_cycles"], rel=0.01)


@pytest.mark.parametrize("flags", [("--board", "nxp-imx93"), (*U55, "--sram-limit", "32KiB")])
def test_no_mode_is_advised_that_the_board_lacks_or_that_does_not_fit(compile_json, flags):
    assert not of_kind(compile_json(heavy_classifier(), *flags, "--advise"), "memory_mode")


def test_a_model_that_does_not_fit_is_told_of_a_mode_that_does(call, model):
    model.write_bytes(heavy_classifier())
    outcome = call(npu_compile, model, *U55, "--memory-mode", "Sram_Only", "--sram-limit", "32KiB", "--advise")
    assert (outcome.status, "advice: with --memory-mode Shared_Sram it fits" in outcome.err) == (1, True)


def test_advice_changes_no_output_and_is_in_the_summary_and_the_report(call, model):
    model.write_bytes(heavy_classifier())
    call(npu_compile, model, *U55, "-o", "plain.tflite")
    outcome = call(npu_compile, model, *U55, "-o", "advised.tflite", "--advise", "--report", "r.html")
    assert Path("advised.tflite").read_bytes() == Path("plain.tflite").read_bytes()
    assert ("Advice         --memory-mode Sram_Only\n" in outcome.out, outcome.err) == (True, "")
    page = Path("r.html").read_text("utf-8")
    assert ('<svg id="curve"' in page, "--memory-mode Sram_Only" in page) == (True, True)


def test_a_model_with_nothing_to_gain_is_told_so(call, model):
    model.write_bytes(chain([16, 16], size=8))
    assert "Advice         none" in call(npu_compile, model, *U55, "--memory-mode", "Sram_Only", "--advise").out


def test_the_report_has_a_curve_only_if_one_was_computed(call, model):
    model.write_bytes(small_network())
    call(npu_compile, model, *U55, "--report", "plain.html")
    curve = json.loads(call(npu_compile, model, *U55, "--tradeoff", "--json", "--report", "curve.html").out)["tradeoff"]
    assert "<svg" not in Path("plain.html").read_text("utf-8")
    assert Path("curve.html").read_text("utf-8").count('<circle class="point"') == len(curve)
