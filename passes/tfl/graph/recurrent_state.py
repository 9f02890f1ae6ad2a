"""Turning back edges into resource variables."""

import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.passes import ModulePass

from ....dialects import tfl
from ....dialects.functions import functions_of, main_function, return_of
from ....dialects.quant import optional_quantisation_of
from ....dialects.tensors import (
    dtype_of,
    element_type_of,
    format_shape,
    is_tensor,
    scalar_type,
    shape_of,
    size_of,
    tensor_type,
)
from ....dialects.tfl.base import Constant, Operator
from ....dialects.tfl.model import ModelAttr, Opaque, TensorLabel, label_of, model_of, set_labels
from ....dialects.tfl.tables import Table
from ....hardware.errors import NpuError
from ....hardware.packed import Packed
from .liveness import source_function
from .tensor_names import nearest_names

_HANDLE = tensor_type((), tfl.OpaqueType(Opaque("RESOURCE")))


def _split(edge: str, inputs: Collection[str], tensors: Collection[str]) -> tuple[str, str]:
    """Names may hold colons, so the real names decide which colon parts them."""
    splits = [(edge[:at], edge[at + 1 :]) for at, character in enumerate(edge) if character == ":"]
    found = [(first, second) for first, second in splits if first in inputs and second in tensors]
    if len(found) == 1:
        return found[0]
    if found:
        raise NpuError(f"state {edge!r} can mean " + " or ".join(f"{a!r} fed by {b!r}" for a, b in found))
    if not splits:
        raise NpuError(f"state {edge!r}: expected IN:OUT, an input and the tensor that feeds it")
    for first, second in reversed(splits):
        if first in inputs:
            nearest = nearest_names(second, tensors)
            raise NpuError(f"state {edge!r}: there is no tensor {second!r}; the nearest: {nearest}")
    first = next((first for first, second in splits if second in tensors), splits[(len(splits) - 1) // 2][0])
    raise NpuError(f"state {edge!r}: there is no input {first!r}; the nearest: {nearest_names(first, inputs)}")


def _back_edges(function: FuncOp, edges: Sequence[str]) -> dict[SSAValue, SSAValue]:
    """For each state input, the tensor that feeds it. Where names repeat, an output wins."""
    made = [value for op in function.body.ops for value in op.results if is_tensor(value)]
    inputs = {label_of(value).name: value for value in function.args}
    tensors = {label_of(value).name: value for value in (*function.args, *made, *return_of(function).operands)}
    found: dict[SSAValue, SSAValue] = {}
    for edge in edges:
        first, second = _split(edge, inputs, tensors)
        if inputs[first] in found:
            raise NpuError(f"input {first!r} is given as a state twice")
        _check_pair(edge, inputs[first], tensors[second])
        found[inputs[first]] = tensors[second]
    return found


def _check_pair(edge: str, state: SSAValue, source: SSAValue) -> None:
    if state is source:
        raise NpuError(f"state {edge!r}: an input cannot feed itself")
    if dtype_of(state) is None or (dtype_of(state), size_of(state)) != (dtype_of(source), size_of(source)):
        first, second = (f"{format_shape(shape_of(v))} of {dtype_of(v) or element_type_of(v)}" for v in (state, source))
        raise NpuError(f"state {edge!r}: IN is {first} and OUT is {second}; they need one numeric type and size")
    read = optional_quantisation_of(state)
    written = optional_quantisation_of(source)
    if (
        read
        and written
        and (read.zero_point != written.zero_point or not np.isclose(read.scale, written.scale, 1e-3, 0))
    ):
        print(
            f"warning: state {edge!r}: IN has scale {read.scale:g} and zero point {read.zero_point}, OUT has "
            f"{written.scale:g} and {written.zero_point}; the stored values are fed back without rescaling",
            file=sys.stderr,
        )


def _named(op: Operation, name: str) -> Operation:
    set_labels(op.results, [TensorLabel(name)])
    return op


def _generic(code: str, operands: Sequence[SSAValue], *types: Attribute, options: Table | None = None) -> Operation:
    return tfl.GenericOp.build(Operator(code, options=options), operands, types)


def _handle(variable: str, name: str) -> Operation:
    options = Table.of("VarHandleOptions", container="", shared_name=variable)
    return _named(_generic("VAR_HANDLE", [], _HANDLE, options=options), name)


def _initialiser(variable: str, state: SSAValue) -> list[Operation]:
    quantisation = optional_quantisation_of(state)
    zeros = np.full(shape_of(state), quantisation.zero_point if quantisation else 0).astype(dtype_of(state))
    start = _named(tfl.ConstantOp.build(Constant(Packed.of(zeros)), [], [state.type]), f"{variable}/start")
    handle = _handle(variable, f"{variable}/start_handle")
    return [handle, start, _generic("ASSIGN_VARIABLE", [*handle.results, *start.results])]


def _update(variable: str, handle: SSAValue, state: SSAValue, source: SSAValue) -> list[Operation]:
    """A variable keeps one shape, which is IN's."""
    shape = shape_of(state)
    if shape_of(source) == shape:
        return [_generic("ASSIGN_VARIABLE", [handle, source])]
    extents = tfl.ConstantOp.build(
        Constant(Packed.of(np.array(shape, np.int32))), [], [tensor_type((len(shape),), scalar_type("int32"))]
    )
    reshape = tfl.MODELLED_OPS["RESHAPE"].build(
        Operator(), [source, extents.result], [tensor_type(shape, element_type_of(source))]
    )
    assign = _generic("ASSIGN_VARIABLE", [handle, reshape.result])
    return [_named(extents, f"{variable}/shape"), _named(reshape, f"{variable}/next"), assign]


def _fresh(name: str, taken: set[str]) -> str:
    fresh = next(text for number in count() if (text := f"{name}_{number}" if number else name) not in taken)
    taken.add(fresh)
    return fresh


def _variables_in(module: ModuleOp) -> set[str]:
    options = (op.parameters.options for op in module.walk() if isinstance(op, tfl.GenericOp))
    return {table.get("shared_name") for table in options if table and table.kind == "VarHandleOptions"}


def _keep_edges(module: ModuleOp, inputs: Sequence[int], outputs: Sequence[int]) -> None:
    """Keep the first function's arguments and results at these positions, in its signatures too."""
    function = main_function(module)
    model = model_of(module)
    end = return_of(function)
    labels = [label_of(function.args[position]) for position in inputs]
    end.operands = [end.operands[position] for position in outputs]
    for position in sorted(set(range(len(function.args))) - set(inputs), reverse=True):
        function.body.block.erase_arg(function.args[position])
    function.attributes.pop(tfl.TensorDetailsAttr.name, None)
    set_labels(function.args, labels)
    function.update_function_type()

    def renumbered(entries: tuple[tuple[str, int], ...], kept: Sequence[int]) -> tuple[tuple[str, int], ...]:
        return tuple((name, kept.index(position)) for name, position in entries if position in kept)

    signatures = tuple(
        entry
        if entry.subgraph
        else entry._replace(inputs=renumbered(entry.inputs, inputs), outputs=renumbered(entry.outputs, outputs))
        for entry in model.signatures
    )
    module.attributes[ModelAttr.name] = ModelAttr(model._replace(signatures=signatures))


@dataclass(frozen=True)
class RnnStatePass(ModulePass):
    """Feed each input IN with the stored values of OUT from the inference before; at first, with its zero point."""

    name = "tfl-rnn-state"

    states: tuple[str, ...] = ()
    """Each is IN:OUT."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        function = source_function(op, "given recurrent state")
        functions = functions_of(op)
        edges = _back_edges(function, self.states)
        if not edges:
            return
        block = function.body.block
        end = return_of(function)
        taken = _variables_in(op)
        inputs = [position for position, value in enumerate(function.args) if value not in edges]
        outputs = [position for position, value in enumerate(end.operands) if value not in edges.values()]
        options = Table.of("CallOnceOptions", init_subgraph_index=len(functions))
        opening = [_generic("CALL_ONCE", [], options=options)]
        start = Block()
        reads: dict[SSAValue, SSAValue] = {}
        for state, source in edges.items():
            variable = _fresh(f"{label_of(state).name}/state", taken)
            handle = _handle(variable, variable)
            read = _generic("READ_VARIABLE", handle.results, state.type)
            set_labels(read.results, [label_of(state)])
            opening += [handle, read]
            reads[state] = read.results[0]
            start.add_ops(_initialiser(variable, state))
            block.insert_ops_before(_update(variable, handle.results[0], state, source), end)
        block.insert_ops_before(opening, next(iter(block.ops)))
        for state, value in reads.items():
            state.replace_all_uses_with(value)
        # A model needs an output, so one that has nothing but states keeps them.
        _keep_edges(op, inputs, outputs or range(len(end.operands)))
        start.add_op(ReturnOp())
        name = _fresh("start_states", {other.sym_name.data for other in functions})
        op.body.block.add_op(FuncOp(name, ((), ()), Region(start)))
