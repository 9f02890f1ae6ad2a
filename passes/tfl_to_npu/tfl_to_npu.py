"""The pass that applies the TFLite lowerings."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...dialects.remarks import keep_remark
from ..rewriting import apply_patterns
from . import (
    activations,
    elementwise,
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
    activations,
    look_up,
    reductions,
    softmax,
    normalisation,
    movement,
    recurrent,
)


@dataclass(frozen=True)
class TflToNpuPass(ModulePass):
    """Lower the operators of NPU partitions to npu ops."""

    name = "tfl-to-npu"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for operator in op.walk():
            if remark := scale_product_remark(operator):
                keep_remark(op, operator, remark)
        apply_patterns(op, [lowering for family in _FAMILIES for lowering in family.LOWERINGS], repeat=False)
