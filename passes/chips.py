"""Finding the chip that a module is compiled for."""

from xdsl.dialects.builtin import ModuleOp

from ..dialects.npu.target import target_of
from .chip import Chip
from .u55.chip import U55
from .u85.chip import U85

_CHIPS: dict[str, Chip] = {"u55": U55(), "u85": U85()}


def chip_of(module: ModuleOp) -> Chip:
    return _CHIPS[target_of(module).system.accelerator.family]
