"""A module of any dialect as a Graphviz graph."""

from collections import Counter
from collections.abc import Iterable
from enum import Enum

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ..dialects import tfl
from ..dialects.ethosu.ops import ProgramOp
from ..dialects.functions import CONSTANT_OPS, functions_of
from ..dialects.npu.ops import ElementwiseOp, PoolOp
from ..dialects.quant import optional_quantisation_of
from ..dialects.tensors import dtype_of, element_type_of, format_shape, is_tensor, shape_of
from ..dialects.tfl.model import label_of

_NPU, _CPU, _EDGE, _PLAIN = "#bfe6c3", "#ffd0a8", "#cfe2ff", "#eeeeee"
_SHOWN_NAME, _LONGEST_LINE, _LISTED_CONSTANTS = 40, 1000, 8
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def _quoted(lines: Iterable[str]) -> str:
    """Graphviz reads escapes and entities even inside quotes."""
    shown = ("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line[:_LONGEST_LINE]) for line in lines if line)
    return '"' + "\\n".join(line.translate(_ESCAPES) for line in shown) + '"'


def _short_name(value: SSAValue) -> str:
    """Converters put what tells names apart at their end."""
    name = label_of(value).name
    return name if len(name) <= _SHOWN_NAME else "..." + name[3 - _SHOWN_NAME :]


def _type_text(value: SSAValue) -> str:
    if not is_tensor(value):
        return str(value.type)
    element = element_type_of(value)
    if isinstance(element, tfl.OpaqueType):
        return element.data.kind.lower()
    return f"{format_shape(shape_of(value))} {dtype_of(value) or getattr(element, 'storage', element)}"


def _scale_text(value: SSAValue) -> str:
    quantisation = optional_quantisation_of(value) if is_tensor(value) else None
    if quantisation is None or quantisation.axis is not None:
        return ""
    return f"scale {quantisation.scale:.6g}, zero point {quantisation.zero_point}"


def _title(op: Operation) -> str:
    if isinstance(op, tfl.OperatorOp):
        return op.title
    if isinstance(op, ElementwiseOp | PoolOp):
        return f"{op.name} {next(field.name for field in op.parameters if isinstance(field, Enum))}"
    return op.name


def _is_placed(op: Operation) -> bool:
    if isinstance(op, tfl.OperatorOp):
        return op.parameters.partition is not None
    return op.dialect_name() == "npu" or op.name == "tile.kernel" or isinstance(op, ProgramOp)


class _Drawing:
    """Operators are nodes and tensors are edges. Constants are listed in their users, which keeps the layout narrow."""

    def __init__(self, module: ModuleOp) -> None:
        self._functions = functions_of(module)
        self._is_partitioned = any(_is_placed(op) for function in self._functions for op in function.walk())
        self._lines: list[str] = []
        self._makers: dict[SSAValue, str] = {}
        self._uses: list[tuple[SSAValue, str]] = []

    def lines(self) -> list[str]:
        for function in self._functions:
            self._cluster(function.sym_name.data, function.body.blocks)
        for value, user in self._uses:
            if maker := self._makers.get(value):
                tooltip = _quoted([label_of(value).name, _type_text(value), _scale_text(value)])
                self._lines.append(f"{maker} -> {user} [label={_quoted([' ' + _type_text(value)])}, tooltip={tooltip}]")
        return self._lines

    def _cluster(self, title: str, blocks: Iterable[Block]) -> None:
        self._lines.append(f"subgraph cluster_{len(self._lines)} {{ label={_quoted([title])}; labeljust=l; color=gray")
        for block in blocks:
            for argument in block.args:
                self._makers[argument] = self._terminal(f"input {argument.index}", argument)
            for op in block.ops:
                if op is block.last_op and not op.results:
                    self._uses += [(v, self._terminal(f"output {index}", v)) for index, v in enumerate(op.operands)]
                elif op.name not in CONSTANT_OPS and not isinstance(op, tfl.NoValueOp):
                    self._operator(op)
        self._lines.append("}")

    def _node(self, lines: Iterable[str], values: Iterable[SSAValue], colour: str, style: str = "filled") -> str:
        node = f"n{len(self._lines)}"
        tooltip = _quoted([label_of(value).name for value in values][:_LISTED_CONSTANTS])
        self._lines.append(f'{node} [label={_quoted(lines)}, tooltip={tooltip}, fillcolor="{colour}", style="{style}"]')
        return node

    def _terminal(self, title: str, value: SSAValue) -> str:
        lines = [title, _short_name(value), _type_text(value), _scale_text(value)]
        return self._node(lines, [value], _EDGE, "filled,rounded")

    def _placement(self, op: Operation) -> tuple[str, str]:
        if _is_placed(op):
            return "NPU", _NPU
        if not isinstance(op, tfl.OperatorOp):
            return ("NPU expected", _NPU) if op.dialect_name() == "tosa" else ("", _PLAIN)
        function = op.parent_op()
        if self._is_partitioned or (isinstance(function, FuncOp) and function is not self._functions[0]):
            return "CPU", _CPU
        return ("CPU expected", _CPU) if op.unsupported() else ("NPU expected", _NPU)

    def _operator(self, op: Operation) -> None:
        title = _title(op)
        placement, colour = self._placement(op)
        lines = [f"{title} ({placement})" if placement else title, *map(_short_name, op.results[:1])]
        if isinstance(op, ProgramOp):
            counts = Counter(command.name.partition(".")[2] for command in op.commands)
            lines += [op.parameters.accelerator, ", ".join(f"{count} {kind}" for kind, count in sorted(counts.items()))]
        constants = [v for v in op.operands if isinstance(v.owner, Operation) and v.owner.name in CONSTANT_OPS]
        lines += [f"constant {_type_text(value)}" for value in constants[:_LISTED_CONSTANTS]]
        if len(constants) > _LISTED_CONSTANTS:
            lines.append(f"and {len(constants) - _LISTED_CONSTANTS} more constants")
        node = self._node(lines, op.results, colour)
        self._makers.update(dict.fromkeys(op.results, node))
        self._uses += [(value, node) for value in dict.fromkeys(op.operands)]
        for index, region in enumerate(() if isinstance(op, ProgramOp) else op.regions):
            first_node = f"n{len(self._lines) + 1}"
            self._cluster(f"{title}, region {index}", region.blocks)
            self._lines.append(f"{node} -> {first_node} [style=dashed]")


def write_dot(module: ModuleOp) -> bytes:
    header = [
        "digraph model {",
        'graph [fontname="Helvetica", ranksep=0.3]',
        'node [shape=box, fontname="Helvetica", fontsize=11]',
        'edge [fontname="Helvetica", fontsize=10]',
    ]
    return "\n".join([*header, *_Drawing(module).lines(), "}\n"]).encode()
