"""How many kernels and constants one operator becomes, found by lowering a copy of it alone."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ...dialects import tfl
from ...dialects.npu.ops import AssembleOp, TiledOp
from ...dialects.quant import optional_quantisation_of
from ...dialects.tensors import MAX_TENSOR_BYTES, bytes_of, dtype_of, element_type_of, is_tensor, shape_of, tensor_type
from ...dialects.tfl.base import constant_value
from ...dialects.tfl.recurrent import LstmOp
from ..growth import MODEL_SIZE, ConstantTally, Size, TooLargeError, allowing
from ..legalize.addressing import alias_chain
from ..legalize.legalize import LegalizePass
from ..legalize.materialize import MaterializePass
from ..tfl_to_npu.tfl_to_npu import TflToNpuPass
from .placement import activations_of

_SOURCES = (tfl.ConstantOp, tfl.VariableOp, tfl.PlaceholderOp, tfl.NoValueOp)
_SAMPLED_STEPS = 32
"""An LSTM repeats itself within so many steps."""


def _operand_key(value: SSAValue) -> Hashable:
    if not is_tensor(value):
        return None
    quantisation = optional_quantisation_of(value)
    array = constant_value(value)
    if quantisation is None:
        return value.type, None if array is None else array.tobytes()
    # Equal matrices share a convolution, and a zero point of 0 needs no correction.
    is_repeated = (
        array is not None and array.ndim > 2 and bool((array == array.reshape(-1, *array.shape[-2:])[0]).all())
    )
    return shape_of(value), dtype_of(value), array is None, is_repeated, any(quantisation.zero_points)


def likeness(op: tfl.OperatorOp) -> Hashable:
    """Operators that agree in this differ only in their scales and weights, so they unfold alike."""
    return op.name, op.parameters.options, tuple(map(_operand_key, (*op.operands, *op.results)))


def _alone(op: tfl.OperatorOp, module: ModuleOp, types: Mapping[SSAValue, Attribute]) -> ModuleOp:
    """A model of just this operator, with its constants and variables. `types` are new ones for some tensors."""
    block = Block()
    copies: dict[SSAValue, SSAValue] = {}
    for value in dict.fromkeys(op.operands):
        source = value.owner
        if isinstance(source, _SOURCES) and value not in types:
            block.add_op(source.clone(copies))
        else:
            copies[value] = block.insert_arg(types.get(value, value.type), len(block.args))
    operands = [copies[value] for value in op.operands]
    result_types = [types.get(result, result.type) for result in op.results]
    copy = type(op).build(op.parameters._replace(partition=0), operands, result_types)
    copy.attributes = dict(op.attributes)
    block.add_ops([copy, ReturnOp(*copy.results)])
    function = FuncOp("main", (block.arg_types, copy.result_types), Region(block))
    return ModuleOp([function], dict(module.attributes))


def _check_memory(needed: int) -> None:
    if needed > MAX_TENSOR_BYTES:
        raise TooLargeError(None, f"tensors that need {needed:,} bytes at once", is_foreseen=True)


def _peak_bytes(ops: Sequence[Operation]) -> int:
    """The most memory that kernels in this order need at once, without stripes."""
    wholes = {part: op.result for op in ops if isinstance(op, AssembleOp) for part in op.operands}

    def buffer_of(value: SSAValue) -> SSAValue:
        root, _ = alias_chain(value)
        return buffer_of(wholes[root]) if root in wholes else root

    first: dict[SSAValue, int] = {}
    last: dict[SSAValue, int] = {}
    kernels: list[Operation] = [op for op in ops if isinstance(op, TiledOp)]
    for time, kernel in enumerate(kernels):
        for buffer in map(buffer_of, (*kernel.operands, *kernel.results)):
            first.setdefault(buffer, time if isinstance(buffer.owner, Operation) else 0)
            last[buffer] = time
    changes = [0] * (len(kernels) + 1)
    for buffer, start in first.items():
        changes[start] += bytes_of(buffer)
        changes[last[buffer] + 1] -= bytes_of(buffer)
    return max(accumulate(changes))


def _measured(lowered: ModuleOp, steps: int) -> Size:
    ops = list(lowered.walk())
    _check_memory(_peak_bytes(ops))
    constants = ConstantTally()
    for op in ops:
        constants.add(op)
    return Size(sum(isinstance(op, TiledOp) for op in ops), steps, constants.total)


def _lowered_size(alone: ModuleOp, room: Size, original: Operation | None = None) -> Size:
    with allowing(room, original) as trial:
        for step in (TflToNpuPass, LegalizePass, MaterializePass):
            step().apply(Context(), alone)
    return _measured(alone, trial.most_steps)


def _shortened_size(op: LstmOp, module: ModuleOp, steps: int) -> Size:
    types: dict[SSAValue, Attribute] = {}
    for sequence in (op.input, op.result):
        shape = list(shape_of(sequence))
        shape[op.time_axis] = steps
        types[sequence] = tensor_type(tuple(shape), element_type_of(sequence))
    return _lowered_size(_alone(op, module, types), MODEL_SIZE, op)


def _long_lstm_size(op: LstmOp, module: ModuleOp, steps: int) -> Size:
    """The size grows in proportion to the steps, so two short sequences give that of a long one."""
    once = _shortened_size(op, module, _SAMPLED_STEPS)
    twice = _shortened_size(op, module, 2 * _SAMPLED_STEPS)
    further = steps - _SAMPLED_STEPS
    return Size(
        *(first + (second - first) * further // _SAMPLED_STEPS for first, second in zip(once, twice, strict=True))
    )


def unfolded_size(op: tfl.OperatorOp, module: ModuleOp, room: Size) -> Size:
    """The size may exceed the room. If finding it would take long for that reason, this raises TooLargeError."""
    _check_memory(sum(map(bytes_of, set(activations_of(op)))))
    if isinstance(op, LstmOp) and (steps := shape_of(op.input)[op.time_axis]) > 2 * _SAMPLED_STEPS:
        return _long_lstm_size(op, module, steps)
    return _lowered_size(_alone(op, module, {}), room)
