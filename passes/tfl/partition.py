"""Deciding which TFLite operators go to the NPU."""

from collections.abc import Iterable
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import BlockArgument, Operation
from xdsl.passes import ModulePass

from ...dialects import tfl
from ...dialects.constraints import Violation
from ...dialects.ethosu.memory import programs_of
from ...dialects.functions import functions_of, return_of
from ...dialects.remarks import set_remark
from ...dialects.tfl.builtins import Builtin
from ...hardware.errors import NpuError
from ..legalize.addressing import is_npu_work
from .capacity import all_obstacles
from .grouping import group
from .hand_overs import wasted_hand_overs
from .keeping import is_kept
from .placement import activations_of, is_all_float, is_float

_STAYS = "stays on the CPU:"
_ADVICE = (
    "the model computes in floating point, so all of it stays on the CPU. "
    "Remedy: Quantise its weights and activations, with --quantize int8 and --calibration SAMPLES.npy, "
    "or in the converter with a representative data set."
)


def _general_remedy(op: tfl.OperatorOp) -> str | None:
    if op.parameters.custom_code == "TFLM_DECODE":
        return "It decodes weights that were compressed for TFLite Micro. Compile the model from before that step."
    floats = list(filter(is_float, activations_of(op)))
    outputs = op.parent.last_op.operands if op.parent and op.parent.last_op else ()
    if op.code in (Builtin.QUANTIZE, Builtin.DEQUANTIZE) and any(
        isinstance(v, BlockArgument) or v in outputs for v in floats
    ):
        return "Convert the model with integer inputs and outputs."
    if floats and op.code != Builtin.CUSTOM:
        return "Quantise this part of the model, in the converter or with --quantize."
    return None


def _remark(op: tfl.OperatorOp, found: list[Violation]) -> str:
    remedy = None if any(violation.rule.remedy for violation in found) else _general_remedy(op)
    return " ".join([_STAYS, *map(str, found), *([f"Remedy: {remedy}"] if remedy else [])])


def _reorder(function: FuncOp, order: Iterable[Operation]) -> None:
    """Constants and other sources move with their first user."""
    block = function.body.block
    end = return_of(function)
    moved: set[Operation] = set()
    for user in order:
        for op in (*(value.owner for value in user.operands), user):
            if isinstance(op, Operation) and op not in moved:
                moved.add(op)
                block.insert_op_before(block.detach_op(op), end)


def _partition(function: FuncOp, obstacles: dict[tfl.OperatorOp, list[Violation]]) -> None:
    *body, _ = function.body.ops
    work = [op for op in body if op.operands or op in obstacles]
    on_npu = {op for op in work if is_npu_work(op) or (isinstance(op, tfl.OperatorOp) and not obstacles[op])}
    runs = group(work, on_npu)
    if wasted := wasted_hand_overs(runs):
        for op, found in wasted.items():
            set_remark(op, " ".join([_STAYS, *map(str, found)]))
        runs = group(work, on_npu - wasted.keys())
    for op, run in runs.items():
        if isinstance(op, tfl.OperatorOp):
            op.parameters = op.parameters._replace(partition=run)
    # An op's regions may use values that are not among its operands.
    if list(runs) != work and not any(op.regions for op in body):
        _reorder(function, runs)


@dataclass(frozen=True)
class PartitionPass(ModulePass):
    """Group the operators that the NPU can take into as few partitions as possible. The others get a remark."""

    name = "tfl-partition"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for program in programs_of(op):
            raise NpuError(f"the model is already compiled, for {program.parameters.accelerator}")
        if is_all_float(op):
            return set_remark(op, _ADVICE)
        obstacles = all_obstacles(op)
        for operator, found in obstacles.items():
            if found and not is_kept(operator):
                set_remark(operator, _remark(operator, found))
        for function in functions_of(op):
            _partition(function, obstacles)
