"""The architecture of each family of accelerators."""

from .architecture import Architecture
from .systems import System
from .u55.architecture import U55Architecture

_FAMILIES = {"u55": U55Architecture}


def architecture_for(system: System) -> Architecture:
    return _FAMILIES[system.accelerator.family](system)
