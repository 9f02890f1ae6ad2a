"""A .tflite file to the tfl dialect. Ethos-U operators in it become ethosu programs."""

import math
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeVar

import numpy as np
from xdsl.dialects.builtin import ModuleOp, NoneType
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ..dialects import tfl
from ..dialects.compiled import ETHOS_U_CODE
from ..dialects.ethosu import ops as ethosu
from ..dialects.quant import Quantisation, UniformType
from ..dialects.remarks import keep_remark
from ..dialects.tensors import MAX_RANK, MAX_TENSOR_BYTES, Dims, format_shape, storage_dtype, tensor_type
from ..dialects.tfl.base import Constant, Operator
from ..dialects.tfl.model import (
    ELEMENT_TYPES,
    OFFLINE_PLAN,
    Model,
    ModelAttr,
    TensorLabel,
    set_labels,
)
from ..dialects.tfl.tables import Table, enum_names
from ..hardware.errors import NpuError
from ..hardware.packed import Packed
from ..hardware.payload import framing_of, unpack_payload
from .allowance import Allowance
from .tflite_signatures import read_signatures
from .tflite_tables import decode_model

T = TypeVar("T")
MAX_CALL_DEPTH = 32
_IN_TENSOR_TYPE = frozenset(("shape", "type", "buffer", "name", "quantization", "is_variable"))
_IN_QUANTISED_TYPE = frozenset(("scale", "zero_point", "quantized_dimension"))
_IN_OPERATOR_RECORD = frozenset(
    (
        *("opcode_index", "inputs", "outputs", "intermediates"),
        *("builtin_options", "builtin_options_type", "builtin_options2", "builtin_options2_type"),
    )
)


def read_tflite(data: bytes, sort: bool = False, keep_orphans: bool = False) -> ModuleOp:
    """`sort` accepts operators in any order. `keep_orphans` reads the tensors that nothing names, too."""
    model = decode_model(data)
    if not model.subgraphs:
        raise NpuError("the model has no subgraph")
    buffers: list[bytes] = [buffer.data for buffer in _listed(model.buffers)]
    allowance = Allowance(len(data), "shared buffers", spare=64 << 20)
    metadata = {
        _text(entry.name): _item(buffers, entry.buffer, "metadata names buffer") for entry in _listed(model.metadata)
    }
    allowance.spend(sum(map(len, metadata.values())))
    plan = metadata.pop(OFFLINE_PLAN, b"")
    offsets: list[int] = np.frombuffer(plan, "<i4", len(plan) // 4)[3:].tolist()
    readers: list[_SubgraphReader] = []
    first = 0
    for subgraph in model.subgraphs:
        count = len(_listed(subgraph.tensors))
        readers.append(_SubgraphReader(model, subgraph, buffers, offsets[first : first + count], allowance))
        first += count
    functions: list[Operation] = []
    for index, reader in enumerate(readers):
        try:
            functions.append(reader.read(f"subgraph{index}" if index else "main", sort, keep_orphans))
        except NpuError as error:
            raise (NpuError(f"subgraph {index}: {error}") if index else error) from None
    _check_calls({index: reader.callees for index, reader in enumerate(readers)})
    edges = [(reader.inputs, reader.outputs) for reader in readers]
    signatures, remarks = read_signatures(_listed(model.signatureDefs), edges)
    description = Model(
        _text(model.description),
        tuple(metadata.items()),
        signatures,
        tuple(_text(subgraph.name) for subgraph in model.subgraphs),
    )
    module = ModuleOp(functions, {ModelAttr.name: ModelAttr(description)})
    for remark in remarks:
        keep_remark(module, module, remark)
    return module


def _check_calls(callees: dict[int, set[int]]) -> None:
    depths: dict[int, int] = {}
    try:
        for index in TopologicalSorter(callees).static_order():
            depths[index] = max((depths[callee] + 1 for callee in callees[index]), default=0)
            if depths[index] > MAX_CALL_DEPTH:
                raise NpuError(f"subgraph {index}: its control flow nests more than {MAX_CALL_DEPTH} deep")
    except CycleError as error:
        raise NpuError(f"subgraph {error.args[1][0]} calls itself: the control flow has a cycle") from None


def _listed(items: Any) -> list[Any]:
    return [] if items is None else items if isinstance(items, list) else items.tolist()  # pyright: ignore[reportUnknownVariableType]


def _text(data: bytes | None) -> str:
    return (data or b"").decode(errors="replace")


def _item(items: Sequence[T], index: int, reference: str) -> T:
    if not 0 <= index < len(items):
        raise NpuError(f"{reference} {index}, and there are only {len(items)}")
    return items[index]


def _quantised_type(storage: Attribute, parameters: Any, shape: Dims) -> Attribute:
    if parameters is None or parameters.scale is None or not len(parameters.scale):
        return storage
    count = len(parameters.scale)
    zero_points = parameters.zeroPoint if parameters.zeroPoint is not None and len(parameters.zeroPoint) else [0]
    if len(zero_points) not in (1, count):
        raise NpuError(f"it has {count} scales and {len(zero_points)} zero points")
    # Some converters leave the weights' axis on a bias, whose only axis is 0.
    axis = None if count == 1 else 0 if len(shape) == 1 else parameters.quantizedDimension
    if axis is not None and not (0 <= axis < len(shape) and shape[axis] == count):
        raise NpuError(f"it has {count} scales on axis {axis} of {format_shape(shape)}")
    zero_points = zero_points if len(zero_points) == count else np.full(count, zero_points[0])
    return UniformType(Quantisation.of(storage, parameters.scale, zero_points, axis))


def _tensor_type(tensor: Any) -> Attribute:
    shape: Dims = tuple(_listed(tensor.shape))
    if tensor.type not in ELEMENT_TYPES:
        raise NpuError(f"its type {tensor.type} is not in the TFLite schema")
    storage = ELEMENT_TYPES[tensor.type]
    dtype = storage_dtype(storage)
    if len(shape) > MAX_RANK:
        raise NpuError(f"it has rank {len(shape)}; the limit is {MAX_RANK}")
    if min(shape, default=0) < 0:
        raise NpuError(f"its shape {format_shape(shape)} has a negative dimension")
    if math.prod(max(extent, 1) for extent in shape) * (1 if dtype is None else dtype.itemsize) > MAX_TENSOR_BYTES:
        raise NpuError(f"its shape {format_shape(shape)} is beyond the limit of 2 GiB")
    if tensor.externalBuffer:
        raise NpuError("its data is in another file, which is not supported")
    return tensor_type(shape, _quantised_type(storage, tensor.quantization, shape))


def _label(tensor: Any) -> TensorLabel:
    tensor.variantTensors = tensor.variantTensors or None
    details = Table.from_object(tensor, _IN_TENSOR_TYPE)
    if tensor.quantization is not None:
        rest = Table.from_object(tensor.quantization, _IN_QUANTISED_TYPE)
        details = details.with_fields(quantization=rest) if rest.fields else details
    return TensorLabel(_text(tensor.name), details if details.fields else None)


class _SubgraphReader:
    def __init__(
        self, model: Any, subgraph: Any, buffers: list[bytes], offsets: list[int], allowance: Allowance
    ) -> None:
        self._allowance = allowance
        self._subgraph_count = len(model.subgraphs)
        self._codes = _listed(model.operatorCodes)
        self._buffers = buffers
        self._offsets = offsets
        self._tensors = _listed(subgraph.tensors)
        self._operators = _listed(subgraph.operators)
        self._values: dict[int, SSAValue] = {}
        self._block = Block()
        # Early versions of Vela list the scratch memories as inputs.
        scratch = {index for op in self._operators if self._is_ethos_u(op) for index in _listed(op.inputs)[2:4]}
        self.inputs: list[int] = [index for index in _listed(subgraph.inputs) if index not in scratch]
        self.outputs: list[int] = _listed(subgraph.outputs)
        self.callees: set[int] = set()

    def read(self, name: str, sort: bool, keep_orphans: bool) -> FuncOp:
        input_types = [self._type(index, "the model's inputs name") for index in self.inputs]
        self._block = Block(arg_types=input_types)
        function = FuncOp(name, (input_types, ()), Region(self._block))
        self._define(self.inputs, self._block.args)
        for position in self._running_order() if sort else range(len(self._operators)):
            try:
                self._read_operator(position, self._operators[position])
            except NpuError as error:
                raise NpuError(f"operator {position}: {error}") from None
        if keep_orphans:
            self._read_orphans()
        self._block.add_op(ReturnOp(*(self._value(index, "the model's outputs name") for index in self.outputs)))
        function.update_function_type()
        return function

    def _running_order(self) -> list[int]:
        from .tflite_order import running_order

        return running_order(
            [_listed(op.inputs) for op in self._operators], [_listed(op.outputs) for op in self._operators]
        )

    def _read_orphans(self) -> None:
        named = {*self._values, *self.outputs, *(index for op in self._operators for index in _listed(op.inputs))}
        for index in range(len(self._tensors)):
            if index not in named:
                self._value(index, may_lack_data=True)

    def _is_ethos_u(self, operator: Any) -> bool:
        return (
            operator.opcodeIndex < len(self._codes)
            and _text(self._codes[operator.opcodeIndex].customCode) == ETHOS_U_CODE
        )

    def _describe(self, index: int) -> str:
        return f"tensor {index} {_text(self._tensors[index].name)!r}"

    def _type(self, index: int, user: str) -> Attribute:
        tensor = _item(self._tensors, index, f"{user} tensor")
        try:
            if tensor.buffer:
                _item(self._buffers, tensor.buffer, "it names buffer")
            return _tensor_type(tensor)
        except NpuError as error:
            raise NpuError(f"{self._describe(index)}: {error}") from None

    def _data(self, index: int) -> bytes:
        buffer = _item(self._tensors, index, "it reads tensor").buffer
        data = _item(self._buffers, buffer, f"{self._describe(index)} names buffer") if buffer else b""
        self._allowance.spend(len(data))
        return data

    def _define(self, indices: Sequence[int], values: Sequence[SSAValue]) -> None:
        for index, value in zip(indices, values, strict=True):
            if index in self._values:
                raise NpuError(f"{self._describe(index)} has two producers")
            self._values[index] = value
        set_labels(values, [_label(self._tensors[index]) for index in indices])
        offsets = [self._offsets[index] if index < len(self._offsets) else -1 for index in indices]
        ethosu.set_arena_offsets(values, [offset if offset >= 0 else None for offset in offsets])

    def _add(self, op: Operation, indices: Sequence[int]) -> None:
        self._block.add_op(op)
        self._define(indices, op.results)

    def _value(self, index: int, user: str = "it reads", may_lack_data: bool = False) -> SSAValue:
        if index not in self._values:
            self._add(self._source(index, self._type(index, user), may_lack_data), [index])
        return self._values[index]

    def _source(self, index: int, type: Attribute, may_lack_data: bool) -> Operation:
        """The op for a tensor that no operator has made."""
        tensor = self._tensors[index]
        data = self._data(index)
        shape = tuple(_listed(tensor.shape))
        if tensor.isVariable:
            return tfl.VariableOp.build(None, (), [type])
        if data:
            dtype = storage_dtype(ELEMENT_TYPES[tensor.type])
            if dtype is None or tensor.sparsity:
                return tfl.ConstantOp.build(Constant(Packed("|u1", (len(data),), data)), (), [type])
            if len(data) < (size := math.prod(shape) * dtype.itemsize):
                raise NpuError(f"{self._describe(index)} needs {size} bytes, and its buffer has {len(data)}")
            return tfl.ConstantOp.build(
                Constant(Packed.of(np.frombuffer(data[:size], dtype).reshape(shape))), (), [type]
            )
        if may_lack_data or 0 in shape:
            return tfl.PlaceholderOp.build(None, (), [type])
        for position, operator in enumerate(self._operators):
            if index in _listed(operator.outputs):
                raise NpuError(
                    f"{self._describe(index)} is read before operator {position} makes it: "
                    "the graph has a cycle or is out of order (--repair-graph sorts it)"
                )
        raise NpuError(f"{self._describe(index)} has no producer and no data")

    def _operand(self, index: int) -> SSAValue:
        if index != -1:
            return self._value(index)
        self._block.add_op(absent := tfl.NoValueOp.build(None, (), [NoneType()]))
        return absent.result

    def _read_operator(self, position: int, operator: Any) -> None:
        code = _item(self._codes, operator.opcodeIndex, "it names operator code")
        inputs = _listed(operator.inputs)
        outputs = _listed(operator.outputs)
        result_types = [self._type(index, "it writes") for index in outputs]
        if self._is_ethos_u(operator):
            program = self._program(inputs, result_types)
            # Vela lists a tensor as an output of every program that writes a part of it.
            for index in outputs:
                self._values.pop(index, None)
            return self._add(program, outputs)
        number = max(code.builtinCode, code.deprecatedBuiltinCode)
        if (builtin := enum_names("BuiltinOperator").get(number)) is None:
            raise NpuError(f"its builtin code {number} is not in the TFLite schema")
        op_type = tfl.MODELLED_OPS.get(builtin, tfl.GenericOp)
        options = operator.builtinOptions or operator.builtinOptions2
        self._note_callees(options)
        details = Table.from_object(operator, _IN_OPERATOR_RECORD)
        intermediates = [self._value(index, may_lack_data=True) for index in _listed(operator.intermediates)]
        record = Operator(
            builtin if op_type is tfl.GenericOp else None,
            _text(code.customCode) if builtin == "CUSTOM" else None,
            options and Table.from_object(options),
            code.version,
            position,
            len(intermediates),
            details if details.fields else None,
        )
        self._add(op_type.build(record, [*map(self._operand, inputs), *intermediates], result_types), outputs)

    def _note_callees(self, options: Any) -> None:
        fields: dict[str, Any] = options.__dict__ if options else {}
        for field, index in fields.items():
            if field.endswith("SubgraphIndex") or field == "subgraph":
                self.callees.add(_item(range(self._subgraph_count), index, "it calls subgraph"))

    def _is_state(self, index: int) -> bool:
        """Vela makes a resource variable a planned input of the NPU operator, which nothing produces."""
        is_planned = index not in self._values and 0 <= index < len(self._offsets) and self._offsets[index] >= 0
        return is_planned and not any(index in _listed(operator.outputs) for operator in self._operators)

    def _program(self, inputs: list[int], result_types: list[Attribute]) -> Operation:
        from .programs import read_program

        if len(inputs) < 4:
            raise NpuError(f"an Ethos-U operator has at least 4 inputs, and this has {len(inputs)}")
        for position, index in enumerate(inputs[1:4]):
            if index not in self._values:
                type = self._type(index, "it reads")
                if position == 0:
                    self._add(ethosu.ConstantsOp.build(ethosu.Constants(self._data(index)), (), [type]), [index])
                else:
                    self._add(ethosu.ScratchOp.build(None, (), [type]), [index])
        operands = [self._value(index, may_lack_data=self._is_state(index)) for index in inputs[1:]]
        payload = self._data(inputs[0])
        return read_program(*unpack_payload(payload), operands, result_types, framing_of(payload))
