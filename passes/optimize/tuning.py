"""The pass that applies a chip's own patterns for speed."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...dialects.npu.ops import MergeViews
from ..chip import Tuning
from ..chips import chip_of
from ..rewriting import apply_patterns


@dataclass(frozen=True)
class FillLanesPass(ModulePass):
    """Reshape layers to suit the target's multipliers and output stage, and pick the faster form of ADD.

    Each option allows one technique, and `false` switches it off:

    - `reshape_shallow`: a convolution of few channels may take neighbouring pixels as further channels.
    - `swap_axes`: a layer's height and width may change places.
    - `plain_factors`: an 8-bit ADD or SUB may use two plain factors in place of a rescaled operand.
    - `skip_padding`: an elementwise op may leave out the channels that pad an operand.
    - `depthwise_rectifiers`: a PRELU may become a depthwise convolution.
    """

    name = "npu-fill-lanes"

    reshape_shallow: bool = True
    swap_axes: bool = True
    plain_factors: bool = True
    skip_padding: bool = True
    depthwise_rectifiers: bool = True

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        options = Tuning(
            self.reshape_shallow, self.swap_axes, self.plain_factors, self.skip_padding, self.depthwise_rectifiers
        )
        for patterns in filter(None, chip_of(op).tuning_rounds(op, options)):
            apply_patterns(op, (MergeViews(), *patterns))
