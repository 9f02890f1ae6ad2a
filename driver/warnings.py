"""What may go wrong with a correct compiled model on the board that it is meant for."""

from collections.abc import Iterator

from xdsl.dialects.builtin import ModuleOp

from ..backends.micro_runtime import extra_arena_bytes, missing_kernels, planned_arena_bytes
from ..backends.storage import stored_bytes
from ..dialects.effects import is_variable
from ..dialects.ethosu.memory import MemoryNeeds, programs_of
from ..dialects.functions import functions_of
from ..dialects.npu.target import Target
from ..dialects.tfl.control import entry_points, reached_from
from ..dialects.tfl.model import ModelAttr
from ..hardware.boards import BOARDS
from ..hardware.systems import SRAM


def _cache_size_warnings(module: ModuleOp, target: Target) -> Iterator[str]:
    aim = target.system.arena_cache_size
    arena = MemoryNeeds.of(module).arena
    if aim is not None and not target.system.has_dedicated_cache and arena > aim:
        yield f"the arena needs {arena} bytes, more than the arena cache size of {aim}"


def _kernel_warnings(module: ModuleOp) -> Iterator[str]:
    if missing := missing_kernels(module):
        yield f"TFLite Micro has no kernel for {', '.join(missing)}; the firmware must supply one"


def _runtime_share_warnings(module: ModuleOp, target: Target) -> Iterator[str]:
    system = target.system
    if target.sram_limit is None or ModelAttr.name not in module.attributes:
        return
    needs = MemoryNeeds.of(module)
    stored = stored_bytes(module) if system.stores_in_sram else 0
    counted = system.bytes_by_memory(needs.arena, needs.fast_scratch, stored)[SRAM]
    whole_arena = planned_arena_bytes(module) + extra_arena_bytes(module)
    total = system.bytes_by_memory(whole_arena, needs.fast_scratch, stored)[SRAM]
    if total > max(target.sram_limit, counted):
        yield (
            f"the model takes {counted:,} of the {target.sram_limit:,} bytes of SRAM, and TFLite Micro needs about "
            f"{total - counted:,} more for its records and working buffers, which will not fit"
        )


def _state_warnings(module: ModuleOp, target: Target) -> Iterator[str]:
    inputs = (value for program in programs_of(module) for value in program.inputs)
    if not any(is_variable(value) for value in inputs):
        return
    for board in BOARDS.values():
        if board.keeps_state:
            continue
        opening = f"the model has state on the NPU, which the {board.description} does not carry between inferences"
        if target.board == board.name:
            yield f"{opening}: its delegate copies the first state in each time. Make the state an input and an output"
        elif target.board is None and target.system.accelerator_name == board.accelerator_name:
            yield f"{opening}. If that is your chip, compile with --board {board.name}"


def _signature_warnings(module: ModuleOp) -> Iterator[str]:
    """TFLite Micro plans no buffers for a subgraph that the first does not reach, and its NPU kernel asks for two."""
    functions = functions_of(module)
    reached = reached_from(functions[:1], functions)
    if all(program.parent_op() in reached for program in programs_of(module)):
        return
    keys = [key for key in entry_points(module).values() if key]
    remedy = f"--signature {' or '.join(keys)}" if keys else "a model without the others"
    yield (
        "TFLite Micro runs only the first subgraph and those that it calls, and crashes in AllocateTensors if another "
        f"has an NPU operator, as here. For that runtime, compile with {remedy}"
    )


def warnings_for(module: ModuleOp, target: Target) -> list[str]:
    return [
        *_cache_size_warnings(module, target),
        *_runtime_share_warnings(module, target),
        *_state_warnings(module, target),
        *_signature_warnings(module),
        *_kernel_warnings(module),
    ]
