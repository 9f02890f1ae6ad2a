"""The pass that searches for a schedule, and writes it as IR."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.passes import ModulePass

from ...backends.storage import container_bytes
from ...dialects.constraints import place_of
from ...dialects.effects import is_variable
from ...dialects.ethosu.memory import MemoryNeeds, programs_of
from ...dialects.functions import functions_of, main_function
from ...dialects.npu.target import Goal, Target, set_target, target_of
from ...dialects.remarks import remark_of
from ...dialects.tensors import MAX_TENSOR_BYTES
from ...hardware.errors import NpuError
from ..legalize.addressing import is_npu_work
from ..legalize.materialize import MaterializePass, lacks_copies
from .budget import Budget, check_stored_alone
from .graph import Graph
from .placement import Schedule
from .programs import blank_schedule
from .search import Point, Scheduler, best_schedule
from .streams import ConstantPool
from .subgraphs import ModelSchedule
from .techniques import Techniques


def _blank(function: FuncOp, graph: Graph, budget: Budget, constants: ConstantPool) -> Schedule:
    return blank_schedule(graph, budget.target.system)


def _container_bytes(module: ModuleOp, target: Target) -> int:
    """They are the same for every schedule, so they are measured on a copy that has a blank one."""
    if target.flash_limit is None and not target.system.stores_in_sram:
        return 0
    copy = module.clone()
    ModelSchedule(copy, target, 0, _blank).write()
    return container_bytes(copy)


def _schedule_model(module: ModuleOp, target: Target, techniques: Techniques) -> ModelSchedule:
    def as_asked(function: FuncOp, graph: Graph, budget: Budget, constants: ConstantPool) -> Schedule:
        return best_schedule(graph, budget, constants, techniques)

    def small_subgraphs(function: FuncOp, graph: Graph, budget: Budget, constants: ConstantPool) -> Schedule:
        """The functions before the first leave it as much room as they can."""
        if function.prev_op is not None:
            budget.target = budget.target._replace(goal=Goal.SIZE)
        return best_schedule(graph, budget, constants, techniques)

    container = _container_bytes(module, target)
    try:
        return ModelSchedule(module, target, container, as_asked)
    except NpuError:
        if len(functions_of(module)) == 1 or target.sram_limit is None:
            raise
        return ModelSchedule(module, target, container, small_subgraphs)


def schedule_points(module: ModuleOp) -> list[Point]:
    """The schedules of the first function that the limits on SRAM would choose from."""
    target = target_of(module)
    points: list[Point] = []

    def choose(function: FuncOp, graph: Graph, budget: Budget, constants: ConstantPool) -> Schedule:
        scheduler = Scheduler(graph, target.system, constants, Techniques())
        if function is not main_function(module):
            return scheduler.smallest()
        points.extend(scheduler.points(budget))
        return blank_schedule(graph, target.system)

    ModelSchedule(module, target, _container_bytes(module, target), choose)
    if not points:
        raise NpuError("no operator runs on the NPU, so there is no curve")
    return points


def _refuse_strangers(function: FuncOp) -> None:
    """Only TFLite operators can run on the CPU."""
    strangers = [op for op in function.body.ops if not is_npu_work(op) and op.dialect_name() not in ("tfl", "func")]
    strangers = [op for op in strangers if not any(map(is_variable, op.results))]
    explained = [f"{place_of(op)}: {remark}" for op in strangers if (remark := remark_of(op))]
    if strangers:
        listed = explained or map(place_of, strangers)
        raise NpuError("\n  ".join(["these ops cannot run on the NPU, and have no CPU fallback:", *listed]))


@dataclass(frozen=True)
class SchedulePass(ModulePass):
    """Choose layouts, stripes, blocks, addresses and weight transfers, and write the kernels as ethosu programs.

    Each option allows one technique, and `false` switches it off:

    - `early_prefetch`: weights may be fetched more than one kernel ahead.
    - `bricks`: a tensor may be stored in 16-channel bricks, and not as NHWC.
    - `stripes`: a run of layers may go in stripes of rows.
    - `overlap_rows`: the output of such a run may take over the rows that its input has given up.
    - `channel_slices`: a run of layers may go a slice of channels at a time.
    """

    name = "npu-schedule"

    early_prefetch: bool = True
    bricks: bool = True
    stripes: bool = True
    overlap_rows: bool = True
    channel_slices: bool = True

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        main_function(op)
        target = target_of(op)
        for program in programs_of(op):
            raise NpuError(f"the model is already compiled, for {program.parameters.accelerator}")
        for function in functions_of(op):
            _refuse_strangers(function)
        if any(map(lacks_copies, functions_of(op))):
            MaterializePass().apply(ctx, op)
        techniques = Techniques(self.early_prefetch, self.bricks, self.stripes, self.overlap_rows, self.channel_slices)
        schedule = _schedule_model(op, target, techniques)
        if not schedule:
            return check_stored_alone(container_bytes(op), target)
        set_target(op, target)
        schedule.write()
        if (size := max(MemoryNeeds.of(op))) > MAX_TENSOR_BYTES:
            raise NpuError(f"the model is too large: it needs {size:,} bytes at once, and the limit is 2 GiB")
