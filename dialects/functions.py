"""Finding the model in a module."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation, SSAValue
from xdsl.traits import Pure

from ..hardware.errors import NpuError
from .effects import Allocates

CONSTANT_OPS = ("tfl.constant", "tosa.const", "tosa.const_shape", "npu.constant", "ethosu.constants")
"""By name, so that a user need not import every dialect."""


def is_source(op: Operation) -> bool:
    """Whether an op only stands for data or memory, and so may be anywhere before its users."""
    return not op.operands and (op.has_trait(Pure) or op.has_trait(Allocates))


class DescribesContainer:
    """Marks a module's attribute that describes the model file from which it came, and to which it returns."""


def has_container(module: ModuleOp) -> bool:
    return any(isinstance(attribute, DescribesContainer) for attribute in module.attributes.values())


def functions_of(module: ModuleOp) -> list[FuncOp]:
    return [op for op in module.ops if isinstance(op, FuncOp)]


def main_function(module: ModuleOp) -> FuncOp:
    """The first function, as the first subgraph is the one that firmware runs."""
    functions = functions_of(module)
    if not functions or len(functions[0].body.blocks) != 1:
        raise NpuError("expected a module whose first function has a body of one block")
    return functions[0]


def return_of(function: FuncOp) -> ReturnOp:
    terminator = function.get_return_op()
    if terminator is None:
        raise NpuError(f"function '{function.sym_name.data}' does not end with func.return")
    return terminator


def is_returned(value: SSAValue) -> bool:
    return any(isinstance(use.operation, ReturnOp) for use in value.uses)
