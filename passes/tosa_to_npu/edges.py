"""4-bit tensors at a graph's edges, which have a byte for each element."""

from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import SSAValue
from xdsl.rewriter import Rewriter

from ...dialects.tensors import is_tensor, shape_of, tensor_type
from ...dialects.tosa import ops as tosa
from ...dialects.tosa.types import type_name
from ...hardware.operations import Element


def _is_four_bit(value: SSAValue) -> bool:
    return is_tensor(value) and type_name(value) == "i4"


def widen_four_bit_inputs(function: FuncOp) -> None:
    """Besides weights, which are constants, only IDENTITY takes such a tensor."""
    for op in list(function.body.ops):
        if isinstance(op, tosa.IdentityOp) and _is_four_bit(op.input):
            Rewriter.replace_op(op, [], [op.input])
    for argument in filter(_is_four_bit, function.args):
        if all(isinstance(use.operation, ReturnOp) for use in argument.uses):
            Rewriter.replace_value_with_new_type(argument, tensor_type(shape_of(argument), Element.I8))
