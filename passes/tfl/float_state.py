"""Float resource variables whose every reader quantises them, as the converter leaves them by default.

Quantising the value when it is assigned gives the readers the same integers, and makes the variable an integer one.
"""

from xdsl.dialects.func import ReturnOp
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects import tfl
from ...dialects.tensors import element_type_of, shape_of, tensor_type
from ...dialects.tfl.assemblies import ConcatenationOp
from ...dialects.tfl.builtins import Builtin
from ...dialects.tfl.elementwise import QuantizeOp
from ...dialects.tfl.model import TensorLabel, label_of, set_labels
from ...dialects.tfl.movement import ReshapingOp
from .keeping import is_kept
from .resource_variables import ASSIGNED, ResourceVariable, assigned_value, has_code


def _only_moves(op: Operation) -> bool:
    return isinstance(op, ReshapingOp) or (isinstance(op, ConcatenationOp) and op.activation == "NONE")


def _quantisers(value: SSAValue) -> list[QuantizeOp] | None:
    """The operators in which all uses of a value end, if those only move it on the way."""
    found: list[QuantizeOp] = []
    for user in dict.fromkeys(use.operation for use in value.uses):
        if isinstance(user, QuantizeOp) and not is_kept(user):
            found.append(user)
        elif not isinstance(user, ReturnOp) and _only_moves(user) and (later := _quantisers(user.results[0])):
            found += later
        else:
            return None
    return found


def _quantised(value: SSAValue, like: QuantizeOp, before: Operation) -> SSAValue:
    element = element_type_of(like.result)
    record = like.parameters._replace(position=None)
    op = QuantizeOp.build(record, [value], [tensor_type(shape_of(value), element)])
    Rewriter.insert_op(op, InsertPoint.before(before))
    set_labels(op.results, [TensorLabel(f"{label_of(value).name}/quantised")])
    return op.result


def _retype(value: SSAValue, element: Attribute, like: QuantizeOp) -> None:
    """Give a value the type that its users quantise it to, and so also the operators that only move it."""
    value = Rewriter.replace_value_with_new_type(value, tensor_type(shape_of(value), element))
    for user in dict.fromkeys(use.operation for use in value.uses):
        if isinstance(user, QuantizeOp):
            set_labels([value], [label_of(user.result)])
            Rewriter.replace_op(user, [], [value])
        elif isinstance(user, tfl.OperatorOp) and element_type_of(user.result) != element:
            if isinstance(user, ConcatenationOp):
                user.operands = [
                    part if element_type_of(part) == element else _quantised(part, like, user) for part in user.operands
                ]
            _retype(user.result, element, like)


def quantise_variable(variable: ResourceVariable) -> None:
    """Nothing changes unless all readers quantise it in the same way."""
    groups = [_quantisers(read.result) for read in variable.reads]
    quantisers = [op for group in groups for op in group or ()]
    if not all(groups) or len({element_type_of(op.result) for op in quantisers}) != 1:
        return
    like = quantisers[0]
    element = element_type_of(like.result)
    template = like.clone()
    template.drop_all_references()
    for read in variable.reads:
        _retype(read.result, element, template)
    for assign in (*variable.initialisers, *variable.accesses):
        if has_code(assign, Builtin.ASSIGN_VARIABLE):
            assign.operands[ASSIGNED] = _quantised(assigned_value(assign), template, assign)
