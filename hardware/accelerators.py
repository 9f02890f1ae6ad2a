"""The supported accelerators, by name."""

from .errors import NpuError
from .u55 import accelerators as u55

Accelerator = u55.Accelerator
ACCELERATORS = u55.ACCELERATORS
DEFAULT_ACCELERATOR = "ethos-u55-256"


def accelerator_named(name: str) -> Accelerator:
    if name not in ACCELERATORS:
        reason = ": the Ethos-U85 has another command set, so compile for it with Vela" if "u85" in name.lower() else ""
        raise NpuError(f"accelerator '{name}' is not supported{reason}; choose from {', '.join(ACCELERATORS)}")
    return ACCELERATORS[name]
