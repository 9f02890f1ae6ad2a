"""A .tosa flatbuffer to the tosa dialect. What an operator gets wrong is left for its verifier to name."""

import math
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    ArrayAttr,
    FusedLoc,
    LocationAttr,
    ModuleOp,
    NameLoc,
    NoneAttr,
    StringAttr,
    UnrankedTensorType,
)
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ..dialects.tensors import MAX_RANK, MAX_TENSOR_BYTES, format_shape, is_tensor, tensor_type
from ..dialects.tosa import ops
from ..dialects.tosa.serial import ELEMENT_BITS, OPAQUE_BYTES, OPERATORS, Record, unpack_elements
from ..dialects.tosa.types import ShapeType, dense_of, dims_of, element_type, numpy_dtype, type_name
from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError
from .tosa_tables import decode_graph
from .tosa_text_batch import fix_dynamic_batch

MAX_NESTING = 32
MAX_COPIED_ITEMS = 20_000
"""A block that several operators name is copied into each. This bounds the copies' operators and tensors."""
_COPIES = ("identity", "variable_read", "variable_write")


def read_tosa(data: bytes) -> ModuleOp:
    blocks = [block for region in decode_graph(data)["regions"] for block in region["blocks"]]
    if not blocks:
        raise NpuError("the graph has no block")
    graph = _Graph(_by_name(blocks, "blocks"))
    body, outputs = graph.read_block("main" if "main" in graph.blocks else blocks[0]["name"], ())
    body.add_op(ReturnOp(*outputs))
    function = FuncOp("main", (body.arg_types, [value.type for value in outputs]), Region(body))
    module = ModuleOp([*graph.variables.values(), function])
    if _dynamic_inputs(function):
        fix_dynamic_batch(module)
        for value in _dynamic_inputs(function):
            raise NpuError(f"an input has the type {value.type}, and only the batch size may be dynamic")
    return module


def _dynamic_inputs(function: FuncOp) -> list[SSAValue]:
    return [value for value in function.args if is_tensor(value) and DYNAMIC_INDEX in dims_of(value)]


def _by_name(records: Sequence[Record], plural: str) -> dict[str, Record]:
    named: dict[str, Record] = {}
    for record in records:
        if named.setdefault(record["name"], record) != record:
            raise NpuError(f"two {plural} are named {record['name']!r}")
    return named


def _location(names: Sequence[str]) -> LocationAttr:
    parts = [NameLoc(StringAttr(name), NoneAttr()) for name in names]
    return parts[0] if len(parts) == 1 else FusedLoc(ArrayAttr(parts), NoneAttr())


def _type_of(tensor: Record) -> Attribute:
    label = f"tensor {tensor['name']!r}"
    shape = tensor.get("shape", ())
    if "rank" in tensor:
        return ShapeType(tensor["rank"])
    if tensor["type"] is None:
        raise NpuError(f"{label} has no type")
    may_be_dynamic = not (tensor["data"] or tensor["variable"] or tensor["type"] == "shape")
    if tensor["is_unranked"] and may_be_dynamic:
        return UnrankedTensorType(element_type(tensor["type"]))
    if tensor["is_unranked"] or len(shape) > MAX_RANK:
        raise NpuError(f"{label} needs a known rank of at most {MAX_RANK}")
    if any(extent < (-1 if may_be_dynamic else 0) for extent in shape):
        raise NpuError(f"{label} has the shape {format_shape(shape)}, with a negative extent")
    if math.prod(max(extent, 1) for extent in shape) * ELEMENT_BITS[tensor["type"]] > 8 * MAX_TENSOR_BYTES:
        raise NpuError(f"{label} has the shape {format_shape(shape)}, and the limit is 2 GiB")
    if tensor["type"] == "shape":
        return ShapeType(math.prod(shape))
    return tensor_type(tuple(DYNAMIC_INDEX if extent < 0 else extent for extent in shape), element_type(tensor["type"]))


def _elements(data: bytes, element: str, shape: tuple[int, ...], label: str) -> Array:
    try:
        return unpack_elements(data, element, shape, numpy_dtype(element))
    except NpuError as error:
        raise NpuError(f"{label}: {error}") from None


def _contents(tensor: Record) -> Array:
    type = _type_of(tensor)
    if isinstance(type, UnrankedTensorType) or DYNAMIC_INDEX in dims_of(type):
        raise NpuError(f"tensor {tensor['name']!r} is a constant without data")
    return _elements(tensor["data"], type_name(type), dims_of(type), f"tensor {tensor['name']!r}")


class _Graph:
    def __init__(self, blocks: dict[str, Record]) -> None:
        self.blocks = blocks
        self.variables: dict[str, ops.VariableOp] = {}
        self._seen: set[str] = set()
        self._copied = 0

    def read_block(self, name: str, enclosing: tuple[str, ...]) -> tuple[Block, list[SSAValue]]:
        """The block without its terminator, and its outputs."""
        if name not in self.blocks:
            raise NpuError(f"block {enclosing[-1]!r} names block {name!r}, which the graph lacks")
        if name in enclosing:
            raise NpuError(f"block {name!r} contains itself")
        if len(enclosing) > MAX_NESTING:
            raise NpuError(f"control flow nests more than {MAX_NESTING} deep")
        record = self.blocks[name]
        if name in self._seen:
            self._copied += 1 + sum(len(record[key]) for key in ("operators", "tensors", "shapes", "outputs"))
            if self._copied > MAX_COPIED_ITEMS:
                raise NpuError(f"shared blocks unfold to more than {MAX_COPIED_ITEMS} operators and tensors")
        self._seen.add(name)
        return _BlockReader(self, record, (*enclosing, name)).read()

    def declare_variable(self, tensor: Record) -> str:
        """Each block that uses a variable declares it again."""
        name: str = tensor["variable_name"] or tensor["name"]
        known = self.variables.get(name)
        if known is None or (tensor["data"] and known.initial_value is None):
            type = _type_of(tensor)
            initial = _contents(tensor) if tensor["data"] else None
            self.variables[name] = ops.VariableOp.build(
                (), (), sym_name=name, var_shape=dims_of(type), type=type_name(type), initial_value=initial
            )
        return name


class _BlockReader:
    def __init__(self, graph: _Graph, record: Record, path: tuple[str, ...]) -> None:
        self._graph = graph
        self._record = record
        self._path = path
        self._tensors = _by_name([*record["tensors"], *record["shapes"]], "tensors")
        self._variables = {
            name: graph.declare_variable(tensor) for name, tensor in self._tensors.items() if tensor.get("variable")
        }
        self._block = Block()
        self._values: dict[str, SSAValue] = {}

    def read(self) -> tuple[Block, list[SSAValue]]:
        for index, name in enumerate(self._record["inputs"]):
            argument = self._block.insert_arg(self._type(name, f"an input of block {self._path[-1]!r}"), index)
            argument.location = _location([name])
            self._define(name, argument)
        for operator in self._in_order():
            self._add_operator(operator)
        return self._block, [
            self._use(name, f"an output of block {self._path[-1]!r}") for name in self._record["outputs"]
        ]

    def _in_order(self) -> Iterator[Record]:
        """The file's order, except that an operator waits for those that give its inputs."""
        operators: list[Record] = self._record["operators"]
        producers = {name: index for index, operator in enumerate(operators) for name in operator["outputs"]}
        for name in (*self._variables, *self._values):
            producers.pop(name, None)
        needs = [[producers[name] for name in operator["inputs"] if name in producers] for operator in operators]
        try:
            TopologicalSorter(dict(enumerate(needs))).prepare()
        except CycleError as error:
            member: int = error.args[1][0]
            name = operators[member]["outputs"][0]
            raise NpuError(f"the graph has a cycle: tensor {name!r} depends on itself") from None
        done: set[int] = set()
        stack = list(reversed(range(len(operators))))
        while stack:
            if waiting := [index for index in needs[stack[-1]] if index not in done]:
                stack += reversed(waiting)
            elif (index := stack.pop()) not in done:
                done.add(index)
                yield operators[index]

    def _type(self, name: str, role: str) -> Attribute:
        if name not in self._tensors:
            raise NpuError(f"{role} is tensor {name!r}, which is not declared")
        return _type_of(self._tensors[name])

    def _use(self, name: str, role: str) -> SSAValue:
        if name in self._variables:
            read = ops.VariableReadOp.build((), [self._type(name, role)], name=self._variables[name])
            return self._append(read, [name]).results[0]
        if name not in self._values:
            self._type(name, role)
            # The cause may be an operator that has too few results.
            for op in self._block.ops:
                if not op.results and not isinstance(op, ops.VariableWriteOp):
                    op.verify_()
            raise NpuError(f"{role} is tensor {name!r}, which nothing produces")
        return self._values[name]

    def _define(self, name: str, value: SSAValue) -> None:
        if name in self._variables:
            self._append(ops.VariableWriteOp.build([value], (), name=self._variables[name]), [name])
        elif self._values.setdefault(name, value) is not value:
            raise NpuError(f"tensor {name!r} has two producers")

    def _append(self, op: Operation, names: Sequence[str]) -> Operation:
        if names:
            op.location = _location(names)
        self._block.add_op(op)
        return op

    def _add_operator(self, operator: Record) -> None:
        kind = OPERATORS.get(operator["op"])
        inputs = operator["inputs"]
        outputs = operator["outputs"]
        at = f" at tensor {outputs[0]!r}" if outputs else ""
        if kind is None:
            raise NpuError(f"operator number {operator['op']}{at} is not one of TOSA 1.0")
        if kind == "variable":
            return  # Its tensor declares it.
        place = f"tosa.{kind}{at}"
        operands = [self._use(name, f"{place}: WrongInputList: an operand") for name in inputs]
        types = [self._type(name, f"{place}: WrongOutputList: a result") for name in outputs]
        is_copy = kind in _COPIES and len(types) == 1 and [operand.type for operand in operands] == types
        if is_copy and (inputs[0] in self._variables or outputs[0] in self._variables):
            if inputs[0] in self._variables and isinstance(read := operands[0].owner, Operation):
                read.location = _location(outputs)
            self._define(outputs[0], operands[0])
            return
        fields: Record = dict(operator["attribute"] or {}) if operator["attribute_type"] == operator["op"] else {}
        regions = [self._region(fields.pop(key)) for key in ops.OPS[kind].REGIONS if key in fields]
        attributes = self._attributes(kind, fields, [*inputs, *outputs], place)
        op = self._append(ops.OPS[kind].build(operands, types, regions, **attributes), outputs)
        if (data := fields.get("implementation_attrs")) and data != attributes["implementation_attrs"].encode():
            op.attributes[OPAQUE_BYTES] = dense_of(np.frombuffer(data, np.int8), "i8")
        for name, result in zip(outputs, op.results, strict=True):
            self._define(name, result)

    def _region(self, name: str) -> Region:
        block, outputs = self._graph.read_block(name, self._path)
        block.add_op(ops.YieldOp.build(outputs, ()))
        return Region(block)

    def _attributes(self, kind: str, fields: Record, names: Sequence[str], place: str) -> Record:
        first = self._tensors[names[0]] if names else None
        match kind:
            case "const" | "const_shape":
                return {"values": first and _contents(first)}
            case "clamp" if fields:
                element = type_name(_type_of(first)) if first else None
                return fields | {
                    key: element and _elements(fields[key], element, (), f"{place}: {key}").item()
                    for key in ("min_val", "max_val")
                }
            case "custom" if fields:
                return fields | {"implementation_attrs": fields["implementation_attrs"].decode(errors="replace")}
            case "cast":
                if fields.get("input_unsigned"):
                    raise NpuError(f"{place}: input_unsigned is part of TOSA 1.1, and only TOSA 1.0 is supported")
                return {}
            case _:
                return fields
