"""Compiling one partition, to a delegate or to the reasons why not."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.utils.exceptions import DiagnosticException

from ..backends.programs import raw_model_of
from ..dialects.constraints import names_in
from ..dialects.npu.target import Target
from ..dialects.remarks import remark_of
from ..driver.compiler import compile_module, load_model
from ..driver.layer_sizes import Shapes, source_shapes
from ..hardware.errors import DoesNotFit, NpuError
from ..hardware.raw import RawModel
from .checks import spell_out_stride
from .compile_spec import EthosUCompileSpec
from .edges import check_sizes, input_examples, output_examples, restore_unused_inputs
from .origins import Origin, name_after_origins, nodes_of, origins_in
from .upstream import ExportedProgram, lower_to_tosa


class Compiled(NamedTuple):
    origins: Sequence[Origin]
    source: ModuleOp | None
    """The TOSA graph, if it is to be verified against."""
    shapes: Mapping[str, Shapes]
    module: ModuleOp
    raw: RawModel


class Refused(NamedTuple):
    origins: Sequence[Origin]
    reason: str
    blamed: Mapping[Origin, str] = {}
    """The operators that break a rule, if the failure is of that kind."""
    is_too_large: bool = False


def span_of(origins: Sequence[Origin]) -> str:
    """How a message names a delegate."""
    ends = dict.fromkeys(map(str, [*origins[:1], *origins[-1:]]))
    return f"the delegate of {' to '.join(ends)}"


def _tosa_of(program: ExportedProgram, spec: EthosUCompileSpec) -> ModuleOp:
    for node in nodes_of(program):
        spell_out_stride(node)
    try:
        data = lower_to_tosa(program, spec)
    except Exception as error:  # Arm's passes raise every kind, and wrap them.
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        sentence = str(cause).strip().partition("\n")[0] or type(cause).__name__
        raise NpuError(f"ExecuTorch cannot lower it to TOSA: {sentence}") from error
    module = load_model(data, "partition.tosa")
    restore_unused_inputs(module, program)
    name_after_origins(module, program)
    return module


def _blamed(module: ModuleOp, origins: Sequence[Origin]) -> dict[Origin, str]:
    """What a failed compile has left unlowered bears a remark."""
    by_name = {str(origin): origin for origin in origins}
    blamed: dict[Origin, str] = {}
    for op in module.walk():
        for name in filter(by_name.__contains__, names_in(op.location)):
            if remark := remark_of(op):
                blamed.setdefault(by_name[name], remark)
    return blamed


def attempt(program: ExportedProgram, spec: EthosUCompileSpec, target: Target) -> Compiled | Refused:
    """The program is used up."""
    origins = origins_in(program)
    module = ModuleOp([])
    try:
        inputs = input_examples(program)
        outputs = output_examples(program)
        module = _tosa_of(program, spec)
        source = module.clone() if spec.verify else None
        shapes = source_shapes(module)
        compile_module(module, target)
        raw = raw_model_of(module)
        check_sizes("inputs", raw.inputs, inputs)
        check_sizes("outputs", raw.outputs, outputs)
    except DoesNotFit as error:
        return Refused(origins, str(error), is_too_large=True)
    except (NpuError, DiagnosticException) as error:
        return Refused(origins, str(error), _blamed(module, origins))
    return Compiled(origins, source, shapes, module, raw)
