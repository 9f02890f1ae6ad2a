"""Models that Vela 5.2.0 compiles wrongly for the Ethos-U85, or cannot compile. Here each is exact on the NPU."""

import numpy as np
import pytest

from support.compiling import assert_exact
from support.models import VALID
from support.on_npu import operators_in
from support.subgraphs import handle, subgraph
from support.u85_operators import U85, FedModel, with_computed_weights

pytestmark = pytest.mark.slow


def assert_right(model, accelerator=U85, **options):
    assert operators_in(assert_exact(model, accelerator, **options)) == []


@pytest.mark.parametrize("align_corners", [False, True])
def test_nearest_resize_by_a_fraction_without_half_pixel_centres(align_corners):
    build = FedModel()
    image = build.input([1, 6, 10, 4])
    operands = [image, build.constant([9, 13])]
    result = build.like(image, [1, 9, 13, 4])
    build.operator(
        "RESIZE_NEAREST_NEIGHBOR", operands, result, "ResizeNearestNeighborOptions", alignCorners=align_corners
    )
    assert_right(build.finish(result))


@pytest.mark.parametrize("depthwise", [False, True])
@pytest.mark.parametrize(("dtype", "accelerator"), [(np.int8, U85), (np.int16, "ethos-u85-128")])
def test_computed_weights_with_a_scale_for_each_channel(dtype, accelerator, depthwise):
    build = FedModel()
    result = build.conv(build.input([1, 9, 9, 72], dtype), 72 if depthwise else 40, depthwise=depthwise)
    assert_right(build.finish(with_computed_weights(build, result)), accelerator, inferences=1)


def test_a_stride_of_five_on_the_largest_size():
    build = FedModel()
    result = build.conv(build.input([1, 43, 37, 20]), 80, size=(7, 7), stride=(5, 5))
    assert_right(build.finish(result), "ethos-u85-2048")


def test_a_slice_before_a_transposed_convolution():
    build = FedModel()
    image = build.input([1, 7, 8, 12])
    shape = [1, 4, 5, 8]
    part = build.operator(
        "SLICE", [image, build.constant([0, 2, 1, 3]), build.constant(shape)], build.like(image, shape)
    )
    weights, bias = build.weights_and_bias(part, (6, 3, 3, 8))
    operands = [build.constant([1, 8, 10, 6]), weights, part, bias]
    result = build.feature_map([1, 8, 10, 6])
    build.operator("TRANSPOSE_CONV", operands, result, "TransposeConvOptions", strideH=2, strideW=2)
    assert_right(build.finish(result))


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("dtype", [np.int8, np.int16])
def test_fully_connected_with_computed_weights_keeps_its_bias(dtype, per_channel):
    build = FedModel()
    result = build.fully_connected(build.input([3, 40], dtype), 12, per_channel)
    assert_right(build.finish(with_computed_weights(build, result)))


def test_a_maximum_that_drops_the_last_axis():
    build = FedModel()
    source = build.input([1, 5, 6, 7])
    result = build.operator(
        "REDUCE_MAX", [source, build.constant([3])], build.like(source, [1, 5, 6]), "ReducerOptions"
    )
    assert_right(build.finish(result))


@pytest.mark.parametrize(("axes", "shape"), [((1, 2), (1, 7)), ((1, 3), (1, 6))])
def test_a_sum_over_two_axes(axes, shape):
    build = FedModel()
    operands = [build.input([1, 5, 6, 7]), build.constant(axes)]
    assert_right(build.finish(build.operator("SUM", operands, build.feature_map(shape, span=40), "ReducerOptions")))


def test_a_depth_multiplier_before_padding():
    build = FedModel()
    doubled = build.depthwise(build.input([1, 6, 7, 5]), 2, padding=VALID)
    paddings = build.constant([[0, 0], [1, 2], [2, 1], [0, 3]])
    assert_right(build.finish(build.operator("PAD", [doubled, paddings], build.like(doubled, [1, 7, 8, 13]))))


def test_a_very_wide_fully_connected_layer():
    build = FedModel()
    assert_right(build.finish(build.fully_connected(build.input([1, 70000]), 3)), inferences=1)


def test_a_very_wide_result_of_a_fully_connected_layer():
    build = FedModel()
    assert_right(build.finish(build.fully_connected(build.input([1, 4]), 70000)), inferences=1)


def test_unsigned_channels_reversed_after_a_convolution():
    build = FedModel()
    features = build.conv(build.input([1, 6, 6, 5], np.uint8), 40)
    assert_right(build.finish(build.operator("REVERSE_V2", [features, build.constant([3])], build.like(features))))


@pytest.mark.parametrize("accelerator", [U85, "ethos-u85-1024"])
def test_resource_variables_with_the_least_shared_memory(accelerator):
    build = FedModel()
    frame = build.input([1, 1, 6, 8])
    quantisation = build.quantisation(frame)
    shape = [1, 3, 6, 8]

    def initialise():
        first = build.constant(build.random.integers(-100, 100, shape), np.int8, *quantisation)
        build.operator("ASSIGN_VARIABLE", [handle(build, "history"), first], [])
        return []

    build.operator("CALL_ONCE", [], [], "CallOnceOptions", initSubgraphIndex=subgraph(build, initialise))
    variable = handle(build, "history")
    history = build.operator("READ_VARIABLE", [variable], build.like(frame, shape))
    window = build.like(frame, [1, 4, 6, 8])
    build.operator("CONCATENATION", [history, frame], window, "ConcatenationOptions", axis=1)
    bounds = [build.constant([0, 1, 0, 0]), build.constant(shape)]
    newest = build.operator("SLICE", [window, *bounds], build.like(frame, shape))
    build.operator("ASSIGN_VARIABLE", [variable, newest], [])
    model = build.finish(build.conv(window, 8, size=(4, 3), padding=VALID))
    system = {"system_config": "Ethos_U85_SYS_DRAM_Low", "memory_mode": "Shared_Sram"}
    assert_right(model, accelerator, goal="size", inferences=4, **system)
