"""Matrix products against the reference."""

import math

import numpy as np
import pytest

from support.compiling import assert_exact, compiled_bytes, load, target
from support.judges import run_litert, run_tflite_micro
from support.models import RELU, ModelBuilder
from xdsl_npu.driver.summary import summarise
from xdsl_npu.interpreters.runner import Runner

I8, U8, I16 = np.int8, np.uint8, np.int16


def assert_exact_on_npu(model, inferences=2):
    assert summarise(assert_exact(model, inferences=inferences), target().system).cpu_operators == []


def operand(build, shape, dtype, is_constant=False, is_symmetric=False):
    limits = np.iinfo(dtype)
    if is_constant:
        values = build.random.integers(limits.min, limits.max + 1, shape)
        return build.constant(values, dtype, 4 / limits.max, 0 if is_symmetric or dtype == I16 else 3)
    tensor = build.input(shape, dtype)
    if is_symmetric:
        build.graph.tensors[tensor].quantization.zeroPoint = [0]
    return tensor


def matmul(build, first, second, adjoints=(False, False)):
    left, right = (
        (*shape[:-2], shape[-1], shape[-2]) if adjoint else shape
        for shape, adjoint in zip(map(build.shape, (first, second)), adjoints, strict=True)
    )
    shape = (*np.broadcast_shapes(left[:-2], right[:-2]), left[-2], right[-1])
    result = build.feature_map(shape, build.dtype(first), 16 * math.sqrt(left[-1]))
    fields = {"adjX": adjoints[0], "adjY": adjoints[1]}
    return build.operator("BATCH_MATMUL", [first, second], result, "BatchMatMulOptions", **fields)


@pytest.mark.parametrize("dtypes", [(I8, I8), (I16, I16), (I16, I8)])
@pytest.mark.parametrize("constant", [None, 0, 1])
@pytest.mark.parametrize(
    ("shapes", "adjoints"),
    [
        (([2, 1, 5, 7], [3, 9, 7]), (False, True)),
        (([12, 3, 2], [12, 3, 4]), (True, False)),
        (([2, 3, 600], [600, 2]), (False, False)),
    ],
)
def test_batch_matmul(dtypes, constant, shapes, adjoints):
    build = ModelBuilder(1)
    operands = [operand(build, shapes[i], dtypes[i], constant == i, dtypes[0] == I16) for i in (0, 1)]
    assert_exact_on_npu(build.finish(matmul(build, *operands, adjoints)))


@pytest.mark.parametrize("depth", [511, 512])
def test_16_bit_sums_of_extreme_values(depth):
    build = ModelBuilder()
    first, second = build.input([3, depth], I16), build.input([depth, 4], I16)
    result = matmul(build, first, second)
    build.graph.tensors[result].quantization.scale = [40 * depth / 32768]
    model = build.finish(result)
    inputs = [np.tile(I16([[-32768], [32767], [-129]]), depth), np.tile(I16([-32768, 32767, 32640, -128]), (depth, 1))]
    np.testing.assert_array_equal(Runner(load(compiled_bytes(model))).run(inputs)[0], run_litert(model, inputs)[0])


def test_a_transpose_feeds_a_product_of_two_activations():
    build = ModelBuilder(2)
    queries, keys = build.input([1, 4, 197, 16]), build.input([1, 4, 197, 16])
    swapped = build.operator("TRANSPOSE", [keys, build.constant([0, 1, 3, 2])], build.like(keys, [1, 4, 16, 197]))
    assert_exact_on_npu(build.finish(matmul(build, queries, swapped)), inferences=1)


def variable_fully_connected(build, dtype, depth, bias_type, weight_zero_point=0):
    source, weights = build.input([3, depth], dtype), build.input([10, depth], U8 if dtype == U8 else I8)
    build.graph.tensors[weights].quantization.zeroPoint = [weight_zero_point]
    unit = np.float32(build.quantisation(source)[0]) * np.float32(build.quantisation(weights)[0])
    bias = build.constant((build.random.normal(0, 20, 10) / unit).round(), bias_type, unit)
    result = build.feature_map([3, 10], dtype, 16 * math.sqrt(depth))
    options = {"options": "FullyConnectedOptions", "fusedActivationFunction": RELU}
    return build.finish(build.operator("FULLY_CONNECTED", [source, weights, bias], result, **options))


@pytest.mark.parametrize(
    "case",
    [
        (I8, 20, np.int32, 0),
        (I8, 3, np.int32, -7),
        (U8, 20, np.int32, 120),
        (I16, 20, np.int32),
        (I16, 20, np.int64),
        (I16, 700, np.int64),
    ],
)
def test_fully_connected_adds_its_bias_to_products_with_variable_weights(case):
    assert_exact_on_npu(variable_fully_connected(ModelBuilder(3), *case))


def test_variable_weights_match_tflite_micro():
    build = ModelBuilder(4)
    model = variable_fully_connected(build, I8, 20, np.int32)
    inputs = [build.random.integers(-128, 128, shape, I8) for shape in ([3, 20], [10, 20])]
    actual = Runner(load(compiled_bytes(model))).run(inputs)[0]
    np.testing.assert_array_equal(actual, run_tflite_micro(model, inputs)[0])


def test_unsigned_fully_connected_rounds_once_as_litert_does():
    build = ModelBuilder(5)
    model = build.finish(build.fully_connected(build.input([60, 4], U8), 50))
    inputs = [build.random.integers(0, 256, [60, 4], U8)]
    assert_exact_on_npu(model)
    np.testing.assert_array_equal(Runner(load(compiled_bytes(model))).run(inputs)[0], run_litert(model, inputs)[0])


@pytest.mark.parametrize("builtin", ["BATCH_MATMUL", "FULLY_CONNECTED"])
def test_scales_are_multiplied_in_double_precision(builtin):
    """With these scales a float32 product gives another 16-bit multiplier."""
    build = ModelBuilder(6)
    source = build.tensor([40, 8], I16, 0.00011532556527527049)
    build.graph.inputs.append(source)
    weights = build.constant(build.random.integers(-127, 128, (8, 8)), I8, 0.00012175634765299037 * 256)
    result = build.tensor([40, 8], I16, 0.0013911627465859056)
    options = "BatchMatMulOptions" if builtin == "BATCH_MATMUL" else "FullyConnectedOptions"
    model = build.finish(build.operator(builtin, [source, weights], result, options))
    inputs = [build.random.integers(-32768, 32768, [40, 8], I16)]
    run = run_litert if builtin == "BATCH_MATMUL" else run_tflite_micro
    np.testing.assert_array_equal(Runner(load(compiled_bytes(model))).run(inputs)[0], run(model, inputs)[0])
