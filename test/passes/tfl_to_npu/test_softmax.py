"""SOFTMAX, LOG_SOFTMAX and L2_NORMALIZATION against the reference."""

import numpy as np
import pytest

from support.compiling import assert_exact, compiled_bytes, load, target
from support.judges import run_litert
from support.models import ModelBuilder
from xdsl_npu.driver.summary import summarise
from xdsl_npu.interpreters.runner import Runner

eight_bits = pytest.mark.parametrize("dtype", [np.int8, np.uint8])


@eight_bits
@pytest.mark.parametrize("beta", [1e-5, 0.3, 1.0, 7.5, 5000.0])
def test_betas(dtype, beta):
    build = ModelBuilder(1)
    assert_exact(build.finish(build.softmax(build.input([200, 5], dtype), beta)))


@pytest.mark.parametrize(
    "shape", [[1], [6, 1], [10], [2, 3, 17], [2, 3, 4, 2], [2, 1, 2, 3, 6], [3, 511], [3, 512], [2, 4095]], ids=str
)
def test_ranks_and_depths(shape):
    # The reference aborts on a sum of exponentials of 512 or more, so the deep rows need a steep beta.
    build = ModelBuilder(2)
    assert_exact(build.finish(build.softmax(build.input(shape), 3.0)))


@eight_bits
def test_sums_too_large_for_the_reference(dtype):
    """With n equal maxima and nothing else that counts, each has the share 256 / n, rounded, with ties down."""
    build, limits = ModelBuilder(3), np.iinfo(dtype)
    counts = np.array([[300], [511], [512], [513], [1024], [4095]])
    is_largest = np.arange(4095) < counts
    model = build.finish(build.softmax(build.input(is_largest.shape, dtype), 10.0))
    logits = np.where(is_largest, limits.max, limits.min).astype(dtype)
    for module in (load(compiled_bytes(model)), load(model)):
        (result,) = Runner(module).run([logits])
        np.testing.assert_array_equal(result, limits.min + is_largest * np.ceil(256 / counts - 0.5))


def assert_rows_exact(builtin, rows, source, result, options, **fields):
    """`source` is a scale and a zero point, and `result` a type before those."""
    build = ModelBuilder()
    build.graph.inputs.append(build.tensor(rows.shape, rows.dtype, *source))
    model = build.finish(build.operator(builtin, [0], build.tensor(rows.shape, *result), options, **fields))
    compiled = load(compiled_bytes(model))
    assert summarise(compiled, target().system).cpu_operators == []
    np.testing.assert_array_equal(Runner(compiled).run([rows])[0], run_litert(model, [rows])[0])


def varied_rows(dtype, depth, centre=0, count=2000):
    """From constant rows, through narrow ones, to those that saturate."""
    limits = np.iinfo(dtype)
    count = min(count, 40000 // depth)
    spreads = np.geomspace(0.01, 2**limits.bits, count)[:, None]
    values = centre + np.random.default_rng(depth).normal(size=(count, depth)) * spreads
    return np.clip(values.round(), limits.min, limits.max).astype(dtype)


@eight_bits
@pytest.mark.parametrize("scale", [1e-4, 0.0125, 0.0488, 0.05, 0.3, 40.0])
def test_every_difference_of_two_classes(dtype, scale):
    limits = np.iinfo(dtype)
    rising = np.stack([np.arange(limits.min, limits.max + 1), np.full(256, limits.min)], 1)
    rows = np.concatenate([rising, rising[:, ::-1]]).astype(dtype)
    assert_rows_exact("SOFTMAX", rows, (scale, 3), (dtype, 1 / 256, limits.min), "SoftmaxOptions", beta=1.0)


@pytest.mark.parametrize("depth", [1, 2, 31, 1000])
@pytest.mark.parametrize(("scale", "beta"), [(1e-5, 0.7), (3.1e-4, 1.7), (3.9, 1.0), (1e-3, 0.0)])
def test_int16(depth, scale, beta):
    rows = varied_rows(np.int16, depth)
    assert_rows_exact("SOFTMAX", rows, (scale, 0), (np.int16, 2**-15, 0), "SoftmaxOptions", beta=beta)


@pytest.mark.parametrize(("scale", "beta"), [(10 / 65535, 1.0), (1.2913e-4, 3.0), (0.9177e-4, 1.7)])
def test_every_int16_difference(scale, beta):
    """The product of beta and the scale is not rounded to float32."""
    rows = np.stack([np.arange(-32768, 32768), np.full(65536, 32767)], 1).astype(np.int16)
    assert_rows_exact("SOFTMAX", rows, (scale, 0), (np.int16, 2**-15, 0), "SoftmaxOptions", beta=beta)


@eight_bits
@pytest.mark.parametrize("depth", [2, 40, 700])
def test_bytes_to_int16(dtype, depth):
    rows = varied_rows(dtype, depth, 60)
    assert_rows_exact("SOFTMAX", rows, (0.07, 3), (np.int16, 2**-16, -32768), "SoftmaxOptions", beta=1.0)


@eight_bits
@pytest.mark.parametrize(
    ("depth", "scale"), [(1, 0.1), (2, 1 / 32), (10, 0.004), (10, 0.13), (33, 0.25), (5, 15.9), (4095, 0.05), (7, 1e-7)]
)
def test_log_softmax(dtype, depth, scale):
    result = (dtype, 1 / 16, np.iinfo(dtype).max)
    assert_rows_exact("LOG_SOFTMAX", varied_rows(dtype, depth, 60), (scale, 3), result, "LogSoftmaxOptions")


@eight_bits
@pytest.mark.parametrize(("depth", "offset"), [(1, 128), (2, 100), (4, 128), (32, 255), (128, 140), (8256, 0)])
def test_l2_normalization(dtype, depth, offset):
    lowest = np.iinfo(dtype).min
    rows, result = varied_rows(dtype, depth, lowest + offset), (dtype, 1 / 128, lowest + 128)
    assert_rows_exact("L2_NORMALIZATION", rows, (0.1, lowest + offset), result, "L2NormOptions")
