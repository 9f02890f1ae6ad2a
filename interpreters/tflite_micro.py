"""The kernels that LiteRT lacks, or on which it disagrees with TFLite Micro, as TFLite Micro computes them.

This is a reference, so it shares no arithmetic with the lowerings or the simulator.
"""

import math
from collections.abc import Sequence

import numpy as np
from xdsl.ir import Operation, SSAValue

from ..dialects.constraints import place_of
from ..dialects.npu.target import ScaleProduct
from ..dialects.quant import optional_quantisation_of, quantisation_of
from ..dialects.scale_product import scale_product_of
from ..dialects.tensors import dtype_of, shape_of
from ..dialects.tfl.elementwise import QuantizeOp, SquaredDifferenceOp
from ..dialects.tfl.rules import ACTIVATION_RANGES
from ..dialects.tfl.tables import schema
from ..dialects.tfl.weights import is_int4, weight_values
from ..dialects.tfl.windows import FullyConnectedOp
from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError


def product_of_scales(op: Operation, source: SSAValue, weights: SSAValue) -> float:
    """For a kernel with a single multiplier. Up to August 2026, TFLite Micro took this product in float32."""
    precision = np.float32 if scale_product_of(op) is ScaleProduct.FLOAT32 else np.float64
    with np.errstate(over="ignore"):
        product = precision(quantisation_of(source).scale) * precision(quantisation_of(weights).scale)
    if np.isinf(product):
        raise NpuError(f"{place_of(op)}: the product of its scales is too large for {precision.__name__}")
    return float(product)


def split_factor(factor: float) -> tuple[int, int]:
    """A Q0.31 mantissa and a power of two."""
    mantissa, exponent = math.frexp(factor)
    fixed = math.floor(mantissa * 2**31 + 0.5)
    if fixed == 2**31:
        fixed = fixed // 2
        exponent = exponent + 1
    return (fixed, exponent) if exponent >= -31 else (0, 0)


def multiply_32(values: Array, factor: float) -> Array:
    """The high half of a doubled product, rounded, and then a rounding division by a power of two."""
    mantissa, exponent = split_factor(factor)
    high = ((values << max(exponent, 0)).astype(np.int32).astype(np.int64) * mantissa + 2**30) >> 31
    divisor = 1 << max(-exponent, 0)
    return np.sign(high) * ((np.abs(high) + divisor // 2) // divisor)


def multiply_64(values: Array, factor: float) -> Array:
    """For 64-bit sums the mantissa is cut to 16 bits, and there is one rounding."""
    mantissa, exponent = split_factor(factor)
    short = min((mantissa + 2**15) >> 16, 0x7FFF)
    return (values * short + (1 << 14 - exponent)) >> 15 - exponent


def _has_usable_scales(value: SSAValue) -> bool:
    quantisation = optional_quantisation_of(value)
    return quantisation is not None and bool(((quantisation.scales >= 0) & np.isfinite(quantisation.scales)).all())


def _ratio(numerator: float, denominator: float) -> float:
    """On a PC, the kernels turn a ratio that is infinite or not a number into the multiplier 0."""
    return numerator / denominator if denominator else 0


def has_integer_fully_connected(op: FullyConnectedOp) -> bool:
    """Whether the operator is one of the integer forms that TFLite Micro runs, or at 16 bits would with i8 weights."""
    if not all(map(_has_usable_scales, (op.input, op.weights, op.result))) or op.scales_in_floating_point:
        return False
    if op.activation not in (ACTIVATION_RANGES if quantisation_of(op.result).scale else ("NONE",)):
        return False
    has_weights = weight_values(op.weights) is not None if is_int4(op.weights) else dtype_of(op.weights) == np.int8
    types = [str(dtype_of(tensor)) for tensor in (op.input, op.result)]
    return has_weights and types in (["int8"] * 2, ["int16"] * 2) and not op.format_of_weights


def fully_connected(op: FullyConnectedOp, operands: Sequence[Array | None]) -> Array:
    values, weights, bias = (*operands, None)[:3]
    if is_int4(op.weights):
        weights = weight_values(op.weights)
    assert values is not None
    assert weights is not None
    source, kernel, target = (quantisation_of(tensor) for tensor in (op.input, op.weights, op.result))
    weights = weights.reshape(len(weights), -1)
    rows = values.reshape(-1, weights.shape[1]).astype(np.int64) - source.zero_point
    totals = rows @ (weights.astype(np.int64) - kernel.zero_point).T
    if bias is not None:
        totals += bias.ravel()
    has_narrow_bias = op.quantized_bias_type == schema.TensorType.INT32 if bias is None else bias.itemsize == 4
    is_wide = values.dtype == np.int16 and not has_narrow_bias
    multiply = multiply_64 if is_wide else multiply_32
    if len(kernel.scales) == 1:
        totals = multiply(totals, _ratio(product_of_scales(op, op.input, op.weights), target.scale))
    else:
        factors = (_ratio(source.scale * scale, target.scale) for scale in kernel.scales.tolist())
        totals = np.stack([multiply(column, factor) for column, factor in zip(totals.T, factors, strict=True)], 1)
    limits = np.iinfo(values.dtype)
    bounds = [limits.min, limits.max]
    for side, real in enumerate(ACTIVATION_RANGES[op.activation]):
        if real is not None:
            with np.errstate(over="ignore"):
                steps = float(np.float32(real) / target.scales[0])
            level = target.zero_point + int(math.copysign(math.floor(min(abs(steps), 2**20) + 0.5), steps))
            bounds[side] = min(max(level, limits.min), limits.max)
    low, high = bounds
    return np.clip(totals + target.zero_point, low, high).astype(values.dtype).reshape(shape_of(op.result))


def has_widening_quantize(op: QuantizeOp) -> bool:
    return dtype_of(op.input) == np.int8 and dtype_of(op.result) == np.int32 and not op.unsupported()


def quantize(op: QuantizeOp, values: Array) -> Array:
    """From i8 to i32."""
    source = quantisation_of(op.input)
    factor = _ratio(source.scale, quantisation_of(op.result).scale)
    return np.asarray(multiply_32(values.astype(np.int64) - source.zero_point, factor), np.int32)


def has_int16_squared_difference(op: SquaredDifferenceOp) -> bool:
    return dtype_of(op.input) == np.int16 and not op.unsupported()


def squared_difference(op: SquaredDifferenceOp, operands: Sequence[Array | None]) -> Array:
    """Of i16 tensors, which are halved and brought to one scale first."""
    scales = [quantisation_of(operand).scale for operand in op.operands]
    common = 2 * max(scales)
    first, second = (
        multiply_32(np.asarray(values, np.int64), _ratio(scale, common))
        for values, scale in zip(operands, scales, strict=True)
    )
    squares = multiply_32(np.asarray((first - second) ** 2), common * common / quantisation_of(op.result).scale)
    limits = np.iinfo(np.int16)
    return np.asarray(np.clip(squares, limits.min, limits.max), np.int16)
