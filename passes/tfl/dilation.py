"""SPACE_TO_BATCH_ND, a convolution and BATCH_TO_SPACE_ND, which is how TensorFlow writes a dilated convolution."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects import tfl
from ...dialects.tensors import Dims, element_type_of, shape_of, tensor_type
from ...dialects.tfl.assemblies import BatchToSpaceOp, PadOp, SpaceToBatchOp
from ...dialects.tfl.base import Operator
from ...dialects.tfl.inference import static_shapes
from ...dialects.tfl.model import label_of, set_labels
from ...dialects.tfl.movement import ReshapeOp, ReshapingOp
from ...dialects.tfl.open_shapes import open_axes
from ...dialects.tfl.tables import schema
from ...dialects.tfl.windows import ConvolutionOp, padded_window
from ..rewriting import erase_dead_ops, only_producer
from .constants import insert_constant


class _Sandwich(NamedTuple):
    split: SpaceToBatchOp
    convolution: ConvolutionOp
    join: BatchToSpaceOp
    unit_axis: int | None
    """The axis that a reshape adds to make an image of a sequence."""

    def as_image(self, values: Dims | list[int], filling: int) -> Dims:
        """One value for each axis of the tensors outside, as one for each axis of the convolution's."""
        axis = self.unit_axis
        return tuple(values) if axis is None else (*values[:axis], filling, *values[axis:])


def _before_reshapes(value: SSAValue) -> SSAValue:
    while isinstance(op := value.owner, ReshapingOp) and value.has_one_use():
        if element_type_of(op.input) != element_type_of(value):
            break
        value = op.input
    return value


def _match(join: BatchToSpaceOp) -> _Sandwich | None:
    convolution = only_producer(_before_reshapes(join.input), ConvolutionOp)
    split = convolution and only_producer(_before_reshapes(convolution.input), SpaceToBatchOp)
    if convolution is None or split is None or static_shapes.check(split) or static_shapes.check(join):
        return None
    is_plain = convolution.strides == (1, 1) and convolution.padding == schema.Padding.VALID
    only_moves = all(element_type_of(op.input) == element_type_of(op.result) for op in (split, join))
    is_spatial = split.blocks() == join.blocks() and len(split.blocks()) <= len(shape_of(split.input)) - 2
    if not (is_plain and only_moves and is_spatial) or open_axes(split.input) or convolution.parameters.options is None:
        return None
    for unit_axis in (None, 1, 2):
        sandwich = _Sandwich(split, convolution, join, unit_axis)
        sides = ((split.result, convolution.input), (join.input, convolution.result))
        if all(sandwich.as_image(shape_of(outer), 1) == shape_of(inner) for outer, inner in sides):
            return sandwich
    return None


def _inserted(
    op_type: type[tfl.OperatorOp], source: SSAValue, parameter: object, shape: Dims, before: Operation
) -> SSAValue:
    if shape == shape_of(source):
        return source
    constant = insert_constant(np.array(parameter, np.int32), before)
    op = op_type.build(Operator(), [source, constant], [tensor_type(shape, element_type_of(source))])
    op.location = before.location
    Rewriter.insert_op(op, InsertPoint.before(before))
    return op.result


def _fuse(sandwich: _Sandwich) -> None:
    split, convolution, join, _ = sandwich
    # What is cropped afterwards need not be padded first.
    before, after = (
        sandwich.as_image([padding - crop for padding, crop in zip(paddings, crops, strict=True)], 0)
        for paddings, crops in zip(split.margins(), join.margins(), strict=True)
    )
    if min(*before, *after) < 0:
        return
    blocks = [1, *split.blocks()]
    blocks += [1] * (len(shape_of(split.input)) - len(blocks))
    _, down, across, _ = sandwich.as_image(blocks, 1)
    window = convolution.unpadded_window
    window = window._replace(dilation=(window.dilation[0] * down, window.dilation[1] * across))

    shape = sandwich.as_image(shape_of(split.input), 1)
    source = _inserted(ReshapeOp, split.input, shape, shape, join)
    same, _ = padded_window(window, schema.Padding.SAME, (shape[1], shape[2]))
    is_same = (same.pad_before, same.pad_after) == (before[1:3], after[1:3])
    if not is_same:
        padded = tuple(map(sum, zip(before, shape, after, strict=True)))
        source = _inserted(PadOp, source, list(zip(before, after, strict=True)), padded, join)

    assert convolution.parameters.options is not None
    options = convolution.parameters.options.with_fields(
        padding=schema.Padding.SAME if is_same else schema.Padding.VALID,
        dilation_h_factor=window.dilation[0],
        dilation_w_factor=window.dilation[1],
    )
    result_type = tensor_type(sandwich.as_image(shape_of(join.result), 1), element_type_of(join.result))
    record = convolution.parameters._replace(options=options)
    dilated = type(convolution).build(record, [source, *convolution.operands[1:]], [result_type])
    dilated.location = convolution.location
    Rewriter.insert_op(dilated, InsertPoint.before(join))
    result = _inserted(ReshapeOp, dilated.result, shape_of(join.result), shape_of(join.result), join)
    set_labels([result], [label_of(join.result)])
    Rewriter.replace_op(join, [], [result])


@dataclass(frozen=True)
class FuseDilationPass(ModulePass):
    """Make one dilated convolution of SPACE_TO_BATCH_ND, a convolution and BATCH_TO_SPACE_ND."""

    name = "tfl-fuse-dilation"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        joins = [inner for inner in op.walk() if isinstance(inner, BatchToSpaceOp)]
        for join in joins:
            if sandwich := _match(join):
                _fuse(sandwich)
        if joins:
            erase_dead_ops(op)
