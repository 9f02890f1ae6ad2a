"""Reshaping layers so that they fill the Ethos-U85's multipliers and output stage."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from ...dialects.npu import ops as npu
from ...dialects.npu.target import target_of
from ...dialects.tensors import shape_of
from ...hardware.geometry import BRICK, OUTPUT_GROUP
from ..chip import Tuning, WindowLimits
from ..legalize.windows import ExpandDepthMultiplier
from ..optimize.narrow_channels import FoldNarrowChannels
from ..optimize.regrouping import ReshapeConvolution
from ..optimize.views import SinkView
from ..rewriting import Pattern, only_producer
from .arithmetic import TUNING
from .compounds import ScaleInKernel
from .forms import ReverseInTurn, SpreadTaps


class FoldUnchained(FoldNarrowChannels):
    """An op that can follow a window in a chain keeps its shape, unless that leaves most of the output stage idle."""

    def _gains(self, op: npu.AnyCompute) -> bool:
        kinds = (npu.Conv2DOp, npu.DepthwiseOp, npu.PoolOp)
        can_chain = any(only_producer(operand, kind) for operand in op.operands for kind in kinds)
        return super()._gains(op) and not (can_chain and 2 * shape_of(op.result)[-1] > OUTPUT_GROUP)


def tuning_rounds(module: ModuleOp, options: Tuning, limits: WindowLimits) -> Sequence[Sequence[Pattern[Any]]]:
    reshaping = (ExpandDepthMultiplier(), ReshapeConvolution(module, limits)) if options.reshape_shallow else ()
    spreading = SpreadTaps(target_of(module).system.accelerator.macs)
    return TUNING, (ScaleInKernel(), spreading, *reshaping, SinkView()), (FoldUnchained(BRICK), ReverseInTurn())
