"""The partitioner. It offers the NPU all that Arm's backend can express in TOSA, and takes back what we refuse."""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence

from ..driver.summary import CpuGroup, CpuOperator, Summary
from ..hardware.errors import NpuError
from .attempts import Refused
from .backend import EthosUBackend
from .checks import Guarded
from .compile_spec import EthosUCompileSpec
from .job import Job, job_of
from .origins import Origin, is_operator, mark_origins, nodes_of, origin_of
from .tags import TAG, disown_wide_buffers, without_cycles
from .upstream import (
    BackendDetails,
    CompileSpec,
    DelegationSpec,
    ExportedProgram,
    GraphModule,
    MethodProgramsPartitionerSpec,
    Node,
    OperatorSupportBase,
    Partitioner,
    PartitionResult,
    PreprocessResult,
    TOSAPartitioner,
    WhyNoPartitionReporter,
    rejections,
    serialised,
    to_backend,
    with_real_weights,
)

_NOT_EXPRESSIBLE = "ExecuTorch's Arm backend has no TOSA form of it"
_SHOWN_MODULES = 3
_logger = logging.getLogger(__package__)

Offer = Callable[[Origin], bool]
"""Whether an operator is offered to the NPU."""


class _IsOffered(OperatorSupportBase):
    def __init__(self, offer: Offer) -> None:
        self._offer = offer

    def is_node_supported(self, submodules: object, node: Node) -> bool:
        origin = origin_of(node)
        return origin is None or self._offer(origin)


class XdslNpuTrial(BackendDetails):
    """ExecuTorch finds a backend by its class's name. This one only records how each partition fares."""

    @staticmethod
    def preprocess(edge_program: ExportedProgram, compile_specs: list[CompileSpec]) -> PreprocessResult:
        job_of(edge_program).compile(edge_program)
        return PreprocessResult()


class _TrialPartitioner(Partitioner):
    def __init__(self, tag: Callable[[ExportedProgram], PartitionResult]) -> None:
        self._tag = tag

    def partition(self, exported_program: ExportedProgram) -> PartitionResult:
        result = self._tag(exported_program)
        result.partition_tags = dict.fromkeys(result.partition_tags, DelegationSpec(XdslNpuTrial.__name__, []))
        return result


def _failures(trial: Callable[[Offer], list[Refused]], origins: Collection[Origin]) -> list[Refused]:
    return [failure for failure in trial(origins.__contains__) if not failure.is_too_large]


def _culprits(failure: Refused, trial: Callable[[Offer], list[Refused]]) -> dict[Origin, str]:
    """At least one of the failed partition's operators. A failure that names none is narrowed down by halves."""
    origins = failure.origins
    if failure.blamed:
        return dict(failure.blamed)
    if len(origins) == 1:
        return {origins[0]: failure.reason}
    middle = len(origins) // 2
    culprits: dict[Origin, str] = {}
    for half in (origins[:middle], origins[middle:]):
        for part in _failures(trial, set(half)):
            culprits |= _culprits(part, trial)
    # Halves that only fail together are kept apart.
    return culprits or {origins[middle]: failure.reason}


def _remark(operator: str, members: Sequence[CpuOperator]) -> str:
    modules = list(dict.fromkeys(member.name for member in members))
    names = ", ".join(modules[:_SHOWN_MODULES])
    rest = f" and {len(modules) - _SHOWN_MODULES} more" if len(modules) > _SHOWN_MODULES else ""
    return f"{operator} stays on the CPU in {names}{rest}: {members[0].reason}"


class EthosUPartitioner(TOSAPartitioner):
    """Afterwards `summaries` has an entry for each delegate, and `remarks` says what stayed on the CPU, and why."""

    def __init__(
        self, compile_spec: EthosUCompileSpec, additional_checks: Sequence[OperatorSupportBase] | None = None
    ) -> None:
        if not isinstance(compile_spec, EthosUCompileSpec):  # pyright: ignore[reportUnnecessaryIsInstance]
            raise NpuError("the partitioner is from xdsl_npu.executorch, so import EthosUCompileSpec from there too")
        super().__init__(compile_spec, additional_checks)
        self.delegation_spec = DelegationSpec(EthosUBackend.__name__, serialised(compile_spec))
        self.delegate_mutable_buffers: bool = getattr(compile_spec, "delegate_mutable_buffers", False)
        self.summaries: list[Summary] = []
        self.remarks: list[str] = []
        self._requires_resolved_tensor_shapes = True
        self._spec = compile_spec
        self._reporter = WhyNoPartitionReporter()

    def _create_operator_support(
        self, containing_program: ExportedProgram, reporter: WhyNoPartitionReporter
    ) -> OperatorSupportBase:
        return Guarded(super()._create_operator_support(containing_program, reporter), reporter)

    def _tag_module(
        self,
        module: GraphModule,
        containing_program: ExportedProgram,
        reporter: WhyNoPartitionReporter,
        tag_iterator: Iterator[int] | None = None,
    ) -> set[str]:
        self._reporter = reporter
        return without_cycles(module, super()._tag_module(module, containing_program, reporter, tag_iterator))

    def _tag(self, program: ExportedProgram, offer: Offer) -> PartitionResult:
        for node in nodes_of(program):
            node.meta.pop(TAG, None)
        users_checks = self.additional_checks
        self.additional_checks = [*(users_checks or ()), _IsOffered(offer)]
        try:
            result = super().partition(program)
        finally:
            self.additional_checks = users_checks
        disown_wide_buffers(program)
        return result

    def _refusals(self, program: ExportedProgram, job: Job) -> dict[Origin, str]:
        def trial(offer: Offer) -> list[Refused]:
            job.latest.clear()
            partitioner = _TrialPartitioner(lambda copy: self._tag(copy, offer))
            to_backend(MethodProgramsPartitionerSpec({"trial": with_real_weights(program)}, {"trial": partitioner}))
            return [outcome for outcome in job.latest if isinstance(outcome, Refused) and outcome.origins]

        refusals: dict[Origin, str] = {}
        offered = {origin for node in nodes_of(program) if (origin := origin_of(node))}
        while failures := _failures(trial, offered):
            for failure in failures:
                refusals |= _culprits(failure, trial)
            offered -= refusals.keys()
        return refusals

    def _cpu_groups(self, program: ExportedProgram, refusals: dict[Origin, str]) -> list[CpuGroup]:
        arms_reasons = rejections(self._reporter)
        reasons: dict[Origin, str] = {}
        for node in filter(is_operator, nodes_of(program)):
            if TAG not in node.meta and (origin := origin_of(node)):
                arms = arms_reasons.get(node, "")
                is_unknown = not arms or arms.startswith("Not included in")
                reasons.setdefault(origin, refusals.get(origin) or (_NOT_EXPRESSIBLE if is_unknown else arms))
        groups: defaultdict[tuple[str, str], list[CpuOperator]] = defaultdict(list)
        for origin, reason in reasons.items():
            groups[origin.operator, reason.partition(":")[0]].append(CpuOperator(origin.module, None, reason))
        return [CpuGroup(operator, members) for (operator, _), members in groups.items()]

    def partition(self, exported_program: ExportedProgram) -> PartitionResult:
        job = Job(self._spec, self.summaries)
        job.attach_to(exported_program)
        self._tag(exported_program, lambda origin: True)
        mark_origins(exported_program)
        refusals = self._refusals(exported_program, job)
        result = self._tag(exported_program, lambda origin: origin not in refusals)
        job.cpu_groups = self._cpu_groups(exported_program, refusals)
        for group in job.cpu_groups:
            self.remarks.append(_remark(*group))
            _logger.warning("%s", self.remarks[-1])
        return result
