"""An 8-bit sum or product with a constant for each channel, as ends a layer normalisation.

As a depthwise convolution of one tap it takes the output stage 0.5 cycles an element, in place of 1.5 or 0.75.
"""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import bytes_of, element_of, shape_of, size_of
from ...hardware import datapath
from ...hardware.arithmetic import MAX_WEIGHT, Array, apply_scale, quantise_scale
from ...hardware.geometry import OUTPUT_GROUP, POINT
from ...hardware.operations import UNIT, Function, OperandScales, Rounding
from ...hardware.output import Output
from ...hardware.packed import Packed
from ..rewriting import Pattern
from .room import Room

_FEWEST_PIXELS = 64
"""With fewer, fetching the weights and scale records takes as long as they save."""
_WEIGHTS_TO_TRY = range(MAX_WEIGHT, MAX_WEIGHT - 64, -1)
"""A bias counts in fractions of a step of the input, and each weight gives other fractions."""
_LARGEST_BIAS = 1 << 30
_FAR = 1 << 10
"""So large an operand shows its factor to ten more bits."""


def _sum_forms(op: npu.ElementwiseOp, index: int, constants: Array) -> Array | None:
    """For each constant, a weight, a bias, a multiplier and a shift that give the op's result for every input."""
    function, zero_points, scales, output = op.parameters
    element = element_of(op.operands[index])
    levels = np.arange(element.min, element.max + 1) - zero_points[index]
    order = slice(None, None, -1 if index else 1)
    low, high = (bound - output.zero_point for bound in output.bounds(element_of(op.result)))
    operands = (levels, constants[:, None])[order]
    results = datapath.elementwise(function, operands, element, scales, output.scale, output.rounding)
    wanted = np.clip(results, low, high)

    first, second = [np.array(_FAR), constants][order]
    first, second = datapath.align_operands(first, second, scales or OperandScales(), element)
    rise, offsets = [first, second if function is Function.ADD else -second][order]
    slope = abs(float(rise)) / _FAR * output.scale.multiplier / 2**output.scale.shift
    if not 0 < slope < MAX_WEIGHT:
        return None
    forms = np.zeros((len(constants), 4), np.int64)
    left = np.arange(len(constants))
    for size in _WEIGHTS_TO_TRY:
        weight = size * int(np.sign(rise))
        biases = np.rint(offsets[left] * (size * _FAR / abs(float(rise)))).astype(np.int64)
        scale = quantise_scale(slope / size)
        results = np.clip(apply_scale(weight * levels + biases[:, None], *scale, Rounding.NATURAL), low, high)
        forms[left] = (weight, 0, *scale)
        forms[left, 1] = biases
        left = left[(results != wanted[left]).any(1)]
        if not len(left):
            return forms if np.abs(forms[:, 1]).max() < _LARGEST_BIAS else None
    return None


class ApplyConstantsByDepthwise(Pattern[npu.ElementwiseOp]):
    """A convolution cannot overwrite its input, so this is only done below the model's peak of memory."""

    ROOTS = (npu.ElementwiseOp,)

    def __init__(self, room: Room) -> None:
        self._room = room

    def _variable(self, op: npu.ElementwiseOp) -> int | None:
        """Which operand is not the constant, if the op suits and gains."""
        shape = shape_of(op.result)
        if op.parameters.function not in (Function.ADD, Function.SUB, Function.MUL) or not 1 < len(shape) <= 4:
            return None
        if (element_of(op.input).bits, element_of(op.result).bits) != (8, 8) or op.output.channels is not None:
            return None
        if shape[-1] < OUTPUT_GROUP or size_of(op.result) < _FEWEST_PIXELS * shape[-1]:
            return None
        for index, (variable, constant) in enumerate(zip(op.operands, reversed(op.operands), strict=True)):
            is_for_channels = size_of(constant) == shape_of(constant)[-1] == shape[-1]
            if is_for_channels and isinstance(constant.owner, npu.ConstantOp) and shape_of(variable) == shape:
                return index if 2 * bytes_of(variable) < self._room.peak_bytes else None
        return None

    def rewrite(self, op: npu.ElementwiseOp, build: NpuBuilder) -> SSAValue | None:
        if (index := self._variable(op)) is None or (stored := npu.constant_value(op.operands[1 - index])) is None:
            return None
        element = element_of(op.operands[index])
        if not element.min <= op.zero_points[index] <= element.max:
            return None
        constants = stored.astype(np.int64).ravel() - op.zero_points[1 - index]
        output = op.output._replace(scale=UNIT, fits=False)
        if op.parameters.function is Function.MUL:
            if np.abs(constants).max() > MAX_WEIGHT:
                return None
            weights = constants
            output = output._replace(channels=Output.pack_channels(0, *op.output.scale, len(constants)))
        else:
            distinct, places = np.unique(constants, return_inverse=True)
            if (forms := _sum_forms(op, index, distinct)) is None:
                return None
            weights = forms[places, 0]
            output = output._replace(channels=Packed.of(forms[places, 1:]), rounding=Rounding.NATURAL)
        source = build.with_rank(op.operands[index], 4)
        zero_point = op.zero_points[index]
        taps = weights.reshape(-1, 1, 1, 1)
        result = build.conv2d(source, taps, POINT, output, element_of(op.result), zero_point, depthwise=True)
        return build.reshape(result, shape_of(op.result))
