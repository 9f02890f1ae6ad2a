"""Running a module at any stage: a source model, lowered IR, a compiled model, or a mixture."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from xdsl.dialects.builtin import IntegerType, ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ..dialects import tfl
from ..dialects.constraints import place_of
from ..dialects.effects import is_variable
from ..dialects.ethosu import ops as ethosu
from ..dialects.ethosu.memory import programs_of
from ..dialects.functions import functions_of, main_function, return_of
from ..dialects.npu.control import IfOp, WhileOp
from ..dialects.npu.ops import LoadOp, NpuOp, StoreOp, VariableOp, has_initial_value, initial_state
from ..dialects.quant import StorageCastOp
from ..dialects.tensors import bytes_of, dtype_of, element_type_of, format_shape, is_tensor, shape_of
from ..dialects.tfl.base import constant_value
from ..dialects.tfl.look_up import LookUpOp, QuantizeBitsOp, RescaleOp
from ..dialects.tfl.model import label_of
from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError
from . import npu, tables, tfl_control
from .arena import Arena
from .findings import Findings
from .memory import Memory
from .npu_control import NpuControl
from .simulation import DIVISION_BY_ZERO, INDEX_OUTSIDE
from .simulators import simulator_of
from .tfl import OperatorRunner

if TYPE_CHECKING:
    from .tile import TileMachine
    from .tosa.graph import GraphState

Values = dict[SSAValue, Array | None]
_I48 = IntegerType(48)


class Runner:
    """Runs a verified module's first function, or that of another signature: one inference for each call of `run`.

    Planned tensors really live in a simulated arena, so a wrong memory plan gives a wrong result here too.
    `observe` is shown each tensor as it gets its value. With `strict`, what would be a note is an error.
    """

    def __init__(
        self,
        module: ModuleOp,
        observe: Callable[[SSAValue, Array], None] | None = None,
        strict: bool = False,
        entry: int = 0,
    ) -> None:
        self._module = module
        self._observe = observe
        self._main = functions_of(module)[entry] if entry else main_function(module)
        self._arena = Arena(module)
        self._findings = Findings(strict)
        self._first_state: dict[SSAValue, Array] = {
            value: initial_state(value)
            for function in functions_of(module)
            for op in function.body.ops
            for value in filter(is_variable, op.results)
        }
        self._loops = NpuControl(self.call)
        self._scratch: dict[SSAValue, Memory] = {}
        self._operators: dict[Operation, OperatorRunner] = {}
        self._simulators = {program: simulator_of(program, self._findings) for program in programs_of(module)}
        self.reset()

    def reset(self) -> None:
        """Give every variable its first value."""
        self._variables = dict(self._first_state)
        # Another compiler may list a variable twice, once without its initial value.
        for variable in sorted(filter(self._arena.__contains__, self._variables), key=has_initial_value):
            self._arena.write(variable, self._variables[variable].tobytes())
        self._control = tfl_control.ControlState(functions_of(self._module), self.call)
        self._tosa: GraphState | None = None

    @property
    def inputs(self) -> Sequence[SSAValue]:
        return self._main.args

    @property
    def outputs(self) -> Sequence[SSAValue]:
        return return_of(self._main).operands

    @property
    def notes(self) -> list[str]:
        """What the runs so far relied on that the hardware or some runtime may not do."""
        unproven = [
            f"{place}: {setting} is not proven on the hardware"
            for simulator in self._simulators.values()
            for setting, place in simulator.notes.items()
        ]
        return unproven + self._findings.notes

    @property
    def has_met_bad_operands(self) -> bool:
        """Whether a program has met values that the source's operator would have rejected."""
        notes = (note for simulator in self._simulators.values() for note in simulator.notes)
        return not {INDEX_OUTSIDE, DIVISION_BY_ZERO}.isdisjoint(notes)

    def run(self, inputs: Sequence[Array]) -> list[Array]:
        if len(inputs) != len(self.inputs):
            raise NpuError(f"the model has {len(self.inputs)} inputs, and {len(inputs)} were given")
        inputs = [_checked_input(index, self.inputs[index], array) for index, array in enumerate(inputs)]
        self._control.start_inference()
        self._loops = NpuControl(self.call)
        if self._tosa:
            self._tosa.start_inference()
        self._arena.start_inference()
        for memory in self._scratch.values():
            memory.forget()
        return self.call(self._main, inputs)

    def call(self, function: FuncOp, arguments: Sequence[Array]) -> list[Array]:
        return self._run_block(cast(Block, return_of(function).parent), arguments, {})

    def _run_block(self, block: Block, arguments: Sequence[Array], values: Values) -> list[Array]:
        self._store(values, block.args, arguments)
        *body, terminator = block.ops
        machine: TileMachine | None = None
        with self._arena.running(block):
            for op in body:
                if op.dialect_name() == "tile":
                    machine = machine or self._tile_machine(values)
                    machine.run(op)
                elif not isinstance(op, ethosu.ConstantsOp | ethosu.ScratchOp | tfl.VariableOp | VariableOp):
                    self._run_op(op, values)
            outputs = [np.asarray(self._load(values, value)) for value in terminator.operands]
        self._report_doubts(terminator)
        return outputs

    def _tile_machine(self, values: Values) -> "TileMachine":
        from .tile import TileMachine  # Other models are spared the import.

        return TileMachine(
            load=lambda value: np.asarray(self._load(values, value)),
            store=lambda value, array: self._store(values, [value], [array]),
        )

    def _run_op(self, op: Operation, values: Values) -> None:
        if isinstance(op, ethosu.ProgramOp | tfl.OperatorOp):
            self._arena.start_operator(op)
        if isinstance(op, ethosu.ProgramOp):
            self._run_program(op, values)
        elif not (isinstance(op, tfl.PlaceholderOp) and op.result in self._arena):
            self._store(values, op.results, self._evaluate(op, values))
        self._report_doubts(op)

    def _report_doubts(self, op: Operation) -> None:
        for fault in self._arena.take_faults():
            self._findings.report(place_of(op), fault)

    def _store(self, values: Values, targets: Sequence[SSAValue], arrays: Sequence[Array | None]) -> None:
        for target, array in zip(targets, arrays, strict=True):
            if self._observe and array is not None:
                self._observe(target, array)
            if target in self._arena and array is not None and array.nbytes == bytes_of(target):
                self._arena.write(target, array.tobytes())
            elif target in self._variables and array is not None:
                self._variables[target] = array
            else:
                values[target] = array

    def _load(self, values: Values, value: SSAValue) -> Array | None:
        if value in values:
            return values[value]
        if value in self._arena:
            return _as_tensor(self._arena.read(value), value)
        if value not in self._variables:
            raise NpuError(f"tensor {label_of(value).name!r} is used before it has a value")
        return self._variables[value]

    def _evaluate(self, op: Operation, values: Values) -> Sequence[Array | None]:
        operands = [self._load(values, value) for value in op.operands]
        if isinstance(op, LookUpOp | RescaleOp | QuantizeBitsOp):
            return [tables.evaluate(op, np.asarray(operands[0]))]
        if isinstance(op, tfl.OperatorOp):
            if op.code in tfl_control.OPTIONS:
                return self._control.run(op, operands)
            if op not in self._operators:
                self._operators[op] = OperatorRunner(op)
            results, updates = self._operators[op].run(operands)
            self._store(values, list(updates), list(updates.values()))
            return results
        if isinstance(op, tfl.ConstantOp | tfl.PlaceholderOp | tfl.NoValueOp):
            return [constant_value(op.result)]
        if isinstance(op, StoreOp):
            self._store(values, [op.input], operands[1:])
            return []
        if isinstance(op, LoadOp | StorageCastOp):
            return operands
        if isinstance(op, IfOp | WhileOp):
            return self._loops.run(op, cast("list[Array]", operands))
        if isinstance(op, NpuOp):
            return [npu.evaluate(cast("NpuOp[Any]", op), cast("list[Array]", operands))]
        if op.name.startswith("tosa."):
            return self._run_tosa(op, cast("list[Array]", operands), values)
        raise NpuError(f"{place_of(op)} cannot be run")

    def _run_tosa(self, op: Operation, operands: list[Array], values: Values) -> list[Array]:
        if self._tosa is None:
            from .tosa.graph import GraphState  # Other models are spared the import.

            self._tosa = GraphState(self._module)
        return self._tosa.run(op, operands, lambda block, arguments: self._run_block(block, arguments, values))

    def _region(self, value: SSAValue, values: Values) -> Memory:
        if value in self._arena and value not in values:
            return self._arena.region(value)
        if isinstance(value.owner, ethosu.ConstantsOp):
            return Memory.constant(value.owner.parameters.data)
        if isinstance(value.owner, ethosu.ScratchOp):
            return self._scratch.setdefault(value, Memory.blank(bytes_of(value)))
        memory = Memory.blank(bytes_of(value))
        if (array := values.get(value, self._variables.get(value))) is not None:
            memory.write(0, array.tobytes(), "tensor")
        return memory

    def _run_program(self, program: ethosu.ProgramOp, values: Values) -> None:
        regions = [self._region(value, values) for value in (*program.operands, *program.results)]
        self._arena.copy_inputs_in(program)
        self._simulators[program].run(regions)
        self._arena.copy_outputs_out(program)
        for result, memory in zip(program.results, regions[len(program.operands) :], strict=True):
            if result not in self._arena:
                data = memory.read(0, bytes_of(result), f"tensor {label_of(result).name!r}")
                values[result] = _as_tensor(data, result)


def _checked_input(index: int, argument: SSAValue, array: Array) -> Array:
    label = f"input {index} {label_of(argument).name!r}"
    if is_tensor(argument) and (dtype := dtype_of(argument)) is not None and element_type_of(argument) != _I48:
        shape = shape_of(argument)
    else:
        from .tosa.graph import as_input

        array, shape, dtype = as_input(argument, array, label)
    if array.shape != shape or array.dtype != dtype:
        raise NpuError(
            f"{label}: expected {format_shape(shape)} of {dtype}, got {format_shape(array.shape)} of {array.dtype}"
        )
    return array


def _as_tensor(data: bytes, value: SSAValue) -> Array:
    if not is_tensor(value) or (dtype := dtype_of(value)) is None:
        raise NpuError(f"a tensor of {value.type} cannot be read from memory")
    return np.frombuffer(data, dtype).reshape(shape_of(value))
