"""The pass that puts running sums in bands."""

import math
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...dialects.functions import main_function
from ...dialects.npu.target import target_of


@dataclass(frozen=True)
class BandPass(ModulePass):
    """Under Size, or to meet a limit on SRAM: feed global pools and fully connected layers in bands of rows.

    Their sums run on from band to band, so their input never exists whole. A layer that another op reads too runs
    again after the sum. The pass schedules a copy of the module with and without, and keeps the better.
    """

    name = "npu-band"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if not target_of(op).cannot_spare(math.inf):
            return
        # Most runs are spared these imports.
        from .bandings import apply_bandings
        from .choice import best_bandings

        apply_bandings(main_function(op), best_bandings(ctx, op))
