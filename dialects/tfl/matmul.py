"""Products of two matrices."""

from ...hardware.operations import Element
from ..constraints import constraint, outside
from ..quant import optional_quantisation_of, quantisation_of
from ..tensors import Dims, broadcast_shape, element_of, format_shape, shape_of
from . import rules
from .accessors import Operand, Option
from .open_shapes import common_shape, ranked_shape
from .windows import MAX_PRODUCTS, MAX_SUM_FACTOR, ProductOp, product_scale_fault, real_factor

_RANKS = (rules.MATRIX_RANK, 5)
"""The lowest and the highest that the reference kernel takes."""


@constraint("The operands have ranks of 2 to 5, a common depth and batches that broadcast, which give the result.")
def matmul_shapes(op: "BatchMatMulOp") -> str | None:
    if fault := outside("a rank", [len(shape_of(operand)) for operand in op.operands], *_RANKS):
        return fault
    first = op.matrix_shape(0)
    second = op.matrix_shape(1)
    batch = broadcast_shape(first[:-2], second[:-2])
    operands = f"the operands are {format_shape(first)} and {format_shape(second)}"
    if batch is None:
        return f"{operands}, whose batches do not broadcast"
    if first[-1] != second[-2]:
        return f"{operands}, whose depths of {first[-1]} and {second[-2]} differ"
    return rules.shape_mismatch("a result of", (*batch, first[-2], second[-1]), op.result)


@constraint(
    "The first operand is i8 or i16, and the second no wider. The result has the first's type, or for i8 is i32.",
    blocking=True,
)
def matmul_types(op: "BatchMatMulOp") -> str | None:
    first, second, result = map(element_of, (*op.operands, op.result))
    if first is Element.I32:
        return f"the first operand is {first}"
    if first is not result and not op.gives_sums:
        return f"the result is {result}, but the first operand is {first}"
    return None if second.bits <= first.bits else f"the second operand is {second}, which is wider than {first}"


@constraint("With a 16-bit first operand, the second has the zero point 0.")
def symmetric_factor(op: "BatchMatMulOp") -> str | None:
    zero_point = quantisation_of(op.weights).zero_point
    if not zero_point or element_of(op.input) is not Element.I16:
        return None
    return f"the second operand has the zero point {zero_point}, not 0"


@constraint("For an i32 result, whose sums the reference does not scale, the operands have no zero points.")
def plain_factors(op: "BatchMatMulOp") -> str | None:
    for operand in op.operands if op.gives_sums else ():
        quantisation = optional_quantisation_of(operand)
        if quantisation and quantisation.zero_points.any():
            return f"{rules.role_of(op, operand)} has a zero point other than 0"
    return None


def _unless_sums(rule: rules.Rule) -> rules.Rule:
    def check(op: "BatchMatMulOp") -> str | None:
        return None if op.gives_sums else rule.check(op)

    return rules.Rule(rule.name, rule.sentence, check, rule.blocking)


@constraint(f"At most {MAX_PRODUCTS} products are summed.")
def product_count(op: "BatchMatMulOp") -> str | None:
    return outside("a depth", op.matrix_shape(0)[-1], 1, MAX_PRODUCTS)


@constraint("The operands' scales multiplied, over the result's, are below 128, and no scaled sum can reach 2^30.")
def product_scale(op: "BatchMatMulOp") -> str | None:
    fault = rules.ratio_fault("the factor from sums to results", real_factor(op), MAX_SUM_FACTOR)
    return fault or product_scale_fault(op, op.matrix_shape(0)[-1])


class BatchMatMulOp(ProductOp):
    """For each index of the batch axes, the matrix product of `lhs` and `rhs`, either of which may be transposed."""

    name = "tfl.batch_matmul"
    lhs = Operand(0)
    rhs = Operand(1)
    adj_x = Option[bool]()
    adj_y = Option[bool]()
    OPTIONS = "BatchMatMulOptions"
    CONSTRAINTS = (matmul_shapes,)
    SUPPORT = (
        rules.types(rules.I8, rules.I16, rules.I32, operands=None, mixed=True),
        matmul_types,
        _unless_sums(rules.quantised(None)),
        rules.not_empty,
        rules.symmetric_int16,
        _unless_sums(symmetric_factor),
        plain_factors,
        product_count,
        _unless_sums(product_scale),
    )

    @property
    def gives_sums(self) -> bool:
        """Whether the result holds the sums as they are."""
        return element_of(self.lhs) is Element.I8 and element_of(self.result) is Element.I32

    def axis_order(self, index: int) -> list[int]:
        """The transposition that an operand's adjoint flag asks for."""
        *batch, rows, columns = range(len(shape_of(self.operands[index])))
        return [*batch, columns, rows] if (self.adj_x, self.adj_y)[index] else [*batch, rows, columns]

    def matrix_shape(self, index: int) -> Dims:
        return tuple(shape_of(self.operands[index])[axis] for axis in self.axis_order(index))

    def derive_shapes(self) -> list[Dims]:
        for operand in self.operands:
            ranked_shape(operand, *_RANKS)
        first = self.matrix_shape(0)
        second = self.matrix_shape(1)
        return [(*common_shape(first[:-2], second[:-2]), first[-2], second[-1])]


OPS = (BatchMatMulOp,)
