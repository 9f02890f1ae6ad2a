"""The backend: a partition to the bytes that ExecuTorch's Ethos-U runtime takes."""

import logging
from pathlib import Path

from ..backends.files import replace_files
from ..driver.compiler import errors_in
from ..driver.preparation import prepare_to_run
from ..driver.report import Extras, report_page
from ..driver.summary import summarise
from ..driver.verification import verify_compiled
from ..driver.warnings import warnings_for
from ..frontends.programs import read_raw_model
from ..hardware.delegate import BLOCK_ALIGNMENT, Delegate, pack_delegate, unpack_delegate
from ..hardware.errors import NpuError
from .attempts import Compiled, Refused, span_of
from .compile_spec import is_ours, placements_of, scratch_limit_of
from .job import Job, job_of
from .upstream import ArmBackend, BackendDetails, CompileSpec, ExportedProgram, NamedDataStore, PreprocessResult

_logger = logging.getLogger(__package__)


def _checked_delegate(compiled: Compiled, job: Job) -> Delegate:
    raw = compiled.raw
    limit = scratch_limit_of(job.spec)
    if limit is not None and raw.scratch_bytes > limit:
        raise NpuError(f"it needs {raw.scratch_bytes:,} bytes of scratch memory, and max_scratch_size is {limit:,}")
    delegate = pack_delegate(raw, placements_of(job.spec))
    warnings = warnings_for(compiled.module, job.target)
    if compiled.source is not None:
        external = {block.key: block.data for block in delegate.external}
        written = read_raw_model(unpack_delegate(delegate.blob, raw.fast_scratch_bytes, external))
        written.verify()
        prepare_to_run(compiled.source)
        verify_compiled(compiled.source, written, job.target, warnings.append)
    for warning in warnings:
        _logger.warning("%s: %s", span_of(compiled.origins), warning)
    return delegate


def _result(delegate: Delegate) -> PreprocessResult:
    if not delegate.external:
        return PreprocessResult(delegate.blob)
    store = NamedDataStore()
    for key, data, placement in delegate.external:
        store.add_named_data(key, data, alignment=BLOCK_ALIGNMENT, external_tag=placement)
    return PreprocessResult(delegate.blob, data_store_output=store.get_named_data_store_output())


def _free_name(wanted: Path, taken: dict[Path, bytes]) -> Path:
    path = wanted
    number = 1
    while path in taken:
        number += 1
        path = wanted.with_stem(f"{wanted.stem}-{number}")
    return path


def _preprocess(method: str, program: ExportedProgram, job: Job, reports: dict[Path, bytes]) -> PreprocessResult:
    outcome = job.compile(program)
    with errors_in(span_of(outcome.origins)):
        if isinstance(outcome, Refused):
            raise NpuError(outcome.reason)
        delegate = _checked_delegate(outcome, job)
    system = job.target.system
    job.summaries.append(summarise(outcome.module, system))
    if job.spec.report:
        page = report_page(
            outcome.module, system, f"{method}: {span_of(outcome.origins)}", Extras(outcome.shapes, job.cpu_groups)
        )
        reports[_free_name(job.spec.report, reports)] = page.encode()
    return _result(delegate)


class EthosUBackend(BackendDetails):
    """A .pte file names its backend's class, so this one must have the name that the firmware registers.

    Of two classes with one name, ExecuTorch's program managers take the later. So Arm's own delegates come here too,
    and are handed on.
    """

    @staticmethod
    def preprocess(edge_program: ExportedProgram, compile_specs: list[CompileSpec]) -> PreprocessResult:
        return EthosUBackend.preprocess_multimethod({"forward": [edge_program]}, {"forward": [compile_specs]})[
            "forward"
        ][0]

    @classmethod
    def preprocess_multimethod(
        cls, edge_programs: dict[str, list[ExportedProgram]], compile_specs: dict[str, list[list[CompileSpec]]]
    ) -> dict[str, list[PreprocessResult]]:
        results: dict[str, list[PreprocessResult]] = {method: [] for method in edge_programs}
        reports: dict[Path, bytes] = {}
        jobs: set[Job] = set()
        for method, programs in edge_programs.items():
            for program, entries in zip(programs, compile_specs[method], strict=True):
                if not is_ours(entries):
                    results[method].append(ArmBackend.preprocess(program, entries))
                    continue
                job = job_of(program)
                jobs.add(job)
                results[method].append(_preprocess(method, program, job, reports))
        replace_files(reports)
        for job in jobs:
            job.forget_outcomes()
        return results
