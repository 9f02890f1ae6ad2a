"""Reshaping layers so that they fill the Ethos-U85's multipliers and output stage."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from ...dialects.npu import ops as npu
from ...dialects.npu.target import Target, target_of
from ...dialects.tensors import bytes_of, shape_of
from ...hardware.geometry import BRICK, OUTPUT_GROUP
from ..chip import Tuning, WindowLimits
from ..legalize.windows import ExpandDepthMultiplier
from ..optimize.narrow_channels import FoldNarrowChannels
from ..optimize.regrouping import ReshapeConvolution
from ..optimize.swapping import SwapAxes, is_one_long_row
from ..optimize.views import SinkView
from ..rewriting import Pattern, only_producer
from .arithmetic import TUNING
from .compounds import ScaleInKernel
from .forms import ReverseInTurn, SpreadTaps


class FoldUnchained(FoldNarrowChannels):
    """An op that can follow a window in a chain keeps its shape, unless that leaves most of the output stage idle."""

    def _gains(self, op: npu.AnyCompute) -> bool:
        can_chain = any(only_producer(operand, kind) for operand in op.operands for kind in npu.WINDOW_OPS)
        return super()._gains(op) and not (can_chain and 2 * shape_of(op.result)[-1] > OUTPUT_GROUP)


def _lacks_room(module: ModuleOp, target: Target) -> bool:
    """Whether a layer of one long row cannot have its input and its result whole."""
    windows = (op for op in module.walk() if isinstance(op, npu.WINDOW_OPS))
    layers = (op for op in windows if is_one_long_row(*shape_of(op.result)[1:3]))
    return any(target.cannot_spare(bytes_of(op.input) + bytes_of(op.result)) for op in layers)


def tuning_rounds(module: ModuleOp, options: Tuning, limits: WindowLimits) -> Sequence[Sequence[Pattern[Any]]]:
    reshaping = (ExpandDepthMultiplier(), ReshapeConvolution(module, limits)) if options.reshape_shallow else ()
    target = target_of(module)
    spreading = SpreadTaps(target.system.accelerator.macs)
    swapping = (SwapAxes(is_one_long_row), SinkView()) if options.swap_axes and _lacks_room(module, target) else ()
    return (
        (*TUNING, *swapping),
        (ScaleInKernel(), spreading, *reshaping, SinkView()),
        (FoldUnchained(BRICK), ReverseInTurn()),
    )
