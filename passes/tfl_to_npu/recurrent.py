"""Operators with state."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.ops import Conv2DOp, Convolution
from ...dialects.scale_product import scale_product_of
from ...dialects.tensors import element_of, shape_of, size_of
from ...dialects.tfl.base import required_constant
from ...dialects.tfl.recurrent import CURVE_SCALE, GATE_SCALE, LstmOp
from ...hardware.arithmetic import apply_curve, quantise_scale
from ...hardware.geometry import POINT
from ...hardware.operations import Curve, Element, Function, Rounding, Scale
from ...hardware.output import Output
from ...hardware.packed import Packed
from .lowering import Lowering, rescaling_output, scale_of, stored, zero_point_of
from .sum_scales import gate_scales

Gates = tuple[int, ...]
_INPUT, _FORGET, _CELL, _OUTPUT = range(4)
_SIGMOIDS = (_INPUT, _FORGET, _OUTPUT)
_GATE_TO_CURVE = Scale(3, 0)
_ROWS_AT_ONCE = 32
"""Enough rows of input to pay for reading the weights. More would only cost memory."""
_LARGE_GATE = 8192
"""With this many weights in a gate, starting a kernel costs little beside reading them."""


def _projection(
    op: LstmOp,
    build: NpuBuilder,
    source: SSAValue,
    weights: Sequence[SSAValue],
    biases: Sequence[SSAValue],
    gates: Gates,
) -> Callable[[SSAValue], SSAValue]:
    """One convolution from values quantised as `source` to their share of some gates' sums."""
    stacked = np.concatenate([required_constant(weights[gate]) for gate in gates])[:, None, None]
    bias = np.concatenate([required_constant(biases[gate]) for gate in gates]) if biases else 0
    scales = gate_scales(source, [weights[gate] for gate in gates], scale_product_of(op))
    units = len(stacked) // len(gates)
    multipliers = np.repeat(scales.multipliers, units)
    shifts = np.repeat(scales.shifts, units)
    output = Output(channels=Output.pack_channels(bias, multipliers, shifts, len(stacked)), rounding=scales.rounding)
    # All steps share one record, and so one copy of the weights.
    record = Convolution(Packed.of(stacked), POINT, zero_point_of(source), output)
    return lambda rows: build.compute(Conv2DOp, record, [rows], Element.I16)


def _gate_curve(gate: int) -> Output:
    """The reference saturates a sum before its curve. The tanh is flat there; the sigmoid is clamped to match."""
    if gate == _CELL:
        return Output(_GATE_TO_CURVE, curve=Curve.TANH)
    low, high = apply_curve(np.array([-32768, 32767]) * _GATE_TO_CURVE.multiplier, Curve.SIGMOID).tolist()
    return Output(_GATE_TO_CURVE, curve=Curve.SIGMOID, clamp=(low, high))


def _activated(build: NpuBuilder, group: Gates, direct: SSAValue, recurrent: SSAValue) -> dict[int, SSAValue]:
    """Some gates, from the two halves of their sums. Neighbours with one curve share a kernel."""
    units = shape_of(direct)[3] // len(group)
    made: dict[int, SSAValue] = {}
    for curve, neighbours in groupby(group, _gate_curve):
        gates = list(neighbours)
        first, second = (build.slice(half, 3, len(made) * units, len(gates) * units) for half in (direct, recurrent))
        values = build.elementwise(Function.ADD, first, second, curve)
        made |= {gate: build.slice(values, 3, place * units, units) for place, gate in enumerate(gates)}
    return made


def _cell_clamp(op: LstmOp) -> tuple[int, int] | None:
    clip = float(np.float32(op.cell_clip))
    if not clip > 0:
        return None
    bound = int(min(clip / scale_of(op.cell_state), 32767))
    return -bound, bound


def _step(
    op: LstmOp, build: NpuBuilder, gate: Callable[[int], SSAValue], cell: SSAValue | None
) -> tuple[SSAValue, SSAValue]:
    """The new output state and cell state. Each value is made just before its use, so that few are alive."""
    cell_scale = scale_of(op.cell_state)

    def product(first: SSAValue, second: SSAValue, factor: float) -> SSAValue:
        return build.elementwise(Function.MUL, first, second, Output(quantise_scale(factor), rounding=Rounding.DOUBLE))

    added = product(gate(_INPUT), gate(_CELL), CURVE_SCALE**2 / cell_scale)
    forget = gate(_FORGET)
    if cell is None:
        cell = build.reshape(build.load(op.cell_state), shape_of(forget))
    cell = build.elementwise(Function.ADD, product(forget, cell, CURVE_SCALE), added, Output(clamp=_cell_clamp(op)))

    emit = gate(_OUTPUT)
    left_shift = round(math.log2(cell_scale / GATE_SCALE))
    to_curve = Scale(_GATE_TO_CURVE.multiplier << max(left_shift, 0), max(-left_shift, 0))
    squashed = build.requantize(cell, Output(to_curve, curve=Curve.TANH))
    output = rescaling_output(op.output_state, quantise_scale(CURVE_SCALE**2 / scale_of(op.output_state)))
    return build.elementwise(Function.MUL, squashed, emit, output, element_of(op.result)), cell


class LowerLstm(Lowering[LstmOp]):
    """Unrolled in time, with the whole batch at once: one convolution and seven small kernels for each step.

    The input's share of all gates is one more convolution, over many steps together. A single step with large
    weights takes the gates one by one, which needs far less memory and hardly more time.
    """

    ROOTS = (LstmOp,)

    def lower(self, op: LstmOp, build: NpuBuilder) -> SSAValue:
        sequence = build.with_rank(stored(build, op.input), 4)
        axis = 1 + op.time_axis
        steps = shape_of(sequence)[axis]
        batch = shape_of(sequence)[3 - axis]
        units = size_of(op.biases[0])
        one_by_one = steps == 1 and min(size_of(op.input_weights[0]), units * units) >= _LARGE_GATE
        groups: list[Gates] = [(gate,) for gate in range(4)] if one_by_one else [(*_SIGMOIDS, _CELL)]
        direct = {group: _projection(op, build, op.input, op.input_weights, op.biases, group) for group in groups}
        recurrent = {
            group: _projection(op, build, op.output_state, op.recurrent_weights, (), group) for group in groups
        }
        run = max(_ROWS_AT_ONCE // batch, 1)

        @cache
        def direct_sums(group: Gates, start: int) -> SSAValue:
            return direct[group](build.slice(sequence, axis, start, min(run, steps - start)))

        def gates_at(step: int, hidden: SSAValue) -> Callable[[int], SSAValue]:
            made: dict[int, SSAValue] = {}

            def gate(wanted: int) -> SSAValue:
                if wanted not in made:
                    group = next(group for group in groups if wanted in group)
                    sums = build.slice(direct_sums(group, step - step % run), axis, step % run, 1)
                    made.update(_activated(build, group, sums, recurrent[group](hidden)))
                return made[wanted]

            return gate

        hidden = build.reshape(build.load(op.output_state), (1, 1, batch, -1) if axis == 1 else (1, batch, 1, -1))
        cell: SSAValue | None = None
        outputs: list[SSAValue] = []
        for step in range(steps):
            hidden, cell = _step(op, build, gates_at(step, hidden), cell)
            outputs.append(hidden)
        assert cell is not None
        build.store(op.cell_state, cell)
        build.store(op.output_state, hidden)
        return build.concatenate(outputs, axis)


LOWERINGS = (LowerLstm(),)
