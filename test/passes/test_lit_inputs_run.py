"""The input of each FileCheck test of a lowering or a pattern is also compiled and run against its source."""

import re
from pathlib import Path

import pytest

from support.compiling import assert_exact

FOLDER = Path(__file__).parent


def accelerator_of(path):
    """The one that the file's RUN line names first, if that is an Ethos-U85."""
    named = re.match(r".*?--accelerator-config[ =](ethos-u85-\d+)", path.read_text())
    return named[1] if named else "ethos-u55-128"


PARTS = [
    pytest.param(part, accelerator_of(path), id=f"{path.parent.name}/{path.stem}-{number}")
    for folder in ("*_to_npu", "optimize", "legalize", "u55", "ethosu", "schedule", "shrink")
    for path in sorted(FOLDER.glob(f"{folder}/*.mlir"))
    for number, part in enumerate(path.read_text().split("// -----"))
    if "func.func" in part and "// DOES-NOT-RUN" not in part
]


@pytest.mark.parametrize(("part", "accelerator"), PARTS)
def test_compiled_equals_source(part, accelerator):
    assert_exact(part, accelerator)
