"""The curve of SRAM against cycles: what each --sram-limit would give."""

from xdsl.dialects.builtin import ModuleOp

from ..dialects.npu.target import Goal, Target, set_target
from ..dialects.tensors import MAX_TENSOR_BYTES
from ..passes.chips import chip_of
from ..passes.pipelines import PIPELINES
from ..passes.schedule.fuse import schedule_points
from ..passes.schedule.search import Point
from .compiler import run_passes


def tradeoff(module: ModuleOp, target: Target) -> list[Point]:
    """Each limit that gives a faster schedule than any lower one, in rising order. The module is used up."""
    names, system = PIPELINES["compile"](module), target.system._replace(arena_cache_size=None)
    turn, end = names.index("npu-fill-lanes"), names.index("npu-schedule")
    target = target._replace(system=system, goal=Goal.PERFORMANCE, sram_limit=None, flash_limit=None)
    set_target(module, target)
    run_passes(module, names[:turn])
    # Below this limit the layers are oriented for stripes, and from it on for speed.
    threshold = chip_of(module).tuning_threshold(module)
    points: list[Point] = []
    for low, high in ((0, threshold), (threshold, MAX_TENSOR_BYTES))[not threshold :]:
        variant = module.clone()
        set_target(variant, target._replace(sram_limit=low))
        run_passes(variant, [*names[turn:end], "npu-to-tile", "tile-chain"])
        tried = [point for point in schedule_points(variant) if point.limit < high]
        points += [point._replace(limit=max(point.limit, low)) for point in tried]
    curve: list[Point] = []
    for point in sorted(points, key=lambda point: (point.limit, point.cycles)):
        if not curve or point.cycles < curve[-1].cycles:
            curve.append(point)
    return curve
