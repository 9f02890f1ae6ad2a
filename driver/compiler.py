"""Reading, compiling and writing models."""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.utils.arg_spec import ArgSpec
from xdsl.utils.exceptions import DiagnosticException

from ..dialects.context import create_context
from ..dialects.ethosu.memory import programs_of
from ..dialects.npu.target import Target, set_target
from ..frontends.files import format_of, read_module
from ..hardware.errors import NpuError
from ..interpreters.simulators import unproven_notes
from ..passes.plugins import find_pass, passes_of

Observer = Callable[[str, ModuleOp], None]
"""Is called after each pass, with its name."""


def unobserved(name: str, module: ModuleOp) -> None:
    pass


@contextmanager
def errors_in(name: str | Path) -> Generator[None]:
    """Report any fault of the input as an NpuError that names its file."""
    try:
        yield
    except (NpuError, DiagnosticException) as error:
        raise NpuError(f"{name}: {error}") from error


def load_model(data: bytes, name: str = "", context: Context | None = None) -> ModuleOp:
    """Read and verify a source model, MLIR text or a compiled model."""
    module = read_module(data, name, context)
    module.verify()
    return module


def read_for_passes(data: bytes, name: str, specs: Sequence[ArgSpec], context: Context | None = None) -> ModuleOp:
    """IR from a file is sorted and has no orphans, unless a pass is there to deal with those."""
    names = {spec.name for spec in specs}
    sort, keep_orphans = "tfl-sort-operators" in names, "tfl-check" in names
    if (sort or keep_orphans) and format_of(data, name) == "tflite":
        from ..frontends.tflite import read_tflite

        return read_tflite(data, sort, keep_orphans)
    return read_module(data, name, context)


def holds_tosa(module: ModuleOp) -> bool:
    return any(op.dialect_name() == "tosa" for op in module.walk())


def instantiate(pass_type: type[ModulePass], spec: ArgSpec) -> ModulePass:
    try:
        return pass_type.from_spec(spec)
    except ValueError as error:
        raise NpuError(str(error)) from error


def prepare_module(module: ModuleOp, specs: Sequence[ArgSpec], after: Observer = unobserved) -> None:
    """Run passes that have options, and verify the result of each."""
    for spec in specs:
        instantiate(find_pass(spec.name), spec).apply(create_context(), module)
        module.verify()
        after(spec.name, module)


def run_passes(module: ModuleOp, names: Sequence[str], after: Observer = unobserved) -> None:
    context = create_context()
    for name in names:
        find_pass(name)().apply(context, module)
        after(name, module)


def compile_module(module: ModuleOp, target: Target, after: Observer = unobserved, pipeline: str = "compile") -> None:
    """Compile a verified module in place, and verify the result."""
    set_target(module, target)
    run_passes(module, passes_of(pipeline, module), after)
    module.verify()
    refuse_unproven(module)


def refuse_unproven(module: ModuleOp) -> None:
    for program in programs_of(module):
        for setting, place in unproven_notes(program).items():
            raise NpuError(f"{place} would need {setting}, which is not proven on the hardware")
