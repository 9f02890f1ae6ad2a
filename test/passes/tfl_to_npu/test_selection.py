"""SELECT and SELECT_V2 with a constant mask."""

import numpy as np
import pytest

from support.compiling import assert_exact
from support.judges import run_litert
from support.models import ModelBuilder
from support.on_npu import assert_matches, operators_in, random_values

SHAPES = {
    "causal": ("SELECT_V2", (1, 1, 6, 6), (1, 2, 6, 6), ()),
    "all broadcast": ("SELECT_V2", (3, 1, 1), (1, 4, 1), (5,)),
    "same": ("SELECT", (3, 5), (3, 5), (3, 5)),
    "rows": ("SELECT", (4,), (4, 2, 3), (4, 2, 3)),
    "scalar mask": ("SELECT", (), (2, 3), (2, 3)),
}


@pytest.mark.parametrize(
    ("dtype", "case"),
    [*((np.int8, case) for case in SHAPES), (np.uint8, "rows"), (np.int16, "causal"), (np.int32, "all broadcast")],
)
def test_a_constant_mask(dtype, case):
    builtin, mask_shape, *shapes = SHAPES[case]
    build = ModelBuilder()
    mask = build.constant(np.arange(np.prod(mask_shape)).reshape(mask_shape) % 5 % 2, bool)
    shape = shapes[0] if builtin == "SELECT" else np.broadcast_shapes(mask_shape, *shapes)
    build.graph.inputs += [build.tensor(each, dtype, 0.5) for each in shapes]
    first, second = build.graph.inputs
    limits = np.iinfo(dtype)
    fillings = [random_values(shapes[1], dtype, 2), np.full(shapes[1], limits.min), np.full(shapes[1], limits.max)]
    others = [second, *(build.constant(filling, dtype, 0.25) for filling in fillings)]
    pairs = [(first, other) for other in others] + [(others[1], first)]
    results = [build.operator(builtin, [mask, *pair], build.tensor(shape, dtype, 0.5)) for pair in pairs]
    inputs = [random_values(each, dtype, seed) for seed, each in enumerate(shapes)]
    assert_matches(build.finish(*results), inputs, run_litert)


def test_a_stored_generic_select_still_runs():
    stored = """
    func.func @main(%x: tensor<2xi8>, %y: tensor<2xi8>) -> tensor<2xi8> {
      %mask = tfl.constant <value = dense<[1, 0]> : tensor<2xui8>> : tensor<2xi1>
      %0 = tfl.generic(%mask, %x, %y) <code = "SELECT_V2"> : (tensor<2xi1>, tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
      func.return %0 : tensor<2xi8>
    }"""
    assert operators_in(assert_exact(stored)) == ["SELECT_V2"]
