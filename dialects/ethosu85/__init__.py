"""The commands of the Ethos-U85, with every field and address decided. They stand in an `ethosu.program`."""

from xdsl.ir import Dialect

from . import ops

EthosU85 = Dialect(
    "ethosu85",
    [ops.KernelOp, ops.DmaOp, ops.DmaWaitOp, ops.KernelWaitOp, ops.LabelOp, ops.BranchOp],
    [ops.KernelAttr, ops.DmaAttr, ops.DmaWaitAttr, ops.KernelWaitAttr, ops.LabelAttr, ops.BranchAttr],
)
