"""The passes that cut a graph in ways that the scheduler alone cannot, under Size or to meet a limit on SRAM.

Each schedules a copy of the module with and without its rewrite, and keeps the better. If a copy cannot be scheduled,
the module stays as it is, and a later pass says what is wrong with it.
"""

import math
from contextlib import suppress
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...dialects.functions import main_function
from ...dialects.npu.target import target_of
from ...hardware.errors import NpuError


@dataclass(frozen=True)
class TurnPass(ModulePass):
    """Where SRAM is short, run the layers of a wide image on its transposition, so that their stripes are columns."""

    name = "npu-turn"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if not target_of(op).cannot_spare(math.inf):
            return
        # Most runs are spared these imports.
        from .choice import is_better_turned
        from .columns import turn_wide_layers

        with suppress(NpuError):
            if is_better_turned(ctx, op):
                turn_wide_layers(op)


@dataclass(frozen=True)
class BandPass(ModulePass):
    """Where SRAM is short, feed global pools and fully connected layers in bands of rows.

    Their sums run on from band to band, so their input never exists whole. A layer that another op reads too runs
    again after the sum.
    """

    name = "npu-band"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if not target_of(op).cannot_spare(math.inf):
            return
        from .bandings import apply_bandings
        from .choice import best_bandings

        with suppress(NpuError):
            apply_bandings(main_function(op), best_bandings(ctx, op))
