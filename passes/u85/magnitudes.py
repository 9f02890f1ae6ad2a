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


def function_of(op: npu.AnyCompute) -> Function | None:
    return op.parameters.function if isinstance(op, npu.ElementwiseOp) else None


def pool_kind_of(op: npu.AnyCompute) -> npu.PoolKind | None:
    return op.parameters.kind if isinstance(op, npu.PoolOp) else None


def has_short_sums_by_contract(op: npu.AnyCompute) -> bool:
    """Whether 32 bits hold what comes before the bias, as no chip is known to do anything useful otherwise."""
    if not isinstance(op, npu.ElementwiseOp):
        return not has_long_sums(op)
    function, _, operand_scales, output = op.parameters
    return function is not Function.MUL and (output.fits or (operand_scales is None and not output.scale.shift))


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
        first = np.array(operands[0])
        second = np.array(operands[-1])
        return [
            span(ends) for ends in align_operands(first, second, op.parameters.operand_scales, element_of(op.input))
        ]

    def _weighted_sums(self, values: Range) -> Array:
        weights = self._op.parameters.weights.array
        return weighted_sums(weights.reshape(len(weights), -1), (min(values.low, 0), max(values.high, 0)))

    def sums(self) -> Array:
        """What comes before the bias and the scale."""
        op = self._op
        operands = self.aligned()
        values = operands[0]
        if isinstance(op, npu.ElementwiseOp):
            values = _function_range(op.parameters.function, values, operands[-1])
        elif isinstance(op, npu.ReduceSumOp):
            values = values.times(Range(1, shape_of(op.input)[-1]))
        elif pool_kind_of(op) is npu.PoolKind.SUM:
            values = values.times(Range(1, op.window.taps))
        sums = self._weighted_sums(values) if isinstance(op, CONVOLUTIONS) else np.array(values)[:, None]
        return sums.clip(I32.min, I32.max) if has_short_sums_by_contract(op) else sums

    def biased(self) -> Array:
        return self.sums() + self._op.output.channel_rows(1)[:, 0]

    def _scaled(self, biased: Array) -> Range:
        output = self._op.output
        _, multipliers, shifts = output.channel_rows(1).T
        return span(apply_scale(biased, multipliers, shifts, output.rounding))

    def scaled(self) -> Range:
        return self._scaled(self.biased())

    def overflow(self) -> str | None:
        """What may pass 32 bits, of all that the kernel holds in them. Products and long sums have more."""
        op = self._op
        output = op.output
        if output.fits:
            return None
        biased = self.biased()
        if isinstance(op, npu.RequantizeOp) and element_of(op.input).bits == 32:
            # Its bias is a plain 32-bit addition, which by contract fits.
            biased = biased.clip(I32.min, I32.max)
        is_held = not has_long_sums(op) and function_of(op) is not Function.MUL
        if is_held and (fault := _beyond("an operand or a sum", I32, *self.aligned(), span(biased))):
            return fault
        scaled = self._scaled(biased)
        zero_point = Range(output.zero_point, output.zero_point)
        is_unsigned = element_of(op.result) is Element.U32
        return _beyond("the scaled value", Element.U32 if is_unsigned else I32, scaled, scaled.plus(zero_point))


class RoughMagnitudes(Magnitudes):
    """Looser bounds, for which no weight is read."""

    def _weighted_sums(self, values: Range) -> Array:
        largest = self._op.window.taps * self._op.parameters.weights.shape[3] * MAX_WEIGHT * values.magnitude
        return np.array([[-largest], [largest]])


def _function_range(function: Function, first: Range, second: Range) -> Range:
    if function is Function.ABS:
        return Range(0, first.magnitude)
    if function is Function.LEAKY_RELU:
        return Range(min(second.low, 0), max(first.high, 0))
    return elementwise_range(function, first, second) or Range(I32.min, I32.max)


def _beyond(what: str, element: Element, *ranges: Range) -> str | None:
    reach = next((each for each in ranges if not each.fits(element)), None)
    return None if reach is None else f"{what} can span {reach.low}..{reach.high}"
