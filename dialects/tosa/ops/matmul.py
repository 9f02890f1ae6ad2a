"""MATMUL."""

from itertools import product

from xdsl.ir import SSAValue

from ...constraints import constraint, outside
from ...lowering_limits import MAX_PRODUCT_DEPTH
from ...tensors import Dims
from ..accessors import Operand
from ..base import is_constant
from ..rules.arguments import differs, rule, shape
from ..rules.signatures import ranks, vectors, zero_unless_i8
from ..rules.support import constants, tensor_types
from ..type_tables import FLOAT_TYPES, FP8_TYPES, Rows
from .sums import SumOp

_RANK = 3


@rule("A is [N, H, C] and B is [N, C, W].")
def matmul_input_shape_mismatch(op: "MatMulOp") -> str | None:
    batch, _, depth = shape(op.a, _RANK)
    _, _, columns = shape(op.b, _RANK)
    return differs("B of shape", (batch, depth, columns), shape(op.b))


@rule("The result is [N, H, W].")
def matmul_output_shape_mismatch(op: "MatMulOp") -> str | None:
    return differs("a result of shape", op.derive_shape(), shape(op.result))


@constraint(f"Unless an operand is an i8 constant, at most {MAX_PRODUCT_DEPTH} products are summed.")
def product_count(op: "MatMulOp") -> str | None:
    if op.can_be_weights(op.a) or op.can_be_weights(op.b):
        return None
    return outside("a depth", shape(op.a)[-1], 1, MAX_PRODUCT_DEPTH)


class MatMulOp(SumOp):
    """For each of a batch, the product of two matrices from which their zero points are subtracted."""

    name = "tosa.matmul"
    a = Operand("A")
    b = Operand("B")
    a_zp = Operand("A_zp")
    b_zp = Operand("B_zp")
    TYPES = (
        Rows([("i8", "i32"), ("i16", "i48")], "output"),
        Rows(product(("f16", *FP8_TYPES), ["f16"]), "output"),
        Rows(product(FLOAT_TYPES, ["f32"]), "output"),
    )
    CONSTRAINTS = (
        ranks(A=_RANK, B=_RANK, output=_RANK),
        vectors(A_zp=1, B_zp=1),
        zero_unless_i8("InputZeroPointNotZero", "A_zp", "B_zp"),
        matmul_input_shape_mismatch,
        matmul_output_shape_mismatch,
    )
    SUPPORT = (tensor_types("i8", "i16", "i32", "i48"), constants("A_zp", "B_zp"), product_count)

    def derive_shape(self) -> Dims:
        batch, rows, _ = shape(self.a, _RANK)
        _, _, columns = shape(self.b, _RANK)
        return batch, rows, columns

    def can_be_weights(self, operand: SSAValue) -> bool:
        """Whether a convolution can take an operand of an integer product as its weights."""
        return not self.is_wide and is_constant(operand)
