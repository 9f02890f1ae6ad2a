"""The reference for TFLite operators: LiteRT's reference kernels, one operator at a time."""

from collections.abc import Sequence

import numpy as np
from xdsl.ir import SSAValue

from ..backends.tflite import ModelWriter
from ..dialects import tfl
from ..dialects.constraints import place_of
from ..dialects.effects import is_variable
from ..dialects.npu.ops import VariableOp
from ..dialects.quant import optional_quantisation_of
from ..dialects.tensors import bytes_of, dtype_of, is_tensor
from ..dialects.tfl.elementwise import QuantizeOp, SquaredDifferenceOp
from ..dialects.tfl.model import Model
from ..dialects.tfl.recurrent import LstmOp
from ..dialects.tfl.reductions import SoftmaxOp
from ..dialects.tfl.windows import FullyConnectedOp
from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError
from . import lstm, tflite_micro
from .litert_process import Kernel, KernelError
from .litert_stand_ins import as_litert_needs_it

_SOFTMAX_SUM_LIMIT = 512
_KEPT_IN_MODEL = (tfl.ConstantOp, tfl.VariableOp, VariableOp, tfl.PlaceholderOp)

Outcome = tuple[list[Array], dict[SSAValue, Array]]
"""An operator's results, and the new values of the variables that it updates."""


class RejectedValuesError(NpuError):
    """The operator is sound, and its operands are not: an index out of range, say."""


class _LiteRtOperator:
    """An operator as a model of its own."""

    def __init__(self, op: tfl.OperatorOp) -> None:
        stand_in = as_litert_needs_it(op)
        inputs = list(dict.fromkeys(stand_in.inputs))
        fed = [value for value in inputs if is_tensor(value) and not isinstance(value.owner, _KEPT_IN_MODEL)]
        variables = [value for value in inputs if is_variable(value)]
        positions = {value: position for position, value in enumerate(stand_in.operands)}
        writer = ModelWriter()
        try:
            writer.add_subgraph("", fed, [stand_in], stand_in.results)
        finally:
            if stand_in is not op:
                stand_in.drop_all_references()
        self._positions = {writer.index_of(value): positions[value] for value in (*fed, *variables)}
        self._variables = {value: writer.index_of(value) for value in variables}
        self._kernel = Kernel(writer.finish(Model(), with_plan=False))

    def run(self, operands: Sequence[Array | None]) -> Outcome:
        tensors = {index: np.asarray(operands[position]) for index, position in self._positions.items()}
        arrays = self._kernel.run(tensors, list(self._variables.values()))
        count = len(arrays) - len(self._variables)
        return arrays[:count], dict(zip(self._variables, arrays[count:], strict=True))


class OperatorRunner:
    """Runs one operator, any number of times. The caller keeps the state of its variables."""

    def __init__(self, op: tfl.OperatorOp) -> None:
        self._op = op
        self._litert: _LiteRtOperator | None = None

    def run(self, operands: Sequence[Array | None]) -> Outcome:
        op = self._op
        if isinstance(op, LstmOp) and lstm.has_integer_lstm(op):
            output, hidden, cell = lstm.run_lstm(op, operands)
            states = {op.output_state: hidden, op.cell_state: cell}
            return [output], {value: array for value, array in states.items() if is_variable(value)}
        if isinstance(op, FullyConnectedOp) and tflite_micro.has_integer_fully_connected(op):
            return [tflite_micro.fully_connected(op, operands)], {}
        if isinstance(op, SquaredDifferenceOp) and tflite_micro.has_int16_squared_difference(op):
            return [tflite_micro.squared_difference(op, operands)], {}
        if isinstance(op, QuantizeOp) and tflite_micro.has_widening_quantize(op):
            return [tflite_micro.quantize(op, np.asarray(operands[0]))], {}
        if isinstance(op, SoftmaxOp) and operands[0] is not None and operands[0].itemsize == 1 and operands[0].ndim:
            return [self._softmax(operands[0], op.beta)], {}
        return self._invoke(operands)

    def _softmax(self, logits: Array, beta: float) -> Array:
        """LiteRT's kernel aborts on a row whose exponentials add up to 512. Such a row gets its true shares.

        A tie goes down, as the kernel's largest exponential is just below 1.
        """
        source, target = map(optional_quantisation_of, (self._op.input, self._op.result))
        if (
            source is None
            or target is None
            or bytes_of(self._op.result) != logits.size
            or logits.shape[-1] < _SOFTMAX_SUM_LIMIT
        ):
            (result,), _ = self._invoke([logits])
            return result
        powers = np.exp((logits - logits.max(-1, keepdims=True).astype(float)) * source.scale * beta)
        totals: Array = powers.sum(-1, keepdims=True)
        limits = np.iinfo(logits.dtype)
        is_flat = np.greater(totals, _SOFTMAX_SUM_LIMIT - 0.01)
        peaked = np.where(np.equal(range(logits.shape[-1]), 0), limits.max, limits.min).astype(logits.dtype)
        shares = np.ceil(powers / totals / target.scale - 0.5) + target.zero_point
        steepest = 1 + (logits.shape[-1] - 1) * np.exp(-255 * source.scale * beta)
        if is_flat.all() or steepest > _SOFTMAX_SUM_LIMIT - 0.01:
            return shares.astype(dtype_of(self._op.result))
        (result,), _ = self._invoke([np.where(is_flat, peaked, logits)])
        return np.where(is_flat, shares, result).astype(result.dtype)

    def _invoke(self, operands: Sequence[Array | None]) -> Outcome:
        try:
            self._litert = self._litert or _LiteRtOperator(self._op)
            return self._litert.run(operands)
        except (KernelError, ValueError) as error:
            failure = RejectedValuesError if isinstance(error, KernelError) and error.has_started else NpuError
            raise failure(f"{place_of(self._op)}: LiteRT cannot run it: {error}") from error
