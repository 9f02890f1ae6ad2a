"""Each decomposition equals what the op itself computes."""

import numpy as np
import pytest

from support.compiling import assert_exact
from support.random_npu import NpuFunction
from xdsl_npu.driver.api import compile_model, run_model, verify_model
from xdsl_npu.hardware.operations import Element, Scale
from xdsl_npu.hardware.output import Output
from xdsl_npu.tools import npu_opt

SCALED = "output = <scale = <multiplier = 1518500250, shift = 40>, rounding = double, zero_point = 5>"
WIDE = "output = <scale = <multiplier = 23170, shift = 31>>"


def product(first, second, result, fields=""):
    types = [f"tensor<2x3x9x{first}>", f"tensor<2x9x10x{second}>", f"tensor<2x3x10x{result}>"]
    return f"""func.func @main(%a: {types[0]}, %b: {types[1]}) -> {types[2]} {{
      %0 = npu.matmul(%a, %b) <{fields}> : ({types[0]}, {types[1]}) -> {types[2]}
      func.return %0 : {types[2]}
    }}""".encode()


def search(source, result, fields):
    return f"""func.func @main(%x: tensor<{source}>) -> tensor<{result}> {{
      %0 = npu.argmax(%x) <{fields}> : (tensor<{source}>) -> tensor<{result}>
      func.return %0 : tensor<{result}>
    }}""".encode()


@pytest.mark.parametrize(
    "text",
    [
        product("i8", "i8", "i32", "zero_points = [3, -128]"),
        product("i8", "i8", "i8", SCALED),
        product("i8", "i8", "i16", f"zero_points = [-7, 0], {SCALED}"),
        product("ui8", "ui8", "ui8", f"zero_points = [100, 140], {SCALED}"),
        product("ui8", "ui8", "i32"),
        product("i16", "i8", "i16", SCALED),
        product("i16", "i8", "i32"),
        product("i16", "i16", "i16", WIDE),
        search("4x6x3xi8", "4x3xi32", "axis = 1"),
        search("300xi16", "i32", "axis = 0, smallest = true"),
        search("5x7xui8", "7xi32", "axis = 0, smallest = true"),
    ],
    ids=range(11),
)
def test_the_compiled_op_is_exact(text):
    assert verify_model(compile_model(text).data, text) == []


def test_the_ops_mean_what_numpy_does():
    random = np.random.default_rng(0)
    first = random.integers(-128, 128, (2, 3, 9), np.int8)
    second = random.integers(-128, 128, (2, 9, 10), np.int8)
    (sums,) = run_model(product("i8", "i8", "i32", "zero_points = [3, -2]"), [first, second])
    np.testing.assert_array_equal(sums, (first.astype(int) - 3) @ (second.astype(int) + 2))
    (positions,) = run_model(search("2x2xi8", "2xi64", "axis = 1"), [np.array([[4, 4], [1, 2]], np.int8)])
    assert (positions.tolist(), positions.dtype) == ([0, 1], np.int64)


def test_a_list_of_passes_without_this_one_gives_the_same_bytes(tmp_path):
    source = tmp_path / "product.mlir"
    source.write_bytes(
        b"""func.func @main(%a: tensor<1x4x6xi8>, %b: tensor<1x6x5xi8>) -> tensor<1x4x5xi32> {
      %z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
      %0 = tosa.matmul %a, %b, %z, %z
        : (tensor<1x4x6xi8>, tensor<1x6x5xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x5xi32>
      return %0 : tensor<1x4x5xi32>
    }"""
    )
    passes = (
        "tosa-fold,tosa-to-npu,npu-optimize,npu-prune-channels,npu-fill-lanes,npu-order,npu-legalize,"
        "npu-materialize,npu-schedule,ethosu-synchronize"
    )
    assert npu_opt.main([str(source), "-p", passes, "-o", str(tmp_path / "old.npz")]) == 0
    assert (tmp_path / "old.npz").read_bytes() == compile_model(source).data


@pytest.mark.parametrize(("rows", "classes", "smallest"), [(300, 2, False), (1031, 21, True), (4099, 32, False)])
def test_a_search_through_few_channels_takes_several_pixels_at_once(rows, classes, smallest):
    function = NpuFunction(((rows, classes), Element.I8))
    coarse = function.build.requantize(function.arguments[0], Output(Scale(1, 4)))
    assert_exact(function.text(function.build.argmax(coarse, 1, smallest)), inferences=1)
