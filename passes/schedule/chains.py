"""The pass that joins kernels which the chip can run as one."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ...dialects.functions import functions_of, is_source
from ...dialects.tile import ops as tile
from ...dialects.tile.schedule import end_of
from ...hardware.architecture import Architecture
from ...hardware.boxes import Box
from ..architectures import architecture_of
from .descriptions import describe


def _is_one_step(kernel: tile.KernelOp) -> bool:
    step = kernel.next_op
    is_whole = isinstance(step, tile.StepOp) and step.parameters == tile.Step(Box.whole(kernel.parameters.output.shape))
    return is_whole and kernel.res.has_one_use()


def _passed_on(first: tile.KernelOp, second: tile.KernelOp) -> int | None:
    """The input of the second kernel that is all of the first one's result, if nothing else uses that."""
    output = first.parameters.output
    if first.target.uses.get_length() != 2 or output.shape != second.parameters.output.shape:
        return None
    # A variable's readers must be done before a later kernel starts to write it.
    if second.target in first.operands:
        return None
    inputs = enumerate(second.accesses[:-1])
    return next((index for index, (source, access) in inputs if source is first.target and access == output), None)


def _joined(first: tile.KernelOp, second: tile.KernelOp, architecture: Architecture) -> tile.KernelOp | None:
    index = _passed_on(first, second)
    if index is None or len(second.computations) > 1:
        return None
    follower = describe(second).computation.reading_chain_at(index)
    if not architecture.can_chain(describe(first).computation, follower):
        return None
    kernel = first.followed_by(second, index)
    block = first.parent
    assert block is not None
    block.insert_ops_before(
        [kernel, tile.StepOp.build(tile.Step(Box.whole(follower.output.shape)), [kernel.res])], second
    )
    between = first.target.owner
    for op in (first.next_op, first, second.next_op, second, between):
        assert isinstance(op, Operation)
        block.erase_op(op)
    return kernel


def _chain(function: FuncOp, architecture: Architecture) -> None:
    previous: tile.KernelOp | None = None
    for op in [op for op in function.body.ops if not isinstance(op, tile.StepOp) and not is_source(op)]:
        if isinstance(op, tile.KernelOp) and _is_one_step(op):
            previous = (previous and _joined(previous, op, architecture)) or op
        else:
            previous = None


@dataclass(frozen=True)
class ChainPass(ModulePass):
    """Make one kernel of a kernel and the pointwise ones after it, where the chip passes results on without memory.

    With `chains=false` it does nothing.
    """

    name = "tile-chain"

    chains: bool = True

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for function in filter(end_of, functions_of(op)):
            architecture = architecture_of(op)
            if self.chains and architecture.has_chains:
                _chain(function, architecture)
