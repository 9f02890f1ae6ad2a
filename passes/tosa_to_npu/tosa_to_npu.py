"""The pass that applies the TOSA lowerings."""

from dataclasses import dataclass
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.passes import ModulePass

from ...dialects.functions import functions_of
from ...dialects.remarks import REMARK, keep_remark, remark_of, set_remark
from ...dialects.tosa import ops as tosa
from ..rewriting import apply_patterns
from ..tosa.infer_shapes import infer_shapes
from ..tosa.requirements import broken_requirements, remark_on_biases, undefined_inputs
from . import (
    arithmetic,
    bitwise,
    casts,
    comparisons,
    convolutions,
    matmul,
    movement,
    pools,
    reductions,
    rescale,
    resize,
)
from .control_flow import lower_control_flow
from .edges import widen_four_bit_inputs
from .lowering import Lowering

_FAMILIES = (
    convolutions,
    pools,
    matmul,
    resize,
    rescale,
    arithmetic,
    bitwise,
    comparisons,
    casts,
    reductions,
    movement,
)
LOWERINGS: list[Lowering[Any]] = [lowering for family in _FAMILIES for lowering in family.LOWERINGS]


def _defined_functions(module: ModuleOp) -> list[FuncOp]:
    return [function for function in functions_of(module) if function.get_return_op()]


def _outer_ops(module: ModuleOp) -> list[tosa.TosaOp]:
    return [
        op
        for function in functions_of(module)
        for block in function.body.blocks
        for op in block.ops
        if isinstance(op, tosa.TosaOp)
    ]


@dataclass(frozen=True)
class TosaToNpuPass(ModulePass):
    """Lower each tosa op that can be exact on the NPU. Any other stays, with a remark that says why."""

    name = "tosa-to-npu"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        infer_shapes(op)
        lower_control_flow(op)
        for function in _defined_functions(op):
            widen_four_bit_inputs(function)
        for inner in _outer_ops(op):
            inner.attributes.pop(REMARK, None)
            found = broken_requirements(inner)
            if found and isinstance(inner, tosa.TableOp) and (undefined := undefined_inputs(inner)):
                keep_remark(op, inner, undefined)
            elif found:
                set_remark(inner, " ".join(map(str, found)))
        remark_on_biases(op)
        apply_patterns(op, LOWERINGS, repeat=False)
        for function in _defined_functions(op):
            function.update_function_type()
        for inner in _outer_ops(op):
            feeds_tosa = isinstance(inner, tosa.ConstantOp) and all(
                isinstance(use.operation, tosa.TosaOp) for use in inner.result.uses
            )
            if not feeds_tosa and remark_of(inner) is None:
                set_remark(inner, "NoLowering: the NPU has no exact form of this operator.")
