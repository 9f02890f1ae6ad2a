"""The one check that the target can take a module, so that nothing illegal is first met in the search."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ...dialects.constraints import place_of, violations
from ...dialects.functions import functions_of, main_function
from ...dialects.npu import ops as npu
from ...dialects.npu.control import control_ops
from ...dialects.npu.target import target_of
from ...dialects.remarks import remark_of
from ...dialects.tile.schedule import end_of
from ...hardware.errors import NpuError
from ...hardware.systems import System
from ..chip import Chip
from ..chips import chip_of
from ..legalize.addressing import ALIASES, is_npu_work

_ADDRESSING = (*ALIASES, npu.AssembleOp, npu.ConstantOp, npu.StoreOp)
"""These become the places of kernels' operands."""


def _runs_on_cpu(op: Operation) -> bool:
    return op.dialect_name() in ("tfl", "func") or isinstance(op, npu.VariableOp)


def _refuse_strangers(module: ModuleOp, chip: Chip) -> None:
    others = (op for function in functions_of(module) for op in function.body.ops if not is_npu_work(op))
    branches = {op for op in control_ops(module) if chip.has_kernel_for(op)}
    strangers = [op for op in others if op not in branches and not _runs_on_cpu(op)]
    if strangers:
        explained = [f"{place_of(op)}: {remark}" for op in strangers if (remark := remark_of(op))]
        listed = explained or map(place_of, strangers)
        raise NpuError("\n  ".join(["these ops cannot run on the NPU, and have no CPU fallback:", *listed]))


def _check_branches(module: ModuleOp) -> None:
    calls = list(control_ops(module))
    if not calls:
        return
    main, *others = functions_of(module)
    callees = [callee for op in calls for callee in op.callees]
    if len(callees) != len(others) or set(callees) != set(others):
        raise NpuError("with npu.if or npu.while, each function but the first must be named by one of them, once")
    for op in module.walk():
        if op.dialect_name() == "tfl" or (isinstance(op, npu.VariableOp) and op.parent_op() is not main):
            raise NpuError(f"{place_of(op)} cannot be a part of a command stream that branches")


def _check_kernel(op: Operation, chip: Chip, system: System) -> None:
    refusal = f"{place_of(op)} is not one kernel; run npu-legalize and npu-materialize first"
    if not chip.has_kernel_for(op):
        raise NpuError(refusal)
    if found := violations(op, chip.kernel_rules(op, system)):
        raise NpuError("\n  ".join([f"{refusal}:", *map(str, found)]))


def check_legal(module: ModuleOp) -> None:
    main_function(module)
    chip = chip_of(module)
    system = target_of(module).system
    if accelerator := chip.compiled_for(module):
        raise NpuError(f"the model is already compiled, for {accelerator}")
    if any(map(end_of, functions_of(module))):
        raise NpuError("the model is already in the tile dialect")
    _refuse_strangers(module, chip)
    _check_branches(module)
    for function in functions_of(module):
        for op in filter(is_npu_work, function.body.ops):
            if not isinstance(op, _ADDRESSING):
                _check_kernel(op, chip, system)
