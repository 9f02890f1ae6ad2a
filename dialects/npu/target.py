"""The system to compile for and the goal, recorded on the module."""

from enum import StrEnum
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from ...hardware.accelerators import DEFAULT_ACCELERATOR as DEFAULT_ACCELERATOR
from ...hardware.errors import NpuError
from ...hardware.payload import Framing
from ...hardware.systems import System, load_system
from ..records import RecordAttr


class Goal(StrEnum):
    PERFORMANCE = "performance"
    SIZE = "size"


class ScaleProduct(StrEnum):
    """The precision in which the firmware's runtime multiplies an input's scale by that of per-tensor weights."""

    DOUBLE = "double"
    FLOAT32 = "float32"


class Target(NamedTuple):
    system: System
    goal: Goal = Goal.PERFORMANCE
    sram_limit: int | None = None
    """A hard limit on all of the model that lies in SRAM."""
    cpu_alignment: int = 16
    """Of the arena offset of each tensor that the CPU sees."""
    framing: Framing = Framing.COP1
    flash_limit: int | None = None
    """A hard limit on all of the model that lies in flash."""
    scale_product: ScaleProduct = ScaleProduct.DOUBLE
    board: str | None = None
    separate_state: bool = False
    """Whether variables lie in a region of their own, which the runtime fills with their first values."""

    def cannot_spare(self, size: float) -> bool:
        """Whether time should be spent to do without so many bytes of the arena."""
        is_over = self.sram_limit is not None and size > self.sram_limit
        return (self.goal is Goal.SIZE or is_over) and not self.system.has_dedicated_cache


class TargetAttr(RecordAttr[Target]):
    name = "npu.target"


def recorded_target(module: ModuleOp) -> Target | None:
    attribute = module.attributes.get(TargetAttr.name)
    if not isinstance(attribute, TargetAttr):
        return None
    system = attribute.data.system
    ports = {system.constants_port, system.arena_port, system.cache_port}
    if not ports <= {0, 1} or not all(memory.clock_scale > 0 for memory in system.ports):
        raise NpuError("the module's npu.target needs ports of 0 or 1, and clock scales above 0")
    return attribute.data


def target_of(module: ModuleOp) -> Target:
    return recorded_target(module) or Target(load_system(DEFAULT_ACCELERATOR))


def set_target(module: ModuleOp, target: Target) -> None:
    module.attributes[TargetAttr.name] = TargetAttr(target)
