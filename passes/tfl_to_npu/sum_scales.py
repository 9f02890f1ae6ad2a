"""The multipliers that take sums of products to results, under either product of scales."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from xdsl.ir import Operation, SSAValue

from ...dialects.npu.target import ScaleProduct
from ...dialects.quant import quantisation_of
from ...dialects.scale_product import scale_product_of
from ...dialects.tensors import element_of
from ...dialects.tfl.matmul import BatchMatMulOp
from ...dialects.tfl.recurrent import GATE_SCALE, LstmOp
from ...dialects.tfl.windows import FullyConnectedOp, WeightedOp, over_result_scale, scale_products
from ...hardware.arithmetic import Array, quantise_scales
from ...hardware.operations import Element, Rounding
from .lowering import scale_of


class SumScales(NamedTuple):
    multipliers: Array
    shifts: Array
    rounding: Rounding


def _quantised(factors: Array, is_wide: bool) -> SumScales:
    multipliers, shifts = quantise_scales(factors)
    if not is_wide:
        return SumScales(multipliers, shifts, Rounding.DOUBLE)
    # A 64-bit sum is scaled by the top 16 bits of the multiplier, and rounded once.
    return SumScales(np.minimum((multipliers + (1 << 15)) >> 16, 32767), shifts - 16, Rounding.NATURAL)


def _in_precision(products: Array, precision: ScaleProduct) -> Array:
    return products.astype(np.float32).astype(np.float64) if precision is ScaleProduct.FLOAT32 else products


def _has_one_multiplier(op: WeightedOp | BatchMatMulOp) -> bool:
    """Only there do the runtimes differ. A signed convolution has one for each channel, even with a single scale."""
    is_unsigned = element_of(op.input) is Element.U8
    if isinstance(op, FullyConnectedOp):
        return not is_unsigned and len(quantisation_of(op.weights).scales) == 1
    return is_unsigned or isinstance(op, BatchMatMulOp)


def sum_scales(op: WeightedOp | BatchMatMulOp, precision: ScaleProduct) -> SumScales:
    products = _in_precision(scale_products(op), precision if _has_one_multiplier(op) else ScaleProduct.DOUBLE)
    is_wide = op.has_wide_sums if isinstance(op, WeightedOp) else element_of(op.input) is Element.I16
    return _quantised(over_result_scale(op, products), is_wide)


def gate_scales(source: SSAValue, weights: Sequence[SSAValue], precision: ScaleProduct) -> SumScales:
    """For the share of each of an LSTM's gates that comes from `source`."""
    products = _in_precision(np.array([scale_of(gate) for gate in weights]) * scale_of(source), precision)
    return _quantised(products / GATE_SCALE, element_of(source) is Element.I16)


def _real_multipliers(op: WeightedOp | BatchMatMulOp | LstmOp, precision: ScaleProduct) -> Array:
    if isinstance(op, LstmOp):
        direct = gate_scales(op.input, op.input_weights, precision)
        parts = [direct, gate_scales(op.output_state, op.recurrent_weights, precision)]
    else:
        parts = [sum_scales(op, precision)]
    return np.concatenate([part.multipliers / 2.0**part.shifts for part in parts])


def scale_product_remark(op: Operation) -> str | None:
    """For a 16-bit layer whose multiplier depends on the runtime. With 8 bits, a result very seldom shows it."""
    if not isinstance(op, WeightedOp | BatchMatMulOp | LstmOp) or op.parameters.partition is None:
        return None
    if element_of(op.input) is not Element.I16:
        return None
    if np.array_equal(_real_multipliers(op, ScaleProduct.DOUBLE), _real_multipliers(op, ScaleProduct.FLOAT32)):
        return None
    if scale_product_of(op) is ScaleProduct.DOUBLE:
        return (
            "its multiplier depends on the runtime, and is that of LiteRT and of TFLite Micro since October 2026. "
            "To match TFLite Micro up to August 2026, use --scale-product float32."
        )
    return (
        "its multiplier depends on the runtime, and is that of TFLite Micro up to August 2026. "
        "To match LiteRT, and TFLite Micro since October 2026, use --scale-product double."
    )
