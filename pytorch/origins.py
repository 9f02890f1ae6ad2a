"""Which part of the user's model a node or a TOSA op comes from."""

import operator
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ..dialects.constraints import names_in
from ..dialects.tfl.model import name_location
from .tags import TAG
from .upstream import DQ_OPS, Q_OPS, ExportedProgram, GraphModule, Node, Tensor

_KEY = "xdsl_npu_origin"
_ROOT = "forward"


@dataclass(frozen=True, eq=False)
class Origin:
    """An operator, with those that must stay beside it: a fused activation, or what picks one of its results."""

    module: str
    operator: str
    repeat: int
    """Counts a module's operators of one kind, from 1."""

    def __str__(self) -> str:
        return f"{self.module} ({self.operator}{f' {self.repeat}' if self.repeat > 1 else ''})"

    def __deepcopy__(self, memo: object) -> Self:
        return self


def origin_of(node: Node) -> Origin | None:
    """ExecuTorch's passes hand it on from node to node, with the other metadata."""
    return node.meta.get(_KEY)


def nodes_of(program: ExportedProgram) -> Iterator[Node]:
    """With those in branches and loops."""
    for module in program.graph_module.modules():
        if isinstance(module, GraphModule):
            yield from module.graph.nodes


def is_conversion(node: Node) -> bool:
    return node.target in Q_OPS or node.target in DQ_OPS


def is_operator(node: Node) -> bool:
    return node.op == "call_function" and not is_conversion(node)


def _own_module(node: Node) -> str | None:
    """None for a node that one of Arm's decompositions has made from nothing. Its trace has no line of the user's."""
    stack: dict[str, tuple[str, object]] = node.meta.get("nn_module_stack") or {}
    if not stack:
        return None
    *_, (path, _) = stack.values()
    name = path.removeprefix("L['self']").removeprefix(".")
    return name or (None if node.meta.get("stack_trace", "").startswith("\n") else _ROOT)


def _modules(nodes: Sequence[Node]) -> list[str]:
    """A node with no module is placed by the next that has one."""
    modules: list[str] = []
    following = _ROOT
    for own in map(_own_module, reversed(nodes)):
        modules.append(own or following)
        if own:
            following = _ROOT if own == _ROOT else f"before {own}"
    return modules[::-1]


def operator_name(node: Node) -> str:
    """`aten.view_copy.default` is `view`."""
    parts = getattr(node.target, "__name__", str(node.target)).split(".")
    return parts[min(1, len(parts) - 1)].strip("_").removesuffix("_copy")


def _leader(node: Node) -> Origin | None:
    """No partition can end between a node and an operand that is not quantised in between."""
    for source in filter(is_operator, node.all_input_nodes):
        value = source.meta.get("val")
        is_fused = isinstance(value, Tensor) and value.dtype.is_floating_point and TAG in source.meta
        if node.target is operator.getitem or (is_fused and TAG in node.meta):
            return origin_of(source)
    return None


def mark_origins(program: ExportedProgram) -> None:
    """The program's tags say which nodes could be delegated."""
    counts: Counter[tuple[str, str]] = Counter()
    for node in nodes_of(program):
        node.meta.pop(_KEY, None)
    nodes = list(filter(is_operator, nodes_of(program)))
    for node, module in zip(nodes, _modules(nodes), strict=True):
        if (origin := _leader(node)) is None:
            kind = module, operator_name(node)
            counts[kind] += 1
            origin = Origin(*kind, counts[kind])
        node.meta[_KEY] = origin


def origins_in(program: ExportedProgram) -> list[Origin]:
    return list(dict.fromkeys(origin for node in nodes_of(program) if (origin := origin_of(node))))


def name_after_origins(module: ModuleOp, lowered: ExportedProgram) -> None:
    """Give each TOSA op its origin's name, in place of its tensor's. One with no origin takes that of a neighbour."""
    by_tensor = {node.name: origin for node in lowered.graph.nodes if (origin := origin_of(node))}
    ops = [op for op in module.walk() if op.dialect_name() == "tosa"]
    found: dict[object, Origin] = {}

    def settle(op: Operation, neighbours: list[object]) -> None:
        known = (found[each] for each in (op, *neighbours) if each in found)
        if origin := next(known, None):
            found[op] = origin

    for op in ops:
        found.update((op, by_tensor[name]) for name in names_in(op.location) if name in by_tensor)
    for op in reversed(ops):
        settle(op, [use.operation for result in op.results for use in result.uses])
    for op in ops:
        settle(op, [op.parent_op(), *(value.owner for value in op.operands)])
        if op in found:
            op.location = name_location(str(found[op]))
