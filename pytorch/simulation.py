"""Running a lowered program on a PC: its delegates in our simulator, and the rest in PyTorch."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, cast

from ..dialects.ethosu.memory import programs_of
from ..frontends.programs import read_raw_model
from ..hardware.delegate import unpack_delegate
from ..hardware.errors import NpuError
from ..hardware.systems import CACHE_REGION
from ..interpreters.runner import Runner
from .backend import EthosUBackend
from .edges import as_stored, from_stored, input_examples, output_examples
from .upstream import (
    COND,
    WHILE_LOOP,
    ExportedProgram,
    GraphModule,
    Interpreter,
    LoweredBackendModule,
    Tensor,
    executorch_call_delegate,
    functional_conversion,
    no_grad,
    tree_leaves,
    tree_unflatten,
)

_FAST_SCRATCH_BYTES = 32 << 20
"""A delegate does not record what it needs, as the firmware supplies that. This is more SRAM than any board has."""


class ProgramManager(Protocol):
    def exported_program(self, method_name: str, /) -> ExportedProgram: ...


def _external_blocks(lowered: LoweredBackendModule) -> dict[str, bytes]:
    store = lowered.named_data_store_output
    if store is None:
        return {}
    files = store.external_data.values()
    return {key: bytes(store.buffers[entry.buffer_index]) for file in files for key, entry in file.items()}


class _Delegate:
    """It runs the very bytes that go into the .pte file."""

    def __init__(self, lowered: LoweredBackendModule) -> None:
        self._raw = unpack_delegate(lowered.processed_bytes, 0, _external_blocks(lowered))
        module = read_raw_model(self._raw)
        if any(CACHE_REGION in command.regions_used for program in programs_of(module) for command in program.commands):
            module = read_raw_model(self._raw._replace(fast_scratch_bytes=_FAST_SCRATCH_BYTES))
        module.verify()
        self._runner = Runner(module)
        self._inputs = input_examples(lowered.original_module)
        self._outputs = output_examples(lowered.original_module)

    def run(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        inputs = [as_stored(*each) for each in zip(tensors, self._inputs, self._raw.inputs, strict=True)]
        return [from_stored(*each) for each in zip(self._runner.run(inputs), self._outputs, strict=True)]


class _Interpreter(Interpreter):
    def __init__(self, module: GraphModule, delegates: dict[LoweredBackendModule, _Delegate]) -> None:
        super().__init__(module)
        self.extra_traceback = False
        self._delegates = delegates

    def _call(self, module: GraphModule, arguments: Sequence[object]) -> Sequence[object]:
        return _Interpreter(module, self._delegates).run(*arguments, enable_io_processing=False)

    def call_function(self, target: object, args: tuple[Any, ...], kwargs: dict[str, object]) -> object:
        if target is executorch_call_delegate and args[0].backend_id == EthosUBackend.__name__:
            lowered, *tensors = args
            if lowered not in self._delegates:
                self._delegates[lowered] = _Delegate(lowered)
            return self._delegates[lowered].run(tensors)
        # A branch or a loop on the CPU may have delegates inside.
        if target is COND:
            predicate, then, otherwise, operands = args
            return self._call(then if predicate else otherwise, operands)
        if target is WHILE_LOOP:
            condition, body, carried, others = args
            while all(tree_leaves(self._call(condition, [*carried, *others]))):
                carried = self._call(body, [*carried, *others])
            return carried
        # The kernels that write into planned memory ignore a channels-last order when PyTorch calls them.
        if functional := functional_conversion(target):
            return functional(*args, **{key: value for key, value in kwargs.items() if key != "out"})
        return super().call_function(target, args, kwargs)


class _Simulated:
    def __init__(self, program: ExportedProgram) -> None:
        self._program = program
        self._interpreter = _Interpreter(program.graph_module, {})
        self._stored = program.state_dict | program.constants
        # The program's own buffers are what the .pte file starts from.
        for name in program.graph_signature.buffers_to_mutate.values():
            self._stored[name] = self._stored[name].detach().clone()

    def _inputs(self, given: Sequence[object]) -> dict[str, object]:
        specs = self._program.graph_signature.input_specs
        names = [spec.arg.name for spec in specs if spec.kind.name == "USER_INPUT"]
        if len(given) != len(names):
            raise NpuError(f"the program has {len(names)} inputs, and {len(given)} were given")
        inputs = dict(zip(names, given, strict=True))
        for node in self._program.graph.nodes:
            example, value = node.meta.get("val"), inputs.get(node.name)
            if isinstance(example, Tensor) and isinstance(value, Tensor):
                _check_input(node.name, value, example)
        return inputs

    def __call__(self, *arguments: object, **named: object) -> object:
        signature = self._program.graph_signature
        values = self._stored | self._inputs(tree_leaves((arguments, named)))
        with no_grad():
            operands = (values[spec.target or spec.arg.name] for spec in signature.input_specs)
            results = self._interpreter.run(*operands, enable_io_processing=False)
            # An update must not change a result that is a view of the same buffer.
            results = [result.clone() if isinstance(result, Tensor) else result for result in results]
            updated = [spec.target for spec in signature.output_specs if spec.target is not None]
            # After `to_executorch`, the graph updates the buffers itself, and no longer returns their values.
            count = len(updated) if len(results) == len(signature.output_specs) else 0
            for name, result in zip(updated, results[:count], strict=False):
                cast(Tensor, values[name]).copy_(cast(Tensor, result))
        return tree_unflatten(results[count:], self._program.call_spec.out_spec)


def _check_input(name: str, value: Tensor, example: Tensor) -> None:
    fixed = (given == wanted for given, wanted in zip(value.shape, example.shape, strict=False) if type(wanted) is int)
    if value.dtype != example.dtype or len(value.shape) != len(example.shape) or not all(fixed):
        expected, given = (f"{list(each.shape)} of {each.dtype}" for each in (example, value))
        raise NpuError(f"input {name!r}: expected {expected}, got {given}")


def simulate(program: ProgramManager | ExportedProgram, method: str = "forward") -> Callable[..., object]:
    """A function that is called as the module was, and keeps its state from call to call.

    `program` is what `to_edge_transform_and_lower` or `to_executorch` gave.
    """
    return _Simulated(program if isinstance(program, ExportedProgram) else program.exported_program(method))
