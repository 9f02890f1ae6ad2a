"""The scheduler's pipeline as one pass, for the tools that know only passes."""

import dataclasses
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ..pipelines import PASSES, PIPELINES


@dataclass(frozen=True)
class SchedulePass(ModulePass):
    """The pipeline from legal `npu` ops to commands. Each option goes to those of its passes that have it."""

    name = "npu-schedule"

    early_prefetch: bool = True
    bricks: bool = True
    stripes: bool = True
    overlap_rows: bool = True
    channel_slices: bool = True
    chains: bool = True

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for name in PIPELINES[self.name](op):
            member = PASSES[name]()
            options = {field.name: getattr(self, field.name) for field in dataclasses.fields(member)}
            member(**options).apply(ctx, op)
