"""The FileCheck inputs that return i48 run through the raw format, which holds them as 64-bit words."""

from pathlib import Path

import pytest

from support.compiling import compiled_module, load
from xdsl_npu.backends.files import write_module
from xdsl_npu.driver.verification import differences


@pytest.mark.parametrize("family", ["convolutions", "matmul", "resize"])
def test_words_equal_the_source(family):
    parts = Path(__file__).with_name(f"{family}.mlir").read_text().split("// -----")
    (source,) = (part for part in parts if "@i48_returned" in part)
    compiled = load(write_module(compiled_module(source), "npz"))
    assert list(differences(load(source), compiled)) == []
