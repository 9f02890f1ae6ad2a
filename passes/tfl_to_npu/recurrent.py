"""Operators with state."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.ops import Conv2DOp, Convolution
from ...dialects.npu.target import Goal, target_of
from ...dialects.scale_product import scale_product_of
from ...dialects.tensors import bytes_of, element_of, shape_of, size_of
from ...dialects.tfl.base import required_constant
from ...dialects.tfl.recurrent import CURVE_SCALE, GATE_SCALE, LstmOp
from ...hardware.arithmetic import apply_curve, quantise_scale
from ...hardware.geometry import POINT
from ...hardware.operations import Curve, Element, Function, Rounding, Scale
from ...hardware.output import Output
from ...hardware.packed import Packed
from ..growth import original_of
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
_FREE_BYTES = 512
"""Sums of up to this size are not worth more kernels."""
_SEQUENCES_TO_SUMS = 4
"""Unless the goal is size, the gates' sums may take this fraction of the layer's input and output."""
_TOGETHER: Sequence[Gates] = ((*_SIGMOIDS, _CELL),)
_IN_THREE: Sequence[Gates] = ((_INPUT, _FORGET), (_CELL,), (_OUTPUT,))
_ONE_BY_ONE: Sequence[Gates] = tuple((gate,) for gate in range(4))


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


def _room_for_sums(op: LstmOp) -> float:
    """The bytes that the gates' sums may take: little beyond what the model needs anyway, unless it was given more."""
    module = op.get_toplevel_object()
    assert isinstance(module, ModuleOp)
    assert op.parent is not None
    target = target_of(module)
    given = target.sram_limit or target.system.arena_cache_size
    own = bytes_of(op.input) + bytes_of(op.result)
    if target.system.has_dedicated_cache:
        return math.inf
    # Constants have no operands, and take no room in the arena.
    largest = max(bytes_of(result) for other in op.parent.ops if other.operands for result in other.results)
    if target.goal is Goal.SIZE:
        return max(_FREE_BYTES, largest - own)
    # Holding the weights gains far more, so they come first.
    weights = sum(map(bytes_of, (*op.input_weights, *op.recurrent_weights)))
    offered = (given - own - weights) / 2 if given else 0
    return max(_FREE_BYTES, own / _SEQUENCES_TO_SUMS, largest - own, offered)


def _grouping(op: LstmOp, steps: int, batch: int) -> tuple[Sequence[Gates], int]:
    """Which gates share their convolutions, and for how many steps at once the input's share is made."""
    units = size_of(op.biases[0])
    gate_bytes = batch * units * Element.I16.size
    gates_in_room = min(_room_for_sums(original_of(op)) / gate_bytes, 4 * (_ROWS_AT_ONCE + 1))
    # The recurrent share takes as much room as one step of the input's.
    run = min(int(gates_in_room) // 4 - 1, max(_ROWS_AT_ONCE // batch, 1), steps)
    is_large = min(size_of(op.input_weights[0]), units * units) >= _LARGE_GATE
    if is_large and (steps == 1 or run < 1):
        return _ONE_BY_ONE, 1
    return (_TOGETHER, run) if run >= 1 else (_IN_THREE, 1)


class LowerLstm(Lowering[LstmOp]):
    """Unrolled in time, with the whole batch at once: one convolution and seven small kernels for each step.

    The input's share of all gates is one more convolution, over as many steps as there is room for. With no room
    for one, the gates go in three groups. With large weights they go one by one, which takes hardly more time.
    """

    ROOTS = (LstmOp,)

    def lower(self, op: LstmOp, build: NpuBuilder) -> SSAValue:
        sequence = build.with_rank(stored(build, op.input), 4)
        axis = 1 + op.time_axis
        steps = shape_of(sequence)[axis]
        batch = shape_of(sequence)[3 - axis]
        groups, run = _grouping(op, steps, batch)
        direct = {group: _projection(op, build, op.input, op.input_weights, op.biases, group) for group in groups}
        recurrent = {
            group: _projection(op, build, op.output_state, op.recurrent_weights, (), group) for group in groups
        }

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
