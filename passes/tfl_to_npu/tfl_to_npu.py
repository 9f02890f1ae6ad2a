"""The pass that applies the TFLite lowerings."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.rewriter import Rewriter

from ...dialects import tfl
from ...dialects.npu import ops as npu
from ...dialects.quant import StorageCastOp
from ...dialects.remarks import keep_remark
from ..rewriting import apply_patterns
from . import (
    activations,
    division,
    elementwise,
    indexing,
    logic,
    look_up,
    matmul,
    movement,
    normalisation,
    recurrent,
    reductions,
    resampling,
    softmax,
    windows,
)
from .sum_scales import scale_product_remark

_FAMILIES = (
    windows,
    matmul,
    resampling,
    elementwise,
    division,
    logic,
    activations,
    look_up,
    reductions,
    softmax,
    normalisation,
    movement,
    indexing,
    recurrent,
)


def _hand_over_state(module: ModuleOp) -> None:
    """A variable that an operator on the CPU uses too stays TFLite's."""
    for variable in [op for op in module.walk() if isinstance(op, tfl.VariableOp)]:
        users = [use.operation for use in variable.result.uses]
        if users and all(isinstance(user, npu.LoadOp | npu.StoreOp | StorageCastOp) for user in users):
            state = npu.VariableOp.build(npu.Variable(), (), variable.result_types)
            state.attributes = dict(variable.attributes)
            state.location = variable.location
            Rewriter.replace_op(variable, state)


@dataclass(frozen=True)
class TflToNpuPass(ModulePass):
    """Lower the operators of NPU partitions to npu ops, and the variables that only they use to `npu.variable`."""

    name = "tfl-to-npu"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for operator in op.walk():
            if remark := scale_product_remark(operator):
                keep_remark(op, operator, remark)
        apply_patterns(op, [lowering for family in _FAMILIES for lowering in family.LOWERINGS], repeat=False)
        _hand_over_state(op)
