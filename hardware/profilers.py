"""The profiler of each family of accelerators."""

from typing import Any

from .profile import Profiler


def profiler_for(family: str) -> Profiler[Any]:
    """Only that family's modules are imported."""
    if family == "u85":
        from .u85.profile import PROFILER
    else:
        from .u55.profile import PROFILER
    return PROFILER
