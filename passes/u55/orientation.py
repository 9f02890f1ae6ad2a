"""Exchanging a layer's height and width. The exchanges between neighbours cancel, and those at the ends are strides."""

from collections.abc import Callable, Iterator

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ...dialects.functions import functions_of
from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.npu.target import Goal, Target
from ...dialects.tensors import bytes_of, element_of, is_tensor, shape_of
from ...hardware.geometry import Window, round_up
from ...hardware.packed import Packed
from ...hardware.systems import System
from ...hardware.u55.accelerators import ACCELERATORS, Accelerator
from ...hardware.u55.weights import RECORD_BYTES
from ..rewriting import Pattern
from ..schedule.order import live_bytes
from .rectifiers import memory_for_rectifiers
from .transposes import memory_for_tiles

_WINDOW_OPS = (npu.Conv2DOp, npu.DepthwiseOp, npu.PoolOp)
_WORTH_SWAPPING = 1.1
_TABLE_BYTES = 4096
_BYTES_FOR_AN_OP = 512
_LONG_ROW = 64
_EFFICIENT_BURST = 32


def _wastes_lanes(accelerator: Accelerator, height: int, width: int) -> bool:
    tall, wide, _ = accelerator.micro_block
    return round_up(height, tall) * round_up(width, wide) >= _WORTH_SWAPPING * round_up(width, tall) * round_up(
        height, wide
    )


def _is_swap(view: npu.ViewOp) -> bool:
    shape = shape_of(view.input)
    if len(shape) != 4 or shape[1] == shape[2]:
        return False
    swapped = Strided.dense(shape).transposed((0, 2, 1, 3))
    return view.parameters.shape == swapped.shape and view.parameters.coalesced() == swapped.coalesced()


class SwapAxes(Pattern[npu.AnyCompute]):
    """A window op runs on the transposed image, if `is_better_swapped` says so of its result's height and width."""

    ROOTS = _WINDOW_OPS

    def __init__(self, is_better_swapped: Callable[[int, int], bool]) -> None:
        self._is_better_swapped = is_better_swapped

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        (_, height, width, _), source = shape_of(op.result), op.input.owner
        # A window that ends in one pixel is indifferent, and follows the layer before.
        is_after_swap = (
            isinstance(source, npu.ViewOp) and _is_swap(source) and isinstance(source.input.owner, npu.ComputeOp)
        )
        if not (is_after_swap if height == width == 1 else self._is_better_swapped(height, width)):
            return None
        # Reading shallow pixels across the rows makes a burst of each.
        *_, columns, depth = shape_of(op.input)
        is_scattered = columns > 1 and depth * element_of(op.input).size < _EFFICIENT_BURST and not is_after_swap
        if is_scattered and (width == 1 or bytes_of(op.input) > bytes_of(op.result)):
            return None
        size, stride, dilation, before, after = ((across, down) for down, across in op.window[:5])
        record = op.parameters._replace(window=Window(size, stride, dilation, before, after, op.window.upscale))
        if not isinstance(op, npu.PoolOp):
            record = record._replace(weights=Packed.of(record.weights.array.swapaxes(1, 2)))
        swapped = build.compute(type(op), record, [build.transpose(op.input, (0, 2, 1, 3))], element_of(op.result))
        return build.transpose(swapped, (0, 2, 1, 3))


def _whole_layer_bytes(function: FuncOp, accelerator: Accelerator) -> Iterator[int]:
    """What is live at each layer that the two orientations treat differently."""
    ops = list(function.body.ops)
    for op, live in zip(ops, live_bytes(ops, list(function.args)), strict=False):
        if isinstance(op, _WINDOW_OPS):
            _, height, width, _ = shape_of(op.result)
            if _wastes_lanes(accelerator, height, width) or _is_one_long_row(height, width):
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


def _is_one_long_row(height: int, width: int) -> bool:
    return height == 1 and width >= _LONG_ROW


def is_short_of_memory(module: ModuleOp, target: Target) -> bool:
    """Whether layers must keep a form that can be striped."""
    limits = [limit for limit in (target.sram_limit, target.system.arena_cache_size) if limit is not None]
    return target.goal is Goal.SIZE or bool(limits and min(limits) < memory_for_fast_orientation(module, target.system))


def orientation_for(module: ModuleOp, target: Target) -> SwapAxes:
    """For speed, a small odd width becomes the height, since a micro-block is two columns wide.

    When SRAM is short, a long single row becomes a column instead, since only rows can be striped.
    """
    accelerator = ACCELERATORS[target.system.accelerator_name]
    if is_short_of_memory(module, target):
        return SwapAxes(_is_one_long_row)
    return SwapAxes(lambda height, width: _wastes_lanes(accelerator, height, width))
