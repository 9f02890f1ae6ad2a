"""Resource variables as state that the NPU reads and writes in place."""

from dataclasses import dataclass

import numpy as np
from xdsl.builder import Builder
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, i8
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects import tfl
from ...dialects.functions import main_function
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.target import Target, target_of
from ...dialects.quant import Quantisation, StorageCastOp, UniformType
from ...dialects.tensors import (
    Dims,
    dtype_of,
    element_of,
    is_tensor,
    optional_element_of,
    shape_of,
    size_of,
)
from ...dialects.tfl.builtins import Builtin
from ...dialects.tfl.control import erase_uncalled
from ...dialects.tfl.model import TensorLabel, label_of, name_location, set_labels
from ...dialects.tfl.open_shapes import open_axes
from ...dialects.tfl.rules import I8, I32, MOVED_TYPES, storage_name
from ...hardware.arithmetic import Array
from ...hardware.boards import BOARDS
from ...hardware.operations import Element, Function
from ...hardware.output import Output
from ...hardware.payload import Framing
from ..chip import Chip
from ..chips import chip_of
from ..rewriting import erase_dead_ops
from ..tfl_to_npu.lowering import in_storage_of, stored
from .float_state import quantise_variable
from .placement import is_float
from .resource_variables import ResourceVariable, assigned_value, has_code, initialising_calls, resource_variables
from .worth import own_obstacles


def _can_keep_state(target: Target) -> bool:
    board = BOARDS.get(target.board or "")
    return target.framing is not Framing.SEPARATE_IO and (board is None or board.keeps_state)


def _is_regular(variable: ResourceVariable) -> bool:
    """Whether it always holds the same number of elements of one type, and has a value when it is first read."""
    values = [*variable.values, *(assigned_value(op) for op in variable.initialisers)]
    if not (variable.is_private and variable.reads) or not all(is_tensor(v) and not open_axes(v) for v in values):
        return False
    has_value = variable.first_value() is not None or variable.accesses[0].code == Builtin.ASSIGN_VARIABLE
    return has_value and size_of(values[0]) > 0 and len({(dtype_of(value), size_of(value)) for value in values}) == 1


def _meets_npu_work(variable: ResourceVariable, chip: Chip) -> bool:
    """Between CPU operators alone, a copy on the NPU would cost more than it saves."""
    neighbours = [use.operation for read in variable.reads for use in read.result.uses]
    # Only a reader shows that the chip takes booleans or 64 bits.
    if optional_element_of(variable.values[0]):
        neighbours += [assigned_value(op).owner for op in variable.accesses if not op.results]
    return any(isinstance(op, tfl.OperatorOp) and not own_obstacles(op, chip) for op in neighbours)


def _new_variable(build: NpuBuilder, shape: Dims, element: Element, filling: int, name: str) -> SSAValue:
    """The runtimes fill an int8 variable with its zero point at first, and any other with zeros."""
    scalar: Attribute | Element = UniformType(Quantisation.of(i8, 1.0, filling)) if element is I8 else element
    variable = build.variable(shape, scalar)
    set_labels([variable], [TensorLabel(name)])
    return variable


def _started(build: NpuBuilder, first: Array, name: str) -> SSAValue:
    """A variable tensor that holds `first` when it is first read. Bytes are held as i8, and an i64 as two i32."""
    if first.itemsize > I32.size:
        first = np.ascontiguousarray(first[..., None]).view(I32.dtype)
    element = Element.of(8 * first.itemsize)
    first = first.view(element.dtype)
    filling = int(first.flat[0]) if element is I8 else 0
    if (first == filling).all():
        return _new_variable(build, first.shape, element, filling, name)
    # It starts as zeros. A flag that is 1 only in the first inference adds the first value to it.
    variable = _new_variable(build, first.shape, element, 0, name)
    flag = _new_variable(build, (1,), I8, 1, f"{name}/is_new")
    is_new = build.load(flag)
    if element is not I8:
        is_new = build.elementwise(Function.ADD, is_new, 0, element=element)
    addend = build.elementwise(
        Function.MUL, build.constant(np.atleast_1d(first), element), is_new, Output(fits=element.bits == 32)
    )
    current = build.reshape(build.load(variable), shape_of(addend))
    build.store(variable, build.elementwise(Function.ADD, current, addend))
    build.store(flag, build.constant([0], I8))
    return variable


def _builder_before(op: Operation, name: str) -> NpuBuilder:
    return NpuBuilder(Builder(InsertPoint.before(op)), name_location(name))


def _lower(variable: ResourceVariable) -> None:
    like = variable.values[0]
    first = variable.first_value()
    first = np.zeros(shape_of(like), dtype_of(like)) if first is None else first
    state = _started(_builder_before(variable.accesses[0], variable.name), first, variable.name)
    for op in variable.accesses:
        build = _builder_before(op, variable.name)
        if op.results:
            element = optional_element_of(op.result) or element_of(state)
            value = build.bitcast(build.load(state), shape_of(state), element)
            value = build.insert(StorageCastOp, None, [in_storage_of(build, value, op.result)], op.result.type)
            set_labels([value], [label_of(op.result)])
            Rewriter.replace_op(op, [], [value])
        else:
            value = stored(build, assigned_value(op))
            build.store(state, build.bitcast(value, shape_of(value), element_of(state)))
            Rewriter.erase_op(op)
    for op in variable.initialisers:
        Rewriter.erase_op(op)


@dataclass(frozen=True)
class LowerVariablesPass(ModulePass):
    """Turn the resource variables of the first function into `npu.variable`, with `npu.load` and `npu.store`.

    They stay on the CPU for a board whose runtime cannot keep state on the NPU, and with separate I/O regions.
    """

    name = "tfl-lower-variables"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        has_variables = any(has_code(inner, Builtin.VAR_HANDLE) for inner in main_function(op).body.ops)
        if not has_variables or not _can_keep_state(target_of(op)):
            return
        initialising = initialising_calls(op)
        variables = list(filter(_is_regular, resource_variables(op)))
        for variable in variables:
            if is_float(variable.values[0]):
                quantise_variable(variable)
        integral = [variable for variable in variables if storage_name(variable.values[0]) in MOVED_TYPES]
        chip = chip_of(op)
        worthwhile = [variable for variable in integral if _is_regular(variable) and _meets_npu_work(variable, chip)]
        for variable in worthwhile:
            _lower(variable)
        erase_dead_ops(op)
        for function, call in initialising.items():
            if len(function.body.ops) == 1:
                Rewriter.erase_op(call)
        erase_uncalled(op, initialising)
