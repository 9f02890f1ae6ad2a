"""Planting a fault in one function of the compiler."""

import inspect
import textwrap
from pkgutil import resolve_name
from typing import NamedTuple

DIFFERS = "differs from the source"


class Plant(NamedTuple):
    function: str
    right: str
    wrong: str
    model: object
    found_by: str
    flags: tuple[str, ...] = ()
    stage: str = "verification failed: "


def plant(monkeypatch, fault):
    """Replacing the function's code reaches every module that has imported it."""
    function = inspect.unwrap(resolve_name(f"xdsl_npu.{fault.function}"))
    source = textwrap.dedent(inspect.getsource(function))
    assert fault.right in source
    defined = {}
    exec(
        f"from __future__ import annotations\n{source.replace(fault.right, fault.wrong)}", function.__globals__, defined
    )
    monkeypatch.setattr(function, "__code__", inspect.unwrap(defined[function.__name__]).__code__)
