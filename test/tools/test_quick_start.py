"""What the commands do to start quickly changes nothing else, and they import only what the job needs."""

import dataclasses
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

from xdsl_npu.tools.quick_start import defer_dataclass_methods

EXAMPLES = Path(__file__).parents[2] / "examples"


def behaviour_of_dataclasses():
    @dataclasses.dataclass(frozen=True, order=True)
    class Point:
        x: int
        y: tuple = dataclasses.field(default=(), compare=False)

    class Marked(Point):
        pass

    @dataclasses.dataclass
    class Ring:
        next: object = None

    ring = Ring()
    ring.next = ring
    marked = Marked(1)
    marked.mark = 2
    errors = []
    for change in (lambda: setattr(Point(1), "x", 2), lambda: delattr(marked, "y"), lambda: hash(ring)):
        with pytest.raises((dataclasses.FrozenInstanceError, TypeError)) as caught:
            change()
        errors.append(repr(caught.value))
    return (
        (repr(Point(1, (2,))), repr(ring), hash(Point(3)), vars(marked), errors),
        (Point(1) == Point(1, (2,)), Point(1) == Point(2), Point(1) == marked, Point(1) < Point(2)),
        (str(inspect.signature(Point)), Point.__doc__, Point.__eq__.__qualname__, dataclasses.replace(marked, x=5).x),
    )


def test_dataclasses_behave_the_same_with_deferred_methods(monkeypatch):
    usual = behaviour_of_dataclasses()
    monkeypatch.setattr(dataclasses, "_create_fn", getattr(dataclasses, "_create_fn", None), raising=False)
    defer_dataclass_methods()
    assert behaviour_of_dataclasses() == usual


def imported_by(tool, *arguments):
    command = [sys.executable, "-X", "importtime", Path(sys.executable).with_name(tool), *arguments]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_an_integer_tosa_graph_does_not_import_the_narrow_float_types():
    imported = imported_by("npu-opt", EXAMPLES / "matmul.mlir", "--lower-tosa")
    assert "xdsl_npu.dialects.tosa.types" in imported
    assert "ml_dtypes" not in imported
