"""The header that sizes one arena for several models."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from ..dialects.ethosu.memory import MemoryNeeds, programs_of
from ..hardware.errors import NpuError
from .c import BANNER, defines, identifier, string_literal
from .micro_runtime import arena_parts, keeps_state_in_plan, planned_arena_bytes

_DEFINE = re.compile(r"^#define (\w+) (.*?)\s*$", re.MULTILINE)
_LAST_NAME = "_HAS_STATE"


class Tenant(NamedTuple):
    """Each field is a macro of a model's own header."""

    accelerator: str
    planned_arena_bytes: int
    shareable_arena_bytes: int
    own_arena_bytes: int
    fast_scratch_bytes: int
    has_state: int

    @staticmethod
    def of_module(module: ModuleOp) -> "Tenant":
        programs = programs_of(module)
        if not programs:
            raise NpuError("the model has no Ethos-U operator; give the compiled model, or its header")
        fast_scratch = MemoryNeeds.of(module).fast_scratch
        accelerator = programs[0].accelerator.name
        return Tenant(
            accelerator, planned_arena_bytes(module), *arena_parts(module), fast_scratch, keeps_state_in_plan(module)
        )

    @staticmethod
    def of_header(text: str) -> "Tenant":
        values: dict[str, str] = dict(_DEFINE.findall(text))
        prefix = next((name.removesuffix(_LAST_NAME) for name in values if name.endswith(_LAST_NAME)), "")
        try:
            accelerator, *numbers = (values[f"{prefix}_{field.upper()}"] for field in Tenant._fields)
            return Tenant(accelerator.strip('"'), *map(int, numbers))
        except (KeyError, ValueError):
            raise NpuError(
                "this is not a model's header from this release of npu-compile; compile the model again"
            ) from None


def _check(tenants: Mapping[str, Tenant]) -> None:
    for name, tenant in tenants.items():
        if tenant.has_state:
            raise NpuError(f"{name} keeps state in its arena, which another model would overwrite; give it its own")
    by_accelerator = {tenant.accelerator: name for name, tenant in tenants.items()}
    if len(by_accelerator) > 1:
        listed = ", and ".join(f"{name} for {accelerator}" for accelerator, name in by_accelerator.items())
        raise NpuError(f"expected models for one accelerator, got {listed}")


def shared_arena_bytes(tenants: Mapping[str, Tenant]) -> int:
    """One allocator of TFLite Micro keeps every model's records, and lets their tensors take turns in the rest."""
    shareable = max(tenant.shareable_arena_bytes for tenant in tenants.values())
    return shareable + sum(tenant.own_arena_bytes for tenant in tenants.values())


def write_shared_header(tenants: Mapping[str, Tenant], stem: str) -> str:
    _check(tenants)
    macro = identifier(stem).upper()
    parts = [
        f"{BANNER}\n#ifndef {macro}_SHARED_H\n#define {macro}_SHARED_H",
        "/* The models take turns: one's inference overwrites the inputs and outputs of the others. */\n"
        + defines(macro, MODEL_COUNT=len(tenants), MODELS=string_literal(", ".join(tenants))),
        "/* For interpreters of TFLite Micro that share one MicroAllocator. It is an upper bound. */\n"
        + defines(macro, ARENA_BYTES=shared_arena_bytes(tenants)),
        "/* For models that are wholly on the NPU, and are given straight to the driver. It is exact. */\n"
        + defines(macro, PLANNED_ARENA_BYTES=max(tenant.planned_arena_bytes for tenant in tenants.values())),
        "/* Unless this is 0, ethosu_init() must get this much SRAM outside the arena. */\n"
        + defines(macro, FAST_SCRATCH_BYTES=max(tenant.fast_scratch_bytes for tenant in tenants.values())),
        "#endif\n",
    ]
    return "\n\n".join(parts)
