"""The pass that applies the legalisation patterns."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ..chips import chip_of
from ..decompose.decompose import decompose
from ..rewriting import apply_patterns
from . import shapes, windows


@dataclass(frozen=True)
class LegalizePass(ModulePass):
    """Cut strides, dilations, windows, batches, ranks, long axes and wide types until each op is one kernel."""

    name = "npu-legalize"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        decompose(op)
        chip = chip_of(op)
        apply_patterns(op, (*windows.patterns(chip.window_limits), *chip.legalising_patterns(), *shapes.PATTERNS))
