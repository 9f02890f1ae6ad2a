"""Which layers the Ethos-U55 runs with height and width exchanged."""

from collections.abc import Iterator

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp

from ...dialects.functions import functions_of
from ...dialects.npu import ops as npu
from ...dialects.npu.target import Goal, Target
from ...dialects.tensors import bytes_of, is_tensor, shape_of
from ...hardware.geometry import round_up
from ...hardware.systems import System
from ...hardware.u55.accelerators import ACCELERATORS, Accelerator
from ...hardware.u55.weights import RECORD_BYTES
from ..optimize.swapping import SwapAxes, is_one_long_row
from ..schedule.order import live_bytes
from .rectifiers import memory_for_rectifiers
from .transposes import memory_for_tiles

_WORTH_SWAPPING = 1.1
_TABLE_BYTES = 4096
_BYTES_FOR_AN_OP = 512


def _wastes_lanes(accelerator: Accelerator, height: int, width: int) -> bool:
    tall, wide, _ = accelerator.micro_block
    return round_up(height, tall) * round_up(width, wide) >= _WORTH_SWAPPING * round_up(width, tall) * round_up(
        height, wide
    )


def _whole_layer_bytes(function: FuncOp, accelerator: Accelerator) -> Iterator[int]:
    """What is live at each layer that the two orientations treat differently."""
    ops = list(function.body.ops)
    for op, live in zip(ops, live_bytes(ops, list(function.args)), strict=False):
        if isinstance(op, npu.WINDOW_OPS):
            _, height, width, _ = shape_of(op.result)
            if _wastes_lanes(accelerator, height, width) or is_one_long_row(height, width):
                yield live


def memory_for_fast_orientation(module: ModuleOp, system: System) -> int:
    """The SRAM from which speed may decide: a layer with few rows, or with interleaved ones, can hardly be striped."""
    accelerator = ACCELERATORS[system.accelerator_name]
    sizes = (size for function in functions_of(module) for size in _whole_layer_bytes(function, accelerator))
    working = max(max(sizes, default=0), memory_for_rectifiers(module), memory_for_tiles(module))
    return working + _stored_estimate(module) if working and system.stores_in_sram else working


def _stored_estimate(module: ModuleOp) -> int:
    """Errs high: a model that is oriented for stripes without need still fits."""
    total = _TABLE_BYTES
    for op in module.walk():
        if isinstance(op, npu.Conv2DOp | npu.DepthwiseOp):
            total += len(op.parameters.weights.data) + RECORD_BYTES * op.parameters.weights.shape[0]
        total += _BYTES_FOR_AN_OP if op.operands else sum(map(bytes_of, filter(is_tensor, op.results)))
    return total


def is_short_of_memory(module: ModuleOp, target: Target) -> bool:
    """Whether layers must keep a form that can be striped."""
    limits = [limit for limit in (target.sram_limit, target.system.arena_cache_size) if limit is not None]
    return target.goal is Goal.SIZE or bool(limits and min(limits) < memory_for_fast_orientation(module, target.system))


def orientation_for(module: ModuleOp, target: Target) -> SwapAxes:
    """For speed, a small odd width becomes the height, since a micro-block is two columns wide.

    When SRAM is short, a long single row becomes a column instead.
    """
    accelerator = ACCELERATORS[target.system.accelerator_name]
    if is_short_of_memory(module, target):
        return SwapAxes(is_one_long_row)
    return SwapAxes(lambda height, width: _wastes_lanes(accelerator, height, width))
