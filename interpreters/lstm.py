"""The integer UNIDIRECTIONAL_SEQUENCE_LSTM, as TFLite Micro computes it.

This is a reference, so it shares no arithmetic with the lowerings or the simulator.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from xdsl.ir import SSAValue

from ..dialects.constraints import violations
from ..dialects.quant import quantisation_of
from ..dialects.tensors import shape_of
from ..dialects.tfl.base import OperatorOp
from ..dialects.tfl.recurrent import INTEGER_LSTM, LstmOp
from ..hardware.arithmetic import Array
from .tflite_micro import multiply_32, multiply_64, product_of_scales


@cache
def _logistic_table() -> Array:
    """The logistic function at steps of 1/24 in Q0.16, with each knot moved by half of its chord's error."""
    exact = 65536 / (1 + np.exp(-np.arange(511) / 48))
    knots, middles = exact[::2], exact[1::2]
    lowered = knots[:-1] - ((knots[:-1] + knots[1:]) / 2 - middles) / 2
    return np.append(np.rint(lowered), 65535).astype(np.int64)


def _interpolated(magnitudes: Array, step: int, beyond: int) -> Array:
    knots, rest = np.divmod(magnitudes, step)
    left, right = (_logistic_table().take(knots + side, mode="clip") for side in (0, 1))
    return np.where(knots < 255, left * (step - rest) + right * rest, beyond)


def _sigmoid(values: Array) -> Array:
    """From Q3.12 to Q0.15."""
    upper = (_interpolated(np.abs(3 * values), 512, 32767 * 1024) + 512) // 1024
    return np.where(values < 0, 32768 - upper, upper)


def _tanh(values: Array, power: int) -> Array:
    """From units of 2**power to Q0.15."""
    arguments = np.floor(3 * values * 2.0 ** (power + 12) + 0.5).astype(np.int64)
    magnitudes = _interpolated(np.abs(arguments), 256, 65535 * 256) - 2**23
    return np.where(arguments < 0, 127 - magnitudes, magnitudes + 128) // 256


def _saturated(values: Array) -> Array:
    return np.clip(values, -32768, 32767)


def has_integer_lstm(op: OperatorOp) -> bool:
    """Whether the operator is an LSTM of the integer form that TFLite Micro runs."""
    return isinstance(op, LstmOp) and not violations(op, INTEGER_LSTM)


def run_lstm(op: OperatorOp, operands: Sequence[Array | None]) -> tuple[Array, Array, Array]:
    """The output, the new output state and the new cell state."""
    assert isinstance(op, LstmOp)
    arrays = {value: array for value, array in zip(op.operands, operands, strict=False) if array is not None}
    wide = {value: array.astype(np.int64) for value, array in arrays.items()}
    dtype = arrays[op.input].dtype
    multiply = multiply_64 if dtype == np.int16 else multiply_32

    def project(values: Array, source: SSAValue, weights: SSAValue, bias: Array | int) -> Array:
        quantisation = quantisation_of(source)
        factor = product_of_scales(op, source, weights) * 4096
        return _saturated(multiply((values - quantisation.zero_point) @ wide[weights].T + bias, factor))

    sequence = np.moveaxis(wide[op.input], op.time_axis, 0)
    hidden, cell = (wide[state].reshape(sequence.shape[1], -1) for state in (op.output_state, op.cell_state))
    state, cell_scale = quantisation_of(op.output_state), quantisation_of(op.cell_state).scale
    limits = np.iinfo(dtype)
    outputs: list[Array] = []
    for values in sequence:
        admit, forget, candidate, emit = (
            _saturated(project(values, op.input, direct, wide[bias]) + project(hidden, op.output_state, recurrent, 0))
            for direct, recurrent, bias in zip(op.input_weights, op.recurrent_weights, op.biases, strict=True)
        )
        kept = _saturated(multiply_32(_sigmoid(forget) * cell, 2.0**-15))
        added = _saturated(multiply_32(_sigmoid(admit) * _tanh(candidate, -12), 2.0**-30 / cell_scale))
        cell = _saturated(kept + added)
        if op.cell_clip > 0:
            bound = int(min(float(np.float32(op.cell_clip)) / cell_scale, 32767))
            cell = np.clip(cell, -bound, bound)
        product = _sigmoid(emit) * _tanh(cell, round(math.log2(cell_scale)))
        hidden = np.clip(multiply_32(product, 2.0**-30 / state.scale) + state.zero_point, limits.min, limits.max)
        outputs.append(hidden)
    return (
        np.stack(outputs, op.time_axis).astype(dtype),
        hidden.astype(dtype).reshape(shape_of(op.output_state)),
        cell.astype(np.int16).reshape(shape_of(op.cell_state)),
    )
