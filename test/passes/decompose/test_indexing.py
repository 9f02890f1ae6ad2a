"""`npu.gather` and `npu.scatter`: their meaning, their decompositions, and a chip that needs none."""

import numpy as np
import pytest
from xdsl.context import Context

from support.compiling import compiled_bytes, load, target
from support.random_npu import NpuFunction
from xdsl_npu.backends.files import write_module
from xdsl_npu.driver.api import NpuError, compile_model, run_model, verify_model
from xdsl_npu.driver.summary import summarise
from xdsl_npu.hardware.operations import Element
from xdsl_npu.interpreters.runner import Runner
from xdsl_npu.passes.decompose.decompose import DecomposePass
from xdsl_npu.passes.tosa_to_npu.tosa_to_npu import TosaToNpuPass
from xdsl_npu.passes.u55.chip import U55

TOSA = b"""func.func @main(%x: tensor<2x5x3xi8>, %i: tensor<2x4xi32>, %j: tensor<2x4xi32>) -> tensor<2x5x3xi8> {
  %0 = "tosa.gather"(%x, %i) : (tensor<2x5x3xi8>, tensor<2x4xi32>) -> tensor<2x4x3xi8>
  %1 = "tosa.scatter"(%x, %j, %0) : (tensor<2x5x3xi8>, tensor<2x4xi32>, tensor<2x4x3xi8>) -> tensor<2x5x3xi8>
  func.return %1 : tensor<2x5x3xi8>
}"""
MANY = TOSA.replace(b"2x4x", b"2x17x").replace(b"2x5x", b"2x20x")
CONSTANT = b"""func.func @main(%x: tensor<2x7x3xi16>, %y: tensor<2x6x3xi16>) -> tensor<2x6x3xi16> {
  %i = npu.constant <value = dense<[6, 0, 0, 3]> : tensor<4xi32>> : tensor<4xi32>
  %j = npu.constant <value = dense<[5, 1, 2, 0]> : tensor<4xi32>> : tensor<4xi32>
  %0 = npu.gather(%x, %i) <axis = 1> : (tensor<2x7x3xi16>, tensor<4xi32>) -> tensor<2x4x3xi16>
  %1 = npu.scatter(%y, %j, %0) <axis = 1> : (tensor<2x6x3xi16>, tensor<4xi32>, tensor<2x4x3xi16>) -> tensor<2x6x3xi16>
  func.return %1 : tensor<2x6x3xi16>
}"""
VALUES = np.arange(30, dtype=np.int8).reshape(2, 5, 3)
READ = np.array([[4, 4, 0, 2], [1, 3, 3, 0]], np.int32)
WRITTEN = np.array([[0, 1, 3, 2], [4, 0, 2, 1]], np.int32)


def after(text, *passes):
    module = load(text)
    for each in passes:
        each().apply(Context(), module)
    return write_module(module, "mlir")


def test_the_ops_mean_what_tosa_does():
    lowered = after(TOSA, TosaToNpuPass)
    assert b"tosa." not in lowered
    inputs = [VALUES, READ, WRITTEN]
    np.testing.assert_array_equal(run_model(lowered, inputs), run_model(TOSA, inputs))


@pytest.mark.parametrize(
    ("read", "written", "message"),
    [
        (READ + 1, WRITTEN, "npu.gather has no result: expected an index in 0..4, got 5"),
        (READ, READ, "npu.scatter has no result: the index 4 is repeated"),
    ],
)
def test_bad_indices_are_an_error(read, written, message):
    with pytest.raises(NpuError, match=message):
        run_model(after(TOSA, TosaToNpuPass), [VALUES, read, written])


def test_the_compiled_ops_are_exact():
    assert verify_model(compile_model(CONSTANT).data, CONSTANT) == []


def test_compiling_lists_each_op_that_has_no_decomposition():
    with pytest.raises(NpuError, match=r"(?s)line 2: npu.gather: ConstantIndices.*line 3: npu.scatter: Constant"):
        compile_model(MANY)


def test_a_chip_that_has_the_ops_keeps_them(monkeypatch):
    refused = after(MANY, TosaToNpuPass, DecomposePass)
    assert b"npu.remark" in refused
    monkeypatch.setattr(U55, "has_kernel_for", lambda *_: True)
    assert after(CONSTANT, DecomposePass) == after(CONSTANT)
    assert b"npu.remark" not in after(refused, DecomposePass)


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int32])
def test_masks_take_indices_that_are_known_late(dtype):
    limits = np.iinfo(dtype)
    text = TOSA.replace(b"xi8>", f"xi{limits.bits}>".encode())
    values = np.random.default_rng(0).integers(limits.min, limits.max, VALUES.shape, dtype)
    values[:, 0] = [limits.min, limits.max, 0]
    inputs = [values, READ, WRITTEN]
    np.testing.assert_array_equal(run_model(compiled_bytes(text), inputs), run_model(text, inputs))


@pytest.mark.parametrize(("shape", "axis"), [((1, 300, 64), 1), ((1, 8, 300, 16), 2)])
def test_a_cache_is_updated_where_it_lies(shape, axis):
    update = (*shape[:axis], 2, shape[-1])
    function = NpuFunction((update, Element.I8), ((2,), Element.I32))
    build = function.build
    cache = build.variable(shape, Element.I8)
    updated = build.scatter(build.load(cache), function.arguments[1], function.arguments[0], axis)
    build.store(cache, updated)
    text = function.text(build.reduce_sum(updated))
    compiled = load(compiled_bytes(text, goal="size"))
    assert summarise(compiled, target().system).arena_bytes < 1.4 * np.prod(shape)
    ours, reference = Runner(compiled), Runner(load(text))
    numbers = np.random.default_rng(0)
    for positions in ([0, 299], [200, 1], [299, 128]):
        inputs = [numbers.integers(-128, 128, update, np.int8), np.array(positions, np.int32)]
        np.testing.assert_array_equal(ours.run(inputs), reference.run(inputs))
