"""The pass that applies the decompositions."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...dialects.folding import RootedPattern
from ...dialects.npu.compound import ArgMaxOp, MatMulOp
from ...dialects.npu.control import control_ops
from ...dialects.npu.definition import CompoundOp
from ...dialects.npu.integers import IntegerOp, ReduceOp
from ...dialects.npu.ops import MergeViews
from ...dialects.npu.resize import ResizeOp
from ...dialects.npu.target import target_of
from ...dialects.remarks import REMARK, set_remark
from ..chips import chip_of
from ..rewriting import apply_patterns

_INTEGER_OPS = {IntegerOp, ReduceOp}


def _decompose_integers(module: ModuleOp) -> None:
    from .integers import PATTERNS

    apply_patterns(module, (*chip_of(module).integer_patterns(module), *PATTERNS), repeat=False)


def decompose(module: ModuleOp) -> None:
    """Views are merged on the way, as a decomposition looks at the strides of what it reads."""
    present = {type(op) for op in module.walk()}
    if present & _INTEGER_OPS:
        _decompose_integers(module)
    if not any(issubclass(kind, CompoundOp) for kind in present - _INTEGER_OPS):
        return
    # Most models have no such op, and are spared these imports.
    from .argmax import DecomposeArgMax
    from .gather import DecomposeGather, DecomposeScatter
    from .matmul import DecomposeMatMul, NarrowProduct
    from .resize import DecomposeResize
    from .searched_resize import SearchResizeInParts

    chip = chip_of(module)
    for op in control_ops(module):
        op.attributes.pop(REMARK, None)
        if not chip.has_kernel_for(op):
            set_remark(op, "Branches: the condition is known only when the model runs, and the chip cannot branch.")
    products: list[RootedPattern] = []
    if MatMulOp in present:
        apply_patterns(module, [NarrowProduct()], repeat=False)
        products.append(DecomposeMatMul(chip, chip.multiplier(target_of(module).system)))
    if {ArgMaxOp, ResizeOp} <= present:
        apply_patterns(module, [SearchResizeInParts(chip)], repeat=False)
    kinds = (DecomposeArgMax, DecomposeResize, DecomposeGather, DecomposeScatter)
    apply_patterns(module, [*products, *(kind(chip) for kind in kinds), MergeViews()], repeat=False)


@dataclass(frozen=True)
class DecomposePass(ModulePass):
    """Build each `npu.matmul`, `argmax`, `resize`, `gather` and `scatter` that the chip lacks from other ops.

    Each `npu.integer` and `npu.reduce` becomes the chip's own kernel for it, or else a composite.
    An op that cannot be built exactly stays, with a remark that says why, and the model then does not compile.
    `npu-optimize` and `npu-legalize` do this first, if it has not been done.
    """

    name = "npu-decompose"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        decompose(op)
