"""Layers for which Vela's Ethos-U85 streams differ from the reference. Ours equal the runtimes' own kernels."""

import numpy as np
import pytest

from support.compiling import load
from support.judges import run_litert, run_tflite_micro
from support.models import ModelBuilder
from support.on_npu import random_values
from support.u85_arithmetic import on_u85

SHAPE = (1, 12, 12, 24)


def assert_equal_to(judge, model, result):
    types = [(model.shape(tensor), model.dtype(tensor)) for tensor in model.graph.inputs]
    inputs = [random_values(shape, dtype, seed) for seed, (shape, dtype) in enumerate(types)]
    data = model.finish(result)
    runner = on_u85(load(data))
    (expected,) = judge(data, inputs)
    assert len(np.unique(expected)) > 20
    np.testing.assert_array_equal(runner.run(inputs)[0], expected)


def test_mul_of_int16():
    model = ModelBuilder()
    factors = [model.input(SHAPE, np.int16) for _ in range(2)]
    assert_equal_to(
        run_litert, model, model.operator("MUL", factors, model.feature_map(SHAPE, np.int16, 9), "MulOptions")
    )


@pytest.mark.parametrize(("dtype", "alpha"), [(np.int16, 0.1), (np.int16, -0.3), (np.int8, 0.7), (np.uint8, 1.5)])
def test_leaky_relu(dtype, alpha):
    model = ModelBuilder()
    source = model.input(SHAPE, dtype)
    result = model.operator("LEAKY_RELU", [source], model.feature_map(SHAPE, dtype), "LeakyReluOptions", alpha=alpha)
    assert_equal_to(run_litert, model, result)


def test_fully_connected_of_uint8():
    model = ModelBuilder()
    assert_equal_to(run_litert, model, model.fully_connected(model.input((40, 48), np.uint8), 64))


@pytest.mark.parametrize("dtype", [np.int8, np.int16])
@pytest.mark.parametrize("axes", [(3,), (1, 2)])
def test_sum(dtype, axes):
    model = ModelBuilder()
    shape = (1, 3, 4, 200) if len(axes) > 1 else SHAPE
    source = model.input(shape, dtype)
    total = model.feature_map([1 if axis in axes else extent for axis, extent in enumerate(shape)], dtype, 30)
    result = model.operator("SUM", [source, model.constant(axes)], total, "ReducerOptions", keepDims=True)
    assert_equal_to(run_litert, model, result)


@pytest.mark.parametrize("layer", ["conv", "depthwise", "fully_connected"])
def test_int16_layers_with_an_int32_bias(layer):
    model = ModelBuilder()
    source = model.input(SHAPE, np.int16)
    result = model.depthwise(source) if layer == "depthwise" else getattr(model, layer)(source, 16)
    inputs = model.graph.operators[-1].inputs
    bias = model.graph.tensors[inputs[2]]
    wide = model.model.buffers[bias.buffer].data.view(np.int64)
    inputs[2] = model.constant(wide, np.int32, bias.quantization.scale)
    if layer == "depthwise":
        # The runtimes take this layer's bias only as int64, which gives the same sums.
        narrow = model.finish(result)
        inputs[2] = model.constant(wide, np.int64, bias.quantization.scale)
        values = [random_values(SHAPE, np.int16)]
        np.testing.assert_array_equal(on_u85(load(narrow)).run(values), run_litert(model.finish(result), values))
    else:
        assert_equal_to(run_tflite_micro if layer == "fully_connected" else run_litert, model, result)
