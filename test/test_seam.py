"""What is particular to a family of chips lies in its own folders, behind `Architecture` and `Chip`."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
NEUTRAL = (
    *("dialects/tfl", "dialects/tosa", "dialects/npu", "dialects/tile"),
    *("passes/tfl_to_npu", "passes/tosa_to_npu", "passes/optimize", "passes/legalize", "passes/schedule"),
)
CHIP_WORDS = re.compile(r"ethos|\b[um](?:55|65|85)|_[um](?:55|65|85)|shram|traversal|part.kernel", re.I)


def faults(path, source):
    for number, line in enumerate(source.splitlines(), 1):
        if word := CHIP_WORDS.search(line):
            yield f"{path}:{number} names {word[0]}"


@pytest.mark.parametrize("folder", NEUTRAL)
def test_a_neutral_folder_knows_no_chip(folder):
    files = list((ROOT / folder).rglob("*.py"))
    assert files
    assert [fault for file in files for fault in faults(file.relative_to(ROOT), file.read_text("utf-8"))] == []


@pytest.mark.parametrize("source", ["# It must fit SHRAM.", "is_u65 = True", "from ..u55 import widths"])
def test_a_breach_is_found(source):
    assert list(faults(Path("passes/schedule/search.py"), source))
