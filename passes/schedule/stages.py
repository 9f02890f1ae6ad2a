"""How far the scheduler's passes have brought a module."""

from xdsl.dialects.builtin import ModuleOp

from ...dialects.functions import functions_of
from ...dialects.tile import ops as tile
from ...dialects.tile.schedule import Bounds, end_of

_PASSES = ("npu-to-tile", "tile-chain", "tile-fuse", "tile-allocate", "tile-prefetch")


def _last_pass(module: ModuleOp) -> str | None:
    ends = {function: end for function in functions_of(module) if (end := end_of(function))}
    if not ends:
        return None
    ops = [op for function in ends for op in function.body.ops]
    if any(isinstance(op, tile.StepOp) and op.parameters.configuration for op in ops):
        return "tile-prefetch"
    if any(isinstance(op, tile.BufferOp) and op.parameters.offset is not None for op in ops):
        return "tile-allocate"
    return "npu-to-tile" if all(end.parameters == Bounds() for end in ends.values()) else "tile-fuse"


def remaining_passes(module: ModuleOp) -> tuple[str, ...]:
    """The decisions that a module already holds are kept."""
    last = _last_pass(module)
    return _PASSES if last is None else _PASSES[_PASSES.index(last) + 1 :]
