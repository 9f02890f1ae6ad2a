"""Operators with state."""

import math

import numpy as np
from xdsl.ir import SSAValue

from ..constraints import constraint, mismatch, outside
from ..quant import optional_quantisation_of, quantisation_of
from ..sum_bounds import Sums, weighted_sums
from ..tensors import Dims, element_of, optional_element_of, shape_of, size_of
from . import rules
from .accessors import Operand, OperandList, Option, OptionalOperand
from .base import FusedOp, VariableOp, constant_value, operator_traits, required_constant, why_not_constant
from .open_shapes import ranked_shape
from .traits import UpdatesVariables
from .windows import MAX_SUM_FACTOR, centred_span

GATE_SCALE = 2.0**-12
"""The unit of a gate's sum."""
CURVE_SCALE = 2.0**-15
"""The unit of a sigmoid's or a tanh's result."""
MAX_STEPS = 4096

_SEQUENCE_RANK = 3
_CELL_EXPONENTS = range(-16, -5)
_LEAST_OUTPUT_SCALE = 2.0**-24
_GATES = 4
_FORGET_GATE = 1
_MOST_INTERMEDIATES = 5


class LstmOp(FusedOp):
    """A long short-term memory cell, run over each step of a sequence. It updates its two states in place.

    Weights and biases are listed for the input, forget, cell and output gates, in that order.
    """

    name = "tfl.unidirectional_sequence_lstm"
    input_weights = OperandList(1, _GATES)
    recurrent_weights = OperandList(5, _GATES)
    peephole_weights = OperandList(9, _GATES - 1)
    biases = OperandList(12, _GATES)
    projection_weights = OptionalOperand(16)
    projection_bias = OptionalOperand(17)
    output_state = Operand(18)
    cell_state = Operand(19)
    layer_norm_weights = OperandList(20, _GATES)
    cell_clip = Option[float]()
    time_major = Option[bool]()
    diagonal_recurrent_tensors = Option[bool]()
    OPTIONS = "UnidirectionalSequenceLSTMOptions"
    OPERANDS = (layer_norm_weights.index, layer_norm_weights.index + _GATES + _MOST_INTERMEDIATES)
    OPTIONAL = (
        # A cell may derive its input gate from its forget gate.
        *(operands.index for operands in (input_weights, recurrent_weights, biases)),
        *peephole_weights.indices,
        projection_weights.index,
        projection_bias.index,
    )
    traits = operator_traits(UpdatesVariables())

    @property
    def time_axis(self) -> int:
        return 0 if self.time_major else 1

    def derive_shapes(self) -> list[Dims]:
        *outer, _ = ranked_shape(self.input, _SEQUENCE_RANK)
        _, outputs = ranked_shape(self.recurrent_weights[_FORGET_GATE], rules.MATRIX_RANK)
        return [(*outer, outputs)]


_GATE_PARAMETERS = (*LstmOp.input_weights.indices, *LstmOp.recurrent_weights.indices, *LstmOp.biases.indices)
_EXTRAS = {
    "a peephole": LstmOp.peephole_weights.indices,
    "a projection": (LstmOp.projection_weights.index, LstmOp.projection_bias.index),
    "layer normalisation": LstmOp.layer_norm_weights.indices,
}


def gate_factor(source: SSAValue, weights: SSAValue) -> float:
    return quantisation_of(source).scale * quantisation_of(weights).scale / GATE_SCALE


@constraint("The input and the result have rank 3, and the forget gate's weights rank 2.", blocking=True)
def lstm_rank(op: LstmOp) -> str | None:
    forget_weights = (op.input_weights[_FORGET_GATE], op.recurrent_weights[_FORGET_GATE])
    fault = rules.rank_fault("a rank", (op.input, op.result), _SEQUENCE_RANK)
    return fault or rules.rank_fault("a weight rank", forget_weights, rules.MATRIX_RANK)


@constraint("All gates have one number of units, which the input, the states and the result fit.", blocking=True)
def lstm_shapes(op: LstmOp) -> str | None:
    *outer, depth = shape_of(op.input)
    units, outputs = shape_of(op.recurrent_weights[_FORGET_GATE])
    batch = outer[1 - op.time_axis]
    if op.projection_weights is None:
        outputs = units
    diagonal = op.diagonal_recurrent_tensors
    for indices, what, shape in (
        (LstmOp.input_weights.indices, "input weights of", (units, depth)),
        (() if diagonal else LstmOp.recurrent_weights.indices, "recurrent weights of", (units, outputs)),
        (LstmOp.biases.indices, "a bias of", (units,)),
    ):
        for value in map(op.optional_input, indices):
            if value is not None and (fault := rules.shape_mismatch(what, shape, value)):
                return fault
    return (
        mismatch("an output state size of", batch * outputs, size_of(op.output_state))
        or mismatch("a cell state size of", batch * units, size_of(op.cell_state))
        or rules.shape_mismatch("a result of", (*outer, outputs), op.result)
    )


@constraint(
    "There are four full gates and a TANH cell, with no peephole, projection or layer normalisation.", blocking=True
)
def plain_lstm(op: LstmOp) -> str | None:
    if any(op.optional_input(index) is None for index in _GATE_PARAMETERS):
        return "one of the four gates lacks its weights or its bias"
    for what, indices in _EXTRAS.items():
        if any(op.optional_input(index) is not None for index in indices):
            return f"the cell has {what}"
    if op.diagonal_recurrent_tensors:
        return "the recurrent weights are diagonal"
    return mismatch("the activation", "TANH", op.activation)


@constraint("The two states are variables, and the cell state is i16.", blocking=True)
def lstm_states(op: LstmOp) -> str | None:
    if op.output_state is op.cell_state:
        return "the output state and the cell state are one tensor, not two"
    for role, state in (("output", op.output_state), ("cell", op.cell_state)):
        if not isinstance(state.owner, VariableOp):
            return f"the {role} state is not a variable tensor"
    return mismatch("a cell state of", "i16", rules.type_name(op.cell_state))


@constraint(
    "Weights are i8 with one positive scale and the zero point 0. Biases are i32, or i64 with 16-bit feature maps.",
    blocking=True,
)
def lstm_parameters(op: LstmOp) -> str | None:
    for weights in (*op.input_weights, *op.recurrent_weights):
        quantisation = optional_quantisation_of(weights)
        role = rules.role_of(op, weights)
        if optional_element_of(weights) is not rules.I8:
            return f"the weights in {role} are {rules.type_name(weights)}, not i8"
        if quantisation is None:
            return f"the weights in {role} have no quantisation"
        if fault := (
            mismatch(f"{role} to have a scale count of", 1, len(quantisation.scales))
            or mismatch(f"{role} to have the zero point", 0, quantisation.zero_point)
            or rules.scale_fault(weights, subject=role)
        ):
            return fault
    expected = "i64" if element_of(op.input) is rules.I16 else "i32"
    for bias in op.biases:
        if rules.type_name(bias) != expected:
            return f"the bias in {rules.role_of(op, bias)} is {rules.type_name(bias)}, not {expected}"
    return None


@constraint("Weights and biases are dense constants.", blocking=True)
def constant_gates(op: LstmOp) -> str | None:
    for index in _GATE_PARAMETERS:
        if constant_value(op.operands[index]) is None:
            return f"operand {index} {why_not_constant(op.operands[index])}"
    return None


@constraint("The cell state's scale is a power of two from 2^-16 to 2^-6, and the output state's is at least 2^-24.")
def state_scales(op: LstmOp) -> str | None:
    cell = quantisation_of(op.cell_state).scale
    output = quantisation_of(op.output_state).scale
    power = math.log2(cell)
    if abs(power - round(power)) > rules.EXPONENT_TOLERANCE or round(power) not in _CELL_EXPONENTS:
        return f"the cell state's scale is {cell:.6g}, not a power of two from 2^-16 to 2^-6"
    if output >= _LEAST_OUTPUT_SCALE:
        return None
    return f"the output state's scale is {output:.6g}, which is below 2^-24"


def _gate_fault(source: SSAValue, weights: SSAValue, bias: SSAValue | None) -> str | None:
    element = element_of(source)
    factor = gate_factor(source, weights)
    products = weighted_sums(required_constant(weights), centred_span(source))
    biases = np.zeros(1, np.int64) if bias is None else required_constant(bias)
    sums = Sums(products, biases, [np.array([factor])], element, is_wide=element is rules.I16)
    return rules.ratio_fault("a gate's rescale", factor, MAX_SUM_FACTOR) or sums.overflow() or sums.scaling_overflow()


@constraint(
    "A gate's rescale is below 128. No input can take its sum, with or without the bias, past 32 bits, or 40 with "
    "16-bit feature maps, or make the reference wrap at 32 bits while it scales that sum."
)
def gate_range(op: LstmOp) -> str | None:
    for direct, recurrent, bias in zip(op.input_weights, op.recurrent_weights, op.biases, strict=True):
        if fault := _gate_fault(op.input, direct, bias) or _gate_fault(op.output_state, recurrent, None):
            return fault
    return None


@constraint(f"A sequence has at most {MAX_STEPS} steps, as each one is unrolled.")
def sequence_length(op: LstmOp) -> str | None:
    return outside("a sequence length", shape_of(op.input)[op.time_axis], 1, MAX_STEPS)


LstmOp.CONSTRAINTS = (lstm_rank, lstm_shapes)
INTEGER_LSTM = (
    rules.types(rules.I8, rules.I16, operands=(LstmOp.input, LstmOp.output_state)),
    plain_lstm,
    lstm_states,
    rules.quantised((LstmOp.input, LstmOp.output_state, LstmOp.cell_state)),
    rules.not_empty,
    lstm_parameters,
)
"""The form that TFLite Micro runs in integers."""
LstmOp.SUPPORT = (*INTEGER_LSTM, constant_gates, rules.symmetric_int16, state_scales, gate_range, sequence_length)

OPS = (LstmOp,)
