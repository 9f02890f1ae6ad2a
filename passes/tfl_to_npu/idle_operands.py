"""An operand of ADD or SUB that is too small to change any result becomes a constant.

Keras's layer normalisation subtracts the square of a mean that is only rounding noise. At 16 bits the converter
leaves that square in floating point.
"""

from dataclasses import dataclass

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import Rewriter
from xdsl.transforms.dead_code_elimination import is_trivially_dead

from ...dialects.quant import optional_quantisation_of
from ...dialects.tensors import element_of, element_type_of, optional_element_of, shape_of
from ...dialects.tfl.base import constant_value
from ...dialects.tfl.elementwise import SumOp
from ...dialects.tfl.model import TensorLabel, label_of
from ...hardware.errors import NpuError
from ..tfl.constants import insert_constant
from ..tfl.float_tables import is_narrow
from .lowering import scale_of, zero_point_of
from .reference_tables import reference_results

_MOST_STEPS = 1 / 16
"""An operand that spans more of the result's steps than this is not worth testing."""


def _is_faint(operand: SSAValue, result: SSAValue) -> bool:
    if not (is_narrow(result) and optional_element_of(operand) is optional_element_of(result)):
        return False
    quantisation = optional_quantisation_of(operand)
    if quantisation is None or len(quantisation.scales) != 1:
        return False
    return quantisation.scale * 2 ** element_of(operand).bits <= scale_of(result) * _MOST_STEPS


def _is_idle(op: SumOp, index: int) -> bool:
    operand = op.operands[index]
    other = op.operands[1 - index]
    element = element_of(operand)
    if constant_value(operand) is not None or shape_of(other) != shape_of(op.result):
        return False
    # The result moves one way with each operand, so the operand's ends decide.
    levels = np.arange(element.min, element.max + 1)
    arrays = [np.tile(levels, 2)]
    arrays.insert(index, np.repeat([element.min, element.max], len(levels)))
    try:
        at_lowest, at_highest = reference_results(op, arrays).reshape(2, -1)
    except NpuError:
        return False
    return np.array_equal(at_lowest, at_highest)


def _erase_if_unread(value: SSAValue) -> None:
    pending = [value.owner]
    while pending:
        op = pending.pop()
        if isinstance(op, Operation) and op.parent is not None and is_trivially_dead(op):
            pending += [operand.owner for operand in op.operands]
            Rewriter.erase_op(op)


def _make_constant(op: SumOp, index: int) -> None:
    operand = op.operands[index]
    label = TensorLabel(f"{label_of(op.result).name}_idle")
    op.operands[index] = insert_constant(np.array(zero_point_of(operand)), op, element_type_of(operand), label)
    _erase_if_unread(operand)


@dataclass(frozen=True)
class DropIdleOperandsPass(ModulePass):
    """Replace each operand of an ADD or SUB that can change no result with a constant, and drop what made it."""

    name = "tfl-drop-idle-operands"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for sum_op in [inner for inner in op.walk() if isinstance(inner, SumOp)]:
            for index in (0, 1):
                # The support rules take longer than this first test.
                if not _is_faint(sum_op.operands[index], sum_op.result) or sum_op.unsupported():
                    continue
                if _is_idle(sum_op, index):
                    _make_constant(sum_op, index)
