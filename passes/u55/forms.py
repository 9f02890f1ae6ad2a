"""The forms of `tfl` operators that the Ethos-U55 and U65 leave to the CPU, although they have a lowering."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Operation

from ...dialects.constraints import Constraint, constraint
from ...dialects.tensors import element_of, optional_element_of
from ...dialects.tfl import OperatorOp, logic, rules
from ...dialects.tfl.activations import AbsOp
from ...dialects.tfl.assemblies import GatherOp
from ...dialects.tfl.base import constant_value, why_not_constant
from ...dialects.tfl.division import DivOp
from ...dialects.tfl.elementwise import QuantizeOp, SquaredDifferenceOp
from ...dialects.tfl.indexing import RowsOp
from ...dialects.tfl.inference import ShapedOp
from ...dialects.tfl.matmul import BatchMatMulOp
from ...dialects.tfl.reductions import ReduceMaxOp, ReduceMinOp
from ...dialects.tfl.selection import SelectV2Op
from ...dialects.tfl.shapes import ShapeOp
from ...dialects.tfl.windows import ConvolutionOp, constant_weights
from ...hardware.operations import Element


@constraint("The Ethos-U55 and U65 take no comparison, logic or division, for which they lack kernels.", blocking=True)
def missing_kernel(op: OperatorOp) -> str | None:
    return f"{op.code} needs an Ethos-U85"


@constraint("The Ethos-U55 and U65 take no operator that needs indexed transfers, which they lack.", blocking=True)
def missing_transfer(op: OperatorOp) -> str | None:
    return f"{op.code} needs an Ethos-U85"


@constraint("The Ethos-U55 and U65 move no tensors of booleans or of 64 bits.", blocking=True)
def moved_type(op: ShapedOp) -> str | None:
    for value in (*op.sources, *op.results):
        if optional_element_of(value) is None:
            return f"{rules.role_of(op, value)} is {rules.type_name(value)}"
    return None


@constraint("The Ethos-U55 and U65 take this operator only on 8 or 16 bits.", blocking=True)
def narrow_type(op: OperatorOp) -> str | None:
    is_narrow = optional_element_of(op.input) in (Element.I8, Element.U8, Element.I16)
    return None if is_narrow else f"{rules.role_of(op, op.input)} is {rules.type_name(op.input)}"


@constraint("On the Ethos-U55 and U65, an input of 8 bits does not give a result of 32.", blocking=True)
def narrow_result(op: OperatorOp) -> str | None:
    source = element_of(op.input)
    result = element_of(op.result)
    return f"{source} gives {result}" if source.bits == 8 and result is Element.I32 else None


@constraint("The Ethos-U55 and U65 have no indexed transfers, so the indices are a dense constant.", blocking=True)
def constant_indices(op: GatherOp) -> str | None:
    return f"the indices operand {why_not_constant(op.indices)}" if constant_value(op.indices) is None else None


@constraint("The Ethos-U55 and U65 have no kernels for logic, so the mask is a dense constant.", blocking=True)
def constant_mask(op: SelectV2Op) -> str | None:
    return f"the mask operand {why_not_constant(op.condition)}" if constant_value(op.condition) is None else None


_CONSTANT_WEIGHTS = Constraint(
    "ConstantWeights",
    "The Ethos-U55 and U65 read weights only in their encoded form, so those are a dense constant.",
    constant_weights.check,
    blocking=True,
)


def form_rules(kind: type[Operation]) -> Sequence[Constraint[Any]]:
    if kind in logic.OPS or kind is DivOp:
        return (missing_kernel,)
    if issubclass(kind, RowsOp):
        return (missing_transfer,)
    if issubclass(kind, GatherOp):
        return moved_type, constant_indices
    if issubclass(kind, SelectV2Op):
        return moved_type, constant_mask
    if issubclass(kind, ShapedOp) and kind is not ShapeOp:
        return (moved_type,)
    if issubclass(kind, ConvolutionOp):
        return (_CONSTANT_WEIGHTS,)
    if kind in (AbsOp, SquaredDifferenceOp, ReduceMaxOp, ReduceMinOp):
        return (narrow_type,)
    if kind in (QuantizeOp, BatchMatMulOp):
        return (narrow_result,)
    return ()
