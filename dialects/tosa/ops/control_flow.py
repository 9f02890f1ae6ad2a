"""COND_IF, WHILE_LOOP and CUSTOM: the operators on lists of tensors."""

from collections.abc import Callable, Sequence
from math import prod
from typing import ClassVar, Self

from xdsl.ir import Block, SSAValue
from xdsl.irdl import traits_def
from xdsl.parser import Parser
from xdsl.traits import IsTerminator, Pure, RecursiveMemoryEffect

from ...constraints import mismatch
from ...tensors import Dims
from ..accessors import Field, Graph, Operand, OperandList, Undecidable
from ..attributes import STRING
from ..base import Rule
from ..definition import DialectOp
from ..rules.arguments import OpT, first, rule, shape
from ..syntax import parse_if, parse_while, parse_yield
from ..types import type_name

Values = Sequence[SSAValue]


class ControlFlowOp(DialectOp):
    """Runs graphs, which take its `inputs`."""

    inputs: ClassVar[OperandList]
    RESULTS = ("output_list",)
    traits = traits_def(RecursiveMemoryEffect())


@rule("A yield ends a graph of COND_IF or WHILE_LOOP.")
def yield_outside_graph(op: "YieldOp") -> str | None:
    parent = op.parent_op()
    if parent is None or isinstance(parent, ControlFlowOp):
        return None
    return f"expected a parent tosa.cond_if or tosa.while_loop, got {parent.name}"


class YieldOp(DialectOp):
    """Ends a graph, and gives its results."""

    name = "tosa.yield"
    inputs = OperandList()
    RESULTS = ()
    CONSTRAINTS = (yield_outside_graph,)
    traits = traits_def(IsTerminator(), Pure())

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return parse_yield(cls, parser)


def _yielded(graph: Block) -> Values:
    if not isinstance(graph.last_op, YieldOp):
        raise Undecidable
    return graph.last_op.inputs


def _signature(values: Values) -> list[tuple[str, Dims]]:
    return [(type_name(value), shape(value)) for value in values]


def _types_differ(expected: Values, actual: Values) -> str | None:
    if _signature(expected) == _signature(actual):
        return None
    wanted = ", ".join(str(value.type) for value in expected)
    found = ", ".join(str(value.type) for value in actual)
    return f"expected ({wanted}), got ({found})"


def _condition_rules(type_rule: str, size_rule: str, conditions: Callable[[OpT], Values]) -> tuple[Rule, Rule]:
    @rule("The condition is one boolean tensor.", type_rule)
    def is_boolean(op: OpT) -> str | None:
        return mismatch("a condition of type", "i1", ", ".join(map(type_name, conditions(op))) or "none")

    @rule("The condition has one element.", size_rule)
    def is_single(op: OpT) -> str | None:
        return first(mismatch("a condition of size", 1, prod(shape(value))) for value in conditions(op))

    return is_boolean, is_single


def _branch_rules(branch: str, graph: Graph) -> tuple[Rule, Rule]:
    suffix = f"List{branch.title()}GraphMismatch"

    @rule(f"The {branch} graph takes the inputs.", f"CondIfInput{suffix}")
    def takes_inputs(op: "IfOp") -> str | None:
        return _types_differ(op.inputs, graph.read(op).args)

    @rule(f"The {branch} graph yields the results.", f"CondIfOutput{suffix}")
    def yields_results(op: "IfOp") -> str | None:
        return _types_differ(op.results, _yielded(graph.read(op)))

    return takes_inputs, yields_results


def _branch_condition(op: "IfOp") -> Values:
    return [op.condition]


class IfOp(ControlFlowOp):
    """The results of one graph if the condition is true, and otherwise those of the other."""

    name = "tosa.cond_if"
    condition = Operand()
    inputs = OperandList("input_list")
    then_graph = Graph()
    else_graph = Graph()
    CONSTRAINTS = (
        *_condition_rules("CondIfCondNotMatchingBool", "CondIfCondShapeNotSizeOne", _branch_condition),
        *_branch_rules("then", then_graph),
        *_branch_rules("else", else_graph),
    )

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return parse_if(cls, parser)


@rule("The results have the inputs' types.")
def input_list_output_list_mismatch(op: "WhileOp") -> str | None:
    return _types_differ(op.inputs, op.results)


@rule("The condition graph takes the inputs.")
def input_list_cond_graph_mismatch(op: "WhileOp") -> str | None:
    return _types_differ(op.inputs, op.cond_graph.args)


@rule("The body takes the inputs.")
def input_list_body_graph_input_mismatch(op: "WhileOp") -> str | None:
    return _types_differ(op.inputs, op.body_graph.args)


@rule("The body yields the inputs' types.")
def input_list_body_graph_output_mismatch(op: "WhileOp") -> str | None:
    return _types_differ(op.inputs, _yielded(op.body_graph))


def _loop_condition(op: "WhileOp") -> Values:
    return _yielded(op.cond_graph)


class WhileOp(ControlFlowOp):
    """Puts the inputs through the body again and again, for as long as the condition graph gives true for them."""

    name = "tosa.while_loop"
    inputs = OperandList("input_list")
    cond_graph = Graph()
    body_graph = Graph()
    CONSTRAINTS = (
        input_list_output_list_mismatch,
        input_list_cond_graph_mismatch,
        input_list_body_graph_input_mismatch,
        input_list_body_graph_output_mismatch,
        *_condition_rules("CondGraphOutputNotMatchingBool", "CondGraphOutputShapeNotSizeOne", _loop_condition),
    )

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return parse_while(cls, parser)


class CustomOp(DialectOp):
    """An operator that TOSA does not define, which may do anything."""

    name = "tosa.custom"
    inputs = OperandList("input_list")
    operator_name = Field(STRING)
    domain_name = Field(STRING)
    implementation_attrs = Field(STRING)
    RESULTS = ("output_list",)
    traits = traits_def()
