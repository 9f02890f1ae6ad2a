"""The frame around each lowering, and TFLite's conventions for quantised values."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.ops import BitcastOp
from ...dialects.quant import StorageCastOp, quantisation_of
from ...dialects.tensors import Dims, dtype_of, element_of, optional_element_of, scalar_type, shape_of, tensor_type
from ...dialects.tfl.base import FusedOp, OperatorOp, constant_value
from ...dialects.tfl.model import label_of, set_labels
from ...dialects.tfl.rules import ACTIVATION_RANGES, is_boolean
from ...hardware.operations import UNIT, Element, Function, Rounding, Scale
from ...hardware.output import Output
from ..rewriting import Pattern

OpT = TypeVar("OpT", bound=OperatorOp)
WORDS = Element.I64.size // Element.I32.size
_BEYOND_ANY_TYPE = 1e6
"""A count of steps that saturates, and that stands in for an infinite one."""


class Lowering(Pattern[OpT]):
    """Replaces an operator of an NPU partition. Its support rules hold, so a lowering cannot fail."""

    @abstractmethod
    def lower(self, op: OpT, build: NpuBuilder, /) -> SSAValue | Sequence[SSAValue]:
        """Each result's stored integers, in any shape of the right size."""

    def rewrite(self, op: OpT, build: NpuBuilder, /) -> Sequence[SSAValue] | None:
        if op.parameters.partition is None:
            return None
        lowered = self.lower(op, build)
        casts: list[SSAValue] = []
        for value, result in zip([lowered] if isinstance(lowered, SSAValue) else lowered, op.results, strict=True):
            casts.append(build.insert(StorageCastOp, None, [in_storage_of(build, value, result)], result.type))
            set_labels(casts[-1:], [label_of(result)])
        return casts


def in_storage_of(build: NpuBuilder, value: SSAValue, result: SSAValue) -> SSAValue:
    """The inverse of `stored`, but for the quantisation."""
    dtype = dtype_of(result)
    assert dtype is not None
    if dtype_of(value) == dtype:
        return build.reshape(value, shape_of(result))
    return build.bitcast(value, shape_of(result), scalar_type(dtype))


def _reinterpreted(build: NpuBuilder, value: SSAValue, shape: Dims, element: Element) -> SSAValue:
    if (array := constant_value(value)) is not None:
        return build.constant(np.frombuffer(array.tobytes(), element.dtype).reshape(shape), element)
    maker = value.owner.input.owner if isinstance(value.owner, StorageCastOp) else None
    if isinstance(maker, BitcastOp) and optional_element_of(maker.source) is element:
        return build.reshape(maker.source, shape)
    return build.bitcast(value, shape, element)


def stored(build: NpuBuilder, value: SSAValue) -> SSAValue:
    """A TFLite tensor's stored integers. A boolean is an i8 of 0 or 1, and an i64 a last axis of two i32 words."""
    if is_boolean(value):
        return _reinterpreted(build, value, shape_of(value), Element.I8)
    if dtype_of(value) == np.int64:
        return _reinterpreted(build, value, (*shape_of(value), WORDS), Element.I32)
    if (array := constant_value(value)) is not None:
        return build.constant(array, element_of(value))
    type = tensor_type(shape_of(value), element_of(value))
    if isinstance(value.owner, StorageCastOp) and value.owner.input.type == type:
        return value.owner.input
    return value if value.type == type else build.insert(StorageCastOp, None, [value], type)


def scale_of(value: SSAValue) -> float:
    return quantisation_of(value).scale


def zero_point_of(value: SSAValue) -> int:
    return quantisation_of(value).zero_point


def round_half_away(value: float) -> int:
    return int(math.copysign(math.floor(abs(value) + 0.5), value))


def quantised_range(result: SSAValue, low: float | None, high: float | None) -> tuple[int, int] | None:
    """A real range as stored values of `result`; None if it does not narrow their type."""
    element = element_of(result)

    def level(real: float) -> int:
        with np.errstate(over="ignore"):
            steps = float(np.float32(real) / np.float32(scale_of(result)))
        steps = max(min(steps, _BEYOND_ANY_TYPE), -_BEYOND_ANY_TYPE)
        return min(max(zero_point_of(result) + round_half_away(steps), element.min), element.max)

    lowest = element.min if low is None else level(low)
    highest = element.max if high is None else level(high)
    return None if (lowest, highest) == (element.min, element.max) else (lowest, highest)


def fused_clamp(op: FusedOp) -> tuple[int, int] | None:
    return quantised_range(op.result, *ACTIVATION_RANGES[op.activation])


def rescaling_output(result: SSAValue, scale: Scale = UNIT, clamp: tuple[int, int] | None = None) -> Output:
    """TFLite's MultiplyByQuantizedMultiplier, then the result's zero point."""
    return Output(scale, rounding=Rounding.DOUBLE, zero_point=zero_point_of(result), clamp=clamp)


def left_shift_of(scale: Scale) -> int:
    """The reference applies a factor of 1 or more as a left shift, and then a multiplier below 1."""
    return max(31 - scale.shift, 0)


def wrapping_rescale(
    build: NpuBuilder, value: SSAValue, scale: Scale, result: SSAValue, clamp: tuple[int, int] | None = None
) -> SSAValue:
    """`rescaling_output` on 32-bit values, whose left shift wraps as the reference's does."""
    if left_shift := left_shift_of(scale):
        value = build.elementwise(Function.SHL, value, left_shift)
    output = rescaling_output(result, Scale(scale.multiplier, scale.shift + left_shift), clamp)
    return build.requantize(value, output, element_of(result))
