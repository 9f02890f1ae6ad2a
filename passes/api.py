"""The Python API for passes on npu IR: the ops and their records, their builder, and patterns."""

from ..dialects.npu.builder import NpuBuilder
from ..dialects.npu.compound import ArgMaxOp, MatMulOp
from ..dialects.npu.indexing import GatherOp, ScatterOp
from ..dialects.npu.ops import (
    AssembleOp,
    BitcastOp,
    ComputeOp,
    ConstantOp,
    Conv2DOp,
    DepthwiseOp,
    ElementwiseOp,
    LoadOp,
    NpuOp,
    PadOp,
    PoolKind,
    PoolOp,
    ReduceSumOp,
    RequantizeOp,
    StoreOp,
    VariableOp,
    ViewOp,
    constant_value,
)
from ..dialects.npu.resize import ResizeMode, ResizeOp, Sampling
from ..dialects.npu.strided import Strided
from ..dialects.tensors import element_of, shape_of
from ..hardware.errors import NpuError
from ..hardware.geometry import Upscale, Window
from ..hardware.operations import Curve, Element, Function, OperandScales, Rounding, Scale
from ..hardware.output import Output
from ..hardware.packed import Packed
from .rewriting import Pattern, apply_patterns

__all__ = [
    "ArgMaxOp",
    "AssembleOp",
    "BitcastOp",
    "ComputeOp",
    "ConstantOp",
    "Conv2DOp",
    "Curve",
    "DepthwiseOp",
    "Element",
    "ElementwiseOp",
    "Function",
    "GatherOp",
    "LoadOp",
    "MatMulOp",
    "NpuBuilder",
    "NpuError",
    "NpuOp",
    "OperandScales",
    "Output",
    "Packed",
    "PadOp",
    "Pattern",
    "PoolKind",
    "PoolOp",
    "ReduceSumOp",
    "RequantizeOp",
    "ResizeMode",
    "ResizeOp",
    "Rounding",
    "Sampling",
    "Scale",
    "ScatterOp",
    "StoreOp",
    "Strided",
    "Upscale",
    "VariableOp",
    "ViewOp",
    "Window",
    "apply_patterns",
    "constant_value",
    "element_of",
    "shape_of",
]
