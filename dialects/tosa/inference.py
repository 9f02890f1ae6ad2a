"""Filling in the ranks and extents that a graph's types leave open. What a type states stays, for the verifier."""

from collections.abc import Iterator, Sequence

import numpy as np
from xdsl.dialects.builtin import DYNAMIC_INDEX, FunctionType, TensorType, UnrankedTensorType
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ..tensors import Dims, element_type_of, is_tensor, shape_of, tensor_type
from . import ops as tosa
from .accessors import Undecidable


def derived_shape(op: tosa.TosaOp) -> Dims | None:
    """The shape of each result, whatever its type says. None if the op is malformed or its operands leave it open."""
    try:
        return op.derive_shape()
    except Undecidable:
        return None


def _is_open(type: Attribute) -> bool:
    if isinstance(type, TensorType):
        return DYNAMIC_INDEX in type.get_shape()
    return isinstance(type, UnrankedTensorType)


def open_results(root: Operation) -> Iterator[tuple[tosa.TosaOp, SSAValue]]:
    """Each result of a tosa op that lacks its rank or an extent."""
    for op in root.walk():
        if isinstance(op, tosa.TosaOp):
            yield from ((op, result) for result in op.results if _is_open(result.type))


def refine(value: SSAValue, known: Dims) -> None:
    """Fill in what a value's type leaves open, from extents that may stop short."""
    if not _is_open(value.type):
        return
    stated = shape_of(value) if is_tensor(value) else (DYNAMIC_INDEX,) * len(known)
    shape = tuple(
        max(known[axis], 0) if extent == DYNAMIC_INDEX and axis < len(known) else extent
        for axis, extent in enumerate(stated)
    )
    # In place, as a replacement would lose an argument's location.
    value._type = tensor_type(shape, element_type_of(value))  # pyright: ignore[reportPrivateUsage]


def resolve_extents(op: tosa.ReshapeOp | tosa.SliceOp) -> None:
    """Replace a -1 in the last operand. Other users of the old constant may resolve it differently."""
    extents = derived_shape(op)
    if not extents:
        return
    old = op.operands[-1]
    stated = tosa.constant_value(old)
    if stated is None or stated.ravel().tolist() == list(extents):
        return
    constant = tosa.ConstShapeOp.build((), [old.type], values=np.array(extents))
    constant.location = op.location
    Rewriter.insert_op(constant, InsertPoint.before(op))
    op.operands[len(op.operands) - 1] = constant.result
    if isinstance(old.owner, tosa.ConstShapeOp) and old.first_use is None:
        Rewriter.erase_op(old.owner)


def _infer_op(op: tosa.TosaOp) -> None:
    if isinstance(op, tosa.ReshapeOp | tosa.SliceOp):
        resolve_extents(op)
    if (shape := derived_shape(op)) is not None:
        for result in op.results:
            refine(result, shape)


def _refine_from(values: Sequence[SSAValue], sources: Sequence[SSAValue]) -> None:
    for value, source in zip(values, sources, strict=False):
        if is_tensor(source) and not _is_open(source.type):
            refine(value, shape_of(source))


def _infer_control_flow(op: tosa.ControlFlowOp) -> None:
    """A loop keeps the shapes that it starts with, and both branches give the same."""
    inputs = op.inputs
    for block in (block for region in op.regions for block in region.blocks):
        _refine_from(block.args, inputs)
        _infer_block(block)
        if isinstance(op, tosa.IfOp) and block.last_op:
            _refine_from(op.results, block.last_op.operands)
    if isinstance(op, tosa.WhileOp):
        _refine_from(op.results, inputs)


def _infer_block(block: Block) -> None:
    for op in list(block.ops):
        if isinstance(op, tosa.ControlFlowOp):
            _infer_control_flow(op)
        elif isinstance(op, tosa.TosaOp):
            _infer_op(op)


def infer_function(function: FuncOp) -> None:
    """Values are defined before their uses, so one sweep in order settles all that can be settled."""
    block = function.body.blocks[0]
    _infer_block(block)
    results = list(function.function_type.outputs)
    returned = block.last_op.operands if block.last_op else ()
    for index, value in enumerate(returned[: len(results)]):
        if _is_open(results[index]):
            results[index] = value.type
    function.function_type = FunctionType.from_lists(block.arg_types, results)
