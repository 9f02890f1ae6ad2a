"""The supported accelerators, by name. A family's own code looks them up in its own `accelerators`."""

from .errors import NpuError
from .u55 import accelerators as u55
from .u85 import accelerators as u85

Accelerator = u55.Accelerator | u85.Accelerator
ACCELERATORS: dict[str, Accelerator] = {**u55.ACCELERATORS, **u85.ACCELERATORS}
DEFAULT_ACCELERATOR = "ethos-u55-256"


def accelerator_named(name: str) -> Accelerator:
    if name not in ACCELERATORS:
        raise NpuError(f"accelerator '{name}' is not supported; choose from {', '.join(ACCELERATORS)}")
    return ACCELERATORS[name]
