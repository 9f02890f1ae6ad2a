"""The tfl and ethosu dialects to a .tflite file, with the offline memory plan."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import ReturnOp
from xdsl.ir import Operation, SSAValue

from ..dialects import tfl
from ..dialects.compiled import ETHOS_U_CODE
from ..dialects.constraints import place_of
from ..dialects.effects import is_variable
from ..dialects.ethosu import ops as ethosu
from ..dialects.ethosu.memory import programs_of
from ..dialects.functions import functions_of, main_function, return_of
from ..dialects.npu.ops import has_initial_value
from ..dialects.quant import optional_quantisation_of
from ..dialects.tensors import element_type_of, is_tensor, shape_of
from ..dialects.tfl.model import OFFLINE_PLAN, TYPE_CODES, Model, Signature, label_of, model_of
from ..dialects.tfl.tables import Table, schema
from ..hardware.errors import NpuError

_flatbuffers: Any = import_module("flatbuffers")
BUFFER_ALIGNMENT = 16
_SCHEMA_VERSION = 3
_ETHOS_U_OPTIONS = np.array([1, 4, 1], np.uint8)
"""The FlexBuffer integer 1, which the runtime demands."""
_DESCRIPTION = "Compiled by xdsl-npu"
"""The i.MX 93's firmware reads a model's description without checking that there is one."""
_SOURCES = (tfl.ConstantOp, tfl.PlaceholderOp, tfl.NoValueOp, ethosu.ConstantsOp, ethosu.ScratchOp)


def _is_operator(op: Operation) -> bool:
    return not isinstance(op, (*_SOURCES, ReturnOp)) and not any(map(is_variable, op.results))


class _AlignedBuffer(NamedTuple):
    """The driver needs data on 16-byte boundaries, which the schema's own writer does not give."""

    data: bytes

    def Pack(self, builder: Any) -> int:
        vector = None
        if self.data:
            # With both ends aligned, a file grows by just the padded size of a buffer.
            builder.Prep(BUFFER_ALIGNMENT, 0)
            builder.Prep(BUFFER_ALIGNMENT, len(self.data))
            vector = builder.CreateByteVector(self.data)
        schema.BufferStart(builder)
        if vector is not None:
            schema.BufferAddData(builder, vector)
        return schema.BufferEnd(builder)


def _table(kind: str, **fields: Any) -> Any:
    table = getattr(schema, kind + "T")()
    for name, value in fields.items():
        setattr(table, name, value)
    return table


class ModelWriter:
    """Collects subgraphs, with one copy of each buffer and operator code."""

    def __init__(self) -> None:
        self._buffers: dict[bytes, int] = {b"": 0}
        self._codes: dict[tuple[int, str | None, int], int] = {}
        self._subgraphs: list[Any] = []
        self._offsets: list[int] = []
        self._indices: dict[SSAValue, int] = {}
        self._tensors: list[Any] = []

    def add_subgraph(
        self, name: str, inputs: Sequence[SSAValue], ops: Iterable[Operation], outputs: Sequence[SSAValue]
    ) -> None:
        self._indices, self._tensors = {}, []
        subgraph = _table("SubGraph", name=name or None, tensors=self._tensors, inputs=self._all(inputs))
        subgraph.operators = [self._operator(op) for op in ops if _is_operator(op)]
        subgraph.outputs = self._all(outputs)
        self._subgraphs.append(subgraph)

    def index_of(self, value: SSAValue) -> int:
        """A tensor's number in the subgraph that was added last."""
        return self._indices[value]

    def finish(self, model: Model, with_plan: bool = True) -> bytes:
        metadata = list(model.metadata)
        if with_plan and max(self._offsets, default=-1) >= 0:
            plan = np.array([0, len(self._subgraphs), len(self._offsets), *self._offsets], "<i4")
            metadata.append((OFFLINE_PLAN, plan.tobytes()))
        root = _table(
            "Model",
            version=_SCHEMA_VERSION,
            description=model.description or None,
            subgraphs=self._subgraphs,
            metadata=[_table("Metadata", name=name, buffer=self._buffer(data)) for name, data in metadata] or None,
            signatureDefs=[self._signature(signature) for signature in model.signatures] or None,
            operatorCodes=[
                _table(
                    "OperatorCode",
                    builtinCode=code,
                    deprecatedBuiltinCode=min(code, 127),
                    customCode=custom,
                    version=version,
                )
                for code, custom, version in self._codes
            ],
            buffers=list(map(_AlignedBuffer, self._buffers)),
        )
        builder = _flatbuffers.Builder(sum(map(len, self._buffers)) + 4096)
        builder.Finish(root.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def _signature(self, signature: Signature) -> Any:
        def entries(named: tuple[tuple[str, int], ...], tensors: list[int]) -> list[Any]:
            return [_table("TensorMap", name=name, tensorIndex=tensors[position]) for name, position in named]

        try:
            subgraph = self._subgraphs[signature.subgraph]
            inputs, outputs = (entries(signature.inputs, subgraph.inputs), entries(signature.outputs, subgraph.outputs))
        except IndexError:
            raise NpuError(f"signature {signature.key!r} names a subgraph, input or output that is not there") from None
        return _table(
            "SignatureDef", signatureKey=signature.key, subgraphIndex=signature.subgraph, inputs=inputs, outputs=outputs
        )

    def _npu_data(self, op: ethosu.ProgramOp | ethosu.ConstantsOp) -> bytes:
        from .programs import driver_payload

        return op.parameters.data if isinstance(op, ethosu.ConstantsOp) else driver_payload(op)

    def _stored_data(self, value: SSAValue) -> bytes:
        if isinstance(value.owner, tfl.ConstantOp):
            return value.owner.parameters.value.data
        return self._npu_data(value.owner) if isinstance(value.owner, ethosu.ConstantsOp) else b""

    def _buffer(self, data: bytes) -> int:
        return self._buffers.setdefault(data, len(self._buffers))

    def _code(self, builtin: str, custom: str | None, version: int) -> int:
        if not hasattr(schema.BuiltinOperator, builtin):
            raise NpuError(f"'{builtin}' is not a builtin operator of TFLite")
        return self._codes.setdefault((getattr(schema.BuiltinOperator, builtin), custom, version), len(self._codes))

    def _all(self, values: Iterable[SSAValue]) -> list[int]:
        return [self._index(value) if is_tensor(value) else -1 for value in values]

    def _add_tensor(self, tensor: Any, offset: int | None) -> int:
        self._tensors.append(tensor)
        self._offsets.append(-1 if offset is None else offset)
        return len(self._tensors) - 1

    def _index(self, value: SSAValue) -> int:
        if value in self._indices:
            return self._indices[value]
        name, details = label_of(value)
        tensor = (details or Table("Tensor")).to_object()
        if has_initial_value(value):
            raise NpuError(f"variable {name!r} has an initial value, which a .tflite file cannot hold")
        storage = element_type_of(value)
        if quantisation := optional_quantisation_of(value):
            storage = quantisation.storage
            tensor.quantization = tensor.quantization or _table("QuantizationParameters")
            tensor.quantization.scale, tensor.quantization.zeroPoint = (quantisation.scales, quantisation.zero_points)
            tensor.quantization.quantizedDimension = quantisation.axis or 0
        if storage not in TYPE_CODES:
            raise NpuError(f"TFLite has no type for {value.type}")
        tensor.name, tensor.shape, tensor.type = name, list(shape_of(value)), TYPE_CODES[storage]
        tensor.buffer, tensor.isVariable = (
            self._buffer(self._stored_data(value)),
            is_variable(value),
        )
        self._indices[value] = self._add_tensor(tensor, ethosu.arena_offset(value))
        return self._indices[value]

    def _operator(self, op: Operation) -> Any:
        if isinstance(op, ethosu.ProgramOp):
            if op.parameters.separate_state:
                raise NpuError("TFLite Micro has no persistent region, so that needs --output-format raw")
            return self._program(op)
        if not isinstance(op, tfl.OperatorOp):
            raise NpuError(f"{place_of(op)} cannot go into a .tflite file; compile the module first")
        record = op.parameters
        operator = (record.details or Table("Operator")).to_object()
        operator.opcodeIndex = self._code(op.code, record.custom_code, record.version)
        operator.inputs, operator.outputs = self._all(op.inputs), self._all(op.results)
        operator.intermediates = self._all(op.operands[len(op.inputs) :]) or None
        for union in ("", "2"):
            if record.options and (code := getattr(getattr(schema, "BuiltinOptions" + union), record.options.kind, 0)):
                setattr(operator, f"builtinOptions{union}Type", code)
                setattr(operator, f"builtinOptions{union}", record.options.to_object())
        return operator

    def _program(self, program: ethosu.ProgramOp) -> Any:
        if program.inputs and isinstance(program.inputs[0].owner, ethosu.ScratchOp):
            raise NpuError(
                "with --separate-io-regions, a .tflite file needs an NPU operator with one input and one output, "
                "as TFLite Micro gives each tensor its own region; use --output-format raw"
            )
        payload = self._npu_data(program)
        stream = _table(
            "Tensor",
            name="command_stream",
            shape=[len(payload)],
            type=schema.TensorType.UINT8,
            buffer=self._buffer(payload),
        )
        return _table(
            "Operator",
            opcodeIndex=self._code("CUSTOM", ETHOS_U_CODE, 1),
            inputs=[self._add_tensor(stream, None), *self._all(program.operands)],
            outputs=self._all(program.results),
            customOptions=_ETHOS_U_OPTIONS,
        )


class _FrameWriter(ModelWriter):
    """Writes a short stand-in for each command stream and for the NPU's constants."""

    def __init__(self) -> None:
        super().__init__()
        self.stand_ins: dict[object, bytes] = {}

    def _npu_data(self, op: ethosu.ProgramOp | ethosu.ConstantsOp) -> bytes:
        key = op.parameters.data if isinstance(op, ethosu.ConstantsOp) else op
        return self.stand_ins.setdefault(key, f"stand-in{len(self.stand_ins):08}".encode())


def _write(module: ModuleOp, writer: ModelWriter) -> bytes:
    main_function(module)
    model = model_of(module)
    if programs_of(module) and not model.description:
        model = model._replace(description=_DESCRIPTION)
    names = iter(model.subgraph_names)
    for function in functions_of(module):
        name = next(names, function.sym_name.data)
        writer.add_subgraph(name, function.args, function.body.ops, return_of(function).operands)
    return writer.finish(model)


def write_tflite(module: ModuleOp) -> bytes:
    return _write(module, ModelWriter())


def frame_bytes(module: ModuleOp) -> int:
    """The size of the file, less the padded sizes of the command streams and of the NPU's constants."""
    writer = _FrameWriter()
    size = len(_write(module, writer))
    return size - sum(map(len, writer.stand_ins.values()))
