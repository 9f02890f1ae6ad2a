"""Repairs of a graph that leave its results as they are."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import OpResult, SSAValue
from xdsl.passes import ModulePass

from ....dialects.functions import functions_of, return_of
from ....dialects.tfl.model import TensorLabel, label_of
from ....frontends.tflite_order import running_order
from .liveness import erase_all, unused_ops
from .tensor_names import relabel, tensors_in


@dataclass(frozen=True)
class SortOperatorsPass(ModulePass):
    """Put every operator after those that it reads. A sorted graph stays as it is."""

    name = "tfl-sort-operators"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for function in functions_of(op):
            end = return_of(function)
            ops = [inner for inner in function.body.ops if inner is not end]
            reads = [[value for value in inner.operands if isinstance(value, OpResult)] for inner in ops]
            for position in running_order(reads, [inner.results for inner in ops]):
                ops[position].detach()
                function.body.block.insert_op_before(ops[position], end)


@dataclass(frozen=True)
class DropUnusedPass(ModulePass):
    """Drop the operators and tensors that no output or state depends on. Inputs stay."""

    name = "tfl-drop-unused"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for function in functions_of(op):
            erase_all(unused_ops(function))


def make_names_unique(function: FuncOp) -> None:
    """Firmware knows the inputs and outputs, so those have the first claim to a name."""
    values = dict.fromkeys([*function.args, *return_of(function).operands, *tensors_in(function)])
    labels = {value: label_of(value) for value in values}
    taken = {label.name for label in labels.values()}
    last_suffix = {"": 0}
    renamed: dict[SSAValue, TensorLabel] = {}
    for value, label in labels.items():
        if label.name not in last_suffix:
            last_suffix[label.name] = 0
            continue
        name = label.name
        while name in taken:
            last_suffix[label.name] += 1
            name = f"{label.name or 'tensor'}_{last_suffix[label.name]}"
        taken.add(name)
        renamed[value] = label._replace(name=name)
    relabel(renamed)


@dataclass(frozen=True)
class UniqueNamesPass(ModulePass):
    """Give each tensor a name that no other in its subgraph has."""

    name = "tfl-unique-names"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for function in functions_of(op):
            make_names_unique(function)
