"""Graphs that users of other compilers have reported."""

import io

import numpy as np
import pytest

from support.compiling import assert_exact, compiled_module, load, target
from support.models import ModelBuilder, unpack
from support.tosa_graphs import TosaGraph
from xdsl_npu.backends.files import write_module
from xdsl_npu.driver.summary import summarise
from xdsl_npu.driver.verification import differences


def summary_of(source):
    return summarise(assert_exact(source), target().system)


@pytest.mark.parametrize("rows", [1, 16])
def test_linear_layer_costs_what_fully_connected_does(rows):
    build = ModelBuilder()
    model = build.finish(build.fully_connected(build.input([rows, 128]), 64))
    weights, bias = (buffer.data for buffer in unpack(model).buffers[1:3])
    graph = TosaGraph(((rows, 128), "i8"))
    pixels = graph.reshape(graph.arguments[0], (rows, 1, 1, 128))
    total = graph.conv2d(pixels, weights.view(np.int8).reshape(64, 1, 1, 128), bias.view(np.int32), zero_point=5)
    linear = summary_of(graph.text(graph.reshape(graph.rescale(total, 0.002, "i8", (0, -9)), (rows, 64))))
    fully_connected = summary_of(model)
    assert linear.kernels == fully_connected.kernels
    assert linear.cycles <= 1.01 * fully_connected.cycles
    assert linear.arena_bytes <= fully_connected.arena_bytes


@pytest.mark.parametrize(("axis", "shape"), [(1, (1, 1, 400)), (2, (1, 256, 1))])
def test_mean_is_one_kernel_with_no_wide_tensor(axis, shape):
    graph = TosaGraph(((1, 256, 400), "i8"))
    total = graph.op("reduce_sum", [graph.rescale(graph.arguments[0], 1, "i32", (7, 0))], shape, "i32", axis=axis)
    summary = summary_of(graph.text(graph.rescale(total, 1 / 40, "i8", (0, 3))))
    assert summary.kernels == 1
    assert summary.arena_bytes < 1.01 * 256 * 400


def test_nearest_resize_then_concat():
    graph = TosaGraph(((1, 6, 5, 16), "i8"), ((1, 12, 10, 8), "i8"))
    coarse, fine = graph.arguments
    geometry = [graph.shape(values) for values in ([4, 2, 4, 2], [-1, -1], [1, 1])]
    resized = graph.op("resize", [coarse, *geometry], (1, 12, 10, 16), "i8", mode="NEAREST_NEIGHBOR")
    assert summary_of(graph.text(graph.op("concat", [resized, fine], (1, 12, 10, 24), "i8", axis=3))).kernels == 2


def test_add_of_two_inputs_without_a_constant():
    graph = TosaGraph(((2, 3, 4), "i32"), ((2, 3, 4), "i32"))
    source = graph.text(graph.op("add", graph.arguments, (2, 3, 4), "i32"))
    raw = write_module(compiled_module(source), "npz")
    assert np.load(io.BytesIO(raw))["weight_data"].tobytes() == bytes(16)
    assert list(differences(load(source), load(raw))) == []


def test_inputs_and_outputs_keep_the_order_of_the_graph():
    graph = TosaGraph(((2, 5), "i8"), ((1, 3, 4, 7), "i16"))
    matrix, image = graph.arguments
    halved = graph.rescale(image, 0.5, "i16")
    source = graph.text(graph.rescale(matrix, 0.7, "i8"), halved)
    raw = write_module(compiled_module(source), "npz")
    for side in ("input", "output"):
        assert np.load(io.BytesIO(raw))[f"{side}_shape"].tolist() == [[1, 1, 1, 1, 2, 5], [1, 1, 1, 3, 4, 7]]
        assert np.load(io.BytesIO(raw))[f"{side}_elem_size"].tolist() == [1, 2]
    assert list(differences(load(source), load(raw))) == []


def test_int16_convolution_with_a_clamp_to_the_positive_range():
    random = np.random.default_rng(0)
    graph = TosaGraph(((1, 8, 8, 4), "i16"))
    total = graph.conv2d(graph.arguments[0], random.integers(-127, 128, (8, 3, 3, 4)), random.integers(-9999, 9999, 8))
    clamped = graph.op("clamp", [graph.rescale(total, 0.004, "i16")], (1, 6, 6, 8), "i16", min_val=0, max_val=32767)
    assert summary_of(graph.text(clamped)).kernels == 1
