"""The rules of a tidy graph. Missing tensors and wrong buffers are left to the reader and the verifiers."""

from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue
from xdsl.passes import ModulePass

from ....dialects import tfl
from ....dialects.constraints import place_of
from ....dialects.functions import functions_of, main_function, return_of
from ....dialects.quant import optional_quantisation_of
from ....dialects.tensors import dtype_of, is_tensor
from ....dialects.tfl.model import label_of
from ....hardware.errors import NpuError
from .liveness import unused_ops
from .tensor_names import printable_fault, tensors_by_name

_MOST_LISTED = 20


def _repairable_faults(function: FuncOp) -> Iterator[str]:
    made: set[SSAValue] = set(function.args)
    for op in function.body.ops:
        for operand in op.operands:
            if operand not in made:
                yield f"{place_of(op)} reads {label_of(operand).name!r} before it is made"
        made.update(op.results)
    for op in unused_ops(function):
        if isinstance(op, tfl.OperatorOp):
            yield f"no output depends on {place_of(op)}"
        elif is_tensor(op.results[0]) and op.results[0].first_use is None:
            yield f"tensor {label_of(op.results[0]).name!r} is orphaned"
    for name, values in tensors_by_name(function).items():
        if len(values) > 1:
            yield f"{len(values)} tensors are named {name!r}"


def _edge_faults(function: FuncOp, allow_nonascii: bool) -> Iterator[str]:
    outputs = dict.fromkeys(return_of(function).operands)
    for value in function.args:
        if value in outputs:
            yield f"tensor {label_of(value).name!r} is both an input and an output"
    for value in () if allow_nonascii else dict.fromkeys([*function.args, *outputs]):
        if fault := printable_fault(label_of(value).name):
            yield fault


def _refuse(faults: list[str]) -> None:
    if faults:
        rest = [f"and {len(faults) - _MOST_LISTED} more"] if len(faults) > _MOST_LISTED else []
        raise NpuError("\n  ".join(["the graph fails its checks:", *faults[:_MOST_LISTED], *rest]))


@dataclass(frozen=True)
class CheckPass(ModulePass):
    """List every fault of order, use and naming."""

    name = "tfl-check"

    allow_nonascii_arrays: bool = False

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        faults = list(_edge_faults(main_function(op), self.allow_nonascii_arrays))
        for index, function in enumerate(functions_of(op)):
            place = f"subgraph {index}: " if index else ""
            faults += [f"{place}{fault} (--repair-graph mends this)" for fault in _repairable_faults(function)]
        _refuse(faults)


@dataclass(frozen=True)
class CheckEdgeTypesPass(ModulePass):
    """Require one type of the inputs and outputs that hold real numbers. Indices and flags are exempt."""

    name = "tfl-check-edge-types"

    type: str

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        function = main_function(op)
        _refuse(
            [
                f"tensor {label_of(value).name!r} is {dtype}, not {self.type}"
                for value in (*function.args, *return_of(function).operands)
                if (dtype := dtype_of(value)) is not None
                and (dtype.kind == "f" or optional_quantisation_of(value))
                and dtype.name != self.type
            ]
        )
