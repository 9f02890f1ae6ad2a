"""A delegate's inputs and outputs. The runtime copies them by position and size, and checks little."""

from collections.abc import Sequence

import numpy as np
from xdsl.dialects.builtin import ModuleOp

from ..dialects.functions import main_function
from ..dialects.tensors import scalar_type, tensor_type
from ..dialects.tfl.model import label_of
from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError
from ..hardware.raw import RawTensor
from .upstream import ExportedProgram, Tensor, from_numpy

_RUNTIME_TYPES = ("torch.int8", "torch.uint8", "torch.int16", "torch.int32", "torch.bool")


def _examples(program: ExportedProgram, names: Sequence[str]) -> list[Tensor]:
    nodes = {node.name: node for node in program.graph.nodes}
    examples: list[Tensor] = []
    for name in names:
        example = nodes[name].meta["val"]
        if not isinstance(example, Tensor) or str(example.dtype) not in _RUNTIME_TYPES:
            kind = getattr(example, "dtype", type(example).__name__)
            raise NpuError(
                f"it would have a {kind} at the delegate's edge, where the runtime takes up to 32-bit integers"
            )
        examples.append(example)
    return examples


def input_examples(program: ExportedProgram) -> list[Tensor]:
    return _examples(program, program.graph_signature.user_inputs)


def output_examples(program: ExportedProgram) -> list[Tensor]:
    return _examples(program, program.graph_signature.user_outputs)


def restore_unused_inputs(module: ModuleOp, lowered: ExportedProgram) -> None:
    """TOSA has no input that only gave its shape, as for `zeros_like`. The runtime passes it all the same."""
    function = main_function(module)
    present = {label_of(argument).name for argument in function.args}
    for index, (name, example) in enumerate(
        zip(lowered.graph_signature.user_inputs, input_examples(lowered), strict=True)
    ):
        if name not in present:
            element = scalar_type(f"<i{example.dtype.itemsize}")
            function.body.block.insert_arg(tensor_type((example.numel(),), element), index)
    function.update_function_type()


def check_sizes(side: str, tensors: Sequence[RawTensor], examples: Sequence[Tensor]) -> None:
    compiled = [(tensor.end - tensor.offset, tensor.element_bytes) for tensor in tensors]
    expected = [(example.numel() * example.dtype.itemsize, example.dtype.itemsize) for example in examples]
    if compiled != expected:
        raise NpuError(f"its {side} have the sizes and element sizes {expected} in PyTorch, and {compiled} in TOSA")


def as_stored(tensor: Tensor, example: Tensor, raw: RawTensor) -> Array:
    """The bytes of a tensor in the order that the program has planned for it, which may be channels last."""
    data = tensor.detach().permute(example.dim_order()).numpy().tobytes()
    return np.frombuffer(data, raw.dtype).reshape(raw.shape)


def from_stored(array: Array, example: Tensor) -> Tensor:
    order = example.dim_order()
    stored = from_numpy(array.reshape([example.shape[axis] for axis in order]).copy())
    return stored.view(example.dtype).permute(np.argsort(order).tolist())
