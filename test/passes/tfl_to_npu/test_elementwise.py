"""ADD and QUANTIZE against the reference."""

from itertools import product

import numpy as np
import pytest

from support.compiling import assert_exact, compiled_bytes, load
from support.judges import run_litert
from support.models import ModelBuilder
from xdsl_npu.interpreters.runner import Runner

eight_bits = pytest.mark.parametrize("dtype", [np.int8, np.uint8])
TYPES = [np.int8, np.uint8, np.int16]


def every_value(dtype):
    return np.arange(np.iinfo(dtype).min, np.iinfo(dtype).max + 1).astype(dtype)


def assert_exact_on(model, inputs):
    actual = Runner(load(compiled_bytes(model))).run(inputs)
    for result, expected in zip(actual, run_litert(model, inputs), strict=True):
        np.testing.assert_array_equal(result, expected)


@eight_bits
def test_add_activations(dtype):
    build = ModelBuilder(1)
    first, second = (build.input([1, 5, 6, 7], dtype) for _ in range(2))
    assert_exact(build.finish(*(build.add(first, second, activation) for activation in range(4))))


@eight_bits
@pytest.mark.parametrize(
    "shapes",
    [
        ([1, 4, 5, 6], [6]),
        ([1, 1, 5, 1], [1, 4, 5, 6]),
        ([1, 4, 1, 6], [1, 1, 5, 1]),
        ([], [3, 7]),
        ([2, 1, 3, 2, 4], [3, 1, 2, 1]),
    ],
    ids=str,
)
def test_add_broadcasts(dtype, shapes):
    build = ModelBuilder(2)
    assert_exact(build.finish(build.add(*(build.input(shape, dtype) for shape in shapes))))


@eight_bits
def test_add_constants_and_itself(dtype):
    build = ModelBuilder(3)
    source = build.input([1, 4, 4, 8], dtype)
    vector, scalar = build.constant(every_value(dtype)[::32], dtype, 0.02, 9), build.constant(77, dtype, 0.05)
    pairs = ((source, vector), (vector, source), (source, scalar), (scalar, source), (source, source))
    assert_exact(build.finish(*(build.add(*pair) for pair in pairs)))


@eight_bits
@pytest.mark.parametrize(
    "scales",
    [(0.5, 0.5, 1.0), (0.013, 0.07, 0.05), (0.3, 0.0007, 0.21), (1e-12, 1.0, 1.0), (1.0, 0.999, 2e-6)],
    ids=str,
)
def test_add_every_pair_of_values(dtype, scales):
    build, values = ModelBuilder(), every_value(dtype)
    first, second, result = (
        build.tensor([256, 256], dtype, scale, values[level])
        for scale, level in zip(scales, (3, 200, 120), strict=True)
    )
    build.graph.inputs += [first, second]
    model = build.finish(build.operator("ADD", [first, second], result, "AddOptions"))
    assert_exact_on(model, list(np.meshgrid(values, values)))


@pytest.mark.parametrize(("dtype", "target"), [pair for pair in product(TYPES, TYPES) if pair != (np.int16, np.uint8)])
def test_quantize_every_value(dtype, target):
    build, values = ModelBuilder(), every_value(dtype)

    def tensor(dtype, scale, level):
        return build.tensor([values.size], dtype, scale, 0 if dtype == np.int16 else every_value(dtype)[level])

    source = tensor(dtype, 0.25, 100)
    build.graph.inputs.append(source)
    results = [
        build.operator("QUANTIZE", [source], tensor(target, 0.25 / ratio, 140))
        for ratio in (1, 0.5, 0.37, 1 / 256, 0.0031, 2.7, 32000, 1e-12)
    ]
    assert_exact_on(build.finish(*results), [values])
