"""Why operators stay on the CPU: their own rules, and those that depend on the graph around them."""

from collections.abc import Container, Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ...dialects import tfl
from ...dialects.constraints import Violation, constraint, violations
from ...dialects.effects import is_variable
from ...dialects.functions import functions_of
from ...dialects.quant import optional_quantisation_of
from ...dialects.tensors import dtype_of, is_tensor, size_of
from ...dialects.tfl.model import label_of
from ...dialects.tfl.open_shapes import open_axes
from ...dialects.tfl.recurrent import LstmOp
from ..chip import Chip
from ..chips import chip_of
from .worth import own_obstacles


def operators_in(root: Operation) -> list[tfl.OperatorOp]:
    return [op for op in root.walk() if isinstance(op, tfl.OperatorOp)]


def activations_of(op: tfl.OperatorOp) -> list[SSAValue]:
    return [v for v in (*op.inputs, *op.results) if is_tensor(v) and not isinstance(v.owner, tfl.ConstantOp)]


def is_float(value: SSAValue) -> bool:
    return (dtype := dtype_of(value)) is not None and dtype.kind == "f"


def is_all_float(module: ModuleOp) -> bool:
    """Quantised weights do not count, as the operators around them still compute in floating point."""
    values = [value for op in operators_in(module) for value in activations_of(op)]
    return any(map(is_float, values)) and not any(optional_quantisation_of(v) for v in values if not is_float(v))


@constraint("Only an LSTM may use a variable tensor that another operator uses too.")
def shared_state(op: tfl.OperatorOp) -> str | None:
    """Lowerings are free to delay a read, which another user's update would then overtake."""
    for value in () if isinstance(op, LstmOp) else filter(is_variable, op.inputs):
        users = {use.operation for use in value.uses if isinstance(use.operation, tfl.OperatorOp)}
        if len(users) > 1:
            return f"{len(users)} operators use {label_of(value).name!r}"
    return None


@constraint("Shapes are known when compiling.", remedy="Give the tensor a fixed shape in the model.")
def static_shape(unsized: Sequence[SSAValue]) -> str | None:
    return f"{label_of(unsized[0]).name!r} is sized when the model runs" if unsized else None


@constraint("Only the first subgraph keeps state on the NPU, as TFLite Micro lends out the bytes of another's.")
def state_in_subgraph(op: tfl.OperatorOp) -> str | None:
    variables = [value for value in op.inputs if is_variable(value)]
    return f"it is in another subgraph, and uses the variable {label_of(variables[0]).name!r}" if variables else None


@constraint("A subgraph goes to the NPU only if it has more work for it than counting, as each hand-over takes time.")
def worth_a_program(supported: list[tfl.OperatorOp]) -> str | None:
    results = [result for op in supported for result in op.results]
    only_counts = all(size_of(result) == 1 and not optional_quantisation_of(result) for result in results)
    return "all that its subgraph could put on the NPU is arithmetic on single integers" if only_counts else None


def _sized_obstacles(op: tfl.OperatorOp, chip: Chip, unsized: Container[SSAValue]) -> list[Violation]:
    late_inputs = [value for value in op.inputs if value in unsized or (is_tensor(value) and open_axes(value))]
    late_results = [] if isinstance(op, tfl.GenericOp) else list(filter(open_axes, op.results))
    return (
        violations(late_inputs, [static_shape])
        or violations(op, op.CONSTRAINTS if late_results else ())
        or own_obstacles(op, chip)
        or violations(late_results, [static_shape])
    )


def _obstacles_within(
    function: FuncOp, chip: Chip, is_first: bool, among: Container[Operation] | None
) -> dict[tfl.OperatorOp, list[Violation]]:
    found: dict[tfl.OperatorOp, list[Violation]] = {}
    graph_rules = [shared_state] if is_first else [state_in_subgraph]
    unsized: set[SSAValue] = set()
    for op in operators_in(function):
        # Whether another subgraph is worth a program depends on all its operators.
        if among is None or op in among or not is_first:
            found[op] = _sized_obstacles(op, chip, unsized) or violations(op, graph_rules)
        # Older files have no signatures that say so.
        reads_unsized = not unsized.isdisjoint(op.inputs)
        unsized.update(result for result in op.results if reads_unsized or op.sizes_when_running(result))
    if not is_first:
        supported = [op for op, obstacles in found.items() if not obstacles]
        found.update(dict.fromkeys(supported, violations(supported, [worth_a_program])))
    return found


def obstacles_in(module: ModuleOp, among: Container[Operation] | None = None) -> dict[tfl.OperatorOp, list[Violation]]:
    """For each operator of the model, the rules that keep it off the NPU. Those not `among` may be left out."""
    found: dict[tfl.OperatorOp, list[Violation]] = {}
    chip = chip_of(module)
    for index, function in enumerate(functions_of(module)):
        found |= _obstacles_within(function, chip, index == 0, among)
    return found
