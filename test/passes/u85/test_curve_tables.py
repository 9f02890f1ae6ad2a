"""A sigmoid shares the tanh's table on the Ethos-U85 only where that changes no result."""

import numpy as np
import pytest

from support.compiling import compiled_module, load
from support.u85_arithmetic import on_u85
from xdsl_npu.hardware.arithmetic import apply_curve
from xdsl_npu.hardware.operations import Curve
from xdsl_npu.hardware.u85.commands import Table
from xdsl_npu.hardware.u85.curves import curve_table
from xdsl_npu.interpreters.runner import Runner
from xdsl_npu.interpreters.u85.arithmetic import apply_table

TABLE_MEMORY = -1
TYPE = "tensor<1x64x64x16xi16>"


def both_curves(multiplier):
    return f"""
func.func @main(%x: {TYPE}) -> ({TYPE}, {TYPE}) {{
  %0 = npu.requantize(%x) <output = <scale = <multiplier = 3>, curve = tanh>> : ({TYPE}) -> {TYPE}
  %1 = npu.requantize(%x) <output = <scale = <multiplier = {multiplier}, shift = 6>, curve = sigmoid>>
    : ({TYPE}) -> {TYPE}
  func.return %0, %1 : {TYPE}, {TYPE}
}}"""


@pytest.mark.parametrize(("multiplier", "tables"), [(254, 1), (255, 2), (256, 2)])
def test_every_input(multiplier, tables):
    text = both_curves(multiplier)
    inputs = [np.arange(-32768, 32768, dtype=np.int16).reshape(1, 64, 64, 16)]
    np.testing.assert_array_equal(on_u85(load(text)).run(inputs), Runner(load(text)).run(inputs))
    transfers = [op.parameters for op in compiled_module(text, "ethos-u85-256").walk() if op.name == "ethosu85.dma"]
    assert sum(transfer.destination.region == TABLE_MEMORY for transfer in transfers) == tables


@pytest.mark.parametrize(
    ("curve", "table", "lowest"),
    [("tanh", "tanh", -140000), ("sigmoid", "sigmoid", -140000), ("sigmoid", "tanh", -130559)],
)
def test_a_table_gives_the_curve_for_every_scaled_value(curve, table, lowest):
    values = np.arange(lowest, 140000)
    expected = apply_curve(values, Curve(curve)).clip(max=32767)
    np.testing.assert_array_equal(apply_table(values, Table(curve), curve_table(Curve(table))), expected)
