"""The input of each FileCheck test of a lowering or a pattern is also compiled and run against its source."""

from pathlib import Path

import pytest

from support.compiling import assert_exact

FOLDER = Path(__file__).parent
PARTS = [
    pytest.param(part, id=f"{path.parent.name}/{path.stem}-{number}")
    for folder in ("*_to_npu", "optimize", "legalize", "u55", "ethosu", "schedule")
    for path in sorted(FOLDER.glob(f"{folder}/*.mlir"))
    for number, part in enumerate(path.read_text().split("// -----"))
    if "func.func" in part and "// DOES-NOT-RUN" not in part
]


@pytest.mark.parametrize("part", PARTS)
def test_compiled_equals_source(part):
    assert_exact(part)
