"""The operators that move elements, against the reference."""

import itertools

import numpy as np
import pytest

from support.compiling import assert_exact, compiled_module, load
from support.models import SAME, VALID
from support.movement_cases import BUILTINS, MovementBuilder
from xdsl_npu.dialects import tfl
from xdsl_npu.dialects.functions import main_function

TYPES = [np.int8, np.uint8, np.int16, np.int32]
WITHOUT_REFERENCE = {("FILL", np.uint8), ("SPACE_TO_DEPTH", np.int16), ("DEPTH_TO_SPACE", np.int16)}


def operators(module):
    return [op for op in main_function(module).body.ops if isinstance(op, tfl.OperatorOp)]


def assert_exact_on_npu(build, *outputs):
    model = build.finish(*outputs)
    assert [op.code for op in operators(compiled_module(model))] == []
    assert_exact(model)


@pytest.mark.parametrize(
    ("builtin", "dtype"), [case for case in itertools.product(BUILTINS, TYPES) if case not in WITHOUT_REFERENCE]
)
def test_random_cases(builtin, dtype):
    build = MovementBuilder([BUILTINS.index(builtin), TYPES.index(dtype)], dtype)
    assert_exact_on_npu(build, *np.hstack([getattr(build, builtin)() for _ in range(3)]).tolist())


@pytest.mark.parametrize("builtin", BUILTINS)
def test_inferred_shapes(builtin):
    build = MovementBuilder(1)
    model = build.finish(*np.hstack([getattr(build, builtin)() for _ in range(15)]).tolist())
    for op in operators(load(model)):
        assert op.inferred_shapes() == [result.type.get_shape() for result in op.results]


@pytest.mark.parametrize(("source", "target"), list(itertools.product(TYPES, TYPES)))
def test_cast_wraps(source, target):
    build = MovementBuilder(dtype=source)
    assert_exact_on_npu(build, build.operator("CAST", [build.source([3, 50])], build.tensor([3, 50], target)))


@pytest.mark.parametrize("dtype", TYPES)
def test_reshape_copies_whatever_the_quantisation(dtype):
    build = MovementBuilder(dtype=dtype)
    inputs = [build.source([2, 3, 4]), build.constant([4, -1])]
    assert_exact_on_npu(build, build.operator("RESHAPE", inputs, build.tensor([4, 6], dtype, 0.3)))


def test_reshape_between_kernels():
    build = MovementBuilder()
    features = build.conv(build.input([1, 4, 6, 3]), 20)
    assert_exact_on_npu(build, build.conv(build.reshape(features, [1, 8, 5, 12]), 4))


def test_strided_slice_with_offset():
    build = MovementBuilder()
    parameters = [[1, -2], [4, -3], [2, -1]]
    result = build.move("STRIDED_SLICE", build.input([6, 7]), parameters, [2, 3], "StridedSliceOptions", offset=True)
    assert_exact_on_npu(build, result)


def test_concatenation_rescales_every_uint8_value():
    build = MovementBuilder(dtype=np.uint8)
    scales = [0.1, 0.05, 0.15, 0.25, 0.03, *build.random.uniform(0.01, 0.3, 10)]
    build.graph.inputs = [build.tensor([2048], np.uint8, scale, build.number(0, 255)) for scale in scales]
    assert_exact_on_npu(build, build.concatenate(build.graph.inputs, 0))


def test_uint8_transpose_of_two_passes():
    build = MovementBuilder()
    assert_exact_on_npu(build, build.transpose(build.input([3, 6, 5, 7], np.uint8), [3, 2, 0, 1]))


def test_stepped_slice_before_same_depthwise():
    build = MovementBuilder()
    sliced = build.strided_slice(build.input([1, 12, 14, 8]), np.s_[:, ::2, ::2, :])
    assert_exact_on_npu(build, build.depthwise(sliced, stride=(2, 2), padding=SAME))


def test_unpack_on_a_negative_axis():
    build = MovementBuilder()
    source = build.input([2, 3, 4])
    results = [build.like(source, [2, 4]) for _ in range(3)]
    assert_exact_on_npu(build, *build.operator("UNPACK", [source], results, "UnpackOptions", axis=-2, num=3))


@pytest.mark.parametrize("depth", [1, 5])
def test_uint8_depth_multiplier(depth):
    build = MovementBuilder()
    assert_exact_on_npu(build, build.depthwise(build.input([1, 7, 6, depth], np.uint8), 3))


def test_depth_multiplier_then_pad():
    build = MovementBuilder()
    features = build.depthwise(build.input([1, 7, 6, 4]), 2)
    assert_exact_on_npu(build, build.pad(features, [[0, 0], [1, 2], [2, 1], [0, 0]]))


def test_grouped_convolution():
    build = MovementBuilder()
    source = build.input([1, 6, 6, 8])
    inputs = [source, *build.weights_and_bias(source, (12, 3, 3, 4))]
    result = build.operator("CONV_2D", inputs, build.feature_map([1, 6, 6, 12]), "Conv2DOptions", strideH=1, strideW=1)
    assert_exact_on_npu(build, result)


def test_computed_reshape_with_an_open_batch():
    build = MovementBuilder()
    source = build.input([1, 1960])
    batch = build.strided_slice(
        build.operator("SHAPE", [source], build.tensor([2], np.int32), "ShapeOptions", outType=2), [0]
    )
    extents = [batch, *map(build.constant, (49, 40, 1))]
    shape = build.operator("PACK", extents, build.tensor([4], np.int32), "PackOptions", valuesCount=4)
    image = build.operator("RESHAPE", [source, shape], build.like(source, [1, 49, 40, 1]))
    result = build.conv(image, 8, (10, 8), (2, 2))
    for tensor in (source, image, result):
        build.graph.tensors[tensor].shapeSignature = [-1, *build.shape(tensor)[1:]]
    assert_exact_on_npu(build, result)


def test_convolution_between_nchw_transposes():
    build = MovementBuilder()
    features = build.conv(build.transpose(build.input([1, 3, 192, 192]), [0, 2, 3, 1]), 4)
    assert_exact_on_npu(build, build.transpose(features, [0, 3, 1, 2]))


def test_lowest_padding_before_max_pool():
    build = MovementBuilder()
    padded = build.pad(build.input([1, 9, 9, 8]), [[0, 0], [2, 2], [2, 2], [0, 0]], -128)
    assert_exact_on_npu(build, build.pool("MAX_POOL_2D", padded, (5, 5), (1, 1)))


def test_large_same_average_pool():
    build = MovementBuilder()
    assert_exact_on_npu(build, build.pool("AVERAGE_POOL_2D", build.input([1, 14, 12, 4]), (9, 9), (1, 1), SAME))


def test_padding_counts_in_a_valid_average_pool():
    build = MovementBuilder()
    padded = build.pad(build.input([1, 8, 8, 4]), [[0, 0], [1, 1], [1, 1], [0, 0]])
    assert_exact_on_npu(build, build.pool("AVERAGE_POOL_2D", padded, (3, 3), (1, 1), VALID))


def test_fully_connected_from_three_to_one():
    build = MovementBuilder()
    assert_exact_on_npu(build, build.fully_connected(build.input([1, 3]), 1))


def test_channel_halves_swapped():
    build = MovementBuilder()
    halves = build.split(build.conv(build.input([1, 5, 5, 3]), 24), 3, 2)
    assert_exact_on_npu(build, build.conv(build.concatenate(halves[::-1], 3), 4))


def test_output_that_feeds_a_later_operator():
    build = MovementBuilder()
    features = build.conv(build.input([1, 5, 5, 3]), 20)
    assert_exact_on_npu(build, features, build.conv(features, 4))


@pytest.mark.parametrize(("is_scattered", "on_cpu"), [(False, []), (True, ["GATHER"])])
def test_only_scattered_indices_stay_on_the_cpu(is_scattered, on_cpu):
    build = MovementBuilder()
    indices = build.random.permutation(1024) if is_scattered else np.arange(1024).reshape(4, -1).T.ravel()
    model = build.finish(build.move("GATHER", build.input([1024, 2]), [indices], [1024, 2], "GatherOptions"))
    assert [op.code for op in operators(compiled_module(model))] == on_cpu
    assert_exact(model)
