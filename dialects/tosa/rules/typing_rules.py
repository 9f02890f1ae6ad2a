"""The rules that hold an op to its type table."""

from collections.abc import Iterable, Sequence
from functools import cache

from xdsl.ir import SSAValue

from ..base import Rule, TosaOp
from ..type_tables import Mode
from ..types import type_name
from .arguments import first, rule

_Types = dict[str, object]
_CHOICES = ("mode", "scale32")
"""The attributes that choose among a table's rows."""


@cache
def modes_of(op_type: type[TosaOp]) -> list[Mode]:
    """The rows of an operator's type table; none if it has no table."""
    arguments = (*op_type.OPERANDS, *op_type.RESULTS)
    return [mode for rows in op_type.TYPES for mode in rows.modes(arguments)]


def _types(op: TosaOp, names: Iterable[str]) -> _Types:
    return {
        name: op.ATTRIBUTES[name].read(op) if name in op.ATTRIBUTES else op.table_type(name, op.argument(name))
        for name in names
    }


def _inputs(op: TosaOp) -> _Types:
    return _types(op, (name for name in op.OPERANDS if name != "bias"))


def _named_types(op: TosaOp, names: Sequence[str], values: Sequence[SSAValue]) -> _Types:
    return {name: op.table_type(name, value) for name, value in zip(names, values, strict=False) if name != "bias"}


def _known_operands(op: TosaOp) -> _Types:
    """Their types, as far as they can be told."""
    is_complete = op.VARIADIC or len(op.operands) == len(op.OPERANDS)
    return _named_types(op, op.OPERANDS, op.operands) if is_complete else {}


def _known_results(op: TosaOp) -> _Types:
    return _named_types(op, op.RESULTS, op.results) if len(op.results) == len(op.RESULTS) else {}


def _fitting(modes: list[Mode], types: _Types) -> list[Mode]:
    return [mode for mode in modes if types.items() <= mode.types.items()]


def _modes(op: TosaOp) -> list[Mode]:
    """The rows that the op's attributes leave open."""
    modes = modes_of(type(op))
    for key in _CHOICES:
        if key in op.ATTRIBUTES and (choice := op.attr(key)) is not None:
            modes = [mode for mode in modes if mode.types.get(key, choice) == choice]
    return modes


def mode_of(op: TosaOp) -> Mode | None:
    """The row of a verified op, if it has a type table."""
    declared = _types(op, ["type"]) if "type" in op.ATTRIBUTES else {}
    return next(iter(_fitting(_modes(op), _known_operands(op) | _known_results(op) | declared)), None)


def _misfit(op: TosaOp, types: _Types, *contexts: _Types) -> str | None:
    """The first of `types` that no row has. Each context narrows the rows, unless it fits none itself."""
    modes = _modes(op)
    reasons: _Types = {}
    for context in contexts:
        if fitting := _fitting(modes, context):
            modes = fitting
            reasons |= context
    for name, actual in types.items():
        fitting = _fitting(modes, {name: actual})
        if not fitting:
            expected = " or ".join(dict.fromkeys(str(mode.types[name]) for mode in modes))
            because = ", ".join(f"{key} {type}" for key, type in reasons.items())
            return f"expected {name} of type {expected}, got {actual}" + (f" (with {because})" if because else "")
        modes = fitting
        reasons[name] = actual
    return None


@rule("The operands' types are those of a row of the operator's type table.")
def wrong_input_type(op: TosaOp) -> str | None:
    listed: list[_Types] = [{op.OPERANDS[0]: type_name(each)} for each in op.operands] if op.VARIADIC else [_inputs(op)]
    return first(_misfit(op, each, _known_results(op)) for each in listed)


@rule("The results' types are those that the operator's type table gives for its operands.")
def wrong_output_type(op: TosaOp) -> str | None:
    return _misfit(op, _types(op, op.RESULTS), _known_operands(op))


@rule("The bias has the type that the operator's type table gives for its input and weights.")
def wrong_bias_type(op: TosaOp) -> str | None:
    return _misfit(op, _types(op, ["bias"]), _inputs(op))


@rule("The accumulator has a type that the operator's type table gives for its operands.")
def wrong_accumulator_type(op: TosaOp) -> str | None:
    return _misfit(op, _types(op, ["acc_type"]), _known_operands(op))


@rule("A variable has a type of the operator's type table.")
def wrong_variable_type(op: TosaOp) -> str | None:
    return _misfit(op, _types(op, ["type"]))


def typing_rules(op: type[TosaOp]) -> list[Rule]:
    applicable = (
        (wrong_input_type, op.OPERANDS),
        (wrong_output_type, op.RESULTS),
        (wrong_bias_type, "bias" in op.OPERANDS),
        (wrong_accumulator_type, "acc_type" in op.ATTRIBUTES),
        (wrong_variable_type, "type" in op.ATTRIBUTES),
    )
    return [each for each, applies in applicable if applies and op.TYPES]
