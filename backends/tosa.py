"""A module of tosa ops to a .tosa flatbuffer."""

from collections.abc import Sequence
from itertools import count

import numpy as np
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp, StringAttr
from xdsl.ir import Block, BlockArgument, Operation, OpResult, SSAValue

from ..dialects.constraints import names_in, place_of
from ..dialects.functions import functions_of, main_function, return_of
from ..dialects.tensors import is_tensor
from ..dialects.tosa import ops
from ..dialects.tosa.serial import ENUMS, OPAQUE_BYTES, OPERATORS, TABLES, VERSION, Record, pack_elements
from ..dialects.tosa.types import ShapeType, array_of, dims_of, is_dense, numpy_dtype, type_name
from ..hardware.errors import NpuError
from .tosa_tables import encode_graph

_NUMBERS = {name: number for number, name in OPERATORS.items()}


def write_tosa(module: ModuleOp) -> bytes:
    function = main_function(module)
    terminator = return_of(function)
    if len(functions_of(module)) > 1:
        raise NpuError("a .tosa file holds one function")
    if others := [op for op in function.body.walk() if not isinstance(op, ops.TosaOp) and op is not terminator]:
        raise NpuError("\n  ".join(["a .tosa file holds only tosa ops", *map(place_of, others)]))
    graph = _Graph(module)
    graph.preferred = _given_names(terminator.operands, function.res_attrs)
    graph.preferred |= _given_names(function.args, function.arg_attrs)
    main = _BlockWriter(graph, "main")
    for name in graph.variables:
        main.variable(name)
    main.write(function.body.block, function.args, ())
    regions = [{"name": block["name"], "blocks": [block]} for block in graph.blocks]
    return encode_graph({"version": dict(zip(("major", "minor"), VERSION, strict=True)), "regions": regions})


def _given_names(values: Sequence[SSAValue], entries: ArrayAttr[DictionaryAttr] | None) -> dict[SSAValue, str]:
    """Where tosa-translate keeps the names of a graph's inputs and outputs."""
    names = (entry.data.get("tosa.tensor_name") for entry in entries or ())
    return {value: name.data for value, name in zip(values, names, strict=False) if isinstance(name, StringAttr)}


def _located_name(value: SSAValue) -> str:
    assert isinstance(value, OpResult | BlockArgument)
    names = names_in(value.op.location)[value.index :] if isinstance(value, OpResult) else names_in(value.location)
    return names[0] if names else ""


def _element(name: str) -> str:
    """TOSA has no unsigned types: RESCALE's attributes say how the bits are read."""
    if (signless := name.removeprefix("u")) not in ENUMS["type"]:
        raise NpuError(f"TOSA 1.0 has no type {name}")
    return signless


def _captures(op: Operation) -> list[SSAValue]:
    """What an op's regions use from outside, but for constants, which each block gets a copy of."""
    used = (value for region in op.regions for inner in region.walk() for value in inner.operands)
    return [v for v in dict.fromkeys(used) if not ops.is_constant(v) and (v.owner is op or not op.is_ancestor(v.owner))]


class _Graph:
    def __init__(self, module: ModuleOp) -> None:
        self.blocks: list[Record] = []
        self.variables = {op.sym_name: op for op in module.walk() if isinstance(op, ops.VariableOp)}
        self.preferred: dict[SSAValue, str] = {}
        self._taken = {""}
        self._suffixes = count()
        self.variable_names = {name: self.unique(name) for name in self.variables}

    def unique(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            name = f"{wanted or 'tensor'}_{next(self._suffixes)}"
        self._taken.add(name)
        return name


class _BlockWriter:
    def __init__(self, graph: _Graph, name: str) -> None:
        self._graph = graph
        self._record: Record = {"name": name, "operators": [], "tensors": [], "shapes": []}
        self._names: dict[SSAValue, str] = {}
        self._variables: set[str] = set()
        graph.blocks.append(self._record)

    def write(self, block: Block, inputs: Sequence[SSAValue], passed_on: Sequence[SSAValue]) -> None:
        self._record["inputs"] = [self._declare(value) for value in inputs]
        *body, terminator = block.ops
        for op in body:
            if not isinstance(op, ops.TosaOp):
                raise NpuError(f"a .tosa file holds only tosa ops, and not {place_of(op)}")
            self._add(op)
        outputs: list[str] = []
        for value in (*terminator.operands, *passed_on):
            name = self._name(value)
            # Runtimes find outputs by name, so each needs its own.
            if name in outputs and is_tensor(value):
                source = name
                name = self._declare(value)
                self._operator("identity", [source], [name])
            outputs.append(name)
        self._record["outputs"] = outputs

    def variable(self, name: str) -> str:
        if name not in self._graph.variables:
            raise NpuError(f"variable {name!r} is not declared")
        op = self._graph.variables[name]
        tensor = self._graph.variable_names[name]
        if name not in self._variables:
            self._variables.add(name)
            element = _element(op.element_type)
            initial = op.initial_value
            data = b"" if initial is None else pack_elements(initial, element)
            details = {"shape": op.var_shape, "type": element, "variable": True, "variable_name": name}
            self._record["tensors"].append({"name": tensor, "data": data, **details})
        return tensor

    def _declare(self, value: SSAValue, data: bytes = b"") -> str:
        name = self._graph.unique(self._graph.preferred.get(value) or _located_name(value))
        self._names.setdefault(value, name)
        if isinstance(value.type, ShapeType):
            self._record["shapes"].append({"name": name, "rank": value.type.rank, "data": data})
        elif is_tensor(value) and min(dims_of(value), default=0) >= 0:
            element = _element(type_name(value))
            self._record["tensors"].append({"name": name, "shape": dims_of(value), "type": element, "data": data})
        else:
            raise NpuError(f"a .tosa file cannot hold a value of {value.type}")
        return name

    def _name(self, value: SSAValue) -> str:
        if value not in self._names:
            if not isinstance(value.owner, ops.ConstantOp):
                raise NpuError(f"tensor {_located_name(value)!r} is used before it has a value")
            self._add(value.owner)
        return self._names[value]

    def _operator(self, kind: str, inputs: list[str], outputs: list[str], **fields: object) -> None:
        number = _NUMBERS["identity" if kind.startswith("variable") else kind]
        self._record["operators"].append(
            {"op": number, "attribute_type": _NUMBERS[kind], "attribute": fields, "inputs": inputs, "outputs": outputs}
        )

    def _add(self, op: ops.TosaOp) -> None:
        kind = op.name.removeprefix("tosa.")
        inputs = [self._name(value) for value in op.operands]
        match op:
            case ops.VariableOp():
                pass
            case ops.VariableReadOp():
                self._operator(kind, [self.variable(op.variable)], [self._declare(op.result)])
            case ops.VariableWriteOp():
                self._operator(kind, inputs, [self.variable(op.variable)])
            case ops.ConstantOp():
                data = pack_elements(op.values, type_name(op.result))
                self._operator(kind, [], [self._declare(op.result, data)])
            case ops.ControlFlowOp():
                self._add_control_flow(op, kind, inputs)
            case _:
                self._operator(kind, inputs, [self._declare(value) for value in op.results], **_fields(op, kind))

    def _add_control_flow(self, op: ops.ControlFlowOp, kind: str, inputs: list[str]) -> None:
        """A block sees only its inputs, so what it uses from outside is passed in, and around a loop."""
        captured = _captures(op)
        inputs += [self._name(value) for value in captured]
        carried = captured if isinstance(op, ops.WhileOp) else []
        blocks: dict[str, str] = {}
        for key, region in zip(op.REGIONS, op.regions, strict=True):
            blocks[key] = f"{key}_{len(self._graph.blocks)}"
            arguments = region.block.args or op.inputs
            writer = _BlockWriter(self._graph, blocks[key])
            writer.write(region.block, [*arguments, *captured], carried if key == "body_graph" else ())
        self._operator(kind, inputs, [self._declare(value) for value in (*op.results, *carried)], **blocks)


def _fields(op: ops.TosaOp, kind: str) -> Record:
    fields = {name: op.attr(name) for name, _ in TABLES[kind] if name in op.ATTRIBUTES}
    if None in fields.values():
        raise NpuError(f"{place_of(op)} lacks an attribute")
    if isinstance(op, ops.ClampOp):
        element = type_name(op.input)
        for key in ("min_val", "max_val"):
            fields[key] = pack_elements(np.array(fields[key]).astype(numpy_dtype(element)), element).ljust(8, b"\0")
    if isinstance(op, ops.CustomOp):
        opaque = op.attributes.get(OPAQUE_BYTES)
        data = array_of(opaque).tobytes() if is_dense(opaque) else op.implementation_attrs.encode()
        fields["implementation_attrs"] = data
    return fields
