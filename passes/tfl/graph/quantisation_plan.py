"""Choosing which operators to quantise, and a scale and zero point for each tensor between them."""

import numpy as np
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import SSAValue

from ....dialects import tfl
from ....dialects.constraints import place_of
from ....dialects.functions import return_of
from ....dialects.quant import Quantisation, optional_quantisation_of
from ....dialects.tfl.base import constant_value
from ....dialects.tfl.builtins import Builtin
from ....dialects.tfl.model import label_of
from ....dialects.tfl.recurrent import LstmOp
from ....dialects.tfl.tables import enum_names
from ....dialects.tfl.windows import FullyConnectedOp, WeightedOp
from ....hardware.arithmetic import Array
from ....hardware.errors import NpuError
from . import quantisation_spec as spec
from .calibration import Ranges
from .conversions import activation_quantisation, dequantised_source, has_code, is_float, storage_name
from .quantisation_spec import Range

_LSTM_EXTRAS = (9, 10, 11, 16, 17, 20, 21, 22, 23)


def real_constant(value: SSAValue | None) -> Array | None:
    """A constant's real values, also where it is stored in float16 or quantised."""
    if value is not None and isinstance(value.owner, tfl.OperatorOp) and value.owner.code == Builtin.DEQUANTIZE:
        value = value.owner.input
    if value is None or (array := constant_value(value)) is None:
        return None
    quantisation = optional_quantisation_of(value)
    return spec.to_real(array, quantisation) if quantisation else array


def obstacle(op: tfl.OperatorOp, storage: str) -> str | None:
    """Why a float operator has to stay one."""
    if op.code in spec.TABULATED and storage == "int8":
        return "TFLite Micro has no int8 kernel for it; compiling makes it a table on the NPU"
    if spec.VERSIONS.get(op.code, (None, None))[storage == "int16"] is None:
        return f"it has no {storage} form that the NPU runs"
    if isinstance(op, WeightedOp):
        needed = [op.bias] if isinstance(op, FullyConnectedOp) else [op.weights, op.bias]
        if any(value is not None and real_constant(value) is None for value in needed):
            return "its weights or bias are not dense constants"
    if isinstance(op, LstmOp):
        gates = (*op.input_weights, *op.recurrent_weights, *op.biases)
        states = (op.output_state, op.cell_state)
        if any(map(op.optional_input, _LSTM_EXTRAS)) or any(real_constant(value) is None for value in gates):
            return "only an LSTM of four constant gates and nothing else has an integer form"
        if not all(isinstance(state.owner, tfl.VariableOp) and state.has_one_use() for state in states):
            return "its states are not variables of its own"
    if any(isinstance(value.owner, tfl.VariableOp) for value in feature_operands(op)):
        return "it reads a float variable"
    return None


def feature_operands(op: tfl.OperatorOp) -> list[SSAValue]:
    """The float operands other than constant weights and biases."""
    if isinstance(op, WeightedOp) and real_constant(op.weights) is None:
        return [op.input, op.weights]
    return list(filter(is_float, [op.input] if isinstance(op, WeightedOp | LstmOp) else op.inputs))


def _clamp_of(value: SSAValue) -> Range:
    op = value.owner
    name = ""
    if isinstance(op, tfl.OperatorOp):
        fields = dict(op.parameters.options.fields) if op.parameters.options else {}
        name = enum_names("ActivationFunctionType").get(fields.get("fused_activation_function", 0), "")
        name = op.code if op.code in spec.CLAMPS else name
    return spec.CLAMPS.get(name, Range(-np.inf, np.inf))


class Plan:
    """Tensors that must share a scale form a group, which covers all their ranges.

    A tensor whose quantisation is fixed joins no group: it is requantised where it meets one.
    """

    def __init__(self, function: FuncOp, storage: str, ranges: Ranges, default: Range | None) -> None:
        self._storage = storage
        self._ranges = ranges
        self._default = default
        self._fixed: dict[SSAValue, Quantisation] = {}
        self._parents: dict[SSAValue, SSAValue] = {}
        self._derived: set[SSAValue] = set()
        self._covered: list[tuple[SSAValue, Range | None]] = []
        self.operators: list[tfl.OperatorOp] = []
        self.obstacles: dict[tfl.OperatorOp, str] = {}
        self.inputs = [
            value
            for value in filter(is_float, function.args)
            if not all(has_code(use.operation, Builtin.QUANTIZE) for use in value.uses)
        ]
        for value in self.inputs:
            self._join(value, value)
        for op in function.body.ops:
            if isinstance(op, tfl.OperatorOp) and any(map(is_float, (*op.inputs, *op.results))):
                self._add(op)
        for value in return_of(function).operands:
            if is_float(value) and real_constant(value) is None and not dequantised_source(value):
                self._join(value, value)
        self._groups = self._group_quantisations()

    def quantisation_of(self, value: SSAValue) -> Quantisation | None:
        return self._groups[self._root(value)] if value in self._parents else self._fixed.get(value)

    def _add(self, op: tfl.OperatorOp) -> None:
        if op.code in (Builtin.QUANTIZE, Builtin.DEQUANTIZE):
            source = activation_quantisation(op.input) if real_constant(op.input) is None else None
            if source and storage_name(source) == self._storage:
                self._fixed[op.result] = source
            elif source:
                self._ranges.setdefault(op.result, spec.range_of(source))
        elif reason := obstacle(op, self._storage):
            self.obstacles[op] = reason
        else:
            self.operators.append(op)
            operands = feature_operands(op)
            computed = [value for value in operands if real_constant(value) is None]
            if fixed := spec.fixed_output(op.code, self._storage):
                self._fixed[op.result] = fixed
            if op.code in spec.SHARING:
                self._share(op, operands)
            for value in (*computed, *filter(is_float, op.results)):
                self._join(value, value)

    def _share(self, op: tfl.OperatorOp, operands: list[SSAValue]) -> None:
        first = self._fixed.get(operands[0])
        if first and all(self._fixed.get(value) == first for value in operands):
            self._fixed.update(dict.fromkeys(op.results, first))
            return
        self._derived.update(op.results)
        for result in op.results:
            self._join(op.result, result)
        for value in operands:
            if (constant := real_constant(value)) is not None:
                if op.code not in spec.SELECTING or op.result not in self._ranges:
                    self._covered.append((op.result, Range.of(constant)))
            elif value in self._fixed:
                self._covered.append((op.result, self._ranges.get(value) or spec.range_of(self._fixed[value])))
            else:
                self._join(value, op.result)

    def _root(self, value: SSAValue) -> SSAValue:
        while (parent := self._parents.setdefault(value, value)) is not value:
            self._parents[value] = value = self._parents[parent]
        return value

    def _join(self, first: SSAValue, second: SSAValue) -> None:
        if first not in self._fixed:
            self._parents[self._root(second)] = self._root(first)

    def _group_quantisations(self) -> dict[SSAValue, Quantisation]:
        members = list(self._parents)
        described = {self._root(value) for value in self._derived if value in self._ranges}
        spans: dict[SSAValue, Range | None] = {}
        missing: list[SSAValue] = []
        for value in members:
            span = self._ranges.get(value)
            is_needed = span is None and value not in self._derived and self._root(value) not in described
            if is_needed and (span := self._assumed_range(value)) is None:
                missing.append(value)
            self._covered.append((value, span))
        if missing:
            raise NpuError(_missing_range_message(missing))
        for value, span in self._covered:
            spans[self._root(value)] = Range.covering([spans.get(self._root(value)), span])
        return {root: spec.for_range(span or Range(0, 0), self._storage) for root, span in spans.items()}

    def _assumed_range(self, value: SSAValue) -> Range | None:
        clamp = _clamp_of(value)
        if np.isfinite(clamp.high):
            return clamp
        return self._default and Range(max(self._default.low, clamp.low), max(self._default.high, clamp.low))


def _missing_range_message(missing: list[SSAValue]) -> str:
    value = missing[0]
    user = next((use.operation for use in value.uses), None)
    role = "an output" if user is None or isinstance(user, ReturnOp) else f"an input of {place_of(user)}"
    others = f", and neither do {len(missing) - 1} more" if len(missing) > 1 else ""
    return (
        f"tensor {label_of(value).name!r}, {role}, has no range{others}. Give samples with --calibration, ranges by "
        "name with --ranges, the inputs' with --mean-values and --std-values, or a guess with --default-ranges MIN,MAX"
    )
