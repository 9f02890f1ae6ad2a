"""Products of two activations by weight streams that kernels write."""

import numpy as np
import pytest

from support.compiling import assert_exact, compiled_module, load, target
from support.random_npu import NpuFunction
from xdsl_npu.dialects.ethosu.memory import programs_of
from xdsl_npu.dialects.npu.compound import I48
from xdsl_npu.driver.summary import summarise
from xdsl_npu.hardware.operations import Element, Function, Scale
from xdsl_npu.hardware.output import Output
from xdsl_npu.hardware.u55 import plain_codes
from xdsl_npu.hardware.u55.commands import Kernel, KernelWait
from xdsl_npu.interpreters.checker.bitstreams import decompress_exactly
from xdsl_npu.interpreters.runner import Runner

I8, U8, I16, I32 = Element.I8, Element.U8, Element.I16, Element.I32


def product(shape, elements=(I8, I8), zero_points=(3, -5), result=I8, output=None):
    batch, rows, depth, columns = shape
    function = NpuFunction(((batch, rows, depth), elements[0]), ((batch, depth, columns), elements[1]))
    bits = sum(element.bits for element in elements) - result.bits
    output = output or (Output() if result is I32 else Output(Scale(23_456, bits + 16)))
    return function.text(function.build.matmul(*function.arguments, zero_points, output, result))


def commands(module):
    (program,) = programs_of(module)
    return [op.parameters for op in program.commands]


def convolutions(module):
    kernels = [each for each in commands(module) if isinstance(each, Kernel) and each.function is Function.CONV]
    return [kernel for kernel in kernels if kernel.ifm.shape[0] == 1 or kernel.ifm.strides[0] == 0]


@pytest.mark.parametrize("count", [256, 32_768])
def test_a_stream_decodes_to_its_codes(count):
    weights = np.random.default_rng(count).integers(-127, 128, count)
    (codes,) = plain_codes.terms_of(weights)
    stream = bytearray(plain_codes.header(count) + bytes(codes[1:].astype(np.uint8)) + plain_codes.trailer(count))
    stream[plain_codes.FIRST_CODE] = codes[0]
    assert 1 not in codes
    np.testing.assert_array_equal(decompress_exactly(bytes(stream), count), weights)


@pytest.mark.parametrize(
    ("accelerator", "shape", "options"),
    [
        ("ethos-u55-128", (2, 33, 40, 21), {}),
        ("ethos-u55-32", (1, 20, 70, 75), {"zero_points": (-128, -128)}),
        ("ethos-u55-64", (3, 24, 32, 16), {"elements": (U8, U8), "zero_points": (7, 255), "result": I32}),
        ("ethos-u55-256", (1, 40, 17, 130), {"elements": (I16, I8), "zero_points": (0, 0), "result": I16}),
        ("ethos-u65-256", (2, 24, 33, 20), {"elements": (I16, I16), "zero_points": (0, 0), "result": I16}),
        ("ethos-u65-512", (2, 60, 48, 81), {}),
        ("ethos-u65-512", (1, 60, 600, 24), {"zero_points": (0, 0)}),
    ],
)
def test_a_product_is_exact_on_the_multipliers(accelerator, shape, options):
    assert convolutions(assert_exact(product(shape, **options), accelerator, inferences=1))


@pytest.mark.parametrize("zero_point", [-128, 0, 127])
def test_the_ends_of_the_range_are_exact(zero_point):
    text = product((1, 32, 32, 16), zero_points=(0, zero_point), result=I32)
    inputs = [np.full((1, 32, 32), -128, np.int8), np.resize(np.array([-128, 127, zero_point], np.int8), (1, 32, 16))]
    compiled = compiled_module(text)
    assert {kernel.window.size[0] for kernel in convolutions(compiled)} == {3 if zero_point else 2}
    np.testing.assert_array_equal(Runner(compiled, strict=True).run(inputs), Runner(load(text)).run(inputs))


def test_the_convolution_waits_for_the_writers():
    compiled = compiled_module(product((1, 32, 32, 16)))
    stream = commands(compiled)
    assert KernelWait(0) in stream[: stream.index(convolutions(compiled)[0])][-2:]


def test_it_takes_a_tenth_of_a_cycle_for_each_product():
    compiled = compiled_module(product((1, 128, 64, 128)))
    assert summarise(compiled, target().system).cycles < 128 * 64 * 128 / 10


def test_one_row_stays_elementwise():
    assert convolutions(compiled_module(product((1, 1, 64, 32)))) == []


def test_sums_of_48_bits_can_be_returned():
    function = NpuFunction(((2, 24, 40), I16), ((2, 40, 24), I16))
    text = function.text(function.build.matmul(*function.arguments, element=I48))
    generator = np.random.default_rng(0)
    inputs = [
        generator.choice([-32_768, 32_767, -1, 255], (2, *shape)).astype(np.int16) for shape in ((24, 40), (40, 24))
    ]
    compiled = compiled_module(text)
    assert convolutions(compiled)
    np.testing.assert_array_equal(Runner(compiled, strict=True).run(inputs), [inputs[0].astype(np.int64) @ inputs[1]])
