"""What the reference kernels give for each input. The 8-bit tables come before the zero point and saturation."""

from collections.abc import Sequence

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ...dialects.tensors import element_of, element_type_of, tensor_type
from ...dialects.tfl.base import OperatorOp
from ...dialects.tfl.rules import over_scale
from ...dialects.tfl.sampled import centred_levels, single_scale
from ...hardware.arithmetic import Array, apply_scale, quantise_scale
from ...hardware.operations import Element, Rounding, Scale
from .fixed_point import halved
from .lowering import scale_of, zero_point_of


def reference_results(op: OperatorOp, operands: Sequence[Array]) -> Array:
    """What the reference kernel of a pointwise operator gives for vectors of one length, whatever its own shapes."""
    from ...interpreters.tfl import OperatorRunner

    *operand_types, result_type = (
        tensor_type(operands[0].shape, element_type_of(value)) for value in (*op.operands, op.result)
    )
    holder = FuncOp("holder", (operand_types, ()))
    probe = type(op).build(op.parameters._replace(partition=None), holder.args, [result_type])
    arrays = [array.astype(element_of(value).dtype) for array, value in zip(operands, op.operands, strict=True)]
    (results,), _ = OperatorRunner(probe).run(arrays)
    return results


def output_ratio(op: OperatorOp, factor: float = 1.0) -> Scale:
    """The input scale times a factor, over the output scale."""
    return quantise_scale(over_scale(scale_of(op.input) * factor, op.result))


def rescaled(values: Array, scale: Scale) -> Array:
    return apply_scale(values, *scale, Rounding.DOUBLE)


def saturated(steps: Array, result: SSAValue) -> Array:
    """Steps of a result's scale as its stored values."""
    element = element_of(result)
    return np.clip(steps + zero_point_of(result), element.min, element.max).astype(np.int64)


def leaky_relu(op: OperatorOp, alpha: float) -> Array:
    levels = centred_levels(op.input)
    below = rescaled(levels, output_ratio(op, abs(alpha)))
    return np.where(levels >= 0, rescaled(levels, output_ratio(op)), -below if alpha < 0 else below)


def hard_swish(op: OperatorOp) -> Array:
    """x times a gate that rises from 0 at -3 to 1 at 3, all in 16 bits."""
    fine = centred_levels(op.input) << 7
    fine_scale = single_scale(op.input) / np.float32(128)

    def narrow_scale(unit: np.float32) -> tuple[int, int]:
        multiplier, shift = quantise_scale(float(fine_scale / unit))
        return min((multiplier + (1 << 15)) >> 16, Element.I16.max), 31 - shift

    def times(values: Array, multiplier: int) -> Array:
        return (values * multiplier + (1 << 14)) >> 15

    def shifted_left(values: Array, amount: int) -> Array:
        return np.clip(values << amount, Element.I16.min, Element.I16.max)

    multiplier, exponent = narrow_scale(np.float32(3 / 32768))
    if exponent > 0:
        gate = shifted_left(times(shifted_left(fine, exponent - 1), multiplier), 1)
    else:
        gate = halved(times(fine, multiplier), -exponent)
    multiplier, exponent = narrow_scale(single_scale(op.result))
    product = ((gate + (1 << 15)) >> 1) * times(fine, multiplier)
    return halved(apply_scale(product, 1, 15, Rounding.TRUNCATE), -exponent)


def _inverse_root(value: int) -> int:
    """2^20 / sqrt(value), by five Newton steps in Q3.28."""

    def times(first: int, second: int) -> int:
        return (first * second + (1 << 30)) >> 31

    if value == 1:
        return 1 << 20
    pairs = (29 - value.bit_length()) // 2
    half = value << 2 * pairs - 2
    root = 1 << 28
    for _ in range(5):
        cube = min(times(times(root, root), root) << 6, Element.I32.max)
        root = (times(3 << 27, root) - times(half, cube)) << 3
    return times(times(root, round(2**30.5)), 1 << 9 + pairs)


def rsqrt(op: OperatorOp) -> Array:
    levels = centred_levels(op.input)
    multiplier, shift = quantise_scale(1 / float(np.sqrt(single_scale(op.input)) * single_scale(op.result)))
    roots = np.array([_inverse_root(max(level, 1)) for level in levels.tolist()])
    return np.where(levels > 0, rescaled(roots, Scale(multiplier, shift + 20)), 255)
