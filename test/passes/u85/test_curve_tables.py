"""A sigmoid shares the tanh's table on the Ethos-U85 only where that changes no result."""

import numpy as np
import pytest

from support.compiling import compiled_module, load
from support.u85_arithmetic import on_u85
from xdsl_npu.interpreters.runner import Runner

TYPE = "tensor<1x64x64x16xi16>"


def both_curves(multiplier):
    return f"""
func.func @main(%x: {TYPE}) -> ({TYPE}, {TYPE}) {{
  %0 = npu.requantize(%x) <output = <scale = <multiplier = 3>, curve = tanh>> : ({TYPE}) -> {TYPE}
  %1 = npu.requantize(%x) <output = <scale = <multiplier = {multiplier}, shift = 6>, curve = sigmoid>>
    : ({TYPE}) -> {TYPE}
  func.return %0, %1 : {TYPE}, {TYPE}
}}"""


@pytest.mark.parametrize(("multiplier", "tables"), [(255, 1), (256, 2)])
def test_every_input(multiplier, tables):
    text = both_curves(multiplier)
    inputs = [np.arange(-32768, 32768, dtype=np.int16).reshape(1, 64, 64, 16)]
    np.testing.assert_array_equal(on_u85(load(text)).run(inputs), Runner(load(text)).run(inputs))
    assert sum(op.name == "ethosu85.dma" for op in compiled_module(text, "ethos-u85-256").walk()) == tables
