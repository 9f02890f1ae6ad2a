"""`npu.resize` means what TFLite's and TOSA's operators do, and its decomposition equals it."""

import random

import numpy as np
import pytest

from support.compiling import assert_exact, target
from xdsl_npu.driver.api import compile_model, run_model, verify_model
from xdsl_npu.driver.summary import summarise

OUTPUTS = {
    "i8": "output = <scale = <multiplier = 23170, shift = {shift}>, zero_point = 5, clamp = [-100, 120]>",
    "i16": "output = <scale = <multiplier = 16385, shift = {shift}>>",
}


def resize(source, result, mode, rows, columns, output="output = <>"):
    rows, columns = ("<unit = {}, step = {}, offset = {}>".format(*sampling) for sampling in (rows, columns))
    return f"""func.func @main(%x: tensor<{source}>) -> tensor<{result}> {{
      %0 = npu.resize(%x) <mode = {mode}, rows = {rows}, columns = {columns}, {output}>
        : (tensor<{source}>) -> tensor<{result}>
      func.return %0 : tensor<{result}>
    }}""".encode()


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("nearest", [-3, -3, 0, 0, 5, 5, 5]),
        ("sum", [-6, -6, -3, 0, 5, 10, 10]),
        ("average", [-3, -3, -2, 0, 3, 5, 5]),
    ],
)
def test_ties_and_edges(mode, expected):
    text = resize("1x1x3x1xi8", "1x1x7x1xi32", mode, (1, 1, 0), (2, 1, -1))
    (result,) = run_model(text, [np.array([-3, 0, 5], np.int8).reshape(1, 1, 3, 1)])
    assert result.ravel().tolist() == expected


def random_resize(seed):
    choose = random.Random(seed)
    mode = ("nearest", "sum", "average")[seed % 3]
    source = choose.choice(["i8", "ui8", "i16"])
    units = [1, 2, 3, 4, 7, 16, *([500, 2048] if mode != "average" else [])]
    rows, columns = (
        (unit, choose.randint(0, 2 * unit), choose.randint(-2 * unit, 2 * unit)) for unit in choose.choices(units, k=2)
    )
    result = choose.choice(["i8", "i16", "i32"])
    shift = 15 + (rows[0] * columns[0]).bit_length() * (mode == "sum")
    batch, height, width, depth, *size = (choose.randint(1, most) for most in (2, 6, 6, 9, 12, 12))
    return resize(
        f"{batch}x{height}x{width}x{depth}x{source}",
        f"{batch}x{size[0]}x{size[1]}x{depth}x{result}",
        mode,
        rows,
        columns,
        OUTPUTS.get(result, "output = <>").format(shift=shift),
    )


@pytest.mark.parametrize("seed", range(18))
def test_the_compiled_op_is_exact(seed):
    text = random_resize(seed)
    assert verify_model(compile_model(text).data, text) == []


def test_an_average_may_stand_still_between_two_inputs():
    text = resize("1x4x6x1xi16", "1x8x10x1xi16", "average", (2, 4, 3), (2, 0, 3))
    assert verify_model(compile_model(text).data, text) == []


@pytest.mark.parametrize(
    ("mode", "rows", "index"),
    [("average", (16, 1, 0), "i64"), ("average", (16, 2, -7), "i32"), ("nearest", (81, 10, 0), "i32")],
)
@pytest.mark.parametrize("accelerator", ["ethos-u55-128", "ethos-u85-256"])
def test_a_searched_resize_never_exists_whole(mode, rows, index, accelerator):
    sampling = "<unit = {}, step = {}, offset = {}>".format(*rows)
    image = "tensor<1x81x81x21xi8>"
    text = f"""func.func @main(%x: tensor<1x11x11x21xi8>) -> tensor<1x81x81x{index}> {{
      %0 = npu.resize(%x) <mode = {mode}, rows = {sampling}, columns = <unit = 8, step = 1>>
        : (tensor<1x11x11x21xi8>) -> {image}
      %1 = npu.argmax(%0) <axis = 3> : ({image}) -> tensor<1x81x81x{index}>
      func.return %1 : tensor<1x81x81x{index}>
    }}"""
    compiled = assert_exact(text, accelerator, inferences=1)
    assert summarise(compiled, target(accelerator).system).arena_bytes < 81 * 81 * 21
