"""Widen, operate, narrow: TOSA computes in 32 bits what one narrow kernel does exactly."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of
from ...hardware import datapath
from ...hardware.arithmetic import Array
from ...hardware.operations import UNIT, Element, Function, OperandScales, Rounding, Scale
from ...hardware.output import PLAIN, Output
from ..rewriting import Pattern, only_producer


class Widened(NamedTuple):
    """A 32-bit value that is only a narrow one, rescaled one or more times."""

    source: SSAValue
    zero_point: int
    stages: list[Output]

    @property
    def is_unscaled(self) -> bool:
        return all(stage.is_unscaled for stage in self.stages)

    def levels(self) -> tuple[Array, Array]:
        """Every value of the source less its zero point, and what it becomes."""
        element = element_of(self.source)
        centred = wide = np.arange(element.min, element.max + 1) - self.zero_point
        for stage in self.stages:
            wide = stage.finished(stage.scaled(wide), Element.I32).astype(np.int64)
        return centred, wide


def widened(value: SSAValue) -> Widened | None:
    stages: list[Output] = []
    while element_of(value).bits == 32:
        op = value.owner
        if not isinstance(op, npu.RequantizeOp) or op.output.channels is not None or op.output.table is not None:
            return None
        stages.insert(0, op.output)
        value = op.input
        if element_of(value).bits < 32:
            return Widened(value, op.parameters.zero_point, stages)
    return None


def _widened_pair(op: npu.ElementwiseOp) -> tuple[Widened, Widened] | None:
    first = widened(op.operands[0])
    second = widened(op.operands[-1])
    return (
        (first, second)
        if first and second and element_of(first.source).bits == element_of(second.source).bits
        else None
    )


def combined_scale(operand: Widened) -> Scale:
    """Of all its stages, if all but one are powers of two."""
    multiplier = max((stage.scale.multiplier for stage in operand.stages), key=int.bit_count)
    shift = sum(stage.scale.shift - stage.scale.multiplier.bit_length() + 1 for stage in operand.stages)
    return Scale(multiplier, shift + multiplier.bit_length() - 1)


def rescaled_sum(op: npu.RequantizeOp) -> tuple[Function, Widened, Widened] | None:
    """The function and the operands, if the op narrows a sum or a difference of two widened values."""
    total = only_producer(op.input, npu.ElementwiseOp)
    if total is None or total.parameters.function not in (Function.ADD, Function.SUB) or total.output != PLAIN:
        return None
    if element_of(op.result).bits == 32 or op.output.channels is not None or (pair := _widened_pair(total)) is None:
        return None
    return total.parameters.function, *pair


def _candidate_scales(pair: tuple[Widened, Widened]) -> Iterator[OperandScales]:
    factors = [int(wide[-1] - wide[-2]) for _, wide in (operand.levels() for operand in pair)]
    if min(factors) >= 0 and max(factors) <= 65535:
        yield OperandScales(0, Scale(factors[0]), factors[1])
    headroom = datapath.operand_shift(element_of(pair[0].source))
    for mode, operand in enumerate(pair, 1):
        multiplier, shift = combined_scale(operand)
        if 0 <= shift <= 63 - headroom:
            yield from (
                OperandScales(mode, Scale(multiplier, shift), 1, how) for how in (Rounding.DOUBLE, Rounding.NATURAL)
            )


def _matching_scales(pair: tuple[Widened, Widened]) -> OperandScales | None:
    """Operand scales that give every value of each operand just what its rescales give."""
    first, first_widened = pair[0].levels()
    second, second_widened = pair[1].levels()
    for scales in _candidate_scales(pair):
        aligned = datapath.align_operands(first, second, scales, element_of(pair[0].source))
        if (aligned[0] == first_widened).all() and (aligned[1] == second_widened).all():
            return scales
    return None


class NarrowScaledSum(Pattern[npu.RequantizeOp]):
    """Two rescaled operands, their 32-bit sum and its rescale are one ADD or SUB with operand scales."""

    ROOTS = (npu.RequantizeOp,)

    def rewrite(self, op: npu.RequantizeOp, build: NpuBuilder) -> SSAValue | None:
        if (found := rescaled_sum(op)) is None:
            return None
        function, first, second = found
        if (scales := _matching_scales((first, second))) is None:
            return None
        zero_points = (first.zero_point, second.zero_point)
        result = element_of(op.result)
        return build.elementwise(function, first.source, second.source, op.output, result, zero_points, scales)


class ReadNarrowOperands(Pattern[npu.AnyCompute]):
    """A product, a sum or a channel sum reads narrow values itself, if they were only widened."""

    ROOTS = (npu.ElementwiseOp, npu.ReduceSumOp)

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        first = widened(op.input)
        result = element_of(op.result)
        if first is None or not first.is_unscaled:
            return None
        if not isinstance(op, npu.ElementwiseOp):
            return build.reduce_sum(first.source, op.output, result, first.zero_point)
        function = op.parameters.function
        pair = _widened_pair(op)
        if function not in (Function.MUL, Function.ADD, Function.SUB) or pair is None or not pair[1].is_unscaled:
            return None
        return build.elementwise(
            function, first.source, pair[1].source, op.output, result, (first.zero_point, pair[1].zero_point)
        )


class NarrowResult(Pattern[npu.RequantizeOp]):
    """A 32-bit sum or product that is only rescaled never leaves the accumulators."""

    ROOTS = (npu.RequantizeOp,)

    def rewrite(self, op: npu.RequantizeOp, build: NpuBuilder) -> SSAValue | None:
        producer = op.input.owner
        result = element_of(op.result)
        kinds = (npu.Conv2DOp, npu.DepthwiseOp, npu.ReduceSumOp, npu.PoolOp, npu.ElementwiseOp, npu.RequantizeOp)
        if (
            not isinstance(producer, kinds)
            or producer.is_bare
            or not op.input.has_one_use()
            or element_of(op.input).bits != 32
            or result.bits == 32
        ):
            return None
        if (output := _rescaled(producer, op.output)) is None:
            return None
        return build.before(producer).compute(
            type(producer), producer.parameters._replace(output=output), producer.operands, result
        )


def _rescaled(producer: npu.AnyCompute, second: Output) -> Output | None:
    """One stage for a producer whose own only adds a bias, followed by `second`."""
    first = producer.output
    depth = (shape_of(producer.result) or (1,))[-1]
    bits = element_of(producer.input).bits
    bias, multipliers, shifts = first.channel_rows(depth).T
    if first.table is not None or (shifts > 31).any() or (multipliers != 1 << shifts).any():
        return None
    if isinstance(producer, npu.PoolOp) and producer.parameters.kind is not npu.PoolKind.SUM:
        return None
    if isinstance(producer, npu.ElementwiseOp):
        function = producer.parameters.function
        if second.channels is not None or function in (Function.SHL, Function.CLZ):
            return None
        if second.is_unscaled and second.scale.shift <= 31:
            return (
                second._replace(scale=UNIT)
                if function is not Function.SHR or second.rounding is first.rounding
                else None
            )
        return second if function in (Function.ADD, Function.SUB, Function.MUL) and bits < 32 else None
    second_bias, multipliers, shifts = second.channel_rows(depth).T
    if first.channels is None:
        return None if second.channels is not None and isinstance(producer, npu.ReduceSumOp) else second
    return second._replace(scale=UNIT, channels=Output.pack_channels(bias + second_bias, multipliers, shifts, depth))


PATTERNS = (NarrowScaledSum(), ReadNarrowOperands(), NarrowResult())
