"""Integer tensor ops with the accelerator's arithmetic: where both frontends meet."""

from xdsl.ir import Dialect

from . import compound, control, indexing, integers, kernels, ops, resize
from .target import TargetAttr

NPU = Dialect(
    "npu",
    [
        ops.ConstantOp,
        ops.Conv2DOp,
        ops.DepthwiseOp,
        ops.PoolOp,
        ops.ReduceSumOp,
        ops.RequantizeOp,
        ops.ElementwiseOp,
        compound.MatMulOp,
        compound.ArgMaxOp,
        resize.ResizeOp,
        indexing.GatherOp,
        indexing.ScatterOp,
        integers.IntegerOp,
        integers.ReduceOp,
        kernels.DotOp,
        kernels.RowArgMaxOp,
        kernels.TakeRowsOp,
        kernels.PutRowsOp,
        ops.ViewOp,
        ops.AssembleOp,
        ops.PadOp,
        ops.BitcastOp,
        ops.VariableOp,
        ops.LoadOp,
        ops.StoreOp,
        control.IfOp,
        control.WhileOp,
    ],
    [
        ops.ConstantAttr,
        ops.ConvolutionAttr,
        ops.PoolAttr,
        ops.UnaryAttr,
        ops.ElementwiseAttr,
        compound.ProductAttr,
        compound.SearchAttr,
        resize.ResizeAttr,
        indexing.IndexingAttr,
        integers.IntegerAttr,
        integers.ReductionAttr,
        ops.StridedAttr,
        ops.AssemblyAttr,
        ops.PaddingAttr,
        control.BranchesAttr,
        control.LoopAttr,
        TargetAttr,
    ],
)
