"""Operators that take each element from one of two tensors."""

from functools import partial

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.integers import IntegerKind
from ...dialects.npu.ops import constant_value
from ...dialects.tensors import element_of, shape_of
from ...dialects.tfl import selection as tfl
from ...dialects.tfl.base import ConstantOp
from ...hardware.arithmetic import Array
from ...hardware.operations import Element, Function
from .lowering import Lowering, stored
from .words import Word, by_words


def _filled(build: NpuBuilder, value: SSAValue, is_kept: Array, filling: Array) -> SSAValue:
    """A clamp whose bounds are wide open where the value is kept, and meet at the filling elsewhere."""
    element = element_of(value)
    for function, open_bound in ((Function.MIN, element.max), (Function.MAX, element.min)):
        bounds = np.where(is_kept, open_bound, filling)
        if (bounds != open_bound).any():
            value = build.elementwise(function, value, build.constant(bounds, element))
    return value


def _selected(build: NpuBuilder, mask: Array, if_true: SSAValue, if_false: SSAValue) -> SSAValue:
    for kept, is_kept, other in ((if_true, mask, if_false), (if_false, ~mask, if_true)):
        if is_kept.all():
            return kept
        filling = constant_value(other)
        # Bounds that are larger than both the mask and the filling would waste flash.
        if filling is not None and np.broadcast(mask, filling).size <= max(mask.size, filling.size):
            return _filled(build, kept, is_kept, filling)
    lowest = np.array(element_of(if_true).min)
    return build.elementwise(
        Function.MAX, _filled(build, if_true, mask, lowest), _filled(build, if_false, ~mask, lowest)
    )


def _selected_word(build: NpuBuilder, op: tfl.SelectV2Op, word: Word) -> SSAValue:
    if_true = word.of(build, op.on_true)
    if_false = word.of(build, op.on_false)
    (shape,) = op.derive_shapes()
    if isinstance(op.condition.owner, ConstantOp):
        selected = _selected(build, op.mask(), if_true, if_false)
        return build.broadcast(build.with_rank(selected, len(shape)), shape)
    condition = build.reshape(stored(build, op.condition), op.mask_shape())
    signed = Element.of(element_of(if_true).bits)
    choices = [build.bitcast(value, shape_of(value), signed) for value in (if_true, if_false)]
    return build.integer(IntegerKind.SELECT, *(build.with_rank(value, len(shape)) for value in (condition, *choices)))


class LowerSelect(Lowering[tfl.SelectV2Op]):
    """A constant mask takes a MIN and a MAX: each side drops to the lowest value where it is not taken."""

    ROOTS = (tfl.SelectV2Op,)

    def lower(self, op: tfl.SelectV2Op, build: NpuBuilder) -> SSAValue:
        return by_words(build, op.result, partial(_selected_word, build, op))
