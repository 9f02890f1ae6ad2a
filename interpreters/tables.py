"""The two tfl ops that are no builtins, and so have no kernel in LiteRT."""

import numpy as np

from ..dialects.quant import quantisation_of
from ..dialects.tensors import element_of
from ..dialects.tfl.base import required_constant
from ..dialects.tfl.look_up import LookUpOp, RescaleOp
from ..hardware.arithmetic import Array


def evaluate(op: LookUpOp | RescaleOp, stored: Array) -> Array:
    values = stored.astype(np.int64)
    if isinstance(op, LookUpOp):
        return np.asarray(required_constant(op.table)[values - element_of(op.input).min])
    multiplier, shift = op.scale
    element = element_of(op.result)
    scaled = (values * multiplier + (1 << shift - 1)) >> shift
    return np.clip(scaled + quantisation_of(op.result).zero_point, element.min, element.max).astype(element.dtype)
