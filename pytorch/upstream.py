"""All that we take from PyTorch and ExecuTorch. `upstream.pyi` gives the types, so checking them needs neither."""

# pyright: basic, reportMissingImports=false
# ruff: noqa: F401

from copy import deepcopy

try:
    import torch
    import tosa_serializer  # Arm's lowering writes TOSA with it.
    from executorch.backends.arm.constants import DQ_OPS, Q_OPS
    from executorch.backends.arm.ethosu import EthosUBackend as ArmBackend
    from executorch.backends.arm.ethosu import EthosUCompileSpec as ArmCompileSpec
    from executorch.backends.arm.tosa import TosaSpecification
    from executorch.backends.arm.tosa.backend import TOSABackend
    from executorch.backends.arm.tosa.partitioner import TOSAPartitioner
    from executorch.exir._serialize._named_data_store import NamedDataStore
    from executorch.exir.backend.backend_api import MethodProgramsPartitionerSpec, to_backend
    from executorch.exir.backend.backend_details import BackendDetails, PreprocessResult
    from executorch.exir.backend.compile_spec_schema import CompileSpec
    from executorch.exir.backend.partitioner import DelegationSpec, Partitioner, PartitionResult
    from executorch.exir.backend.utils import WhyNoPartitionReporter
    from executorch.exir.delegate import executorch_call_delegate
    from executorch.exir.lowered_backend_module import LoweredBackendModule
    from torch import Tensor, from_numpy
    from torch.export import ExportedProgram
    from torch.fx import GraphModule, Interpreter, Node
    from torch.fx.passes.operator_support import OperatorSupportBase
    from torch.utils._pytree import tree_leaves, tree_unflatten
except ModuleNotFoundError as error:
    message = (
        f"xdsl_npu.executorch needs {error.name}; install xdsl-npu with its extra, as in `pip install '.[executorch]'`"
    )
    raise ModuleNotFoundError(message, name=error.name) from error

COND = torch.ops.higher_order.cond
WHILE_LOOP = torch.ops.higher_order.while_loop
no_grad = torch.no_grad


def with_real_weights(program):
    """A copy of the program that a partitioner is given, whose weights are placeholders without data.

    PyTorch remembers which tensor each placeholder stands for, and nothing else leads back to it.
    """
    reals = {}
    for mode in {weight.fake_mode for weight in program.state_dict.values() if hasattr(weight, "fake_mode")}:
        converter = mode.fake_tensor_converter.meta_converter
        for real, number in converter.describer.lookup_tensor.items():
            reals[id(converter.tensor_memo.get(number))] = real
    weights = {name: reals.get(id(weight), weight) for name, weight in program.state_dict.items()}
    graph_module, signature = deepcopy(program.graph_module), deepcopy(program.graph_signature)
    return program._update(graph_module, signature, state_dict=weights, constants=dict(program.constants))


def lower_to_tosa(program, compile_spec):
    """Arm's passes change the program in place, and its nodes then have the names of the TOSA tensors."""
    return TOSABackend._preprocess(program, TOSABackend.filter_tosa_compile_specs(compile_spec)).processed_bytes


def serialised(compile_spec):
    return compile_spec._to_list()


def rejections(reporter):
    return reporter._rejected_nodes


def functional_conversion(target):
    """For a quantise or dequantise operator that has an `out` argument, the one that has none."""
    is_conversion = getattr(target, "namespace", None) == "quantized_decomposed"
    return target.overloadpacket.default if is_conversion and target.__name__.endswith(".out") else None
