"""Sums of 48 bits that are rescaled to 32, or by channel."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support.compiling import assert_exact, compiled_module, load, target
from support.data import DATA, needs_data
from support.tosa_graphs import TosaGraph
from xdsl_npu.backends.files import write_module
from xdsl_npu.dialects.tensors import shape_of
from xdsl_npu.driver.summary import summarise
from xdsl_npu.driver.verification import differences
from xdsl_npu.interpreters.runner import Runner

DEPTH = 704
CHANNELS = 4
SCALES = {
    "power_of_two": ([16384], [27]),
    "one_scale": ([23457], [28]),
    "by_channel": ([23457, 32767, 16385, 19001], [28, 30, 26, 33]),
}


def rescaled(graph, sums, multipliers, shifts, type="i32"):
    scales = [graph.const(multipliers, "i16"), graph.const(shifts, "i8")]
    operands = [sums, *scales, graph.const([0], "i48"), graph.const([0], type)]
    flags = {"per_channel": len(shifts) > 1, "scale32": False, "input_unsigned": False, "output_unsigned": False}
    return graph.text(graph.op("rescale", operands, shape_of(sums), type, rounding_mode="SINGLE_ROUND", **flags))


def window(axes):
    return {"pad": (0,) * 2 * axes, "stride": (1,) * axes, "dilation": (1,) * axes}


# The shapes of the input, the weights and the result, and the attributes.
CONVOLUTIONS = {
    "conv2d": ((1, 2, 3, DEPTH), (CHANNELS, 1, 2, DEPTH), (1, 2, 2, CHANNELS), window(2)),
    "depthwise_conv2d": ((1, 27, 28, CHANNELS), (27, 27, CHANNELS, 1), (1, 1, 2, CHANNELS), window(2)),
    "conv3d": ((1, 3, 1, 2, DEPTH), (CHANNELS, 2, 1, 1, DEPTH), (1, 2, 1, 2, CHANNELS), window(3)),
    "transpose_conv2d": (
        (1, 2, 2, DEPTH),
        (CHANNELS, 2, 2, DEPTH),
        (1, 4, 4, CHANNELS),
        {"out_pad": (0,) * 4, "stride": (2, 2)},
    ),
}


def convolution(name, scale):
    """An input of the largest values takes every sum past 32 bits."""
    source, weights, result, attributes = CONVOLUTIONS[name]
    random = np.random.default_rng(0)
    graph = TosaGraph((source, "i16"))
    constants = [graph.const(random.integers(100, 128, weights), "i8"), graph.const([5, -7, 2**33, -(2**32)], "i48")]
    operands = [graph.arguments[0], *constants, graph.const([0], "i16"), graph.const([0], "i8")]
    return rescaled(graph, graph.op(name, operands, result, "i48", acc_type="i48", **attributes), *SCALES[scale])


def matmul(first, second, multipliers, shifts, type="i32"):
    graph = TosaGraph((first, "i16"), (second, "i16"))
    zero = graph.const([0], "i16")
    sums = graph.op("matmul", [*graph.arguments, zero, zero], (*first[:2], second[2]), "i48")
    return rescaled(graph, sums, multipliers, shifts, type)


def assert_same_on(source, *inferences):
    runners = Runner(load(source)), Runner(compiled_module(source))
    for inputs in inferences:
        expected, actual = (runner.run([np.asarray(each, np.int16) for each in inputs])[0] for runner in runners)
        np.testing.assert_array_equal(actual.ravel(), expected.ravel())
    return expected


@pytest.mark.parametrize("scale", ["one_scale", "by_channel"])
@pytest.mark.parametrize("name", CONVOLUTIONS)
def test_convolutions(name, scale):
    shape = CONVOLUTIONS[name][0]
    noise = np.random.default_rng(1).integers(0, 2000, shape)
    assert_same_on(convolution(name, scale), [32767 - noise], [noise - 32768], [noise])


@pytest.mark.parametrize("scale", SCALES)
def test_a_convolution_and_its_rescale_are_one_kernel(scale):
    assert summarise(assert_exact(convolution("conv2d", scale)), target().system).kernels == 1


@pytest.mark.parametrize(("name", "scale"), [("conv2d", "one_scale"), ("depthwise_conv2d", "by_channel")])
def test_vela_confirms_a_multiplier_on_a_32_bit_result(name, scale, tmp_path):
    source = convolution(name, scale)
    (tmp_path / "model.tosa").write_bytes(write_module(load(source), "tosa"))
    vela = [Path(sys.executable).with_name("vela"), "model.tosa", "--accelerator-config", "ethos-u55-128"]
    subprocess.run([*vela, "--output-format", "raw"], cwd=tmp_path, check=True, capture_output=True)
    theirs = load((tmp_path / "output" / "model_vela.npz").read_bytes())
    # With no other kernel, the scale records alone can have applied the multipliers.
    (kernel,) = (op.parameters for op in theirs.walk() if op.name == "ethosu.kernel")
    assert (kernel.ofm.element.bits, kernel.accumulator_bits) == (32, 40)
    assert list(differences(load(source), theirs)) == []


@pytest.mark.parametrize(
    ("depth", "multipliers", "shifts", "type"),
    [
        (9, [23457], [19], "i32"),
        (600, [32767], [32], "i32"),
        (9, [23457], [35], "i32"),
        (9, [23457, 32767, 16385, 19001], [20, 20, 33, 24], "i32"),
        (9, [23457, 32767, 16385, 19001], [33, 33, 33, 33], "i16"),
        (9, [23457, 32767, 16385, 19001], [31, 33, 32, 40], "i16"),
    ],
)
def test_matmul(depth, multipliers, shifts, type):
    shapes = (2, 3, depth), (2, depth, CHANNELS)
    random = np.random.default_rng(2)
    spread = [random.integers(-32768, 32768, shape) for shape in shapes]
    extreme = [np.full(shape, -32768) for shape in shapes]
    assert_same_on(matmul(*shapes, multipliers, shifts, type), spread, extreme)


@pytest.mark.parametrize("shift", [8, 16, 20])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_matmul_whose_result_only_just_fits(shift, sign):
    multiplier, depth = 23457, 128
    whole, rest = divmod((2**31 - 1 << shift) // multiplier, 32767)
    terms = np.diff(np.arange(depth + 1) * whole // depth)
    inputs = [[[[*terms, rest]]], sign * np.array([32767] * depth + [1]).reshape(1, -1, 1)]
    result = assert_same_on(matmul((1, 1, depth + 1), (1, depth + 1, 1), [multiplier], [shift]), inputs)
    assert abs(int(result.item())) > 2**31 - 100


@needs_data
def test_a_residual_block_from_executorch():
    assert_exact((DATA / "cases" / "a16w8_conv_add.tosa").read_bytes())
