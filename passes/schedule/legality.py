"""The one check that the target can take a module, so that nothing illegal is first met in the search."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ...dialects.constraints import place_of, violations
from ...dialects.functions import functions_of, main_function
from ...dialects.npu import ops as npu
from ...dialects.remarks import remark_of
from ...dialects.tile.schedule import end_of
from ...hardware.errors import NpuError
from ..chip import Chip
from ..chips import chip_of
from ..legalize.addressing import ALIASES, is_npu_work

_ADDRESSING = (*ALIASES, npu.AssembleOp, npu.ConstantOp, npu.StoreOp)
"""These become the places of kernels' operands."""


def _runs_on_cpu(op: Operation) -> bool:
    return op.dialect_name() in ("tfl", "func") or isinstance(op, npu.VariableOp)


def _refuse_strangers(function: FuncOp) -> None:
    strangers = [op for op in function.body.ops if not is_npu_work(op) and not _runs_on_cpu(op)]
    if strangers:
        explained = [f"{place_of(op)}: {remark}" for op in strangers if (remark := remark_of(op))]
        listed = explained or map(place_of, strangers)
        raise NpuError("\n  ".join(["these ops cannot run on the NPU, and have no CPU fallback:", *listed]))


def _check_kernel(op: Operation, chip: Chip) -> None:
    refusal = f"{place_of(op)} is not one kernel; run npu-legalize and npu-materialize first"
    if not chip.has_kernel_for(op):
        raise NpuError(refusal)
    if found := violations(op, chip.kernel_rules(op)):
        raise NpuError("\n  ".join([f"{refusal}:", *map(str, found)]))


def check_legal(module: ModuleOp) -> None:
    main_function(module)
    chip = chip_of(module)
    if accelerator := chip.compiled_for(module):
        raise NpuError(f"the model is already compiled, for {accelerator}")
    for function in functions_of(module):
        if end_of(function):
            raise NpuError("the model is already in the tile dialect")
        _refuse_strangers(function)
        for op in filter(is_npu_work, function.body.ops):
            if not isinstance(op, _ADDRESSING):
                _check_kernel(op, chip)
