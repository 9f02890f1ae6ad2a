"""QUANTIZE of a float input on the NPU equals TFLite Micro's at every threshold, and replaces the input in stripes."""

import numpy as np
import pytest

from support.compiling import compiled_bytes, compiled_module, load, target
from support.judges import run_tflite_micro
from xdsl_npu.backends.files import write_module
from xdsl_npu.driver.summary import summarise
from xdsl_npu.interpreters.runner import Runner

SHAPE = (1, 64, 64, 4)
FLOAT_BYTES = 4 * np.prod(SHAPE)


def quantising(scale, zero_point, storage="i8"):
    floats = "tensor<1x64x64x4xf32>"
    integers = f"tensor<1x64x64x4x!quant.uniform<{storage}:f32, {float(np.float32(scale)):.17e}:{zero_point}>>"
    return f"""func.func @main(%x: {floats}) -> {integers} {{
      %0 = tfl.quantize(%x) : ({floats}) -> {integers}
      func.return %0 : {integers}
    }}"""


def around_thresholds(scale):
    """Some floats on either side of each half step, the zeros and denormals, and then random ones."""
    halves = ((np.arange(-300, 300) + 0.5) * np.float32(scale)).astype(np.float32)
    near = (halves.view(np.int32)[:, None] + np.arange(-4, 5, dtype=np.int32)).view(np.float32)
    values = np.random.default_rng(0).normal(0, 100 * scale, SHAPE).astype(np.float32)
    special = np.array([*near.ravel(), 0.0, -0.0, 1e-44, -1e-44, 1e6 * scale, -1e6 * scale], np.float32)
    values.ravel()[: len(special)] = special
    return values


@pytest.mark.parametrize(
    ("scale", "zero_point", "accelerator"),
    [
        (1 / 255, -128, "ethos-u55-128"),
        (1 / 127.5, -1, "ethos-u55-32"),
        (1.0, -128, "ethos-u55-256"),
        (0.0187, 127, "ethos-u55-64"),
        (0.00777, -127, "ethos-u85-256"),
        (3e-12, 40, "ethos-u55-128"),
        (77777.0, 0, "ethos-u85-1024"),
    ],
)
def test_equals_the_reference(scale, zero_point, accelerator):
    text = quantising(scale, zero_point)
    compiled = load(compiled_bytes(text, accelerator, "size", memory_mode="Shared_Sram"))
    assert not any(op.name == "tfl.quantize" for op in compiled.walk())
    inputs = [around_thresholds(scale)]
    (actual,) = Runner(compiled).run(inputs)
    (expected,) = run_tflite_micro(write_module(load(text), "tflite"), inputs)
    np.testing.assert_array_equal(actual, expected)


def test_unsigned_results_saturate():
    values = np.resize(np.array([np.inf, -np.inf, 3e38, -3e38, 0.26, -0.26], np.float32), SHAPE)
    (actual,) = Runner(compiled_module(quantising(0.5, 100, "u8"), goal="size")).run([values])
    assert actual.ravel()[:6].tolist() == [255, 0, 255, 0, 101, 99]


@pytest.mark.parametrize(
    ("options", "is_moved"),
    [({}, False), ({"sram_limit": 90_000}, False), ({"sram_limit": 75_000}, True), ({"goal": "size"}, True)],
)
def test_only_where_sram_is_short(options, is_moved):
    summary = summarise(compiled_module(quantising(1 / 255, -128), **options), target().system)
    assert bool(summary.cpu_operators) is not is_moved
    assert not is_moved or summary.arena_bytes < 1.15 * FLOAT_BYTES
