"""An 8-bit ADD or SUB with two plain factors, which the output stage may run faster than a rescaled operand."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of, size_of
from ...hardware import datapath
from ...hardware.arithmetic import Array, quantise_scale
from ...hardware.operations import Element, Function, OperandScales, Rounding, Scale
from ...hardware.output import Output
from ..rewriting import Pattern

_LARGEST_FACTOR = 32768
_TRIES = 24
_CLOSE = 1 / 64
_FEWEST_CALLS = 512
"""With fewer, as a simple ratio gives, they may not bound the output scale, and every pair is used."""
_WORTH_SEARCHING = 512
"""Below this many elements the gain is lost in the kernel's start and drain."""


def _factor_pairs(ratio: float) -> Iterator[tuple[int, int]]:
    """Numerators and denominators close to a ratio of at most 1, closest first."""
    best = Fraction(ratio).limit_denominator(_LARGEST_FACTOR)
    yield best.numerator, best.denominator
    denominators = np.arange(_LARGEST_FACTOR // 8, _LARGEST_FACTOR + 1)
    errors = np.abs(np.round(denominators * ratio) / denominators - ratio)
    closest = errors.argpartition(_TRIES)[:_TRIES]
    for denominator in denominators[closest[np.lexsort((closest, errors[closest]))]].tolist():
        yield round(denominator * ratio), denominator


def _close_calls(operands: tuple[Array, Array], record: npu.Elementwise, element: Element) -> tuple[Array, Array]:
    """The pairs of operands whose result is near a rounding boundary. Only they tell close factors apart."""
    first, second = datapath.align_operands(*operands, record.operand_scales or OperandScales(), element)
    factor = record.output.scale.multiplier / 2**record.output.scale.shift
    results = first * factor + 0.5 + second * (factor if record.function is Function.ADD else -factor)
    rows, columns = np.nonzero(np.abs(results - np.rint(results)) < _CLOSE)
    return operands[0][rows, 0], operands[1][0, columns]


@lru_cache(256)
def _plain_form(record: npu.Elementwise, elements: tuple[Element, ...], result: Element) -> npu.Elementwise | None:
    """Factors and an output scale that give the same result for all 65536 pairs of operands."""
    function, zero_points, scales, output = record
    assert scales is not None
    first, second = (np.arange(e.min, e.max + 1) - zero for e, zero in zip(elements, zero_points, strict=True))
    operands = (first[:, None], second[None, :])
    low, high = (bound - output.zero_point for bound in output.bounds(result))

    def outcome(pairs: tuple[Array, Array], scales: OperandScales, output: Output) -> Array:
        return np.clip(
            datapath.elementwise(function, pairs, elements[0], scales, output.scale, output.rounding), low, high
        )

    ratio = scales.first.multiplier / 2 ** (scales.first.shift + datapath.operand_shift(elements[0]) - 1)
    if not 0 < ratio <= 1:
        return None
    calls = _close_calls(operands, record, elements[0])
    if len(calls[0]) < _FEWEST_CALLS:
        calls = operands
    wanted = outcome(calls, scales, output)
    for smaller, larger in _factor_pairs(ratio):
        factors = (smaller, larger) if scales.mode == 1 else (larger, smaller)
        totals = calls[0] * factors[0] + calls[1] * (factors[1] if function is Function.ADD else -factors[1])
        # Each pair bounds the output scale from both sides, unless it is clamped on one.
        sizes = np.abs(totals).astype(float)
        levels = np.where(totals < 0, -wanted, wanted)
        is_least = wanted == np.where(totals < 0, high, low)
        is_most = wanted == np.where(totals < 0, low, high)
        with np.errstate(divide="ignore", invalid="ignore"):
            least = np.max((levels - 0.5) / sizes, where=~is_least & (totals != 0), initial=0)
            most = np.min((levels + 0.5) / sizes, where=~is_most & (totals != 0), initial=1)
        if 0 < least <= most:
            plain = OperandScales(0, Scale(factors[0]), factors[1])
            candidate = output._replace(scale=quantise_scale(float(least + most) / 2), rounding=Rounding.NATURAL)
            if (outcome(operands, plain, candidate) == outcome(operands, scales, output)).all():
                return record._replace(operand_scales=plain, output=candidate)
    return None


class UsePlainFactors(Pattern[npu.ElementwiseOp]):
    """Two 16-bit factors replace the rescale of an operand, where they are exact for every pair of values."""

    ROOTS = (npu.ElementwiseOp,)

    def rewrite(self, op: npu.ElementwiseOp, build: NpuBuilder) -> SSAValue | None:
        scales, result = op.parameters.operand_scales, element_of(op.result)
        if scales is None or scales.mode == 0 or (element_of(op.input).bits, result.bits) != (8, 8):
            return None
        must_swap = op.parameters.function is Function.SUB and shape_of(op.input) != shape_of(op.result)
        if must_swap or size_of(op.result) < _WORTH_SEARCHING or op.output.curve is not None:
            return None
        record = _plain_form(op.parameters, tuple(map(element_of, op.operands)), result)
        return record and build.compute(npu.ElementwiseOp, record, op.operands, result)


PATTERNS = (UsePlainFactors(),)
