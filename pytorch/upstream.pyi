from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from enum import Enum
from typing import Any, Self

from ..hardware.arithmetic import Array

# PyTorch

class DType:
    is_floating_point: bool
    itemsize: int

class Tensor:
    dtype: DType
    shape: tuple[int, ...]
    def numel(self) -> int: ...
    def dim_order(self) -> tuple[int, ...]: ...
    def permute(self, order: Sequence[int]) -> Tensor: ...
    def view(self, dtype: DType) -> Tensor: ...
    def detach(self) -> Tensor: ...
    def clone(self) -> Tensor: ...
    def copy_(self, source: Tensor) -> Tensor: ...
    def numpy(self) -> Array: ...

def from_numpy(array: Array) -> Tensor: ...
def no_grad() -> AbstractContextManager[None]: ...
def tree_leaves(tree: object) -> list[object]: ...
def tree_unflatten(leaves: Iterable[object], spec: object) -> object: ...

COND: object
WHILE_LOOP: object

class Node:
    name: str
    op: str
    target: object
    meta: dict[str, Any]
    args: tuple[object, ...]
    users: Mapping[Node, None]
    all_input_nodes: list[Node]

class Graph:
    nodes: Sequence[Node]
    def output_node(self) -> Node: ...

class GraphModule:
    graph: Graph
    def modules(self) -> Iterator[object]: ...
    def print_readable(self, print_output: bool) -> str: ...

class Interpreter:
    def __init__(self, module: GraphModule) -> None: ...
    extra_traceback: bool
    def run(self, *arguments: object, enable_io_processing: bool = ...) -> Sequence[object]: ...
    def call_function(self, target: object, args: tuple[Any, ...], kwargs: dict[str, object]) -> object: ...

class Argument:
    name: str

class Spec:
    kind: Enum
    arg: Argument
    target: str | None

class Signature:
    input_specs: list[Spec]
    output_specs: list[Spec]
    user_inputs: Sequence[str]
    user_outputs: Sequence[str]
    inputs_to_buffers: Mapping[str, str]
    buffers_to_mutate: Mapping[str, str]

class CallSpec:
    in_spec: object
    out_spec: object

class ExportedProgram:
    graph: Graph
    graph_module: GraphModule
    graph_signature: Signature
    state_dict: dict[str, Tensor]
    constants: dict[str, Tensor]
    call_spec: CallSpec

class OperatorSupportBase:
    def is_node_supported(self, submodules: object, node: Node) -> bool: ...

# ExecuTorch

executorch_call_delegate: object

class CompileSpec:
    key: str
    value: bytes
    def __init__(self, key: str, value: bytes) -> None: ...

class DelegationSpec:
    compile_specs: list[CompileSpec]
    def __init__(self, backend_id: str, compile_specs: list[CompileSpec]) -> None: ...

class PartitionResult:
    tagged_exported_program: ExportedProgram
    partition_tags: dict[str, DelegationSpec]

class Partitioner:
    delegation_spec: DelegationSpec
    def partition(self, exported_program: ExportedProgram) -> PartitionResult: ...

class WhyNoPartitionReporter:
    def report_reject(self, node: Node, reason: str) -> None: ...

class DataEntry:
    buffer_index: int

class NamedData:
    buffers: list[bytes]
    external_data: Mapping[str, Mapping[str, DataEntry]]

class NamedDataStore:
    def add_named_data(self, key: str, data: bytes, alignment: int, external_tag: str) -> None: ...
    def get_named_data_store_output(self) -> NamedData: ...

class PreprocessResult:
    def __init__(self, processed_bytes: bytes = ..., data_store_output: NamedData | None = ...) -> None: ...

class BackendDetails:
    @staticmethod
    def preprocess(edge_program: ExportedProgram, compile_specs: list[CompileSpec]) -> PreprocessResult: ...
    @classmethod
    def preprocess_multimethod(
        cls, edge_programs: dict[str, list[ExportedProgram]], compile_specs: dict[str, list[list[CompileSpec]]]
    ) -> dict[str, list[PreprocessResult]]: ...

class LoweredBackendModule:
    backend_id: str
    processed_bytes: bytes
    original_module: ExportedProgram
    named_data_store_output: NamedData | None

class MethodProgramsPartitionerSpec:
    def __init__(self, programs: Mapping[str, ExportedProgram], partitioners: Mapping[str, Partitioner]) -> None: ...

def to_backend(methods: MethodProgramsPartitionerSpec) -> dict[str, ExportedProgram]: ...

# ExecuTorch's Arm backend

Q_OPS: Collection[object]
DQ_OPS: Collection[object]

class TosaSpecification:
    @staticmethod
    def create_from_string(text: str) -> TosaSpecification: ...

class ArmCompileSpec:
    target: str
    tosa_spec: TosaSpecification
    compiler_flags: list[str]
    def __init__(
        self,
        target: str,
        system_config: str | None,
        memory_mode: str | None,
        extra_flags: list[str] | None,
        config_ini: str | None,
        **newer: object,
    ) -> None: ...
    @classmethod
    def _get_output_format(cls) -> str: ...
    def dump_intermediate_artifacts_to(self, output_path: str | None) -> Self: ...

class ArmBackend(BackendDetails): ...

class TOSAPartitioner(Partitioner):
    additional_checks: Sequence[OperatorSupportBase] | None
    def __init__(
        self, compile_spec: ArmCompileSpec, additional_checks: Sequence[OperatorSupportBase] | None
    ) -> None: ...
    def _create_operator_support(
        self, containing_program: ExportedProgram, reporter: WhyNoPartitionReporter
    ) -> OperatorSupportBase: ...
    def _tag_module(
        self,
        module: GraphModule,
        containing_program: ExportedProgram,
        reporter: WhyNoPartitionReporter,
        tag_iterator: Iterator[int] | None = None,
    ) -> set[str]: ...

def with_real_weights(program: ExportedProgram) -> ExportedProgram: ...
def lower_to_tosa(program: ExportedProgram, compile_spec: ArmCompileSpec) -> bytes: ...
def serialised(compile_spec: ArmCompileSpec) -> list[CompileSpec]: ...
def rejections(reporter: WhyNoPartitionReporter) -> Mapping[Node, str]: ...
def functional_conversion(target: object) -> Callable[..., object] | None: ...
