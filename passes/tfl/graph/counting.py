"""What a model holds, in numbers: a summary for people, and checks for their CI."""

import math
import re
import sys
from collections import Counter
from dataclasses import dataclass
from difflib import get_close_matches
from heapq import nlargest
from typing import NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from ....dialects import tfl
from ....dialects.compiled import ETHOS_U_CODE
from ....dialects.ethosu.ops import CommandOp, ProgramOp, ScratchOp
from ....dialects.functions import CONSTANT_OPS, functions_of
from ....dialects.npu.ops import VariableOp
from ....dialects.quant import optional_quantisation_of
from ....dialects.tensors import bytes_of, dtype_of, element_type_of, format_shape, is_tensor, shape_of, size_of
from ....dialects.tfl.builtins import Builtin
from ....dialects.tfl.model import label_of
from ....dialects.tfl.tables import enum_names
from ....hardware.errors import NpuError
from .operation_counts import arithmetic_of

_SOURCES = (tfl.VariableOp, VariableOp, tfl.PlaceholderOp, tfl.NoValueOp, ScratchOp)
_LARGEST = 5


def _operators(module: ModuleOp) -> list[Operation]:
    return [
        op
        for function in functions_of(module)
        for op in function.body.walk()
        if not isinstance(op, (*_SOURCES, CommandOp)) and op.name not in (*CONSTANT_OPS, "func.return", "tosa.yield")
    ]


def _tensors(module: ModuleOp) -> list[SSAValue]:
    inputs = [argument for function in functions_of(module) for argument in function.args]
    return list(filter(is_tensor, (*inputs, *(result for op in module.walk() for result in op.results))))


def _type_of(op: Operation) -> str:
    if isinstance(op, tfl.OperatorOp):
        return op.title
    return ETHOS_U_CODE if isinstance(op, ProgramOp) else op.name.removeprefix("tosa.").upper()


def _is_constant(value: SSAValue) -> bool:
    return isinstance(value.owner, Operation) and value.owner.name in CONSTANT_OPS


def _is_parameter(value: SSAValue) -> bool:
    """Plain 32-bit and 64-bit integers are shapes, axes or indices, unless they are a bias."""
    dtype = dtype_of(value)
    if optional_quantisation_of(value) or dtype is None or dtype.kind == "f" or dtype.itemsize < 4:
        return value.owner.name != "ethosu.constants" if isinstance(value.owner, Operation) else False
    return any(use.index >= 2 and re.search("CONV|FULLY", _type_of(use.operation)) for use in value.uses)


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)


def summary_of(module: ModuleOp) -> str:
    operators = _operators(module)
    tensors = _tensors(module)
    counts = Counter(map(_type_of, operators))
    work = Counter[str]()
    products = 0
    unknown: set[str] = set()
    for op in operators:
        if (arithmetic := arithmetic_of(op)) is None:
            unknown.add(_type_of(op))
        else:
            work[_type_of(op)] += arithmetic.operations
            products += arithmetic.products
    constants = list(filter(_is_constant, tensors))
    width = max(map(len, ["Operator", *map(_printable, counts)]))
    lines = [f"{'Operator':{width}}  {'Count':>7}  {'Arithmetic':>15}"]
    for kind, number in counts.most_common():
        lines.append(f"{_printable(kind):{width}}  {number:7}  {'?' if kind in unknown else f'{work[kind]:,}':>15}")
    lines += [
        f"{'Total':{width}}  {len(operators):7}  {work.total():15,}",
        "",
        f"Arrays: {len(tensors)}",
        f"Parameters: {sum(map(size_of, filter(_is_parameter, constants))):,}",
        f"Constant data: {sum(map(bytes_of, constants)):,} bytes",
        f"Arithmetic operations: {'at least ' if unknown else ''}{work.total():,} ({products:,} multiply-accumulates)",
        "Largest tensors:",
    ]
    for value in nlargest(_LARGEST, tensors, key=bytes_of):
        kind = "constant" if _is_constant(value) else "activation"
        type = f"{format_shape(shape_of(value))} {dtype_of(value) or element_type_of(value)}"
        lines.append(f"  {bytes_of(value):11,} bytes  {kind:10}  {type}  {label_of(value).name!r}")
    return "\n".join(lines)


@dataclass(frozen=True)
class SummaryPass(ModulePass):
    """Print operators by type, parameters, arithmetic operations and the largest tensors."""

    name = "graph-summary"

    stdout: bool = False

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        print(summary_of(op), file=sys.stdout if self.stdout else sys.stderr)


class CountRange(NamedTuple):
    kind: str
    least: int
    most: float

    @staticmethod
    def parse(text: str) -> "CountRange":
        """TYPE:MIN:MAX or TYPE:COUNT. A bound that is empty or -1 is open."""
        match = re.fullmatch(
            r"([^:]+):(-1|\d{0,18})(?::(-1|\d{0,18}))?", "None:0" if text == "None" else text, re.ASCII
        )
        if match is None or not (match[2] or match[3]):
            raise NpuError(f"model check {text!r}: expected TYPE:MIN:MAX, TYPE:COUNT, TYPE:MIN: or TYPE::MAX")
        least = match[2]
        most = match[2] if match[3] is None else match[3]
        found = CountRange(match[1], max(int(least or 0), 0), math.inf if most in ("", "-1") else int(most))
        if found.least > found.most:
            raise NpuError(f"model check {text!r}: MIN is above MAX")
        return found

    def __str__(self) -> str:
        if self.most == math.inf:
            return f"at least {self.least}"
        return str(self.least) if self.least == self.most else f"{self.least} to {self.most}"


def _check_spelling(kind: str, known: set[str]) -> None:
    """A misspelt type counts 0, which would pass an upper bound for ever. An absent custom operator may, though."""
    if kind not in known:
        by_capitals = {name.upper(): name for name in sorted(known)}
        nearest = [by_capitals[name] for name in get_close_matches(kind.upper(), by_capitals, cutoff=0.8)]
        if nearest or kind.isupper():
            hint = f"; the nearest: {', '.join(map(_printable, nearest))}" if nearest else ""
            raise NpuError(f"model check: there is no operator type {kind!r}{hint}")


@dataclass(frozen=True)
class ModelCheckPass(ModulePass):
    """Fail if the count of an operator type, of all operators (Total) or of tensors (Arrays) is outside a range."""

    name = "graph-check-counts"

    checks: tuple[str, ...] = ()
    """Each is TYPE:MIN:MAX."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        operators = _operators(op)
        counts = Counter(map(_type_of, operators))
        counts["CUSTOM"] = sum(
            isinstance(inner, ProgramOp) or (isinstance(inner, tfl.OperatorOp) and inner.code == Builtin.CUSTOM)
            for inner in operators
        )
        counts["Total"] = len(operators)
        counts["Arrays"] = len(_tensors(op))
        known = {*counts, *enum_names("BuiltinOperator").values(), ETHOS_U_CODE}
        if any(inner.dialect_name() == "tosa" for inner in operators):
            known.update(inner.name.removeprefix("tosa.").upper() for inner in ctx.get_dialect("tosa").operations)
        failures: list[str] = []
        for check in map(CountRange.parse, self.checks):
            if check.kind != "None":
                _check_spelling(check.kind, known)
                if not check.least <= counts[check.kind] <= check.most:
                    failures.append(f"the count of {check.kind} is {counts[check.kind]}, expected {check}")
        if failures:
            raise NpuError(f"model check failed: {'; '.join(failures)}")
