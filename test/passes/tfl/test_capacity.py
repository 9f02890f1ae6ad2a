"""An operator that is too large for the NPU stays on the CPU, and one that is merely large does not."""

import numpy as np
import pytest

from support.compiling import assert_exact, compiled_module, load
from support.data import DATA, needs_data
from support.lstm import lstm_model
from support.models import SAME, VALID, ModelBuilder
from support.tosa_graphs import TosaGraph
from xdsl_npu.backends.mlir import print_mlir
from xdsl_npu.dialects.ethosu.memory import programs_of
from xdsl_npu.dialects.npu.ops import ComputeOp
from xdsl_npu.dialects.remarks import remark_of
from xdsl_npu.driver.compiler import run_passes
from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.passes import growth
from xdsl_npu.passes.legalize import windows
from xdsl_npu.passes.plugins import passes_of
from xdsl_npu.passes.tfl import capacity
from xdsl_npu.passes.tfl.placement import operators_in
from xdsl_npu.passes.tfl.unfolding import unfolded_size


def on_the_cpu(model):
    """The positions of the operators that tfl-partition leaves there. Each has a remark on its size."""
    module = load(model)
    run_passes(module, ["tfl-partition"])
    left = [op for op in operators_in(module) if op.parameters.partition is None]
    assert all("UnfoldedModel" in remark_of(op) for op in left)
    return [op.parameters.position for op in left]


def matmul(build, first, second, dtype=np.int8):
    result = build.feature_map([*first[:-1], second[-1]], dtype, 100.0)
    inputs = [build.input(first, dtype), build.input(second, dtype)]
    return build.operator("BATCH_MATMUL", inputs, result, "BatchMatMulOptions")


@pytest.mark.parametrize(
    "layer",
    [
        lambda build: matmul(build, [512, 16, 64], [512, 64, 4096]),
        lambda build: matmul(build, [1024, 16, 64], [1024, 64, 4096], np.int16),
        lambda build: matmul(build, [50_000, 4, 64], [50_000, 64, 4], np.int16),
        lambda build: build.conv(build.input([1, 2000, 2000, 1]), 1, dilation=(501, 501)),
        lambda build: build.pool("AVERAGE_POOL_2D", build.input([1, 4000, 4000, 1]), (200, 200), (4, 4), VALID),
        lambda build: build.depthwise(build.input([5000, 4, 4, 256]), 2),
        lambda build: build.softmax(build.input([300_000, 1000])),
    ],
    ids=["matmul", "wide matmul", "many matrices", "dilation", "gathered window", "parts", "wide temporaries"],
)
def test_too_large_alone(layer):
    build = ModelBuilder()
    assert on_the_cpu(build.finish(layer(build))) == [0]


def test_the_longest_lstm_fits_even_with_large_weights():
    assert on_the_cpu(lstm_model(batch=1, steps=4096, units=256)) == []


@pytest.mark.parametrize("form", [{"batch": 1}, {"batch": 3, "major": True}])
def test_the_size_of_a_long_lstm_follows_from_short_ones(form):
    module = load(lstm_model(steps=150, **form))
    estimate = unfolded_size(operators_in(module)[0], module, growth.MODEL_SIZE)
    run_passes(module, ["tfl-partition", "tfl-to-npu", "npu-legalize", "npu-materialize"])
    assert estimate.kernels == pytest.approx(sum(isinstance(op, ComputeOp) for op in module.walk()), rel=0.01)


@pytest.fixture
def room(monkeypatch):
    """Shrink the limits, so that reaching them takes no time."""

    def room(**limits):
        monkeypatch.setattr(capacity, "MODEL_SIZE", growth.MODEL_SIZE._replace(**limits))
        monkeypatch.setattr(capacity, "_SMALL", capacity._SMALL._replace(kernels=4))

    return room


def batched_chain():
    """Three layers of ten kernels, and a last of one."""
    build = ModelBuilder()
    features = build.input([10, 4, 4, 2])
    for _ in range(3):
        features = build.conv(features, 2)
    return build.finish(build.conv(features, 2, (1, 1)))


@pytest.mark.parametrize(("kernels", "left"), [(31, []), (30, [2]), (20, [1, 2]), (1, [0, 1, 2])])
def test_too_large_together(room, kernels, left):
    room(kernels=kernels)
    assert on_the_cpu(batched_chain()) == left


def test_too_many_steps_together(room):
    room(steps=50)
    assert on_the_cpu(batched_chain()) == [2]


@pytest.mark.parametrize(("spare", "left"), [(0, []), (-1, [1])])
def test_too_many_weights_together(room, spare, left):
    room(constant_bytes=2 * (64 * 64 + 64 * 4) + spare)
    build = ModelBuilder()
    assert on_the_cpu(build.finish(build.fully_connected(build.fully_connected(build.input([1, 64]), 64), 64))) == left


def test_the_rest_compiles_the_same_pass_by_pass(room):
    room(kernels=30)
    assert len(programs_of(assert_exact(batched_chain()))) == 2
    whole = compiled_module(batched_chain())
    module = load(batched_chain())
    module.attributes["npu.target"] = whole.attributes["npu.target"]
    for name in passes_of("compile", module):
        run_passes(module, [name])
        module = load(print_mlir(module))
    assert print_mlir(module) == print_mlir(load(print_mlir(whole)))


@pytest.mark.parametrize(
    "layer",
    [
        lambda build, source: build.conv(source, 3),
        lambda build, source: build.conv(source, 3, stride=(2, 2)),
        lambda build, source: build.conv(source, 3, (4, 2), (3, 1), padding=VALID),
        lambda build, source: build.depthwise(source, dilation=(2, 2)),
        lambda build, source: build.pool("MAX_POOL_2D", source, (3, 3), (2, 2), SAME),
        lambda build, source: build.pool("AVERAGE_POOL_2D", source, (3, 3), (2, 2), VALID),
    ],
)
@pytest.mark.parametrize("dtype", [np.int8, np.int16])
def test_stacked_images_are_exact(monkeypatch, layer, dtype):
    monkeypatch.setattr(windows, "_MAX_SEPARATE_IMAGES", 1)
    build = ModelBuilder()
    (program,) = programs_of(assert_exact(build.finish(layer(build, build.input([30, 7, 5, 2], dtype)))))
    assert sum(op.name == "ethosu.kernel" for op in program.walk()) < 10


def test_a_copy_whose_rows_are_beyond_the_registers_too():
    build = ModelBuilder()
    source = build.input([1, 1])
    shape = [17_000, 17_000]
    model = build.finish(build.operator("BROADCAST_TO", [source, build.constant(shape)], build.like(source, shape)))
    (program,) = programs_of(compiled_module(model))
    assert sum(np.prod(op.parameters.ofm.shape) for op in program.walk() if op.name == "ethosu.kernel") == 17_000**2


def test_tosa_has_no_fallback():
    graph = TosaGraph(((512, 16, 64), "i8"), ((512, 64, 4096), "i8"))
    zero = graph.const([0], "i8")
    source = graph.text(graph.op("matmul", [*graph.arguments, zero, zero], (512, 16, 4096), "i32"))
    with pytest.raises(
        NpuError, match=r"line 4: npu\.matmul: the model is too large: it unfolds into at least 196,614"
    ):
        compiled_module(source)


@needs_data
@pytest.mark.parametrize("name", ["attention_4_layers", "lstm_3800", "broadcast_289M"])
@pytest.mark.slow
def test_the_reported_cases_go_to_the_npu(name):
    assert on_the_cpu((DATA / "cases" / f"{name}.tflite").read_bytes()) == []
