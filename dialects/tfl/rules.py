"""Constraints that many TFLite operators share."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from xdsl.ir import SSAValue

from ...hardware.operations import Element
from ..constraints import Constraint, constraint, mismatch, outside
from ..quant import optional_quantisation_of, quantisation_of
from ..tensors import DType, dtype_of, format_shape, is_tensor, optional_element_of, shape_of, size_of
from .accessors import Operand, OptionalOperand
from .base import ConstantOp, FusedOp, OperatorOp, constant_value, why_not_constant
from .base import type_name as type_name

I8 = Element.I8
U8 = Element.U8
I16 = Element.I16
I32 = Element.I32
I64 = Element.I64
BOOL = "i1"
MOVED_TYPES = (BOOL, I8, U8, I16, I32, I64)
MATRIX_RANK = 2
IMAGE_RANK = 4
EXPONENT_TOLERANCE = 1e-3
"""How far from an integer the reference kernels let the logarithm of a power of two be."""
ACTIVATION_RANGES: dict[str, tuple[float | None, float | None]] = {
    "NONE": (None, None),
    "RELU": (0.0, None),
    "RELU_N1_TO_1": (-1.0, 1.0),
    "RELU6": (0.0, 6.0),
}
Rule = Constraint[Any]
"""Each rule takes the class of op that declares it, so a tuple of them has no narrower type."""
Operands = Sequence[Operand] | None
"""None stands for all of an operator's inputs."""
FIRST = (OperatorOp.input,)
OpT = TypeVar("OpT", bound=OperatorOp)
_STORAGE_NAMES: dict[DType | None, str] = {np.dtype(bool): BOOL, **{np.dtype(each.dtype): each for each in Element}}
_LEAST_NORMAL = float(np.finfo(np.float32).tiny)


def storage_name(value: SSAValue) -> str | None:
    """Of a tensor of integers or booleans."""
    return _STORAGE_NAMES.get(dtype_of(value))


def is_boolean(value: SSAValue) -> bool:
    return storage_name(value) == BOOL


def shape_mismatch(what: str, expected: Iterable[int], value: SSAValue) -> str | None:
    return mismatch(what, format_shape(tuple(expected)), format_shape(shape_of(value)))


def role_of(op: OperatorOp, value: SSAValue) -> str:
    """What a message calls one of an operator's tensors."""
    if value in op.results:
        return "the result" if len(op.results) == 1 else f"result {op.results.index(value)}"
    return "the input" if len(op.inputs) == 1 else f"operand {list(op.operands).index(value)}"


def rank_fault(what: str, values: Iterable[SSAValue], rank: int) -> str | None:
    return outside(what, [len(shape_of(value)) for value in values], rank, rank)


def one_of(choices: Iterable[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last


def feature_maps(op: OperatorOp, operands: Operands) -> list[SSAValue]:
    """The results and the given operands; all operands for None."""
    inputs = op.inputs if operands is None else [operand.read(op) for operand in operands]
    return [value for value in (*inputs, *op.results) if is_tensor(value)]


def scale_fault(
    value: SSAValue, may_be_negative: bool = False, *, subject: str = "a tensor", may_vanish: bool = False
) -> str | None:
    """With `may_vanish`, a scale may be 0 or denormal."""
    scales = quantisation_of(value).scales
    least = 0 if may_vanish else _LEAST_NORMAL
    usable = np.isfinite(scales) & ((np.abs(scales) if may_be_negative else scales) >= least)
    if usable.all():
        return None
    expected = "finite" if may_be_negative else f"finite and at least {least:.6g}"
    return f"in {subject} a scale is {scales[~usable][0]:.6g}, which is not {expected}"


def over_scale(numerator: float, value: SSAValue) -> float:
    """Divided by a tensor's scale. What is 0 stays 0, even if that scale is 0 too."""
    scale = quantisation_of(value).scale
    if not numerator:
        return 0.0
    return numerator / scale if scale else math.inf


def types(*allowed: str, operands: Operands = FIRST, mixed: bool = False) -> Rule:
    """The feature maps have one of some types, and unless `mixed` all the same one."""

    def check(op: OperatorOp) -> str | None:
        values = feature_maps(op, operands)
        for value in values:
            if storage_name(value) not in allowed:
                return f"{role_of(op, value)} is {type_name(value)}, not {one_of(allowed)}"
            if not mixed and dtype_of(value) != dtype_of(values[0]):
                first = f"{role_of(op, values[0])} is {type_name(values[0])}"
                return f"{role_of(op, value)} is {type_name(value)}, but {first}"
        return None

    listed = ", ".join(allowed)
    sentence = f"Feature maps are each one of {listed}." if mixed else f"Feature maps share one type of {listed}."
    return Constraint("TensorType", sentence, check, blocking=True)


def quantisation_fault(op: OperatorOp, value: SSAValue, may_vanish: bool = False) -> str | None:
    role = role_of(op, value)
    quantisation = optional_quantisation_of(value)
    element = optional_element_of(value)
    if quantisation is None or element is None:
        return f"{role} is plain {type_name(value)}, without quantisation"
    if len(quantisation.scales) != 1:
        return f"{role} has {len(quantisation.scales)} scales, not one"
    fault = scale_fault(value, subject=role, may_vanish=may_vanish)
    return fault or outside(f"the zero point of {role}", quantisation.zero_point, element.min, element.max)


def _quantisation_fault(op: OperatorOp, operands: Operands, may_vanish: bool) -> str | None:
    faults = (quantisation_fault(op, value, may_vanish) for value in feature_maps(op, operands))
    return next(filter(None, faults), None)


def quantised(operands: Operands = FIRST) -> Rule:
    sentence = "Each feature map has one positive, finite scale and a zero point within its type."

    def check(op: OperatorOp) -> str | None:
        return _quantisation_fault(op, operands, may_vanish=False)

    return Constraint("Quantisation", sentence, check, blocking=True)


def loosely_quantised(operands: Sequence[Operand] = FIRST, is_constant: Callable[[OpT], bool] | None = None) -> Rule:
    """For kernels that take their ratios of scales in double precision, where a scale may vanish without harm.

    By default, the result is constant if one of the operands has the scale 0.
    """

    def has_idle_operand(op: OpT) -> bool:
        return any(quantisation_of(operand.read(op)).scale == 0 for operand in operands)

    def check(op: OpT) -> str | None:
        if fault := _quantisation_fault(op, operands, may_vanish=True):
            return fault
        if quantisation_of(op.result).scale or (is_constant or has_idle_operand)(op):
            return None
        return "in the result a scale is 0, which is not positive"

    sentence = (
        "Each feature map has one finite scale, not negative, and a zero point within its type. "
        "The result's scale is 0 only where the reference gives a constant."
    )
    return Constraint("Quantisation", sentence, check, blocking=True)


def unless_32_bits(rule: Rule) -> Rule:
    """The reference kernels compute on the stored integers of i32 tensors, and on booleans."""

    def check(op: OperatorOp) -> str | None:
        return None if storage_name(op.input) in (I32, BOOL) else rule.check(op)

    return Constraint(rule.name, rule.sentence, check, rule.blocking)


def constant(accessor: Operand | OptionalOperand, what: str) -> Rule:
    def check(op: OperatorOp) -> str | None:
        operand = op.optional_input(accessor.index)
        if operand is None or constant_value(operand) is not None:
            return None
        return f"the {what} operand {why_not_constant(operand)}"

    name = "Constant" + what.title().replace(" ", "")
    return Constraint(name, f"The {what} operand is a dense constant.", check, blocking=True)


def unreadable_fault(operand: SSAValue, what: str) -> str | None:
    """For an operand that may be computed, and is otherwise a dense constant."""
    is_readable = not isinstance(operand.owner, ConstantOp) or constant_value(operand) is not None
    return None if is_readable else f"the {what} operand {why_not_constant(operand)}"


def empty_fault(op: OperatorOp, value: SSAValue) -> str:
    return f"{role_of(op, value)} has the shape {format_shape(shape_of(value))}, which holds no element"


@constraint("No feature map is empty.", blocking=True)
def not_empty(op: OperatorOp) -> str | None:
    empty = [value for value in feature_maps(op, FIRST if op.operands else ()) if not size_of(value)]
    return empty_fault(op, empty[0]) if empty else None


@constraint("A 16-bit feature map has the zero point 0.")
def symmetric_int16(op: OperatorOp) -> str | None:
    for value in feature_maps(op, None):
        quantisation = optional_quantisation_of(value)
        if optional_element_of(value) is I16 and quantisation and quantisation.zero_point:
            return f"{role_of(op, value)} has the zero point {quantisation.zero_point}, not 0"
    return None


@constraint(f"The fused activation is one of {', '.join(ACTIVATION_RANGES)}.")
def fused_activation(op: FusedOp) -> str | None:
    if op.activation in ACTIVATION_RANGES:
        return None
    return f"the fused activation is {op.activation}, not {one_of(ACTIVATION_RANGES)}"


@constraint("A result with the scale 0 has no fused activation, whose bounds the reference divides by that scale.")
def activation_scale(op: FusedOp) -> str | None:
    quantisation = optional_quantisation_of(op.result)
    if op.activation == "NONE" or quantisation is None or quantisation.scale:
        return None
    return f"the result has the scale 0 and the fused activation {op.activation}, not NONE"


@constraint("The result has the input's shape.")
def same_shape(op: OperatorOp) -> str | None:
    return shape_mismatch("a result of", shape_of(op.input), op.result)


@constraint("The result has the input's element type.")
def same_type(op: OperatorOp) -> str | None:
    return mismatch("a result of", type_name(op.input), type_name(op.result))


def ratio_fault(what: str, ratio: float, limit: float) -> str | None:
    return None if ratio < limit else f"{what} is {ratio:.6g}, which is not below {limit:.10g}"


def result_quantisation_fault(op: OperatorOp, scale: float, zero_point: int) -> str | None:
    actual = quantisation_of(op.result)
    if (actual.scale, actual.zero_point) == (scale, zero_point):
        return None
    expected = f"{scale:.9g} and {zero_point}"
    return f"the result has the scale {actual.scale:.9g} and the zero point {actual.zero_point}, not {expected}"


def feature_map_support(*allowed: Element, operands: Operands = FIRST) -> tuple[Rule, ...]:
    """The usual start of an operator's support rules."""
    return types(*(allowed or (I8, U8, I16)), operands=operands), quantised(operands), not_empty
