"""The pass that searches for each function's tiling."""

from collections.abc import Callable
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ...backends.storage import container_bytes
from ...dialects.functions import functions_of, main_function
from ...dialects.npu.target import Goal, target_of
from ...dialects.tile.schedule import end_of
from ...dialects.tile.storage import Space
from ...hardware.errors import NpuError
from ...hardware.geometry import round_up
from ..architectures import architecture_of
from ..chips import chip_of
from .arena import ArenaLayout
from .budget import Budget, Others, check_stored_alone
from .constants import ConstantPool
from .reading import read_graph
from .search import Point, Scheduler
from .subgraphs import Subgraphs
from .techniques import Techniques
from .trial import Problem, Trial
from .writing import write_room, write_tiling

_Chooser = Callable[[FuncOp, Scheduler, Budget], Trial | None]


def _container_bytes(module: ModuleOp) -> int:
    """Only a limit needs them, and they are the same for every schedule."""
    target = target_of(module)
    is_needed = target.flash_limit is not None or target.system.stores_in_sram
    return chip_of(module).container_bytes(module) if is_needed else 0


def _tile_functions(module: ModuleOp, techniques: Techniques, container: int, choose: _Chooser) -> None:
    """Callees come first, so that each function knows what those before it have taken."""
    target = target_of(module)
    architecture = architecture_of(module)
    subgraphs = Subgraphs(module)
    constants = ConstantPool()
    others = Others(container)
    room_sizes: dict[Operation, int] = {}
    for function in subgraphs.tiled():
        graph = read_graph(function, architecture)
        budget = Budget(graph, target, others)
        trial = choose(function, Scheduler(Problem(graph, architecture, techniques, constants)), budget)
        end = end_of(function)
        if trial is None or end is None:
            continue
        write_tiling(graph, trial.tiling)
        end.parameters = trial.bounds
        if function is main_function(module):
            continue

        constants = trial.emitted.constants
        cache = max(others.cache_at_least, trial.emitted.scratch_sizes.get(Space.CACHE, 0))
        others = others._replace(stored=others.stored + budget.command_bytes(trial), cache_at_least=cache)
        arena = ArenaLayout(graph, trial.emitted, target.cpu_alignment).size
        if call := subgraphs.only_call(function):
            room_sizes[call] = max(room_sizes.get(call, 0), arena)
            write_room(call, room_sizes[call], target.cpu_alignment)
        elif subgraphs.takes_turns(function):
            others = others._replace(arena_at_least=max(others.arena_at_least, arena))
        else:
            others = others._replace(arena_beside=others.arena_beside + round_up(arena, target.cpu_alignment))


def schedule_points(module: ModuleOp) -> list[Point]:
    """The schedules of the first function that the limits on SRAM would choose from. The module is in tile IR."""
    points: list[Point] = []

    def choose(function: FuncOp, scheduler: Scheduler, budget: Budget) -> Trial | None:
        if function is not main_function(module):
            return scheduler.smallest()
        points.extend(scheduler.points(budget))
        return None

    _tile_functions(module, Techniques(), _container_bytes(module), choose)
    if not points:
        raise NpuError("no operator runs on the NPU, so there is no curve")
    return points


@dataclass(frozen=True)
class FusePass(ModulePass):
    """Choose each buffer's layout and space, and cut runs of kernels into stripes or slices, within the limits.

    It judges a choice by what the passes after it would make of it. Each option allows one technique:

    - `bricks`: a tensor may be stored in 16-channel bricks, and not as NHWC.
    - `stripes`: a run of layers may go in stripes of rows.
    - `overlap_rows`: the output of such a run may take over the rows that its input has given up.
    - `channel_slices`: a run of layers may go a slice of channels at a time.
    - `early_prefetch`: what `tile-prefetch` will be given.
    """

    name = "tile-fuse"

    bricks: bool = True
    stripes: bool = True
    overlap_rows: bool = True
    channel_slices: bool = True
    early_prefetch: bool = True

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        target = target_of(op)
        functions = functions_of(op)
        if not any(map(end_of, functions)):
            check_stored_alone(container_bytes(op), target)
            return

        def as_asked(function: FuncOp, scheduler: Scheduler, budget: Budget) -> Trial:
            return scheduler.best(budget, target.goal)

        def with_small_subgraphs(function: FuncOp, scheduler: Scheduler, budget: Budget) -> Trial:
            return scheduler.best(budget, target.goal if function is functions[0] else Goal.SIZE)

        techniques = Techniques(self.early_prefetch, self.bricks, self.stripes, self.overlap_rows, self.channel_slices)
        container = _container_bytes(op)
        try:
            _tile_functions(op, techniques, container, as_asked)
        except NpuError:
            if len(functions) == 1 or target.sram_limit is None:
                raise
            _tile_functions(op, techniques, container, with_small_subgraphs)
