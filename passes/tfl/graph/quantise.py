"""Quantising a float model after training."""

import math
import sys
from dataclasses import dataclass
from typing import Literal

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from ....dialects import tfl
from ....dialects.constraints import place_of
from ....dialects.functions import main_function, return_of
from ....dialects.quant import Quantisation, UniformType, quantisation_of
from ....dialects.remarks import set_remark
from ....dialects.tensors import dtype_of, scalar_type, shape_of, tensor_type
from ....dialects.tfl.base import Constant
from ....dialects.tfl.builtins import Builtin
from ....dialects.tfl.model import TensorLabel, label_of, set_labels
from ....dialects.tfl.recurrent import GATE_SCALE, LstmOp
from ....dialects.tfl.tables import Table
from ....dialects.tfl.windows import ConvolutionOp, FullyConnectedOp, WeightedOp
from ....hardware.arithmetic import Array
from ....hardware.errors import NpuError
from ....hardware.packed import Packed
from ..dilation import FuseDilationPass
from ..infer_shapes import infer_shapes
from ..inline import inline_subgraphs
from . import quantisation_spec as spec
from .calibration import Ranges, Sample, checked_range, input_ranges, observe_ranges, read_ranges, read_samples
from .conversions import Converter, dequantised_source, has_code, is_float, type_like, values_in
from .liveness import source_function
from .quantisation_error import error_report
from .quantisation_plan import Plan, feature_operands, real_constant
from .quantisation_spec import Range
from .tensor_names import relabel

_REPORT_SAMPLES = 16
_RANDOM_SAMPLES = 2


class _Rewrite:
    """Each operator becomes its quantised form and a DEQUANTIZE, which quantised users then look through."""

    def __init__(self, function: FuncOp, storage: str, plan: Plan, ranges: Ranges) -> None:
        self._function = function
        self._storage = storage
        self._plan = plan
        self._ranges = ranges
        self._converter = Converter(function)
        self._outputs = set(return_of(function).operands)
        self._copies: dict[tuple[SSAValue, Quantisation], SSAValue] = {}
        self._copied_constants: set[SSAValue] = set()
        self.sources: dict[SSAValue, SSAValue] = {}
        """For each quantised tensor, the float tensor that it stands for."""

    def run(self) -> None:
        first = next(iter(self._function.body.ops))
        terminator = return_of(self._function)
        for value in self._plan.inputs:
            users = list(value.uses)
            restored = self._converter.convert(self._operand(value, None, first), None, first)
            for use in users:
                use.operation.operands[use.index] = restored
        for op in self._plan.operators:
            self._quantise(op)
        for value in dict.fromkeys(terminator.operands):
            if self._plan.quantisation_of(value) and not dequantised_source(value):
                self._close_output(value)
        for op in self._function.body.ops:
            source = dequantised_source(op.operands[0]) if has_code(op, Builtin.QUANTIZE) else None
            if source and dtype_of(source) == dtype_of(op.results[0]):
                op.operands[0] = source
        for op, reason in self._plan.obstacles.items():
            set_remark(op, f"stays in float, between DEQUANTIZE and QUANTIZE: {reason}")
        self._converter.drop_unused()

    def _close_output(self, value: SSAValue) -> None:
        """An output of a float operator passes through the quantised type, so that the edge can take it."""
        terminator = return_of(self._function)
        quantised = self._operand(value, None, terminator)
        restored = self._converter.convert(quantised, None, terminator)
        terminator.operands = [restored if output is value else output for output in terminator.operands]
        self.sources[quantised] = value
        label = label_of(value)
        relabel({value: label_of(restored)})
        relabel({restored: label})

    def _operand(self, value: SSAValue, wanted: Quantisation | None, user: Operation) -> SSAValue:
        if (constant := real_constant(value)) is not None:
            if np.isnan(constant).any():
                raise NpuError(f"{place_of(user)}: the constant {label_of(value).name!r} holds NaN")
            span = Range.of(constant) or Range(0, 0)
            is_factor = has_code(user, "BATCH_MATMUL")
            if has_code(user, "PRELU") and value is user.operands[1]:
                wanted = spec.for_range(span, "int8", symmetric=self._storage == "int16")
            return self._constant(value, constant, wanted or spec.for_range(span, self._storage, is_factor), user)
        source = dequantised_source(value)
        wanted = wanted or self._plan.quantisation_of(value) or quantisation_of(source or value)
        if source and quantisation_of(source) == wanted:
            return source
        if (value, wanted) not in self._copies:
            self._copies[value, wanted] = self._converter.convert(source or value, wanted, user)
        return self._copies[value, wanted]

    def _constant(self, value: SSAValue | None, real: Array, wanted: Quantisation, user: Operation) -> SSAValue:
        """Users of one constant share a copy only if they quantise it alike."""
        if value and (value, wanted) in self._copies:
            return self._copies[value, wanted]
        data = Constant(Packed.of(spec.to_stored(real, wanted)))
        op = tfl.ConstantOp.build(data, (), [tensor_type(real.shape, UniformType(wanted))])
        Rewriter.insert_op(op, InsertPoint.before(user))
        if value:
            label = TensorLabel(label_of(value).name)
            is_taken = value in self._copied_constants or any(
                use.operation in self._plan.obstacles for use in value.uses
            )
            set_labels(op.results, [self._converter.derived_label(label, "quantised") if is_taken else label])
            self._copied_constants.add(value)
            self._copies[value, wanted] = op.result
        return op.result

    def _weights(
        self, op: Operation, value: SSAValue, axis: int | None, bias: Array | None, source: SSAValue
    ) -> SSAValue:
        real = real_constant(value)
        if not all(np.isfinite(array).all() for array in (real, bias) if array is not None):
            raise NpuError(f"{place_of(op)}: its weights or bias hold NaN or infinity")
        if real is None:
            span = spec.range_of(quantisation_of(self._operand(value, None, op)))
            return self._operand(value, spec.for_range(span, "int8", symmetric=True), op)
        return self._constant(value, real, spec.for_weights(real, axis, bias, quantisation_of(source)), op)

    def _bias(
        self, op: Operation, value: SSAValue | None, real: Array, source: SSAValue, weights: SSAValue
    ) -> SSAValue:
        return self._constant(value, real.ravel(), spec.for_bias(quantisation_of(source), quantisation_of(weights)), op)

    def _weighted_operands(self, op: WeightedOp) -> list[SSAValue]:
        operands = list(op.operands)
        bias = real_constant(op.bias)
        source = self._operand(op.input, None, op)
        operands[type(op).input.index] = source
        weights = self._weights(op, op.weights, op.CHANNEL_AXIS, bias, source)
        operands[type(op).weights.index] = weights
        if bias is None and isinstance(op, ConvolutionOp):
            bias = np.zeros(op.channels)  # LiteRT needs one.
        if bias is not None:
            operands[type(op).bias.index :] = [self._bias(op, op.bias, bias, source, weights)]
        return operands

    def _lstm_operands(self, op: LstmOp, output: Quantisation) -> list[SSAValue]:
        def stateless(
            kind: type[tfl.VariableOp | tfl.PlaceholderOp], like: SSAValue | None, of: Quantisation
        ) -> SSAValue:
            made = kind.build(None, (), [tensor_type(shape_of(like) if like else (0,), UniformType(of))])
            Rewriter.insert_op(made, InsertPoint.before(op))
            set_labels(made.results, [label_of(like) if like else TensorLabel()])
            return made.result

        # Only the cell's last state in each sequence is seen, so it gets room to spare.
        seen = self._ranges.get(op.cell_state, Range(-8, 8))
        reach = op.cell_clip or 2 * max(-seen.low, seen.high, 4)
        cell = Quantisation.of(scalar_type("int16"), 2.0 ** (min(max(math.ceil(math.log2(reach)), 0), 6) - 15), 0)
        source = self._operand(op.input, None, op)
        hidden = stateless(tfl.VariableOp, op.output_state, output)
        new = {0: source, 18: hidden, 19: stateless(tfl.VariableOp, op.cell_state, cell)}
        for gate, bias in enumerate(op.biases):
            real = np.asarray(real_constant(bias))
            new[1 + gate] = self._weights(op, op.input_weights[gate], None, real, source)
            new[5 + gate] = self._weights(op, op.recurrent_weights[gate], None, None, hidden)
            new[12 + gate] = self._bias(op, bias, real, source, new[1 + gate])
        gates = [Quantisation.of(scalar_type("int16"), GATE_SCALE, 0)] * 4
        intermediates = [stateless(tfl.PlaceholderOp, None, quantisation) for quantisation in (*gates, output)]
        return [*(new.get(index, value) for index, value in enumerate(op.inputs)), *intermediates]

    def _quantise(self, op: tfl.OperatorOp) -> None:
        results = [self._plan.quantisation_of(result) for result in op.results]
        record = op.parameters
        version = spec.VERSIONS[op.code][self._storage == "int16"] or 1
        if isinstance(op, WeightedOp):
            operands = self._weighted_operands(op)
            if isinstance(op, FullyConnectedOp) and quantisation_of(operands[1]).axis is not None:
                version = spec.PER_CHANNEL_FULLY_CONNECTED_VERSION
        elif isinstance(op, LstmOp) and results[0]:
            operands = self._lstm_operands(op, results[0])
            record = record._replace(intermediates=len(operands) - len(op.inputs))
        else:
            shared = results[0] if op.code in spec.SHARING else None
            features = set(feature_operands(op))
            operands = [self._operand(value, shared, op) if value in features else value for value in op.operands]
        kind = type(op)
        if op.code == "NEG":
            # TFLite Micro negates only floats.
            minus_one = self._constant(None, np.array(-1), spec.for_range(Range(-1, 0), self._storage), op)
            kind = tfl.MODELLED_OPS["MUL"]
            operands = [*operands, minus_one]
            record = record._replace(options=Table("MulOptions"))
        if op.code in ("ADD", "SUB") and self._storage == "int16" and op.OPTIONS:
            record = record._replace(options=(record.options or Table(op.OPTIONS)).with_fields(pot_scale_int16=False))
        types = [type_like(old, new) if new else old.type for old, new in zip(op.results, results, strict=True)]
        quantised = kind.build(record._replace(version=max(version, record.version)), operands, types)
        quantised.location = op.location
        quantised.attributes.update(op.attributes)
        Rewriter.insert_op(quantised, InsertPoint.before(op))
        Rewriter.replace_op(
            op, [], [self._restored(*pair, op) for pair in zip(op.results, quantised.results, strict=True)]
        )

    def _restored(self, old: SSAValue, new: SSAValue, before: Operation) -> SSAValue:
        if not is_float(old):
            return new
        self.sources[new] = old
        restored = self._converter.convert(new, None, before)
        if old in self._outputs:
            relabel({new: self._converter.derived_label(label_of(old), self._storage)})
            relabel({restored: label_of(old)})
        return restored


def _random_samples(function: FuncOp, plan: Plan) -> list[Sample]:
    generator = np.random.default_rng(0)

    def draw(value: SSAValue) -> Array:
        quantisation = plan.quantisation_of(value)
        low, high = spec.range_of(quantisation) if quantisation else (0, 1)
        return generator.uniform(low, high, shape_of(value)).astype(dtype_of(value))

    return [list(map(draw, function.args)) for _ in range(_RANDOM_SAMPLES)]


@dataclass(frozen=True)
class QuantisePass(ModulePass):
    """Quantises the first function's float operators. Its edges stay float, for `tfl-set-edge-types` to change.

    First, shapes are inferred, subgraphs are inlined and loops unrolled, and dilated convolutions are made whole.
    """

    name = "tfl-quantize"

    type: Literal["int8", "int16"] = "int8"
    calibration: str | None = None
    ranges: str | None = None
    mean_values: tuple[int | float, ...] = ()
    std_values: tuple[int | float, ...] = ()
    default_ranges: tuple[int | float, ...] = ()
    report: bool = True

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        function = source_function(op, "quantised")
        infer_shapes(op)
        inline_subgraphs(op, unrolls=True)
        FuseDilationPass().apply(ctx, op)
        default = checked_range(self.default_ranges, "--default-ranges") if self.default_ranges else None
        given = input_ranges(function, self.mean_values, self.std_values)
        given |= read_ranges(self.ranges, function) if self.ranges else {}
        samples = read_samples(self.calibration, op) if self.calibration else []
        ranges = (observe_ranges(op, samples) if samples else {}) | given
        plan = Plan(function, self.type, ranges, default)
        original = op.clone()
        twins = dict(zip(values_in(function), values_in(main_function(original)), strict=True))
        for value, twin in twins.items():
            if isinstance(value.owner, Operation) and isinstance(twin.owner, Operation):
                twin.owner.location = value.owner.location
        rewrite = _Rewrite(function, self.type, plan, ranges)
        rewrite.run()
        if self.report and rewrite.sources:
            chosen = (
                samples[:: math.ceil(len(samples) / _REPORT_SAMPLES)] if samples else _random_samples(function, plan)
            )
            kind = "of the calibration samples" if samples else "random inputs"
            heading = f"quantisation error (RMS error over the float tensor's RMS, on {len(chosen)} {kind})"
            try:
                lines = error_report(original, op, {new: twins[old] for new, old in rewrite.sources.items()}, chosen)
            except NpuError as error:
                lines = [f" not measured: {error}"]
            print(heading, *lines, sep="\n", file=sys.stderr)
