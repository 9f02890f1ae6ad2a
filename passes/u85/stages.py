"""Taking an op apart into what it computes and its output stage."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of
from ...hardware.arithmetic import MAX_SHIFT
from ...hardware.datapath import operand_shift
from ...hardware.operations import RESCALES_BOTH, UNIT, Element, Function, OperandScales, Scale
from ...hardware.output import FITTING, Output
from ..composites.integers import product
from ..composites.ranges import Range
from .legality import MULTIPLIER_BITS, input_zero_point
from .long_products import Term, long_rescale, split_digit
from .magnitudes import CONVOLUTIONS, Magnitudes, has_short_sums_by_contract, span

I16, I32 = Element.I16, Element.I32
_BYTE = 1 << 8


def with_output(op: npu.AnyCompute, build: NpuBuilder, output: Output, element: Element | None = None) -> SSAValue:
    record = op.parameters._replace(output=output)
    return build.compute(type(op), record, op.operands, element or element_of(op.result))


def finished(build: NpuBuilder, scaled: SSAValue, output: Output, element: Element) -> SSAValue:
    """What follows the scale."""
    if element is I32 and output.table is None:
        return scaled
    return build.requantize(scaled, output._replace(scale=UNIT, channels=None, fits=False), element)


def centred(build: NpuBuilder, value: SSAValue, zero_point: int) -> SSAValue:
    """As i32, less its zero point."""
    element = element_of(value)
    if (array := npu.constant_value(value)) is not None:
        return build.constant(array.astype(np.int64) - zero_point, I32)
    return value if element.bits == 32 else build.elementwise(Function.SUB, value, zero_point, element=I32)


def _operand_terms(op: npu.ElementwiseOp, build: NpuBuilder) -> list[Term]:
    """The operands, each with its scale."""
    values = [centred(build, *pair) for pair in zip(op.operands, op.zero_points, strict=False)]
    scales = op.parameters.operand_scales or OperandScales()
    mode, first, second, rounding, _ = scales
    if mode == RESCALES_BOTH:
        stages = [Output(scale, rounding=rounding, fits=True) for scale in scales.both]
        return [Term(build.requantize(*pair)) for pair in zip(values, stages, strict=False)]
    if mode == 0:
        return [Term(*pair) for pair in zip(values, (first.multiplier, second), strict=False)]
    headroom = operand_shift(element_of(op.input))
    shift = first.shift + headroom
    scale = Scale(first.multiplier, shift) if shift <= MAX_SHIFT else Scale(0)
    terms = [Term(value, 1 << headroom - 1) for value in values]
    raised = build.elementwise(Function.SHL, values[mode - 1], headroom)
    terms[mode - 1] = Term(build.requantize(raised, Output(scale, rounding=rounding, fits=True)))
    return terms


def _plain_sums(op: npu.AnyCompute, build: NpuBuilder, output: Output = FITTING) -> SSAValue:
    """What comes before the bias and the scale. It must fit i32."""
    if not isinstance(op, npu.ElementwiseOp):
        is_copy = isinstance(op, npu.RequantizeOp) and output.channels is None
        return centred(build, op.input, op.zero_points[0]) if is_copy else with_output(op, build, output, I32)
    if op.parameters.operand_scales is None and not input_zero_point.check(op):
        return with_output(op, build, output, I32)
    values = [value if factor == 1 else product(build, value, factor) for value, factor in _operand_terms(op, build)]
    return build.compute(npu.ElementwiseOp, npu.Elementwise(op.parameters.function, output=output), values, I32)


def _convolution_terms(op: npu.AnyCompute, build: NpuBuilder) -> list[Term]:
    """Of each byte of a 16-bit input."""
    upper = build.elementwise(Function.MUL, op.input, 1, Output(Scale(1, 8)), I16)
    lower = build.elementwise(Function.SUB, op.input, upper, element=I16, operand_scales=OperandScales(second=_BYTE))
    record = op.parameters._replace(output=FITTING)
    return [Term(build.compute(type(op), record, [part], I32), factor) for part, factor in ((lower, 1), (upper, _BYTE))]


def _elementwise_terms(op: npu.ElementwiseOp, build: NpuBuilder) -> list[Term]:
    apply = build.elementwise
    function = op.parameters.function
    operands = _operand_terms(op, build)
    first = operands[0]
    second = operands[-1]
    if function is Function.ABS:
        return [Term(apply(Function.MAX, first.value, 0)), Term(apply(Function.MIN, first.value, 0), -1)]
    if function is Function.MUL:
        return [Term(product(build, first.value, part), factor) for part, factor in split_digit(build, second.value)]
    return [first, second if function is Function.ADD else Term(second.value, -second.factor)]


def _has_short_sums(op: npu.AnyCompute) -> bool:
    """Whether 32 bits hold what comes before the bias."""
    if has_short_sums_by_contract(op):
        return True
    magnitudes = Magnitudes(op)
    return all(each.fits(I32) for each in (*magnitudes.aligned(), span(magnitudes.sums())))


def is_separable(op: npu.AnyCompute) -> bool:
    """Whether `scaled_apart` can do it: the parts of a long sum must each fit i32."""
    if Element.U32 in map(element_of, (*op.operands, op.result)):
        return False
    if _has_short_sums(op):
        return True
    if isinstance(op, CONVOLUTIONS):
        weights = op.parameters.weights.array.astype(np.int64)
        return int(np.abs(weights).sum((1, 2, 3)).max()) * _BYTE <= I32.max
    scales = op.parameters.operand_scales
    return not (scales and scales.mode) or all(each.fits(I32) for each in Magnitudes(op).aligned())


def scaled_by_digits(op: npu.AnyCompute, build: NpuBuilder, output: Output, element: Element) -> SSAValue:
    """The op with another output stage, whose scale is applied by long multiplication."""
    if _has_short_sums(op):
        terms = [Term(_plain_sums(op, build))]
    else:
        terms = _elementwise_terms(op, build) if isinstance(op, npu.ElementwiseOp) else _convolution_terms(op, build)
    bias, multipliers, shifts = output.channel_rows(1).T
    scaled = long_rescale(build, terms, bias, multipliers, shifts, output.rounding)
    return finished(build, build.reshape(scaled, shape_of(op.result)), output, element)


def scaled_apart(op: npu.AnyCompute, build: NpuBuilder, output: Output, element: Element) -> SSAValue:
    """The op with another output stage of the same bias and scale, which follows a plain 32-bit result."""
    bias, multipliers, shifts = output.channel_rows(1).T
    biased = span(Magnitudes(op).biased()) if bias.any() else Range(0, 0)
    is_short = _has_short_sums(op) and biased.fits(I32) and span(bias).fits(I32)
    if not is_short or multipliers.max() >> MULTIPLIER_BITS:
        return scaled_by_digits(op, build, output, element)
    first = FITTING
    if isinstance(op, CONVOLUTIONS) and output.channels is not None:
        # A convolution has records anyway, and without a bias the rescale may be a MUL.
        first = first._replace(channels=Output.pack_channels(bias, 1, 0, len(bias)))
        output = output._replace(channels=Output.pack_channels(0, multipliers, shifts, len(bias)))
    is_proven = Magnitudes(op).scaled().plus(Range(min(output.zero_point, 0), max(output.zero_point, 0))).fits(I32)
    return build.requantize(_plain_sums(op, build, first), output._replace(fits=output.fits or is_proven), element)
