"""TOSA's variables as `npu` state."""

from collections.abc import Generator
from contextlib import contextmanager

import numpy as np
from xdsl.builder import Builder
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects.functions import functions_of, return_of
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.target import target_of
from ...dialects.tensors import optional_element_of
from ...dialects.tfl.model import name_location
from ...dialects.tosa import ops as tosa
from ...hardware.arithmetic import Array
from ...hardware.operations import Element, Function
from .lowering import stored

State = dict[str, SSAValue]
"""The value that each variable has at some point."""


def accessed_in(op: Operation) -> list[str]:
    return list(dict.fromkeys(each.variable for each in op.walk() if isinstance(each, tosa.VariableAccessOp)))


def written_in(op: Operation) -> list[str]:
    return list(dict.fromkeys(each.variable for each in op.walk() if isinstance(each, tosa.VariableWriteOp)))


def _can_be_lowered(module: ModuleOp) -> bool:
    """Only the first function has state, and a loop's condition gives nothing but its answer."""
    _, *others = functions_of(module)
    for op in module.walk():
        if isinstance(op, tosa.VariableAccessOp) and optional_element_of(op.accessed) is not Element.I8:
            return False
        if isinstance(op, tosa.WhileOp) and any(map(written_in, op.cond_graph.ops)):
            return False
    return not any(map(accessed_in, others))


def _or_initial(build: NpuBuilder, value: SSAValue, has_run: SSAValue, initial: Array) -> SSAValue:
    kept = build.elementwise(Function.MUL, value, has_run)
    is_first = build.elementwise(Function.SUB, 1, has_run)
    fresh = build.elementwise(Function.MUL, build.constant(initial, Element.I8), is_first)
    return build.elementwise(Function.ADD, kept, fresh)


def _builder(before: Operation, name: str) -> NpuBuilder:
    return NpuBuilder(Builder(InsertPoint.before(before)), name_location(name))


class Variables:
    def __init__(self, module: ModuleOp) -> None:
        self._declarations = {op.sym_name: op for op in module.walk() if isinstance(op, tosa.VariableOp)}
        self._runtime_initialises = target_of(module).separate_state
        self.can_be_lowered = _can_be_lowered(module)

    def _initial_value(self, name: str) -> Array:
        declaration = self._declarations[name]
        initial = declaration.initial_value
        return np.zeros(declaration.var_shape, np.int8) if initial is None else initial

    def _memory(self, build: NpuBuilder, initial: Array) -> SSAValue:
        is_supplied = self._runtime_initialises and initial.any()
        return build.variable(initial.shape, Element.I8, initial if is_supplied else None)

    @contextmanager
    def held_in(self, function: FuncOp) -> Generator[State]:
        """Gives the values at the function's start, and stores those that the state has afterwards.

        Scratch memory starts as zeros, so where an initial value is not, one more byte says whether the model has run.
        """
        first = function.body.block.first_op
        assert first is not None
        written = written_in(function)
        initials = {name: self._initial_value(name) for name in accessed_in(function)}
        memories = {name: self._memory(_builder(first, name), initials[name]) for name in written}
        flag = None
        if not self._runtime_initialises and any(initials[name].any() for name in written):
            flag = _builder(first, "has_run").variable((), Element.I8)
        state: State = {}
        for name, initial in initials.items():
            build = _builder(first, name)
            state[name] = build.load(memories[name]) if name in written else build.constant(initial, Element.I8)
            if flag is not None and name in written and initial.any():
                state[name] = _or_initial(build, state[name], build.load(flag), initial)
        yield state

        for name, memory in memories.items():
            build = _builder(return_of(function), name)
            build.store(memory, stored(build, state[name]))
        if flag is not None:
            build = _builder(return_of(function), "has_run")
            build.store(flag, build.constant(1, Element.I8))
        for declaration in self._declarations.values():
            Rewriter.erase_op(declaration)
