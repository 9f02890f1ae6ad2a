"""Forms that only one of TFLite's runtimes has a kernel for, and variables of booleans and of 64 bits."""

import numpy as np
import pytest

from support.compiling import assert_exact
from support.judges import run_tflite_micro
from support.on_npu import assert_matches, operators_in
from support.subgraphs import handle, subgraph
from support.u85_operators import U85, FedModel, any_values, with_computed_weights

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("is_computed", "accelerator"), [(False, "ethos-u55-128"), (False, U85), (True, U85)])
def test_fully_connected_weights_with_axes_of_one(is_computed, accelerator):
    build = FedModel()
    source = build.noise((3, 16), np.int8, 0.02, 5)
    operands = [source, *build.weights_and_bias(source, (8, 1, 1, 16), per_channel=False)]
    result = build.operator("FULLY_CONNECTED", operands, build.feature_map((3, 8)), "FullyConnectedOptions")
    model = build.finish(with_computed_weights(build, result) if is_computed else result)
    assert_matches(model, build.values, run_tflite_micro, accelerator)


@pytest.mark.parametrize("scale", [1e-5, 0.013, 0.2])
def test_quantize_from_int8_to_int32(scale):
    build = FedModel()
    source = build.fed(np.arange(-128, 128, dtype=np.int8), 0.05, -128)
    model = build.finish(build.operator("QUANTIZE", [source], build.tensor([256], np.int32, scale)))
    assert_matches(model, build.values, run_tflite_micro, U85)


def test_batch_matmul_to_plain_sums():
    build = FedModel()
    first = build.noise((2, 5, 40), np.int8, 0.5)
    seconds = (build.noise((2, 40, 3), np.int8, 0.25), build.constant(any_values((40, 3), np.int8), np.int8, 0.25))
    results = [
        build.operator("BATCH_MATMUL", [first, second], build.tensor((2, 5, 3), np.int32), "BatchMatMulOptions")
        for second in seconds
    ]
    build.assert_on_npu(*results)


@pytest.mark.parametrize("first", [[True, False, True], [1 << 40, -3, 7], -(1 << 33)])
def test_a_variable_of_booleans_or_int64(first):
    first = np.array(first)
    build = FedModel()

    def initialise():
        build.operator("ASSIGN_VARIABLE", [handle(build, "last"), build.constant(first, first.dtype)], [])
        return []

    source = build.fed(first)
    build.operator("CALL_ONCE", [], [], "CallOnceOptions", initSubgraphIndex=subgraph(build, initialise))
    variable = handle(build, "last")
    last = build.operator("READ_VARIABLE", [variable], build.like(source))
    row = build.reshape(last, [1, first.size])
    build.operator("ASSIGN_VARIABLE", [variable, source], [])
    model = build.finish(row)
    assert operators_in(assert_exact(model, U85, inferences=3)) == []
    assert "READ_VARIABLE" in operators_in(assert_exact(model))
