"""Vectors that are computed in slices, against their source."""

from pathlib import Path

from support.compiling import assert_exact


def test_slices_are_exact():
    gates, _ = Path(__file__).with_name("gates.mlir").read_text().split("// -----")
    assert_exact(gates, goal="size")
