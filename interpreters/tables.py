"""The two tfl ops that are no builtins, and so have no kernel in LiteRT."""

import numpy as np

from ..dialects.quant import quantisation_of
from ..dialects.tensors import element_of
from ..dialects.tfl.base import required_constant
from ..dialects.tfl.look_up import LookUpOp, QuantizeBitsOp, RescaleOp
from ..hardware.arithmetic import Array


def _quantised(op: QuantizeBitsOp, reals: Array) -> Array:
    quantisation = quantisation_of(op.result)
    element = element_of(op.result)
    with np.errstate(over="ignore"):
        steps = np.nan_to_num(reals / np.float32(quantisation.scale)).astype(np.float64)
    rounded = np.sign(steps) * np.floor(np.abs(steps) + 0.5)
    return np.clip(rounded + quantisation.zero_point, element.min, element.max).astype(element.dtype)


def evaluate(op: LookUpOp | RescaleOp | QuantizeBitsOp, stored: Array) -> Array:
    if isinstance(op, QuantizeBitsOp):
        return _quantised(op, stored)
    values = stored.astype(np.int64)
    if isinstance(op, LookUpOp):
        return np.asarray(required_constant(op.table)[values - element_of(op.input).min])
    multiplier, shift = op.scale
    element = element_of(op.result)
    scaled = (values * multiplier + (1 << shift - 1)) >> shift
    return np.clip(scaled + quantisation_of(op.result).zero_point, element.min, element.max).astype(element.dtype)
