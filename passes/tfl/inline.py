"""Putting subgraphs in place of the operators that call them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, OpResult, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects import tfl
from ...dialects.constraints import place_of
from ...dialects.effects import is_variable
from ...dialects.functions import functions_of, is_returned, is_source, return_of
from ...dialects.tensors import element_type_of, is_tensor, shape_of
from ...dialects.tfl.base import Operator, constant_value
from ...dialects.tfl.builtins import Builtin
from ...dialects.tfl.control import callees_of, callers_of, calls_in, erase_uncalled
from ...dialects.tfl.model import set_labels
from ...dialects.tfl.movement import ReshapeOp
from ...hardware.errors import NpuError
from ..rewriting import erase_dead_ops
from .constants import insert_constant
from .infer_shapes import infer_shapes, is_source_model
from .keeping import is_kept
from .shape_inference import ShapeError, ShapeInference, static_label
from .stacking import simplified

MAX_INLINED_OPERATORS = 10_000
"""In a whole model. A loop that would pass this stays a loop."""


def _same_elements(first: Sequence[SSAValue], second: Sequence[SSAValue]) -> bool:
    """A call copies bytes, so the two sides could read them with different scales."""
    if len(first) != len(second) or not all(map(is_tensor, (*first, *second))):
        return False
    return list(map(element_type_of, first)) == list(map(element_type_of, second))


def _operator_count(function: FuncOp) -> int:
    return max(sum(isinstance(op, tfl.OperatorOp) for op in function.body.ops), 1)


class _Inliner:
    def __init__(self, module: ModuleOp, unrolls: bool) -> None:
        self._functions = functions_of(module)
        self._inference = ShapeInference(module, follows_calls=False)
        self._unrolls = unrolls
        self._operators_left = MAX_INLINED_OPERATORS
        self._sources: dict[SSAValue, SSAValue] = {}
        """The copies of a callee's constants in the function at hand, which all steps of a loop share."""
        self._active: list[FuncOp] = []
        self.has_unrolled = False

    def inline_calls(self, function: FuncOp) -> None:
        self._sources = {}
        self._active = [function]
        for call in list(calls_in(function)):
            if (values := self._expanded(call)) is not None:
                kept = [_as_result(value, result, call) for value, result in zip(values, call.results, strict=True)]
                Rewriter.replace_op(call, [], kept)
        function.update_function_type()

    def _plan(self, call: tfl.OperatorOp) -> tuple[FuncOp, Sequence[SSAValue], int] | None:
        """The subgraph that a call runs, its arguments, and how many times in a row."""
        callees = callees_of(call, self._functions)
        if call.code == Builtin.STABLEHLO_COMPOSITE and "decomposition_subgraph_index" in callees:
            return callees["decomposition_subgraph_index"], call.inputs, 1
        if call.code == Builtin.IF and "then_subgraph_index" in callees and call.inputs:
            condition = constant_value(call.input)
            if condition is None or condition.size != 1:
                return None
            return callees["then_subgraph_index" if condition.item() else "else_subgraph_index"], call.inputs[1:], 1
        if call.code == Builtin.WHILE and "body_subgraph_index" in callees and self._unrolls:
            from .trip_counts import trip_count

            test = callees["cond_subgraph_index"]
            body = callees["body_subgraph_index"]
            if not (_same_elements(call.inputs, test.args) and _same_elements(body.args, return_of(body).operands)):
                return None
            count = trip_count(test, body, call.inputs, self._operators_left // _operator_count(body))
            return None if count is None else (body, call.inputs, count)
        return None

    def _expanded(self, call: tfl.OperatorOp) -> Sequence[SSAValue] | None:
        plan = None if is_kept(call) else self._plan(call)
        if plan is None:
            return None
        callee, values, count = plan
        fits = _same_elements(values, callee.args) and _same_elements(return_of(callee).operands, call.results)
        has_state = any(is_variable(value) for op in callee.body.ops for value in op.results)
        cost = count * _operator_count(callee)
        if not fits or has_state or callee in self._active or cost > self._operators_left:
            return None
        self._operators_left -= cost
        self.has_unrolled |= call.code == Builtin.WHILE
        self._active.append(callee)
        for _ in range(count):
            values = self._copy_body(callee, values, call)
        self._active.pop()
        return values

    def _copy_body(self, callee: FuncOp, arguments: Sequence[SSAValue], before: Operation) -> list[SSAValue]:
        values: dict[SSAValue, SSAValue] = dict(zip(callee.args, arguments, strict=True))
        self._inference.changed.update(new for old, new in values.items() if shape_of(old) != shape_of(new))
        *body, terminator = callee.body.ops
        for op in body:
            if is_source(op) and op.results[0] in self._sources:
                values[op.results[0]] = self._sources[op.results[0]]
                continue
            copy = op.clone(dict[SSAValue, SSAValue]((value, values[value]) for value in op.operands))
            Rewriter.insert_op(copy, InsertPoint.before(before))
            results = self._settled(copy) if isinstance(copy, tfl.OperatorOp) else copy.results
            values.update(zip(op.results, results, strict=True))
            if is_source(op):
                self._sources[op.results[0]] = results[0]
        return [values[value] for value in terminator.operands]

    def _settled(self, op: tfl.OperatorOp) -> Sequence[SSAValue]:
        """What stands for the results of an operator that has just been copied."""
        if (values := self._expanded(op)) is not None:
            Rewriter.erase_op(op)
            return values
        results = self._inference.visit(op)
        if results and results[0].owner is op and (simpler := simplified(op)):
            Rewriter.erase_op(op)
            return [simpler]
        return results


def _as_result(value: SSAValue, result: SSAValue, call: Operation) -> SSAValue:
    """A graph output keeps its name, and needs an operator of its own to write it."""
    if not is_returned(result):
        return value
    is_own = isinstance(value, OpResult) and len(value.op.results) == 1 and bool(value.op.operands)
    if not is_own or value.first_use is not None:
        shape = insert_constant(np.array(shape_of(value), np.int32), call)
        copy = ReshapeOp.build(Operator(), [value, shape], [value.type])
        Rewriter.insert_op(copy, InsertPoint.before(call))
        value = copy.result
    set_labels([value], [static_label(result, shape_of(value))])
    result.replace_all_uses_with(value)
    return value


def inline_subgraphs(module: ModuleOp, unrolls: bool) -> bool:
    """Returns whether a loop was unrolled."""
    called = [function for function, callers in callers_of(module).items() if callers]
    if not called:
        return False
    inliner = _Inliner(module, unrolls)
    try:
        for function in functions_of(module):
            inliner.inline_calls(function)
    except ShapeError as error:
        raise NpuError(f"{place_of(error.op)}: its shapes cannot be inferred: {error}") from None
    erase_uncalled(module, called)
    # What a loop gave may have been sized only when it ran.
    infer_shapes(module)
    erase_dead_ops(module)
    return inliner.has_unrolled


def _cpu_operator_count(ctx: Context, module: ModuleOp) -> int:
    """The module is used up."""
    from .float_islands import TabulateFloatsPass
    from .fold import FoldPass
    from .placement import obstacles_in

    FoldPass().apply(ctx, module)
    TabulateFloatsPass().apply(ctx, module)
    return sum(map(bool, obstacles_in(module).values()))


@dataclass(frozen=True)
class InlinePass(ModulePass):
    """Inline STABLEHLO_COMPOSITE and an IF on a constant, and unroll each WHILE whose trip count is constant.

    Without `always_unroll`, loops stay if unrolling would leave more operators on the CPU.
    """

    name = "tfl-inline"

    always_unroll: bool = False

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if len(functions_of(op)) == 1 or not is_source_model(op):
            return
        inline_subgraphs(op, self.always_unroll)
        has_loop = any(call.code == Builtin.WHILE for function in functions_of(op) for call in calls_in(function))
        if has_loop and not self.always_unroll:
            trial = op.clone()
            if inline_subgraphs(trial, True) and _cpu_operator_count(ctx, trial) <= _cpu_operator_count(
                ctx, op.clone()
            ):
                inline_subgraphs(op, True)
