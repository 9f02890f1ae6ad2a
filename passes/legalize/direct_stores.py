"""A kernel whose result is stored writes straight to the variable, where its other readers then find it."""

from typing import cast

from xdsl.builder import Builder
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects.functions import is_source
from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import shape_of, size_of
from .addressing import ALIASES, is_npu_work
from .state import readers
from .strides import StrideRules

_LEAST_ELEMENTS = 64
"""Fewer are copied in no time."""


def _unviewed(value: SSAValue) -> SSAValue:
    while isinstance(value.owner, npu.LoadOp) or (isinstance(value.owner, npu.ViewOp) and value.owner.is_reshape):
        value = value.owner.input
    return value


def _root(value: SSAValue) -> SSAValue:
    while isinstance(value.owner, (npu.LoadOp, *ALIASES)):
        value = value.owner.input
    return value


def _may_overwrite(kernel: npu.AnyCompute, variable: SSAValue) -> bool:
    """It may read the variable, but only the element that it writes."""
    own = [operand for operand in kernel.operands if _root(operand) is variable]
    is_pointwise = isinstance(kernel, npu.ElementwiseOp | npu.RequantizeOp)
    is_aligned = all(_unviewed(each) is variable and each.type == kernel.result.type for each in own)
    return not own or (is_pointwise and is_aligned)


def _is_free(kernel: Operation, store: npu.StoreOp) -> bool:
    """Whether the store can move up to the kernel: nothing between them needs the variable, or leaves the NPU."""
    op = kernel.next_op
    while op is not None and op is not store:
        if not (is_npu_work(op) or is_source(op)) or any(_root(each) is store.variable for each in op.operands):
            return False
        op = op.next_op
    return op is store


def _store_directly(store: npu.StoreOp, rules: StrideRules) -> None:
    value = _unviewed(store.stored)
    kernel = value.owner
    variable = store.variable
    if not isinstance(kernel, npu.ComputeOp) or size_of(value) < _LEAST_ELEMENTS:
        return
    kernel = cast(npu.AnyCompute, kernel)
    place = Strided.dense(shape_of(value))
    # An assembly or the CPU would need a copy all the same.
    is_read_by_kernels = all(user is store or isinstance(user, npu.TiledOp) for user in readers(value))
    if not (is_read_by_kernels and _may_overwrite(kernel, variable) and rules.writes(kernel, place)):
        return
    if not _is_free(kernel, store):
        return
    uses = list(value.uses)
    build = NpuBuilder(Builder(InsertPoint.after(kernel)), store.location)
    build.store(variable, build.assemble(shape_of(variable), [(value, place)]))
    loaded = build.reshape(build.load(variable), shape_of(value))
    for use in uses:
        use.operation.operands[use.index] = loaded
    Rewriter.erase_op(store)


def store_directly(function: FuncOp, rules: StrideRules) -> None:
    """Whoever then reads an older or a newer value too late gets a copy, as for any store."""
    for op in list(function.body.ops):
        if isinstance(op, npu.StoreOp):
            _store_directly(op, rules)
