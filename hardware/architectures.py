"""The architecture of each family of accelerators."""

from .architecture import Architecture
from .systems import System


def architecture_for(system: System) -> Architecture:
    """Only the family that is asked for is imported."""
    if system.accelerator.family == "u85":
        from .u85.architecture import U85Architecture

        return U85Architecture(system)
    from .u55.architecture import U55Architecture

    return U55Architecture(system)
