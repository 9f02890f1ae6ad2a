"""Finding the source layer at which a compiled model goes wrong.

Fused and cascaded layers leave no whole tensor to look at, so ever shorter beginnings of the source are compiled.
"""

from bisect import bisect_left
from collections.abc import Callable

from xdsl.dialects.builtin import FunctionType, ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.utils.exceptions import DiagnosticException

from ..dialects.constraints import names_in, place_of
from ..dialects.ethosu.memory import programs_of
from ..dialects.ethosu.ops import ProgramOp
from ..dialects.functions import main_function, return_of
from ..dialects.npu.target import Target
from ..dialects.tensors import is_tensor
from ..hardware.errors import NpuError
from ..hardware.streams import Command, read_stream, write_stream
from .compiler import compile_module

Judge = Callable[[ModuleOp, ModuleOp], bool]
"""Whether a compiled module, the second, differs from its source."""
_NO_LAYER = "no layer can be singled out"


def _layers(module: ModuleOp) -> list[Operation]:
    """The operators whose results depend on an input."""
    function = main_function(module)
    varying = set[SSAValue](function.args)
    layers: list[Operation] = []
    for op in function.body.ops:
        if op.results and not varying.isdisjoint(op.operands):
            varying.update(op.results)
            layers.append(op)
    return layers


def _beginning(source: ModuleOp, count: int) -> ModuleOp:
    """The first `count` layers. Whatever the later ones would read is an output."""
    module = source.clone()
    function, layers = main_function(module), _layers(module)[:count]
    terminator, ops = return_of(function), list(function.body.ops)
    later = ops[ops.index(layers[-1]) + 1 :]
    read = {value for op in later for inner in op.walk() for value in inner.operands}
    terminator.operands = [value for op in layers for value in op.results if value in read and is_tensor(value)]
    for op in reversed(later[:-1]):
        function.body.block.erase_op(op)
    function.function_type = FunctionType.from_lists(function.function_type.inputs.data, terminator.operand_types)
    function.properties.pop("res_attrs", None)
    module.verify()
    return module


def _compiled(source: ModuleOp, target: Target) -> ModuleOp:
    module = source.clone()
    compile_module(module, target)
    return module


def _as_written(program: ProgramOp) -> list[Command]:
    """Read back from their words, the commands do not differ in fields that the hardware ignores."""
    words = write_stream((op.parameters for op in program.commands), program.accelerator)
    return [command for command, _ in read_stream(words, program.accelerator)]


def _first_changed_command(fresh: ModuleOp, given: ModuleOp) -> str:
    for ours, theirs in zip(programs_of(fresh), programs_of(given), strict=False):
        for command, meant, found in zip(ours.commands, _as_written(ours), _as_written(theirs), strict=False):
            if meant != found:
                names = names_in(command.location)
                layer = f"it belongs to the layer {names[0]!r}" if names else _NO_LAYER
                return f"the first command that differs is {command.describe()}, and {layer}"
    return f"the commands are the same, so {_NO_LAYER}"


def locate_fault(source: ModuleOp, compiled: ModuleOp, target: Target, is_faulty: Judge) -> str:
    """A clause for the error message. It costs about log2(layers) compilations."""

    def fails_within(count: int) -> bool:
        part = _beginning(source, count)
        # More outputs may need more SRAM than the whole model did.
        try:
            compiled_part = _compiled(part, target)
        except NpuError:
            compiled_part = _compiled(part, target._replace(sram_limit=None))
        return is_faulty(part, compiled_part)

    layers = _layers(source)
    try:
        fresh = _compiled(source, target)
        if not is_faulty(source, fresh):
            return (
                f"compiled afresh, the model is right before it is written: {_first_changed_command(fresh, compiled)}"
            )
        if not layers:
            return _NO_LAYER
        index = bisect_left(range(1, len(layers)), True, key=fails_within)
    except (NpuError, DiagnosticException) as error:
        return f"{_NO_LAYER}, as a part of the model fails by itself: {error}"
    found = f"the first layer that differs is {place_of(layers[index])} (layer {index + 1} of {len(layers)})"
    return found + (": the model is right when cut before it" if index else "")
