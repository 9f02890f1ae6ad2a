"""A RESCALE of an i48 input, which unlike a sum of products may be as large as the type."""

import numpy as np
import pytest

from support.compiling import compiled_module, load
from support.tosa_graphs import TosaGraph
from xdsl_npu.backends.files import write_module
from xdsl_npu.interpreters.runner import Runner

LOWEST = -(1 << 47)


@pytest.mark.parametrize("accelerator", ["ethos-u55-128", "ethos-u85-256"])
@pytest.mark.parametrize(("factor", "type"), [(0.9 * 2**-41, "i8"), (0.7 * 2**-33, "i16"), (0.6 * 2**-16, "i32")])
def test_the_ends_of_the_range_are_exact(accelerator, factor, type):
    ends = [LOWEST, LOWEST + 1, LOWEST + (1 << 31) - 1, -1, 0, 65_535, 1 << 31, -LOWEST - 1]
    values = np.array([*ends, *np.random.default_rng(0).integers(LOWEST, -LOWEST, 56)])
    graph = TosaGraph((values.shape, "i48"))
    text = graph.text(graph.rescale(*graph.arguments, factor, type))
    runner = Runner(load(write_module(compiled_module(text, accelerator), "npz")), strict=True)
    (result,) = runner.run([values.reshape(1, 1, 1, 1, 1, -1)])
    np.testing.assert_array_equal(result.ravel(), Runner(load(text)).run([values])[0])
