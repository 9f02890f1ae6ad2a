"""How large the values inside a kernel can get. The Ethos-U85 is not known to saturate at 32 bits."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.sum_bounds import weighted_sums
from ...dialects.tensors import element_of, shape_of
from ...hardware.arithmetic import MAX_WEIGHT, Array, apply_scale
from ...hardware.datapath import align_operands
from ...hardware.operations import Element, Function
from ..composites.ranges import Range, elementwise_range, range_of

I32 = Element.I32
CONVOLUTIONS = (npu.Conv2DOp, npu.DepthwiseOp)


def span(values: Array) -> Range:
    return Range(int(values.min()), int(values.max()))


def _type_range(value: SSAValue) -> Range:
    element = element_of(value)
    return Range(element.min, element.max)


def has_long_sums(op: npu.AnyCompute) -> bool:
    """Whether its accumulators have 48 bits."""
    return isinstance(op, CONVOLUTIONS) and element_of(op.input).bits == 16


def has_wide_result(op: npu.AnyCompute) -> bool:
    """Whether nothing clamps its result."""
    return element_of(op.result).bits == 32 and op.output.table is None


def function_of(op: npu.AnyCompute) -> Function | None:
    return op.parameters.function if isinstance(op, npu.ElementwiseOp) else None


def pool_kind_of(op: npu.AnyCompute) -> npu.PoolKind | None:
    return op.parameters.kind if isinstance(op, npu.PoolOp) else None


class Magnitudes:
    """Bounds on an op's values. An array of them has a row of the lowest and a row of the highest, by channel.

    With `by_types`, they ignore what made the operands, and so hold wherever a later pass puts the op.
    """

    def __init__(self, op: npu.AnyCompute, by_types: bool = False) -> None:
        self._op = op
        self._range_of = _type_range if by_types else range_of

    def centred(self) -> list[Range]:
        """Each operand, less its zero point."""
        pairs = zip(self._op.operands, self._op.zero_points, strict=False)
        return [self._range_of(operand).minus(Range(zero, zero)) for operand, zero in pairs]

    def aligned(self) -> list[Range]:
        """Each operand, after any scale of its own."""
        op = self._op
        operands = self.centred()
        if not isinstance(op, npu.ElementwiseOp) or op.parameters.operand_scales is None:
            return operands
        first, second = map(np.array, operands)
        return [
            span(ends) for ends in align_operands(first, second, op.parameters.operand_scales, element_of(op.input))
        ]

    def sums(self) -> Array:
        """What comes before the bias and the scale."""
        op = self._op
        operands = self.aligned()
        values = operands[0]
        if isinstance(op, CONVOLUTIONS):
            weights = op.parameters.weights.array
            return weighted_sums(weights.reshape(len(weights), -1), (min(values.low, 0), max(values.high, 0)))
        if isinstance(op, npu.ElementwiseOp):
            values = _function_range(op.parameters.function, values, operands[-1])
        elif isinstance(op, npu.ReduceSumOp):
            values = values.times(Range(1, shape_of(op.input)[-1]))
        elif pool_kind_of(op) is npu.PoolKind.SUM:
            values = values.times(Range(1, op.window.taps))
        return np.array(values)[:, None]

    def biased(self) -> Array:
        return self.sums() + self._op.output.channel_rows(1)[:, 0]

    def scaled(self) -> Range:
        output = self._op.output
        _, multipliers, shifts = output.channel_rows(1).T
        return span(apply_scale(self.biased(), multipliers, shifts, output.rounding))

    def sum_overflow(self) -> str | None:
        """A sum of scaled operands, or of accumulators and a bias, that may pass 32 bits."""
        op = self._op
        if isinstance(op, npu.ElementwiseOp):
            if op.parameters.operand_scales is None:
                return None
            return _beyond("the scaled operands or their sum", *self.aligned(), span(self.sums()))
        bias = span(op.output.channel_rows(1)[:, 0])
        if has_long_sums(op) or element_of(op.input).bits == 32 or not bias.magnitude:
            return None
        if isinstance(op, CONVOLUTIONS):
            # This spares nearly every layer a pass over its weights.
            terms = op.window.taps * op.parameters.weights.shape[3]
            if terms * MAX_WEIGHT * self.centred()[0].magnitude + bias.magnitude <= I32.max:
                return None
        return _beyond("the sum with its bias", span(self.biased()))

    def result_overflow(self) -> str | None:
        """A 32-bit result that may need to saturate. A plain sum never does: on no chip is its overflow known."""
        op = self._op
        if not has_wide_result(op):
            return None
        _, multipliers, shifts = op.output.channel_rows(1).T
        is_plain = (multipliers == 1 << np.minimum(shifts, 62)).all() and function_of(op) is not Function.MUL
        return None if is_plain else _beyond("the result", self.scaled(), element=element_of(op.result))

    def overflow(self) -> str | None:
        return None if self._op.output.fits else self.sum_overflow() or self.result_overflow()


def _function_range(function: Function, first: Range, second: Range) -> Range:
    if function is Function.ABS:
        return Range(0, first.magnitude)
    if function is Function.LEAKY_RELU:
        return first
    return elementwise_range(function, first, second) or Range(I32.min, I32.max)


def _beyond(what: str, *ranges: Range, element: Element = I32) -> str | None:
    reach = next((each for each in ranges if not each.fits(element)), None)
    return None if reach is None else f"{what} can span {reach.low}..{reach.high}"
